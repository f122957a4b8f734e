"""Finding the table among the first rows of a sheet or a text file."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from weka_hnb.errors import InputError

log = logging.getLogger(__name__)

HEAD_ROWS = 200
# Spaces of every width, and the invisible marks that exports and copying leave behind.
PADDING = " \t\r\n\0\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"

_FIGURES = re.compile(r"[^\w]{0,3}\d[\d\W]*([eE][+-]?\d+)?")
_NO_VALUE = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})
_PANDAS_NO_NAME = re.compile(r"Unnamed: \d+")
_MOST_PREAMBLE_ROWS = 12
_LONGEST_UNIT_WITH_DIGITS = 7


@dataclass(frozen=True)
class Row:
    place: str  # such as "line 4"
    cells: Sequence[str]

    def cell(self, position: int) -> str:
        return self.cells[position].strip(PADDING) if position < len(self.cells) else ""

    @property
    def filled(self) -> set[int]:
        return {position for position, cell in enumerate(self.cells) if cell.strip(PADDING)}


@dataclass(frozen=True)
class Layout:
    header: Row
    skip: int  # the number of rows before the first row of data
    names: dict[int, str]  # by position, for the columns that hold data
    index_column: int | None


def find_layout(source: str, head: Sequence[Row]) -> Layout:
    """Pick the header and the columns, passing over titles, units and row numbers."""
    rows = [row for row in head if row.filled]
    if not rows:
        raise InputError(f"{source}: the file is empty; export the table again")
    header = _find_header(source, head, rows)
    above, body = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
    if above:
        log.info("%s: the column names are on %s; what is above is skipped", source, header.place)
    last_skipped = header
    if body and _holds_units(body[0], body[1:]):
        last_skipped, *body = body
        log.warning("%s: %s holds units or headings, and is skipped", source, last_skipped.place)
    index_column = _find_index_column(header, body)
    names = _name_columns(source, header, body, index_column)
    return Layout(header, head.index(last_skipped) + 1, names, index_column)


def _find_header(source: str, head: Sequence[Row], rows: Sequence[Row]) -> Row:
    busy = _busy_columns([row for row in rows if len(row.filled) > 1] or rows)
    # The first column may go without a name, as row numbers do.
    needed = set(sorted(busy)[1:]) or busy
    full = [row for row in rows if needed <= row.filled] or rows
    header = _header_after_preamble(head, full) or full[0]
    position = rows.index(header)
    if not _holds_data(header, rows[position + 1 :]):
        return header
    if position and 2 * len(rows[position - 1].filled) >= max(len(busy), 3):
        return rows[position - 1]
    raise InputError(
        f"{source}: {header.place} holds data where the column names belong; add a row of names"
    )


def _header_after_preamble(head: Sequence[Row], full: Sequence[Row]) -> Row | None:
    """Export details can be as wide as a narrow table; an empty row then sets them apart."""
    for before, row in pairwise(head[:_MOST_PREAMBLE_ROWS]):
        if not before.filled and row in full[1:]:
            below = full[full.index(row) + 1 :]
            if _holds_units(row, below) and row.filled >= full[0].filled | below[0].filled:
                return row
    return None


def _busy_columns(rows: Sequence[Row]) -> set[int]:
    width = max((len(row.cells) for row in rows), default=0)
    return {at for at in range(width) if 2 * sum(bool(row.cell(at)) for row in rows) > len(rows)}


def _values(rows: Sequence[Row], position: int) -> list[str]:
    return [cell for row in rows if (cell := row.cell(position)).lower() not in _NO_VALUE]


def _are_figures(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_FIGURES.fullmatch(cell)) for cell in cells) > len(cells)


def _holds_data(row: Row, below: Sequence[Row]) -> bool:
    if list(row.cells) == [str(number) for number in range(len(row.cells))]:
        return False  # the names that pandas gives to the columns of an array
    others = [other for other in below if other.cells != row.cells]
    figures = recurring = novel = 0
    for position in row.filled:
        cell, values = row.cell(position), _values(others, position)
        if _are_figures(values) and cell.lower() not in _NO_VALUE:
            if not _FIGURES.fullmatch(cell):
                return False
            figures += 1
        elif cell in values:
            recurring += 1
        elif len(set(values)) < len(values):
            novel += 1
    if figures:
        return recurring > novel or not novel
    # Names can be among their own values, but hardly the name of the class as well.
    last = max(row.filled)
    return recurring > novel + 1 and row.cell(last) in _values(others, last)


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether ``row`` has words above every column of figures, and shares nothing with the rest."""
    if len(below) < 3:
        return False
    words_above_figures = False
    for position in row.filled:
        cell, values = row.cell(position), _values(below, position)
        has_digits = any(character.isdigit() for character in cell)
        if cell in values or _FIGURES.fullmatch(cell):
            return False
        if _are_figures(values) and cell.lower() not in _NO_VALUE:
            words_above_figures |= not has_digits or len(cell) <= _LONGEST_UNIT_WITH_DIGITS
        elif has_digits:
            return False
    return words_above_figures


def _name(header: Row, position: int) -> str:
    name = unicodedata.normalize("NFC", header.cell(position))
    return "" if _PANDAS_NO_NAME.fullmatch(name) else re.sub(r"[\n\u00a0]+", " ", name)


def _find_index_column(header: Row, body: Sequence[Row]) -> int | None:
    first = min(_busy_columns(body), default=None)
    if first is None or _name(header, first) or first > min(header.filled):
        return None
    cells = _values(body, first)
    numbered = sum(cell.removesuffix(".0").isdigit() for cell in cells)
    return first if 2 * numbered > len(cells) else None


def _name_columns(
    source: str, header: Row, body: Sequence[Row], index_column: int | None
) -> dict[int, str]:
    busy = _busy_columns(body)
    names: dict[int, str] = {}
    seen: set[str] = set()
    for position in range(len(header.cells)):
        name = _name(header, position)
        if not name and position in busy and position != index_column:
            name = f"column {position + 1}"
            log.warning("%s: a column has no name on %s; it is now %r", source, header.place, name)
        if name in seen:
            raise InputError(
                f"{source}, {header.place}: two columns are named {name!r}; rename one"
            )
        if name:
            names[position] = name
            seen.add(name)
    if not names:
        raise InputError(f"{source}, {header.place}: no column has a name; add a row of names")
    return names
