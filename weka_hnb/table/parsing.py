"""Numbers, amounts, durations and dates as people and spreadsheets spell them."""

import re
import time
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats
from weka_hnb.table import forms
from weka_hnb.table.forms import Parsed
from weka_hnb.table.labels import marked
from weka_hnb.table.matching import BLANKS, LOOKALIKES, PADDING, clean, is_marker
from weka_hnb.table.values import EXACT_WHOLE_FLOATS, as_typed

# A number and then its unit, which is the group: km, °C, m², l/100km or sq ft.
MEASURE = r"^[^\p{L}]*[0-9] ?([\p{L}°‰\"′″][^ ]{0,15}(?: [\p{L}.]+){0,2})$"

_CURRENCY = r"(?:(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł)"
_ACCOUNTING_ZERO = rf"^\s*(?:{_CURRENCY}\s*[-–—]+|[-–—]+\s*{_CURRENCY})\s*$"
_HAS_DIGIT = "^[^#]*[0-9０-９]"  # but for a spreadsheet's #DIV/0!
# Like gaps, these are no reason to doubt a column's type, but the user should hear of them.
_FAULT = re.compile(r"#[a-z/0]+[!?]|#+|[+-]?(inf|infinity|∞)|[-–—.]+", re.IGNORECASE)
_DAY_SECONDS = 86_400
_NO_LETTERS = r"[^A-Za-z\p{No}]*"  # nor a footnote's ², which would be normalised to a digit
# A cheap test that spares words and identifiers the full treatment.
_MAYBE_NUMBER = rf"^{_NO_LETTERS}{_CURRENCY}?{_NO_LETTERS}(?:[eE][+-]?[0-9]+|{_CURRENCY}\)?)?$"
_BOUND = r"^(?:[<>]=?|[≤≥]) ?"
_CLOCK = (
    r"^-?(?:(?<days>[0-9]{1,6}) days?,? \+?)?(?<first>[0-9]{1,6}):(?<second>[0-5][0-9])"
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
    r"(?:(?:t|,? +)(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-6][0-9](?:\.[0-9]+)?))?"
    r" ?(?<half>[ap]m)? ?(?:z|utc|gmt)?(?<zone>[+-][0-9]{2}(?::?[0-9]{2})?)?)?"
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

# A cheap test that every date passes, and few other cells.
_MAYBE_DATE = (
    r"[0-9][-/.年] ?[0-9]+[-/.月] ?[0-9]|[0-9].*[A-Za-z]{3}.*[0-9]{2}|[A-Za-z]{3}.* .*[0-9]{2}"
)


def tidied(text: pl.Series) -> pl.Series:
    """With no padding, and with plain spaces and hyphens."""
    return text.str.replace_many(LOOKALIKES).str.strip_chars(PADDING)


def parse_plain(text: pl.Series) -> Parsed:
    """The common case: numbers as a program writes them. Any other cell is left as empty."""
    values = as_typed(text.cast(pl.Float64, strict=False).to_numpy(writable=True))
    shown = np.full(len(text), forms.NUMBER, np.uint32)
    zeros = (text >= "00") & (text < "0:")  # 0 and then a digit
    if zeros.any():
        shown[zeros.arg_true()] |= forms.CODE
    if np.fmax.reduce(values, initial=0) >= EXACT_WHOLE_FLOATS:
        # Round amounts and times in nanoseconds lose nothing as floats.
        shown[_has(text, "^-?[0-9]{16,}$") & ~_has(text, "000$")] |= forms.LONG
    shown[np.isnan(values)] = forms.EMPTY
    return Parsed(values, shown)


def parse_spelled(texts: pl.Series, markers: Sequence[str]) -> Parsed:
    """Any cells. This is slow, and so is meant for the distinct texts that are not plain."""
    parsed = Parsed(np.full(len(texts), np.nan), np.zeros(len(texts), np.uint32))
    is_figure = _has(texts, f"{_HAS_DIGIT}|{_ACCOUNTING_ZERO}")
    words = compress(texts.to_list(), ~is_figure)
    parsed.forms[~is_figure] = [_form_of_word(clean(word or "")) for word in words]
    if is_figure.any():
        figures = _parse_figures(tidied(texts.filter(is_figure)))
        parsed.values[is_figure], parsed.forms[is_figure] = figures.values, figures.forms
    if markers:
        parsed.erase(marked(texts.fill_null(""), markers))
    return parsed


def _form_of_word(word: str) -> int:
    if word in BLANKS:
        return forms.EMPTY
    if is_marker(word):
        return forms.MARKER
    return forms.WORD | forms.FAULT if _FAULT.fullmatch(word) else forms.WORD


def _parse_figures(text: pl.Series) -> Parsed:
    numbers, dates = parse_numbers(text), parse_dates(text)
    by_day, by_month = np.isfinite(dates)
    of_dates = forms.DATE + np.select(
        [~by_month, ~by_day, dates.day_first != dates.month_first],
        [forms.DAY_FIRST, forms.MONTH_FIRST, forms.TWO_WAY_DATE],
    )
    of_words = forms.WORD + forms.MEASURE * _has(text, MEASURE)
    readings = [numbers.showing(forms.NUMBER), by_day, by_month]
    return Parsed(
        np.select(readings, [numbers.values, *dates], np.nan),
        np.select(readings, [numbers.forms, of_dates, of_dates], of_words),
    )


def parse_numbers(text: pl.Series) -> Parsed:
    """Cells with no padding. Each is read by itself, whichever decimal mark it has.

    A number may have thousands separators, a currency, a percent sign, an accountant's minus or
    the sign of a bound. A duration or a time of day is a number of seconds.
    """
    values = np.full(len(text), np.nan)
    shown = np.zeros(len(text), np.uint32)
    for hint, parse in ((_MAYBE_NUMBER, _amounts), ("[0-9]:[0-5][0-9]", _clocks)):
        rows = np.flatnonzero(_has(text, hint) & np.isnan(values))
        if len(rows):
            values[rows], shown[rows] = parse(text.gather(rows))
    return Parsed(as_typed(values), (shown | forms.NUMBER) * np.isfinite(values))


def _floats(cells: pl.Series) -> Floats:
    return cells.cast(pl.Float64, strict=False).to_numpy()


def _amounts(text: pl.Series) -> tuple[Floats, NDArray[np.integer]]:
    shown = np.zeros(len(text), np.int64)
    in_dollars = np.zeros(len(text), np.bool_)
    if text.str.contains("[^0-9.,-]|.-").any():
        in_dollars = _has(text, "[$£][^.]*,")  # where those come first, commas part thousands
        text = text.str.normalize("NFKC").str.replace(_ACCOUNTING_ZERO, "0")
        # An apostrophe keeps a spreadsheet from taking a sign for the start of a formula.
        text = text.str.replace("[−–]", "-").str.replace("^'([+-])", "${1}")
        shown += forms.BOUND * _has(text, _BOUND) + forms.PERCENT * _has(text, "%")
        text = (
            text.str.replace(_BOUND, "")
            .str.replace(rf"^([+(-]?) *{_CURRENCY} *| *{_CURRENCY}(\)?)$", "${1}${2}")
            .str.replace(r"([0-9][.,])--?$", "${1}00")  # a price of 5,- has no cents, and no minus
            .str.replace(r" ?%(\)?)$", "${1}")
            .str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
        )
    with_point, with_comma = (_has(text, _well_formed(*marks)) for marks in (".,", ",."))
    with_comma = with_comma & ~(in_dollars & with_point)
    two_way_comma = with_point & with_comma & _has(text, ",")
    by_comma = with_comma & ~with_point
    shown += (
        forms.POINT * (with_point & ~with_comma)
        + forms.COMMA * by_comma
        + forms.TWO_WAY_POINT * (with_point & with_comma & _has(text, r"\."))
        + forms.TWO_WAY_COMMA * two_way_comma
        + forms.CODE * _has(text, "^[+-]?0[0-9]")
    )
    digits = text.str.replace_all("[, '’]", "")
    if (by_comma := by_comma | two_way_comma).any():
        swapped = text.str.replace_all("[. '’]", "").str.replace(",", ".")
        digits = swapped.zip_with(pl.Series(by_comma), digits)
    # By the exponent, since 1.1 / 100 is not the float that is typed as 0.011.
    digits = (digits + "e-2").zip_with(pl.Series(shown & forms.PERCENT > 0), digits)
    return np.where(with_point | with_comma, _floats(digits), np.nan), shown


def _well_formed(mark: str, other: str) -> str:
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{other} '’][0-9]{{3}})+"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    fraction = rf"(?:[{mark}][0-9]*)?"
    ungrouped = rf"(?:[0-9]+{fraction}|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    return rf"^[+-]?(?:(?:{thousands}{lakhs}){fraction}|{ungrouped})$"


def _clocks(text: pl.Series) -> tuple[Floats, NDArray[np.integer]]:
    parts = text.str.to_lowercase().str.extract_groups(_CLOCK).struct.unnest()
    figures = parts.select(pl.all().str.replace(",", ".").cast(pl.Float64, strict=False))
    days, first, second, third, fraction, _ = figures.to_numpy().T
    has_half = _has(parts["half"], "m")
    hours = np.where(first > 12, np.nan, first % 12 + 12 * _has(parts["half"], "p"))
    minutes = np.where(has_half, hours, first) * 60 + second
    short = np.isnan(third) & np.isnan(days) & ~has_half
    is_lap_time = short & ~np.isnan(fraction)  # only seconds have a fraction
    seconds = np.nansum([third, fraction], axis=0) + np.where(is_lap_time, minutes, minutes * 60)
    # In "-1 day, 23:00:00" the minus belongs to the days alone.
    sign = np.where(_has(text, "^-"), -1, 1)
    values = np.where(np.isnan(days), sign * seconds, sign * days * _DAY_SECONDS + seconds)
    is_past_a_day = np.abs(values) > _DAY_SECONDS
    return values, (short & ~is_lap_time) * (forms.SHORT_CLOCK + forms.LONG_MINUTES * is_past_a_day)


def _has(text: pl.Series, pattern: str) -> NDArray[np.bool_]:
    return text.str.contains(pattern).fill_null(False).to_numpy()


class Dates(NamedTuple):
    """Milliseconds since 1970 by each order of day and month, with NaN where it gives no date."""

    day_first: Floats
    month_first: Floats


def parse_dates(cells: pl.Series) -> Dates:
    """Cells with no padding. A time with no zone is taken as UTC, the same on every machine."""
    day_first, month_first = np.full((2, len(cells)), np.nan)
    rows = np.flatnonzero(_has(cells, _MAYBE_DATE))
    if len(rows):
        text = cells.gather(rows).str.to_lowercase()
        clear = np.fmax.reduce([_parsed(text, form) for form in _CLEAR_FORMS])
        day_first[rows] = np.fmax(clear, _parsed(text, _DAY_FIRST))
        month_first[rows] = np.fmax(clear, _parsed(text, _MONTH_FIRST))
    return Dates(day_first, month_first)


def _parsed(text: pl.Series, form: str) -> Floats:
    values, pattern = np.full(len(text), np.nan), f"^{_WEEKDAY}{form}{_TIME}$"
    if (found := _has(text, pattern)).any():
        parts = text.filter(found).str.extract_groups(pattern).struct.unnest()
        values[found] = parts.select(_milliseconds()).to_series().to_numpy()
    return values


def _milliseconds() -> pl.Expr:
    year = pl.col("year").str.replace("^(69|[7-9].)$", "19${1}").str.replace("^..$", "20${0}")
    hour = pl.col("hour").cast(pl.Int32)
    of_half_day = hour % 12 + 12 * (pl.col("half") == "pm")
    stamp = pl.format(
        "{}-{}-{} {}:{}:{} {}",
        year,
        pl.col("month").replace(MONTHS),
        "day",
        pl.coalesce(of_half_day, hour, 0),
        pl.col("minute").fill_null("0"),
        pl.col("second").fill_null("0"),
        pl.col("zone").fill_null("+00"),
    )
    moment = stamp.str.to_datetime("%Y-%m-%d %H:%M:%S%.f %#z", time_unit="us", strict=False)
    return moment.dt.epoch("us") / 1000


def full_year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else time.strptime(digits, "%y").tm_year
