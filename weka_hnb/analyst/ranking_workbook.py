"""A ranking as a workbook that is ready to hand on.

The user's own cells show what was typed. One becomes a number, a date or a time only if a number
format shows that value as the very same text.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.io.parts import Progress
from weka_hnb.render.sheets import HEADING, MOST_SHEET_COLUMNS, MOST_SHEET_ROWS, Sheet, new_workbook
from weka_hnb.table.matching import BLANKS, GAP_MARKERS
from weka_hnb.table.schema import Attribute

_ROWS_AT_ONCE = 5000
_TEXT = "@"  # the number format that keeps a cell text even when it is edited
_MOST_DIGITS, _MOST_DECIMALS = 15, 20  # that a spreadsheet shows
_DAY = 86_400_000
_EPOCH = 25_569  # 1 January 1970, as a spreadsheet counts days
_FIRST_DAY = 61  # 1 March 1900, before which spreadsheets disagree

# Patterns of strftime, each with the number format that shows the same.
_YEAR_FIRST = {"%Y-%m-%d": "yyyy-mm-dd", "%Y/%m/%d": r"yyyy\/mm\/dd"}
_DAY_FIRST = {
    "%d/%m/%Y": r"dd\/mm\/yyyy",
    "%-d/%-m/%Y": r"d\/m\/yyyy",
    "%d-%m-%Y": "dd-mm-yyyy",
    "%d.%m.%Y": r"dd\.mm\.yyyy",
}
_MONTH_FIRST = {"%m/%d/%Y": r"mm\/dd\/yyyy", "%-m/%-d/%Y": r"m\/d\/yyyy", "%m-%d-%Y": "mm-dd-yyyy"}
_TIMES = {
    "%H:%M:%S": "hh:mm:ss",
    "%-I:%M %p": "h:mm AM/PM",
    "%I:%M %p": "hh:mm AM/PM",
    "%-I:%M:%S %p": "h:mm:ss AM/PM",
}
# With no date before it, 10:30 could be minutes and seconds.
_TIMES_AFTER_A_DATE = {"%H:%M": "hh:mm", "%-H:%M": "h:mm", **_TIMES}


def check_size(rows: int, columns: int) -> None:
    if columns > MOST_SHEET_COLUMNS:
        raise InputError(
            f"the ranking has {columns:,} columns, and a sheet holds {MOST_SHEET_COLUMNS:,}; "
            "write it as CSV"
        )
    if rows >= MOST_SHEET_ROWS:
        raise InputError(
            f"a sheet holds {MOST_SHEET_ROWS - 1:,} rows under its heading, and the ranking has "
            f"more; keep the best with {argument('top')}, or write it as CSV"
        )


def write_workbook(
    path: Path, rows: pl.DataFrame, own: Mapping[str, Attribute | None], positive: str
) -> None:
    """``own`` names the user's columns among the ranking's, with what the model knows of each."""
    check_size(*rows.shape)
    marks = {each.spelling.decimal_mark for each in own.values() if each}
    columns = {
        cells.name: _own_column(cells.alias(""), own[cells.name], marks)
        if cells.name in own
        else _our_column(cells)
        for cells in rows
    }
    ours = [name for name in columns if name not in own]
    front = ["rank", "points", "score", f"p_{positive}", "predicted"]
    reasons = [name for name in ours if name.startswith("reason_")]
    rest = [name for name in ours if name != "row"]
    order = [*(name for name in front if name in ours), *own, *reasons, *rest, "row"]
    with new_workbook(path, "Ranking") as book:
        _fill(Sheet(book, "Ranking"), {name: columns[name] for name in order}, rows.height)


@dataclass(frozen=True)
class _SheetColumn:
    texts: pl.Series
    numbers: pl.Series  # null where the cell is text
    shapes: pl.Series  # the number format of each number
    width: int

    @property
    def alignment(self) -> str:
        return "right" if self.numbers.count() else "left"

    def cells(self, first: int) -> Iterable[tuple[Any, str]]:
        """The value and the number format of each of the next rows."""
        parts = (self.texts, self.numbers, self.shapes)
        slices = (part.slice(first, _ROWS_AT_ONCE).to_list() for part in parts)
        for text, number, shape in zip(*slices, strict=True):
            yield (text or None, _TEXT) if number is None else (number, shape)


def _fill(sheet: Sheet, columns: dict[str, _SheetColumn], rows: int) -> None:
    @cache
    def format_of(shape: str, alignment: str) -> Any:
        indent = 1 if alignment == "left" else 0
        return sheet.formats({"num_format": shape, "align": alignment, "indent": indent})[0]

    alignments = [column.alignment for column in columns.values()]
    # A filter's button takes room beside each name.
    sheet.set_widths([max(len(name), column.width) + 2 for name, column in columns.items()])
    looks = (HEADING | {"indent": 2, "align": alignment} for alignment in alignments)
    sheet.add_heading(list(columns), sheet.formats(*looks))
    progress = Progress("filling the sheet", rows)
    for first in range(0, rows, _ROWS_AT_ONCE):
        for row in zip(*(column.cells(first) for column in columns.values()), strict=True):
            values, shapes = zip(*row, strict=True)
            sheet.add(values, list(map(format_of, shapes, alignments)))
            progress.advance(1)
    sheet.page.autofilter(0, 0, rows, len(columns) - 1)
    # Or Excel would mark each code such as 007, and offer to make it a number.
    sheet.page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _our_column(cells: pl.Series) -> _SheetColumn:
    if not cells.dtype.is_numeric():
        return _text_column(cells.cast(pl.String))
    if cells.dtype.is_integer():
        shape, width = "0", _longest(cells.cast(pl.String))
    else:
        shape, width = "0.0%" if cells.name.startswith("p_") else "0.00", 7
    shapes = pl.repeat(shape, len(cells), eager=True)
    return _SheetColumn(shapes.clear(len(cells)), cells, shapes, width)


def _text_column(texts: pl.Series) -> _SheetColumn:
    nothing = texts.clear(len(texts))
    return _SheetColumn(texts, nothing, nothing, _longest(texts))


def _longest(texts: pl.Series) -> int:
    return int(texts.str.len_chars().fill_null(0).to_numpy().max(initial=0))


def _own_column(cells: pl.Series, trained: Attribute | None, marks: set[Any]) -> _SheetColumn:
    """``marks`` holds the decimal marks of the model's columns."""
    texts = cells.cast(pl.String)
    is_measure = trained is not None and trained.kind != "nominal"
    mark = trained.spelling.decimal_mark if trained else None
    found = _numbers(texts, mark or ("," if "," in marks else "."), is_measure)
    is_gap = texts.fill_null("").str.to_lowercase().is_in([*BLANKS, *GAP_MARKERS])
    if not found["number"].count():
        found = _moments(texts, trained.spelling.day_first if trained else None)
    elif not is_measure and (found["number"].is_null() & ~is_gap).any():
        return _text_column(texts)  # among codes such as A7 and 3E5, 12 is a code too
    return _SheetColumn(texts, found["number"], found["shape"], _longest(texts))


