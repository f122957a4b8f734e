"""A table as Weka's learners see it: one array of numbers, without names."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.bridge import instances
from weka_hnb.table.table import Column, Table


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

    def table(self) -> Table:
        def column(name: str, values: Any, size: int) -> Column:
            if not size:
                return Column(name, "numeric", values)
            codes = np.where(np.isnan(values), -1, values).astype(np.int32)
            return Column(name, "nominal", codes, tuple(map(str, range(size))))

        columns = [column(f"a{i}", self.values[:, i], n) for i, n in enumerate(self.sizes)]
        columns.append(column("class", self.classes, self.n_classes))
        return Table("table", tuple(columns), weights=self.weights)


def typed(rows: Matrix | Table) -> Table:
    return rows.table() if isinstance(rows, Matrix) else rows


def to_java(matrix: Matrix, edition: Any) -> Any:
    return instances.to_java(matrix.table(), edition)
