"""The columns to choose from, as one matrix, so that no method need visit each in Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.table.table import Column, Table, as_matrix

Labels = Mapping[int, Sequence[str]]  # of the columns that have any, by place


@dataclass(frozen=True, eq=False)
class Matrix:
    """Every row has a class and a weight above zero."""

    values: Any  # (columns, rows), dense or sparse: numbers or label codes, with NaN for a gap
    names: Sequence[str]
    labels: Labels
    target: Column
    weights: Floats
    groups: Ints | None = None  # the rows of one group stay in one fold
    rankings: dict[Any, Any] = field(default_factory=dict)  # made so far, by method

    @classmethod
    def of(cls, table: Table) -> "Matrix":
        columns = table.attributes
        values, labels = stacked(columns)
        weights = table.row_weights
        groups = None
        if group := table.aside.get("group"):
            groups = np.unique(group.values, return_inverse=True)[1]
        return cls(values, [each.name for each in columns], labels, table.target, weights, groups)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def classes(self) -> Ints:
        return self.target.values.astype(np.int64)

    @property
    def n_classes(self) -> int:
        return len(self.target.labels)

    @property
    def label_counts(self) -> Ints:
        """0 for a column of numbers."""
        counts = np.zeros(self.width, np.int64)
        counts[list(self.labels)] = [max(1, len(own)) for own in self.labels.values()]
        return counts

    def dense(self, places: Ints | slice = slice(None)) -> Floats:
        """A copy of those columns."""
        chosen = self.values[places]
        is_sparse = not isinstance(chosen, np.ndarray)
        return np.array(chosen.toarray() if is_sparse else chosen, np.float64, order="C")

    def take(self, rows: NDArray[Any]) -> "Matrix":
        return replace(
            self,
            values=self.values[:, rows],
            target=self.target.take(rows),
            weights=self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            rankings={},
        )

    def sample(self, most: int) -> "Matrix":
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), most, replace=False)))

    def written_out(self, most: int) -> "Matrix":
        """If the weights are counts, each row that many times, or fewer to make about ``most``."""
        if (self.weights % 1).any() or (self.weights == 1).all():
            return self
        times = np.ceil(self.weights * min(1, most / self.weights.sum())).astype(np.int64)
        shared = replace(self, weights=self.weights / times)
        return shared.take(np.arange(len(self)).repeat(times))

    def table(self, places: Ints) -> Table:
        """Those columns in that order, and the class."""
        columns = []
        for place, values in zip(places.tolist(), self.dense(places), strict=True):
            if place in self.labels:
                codes = np.nan_to_num(values, nan=GAP).astype(np.int32)
                columns.append(Column(self.names[place], "nominal", codes, self.labels[place]))
            else:
                columns.append(Column(self.names[place], "numeric", values))
        return Table("the selected columns", (*columns, self.target), weights=self.weights)


def stacked(columns: Sequence[Column]) -> tuple[Floats, Labels]:
    """The values and the labels, as a Matrix holds them."""
    labels = {at: column.labels for at, column in enumerate(columns) if column.has_labels}
    return with_blanks_as_values(as_matrix(columns), labels)


def with_blanks_as_values(values: Floats, labels: Labels) -> tuple[Floats, Labels]:
    """A column that holds one mark or nothing has two values, and no gaps."""
    gappy = np.flatnonzero(np.isnan(values.max(axis=1)))
    has_one = np.fmin.reduce(values[gappy], axis=1) == np.fmax.reduce(values[gappy], axis=1)
    if ticked := [at for at in gappy[has_one].tolist() if len(labels.get(at, ())) < 2]:
        values = values.copy()
        values[ticked] = np.isnan(values[ticked])
    return values, {**labels, **dict.fromkeys(ticked, ("ticked", "blank"))}
