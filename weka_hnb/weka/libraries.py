"""Java code that the user adds to Weka: installed packages, and jars or folders of classes."""

import hashlib
import io
import os
import re
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from weka_hnb.core import downloads
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import cache_folder
from weka_hnb.core.notices import argument

Place = str | os.PathLike[str]

_COPIES = "classes"
_UNUSED_SECONDS = 30 * 24 * 3600
_A_WEKA = "weka.core.Instances"


@dataclass(frozen=True, eq=False)
class Library:
    """One jar or folder of a class path, or one package with its own libraries."""

    title: str
    parts: tuple[Path, ...]
    classes: frozenset[str]
    fault: str | None = None  # why a package cannot be used
    depends: tuple[str, ...] = ()

    @property
    def holds_a_weka(self) -> bool:
        return _A_WEKA in self.classes

    def copies(self) -> tuple[str, ...]:
        """The SHA-256 of each part, under which a jar of it is now in the cache.

        A study runs these copies, so code that is rebuilt meanwhile cannot mix with its results.
        """
        return tuple(
            keep_copy(_zipped(part) if part.is_dir() else part.read_bytes()) for part in self.parts
        )


class ClassPath(tuple[Library, ...]):
    """What ``--classpath`` names."""

    @classmethod
    def of(cls, given: "Classes") -> "ClassPath":
        if isinstance(given, ClassPath):
            return given
        found: dict[Path, Library] = {}
        places = [given] if isinstance(given, str | os.PathLike) else given or ()
        for text in (os.fspath(place) for place in places):
            for entry in [text] if os.path.lexists(text) else filter(None, text.split(os.pathsep)):
                _add_entry(Path(entry.removesuffix("*")).expanduser(), found)
        return cls(found.values())


Classes = ClassPath | Place | Iterable[Place] | None


def _add_entry(path: Path, found: dict[Path, Library]) -> None:
    if path.resolve() in found:
        return
    if (classes := classes_in(path)) is None:
        fault = "not a whole jar" if path.exists() else "no such jar or folder"
        raise InputError(f"{path}: {fault}; check {argument('classpath')}")
    more = _jars_in(path) if path.is_dir() else _named_by_manifest(path)
    if path.is_dir() and not classes and not more:
        raise InputError(f"{path}: holds no jars and no .class files; compile them with javac")
    if classes or path.is_file():
        title = f"the folder {path.resolve().name}" if path.is_dir() else path.name
        found[path.resolve()] = Library(title, (path,), classes)
    for jar in more:
        _add_entry(jar, found)


def _named_by_manifest(jar: Path) -> list[Path]:
    manifest = ""
    with suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        manifest = archive.read("META-INF/MANIFEST.MF").decode(errors="replace")
    line = re.search(r"^Class-Path:(.*)", re.sub(r"\r?\n ", "", manifest), re.MULTILINE)
    named = (jar.parent / unquote(name) for name in (line[1].split() if line else ()))
    return [path for path in named if classes_in(path)]  # Java too passes over the others


def weka_home() -> Path:
    return Path(os.environ.get("WEKA_HOME") or Path.home() / "wekafiles").absolute()


def installed_packages() -> dict[str, Library]:
    """By name, without those that are switched off in Weka's package manager."""
    root = weka_home() / "packages"
    switched_off = b""
    with suppress(OSError):
        switched_off = (root / "doNotLoad.ser").read_bytes()
    return {
        folder.name: _package(folder)
        for folder in sorted(root.glob("*"))
        if folder.is_dir() and _serialized(folder.name) not in switched_off
    }


def _serialized(text: str) -> bytes:
    return b"t" + len(text.encode()).to_bytes(2) + text.encode()


def _package(folder: Path) -> Library:
    own, libraries = _jars_in(folder), _jars_in(folder / "lib")
    damaged = [jar for jar in (*own, *libraries) if not zipfile.is_zipfile(jar)]
    fault = f"{damaged[0]} is not a whole jar" if damaged else None
    try:
        text = re.sub(r"\\\r?\n", "", (folder / "Description.props").read_text("latin-1"))
    except OSError:
        text, fault = "", f"{folder} has no Description.props"
    described = dict(re.findall(r"^[ \t]*(\w+)[ \t]*[=:](.*)", text, re.MULTILINE))
    # As in "weka (>=3.7.1), multiInstanceFilters (>=1.0.0|<2.0.0)".
    depends = re.findall(r"[\w.-]+", re.sub(r"\(.*?\)", "", described.get("Depends", "")))
    return Library(
        f"the package {folder.name} {described.get('Version', '').strip()}".strip(),
        (*own, *libraries),
        frozenset().union(*filter(None, map(classes_in, own))),
        fault,
        tuple(name for name in depends if name.lower() != "weka"),
    )


def with_dependencies(wanted: Iterable[Library], installed: dict[str, Library]) -> list[Library]:
    """These packages and all that they depend on. Refuses one that cannot be used."""
    needed = list(dict.fromkeys(wanted))
    for package in needed:
        if package.fault:
            raise InputError(f"{package.title} is broken: {package.fault}; install it again")
        for name in package.depends:
            if name not in installed:
                raise InputError(
                    f"{package.title} needs the package {name}; "
                    "install it, or switch it on, in Weka's package manager"
                )
            if installed[name] not in needed:
                needed.append(installed[name])
    return needed


def _jars_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[jJ][aA][rR]"))


def classes_in(path: Path) -> frozenset[str] | None:
    """The names of the classes in a folder or a jar, or None if it is neither."""
    if path.is_dir():
        files = [file.relative_to(path).as_posix() for file in _files_under(path)]
    else:
        try:
            with zipfile.ZipFile(path) as archive:
                files = archive.namelist()
        except (OSError, zipfile.BadZipFile):
            return None
    return frozenset(file[:-6].replace("/", ".") for file in files if file.endswith(".class"))


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _zipped(folder: Path) -> bytes:
    """The classes and their resources. A working folder also holds data, logs and results."""
    files = [file for file in _files_under(folder) if file.is_file()]
    classes = [file for file in files if file.suffix == ".class"]
    code = b"".join(file.read_bytes() for file in classes)
    beside_classes = {file.parent for file in classes} - {folder}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for file in files:
            if (
                file.suffix in (".class", ".properties", ".props")
                or "META-INF" in file.parts
                or (
                    file.suffix != ".java"
                    and (file.parent in beside_classes or os.fsencode(file.name) in code)
                )
            ):
                entry = zipfile.ZipInfo(file.relative_to(folder).as_posix())  # undated
                archive.writestr(entry, file.read_bytes())
    return content.getvalue()


def copy_of(sha256: str) -> Path:
    return cache_folder() / _COPIES / f"{sha256}.jar"


def keep_copy(content: bytes) -> str:
    """Put a jar in the cache under its SHA-256, and drop those that have long been unused."""
    sha256 = hashlib.sha256(content).hexdigest()
    name = f"{_COPIES}/{sha256}.jar"
    path = downloads.kept(name, sha256) or downloads.keep(name, content)
    with suppress(OSError):
        path.touch()
        for other in path.parent.glob(f"{'[0-9a-f]' * len(sha256)}.jar"):
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                other.unlink()
    return sha256
