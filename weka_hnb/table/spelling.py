"""How a column's cells were written, which settles the cells that can be read in two ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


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
