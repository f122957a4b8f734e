"""The Weka package: a jar and its description."""

import re
import zipfile
from pathlib import Path
from string import Template

from weka_hnb._version import __version__
from weka_hnb.errors import InputError
from weka_hnb.files import replacing

NAME = "weka_hnb"
JAR = f"{NAME}.jar"
DESCRIPTION = "Description.props"


def jar() -> Path:
    path = Path(__file__).with_name(JAR)
    if not path.is_file():
        raise InputError(f"{path} is missing; install weka_hnb again with pip")
    return path


def contents() -> dict[str, bytes]:
    """The package's files, by name. Gradle fills in the same description."""
    template = Template(Path(__file__).with_name(DESCRIPTION).read_text(encoding="ascii"))
    return {JAR: jar().read_bytes(), DESCRIPTION: template.substitute(version=__version__).encode()}


def classifiers() -> list[str]:
    """The full names of the classifiers in the jar."""
    with zipfile.ZipFile(jar()) as archive:
        found = (re.fullmatch(r"(weka/.*/Py\w+)\.class", entry) for entry in archive.namelist())
        return sorted(match[1].replace("/", ".") for match in found if match)


def build(out: Path) -> Path:
    """Write the zip that Weka's package manager takes, as ``out`` or in that folder."""
    path = out / f"{NAME}-{__version__}.zip" if out.is_dir() else out
    if path.suffix != ".zip":
        raise InputError(f"{out}: name a folder that exists, or a file that ends in .zip")
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in contents().items():
            entry = zipfile.ZipInfo(name)  # undated, so that equal contents give equal zips
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path
