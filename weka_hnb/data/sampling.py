"""Holding the rows of a file as they are read: all of them, or a random sample if too many."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from weka_hnb.table.labels import joined, without_unused_labels
from weka_hnb.table.spelling import Spelling
from weka_hnb.table.table import Column, Kind, Table

_SEED = 1
# The sample may outgrow its size by this share before it is thinned.
_SLACK = 0.1


class Reservoir:
    """Every row draws a random key, and those with the lowest keys stay, in their order.

    So does the first row of each class. The sample does not depend on how the file was chunked.
    """

    def __init__(self, most_rows: int | None) -> None:
        self._most_rows = most_rows or np.inf
        self._generator = np.random.default_rng(_SEED)
        self._chunks: list[list[Column]] = []
        self._keys: list[NDArray[np.float64]] = []
        self._classes: set[str] = set()
        self._highest_key = 1.0

    def add(self, chunk: Table) -> None:
        keys, target = self._generator.random(len(chunk)), chunk.target
        for code, label in enumerate(target.labels):
            if label not in self._classes:
                self._classes.add(label)
                keys[np.argmax(target.values == code)] = 0
        self._chunks.append(list(chunk.columns))
        self._keys.append(keys)
        self._thin(len(self._keys) - 1)
        if sum(map(len, self._keys)) > self._most_rows * (1 + _SLACK):
            self._thin_all()

    def columns(self, types: Mapping[str, tuple[Kind, Spelling]]) -> list[Column]:
        """The rows, joined. This empties the reservoir as it goes, so that they are held once."""
        if sum(map(len, self._keys)) > self._most_rows:
            self._thin_all()
        columns = []
        for name, (kind, spelling) in reversed(list(types.items())):
            parts = [chunk.pop() for chunk in self._chunks]
            # A chunk that came before the column's first value could not know its type.
            typed = [
                part if part.kind == kind else Column(name, kind, np.full(len(part.values), np.nan))
                for part in parts
            ]
            columns.append(replace(joined(typed), spelling=spelling))
        return columns[::-1]

    def _thin_all(self) -> None:
        last = int(self._most_rows) - 1
        self._highest_key = np.partition(np.concatenate(self._keys), last)[last]
        for place in range(len(self._keys)):
            self._thin(place)

    def _thin(self, place: int) -> None:
        kept = np.flatnonzero(self._keys[place] <= self._highest_key)
        if len(kept) < len(self._keys[place]):
            self._keys[place] = self._keys[place][kept]
            self._chunks[place] = [
                without_unused_labels(replace(column, values=column.values[kept]))
                for column in self._chunks[place]
            ]
