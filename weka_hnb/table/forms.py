"""What a cell of text shows besides its value, as bits. Their counts give a column its type."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats

# Every cell has exactly one of these five.
EMPTY = 1 << 0
MARKER = 1 << 1  # NA and the like
NUMBER = 1 << 2
DATE = 1 << 3
WORD = 1 << 4  # any other text

POINT = 1 << 5  # a decimal point, or commas between thousands
COMMA = 1 << 6  # a decimal comma, or dots between thousands
TWO_WAY_POINT = 1 << 7  # one mark before three digits, as in 1.250
TWO_WAY_COMMA = 1 << 8
PERCENT = 1 << 9
BOUND = 1 << 10  # such as <40
CODE = 1 << 11  # a leading zero
LONG = 1 << 12  # a whole number with more digits than a float holds
SHORT_CLOCK = 1 << 13  # such as 10:30, which is hours and minutes, or minutes and seconds
LONG_MINUTES = 1 << 14  # such as 59:30, which is no time of day

DAY_FIRST = 1 << 15
MONTH_FIRST = 1 << 16
TWO_WAY_DATE = 1 << 17

FAULT = 1 << 18  # such as #DIV/0!
MEASURE = 1 << 19  # a number and then a unit

FORMS = tuple(1 << bit for bit in range(MEASURE.bit_length()))
KNOWN = NUMBER | DATE | WORD
CLEAR_MARK = {".": POINT, ",": COMMA}
TWO_WAY_MARK = {".": TWO_WAY_POINT, ",": TWO_WAY_COMMA}


@dataclass(frozen=True, eq=False)
class Parsed:
    """Cells as read with no spelling: 1,250 is a fraction, and hours and days come first."""

    values: Floats  # NaN for a cell that is neither a number nor a date
    forms: NDArray[np.uint32]

    def __getitem__(self, cells: Any) -> "Parsed":
        return Parsed(self.values[cells], self.forms[cells])

    def erase(self, cells: Any) -> None:
        self.values[cells], self.forms[cells] = np.nan, EMPTY

    def showing(self, forms: int) -> NDArray[np.bool_]:
        """The cells that have any of these forms."""
        return self.forms & forms > 0

    def as_spelled(self, fraction_marks: str, minutes_first: bool = False) -> Floats:
        """The numbers, with NaN for any other cell."""
        values = np.where(self.showing(NUMBER), self.values, np.nan)
        for mark, form in TWO_WAY_MARK.items():
            if mark not in fraction_marks:
                thousands = self.showing(form)
                values[thousands] = np.round(values[thousands] * 1000, 6)
        if minutes_first:
            values[self.showing(SHORT_CLOCK)] /= 60
        return values
