"""Python and numpy values as typed columns, with the gaps and labels that a file of them has.

Text that may spell numbers or dates goes the way of a file's cells. Nothing else loads polars.
"""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import MOST_VALUES, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.table.labels import code_renames, labelled, renamed
from weka_hnb.table.matching import BLANKS, PADDING, clean, fold_label
from weka_hnb.table.table import Column, Kind, Trained

_EXACT_WHOLE_FLOATS = 2**53
_FLOAT32_DIGITS = 7
# People cast codes to text on purpose, so whole numbers alone do not make text into numbers.
_NO_AMOUNT = re.compile(r"\D*|\s*[+-]?[A-Za-z_]*[0-9]+\s*")
_TWO_WAY = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as its distinct values, and each row's place among them or GAP."""

    places: NDArray[Any]
    values: Sequence[Any]
    declared: bool = False  # the values are categories, which keep their order, used or not
    ordered: bool = False


def column_to_fit(
    name: str, cells: NDArray[Any] | Coded, nominal: bool = False, markers: Sequence[str] = ()
) -> Column:
    """A column of labels if that is asked for, and else of the kind that the values suggest."""
    if isinstance(cells, np.ndarray):
        if not nominal and (measures := _measures(name, cells)):
            return measures
        cells = coded(name, cells)
    if markers and not cells.declared:  # or one could make a column of numbers into labels
        folded = set(map(fold_label, markers))
        values = [None if fold_label(label_text(x)) in folded else x for x in cells.values]
        cells = replace(cells, values=values)
    kind = "nominal" if nominal else _suggested_kind(cells)
    if kind != "nominal":
        return _measures_of_objects(name, cells, kind)
    if not nominal and not cells.declared and (spelled := _spelled_in_text(name, cells)):
        return spelled
    column = _nominal(name, cells)
    return column if cells.declared else renamed(column, code_renames(column.labels))


def column_as_trained(attribute: Trained, cells: NDArray[Any] | Coded) -> Column:
    name, kind, spelling = attribute.name, attribute.kind, attribute.spelling
    if kind == "nominal":
        return _nominal(name, coded(name, cells) if isinstance(cells, np.ndarray) else cells)
    column = _measures(name, cells) if isinstance(cells, np.ndarray) else None
    if column is None or column.kind != kind:
        cells = coded(name, cells) if isinstance(cells, np.ndarray) else cells
        if _suggested_kind(cells) != kind and not all(map(_is_blank, cells.values)):
            from weka_hnb.table.census import TrainedReader

            reader = TrainedReader(attribute)
            column = reader.read(_as_text(cells))
            _warn(name, reader.doubts())
            return column
        column = _measures_of_objects(name, cells, kind)
    if spelling.percent and (np.abs(column.values) > spelling.most_without_sign).any():
        _warn(name, [spelling.lost_signs])
        return replace(column, values=spelling.with_signs_restored(column.values))
    return column


def cell_text(value: Any) -> str:
    """A value as a file would hold it. A number is never written so as to be read in two ways."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, datetime):
        return value.isoformat(" ")
    text = label_text(value)
    return text + "0" if not isinstance(value, str) and _TWO_WAY.fullmatch(text) else text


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
    if cells.dtype.kind == "c":
        raise InputError(f"Complex data not supported: drop column {name!r}")
    if cells.dtype.kind in "iu" and len(cells):
        low, high = int(cells.min()), int(cells.max())
        if low >= 0 and high < MOST_VALUES:  # counting is far quicker than sorting
            cells = cells.astype(np.intp) if cells.dtype == np.uint64 else cells
            used = np.bincount(cells) > 0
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


def _measures(name: str, cells: NDArray[Any]) -> Column | None:
    """An array whose own type is one of numbers or of dates."""
    if cells.dtype.kind == "M":
        return Column(name, "date", (cells - np.datetime64(0, "s")) / np.timedelta64(1, "ms"))
    if cells.dtype.kind == "m":
        cells = cells / np.timedelta64(1, "s")
    return Column(name, "numeric", _finite_floats(cells)) if cells.dtype.kind in "iuf" else None


def _measures_of_objects(name: str, cells: Coded, kind: Kind) -> Column:
    read = _milliseconds if kind == "date" else _number
    measures = [np.nan if _is_blank(value) else read(value) for value in cells.values]
    return Column(name, kind, _finite_floats(np.array([*measures, np.nan]))[cells.places])


def _spelled_in_text(name: str, cells: Coded) -> Column | None:
    """The numbers or dates that text spells, if that is what it does."""
    texts = (value for value in cells.values if not _is_blank(value))
    if all(_NO_AMOUNT.fullmatch(label_text(value)) for value in texts):
        return None
    from weka_hnb.table.cells import TextCells
    from weka_hnb.table.census import Census

    text, census = TextCells(_as_text(cells)), Census()
    census.add(text)
    kind = census.kind
    spelling = census.spelling(kind)
    if kind != "nominal":
        things, example = "dates" if kind == "date" else "numbers", census.example(kind)
        remedy = "to keep it as labels, name it in categorical_features or make it a categorical"
        _warn(name, [f"is text such as {example}, and is read as {things}; {remedy}"])
    _warn(name, census.doubts(kind, spelling, None, None))
    return None if kind == "nominal" else text.column(name, kind, spelling)


def _as_text(cells: Coded) -> Any:
    import polars as pl

    texts = [None if is_gap(value) else _encodable(cell_text(value)) for value in cells.values]
    places = cells.places.astype(np.int64)
    return pl.Series([*texts, None], dtype=pl.String).gather(places % (len(texts) + 1))


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _warn(name: str, doubts: Iterable[str]) -> None:
    for doubt in doubts:
        warnings.warn(f"column {name!r} {doubt}", stacklevel=2)


def _is_blank(value: Any) -> bool:
    return value.strip(PADDING) in BLANKS if isinstance(value, str) else is_gap(value)


def _suggested_kind(cells: Coded) -> Kind:
    types = {type(value) for value in cells.values if not _is_blank(value)}
    if cells.declared or not types or bool in types:
        return "nominal"
    if all(issubclass(each, Real | Decimal | timedelta | time) for each in types):
        return "numeric"
    return "date" if all(issubclass(each, date | np.datetime64) for each in types) else "nominal"


def _nominal(name: str, cells: Coded) -> Column:
    texts = [None if _is_blank(value) else label_text(value) for value in cells.values]
    if not cells.declared:
        texts = [text and clean(text) for text in texts]
    labels = list(dict.fromkeys(text for text in texts if text is not None))
    if not cells.declared:
        # Numbers go by value, since a learner may share evidence between neighbouring labels.
        labels.sort(key=_number if _suggested_kind(cells) == "numeric" else str)
    return replace(labelled(name, cells.places, texts, tuple(labels)), ordered=cells.ordered)


def _number(value: Any) -> float:
    if isinstance(value, time):
        return (value.hour * 60 + value.minute) * 60 + value.second + value.microsecond / 1e6
    if isinstance(value, timedelta):
        return value.total_seconds()
    with suppress(TypeError, ValueError, OverflowError):
        return float(str(value) if isinstance(value, np.float32) else value)
    return np.nan


def _milliseconds(value: date | np.datetime64) -> float:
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
