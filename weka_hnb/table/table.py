"""A table of typed columns, each with how its cells were spelled."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.errors import InputError, suggest

Kind = Literal["nominal", "numeric", "date", "string"]

# A new value is seldom twice the largest of training, unless the whole column has another scale.
_LEAST_SHARE_BEYOND = 0.01


@dataclass(frozen=True)
class Spelling:
    """None stands where no training cell showed the answer, or the model did not record it."""

    decimal_mark: Literal[".", ","] | None = None
    day_first: bool | None = None
    percent: float | None = None  # of a column with percent signs: its largest size, as a fraction
    minutes_first: bool = False  # 10:30 is ten and a half minutes, not hours
    unit: str = ""  # that followed every number, as in 12 km

    def fraction_marks(self, cuts: Sequence[float] = (), semicolons: bool = False) -> str:
        """The marks with which the likes of 1.250 and 1,250 are fractions, and not thousands.

        With no mark on record, the size of the training values decides, and then the file's
        separator. The cells beside this one never do.
        """
        if self.decimal_mark:
            return self.decimal_mark
        if len(cuts) and max(abs(cuts[0]), abs(cuts[-1])) < 1000:
            return ".,"
        return "" if semicolons and len(cuts) else "."

    @property
    def most_without_sign(self) -> float:
        """Among percentages, a larger number alone has lost its sign; a smaller is a fraction."""
        return 2 * self.percent if self.percent else np.inf

    def lacks_signs(self, bare: NDArray[Any]) -> bool:
        """Whether numbers with no percent sign are percentages too. They all share one scale."""
        sizes = np.abs(bare)
        beyond = np.count_nonzero(sizes > self.most_without_sign)
        return bool(beyond > _LEAST_SHARE_BEYOND * np.count_nonzero(sizes > 0))

    def with_signs_restored(self, bare: NDArray[Any]) -> NDArray[Any]:
        # Rounded, since 1.1 / 100 is not the float that is typed as 0.011.
        return np.round(bare / 100, 12) if self.lacks_signs(bare) else bare


UNSPELLED = Spelling()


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

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. ``source`` names the file or frame in messages."""

    source: str
    columns: tuple[Column, ...]
    class_name: str | None = None
    weights: NDArray[np.float64] | None = None
    # Columns that are no predictors but go with the rows, by the argument that named each.
    aside: Mapping[str, Column] = field(default_factory=dict)
    relation: str = ""  # an ARFF file's name for it

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            hint = suggest(name, self.names)
            raise InputError(f"{self.source}: no column is named {name!r}; {hint}")
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in reversed(self.columns)}

    @property
    def target(self) -> Column:
        """The class column: the one named, or else the last."""
        return self.columns[-1] if self.class_name is None else self.column(self.class_name)

    @cached_property
    def attributes(self) -> tuple[Column, ...]:
        """Every column but the class."""
        target = self.target
        return tuple(column for column in self.columns if column is not target)

    @property
    def row_weights(self) -> NDArray[np.float64]:
        """Ones, for a table with no weights."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def class_weights(self) -> NDArray[Any]:
        """Every row has a class."""
        return np.bincount(self.target.values, self.weights, len(self.target.labels))

    def predictors(self, left_out: Container[str]) -> list[Column]:
        return [column for column in self.attributes if column.name not in left_out]

    def with_attributes(self, columns: Iterable[Column]) -> "Table":
        """These columns, and then the class."""
        return replace(self, columns=(*columns, self.target))

    def take(self, rows: NDArray[Any] | slice) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        weights = None if self.weights is None else self.weights[rows]
        aside = {role: each.take(rows) for role, each in self.aside.items()}
        return replace(self, columns=columns, weights=weights, aside=aside)


def as_matrix(
    columns: Sequence[Column], rows: NDArray[Any] | slice = slice(None)
) -> NDArray[np.float64]:
    """A row for each column: a label is its position, and a gap is NaN."""
    values = np.array([column.values[rows] for column in columns], np.float64)
    has_labels = np.array([[column.has_labels] for column in columns])
    values[~np.isfinite(values) | (has_labels & (values < 0))] = np.nan
    return values