def _numbers(texts: pl.Series, mark: str, is_measure: bool) -> pl.DataFrame:
    """Each cell's number and shape. The number is null where it would lose anything."""
    between = "," if mark == "." else "."
    pattern = (
        r"^(?<minus>-?)(?<before>(?:\p{Sc} ?)?)"
        rf"(?<whole>0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{between}][0-9]{{3}})+)"
        rf"(?:[{mark}](?<fraction>[0-9]{{1,{_MOST_DECIMALS}}}))?(?<after>(?: ?[%\p{{Sc}}])?)$"
    )
    parts = texts.str.extract_groups(pattern).struct.unnest().fill_null("")
    minus, before, whole, fraction, after = map(pl.col, parts.columns)
    if _are_codes(parts.filter(whole != "", before == "", after == "")):
        parts = parts.clear(len(parts))

    digits = whole.str.replace_all(between, "", literal=True)
    decimal = pl.concat_str(minus, digits, pl.lit("."), fraction)
    exponent = _either(after.str.ends_with("%"), "e-2", "")
    number = (decimal + "0" + exponent).cast(pl.Float64, strict=False)
    is_exact = (digits + fraction).str.strip_chars_start("0").str.len_bytes() <= _MOST_DIGITS
    if is_measure:  # a float as a program prints it, which the cell holds to the last bit
        is_exact |= (number.cast(pl.String) == decimal) & (fraction != "0")
    loses_sign = (minus == "-") & (number == 0)
    shape = pl.concat_str(
        pl.lit("" if mark == "." else "[$-407]"),  # German, for a decimal comma
        before.str.replace("^(.+)$", '"${1}"'),
        _either(whole == digits, "0", "#,##0"),
        _either(fraction == "", "", "."),
        fraction.str.replace_all("[0-9]", "0"),
        after.str.replace("^([^%]+)", '"${1}"'),
    )
    is_number = (whole != "") & is_exact & ~loses_sign
    return parts.select(number=pl.when(is_number).then(number), shape=shape)


