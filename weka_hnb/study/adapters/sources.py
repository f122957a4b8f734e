"""The source code behind a user's learner, so that an edit is never met with old results."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import all_suffixes
from pathlib import Path

# A script's classes travel inside their pickle, and our own version is recorded elsewhere.
_COVERED = {"__main__", "weka_hnb", "cloudpickle", *sys.stdlib_module_names}


def source_hash(modules: Iterable[str]) -> str:
    """Covers the installed packages that hold these modules, and all of the user's own they use."""
    modules = list(modules)
    files = list(own_modules(modules).values())
    for package in sorted({name.partition(".")[0] for name in modules} - _COVERED):
        if (file := _file_of(package)) and _is_installed(file):
            files += sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file]
    digest = hashlib.sha256()
    for file in files:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def own_modules(modules: Iterable[str]) -> dict[str, Path]:
    """The modules outside any installed package that these are or import, however deeply."""
    own: dict[str, Path] = {}
    seen, waiting = set(), list(modules)
    while waiting:
        name = waiting.pop()
        if not name or name in seen or name.partition(".")[0] in _COVERED:
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        if (file := _file_of(name)) and not _is_installed(file):
            own[name] = file
            waiting += _imports(file, name if file.stem == "__init__" else name.rpartition(".")[0])
    return dict(sorted(own.items()))


def _is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _file_of(name: str) -> Path | None:
    """Finds a module without running it or its parents."""
    top, *inner = name.split(".")
    spec = sys.modules[top].__spec__ if top in sys.modules else importlib.util.find_spec(top)
    if not spec:
        return None
    places = (
        [spec.origin]
        if not inner
        else [
            Path(folder, *inner).as_posix() + end
            for folder in spec.submodule_search_locations or ()
            for end in ("/__init__.py", *all_suffixes())
        ]
    )
    return next(filter(Path.is_file, map(Path, filter(None, places))), None)


def _imports(file: Path, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # or it is compiled
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, (above, node.module)))
            yield from (f"{module}.{alias.name}" for alias in node.names)
