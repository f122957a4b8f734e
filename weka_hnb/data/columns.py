"""Turning cells into typed columns, once it is known how each column is to be read."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import polars as pl

from weka_hnb.data.dates import parse_dates
from weka_hnb.data.layout import PADDING
from weka_hnb.data.numbers import parse_numbers, plain_numbers
from weka_hnb.table.table import Column

Reading = Literal["labels", "decimal point", "decimal comma", "day first", "month first"]

NUMBER_READINGS: tuple[Reading, Reading] = ("decimal point", "decimal comma")
DATE_READINGS: tuple[Reading, Reading] = ("day first", "month first")


def trimmed(cells: pl.Series) -> pl.Series:
    """Text with no padding and one spelling of each accent, and null for a gap."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = cells.cast(pl.String).str.strip_chars(PADDING)
    if (text.str.len_bytes() != text.str.len_chars()).any():
        text = text.str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ")
    return text.set(text.is_in(["", "?"]).fill_null(False), None)


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    """Trimmed text as numbers or dates, with null for what is neither."""
    if reading in DATE_READINGS:
        return parse_dates(text, day_first=reading == "day first")
    return parse_numbers(text, "," if reading == "decimal comma" else ".")


def to_columns(chunk: pl.DataFrame, readings: Mapping[str, Reading]) -> tuple[Column, ...]:
    return tuple(
        _labels(chunk[name]) if reading == "labels" else _measures(chunk[name], reading)
        for name, reading in readings.items()
    )


def _labels(cells: pl.Series) -> Column:
    if cells.dtype != pl.String:
        cells = trimmed(cells).fill_null("")
    spellings = cells.unique()
    text = trimmed(spellings)
    labels = text.drop_nulls().unique().sort()
    codes = _positions(text, labels).fill_null(-1).to_numpy()
    values = codes.astype(np.min_scalar_type(-1 - len(labels)))[_positions(cells, spellings)]
    return Column(cells.name, "nominal", values, labels.to_list())


def _positions(cells: pl.Series, among: pl.Series) -> pl.Series:
    return cells.cast(pl.Enum(among)).to_physical().cast(pl.Int32)


def _measures(cells: pl.Series, reading: Reading) -> Column:
    if reading in DATE_READINGS:
        return Column(cells.name, "date", parse(trimmed(cells), reading).to_numpy())
    if cells.dtype.is_numeric():
        values = plain_numbers(cells)
    elif reading == "decimal comma":
        values = parse(trimmed(cells), reading)
    else:
        values = plain_numbers(cells)
        if values.has_nulls() and len(rest := (values.is_null() & (cells != "")).arg_true()):
            values = values.scatter(rest, parse(trimmed(cells.gather(rest)), reading))
    return Column(cells.name, "numeric", values.to_numpy())
