"""Dates as people and spreadsheets spell them."""

import polars as pl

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
MAYBE_DATE = (
    r"[0-9][-/.年] ?[0-9]+[-/.月] ?[0-9]|[0-9].*[A-Za-z]{3}.*[0-9]{2}|[A-Za-z]{3}.* .*[0-9]{2}"
)


def parse_dates(cells: pl.Series, day_first: bool) -> pl.Series:
    """Trimmed cells as milliseconds since 1970, with null for those that are no date.

    A time with no zone is taken as UTC, so that the result is the same on every machine.
    """
    text = cells.cast(pl.String).str.to_lowercase()
    values = pl.repeat(None, len(text), dtype=pl.Float64, eager=True)
    for form in (*_CLEAR_FORMS, _DAY_FIRST if day_first else _MONTH_FIRST):
        pattern = f"^{_WEEKDAY}{form}{_TIME}$"
        found = text.str.contains(pattern).arg_true()
        if len(found):
            parts = text.gather(found).str.extract_groups(pattern).struct.unnest()
            values = values.scatter(found, parts.select(_milliseconds()).to_series())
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
