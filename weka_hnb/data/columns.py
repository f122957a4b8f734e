"""Turning cells into typed columns, once it is known how each column is to be read."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import polars as pl

from weka_hnb.data.dates import parse_dates
from weka_hnb.data.layout import PADDING
from weka_hnb.data.numbers import parse_numbers, plain_numbers
from weka_hnb.table.table import Column

# Codes are labels that are all numbers, so that NA among them is a gap.
Reading = Literal["labels", "codes", "decimal point", "decimal comma", "day first", "month first"]

NUMBER_READINGS: tuple[Reading, Reading] = ("decimal point", "decimal comma")
DATE_READINGS: tuple[Reading, Reading] = ("day first", "month first")

# Labels among words, but gaps among numbers and dates. In lower case.
GAP_MARKERS = ["na", "n/a", "#n/a", "n.a.", "nan", "nat", "null", r"\n"]


def cells_in(chunk: pl.DataFrame, name: str) -> pl.Series:
    """A column without its name, since polars would take a name such as ``*`` for a pattern."""
    return chunk.get_column(name).alias("")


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
    return tuple(_column(name, cells_in(chunk, name), how) for name, how in readings.items())


def _column(name: str, cells: pl.Series, reading: Reading) -> Column:
    if reading in DATE_READINGS:
        return Column(name, "date", parse(trimmed(cells), reading).to_numpy())
    if reading in NUMBER_READINGS:
        return Column(name, "numeric", _numbers(cells, reading).to_numpy())
    if cells.dtype != pl.String:
        cells = trimmed(cells).fill_null("")
    spellings = cells.unique()
    text = trimmed(spellings)
    if reading == "codes":
        text = text.set(text.str.to_lowercase().is_in(GAP_MARKERS).fill_null(False), None)
    labels = text.drop_nulls().unique().sort()
    codes = _positions(text, labels).fill_null(-1).to_numpy()
    values = codes.astype(np.min_scalar_type(-1 - len(labels)))[_positions(cells, spellings)]
    return Column(name, "nominal", values, labels.to_list())


def _positions(cells: pl.Series, among: pl.Series) -> pl.Series:
    return cells.cast(pl.Enum(among)).to_physical().cast(pl.Int32)


def _numbers(cells: pl.Series, reading: Reading) -> pl.Series:
    if cells.dtype.is_numeric():
        return plain_numbers(cells)
    if reading == "decimal comma":
        return parse(trimmed(cells), reading)
    values = plain_numbers(cells)
    if values.has_nulls() and len(rest := (values.is_null() & (cells != "")).arg_true()):
        values = values.scatter(rest, parse(trimmed(cells.gather(rest)), reading))
    return values
