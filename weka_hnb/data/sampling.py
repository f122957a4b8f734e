"""Holding the rows of a file as they are read: all of them, or a random sample if too many."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import Floats
from weka_hnb.table.labels import joined, without_unused_labels
from weka_hnb.table.spelling import Spelling
from weka_hnb.table.table import Column, Kind, Table

_SEED = 20_050_709  # no seed that a table is likely to have been generated with
# The sample may outgrow its size by this share before it is thinned.
_SLACK = 0.05


class Reservoir:
    """Every row draws a random key, and those with the lowest keys stay, in their order.

    So does the first row of each class. The sample does not depend on how the file was chunked.
    Numbers are thinned where they lie, since a heap of freed pieces would double the memory.
    """

    def __init__(self, most_rows: int | None) -> None:
        self._most_rows = most_rows or np.inf
        self._generator = np.random.default_rng(_SEED)
        self._keys = np.empty(0)
        self._numbers: dict[str, Floats] = {}  # each with room to spare
        self._labels: dict[str, list[Column]] = {}  # in chunks
        self._classes: set[str] = set()
        self._highest_key = 1.0

    def add(self, chunk: Table) -> None:
        keys, target = self._generator.random(len(chunk)), chunk.target
        for code, label in enumerate(target.labels):
            if label not in self._classes:
                self._classes.add(label)
                keys[np.argmax(target.values == code)] = 0
        kept = keys <= self._highest_key
        for column in chunk.columns:
            if column.has_labels:
                self._labels.setdefault(column.name, []).append(_thinned(column, kept))
            else:
                self._append(column.name, column.values if kept.all() else column.values[kept])
        self._keys = np.append(self._keys, keys[kept])
        if len(self._keys) > self._most_rows * (1 + _SLACK):
            self._thin()

    def columns(self, types: Mapping[str, tuple[Kind, Spelling]]) -> list[Column]:
        if len(self._keys) > self._most_rows:
            self._thin()
        return [
            joined(self._labels[name])
            if kind == "nominal"
            else Column(name, kind, self._numbers[name][: len(self._keys)], spelling=spelling)
            for name, (kind, spelling) in types.items()
        ]

    def _append(self, name: str, values: Floats) -> None:
        start, end = len(self._keys), len(self._keys) + len(values)
        # Chunks from before a column's first value could not know its type, and hold only gaps.
        held = np.full(start, np.nan) if self._labels.pop(name, None) else self._numbers.get(name)
        if held is None or len(held) < end:
            grown = np.empty(4 * end if start else end)  # what is never written takes no memory
            grown[:start] = () if held is None else held[:start]
            held = grown
        held[start:end] = values
        self._numbers[name] = held

    def _thin(self) -> None:
        last = int(self._most_rows) - 1
        self._highest_key = np.partition(self._keys, last)[last]
        kept = self._keys <= self._highest_key
        self._keys = self._keys[kept]
        for values in self._numbers.values():
            values[: len(self._keys)] = values[: len(kept)][kept]
        for parts in self._labels.values():
            ends = np.cumsum([len(part.values) for part in parts])
            parts[:] = map(_thinned, parts, np.split(kept, ends[:-1]))


def _thinned(column: Column, kept: NDArray[np.bool_]) -> Column:
    return (
        column if kept.all() else without_unused_labels(replace(column, values=column.values[kept]))
    )
