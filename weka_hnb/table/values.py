"""Python and numpy values as typed columns, with the gaps and labels that a file of them has."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import GAP, MOST_VALUES, Floats
from weka_hnb.errors import InputError
from weka_hnb.table.table import Column, Kind

_GAP_TEXTS = ("", "?")
_EXACT_WHOLE_FLOATS = 2**53
_FLOAT32_DIGITS = 7


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as its distinct values, and each row's place among them or GAP."""

    places: NDArray[Any]
    values: Sequence[Any]
    declared: bool = False  # the values are categories, which keep their order, used or not


def column_of_values(name: str, cells: NDArray[Any] | Coded, kind: Kind | None = None) -> Column:
    """A column of the given kind, or else of the kind that the values suggest."""
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind == "c":
            raise InputError(f"Complex data not supported: drop column {name!r}")
        if cells.dtype.kind == "M" and kind != "nominal":
            return Column(name, "date", (cells - np.datetime64(0, "s")) / np.timedelta64(1, "ms"))
        if cells.dtype.kind == "m":
            cells = cells / np.timedelta64(1, "s")
        if cells.dtype.kind in "iuf" and kind != "nominal":
            return Column(name, "numeric", _finite_floats(cells))
        cells = coded(name, cells)
    kind = kind or _suggested_kind(cells)
    if kind == "nominal":
        return _nominal(name, cells)
    read = _milliseconds if kind == "date" else _number
    measures = np.array([*map(read, cells.values), np.nan])
    unread = (cells.values[place] for place in np.flatnonzero(np.isnan(measures[:-1])).tolist())
    if strays := [value for value in unread if not _is_blank(value)]:
        warnings.warn(
            f"column {name!r} is {kind}, so values such as {strays[0]!r} are taken as missing",
            stacklevel=2,
        )
    return Column(name, kind, _finite_floats(measures)[cells.places])


def is_gap(value: Any) -> bool:
    """None, or any of NaN, NaT and NA, none of which equals itself."""
    equal = value == value
    return value is None or not (isinstance(equal, bool | np.bool_) and equal)


def label_text(value: Any) -> str:
    """The text of a label. A whole number reads the same as an integer and as a float."""
    if isinstance(value, float | np.floating):
        whole = value.is_integer() and abs(float(value)) < _EXACT_WHOLE_FLOATS
        return str(int(value) if whole else value)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def coded(name: str, cells: NDArray[Any]) -> Coded:
    if cells.dtype.kind in "iu" and len(cells):
        low, high = int(cells.min()), int(cells.max())
        if low >= 0 and high < MOST_VALUES:  # counting is far quicker than sorting
            used = np.bincount(cells.astype(np.intp, copy=False)) > 0
            places = cells if used.all() else (np.cumsum(used) - 1).take(cells)
            return Coded(places, np.flatnonzero(used).tolist())
    if cells.dtype.kind not in "OT":
        distinct, places = np.unique(cells, return_inverse=True)
        return Coded(places, list(distinct))
    seen: dict[Any, int] = {}
    try:
        return Coded(np.array([seen.setdefault(cell, len(seen)) for cell in cells], int), [*seen])
    except TypeError as error:
        raise InputError(
            f"column {name!r} holds values that are neither text nor numbers ({error}); drop it"
        ) from None


def _is_blank(value: Any) -> bool:
    return value.strip() in _GAP_TEXTS if isinstance(value, str) else is_gap(value)


def _suggested_kind(cells: Coded) -> Kind:
    types = {type(value) for value in cells.values if not _is_blank(value)}
    if cells.declared or not types or bool in types:
        return "nominal"
    if all(issubclass(each, Real | Decimal) for each in types):
        return "numeric"
    return "date" if all(issubclass(each, date | np.datetime64) for each in types) else "nominal"


def _nominal(name: str, cells: Coded) -> Column:
    texts = [None if _is_blank(value) else label_text(value) for value in cells.values]
    distinct = dict.fromkeys(text for text in texts if text is not None)
    # Numbers go by value, since a learner may share evidence between neighbouring labels.
    by_value = not cells.declared and _suggested_kind(cells) == "numeric"
    labels = tuple(
        distinct if cells.declared else sorted(distinct, key=_number if by_value else str)
    )
    if list(labels) == texts and cells.places.dtype.kind == "i":
        return Column(name, "nominal", cells.places, labels)
    place_of: dict[str | None, int] = {label: place for place, label in enumerate(labels)}
    places = [place_of.get(text, GAP) for text in texts]
    narrow = np.array([*places, GAP], np.min_scalar_type(GAP - len(labels)))
    return Column(name, "nominal", narrow.take(cells.places), labels)


def _number(value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        return float(str(value) if isinstance(value, np.float32) else value)
    return np.nan


def _milliseconds(value: Any) -> float:
    """A time with no zone is taken as UTC, so that the result is the same on every machine."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(value))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000
    return np.nan


def _finite_floats(numbers: NDArray[Any]) -> Floats:
    if numbers.dtype.kind != "f":
        return numbers.astype(np.float64)
    floats = _as_typed(numbers) if numbers.dtype == np.float32 else np.asarray(numbers, np.float64)
    infinite = np.isinf(floats)
    return np.where(infinite, np.nan, floats) if infinite.any() else floats


def _as_typed(numbers: NDArray[np.float32]) -> Floats:
    """Widen by way of the decimal, so that a 32-bit 0.1 falls in the same bin as a typed 0.1."""
    floats = numbers.astype(np.float64)
    with np.errstate(all="ignore"):
        scale = 10.0 ** (_FLOAT32_DIGITS - 1 - np.floor(np.log10(np.abs(floats))))
        decimals = np.rint(floats * scale) / scale
        return np.where((decimals.astype(np.float32) == numbers) & (scale >= 1), decimals, floats)
