"""Weka's Instances: typed tables there and back, ARFF files, and the folds that it deals."""

import gzip
import re
import zlib
from itertools import islice
from pathlib import Path
from typing import Any, get_args

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import unpacking
from weka_hnb.core.notices import argument
from weka_hnb.table.limits import MOST_EXPANDED_BYTES, MOST_LINE_CHARACTERS
from weka_hnb.table.table import Column, Kind, Table, as_matrix
from weka_hnb.weka.jvm import WekaError, interruptible, java_class, translated

_RELATION = re.compile(r"^[ \t]*@relation(.*)", re.IGNORECASE | re.MULTILINE)
_HEAD_CHARACTERS = 1_000_000
# What to do about each complaint of the loader, found by a phrase in it.
_REMEDIES = {
    "not declared": "add it to the attribute's labels, or correct it",
    "premature end": "the line or the file is cut short; complete it",
    "more values": "quote any value that holds a comma or a space",
    "duplicate labels": "declare each label once",
    "not unique": "give each attribute its own name",
    "number expected": "write a number, or ? for a gap",
}


def to_java(table: Table, edition: Any, with_classes: bool = True) -> Any:
    """Instances of that edition's Weka, with the class last. Dates go as numbers."""
    from jpype import JArray, JDouble, JInt, JString

    columns = (*table.attributes, table.target)
    values = as_matrix(columns)
    if not with_classes:
        values[-1] = np.nan
    # Weka's learners need a label, even of a column that has only gaps.
    labels = [(each.labels or ("?",)) if each.has_labels else () for each in columns]
    weights = table.row_weights
    return edition.table(
        JArray(JString)([column.name for column in columns]),
        JArray(JInt)([len(own) for own in labels]),
        JArray(JString)([label for own in labels for label in own]),
        JArray(JDouble)(values.ravel()),
        JArray(JDouble)(np.ascontiguousarray(weights, np.float64)),
    )


def from_java(fetched: Any) -> tuple[list[Column], Floats]:
    """The columns and the row weights in a ``wekahnb.bridge.Columns``."""
    words = iter(list(fetched.header()))
    sizes = np.array(fetched.sizes()).tolist()
    *values, weights = np.array(fetched.values(), np.float64).reshape(len(sizes) + 1, -1)
    columns = []
    for size, cells in zip(sizes, values, strict=True):
        name, kind, *labels = islice(words, 2 + size)
        if kind in ("nominal", "string"):
            codes = np.where(np.isnan(cells), -1, cells).astype(np.int32)
            columns.append(Column(name, kind, codes, tuple(labels)))
        else:
            columns.append(Column(name, kind, cells.copy()))
    return columns, weights.copy()


class Folds:
    """The Experimenter's folds as row numbers, in Weka's order, on which some learners depend."""

    @translated()
    def __init__(self, classes: Ints, n_classes: int, folds: int) -> None:
        self._folds = java_class("wekahnb.bridge.Folds")(java_ints(classes), n_classes, folds)
        self._test_ends = np.cumsum(self._folds.testSizes())[:-1]

    def test(self, seed: int) -> list[Ints]:
        return np.split(np.array(self._folds.test(seed), np.int64), self._test_ends)

    @translated()
    def train(self, seed: int) -> list[Ints]:
        return [np.array(rows, np.int64) for rows in self._folds.train(seed)]


def java_ints(numbers: Ints) -> Any:
    from jpype import JArray, JInt

    return JArray(JInt)(numbers.astype(np.int32))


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
            f"name the encoding, as in {argument('encoding', 'cp1252')}"
        ) from None
    except LookupError:
        raise InputError(f"unknown {argument('encoding', encoding)}; try utf-8 or cp1252") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path}: not a whole gzip file; compress or fetch it again") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the name and permissions") from None


def _content(path: Path) -> bytes:
    """Measured before it is held, so that a file past the limits takes no memory."""
    with unpacking(path, "rt", encoding="latin-1") as text:
        size = 0
        while block := text.read(MOST_LINE_CHARACTERS) + text.readline(MOST_LINE_CHARACTERS + 1):
            size += len(block)
            # Only the last line can be longer than what was read first.
            if len(block.removesuffix("\n").rpartition("\n")[2]) > MOST_LINE_CHARACTERS:
                raise InputError(
                    f"{path}: a line is longer than the limit of {MOST_LINE_CHARACTERS:,} "
                    "characters; check that it is an ARFF file, with a line for each row"
                )
            if size > MOST_EXPANDED_BYTES:
                raise _too_large(path)
    with unpacking(path, "rb") as file:
        return bytes(file.read())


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
    relation = "".join(_RELATION.findall(text, 0, _HEAD_CHARACTERS)[:1])
    is_weighted = (weights != 1).any()
    return Table(source, tuple(columns), None, weights if is_weighted else None, relation=relation)
