"""Numbers, amounts, durations and dates as people and spreadsheets spell them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats

# What a cell shows besides its value, as bits.
POINT = 1  # a decimal point, or commas between thousands
COMMA = 2  # a decimal comma, or dots between thousands
TWO_WAY = 4  # one mark before three digits; POINT or COMMA then says which mark
PERCENT = 8
BOUND = 16  # such as <40
CODE = 32  # a leading zero
SHORT_CLOCK = 64  # such as 10:30, which is hours and minutes, or minutes and seconds

PLAIN_TWO_WAY = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"

_CURRENCY = r"(?:(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł)"
_NO_LETTERS = r"[^A-Za-z\p{No}]*"  # nor a footnote's ², which would be normalised to a digit
# A cheap test that spares words and identifiers the full treatment.
_MAYBE_NUMBER = rf"^{_NO_LETTERS}{_CURRENCY}?{_NO_LETTERS}(?:[eE][+-]?[0-9]+|{_CURRENCY}\)?)?$"
_BOUND = r"^(?:[<>]=?|[≤≥]) ?"
_CLOCK = (
    r"^(?<minus>-)?(?:(?<days>[0-9]{1,6}) days?,? \+?)?(?<first>[0-9]{1,6}):(?<second>[0-5][0-9])"
    r"(?::(?<third>[0-5][0-9]))?(?<fraction>[.,][0-9]{1,9})? ?(?<half>[ap]\.?m\.?)?$"
)
_MONTH_NAMES = [
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
]
MONTHS = {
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
class Numbers:
    """Cells as parsed with no spelling: 1,250 is a fraction here, and 10:30 starts with hours."""

    values: Floats  # NaN for a cell that is no number
    forms: NDArray[np.uint8]

    def showing(self, bits: int, among: int = 0) -> NDArray[np.bool_]:
        """The cells that have all of ``bits``, and no other bit of ``among``."""
        return self.forms & (bits | among) == bits

    def as_spelled(self, fraction_marks: str, minutes_first: bool = False) -> Floats:
        values = self.values.copy()
        for mark, bit in ((".", POINT), (",", COMMA)):
            if mark not in fraction_marks:
                thousands = self.showing(TWO_WAY | bit)
                values[thousands] = np.round(values[thousands] * 1000, 6)
        if minutes_first:
            values[self.showing(SHORT_CLOCK)] /= 60
        return values


def plain_numbers(cells: pl.Series) -> Floats:
    """The cells that are finite numbers as a program writes them, with NaN elsewhere."""
    values = cells.cast(pl.Float64, strict=False).to_numpy()
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def parse_numbers(text: pl.Series) -> Numbers:
    """Cells with no padding. Each is read by itself, whichever decimal mark it has.

    A number may have thousands separators, a currency, a percent sign, an accountant's minus or
    the sign of a bound. A duration or a time of day is a number of seconds.
    """
    values, forms = np.full(len(text), np.nan), np.zeros(len(text), np.uint8)
    if not len(text):
        return Numbers(values, forms)
    for hint, parse in ((_MAYBE_NUMBER, _amounts), ("[0-9]:[0-5][0-9]", _clocks)):
        rows = np.flatnonzero(text.str.contains(hint).to_numpy() & np.isnan(values))
        if len(rows):
            values[rows], forms[rows] = parse(text.gather(rows))
    unread = ~np.isfinite(values)
    values[unread], forms[unread] = np.nan, 0
    return Numbers(values, forms)


def _amounts(text: pl.Series) -> tuple[Floats, NDArray[np.integer]]:
    forms = np.zeros(len(text), np.int64)
    in_dollars = np.zeros(len(text), np.bool_)
    if text.str.contains("[^0-9.,-]|.-").any():
        in_dollars = _has(text, "[$£][^.]*,")  # where those come first, commas part thousands
        text = text.str.normalize("NFKC").str.replace("[−–]", "-")
        forms += BOUND * _has(text, _BOUND) + PERCENT * _has(text, "%")
        text = (
            text.str.replace(_BOUND, "")
            .str.replace(rf"^([+(-]?) ?{_CURRENCY} ?| ?{_CURRENCY}(\)?)$", "${1}${2}")
            .str.replace(r"([0-9][.,])--?$", "${1}00")  # a price of 5,- has no cents, and no minus
            .str.replace(r" ?%(\)?)$", "${1}")
            .str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
        )
    with_point, with_comma = (_has(text, _well_formed(*marks)) for marks in (".,", ",."))
    with_comma = with_comma & ~(in_dollars & with_point)
    has_point, has_comma = _has(text, r"\."), _has(text, ",")
    two_way = with_point & with_comma & (has_point | has_comma)
    by_comma = np.where(two_way, has_comma, with_comma & ~with_point)
    by_point = np.where(two_way, has_point, with_point & ~with_comma)
    forms += POINT * by_point + COMMA * by_comma + TWO_WAY * two_way
    forms += CODE * _has(text, "^[+-]?0[0-9]")
    digits = text.str.replace_all("[, '’]", "")
    if by_comma.any():
        swapped = text.str.replace_all("[. '’]", "").str.replace(",", ".", literal=True)
        digits = swapped.zip_with(pl.Series(by_comma), digits)
    if (percent := forms & PERCENT > 0).any():
        # By the exponent, since 1.1 / 100 is not the float that is typed as 0.011.
        digits = (digits + "e-2").zip_with(pl.Series(percent), digits)
    return np.where(with_point | with_comma, plain_numbers(digits), np.nan), forms


def _well_formed(mark: str, other: str) -> str:
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{other} '’][0-9]{{3}})+"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    fraction = rf"(?:[{mark}][0-9]*)?"
    ungrouped = rf"(?:[0-9]+{fraction}|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    return rf"^[+-]?(?:(?:{thousands}{lakhs}){fraction}|{ungrouped})$"


def _clocks(text: pl.Series) -> tuple[Floats, NDArray[np.integer]]:
    parts = text.str.to_lowercase().str.extract_groups(_CLOCK).struct.unnest()
    days, first, second, third = (
        plain_numbers(parts[name]) for name in ("days", "first", "second", "third")
    )
    fraction = plain_numbers(parts["fraction"].str.replace(",", "."))
    has_half, negative = _has(parts["half"], "m"), _has(parts["minus"], "-")
    hours = np.where(first > 12, np.nan, first % 12 + 12 * _has(parts["half"], "p"))
    minutes = np.where(has_half, hours, first) * 60 + second
    short = np.isnan(third) & np.isnan(days) & ~has_half
    is_lap_time = short & ~np.isnan(fraction)  # only seconds have a fraction
    seconds = np.where(is_lap_time, minutes, minutes * 60 + np.nan_to_num(third))
    seconds += np.nan_to_num(fraction)
    # In "-1 day, 23:00:00" the minus belongs to the days alone.
    sign = np.where(negative, -1, 1)
    values = np.where(np.isnan(days), sign * seconds, sign * days * 86_400 + seconds)
    return values, SHORT_CLOCK * (short & ~is_lap_time)


def _has(text: pl.Series, pattern: str) -> NDArray[np.bool_]:
    return text.str.contains(pattern).fill_null(False).to_numpy()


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
        text = cells.gather(rows).str.to_lowercase()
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
    day = pl.format("{}-{}-{}", year, pl.col("month").replace(MONTHS), "day")
    days = day.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)
    hour = (
        pl.when(pl.col("half").is_null())
        .then(part("hour"))
        .otherwise(part("hour") % 12 + 12 * (pl.col("half") == "pm"))
    )
    zone_sign = pl.when(pl.col("zone").str.starts_with("-")).then(-1).otherwise(1)
    minutes = (days * 24 + hour - part("zone")) * 60 + part("minute")
    return ((minutes - zone_sign * part("zone_minute")) * 60 + part("second")) * 1000


def full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) > 2:
        return year
    return year + (2000 if year <= _LAST_SHORT_YEAR_OF_THIS_CENTURY else 1900)
