"""Dates as people and spreadsheets spell them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from weka_hnb.arrays import Floats

_MONTH_NAMES = [
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
]
_MONTHS = {
    spelling: str(number)
    for number, name in enumerate(_MONTH_NAMES, 1)
    for spelling in (name, name[:3], name[:4])
}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_MONTH = r"(?<month>[0-9]{1,2})"
_NAME = r"(?<month>[a-z]{3,9})\.?"
_YEAR = r"(?<year>[0-9]{4}|[0-9]{2})"
_TIME = (
    r"(?:(?:t|,? +)(?<hour>[01]?[0-9]|2[0-4]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-6][0-9](?:\.[0-9]+)?))?"
    r" ?(?<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?<zone>[+-][0-9]{2}):?(?<zone_minute>[0-9]{2})?)?)?"
)
_CLEAR_FORMS = (
    rf"(?<year>[0-9]{{4}})[-/.年] ?{_MONTH}[-/.月] ?{_DAY}日?",
    rf"{_DAY}\. ?{_MONTH}\. ?(?<year>[0-9]{{4}})",
    # Two digits each, or version numbers such as 1.2.10 would be dates.
    r"(?<day>[0-9]{2})\.(?<month>[0-9]{2})\.(?<year>[0-9]{2})",
    rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
)
_DAY_FIRST = rf"{_DAY}[-/]{_MONTH}[-/]{_YEAR}"
_MONTH_FIRST = rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}"
_LAST_SHORT_YEAR_OF_THIS_CENTURY = 68  # as in POSIX

# A cheap test that every date passes, and few other cells.
_MAYBE_DATE = (
    r"[0-9][-/.年] ?[0-9]+[-/.月] ?[0-9]|[0-9].*[A-Za-z]{3}.*[0-9]{2}|[A-Za-z]{3}.* .*[0-9]{2}"
)


@dataclass(frozen=True, eq=False)
class Dates:
    """Milliseconds since 1970 by each order of day and month, with NaN where it gives no date."""

    day_first: Floats
    month_first: Floats

    def as_spelled(self, day_first: bool) -> Floats:
        """The order only matters for the cells that fit both."""
        usual, other = (self.day_first, self.month_first)[:: 1 if day_first else -1]
        return np.where(np.isnan(usual), other, usual)


def parse_dates(cells: pl.Series) -> Dates:
    """Cells with no padding. A time with no zone is taken as UTC, the same on every machine."""
    day_first, month_first = np.full((2, len(cells)), np.nan)
    rows = np.flatnonzero(cells.str.contains(_MAYBE_DATE).to_numpy())
    if len(rows):
        text = cells.gather(rows).str.to_lowercase().str.replace_all("[\u00a0\u202f]", " ")
        clear = _parsed(text, _CLEAR_FORMS)
        for values, form in ((day_first, _DAY_FIRST), (month_first, _MONTH_FIRST)):
            values[rows] = np.fmax(clear, _parsed(text, (form,)))
    return Dates(day_first, month_first)


def _parsed(text: pl.Series, forms: tuple[str, ...]) -> Floats:
    values = np.full(len(text), np.nan)
    for form in forms:
        pattern = f"^{_WEEKDAY}{form}{_TIME}$"
        found = np.flatnonzero(text.str.contains(pattern).to_numpy())
        if len(found):
            parts = text.gather(found).str.extract_groups(pattern).struct.unnest()
            values[found] = parts.select(_milliseconds()).to_series().to_numpy()
        if len(found) == len(text):
            break
    return values


def _milliseconds() -> pl.Expr:
    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    year = pl.col("year").cast(pl.Int32)
    century = pl.when(year <= _LAST_SHORT_YEAR_OF_THIS_CENTURY).then(2000).otherwise(1900)
    year = pl.when(pl.col("year").str.len_bytes() == 2).then(year + century).otherwise(year)
    day = pl.format("{}-{}-{}", year, pl.col("month").replace(_MONTHS), "day")
    days = day.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)
    hour = (
        pl.when(pl.col("half").is_null())
        .then(part("hour"))
        .otherwise(part("hour") % 12 + 12 * (pl.col("half") == "pm"))
    )
    zone_sign = pl.when(pl.col("zone").str.starts_with("-")).then(-1).otherwise(1)
    minutes = (days * 24 + hour - part("zone")) * 60 + part("minute")
    return ((minutes - zone_sign * part("zone_minute")) * 60 + part("second")) * 1000
