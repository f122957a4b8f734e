"""Weka's jars: those that python-weka-wrapper3 bundles, and pinned ones from Maven Central."""

import importlib.util
import os
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from weka_hnb.core import downloads
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import cache_folder

_GROUP = "nz.ac.waikato.cms.weka"
_REPOSITORIES: dict[str, str] | None = None  # jgo's own choice, which is Maven Central
_DEBIAN_JAR = Path("/usr/share/java/weka.jar")
_SETTING = "WEKA_HNB_CLASSIC_JAR"


class JarMissing(InputError):
    """A pinned jar is not to be had."""


def weka_jars() -> list[Path]:
    """The jars that python-weka-wrapper3 bundles, with Weka's first."""
    spec = importlib.util.find_spec("weka")
    folder = Path(spec.origin).with_name("lib") if spec and spec.origin else None
    if folder is None or not (folder / "weka.jar").is_file():
        raise InputError(
            "python-weka-wrapper3 is missing, or a module of yours named weka hides it"
        )
    jars = (jar for jar in folder.glob("*.jar") if not jar.stem.endswith("-src"))
    return sorted(jars, key=lambda jar: (jar.name != "weka.jar", jar.name))


def weka_version(jar: Path) -> str | None:
    """None unless the file is a jar with a Weka in it."""
    try:
        with zipfile.ZipFile(jar) as archive:
            return archive.read("weka/core/version.txt").decode().strip().replace("-", ".")
    except (OSError, KeyError, zipfile.BadZipFile):
        return None


@cache
def bundled_version() -> str:
    return str(weka_version(weka_jars()[0]))


@dataclass(frozen=True)
class PinnedJar:
    artifact: str
    version: str
    sha256: str

    def __str__(self) -> str:
        return f"{_GROUP}:{self.artifact}:{self.version}"

    @property
    def name(self) -> str:
        return f"{self.artifact}-{self.version}.jar"

    @property
    def remedy(self) -> str:
        return f"save a copy of {self} as {cache_folder() / self.name}"

    def local(self) -> Path | None:
        """The jar, if this machine has it."""
        return downloads.kept(self.name, self.sha256)

    def find(self) -> Path:
        """The jar, fetched by its Maven coordinates if this machine lacks it."""
        try:
            return self.local() or self._from_maven()
        except downloads.DownloadFailed as cause:
            raise JarMissing(f"{self.name} could not be fetched ({cause}); {self.remedy}") from None

    def _from_maven(self) -> Path:
        """jgo only says where the jar is: its own download obeys a server's wish to wait."""
        from jgo.maven import MavenContext

        maven = MavenContext(remote_repos=_REPOSITORIES)
        jar = maven.project(_GROUP, self.artifact).at_version(self.version).artifact()
        if jar.cached_path and jar.cached_path.is_file():  # in the user's own repository
            if downloads.file_hash(jar.cached_path) != self.sha256:
                raise downloads.DownloadFailed(f"{jar.cached_path} has the wrong checksum")
            return downloads.keep(self.name, jar.cached_path.read_bytes())
        repository = next(iter(maven.remote_repos.values()))
        url = f"{repository}/{jar.component.path_prefix.as_posix()}/{self.name}"
        return downloads.fetch(self.name, self.sha256, url)


class _ClassicJar(PinnedJar):
    """Other builds of this Weka will do, so they are known by their version."""

    @property
    def remedy(self) -> str:
        return f"set {_SETTING} to a copy of {self}, or install Debian's weka package"

    def local(self) -> Path | None:
        if named := os.environ.get(_SETTING):
            if weka_version(Path(named)) != self.version:
                raise JarMissing(
                    f"{_SETTING} names {named}, which is not the jar of Weka {self.version}; "
                    "correct it or unset it"
                )
            return Path(named)
        return super().local() or (
            _DEBIAN_JAR if weka_version(_DEBIAN_JAR) == self.version else None
        )


# It still has AODE, NBTree and HNB, and is close to what the papers ran.
CLASSIC: PinnedJar = _ClassicJar(
    "weka-stable", "3.6.14", "3d5655755da257ab93f6254f887129da23d8068ec1efda7d6b9da9ee84af4e2a"
)
ADD_ONS = (
    PinnedJar(
        "naiveBayesTree",
        "1.0.2",
        "760557ee8144e5c90a4d434385d0a6af1a06c014d203e3ce0e7b66d5dbf004b9",
    ),
    PinnedJar(
        "chiSquaredAttributeEval",
        "1.0.4",
        "b388791b1b40c7693a7380396e4e944fa469ee80fa8acb5bff99eacdb41427c1",
    ),
    PinnedJar(
        "hiddenNaiveBayes",
        "1.0.2",
        "57e8e47c6519c8e8be9a33a89976802b367ea7a0aa207269f02318a51b171922",
    ),
)


def add_ons(fetch: bool = True) -> list[Path]:
    """What the bundled Explorer needs to repeat the papers."""
    found = (jar.find() if fetch else jar.local() for jar in ADD_ONS)
    return [path for path in found if path]
