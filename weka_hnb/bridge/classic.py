"""Finding the jar of Weka 3.6.14, which still has AODE, NBTree and HNB."""

import hashlib
import logging
import os
import tempfile
import zipfile
from pathlib import Path

from weka_hnb.bridge.jvm import weka_version
from weka_hnb.errors import InputError
from weka_hnb.files import cache_folder, replacing

VERSION = "3.6.14"
_GROUP, _ARTIFACT = "nz.ac.waikato.cms.weka", "weka-stable"
_SHA256 = "3d5655755da257ab93f6254f887129da23d8068ec1efda7d6b9da9ee84af4e2a"
_DEBIAN_JAR = Path("/usr/share/java/weka.jar")
_SETTING = "WEKA_HNB_CLASSIC_JAR"
REMEDY = (
    f"set {_SETTING} to a copy of {_GROUP}:{_ARTIFACT}:{VERSION}, or install Debian's weka package"
)


class ClassicJarMissing(InputError):
    """Weka 3.6.14 is not to be had."""


def local_jar() -> Path | None:
    """The jar, if this machine has it."""
    if named := os.environ.get(_SETTING):
        if not _is_classic(Path(named)):
            raise ClassicJarMissing(
                f"{_SETTING} names {named}, which is not the jar of Weka {VERSION}; "
                "correct it or unset it"
            )
        return Path(named)
    return next((jar for jar in (_cached_jar(), _DEBIAN_JAR) if _is_classic(jar)), None)


def find_jar() -> Path:
    """The jar, fetched by its Maven coordinates if this machine lacks it."""
    return local_jar() or _fetch()


def _cached_jar() -> Path:
    return cache_folder() / f"{_ARTIFACT}-{VERSION}.jar"


def _is_classic(jar: Path) -> bool:
    try:
        return weka_version(jar) == VERSION
    except (OSError, KeyError, zipfile.BadZipFile):
        return False


def _fetch() -> Path:
    from jgo.maven import MavenContext

    logging.getLogger(__name__).info("fetching the jar of Weka %s (7 MB), once", VERSION)
    logging.getLogger("jgo").setLevel(logging.ERROR)
    # jgo writes in place, so it gets a scratch folder; the user's own repository is only read.
    with tempfile.TemporaryDirectory() as scratch:
        maven = MavenContext(repo_cache=Path(scratch), local_repos=[MavenContext().repo_cache])
        artifact = maven.project(_GROUP, _ARTIFACT).at_version(VERSION).artifact()
        try:
            content = artifact.resolve().read_bytes()
        except (OSError, RuntimeError) as error:
            raise ClassicJarMissing(f"Weka {VERSION} could not be fetched; {REMEDY}") from error
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise ClassicJarMissing(f"the fetched Weka {VERSION} has the wrong checksum; {REMEDY}")
    _cached_jar().parent.mkdir(parents=True, exist_ok=True)
    with replacing(_cached_jar()) as jar:
        jar.write_bytes(content)
    return _cached_jar()
