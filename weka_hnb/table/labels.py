"""Columns of labels: changing them, joining chunks of them, and which can serve as predictors."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.table.matching import clean
from weka_hnb.table.table import Column

# What becomes of some labels: another label, or None for a gap.
Renames = Mapping[str, str | None]

POOLED = "(rare labels)"  # stands for those of only a row or two, and for any new one
BLANK = "(blank)"

_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]{1,30}(\.[0-9]+)?")


def labelled(
    name: str,
    places: NDArray[np.integer],
    texts: Sequence[str | None],
    labels: Iterable[str] | None = None,
) -> Column:
    """A nominal column, from each row's place in ``texts``, or GAP. A text of None is a gap too.

    The labels are the distinct texts, in their order, unless they are given.
    """
    if labels is None:
        labels = dict.fromkeys(text for text in texts if text is not None)
    labels = tuple(labels)
    if labels != tuple(texts) or places.dtype.kind != "i":
        places = _recoded(places, texts, {label: code for code, label in enumerate(labels)})
    return Column(name, "nominal", places, labels)


def renamed(column: Column, renames: Renames) -> Column:
    """Labels keep their order. Those that get the same name become one."""
    if not renames:
        return column
    new = labelled("", column.values, [renames.get(label, label) for label in column.labels])
    return replace(column, values=new.values, labels=new.labels)


def marked(texts: Iterable[str], markers: Sequence[str]) -> list[bool]:
    """Which texts are one of a table's own markers for a gap: in any case, or as a number.

    So the marker 0 stands for 0.0, but not for False.
    """
    wanted = set(map(_as_marker, markers))
    return [_as_marker(text) in wanted for text in texts]


def numbers_among(markers: Sequence[str]) -> list[float]:
    return [marker for marker in map(_as_marker, markers) if isinstance(marker, float)]


def _as_marker(text: str) -> str | float:
    text = clean(text).lower()
    return float(text) if _PLAIN_NUMBER.fullmatch(text) else text


def without_markers(column: Column, markers: Sequence[str]) -> Column:
    """With a gap wherever it had one of a table's own markers for a gap."""
    if not markers or column.kind == "date":
        return column
    if column.has_labels:
        gaps = compress(column.labels, marked(column.labels, markers))
        return renamed(column, dict.fromkeys(gaps))
    is_marked = np.isin(column.values, numbers_among(markers))
    return replace(column, values=np.where(is_marked, np.nan, column.values))


def label_counts(column: Column, weights: Floats | None = None) -> NDArray[Any]:
    return np.bincount(np.add(column.values, 1, dtype=np.intp), weights, len(column.labels) + 1)[1:]


def label_rows(column: Column) -> dict[str, int]:
    """The number of rows of each label that has any."""
    counts = zip(column.labels, label_counts(column).tolist(), strict=True)
    return {label: rows for label, rows in counts if rows}


def is_ticked_or_blank(column: Column) -> bool:
    """Whether it holds one mark or nothing. A blank is then its second value, and no gap."""
    if len(column.labels) > 1 or not column.gaps.any() or len(np.unique(column.values[:20])) > 2:
        return False
    known = column.values[~column.gaps]
    return len(known) > 0 and bool((known == known[0]).all())


def without_unused_labels(column: Column) -> Column:
    if not column.labels:
        return column
    return renamed(column, dict.fromkeys(column.labels - label_rows(column).keys()))


def joined(parts: Sequence[Column]) -> Column:
    """Chunks of one column, end to end. Labels come in code-point order."""
    if not parts[-1].has_labels:
        # Chunks from before a column's first value could not know its type, and hold only gaps.
        pieces = [part.values * np.nan if part.has_labels else part.values for part in parts]
        return replace(parts[-1], values=np.concatenate(pieces, dtype=np.float64))
    labels = sorted({label for part in parts for label in part.labels})
    code_of: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
    values = np.concatenate([_recoded(part.values, part.labels, code_of) for part in parts])
    return replace(parts[0], values=values, labels=tuple(labels))


def _recoded(
    places: NDArray[np.integer], texts: Sequence[str | None], code_of: Mapping[str | None, int]
) -> NDArray[np.integer]:
    # A gap, being -1, picks the last entry.
    codes = [*(code_of.get(text, GAP) for text in texts), GAP]
    narrow = np.min_scalar_type(GAP - len(code_of))
    if codes[:-1] == list(range(len(texts))):
        return places.astype(narrow)
    return np.array(codes, narrow).take(places)


def natural_order(label: str) -> tuple[float, str]:
    """A key that puts numbers in their order, and then text."""
    try:
        return float(label), label
    except ValueError:
        return np.inf, label.casefold()
