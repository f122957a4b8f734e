"""Which Java to use: one rule for the JVM in this process, for Weka's own, and for the build.

The build runs this file before the package is installed, so it imports nothing of ours.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

OLDEST = 11
_REMEDY = f"install a JDK, version {OLDEST} or later, and put it on the PATH or in JAVA_HOME"
_LIBRARIES = (
    "lib/libjli.dylib",  # macOS
    "lib/jli/libjli.dylib",
    "lib/server/libjvm.so",
    "lib/*/libjvm.so",
    "bin/server/jvm.dll",
    "bin/*/jvm.dll",
)


class NoJava(Exception):
    """No Java will do. The message gives the reason and the remedy."""


def find_home(program: str = "java") -> Path:
    """The Java that JAVA_HOME names; else the one on the PATH; else the newest in a usual place.

    One that is too old or lacks ``program`` is passed over, unless JAVA_HOME names it.
    """
    if named := os.environ.get("JAVA_HOME", "").strip().strip('"'):
        launcher = program_in(Path(named), "java")
        home = (launcher and _home_of(launcher)) or Path(named)
        if fault := _fault(home, program):
            raise NoJava(f"JAVA_HOME names {named}, which {fault}; correct it or unset it")
        return home
    passed_over = []
    for home in _homes():
        if not (fault := _fault(home, program)):
            return home
        passed_over.append(f"the Java in {home} {fault}")
    raise NoJava(f"{passed_over[0] if passed_over else 'Java was not found'}; {_REMEDY}")


def program_in(home: Path, program: str) -> Path | None:
    path = home / "bin" / (f"{program}.exe" if sys.platform == "win32" else program)
    return path if os.access(path, os.X_OK) else None


def library_in(home: Path) -> Path | None:
    """The shared library that holds the JVM."""
    return next((path for pattern in _LIBRARIES for path in home.glob(pattern)), None)


def _fault(home: Path, program: str) -> str | None:
    if 0 < _version(home) < OLDEST:
        return f"is version {_version(home)}, not {OLDEST} or later"
    if not (program_in(home, "java") and library_in(home)):
        return "is not the top folder of a Java"
    return None if program_in(home, program) else f"is no JDK, since it has no {program}"


def _version(home: Path) -> int:
    """The major version, or 0 if the folder does not say."""
    for release in (home / "release", *([home.parent / "release"] if home.name == "jre" else [])):
        if release.is_file():
            found = re.search(rb'JAVA_VERSION="(?:1\.)?(\d+)', release.read_bytes())
            return int(found[1]) if found else 0
    return 0


def _homes() -> Iterator[Path]:
    for program in ("java", "javac"):
        if (launcher := shutil.which(program)) and (home := _home_of(Path(launcher))):
            yield home
    usual = [Path(sys.prefix, "lib/jvm"), Path(sys.prefix, "Library/lib/jvm")]  # conda's
    for folder, pattern in _usual_places():
        usual += sorted(Path(folder).glob(pattern), key=_version, reverse=True)
    yield from (home for home in usual if program_in(home, "java"))


def _usual_places() -> list[tuple[str, str]]:
    if sys.platform == "win32":
        return [(os.environ.get("PROGRAMFILES", "C:/Program Files"), "*/j[dr][ke]*")]
    if sys.platform == "darwin":
        return [("/Library/Java/JavaVirtualMachines", "*/Contents/Home")]
    return [("/usr/lib/jvm", "*"), ("/usr/java", "*")]


def _home_of(launcher: Path) -> Path | None:
    home = launcher.resolve().parent.parent
    if _version(home) or library_in(home):
        return home
    # A version manager's script, or the stub of a Mac, which fails if there is no Java behind it.
    prefix = "-J" if launcher.stem == "javac" else ""
    try:
        said = subprocess.run(
            [launcher, f"{prefix}-XshowSettings:properties", "-version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=60,
            check=False,
        ).stderr
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r"^\s*java\.home = (.+)$", said, re.MULTILINE)
    return Path(found[1].strip()) if found else None
