"""Columns of labels: changing them, joining chunks of them, and which can serve as predictors."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP
from weka_hnb.table.matching import fold_label, fold_loosely, is_marker, truth, without_fraction
from weka_hnb.table.table import Column, Table

# What becomes of some labels: another label, or None for a gap.
Renames = Mapping[str, str | None]

A_DATE = "a date"  # why a column is left out
POOLED = "(rare labels)"  # stands for those of only a row or two, and for any new one
BLANK = "(blank)"

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]{1,30}(\.[0-9]+)?")
_IDENTIFIER_SHARE = 0.9
_IDENTIFIER_MIN_ROWS = 10


def labelled(
    name: str, places: NDArray[np.integer], texts: Sequence[str | None], labels: Sequence[str]
) -> Column:
    """A nominal column of ``labels``, from each row's place in ``texts``, or GAP."""
    if list(labels) == list(texts) and places.dtype.kind == "i":
        return Column(name, "nominal", places, labels)
    code_of: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
    return Column(name, "nominal", _recoded(places, texts, code_of), labels)


def renamed(column: Column, renames: Renames) -> Column:
    """Labels keep their order. Those that get the same name become one."""
    if not renames:
        return column
    texts = [renames.get(label, label) for label in column.labels]
    labels = tuple(dict.fromkeys(text for text in texts if text is not None))
    values = labelled(column.name, column.values, texts, labels).values
    return replace(column, values=values, labels=labels)


def numbers_among(markers: Sequence[str]) -> list[float]:
    return [float(marker) for marker in markers if _PLAIN_NUMBER.fullmatch(marker.strip())]


def without_markers(column: Column, markers: Sequence[str]) -> Column:
    """With a gap wherever it had one of a table's own markers for a gap."""
    if not markers or column.kind == "date":
        return column
    if column.has_labels:
        folded = set(map(fold_label, markers))
        return renamed(column, {each: None for each in column.labels if fold_label(each) in folded})
    is_marked = np.isin(column.values, numbers_among(markers))
    return replace(column, values=np.where(is_marked, np.nan, column.values))


def label_counts(column: Column) -> NDArray[np.intp]:
    return np.bincount(np.add(column.values, 1, dtype=np.intp), None, len(column.labels) + 1)[1:]


def is_ticked_or_blank(column: Column) -> bool:
    """Whether it holds one mark or nothing. A blank is then its second value, and no gap."""
    if len(column.labels) > 1 or not column.gaps.any():
        return False
    known = column.values[~column.gaps]
    return len(known) > 0 and bool((known == known[0]).all())


def without_unused_labels(column: Column) -> Column:
    if not column.has_labels:
        return column
    unused = np.flatnonzero(label_counts(column) == 0).tolist()
    return renamed(column, {column.labels[code]: None for code in unused})


def joined(parts: Sequence[Column]) -> Column:
    """Chunks of one column, end to end. Labels come in code-point order."""
    if not parts[0].has_labels:
        return replace(parts[0], values=np.concatenate([part.values for part in parts]))
    labels = sorted({label: None for part in parts for label in part.labels})
    code_of: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
    values = np.concatenate([_recoded(part.values, part.labels, code_of) for part in parts])
    return replace(parts[0], values=values, labels=tuple(labels))


def code_renames(labels: Sequence[str]) -> Renames:
    """Among labels that are numbers, NA is a gap and 1.0 is the same as 1."""
    if not all(_NUMBER.fullmatch(label) or is_marker(label) for label in labels):
        return {}
    present = set(labels)
    markers = {label: None for label in labels if is_marker(label)}
    same = {label: without_fraction(label) for label in labels}
    if len(markers) == len(labels):
        return {}
    return {**{old: new for old, new in same.items() if old != new and new in present}, **markers}


def class_renames(counts: Mapping[str, int]) -> Renames:
    """As for codes. Besides, NA is a gap among yes and no, and ``Yes`` and ``yes.`` are one class.

    The commonest spelling stands for the rest. Single letters differ by their case.
    """
    renames = dict(code_renames(list(counts)))
    real = [label for label in counts if not is_marker(label)]
    two_way = bool(real) and all(truth(label) is not None for label in real)
    if two_way:
        renames |= {label: None for label in counts if is_marker(label)}
    alike = defaultdict(list)
    for label in sorted(set(real) - set(renames)):
        folded = fold_loosely(label)
        alike[truth(label) if two_way else folded if len(folded) > 1 else label].append(label)
    for group in alike.values():
        usual = max(group, key=counts.__getitem__)
        merged = {label: usual for label in group if label != usual}
        renames = {old: new and merged.get(new, new) for old, new in renames.items()} | merged
    return renames


def _recoded(
    places: NDArray[np.integer], texts: Sequence[str | None], code_of: Mapping[str | None, int]
) -> NDArray[np.integer]:
    # A gap, being -1, picks the last entry.
    codes = [*(code_of.get(text, GAP) for text in texts), GAP]
    narrow = np.min_scalar_type(GAP - len(code_of))
    if codes[:-1] == list(range(len(texts))):
        return places.astype(narrow)
    return np.array(codes, narrow).take(places)


def left_out(table: Table, use_dates: bool = False) -> dict[str, str]:
    """The columns that are no predictors, each with the reason."""
    reasons = {column.name: _reason(column, use_dates) for column in table.attributes}
    reasons |= {
        column.name: f"the {role.replace('_', '-')} column" for role, column in table.aside.items()
    }
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(column: Column, use_dates: bool) -> str | None:
    if column.kind == "string":
        return "free text or an identifier"
    if column.kind == "date" and not use_dates:
        return A_DATE
    if column.kind == "nominal" and len(column.labels) >= _IDENTIFIER_SHARE * _IDENTIFIER_MIN_ROWS:
        counts = label_counts(column)
        known = counts.sum()
        if known >= _IDENTIFIER_MIN_ROWS and np.count_nonzero(counts) >= _IDENTIFIER_SHARE * known:
            return "an identifier, with nearly one value a row"
    return None
