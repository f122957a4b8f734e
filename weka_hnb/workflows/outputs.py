"""A check on an output file, made before the long work that fills it."""

from pathlib import Path

from weka_hnb.errors import InputError


def check_output(output: Path, *inputs: Path) -> None:
    if not output.parent.is_dir():
        raise InputError(f"{output}: the folder {output.parent} does not exist; create it first")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: this is an input, and would be lost; give -o another name")
