"""Python and numpy values: which are gaps, how they read as text, and the distinct ones."""

import re
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.table.matching import BLANKS, PADDING

EXACT_WHOLE_FLOATS = 2**53
TWO_WAY_NUMBER = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"

_FLOAT32_DIGITS = 7


def is_gap(value: Any) -> bool:
    """None, a blank, or any of NaN, NaT and NA, none of which equals itself."""
    if isinstance(value, str):
        return value.strip(PADDING) in BLANKS
    equal = value == value
    return value is None or not (isinstance(equal, bool | np.bool_) and equal)


def label_text(value: Any) -> str:
    """The text of a label. A whole number reads the same as an integer and as a float."""
    if isinstance(value, float | np.floating):
        whole = value.is_integer() and abs(float(value)) < EXACT_WHOLE_FLOATS
        return str(int(value) if whole else value)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def cell_text(value: Any) -> str:
    """A value as a file would hold it. A number is never written so as to be read in two ways."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, datetime):
        return value.isoformat(" ")
    text = label_text(value)
    return text + "0" if not isinstance(value, str) and re.match(TWO_WAY_NUMBER, text) else text


def distinct(name: str, cells: NDArray[Any]) -> tuple[NDArray[Any], list[Any]]:
    """Each cell's place among the distinct values, and those values: numbers in their order."""
    if cells.dtype.kind == "c":
        raise InputError(f"Complex data not supported: drop column {name!r}")
    is_whole = np.can_cast(cells.dtype, np.intp) and len(cells)
    if is_whole and 0 <= cells.min() <= cells.max() < 4 * len(cells):
        used = np.bincount(cells) > 0  # far quicker than sorting
        places = cells if used.all() else (np.cumsum(used) - 1).take(cells)
        return places, np.flatnonzero(used).astype(cells.dtype).tolist()
    if cells.dtype.kind not in "OT":
        values, places = np.unique(cells, return_inverse=True)
        return places, list(values)
    try:
        listed = cells.tolist()
        place_of = {cell: place for place, cell in enumerate(dict.fromkeys(listed))}
        return np.fromiter(map(place_of.__getitem__, listed), int), list(place_of)
    except TypeError as error:
        raise InputError(
            f"column {name!r} holds values that are neither text nor numbers ({error}); drop it"
        ) from None


def has_long_numbers(whole: Any) -> bool:
    """Whether floats might round these whole numbers, which may be identifiers."""
    ends = (whole.min(), whole.max()) if len(whole) else ()
    return any(abs(int(end or 0)) >= EXACT_WHOLE_FLOATS for end in ends)


def as_typed(numbers: NDArray[Any]) -> Floats:
    """As floats, with NaN for an infinity, and 0.3 for what single precision made of 0.3.

    Otherwise that 0.30000001192092896 would fall in the bin above a typed 0.3.
    """
    floats = numbers.astype(np.float64, copy=False)
    if numbers.dtype.kind != "f":
        return floats
    if (infinite := np.isinf(floats)).any():
        floats = np.where(infinite, np.nan, floats)
    with np.errstate(all="ignore"):
        suspects = floats.astype(np.float32) == floats
        quarters = 4 * floats[suspects]
        has_lost_digits = np.rint(quarters) != quarters  # whole numbers and quarters have not
        if not has_lost_digits.any():
            return floats
        suspects[suspects] = has_lost_digits
        singles = floats[suspects]
        scale = 10.0 ** (_FLOAT32_DIGITS - 1 - np.floor(np.log10(np.abs(singles))))
        decimals = np.rint(singles * scale) / scale
    floats = floats.copy()
    floats[suspects] = np.where(decimals.astype(np.float32) == singles, decimals, singles)
    return floats
