"""ARFF files, read by Weka's own loader."""

import gzip
import re
import zlib
from pathlib import Path
from typing import get_args

import numpy as np

from weka_hnb.bridge.instances import from_java
from weka_hnb.bridge.jvm import WekaError, interruptible, java_class
from weka_hnb.errors import InputError
from weka_hnb.table.limits import MOST_EXPANDED_BYTES, MOST_LINE_CHARACTERS
from weka_hnb.table.table import Kind, Table

_LINE_END = re.compile(rb"[\r\n]")
# What to do about each complaint of the loader, found by a phrase in it.
_REMEDIES = {
    "not declared": "add it to the attribute's labels, or correct it",
    "premature end": "the line or the file is cut short; complete it",
    "more values": "quote any value that holds a comma or a space",
    "duplicate labels": "declare each label once",
    "not unique": "give each attribute its own name",
    "number expected": "write a number, or ? for a gap",
}


def load_arff(path: Path, encoding: str | None = None) -> Table:
    text = _text(path, encoding)
    try:
        return interruptible(lambda: _parse(str(path), text))
    except WekaError as error:
        remedies = (remedy for phrase, remedy in _REMEDIES.items() if phrase in str(error))
        raise InputError(f"{path}: {error}; {next(remedies, 'correct the ARFF')}") from None
    except MemoryError as error:
        raise InputError(f"{path}: too large for Java's memory; {error}") from None


def _text(path: Path, encoding: str | None) -> str:
    try:
        return _content(path).decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}: line {line} is not {encoding or 'UTF-8'} text; "
            "name the encoding with --encoding, such as --encoding cp1252"
        ) from None
    except LookupError:
        raise InputError(f"unknown --encoding {encoding!r}; try utf-8 or cp1252") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path}: not a whole gzip file; compress or fetch it again") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the name and permissions") from None


def _content(path: Path) -> bytes:
    """Measured before it is held, so that a file past the limits takes no memory."""
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        size = open_line = 0
        # A line past the limit cannot lie within one block.
        while block := file.read(MOST_LINE_CHARACTERS):
            size += len(block)
            first_end = _LINE_END.search(block)
            open_line += first_end.start() if first_end else len(block)
            if open_line > MOST_LINE_CHARACTERS:
                raise InputError(
                    f"{path}: a line is longer than the limit of {MOST_LINE_CHARACTERS:,} "
                    "characters; check that it is an ARFF file, with a line for each row"
                )
            if first_end:
                open_line = len(block) - 1 - max(block.rfind(b"\n"), block.rfind(b"\r"))
            if size > MOST_EXPANDED_BYTES:
                raise _too_large(path)
        file.seek(0)
        return file.read()


def _too_large(source: object) -> InputError:
    return InputError(
        f"{source}: written out in full, it passes the limit of {MOST_EXPANDED_BYTES / 1e9:g} GB "
        "for an ARFF file; save it as CSV or Parquet"
    )


def _parse(source: str, text: str) -> Table:
    fetched = java_class("wekahnb.bridge.ArffFile").read(text)
    if 2 * fetched.cells() > MOST_EXPANDED_BYTES:  # of sparse rows, with a digit and a comma each
        raise _too_large(source)
    columns, weights = from_java(fetched)
    for column in columns:
        about = f"{source}: attribute {column.name!r}"
        if column.kind not in get_args(Kind):
            raise InputError(f"{about} is {column.kind}; remove it, or flatten it in Weka")
        if not column.has_labels and (infinite := np.isinf(column.values)).any():
            row = infinite.argmax() + 1
            raise InputError(f"{about} is infinite in data row {row}; write ? for a gap")
    return Table(source, tuple(columns), weights=weights if (weights != 1).any() else None)
