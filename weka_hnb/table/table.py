"""A table of typed columns, each with how its cells were spelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.errors import InputError, suggest

Kind = Literal["nominal", "numeric", "date", "string"]


@dataclass(frozen=True)
class Spelling:
    """None stands where no training cell showed the answer, or the model did not record it."""

    decimal_mark: Literal[".", ","] | None = None
    day_first: bool | None = None
    percent: float | None = None  # of a column with percent signs: its largest size, as a fraction
    minutes_first: bool = False  # 10:30 is ten and a half minutes, not hours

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
        """Among percentages, a larger number has lost its sign, and a smaller is a fraction."""
        return 2 * self.percent if self.percent else np.inf

    def with_signs_restored(self, bare: NDArray[Any]) -> NDArray[Any]:
        """Numbers that were written with no percent sign."""
        if not self.percent:
            return bare
        with np.errstate(over="ignore"):
            hundredths = np.where(np.abs(bare) < 1e4, np.round(bare / 100, 12), bare / 100)
        return np.where(np.abs(bare) > self.most_without_sign, hundredths, bare)

    @property
    def lost_signs(self) -> str:
        """What to say of a column in which that was needed."""
        return (
            "has numbers with no percent sign, among percentages; those beyond "
            f"{self.most_without_sign:.3g} are read as percentages and the rest as fractions, so "
            "add the sign if that is wrong"
        )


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


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. ``source`` names the file or frame in messages."""

    source: str
    columns: tuple[Column, ...]
    class_name: str | None = None
    weights: NDArray[np.float64] | None = None
    # Columns that are no predictors but go with the rows, by the argument that named each.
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
        aside = {role: replace(each, values=each.values[rows]) for role, each in self.aside.items()}
        return replace(self, columns=columns, weights=weights, aside=aside)


class Trained(Protocol):
    """What a model remembers of a column, as far as reading new cells needs it."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def spelling(self) -> Spelling: ...
    @property
    def cuts(self) -> tuple[float, ...]: ...
