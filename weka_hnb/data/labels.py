"""Changing the list of labels of a column, and joining chunks that each have their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weka_hnb.data.names import fold_label
from weka_hnb.table.table import Column


def _recoded(column: Column, labels: Sequence[str], new_codes: Sequence[int]) -> Column:
    # A gap, being -1, picks the last entry.
    lookup = np.array([*new_codes, -1], np.min_scalar_type(-1 - len(labels)))
    return replace(column, values=lookup[column.values], labels=labels)


def label_counts(column: Column) -> list[int]:
    return np.bincount(column.values[~column.gaps], minlength=len(column.labels)).tolist()


def without_unused_labels(column: Column) -> Column:
    if not column.has_labels:
        return column
    used = np.array(label_counts(column), np.int64) > 0
    labels = [column.labels[code] for code in np.flatnonzero(used).tolist()]
    return _recoded(column, labels, (used.cumsum() - 1).tolist())


def respelled(column: Column, known: Sequence[str]) -> Column:
    """Give each label its ``known`` spelling, where just one comes near enough."""
    exact = set(known)
    if exact.issuperset(column.labels):
        return column
    near: dict[str, list[str]] = {}
    for label in known:
        near.setdefault(fold_label(label), []).append(label)
    codes: dict[str, int] = {}
    new_codes = []
    for label in column.labels:
        matches = [] if label in exact else near.get(fold_label(label), [])
        new_codes.append(codes.setdefault(matches[0] if len(matches) == 1 else label, len(codes)))
    return _recoded(column, list(codes), new_codes)


def join_chunks(chunks: Sequence[Sequence[Column]]) -> tuple[Column, ...]:
    return tuple(_join(parts) for parts in zip(*chunks, strict=True))


def _join(parts: Sequence[Column]) -> Column:
    if len(parts) == 1:
        return parts[0]
    if parts[0].has_labels:
        labels = sorted({label for part in parts for label in part.labels})
        code = {label: position for position, label in enumerate(labels)}
        parts = [_recoded(part, labels, [code[label] for label in part.labels]) for part in parts]
    return replace(parts[0], values=np.concatenate([part.values for part in parts]))
