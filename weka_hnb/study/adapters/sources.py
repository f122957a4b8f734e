"""The source code behind a user's learner, so that an edit is never met with old results."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

# A script's classes travel inside their pickle, and our own version is recorded elsewhere.
_COVERED = {"__main__", "weka_hnb", "cloudpickle", *sys.stdlib_module_names}


def source_hash(modules: Iterable[str]) -> str:
    """Covers the installed packages that hold these modules, and all of the user's own they use."""
    modules = list(modules)
    files = list(own_modules(modules).values())
    for package in sorted({name.partition(".")[0] for name in modules} - _COVERED):
        spec = _spec(package)
        if spec and spec.origin and _is_installed(Path(spec.origin)):
            origin = Path(spec.origin)
            files += (
                sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
            )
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
        spec = _spec(name)
        if spec and spec.origin and spec.has_location and not _is_installed(Path(spec.origin)):
            own[name] = Path(spec.origin)
            if own[name].suffix == ".py":
                waiting += _imports(own[name], spec.parent or "")
    return dict(sorted(own.items()))


def _is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _spec(name: str) -> ModuleSpec | None:
    """Finds a module without running it or its parents."""
    parent, _, last = name.rpartition(".")
    if not parent:
        loaded = sys.modules.get(name)
        return loaded.__spec__ if loaded else importlib.util.find_spec(name)
    package = _spec(parent)
    folders = list(package.submodule_search_locations or ()) if package else []
    # By its last name, since the finder of a namespace package would import the parent.
    found = PathFinder.find_spec(last, folders) if folders else None
    if found and found.origin:
        return importlib.util.spec_from_file_location(name, found.origin)
    if found:
        found = ModuleSpec(name, None, is_package=True)
        found.submodule_search_locations = [str(Path(folder, last)) for folder in folders]
    return found


def _imports(file: Path, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, (above, node.module)))
            yield from (f"{module}.{alias.name}" for alias in node.names)
