"""Weka's Instances: typed tables on their way there and back, and the folds that it deals."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.bridge.jvm import java_class, translated
from weka_hnb.table.table import Column, Table


def to_java(table: Table, edition: Any, with_classes: bool = True) -> Any:
    """Instances of that edition's Weka, with the class last. Dates go as numbers."""
    from jpype import JArray, JDouble, JInt, JString

    columns = (*table.attributes, table.target)
    values = np.empty((len(columns), len(table)))
    for cells, column in zip(values, columns, strict=True):
        cells[:] = column.values
        if column.has_labels:
            cells[column.gaps] = np.nan
    if not with_classes:
        values[-1] = np.nan
    labels = [_declared(column) for column in columns]
    weights = np.ones(len(table)) if table.weights is None else table.weights
    return edition.table(
        JArray(JString)([column.name for column in columns]),
        JArray(JInt)([len(own) for own in labels]),
        JArray(JString)([label for own in labels for label in own]),
        JArray(JDouble)(values.ravel()),
        JArray(JDouble)(np.ascontiguousarray(weights, np.float64)),
    )


def _declared(column: Column) -> Sequence[str]:
    if not column.has_labels:
        return ()
    return column.labels if len(column.labels) else ("?",)  # Weka's learners need one


def from_java(fetched: Any) -> tuple[list[Column], Floats]:
    """The columns and the row weights in a ``wekahnb.bridge.Columns``."""
    words, sizes = iter(list(fetched.header())), np.array(fetched.sizes()).tolist()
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

    def __init__(self, classes: Ints, n_classes: int, folds: int) -> None:
        with translated():
            from jpype import JArray, JInt

            coded = JArray(JInt)(classes.astype(np.int32))
            self._folds = java_class("wekahnb.bridge.Folds")(coded, n_classes, folds)
            self._test_ends = np.cumsum(self._folds.testSizes())[:-1]

    def test(self, seed: int) -> list[Ints]:
        with translated():
            return np.split(np.array(self._folds.test(seed), np.int64), self._test_ends)

    def train(self, seed: int) -> list[Ints]:
        with translated():
            return [np.array(rows, np.int64) for rows in self._folds.train(seed)]
