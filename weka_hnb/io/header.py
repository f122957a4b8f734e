"""Finding the table among the first rows of a sheet or a text file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, note, warn
from weka_hnb.table.limits import check_columns
from weka_hnb.table.matching import BLANKS, PADDING, clean, is_marker

HEAD_ROWS = 200

_FIGURES = re.compile(r"[^\w]{0,3}\d[\d\W]*([eE][+-]?\d+)?")
_PANDAS_NO_NAME = re.compile(r"Unnamed: \d+")
_MOST_SUBHEADINGS = 3
_MISFITS_OF_A_HEADING = 3
# Of a very wide table, fewer rows are looked at.
_MOST_PREAMBLE_ROWS = 12
_MOST_HEAD_CELLS, _LEAST_HEAD_ROWS = 100_000, 8


@dataclass(frozen=True)
class HeadRow:
    place: str  # such as "line 4"
    cells: Sequence[str]

    def cell(self, position: int) -> str:
        return self.cells[position].strip(PADDING) if position < len(self.cells) else ""

    @cached_property
    def filled(self) -> set[int]:
        return {position for position, cell in enumerate(self.cells) if cell.strip(PADDING)}


@dataclass(frozen=True)
class Header:
    row: HeadRow  # of the names, or else the first of the data
    headings: Sequence[HeadRow]  # the names, and any units or questions below them
    skip: int  # the number of rows before the first row of data
    columns: dict[str, list[int]]  # each name's position, or several as a join leaves them
    index_column: int | None
    word_columns: list[int]  # among ``columns``, those that the first rows do not show as figures


def find_header(source: str, head: Sequence[HeadRow], no_header: bool = False) -> Header:
    """Pick the names and the columns, passing over titles, units and row numbers."""
    widest = max((len(row.cells) - row.cells.count("") for row in head), default=0)
    check_columns(source, widest)
    head = head[: max(_MOST_HEAD_CELLS // (1 + widest), _LEAST_HEAD_ROWS)]
    rows = [row for row in head if row.filled]
    if not rows:
        raise InputError(f"{source}: the file is empty; export the table again")
    if no_header:
        first = next((row for row in rows if len(row.cells) > 1), rows[0])
    else:
        first = _find_names(source, head, rows)
    if first is not rows[0]:
        note(f"{source}: the table starts on {first.place}; what is above is skipped")
    body = rows[rows.index(first) + 1 :]
    if no_header:
        if _holds_units(first, body):
            warn(f"{source}: {first.place} seems to hold names; if so, omit {_no_header()}")
        columns = {f"column {position + 1}": [position] for position in range(len(first.cells))}
        return Header(first, (), head.index(first), columns, None, _word_columns(columns, body))
    headings = [first]
    while body and len(headings) <= _MOST_SUBHEADINGS and _holds_units(body[0], body[1:]):
        headings.append(body.pop(0))
        warn(f"{source}: {headings[-1].place} holds units or headings, and is skipped")
    columns, index_column = _name_columns(source, first, body)
    skip = head.index(headings[-1]) + 1
    return Header(first, headings, skip, columns, index_column, _word_columns(columns, body))


def is_figure(cell: str) -> bool:
    return bool(_FIGURES.fullmatch(cell))


def _find_names(source: str, head: Sequence[HeadRow], rows: Sequence[HeadRow]) -> HeadRow:
    busy = _busy_columns([row for row in rows if len(row.filled) > 1] or rows)
    # The first column may go without a name, as row numbers do.
    needed = set(sorted(busy)[1:]) or busy
    full = [row for row in rows if needed <= row.filled] or rows
    header = _names_after_preamble(head, full) or full[0]
    position = rows.index(header)
    while _holds_data(header, rows[position + 1 :]):
        # The names may leave a column out, and so may the first rows of data.
        if not position or 2 * len(rows[position - 1].filled) < max(len(busy), 3):
            raise InputError(
                f"{source}: {header.place} holds data where the column names belong; "
                f"add a row of names, or give {_no_header()}"
            )
        position -= 1
        header = rows[position]
    return header


def _busy_columns(rows: Sequence[HeadRow]) -> set[int]:
    uses = Counter(position for row in rows for position in row.filled)
    return {position for position, count in uses.items() if 2 * count > len(rows)}


def _names_after_preamble(head: Sequence[HeadRow], full: Sequence[HeadRow]) -> HeadRow | None:
    """Export details can be as wide as a narrow table; an empty row then sets them apart."""
    for before, row in pairwise(head[:_MOST_PREAMBLE_ROWS]):
        if not before.filled and row in full[1:]:
            below = full[full.index(row) + 1 :]
            if _holds_units(row, below) and row.filled >= full[0].filled | below[0].filled:
                return row
    return None


def is_value(cell: str) -> bool:
    return cell not in BLANKS and not is_marker(cell)


def _values(rows: Sequence[HeadRow], position: int) -> list[str]:
    return [cell for row in rows if is_value(cell := row.cell(position))]


def _are_figures(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_figure, cells)) > len(cells)


def _word_columns(columns: dict[str, list[int]], body: Sequence[HeadRow]) -> list[int]:
    values = (_values(body, positions[0]) for positions in columns.values())
    return [at for at, cells in enumerate(values) if cells and not _are_figures(cells)]


def _holds_data(row: HeadRow, below: Sequence[HeadRow]) -> bool:
    if list(row.cells) == [str(number) for number in range(len(row.cells))]:
        return False  # the names that pandas gives to the columns of an array
    others = [other for other in below if other.cells != row.cells]
    figures = recurring = novel = 0
    for position in row.filled:
        cell, values = row.cell(position), _values(others, position)
        if not is_value(cell):
            continue
        if _are_figures(values):
            if not is_figure(cell):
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


def _holds_units(row: HeadRow, below: Sequence[HeadRow]) -> bool:
    """Whether ``row`` has words above every column of figures, and shares nothing with the rest."""
    if len(below) < 3:
        return False
    units = misfits = 0
    has_identifier = False
    for position in row.filled:
        cell, values = row.cell(position), _values(below, position)
        if cell in values or is_figure(cell):
            return False
        if _are_figures(values) and is_value(cell):
            units += 1
        else:
            has_identifier |= any(map(str.isdigit, cell))
            # Among labels, only a sentence or a survey tool's code is out of place.
            is_sentence = len(cell) > 2 * max(map(len, values), default=len(cell)) + 5
            misfits += is_sentence or cell.startswith('{"ImportId"')
    return (units > 0 and not has_identifier) or units + misfits >= _MISFITS_OF_A_HEADING


def _no_header() -> str:
    return argument("no_header", True)


def column_name(heading: str) -> str:
    """On one line, and empty for a column that has none."""
    name = clean(heading)
    return "" if _PANDAS_NO_NAME.fullmatch(name) else re.sub(r"[\r\n]+", " ", name)


def _name_columns(
    source: str, header: HeadRow, body: Sequence[HeadRow]
) -> tuple[dict[str, list[int]], int | None]:
    """Also the position of row numbers, which come first and have no name."""
    busy, index_column = _busy_columns(body), None
    columns: dict[str, list[int]] = {}
    for position, cell in enumerate(header.cells):
        name = column_name(cell)
        if not name and position in busy:
            is_first = not columns and index_column is None
            if is_first and _are_row_numbers(_values(body, position)):
                index_column = position
                continue
            name = f"column {position + 1}"
            warn(f"{source}: a column has no name on {header.place}; it is now {name!r}")
        if name in columns:
            note(f"{source}: the column {name!r} is there twice")
        if name:
            columns.setdefault(name, []).append(position)
    if not columns:
        raise InputError(f"{source}, {header.place}: no column has a name; add a row of names")
    return columns, index_column


def _are_row_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(cell.removesuffix(".0").isdigit() for cell in cells) > len(cells)
