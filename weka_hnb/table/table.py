"""A table of typed columns, as read from a file or a data frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.errors import InputError, suggest
from weka_hnb.table.spelling import UNSPELLED, Spelling

Kind = Literal["nominal", "numeric", "date", "string"]


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    Nominal and string columns hold integer positions in ``labels``, with -1 for a gap. Numeric
    and date columns hold float64, with NaN for a gap; dates are milliseconds since 1970.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    labels: Sequence[str] = ()
    ordered: bool = False  # the labels are bins or levels, in their order
    spelling: Spelling = UNSPELLED

    @property
    def has_labels(self) -> bool:
        return self.kind in ("nominal", "string")

    @property
    def gaps(self) -> NDArray[np.bool_]:
        return self.values < 0 if self.has_labels else np.isnan(self.values)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. ``source`` names the file or frame in messages."""

    source: str
    columns: tuple[Column, ...]
    class_name: str | None = None
    weights: NDArray[np.float64] | None = None
    # Columns that are no predictors but go with the rows, by the flag that named each.
    aside: Mapping[str, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise InputError(f"{self.source}: no column is named {name!r}; {suggest(name, self.names)}")

    @property
    def target(self) -> Column:
        """The class column: the one named, or else the last."""
        return self.columns[-1] if self.class_name is None else self.column(self.class_name)

    @property
    def attributes(self) -> tuple[Column, ...]:
        """Every column but the class."""
        target = self.target
        return tuple(column for column in self.columns if column is not target)

    def take(self, rows: NDArray[Any] | slice) -> "Table":
        columns = tuple(replace(column, values=column.values[rows]) for column in self.columns)
        weights = None if self.weights is None else self.weights[rows]
        aside = {flag: replace(each, values=each.values[rows]) for flag, each in self.aside.items()}
        return replace(self, columns=columns, weights=weights, aside=aside)
