"""A table as Weka's learners see it: one array of numbers, without names."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.table.table import Table


@dataclass(frozen=True, eq=False)
class Matrix:
    """Every row has a class. A nominal value is its label's position, and a gap is NaN."""

    values: Floats  # (rows, attributes)
    sizes: Ints  # the number of labels, or 0 for a numeric attribute
    classes: Ints
    n_classes: int
    weights: Floats

    @classmethod
    def of(cls, table: Table) -> "Matrix":
        attributes, target = table.attributes, table.target
        values = np.empty((len(table), len(attributes)))
        for i, column in enumerate(attributes):
            values[:, i] = np.where(column.gaps, np.nan, column.values)
        sizes = [max(1, len(column.labels)) if column.has_labels else 0 for column in attributes]
        weights = np.ones(len(table)) if table.weights is None else table.weights
        classes = target.values.astype(np.int64)
        return cls(values, np.array(sizes, np.int64), classes, len(target.labels), weights)

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: Ints) -> "Matrix":
        taken = {name: getattr(self, name)[rows] for name in ("values", "classes", "weights")}
        return replace(self, **taken)

    def keep(self, attributes: Ints) -> "Matrix":
        return replace(self, values=self.values[:, attributes], sizes=self.sizes[attributes])


def to_java(matrix: Matrix, edition: Any, with_classes: bool = True) -> Any:
    """Instances of that edition's Weka, with the class last."""
    from jpype import JArray, JDouble, JInt

    classes = matrix.classes if with_classes else np.full(len(matrix), np.nan)
    return edition.table(
        JArray(JDouble)(
            np.column_stack((matrix.values, classes)).astype(float, copy=False).ravel()
        ),
        JArray(JInt)([*matrix.sizes.tolist(), matrix.n_classes]),
        JArray(JDouble)(np.ascontiguousarray(matrix.weights)),
    )
