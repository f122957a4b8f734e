"""The check on a command's output file, made before the long work that fills it."""

import os
from pathlib import Path

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import check_writable
from weka_hnb.io.formats import FORMATS


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse an output that cannot be written, or that would replace an input or join one."""
    check_writable(output)
    target = Path(os.path.realpath(output))
    for given in inputs:
        parts = [path for path in given.iterdir() if _is_part(path)] if given.is_dir() else [given]
        if any(path.is_file() and _same(path, output) for path in parts):
            raise InputError(f"{output}: this is an input, and would be lost; give -o another name")
        if any(_is_part(path) and _same(path.parent, given) for path in (output, target)):
            raise InputError(
                f"{output}: it would be read as a part of the input {given} from now on; "
                "give -o a name outside that folder"
            )


def _is_part(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith(tuple(FORMATS)) and not name.startswith((".", "_", "~"))


def _same(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
