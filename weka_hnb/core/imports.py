"""Users' own code: importing it by name, and telling of its faults in one line."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError, suggest


def is_importable(path: str) -> bool:
    """Whether the first part of ``module.name`` is Python, and not a folder of Java classes."""
    first = path.partition(".")[0]
    if not first.isidentifier():
        return False
    found = importlib.util.find_spec(first)
    is_here = Path(f"{first}.py").is_file() or Path(first, "__init__.py").is_file()
    return is_here or bool(found and found.origin)


@contextmanager
def importing_from(*folders: str, first: bool = False) -> Iterator[None]:
    """What the imported code itself adds to the path stays there."""
    before = sys.path
    sys.path = [*folders, *before] if first else [*before, *folders]
    importlib.invalidate_caches()
    try:
        yield
    finally:
        before[:] = [entry for entry in sys.path if entry not in folders or entry in before]
        sys.path = before


def import_class(path: str, folder: Path | None = None, what: str = "learner") -> Any:
    """What ``module.Class`` names. The module is installed, or in ``folder`` or the current one."""
    module, _, name = path.rpartition(".")
    if not all(part.isidentifier() for part in path.split(".")):
        raise InputError(f"{what} {path!r} is no name of a class; write it as module.Class")
    if folder is not None and not folder.is_dir():
        raise InputError(f"{what} {path!r}: there is no folder {folder}; correct its name")
    # A console script, unlike ``python -m``, does not import from the current folder.
    place = str((folder or Path.cwd()).resolve())
    try:
        with importing_from(place, first=folder is not None):
            found = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise InputError(
                f"{what} {path!r}: no module {error.name!r} is installed or in {place}; "
                "check its name and folder"
            ) from error
        raise InputError(f"{what} {path!r} cannot be imported: {fault_in(error)}") from error
    if not hasattr(found, name):
        classes = [key for key, value in vars(found).items() if isinstance(value, type)]
        hint = suggest(name, classes) if classes else "it defines none"
        raise InputError(f"{what} {path!r}: {module} has no class {name!r}; {hint}")
    return getattr(found, name)


def name_of(given: Any) -> str:
    """What to call text, an object or a function."""
    return getattr(given, "__name__", None) or " ".join(str(given).split())


def fault_in(error: BaseException) -> str:
    """One line on an error in a user's code, with the last place in that code."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = Path(__file__).parents[1]
    files = [(Path(frame.filename), frame.lineno) for frame in frames]
    theirs = [(f, line) for f, line in files if f.suffix == ".py" and ours not in f.parents]
    theirs = [(f, line) for f, line in theirs if f.parent.name != "importlib"]
    places = [f" ({f.name}, line {line})" for f, line in theirs if f == theirs[0][0]]
    text = " ".join(str(error).split())
    return type(error).__name__ + (f": {text}" if text else "") + "".join(places[-1:])