def _are_codes(bare_numbers: pl.DataFrame) -> bool:
    """Whether a last zero tells cells apart, as in 401.10 beside 401.1 or 401.9.

    In 12.50 beside 13.25 it only fills the column's places, and in 12.0 it only marks a float.
    """
    fractions = bare_numbers["fraction"].filter(bare_numbers["fraction"] != "")
    has_last_zero = fractions.str.contains(".0$").any()
    return bool(has_last_zero) and fractions.str.len_bytes().n_unique() > 1


def _either(condition: pl.Expr, if_so: str, if_not: str) -> pl.Expr:
    return pl.when(condition).then(pl.lit(if_so)).otherwise(pl.lit(if_not))


def _moments(texts: pl.Series, day_first: bool | None) -> pl.DataFrame:
    """Dates and times. Unless the model knows the order of day and month, the cells must tell."""
    if not texts.str.contains("^[0-9]+[-/.:][0-9]").any():
        return _read_by(texts, {})
    by_day, by_month = (
        _read_by(texts, _with_times(_YEAR_FIRST | dates)) for dates in (_DAY_FIRST, _MONTH_FIRST)
    )
    lead = by_day["number"].count() - by_month["number"].count()
    if day_first is None and lead == 0:
        return by_day if by_day.equals(by_month) else _read_by(texts, {})
    if day_first is None:
        day_first = lead > 0
    return by_day if day_first else by_month


def _with_times(dates: dict[str, str]) -> dict[str, str]:
    shapes = {**dates, **_TIMES, "%Y-%m-%dT%H:%M:%S": r"yyyy-mm-dd\Thh:mm:ss"}
    for date, date_shape in dates.items():
        for time, time_shape in _TIMES_AFTER_A_DATE.items():
            shapes[f"{date} {time}"] = f"{date_shape} {time_shape}"
    return shapes


def _read_by(texts: pl.Series, shapes: dict[str, str]) -> pl.DataFrame:
    """Each cell as a number of days, by the first pattern that writes it back as it stands."""
    found = pl.DataFrame(schema={"number": pl.Float64, "shape": pl.String}).clear(len(texts))
    for pattern, shape in shapes.items():
        unread = texts.set(found["number"].is_not_null(), None)
        if pattern in _TIMES:
            moments = unread.str.to_time(pattern, strict=False)
            days = moments.to_physical() / (_DAY * 1e6)
        else:
            moments = unread.str.to_datetime(pattern, time_unit="ms", strict=False)
            days = moments.to_physical() / _DAY + _EPOCH
            days = days.set((days < _FIRST_DAY).fill_null(False), None)
        fits = moments.dt.to_string(pattern) == texts
        found = found.select(
            number=pl.when(fits).then(days).otherwise("number"),
            shape=pl.when(fits).then(pl.lit(shape)).otherwise("shape"),
        )
    return found
