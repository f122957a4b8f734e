"""The one conversion of a frame's column: to a polars series of plain values, and that to text."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from weka_hnb.table.frames import Factorized, unpacked
from weka_hnb.table.values import cell_text, has_long_numbers, is_gap

_STORED_TYPES = {bool, int, float, Decimal, datetime, date, time, timedelta}


def as_polars(name: str, column: Any) -> pl.Series:
    """A series or a flat array, with durations as seconds, bytes as text and instants in UTC.

    polars' own conversion would need pyarrow, and refuses mixed cells.
    """
    if isinstance(column, pl.Series) and (column.dtype.is_nested() or column.dtype.is_object()):
        column = np.fromiter(column.to_list(), object, len(column))
    series = unpacked(name, column)
    if isinstance(series, Factorized):
        values = [_python_value(value) for value in series.values]
        series = _series_of([*values, None]).gather(series.places.astype(np.int64))
    elif isinstance(series, np.ndarray):
        kind = series.dtype.kind
        series = pl.Series(
            series.astype(f"{kind}8[us]") if kind in "mM" else series, nan_to_null=True
        )
    dtype = series.dtype
    if isinstance(dtype, pl.Duration):
        return series.alias("").dt.total_microseconds() / 1e6
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return series.to_physical().cast(pl.Datetime(dtype.time_unit, "UTC"))
    if isinstance(dtype, pl.Binary):
        with suppress(pl.exceptions.PolarsError):
            return series.cast(pl.String)
        return series.alias("").bin.encode("hex")
    return series


def as_stored(series: pl.Series) -> Any:
    """An array of its numbers or dates, or else the series, which is read as text."""
    dtype = series.dtype
    if isinstance(dtype, pl.Decimal) and dtype.scale:
        return series.cast(pl.String).cast(pl.Float64).to_numpy()  # the float that is typed so
    if dtype.is_integer() and not has_long_numbers(series):
        return series.cast(pl.Int64).to_numpy()
    if dtype.is_float() or isinstance(dtype, pl.Date | pl.Datetime):
        return series.to_numpy()
    return series


def as_text(series: pl.Series) -> pl.Series:
    """Truths and dates are written as Python's users write them."""
    if isinstance(series.dtype, pl.String):
        return series
    series = series.alias("")  # polars would take a name such as * for a pattern
    text = series.dt.to_string() if series.dtype.is_temporal() else series.cast(pl.String)
    if series.dtype == pl.Boolean:
        return text.str.to_titlecase()
    if series.dtype == pl.Datetime:
        return text.str.replace(r"( 00:00:00)?\.0+(\+00:00)?$", "")
    return text


def _python_value(value: Any) -> Any:
    if is_gap(value):
        return None
    return value.item() if isinstance(value, np.floating | np.integer | np.bool_) else value


def _series_of(values: list[Any]) -> pl.Series:
    types = {type(value) for value in values if value is not None}
    with suppress(TypeError, OverflowError, RuntimeError, pl.exceptions.PolarsError):
        if types == {int, float} or (len(types) == 1 and types <= _STORED_TYPES):
            return pl.Series(values, strict=len(types) == 1)
    texts = [
        None if each is None else cell_text(each).encode(errors="replace").decode()
        for each in values
    ]
    return pl.Series(texts, dtype=pl.String)
