"""Finding the table among the first rows of a sheet or a text file."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, note, warn
from weka_hnb.table.limits import check_columns
from weka_hnb.table.matching import BLANKS, PADDING, clean, is_marker

HEAD_ROWS = 200

_FIGURES = re.compile(r"[^\w]{0,3}\d[\d\W]*([eE][+-]?\d+)?")
_PANDAS_NO_NAME = re.compile(r"Unnamed: \d+")
_MOST_PREAMBLE_ROWS = 12
_MOST_SUBHEADINGS = 3
_LONGEST_UNIT_WITH_DIGITS = 7
_MISFITS_OF_A_HEADING = 3
_ROWS_TO_CALL_A_COLUMN_EMPTY = 20
# Of a very wide table, fewer rows are looked at.
_MOST_HEAD_CELLS, _LEAST_HEAD_ROWS = 100_000, 6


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
    names: dict[int, str]  # by position, for the columns that hold data
    index_column: int | None
    figure_columns: set[int]  # by the first rows, those of mostly figures
    word_columns: set[int]  # and those of anything else
    # Columns that are there a second time, as a join leaves them, each with its first position.
    twins: dict[int, int] = field(default_factory=dict)


def find_header(source: str, head: Sequence[HeadRow], no_header: bool = False) -> Header:
    """Pick the names and the columns, passing over titles, units and row numbers."""
    sizes = [len(row.cells) - row.cells.count("") for row in head]
    check_columns(source, max(sizes, default=0))
    most_cells = max(_MOST_HEAD_CELLS, _LEAST_HEAD_ROWS * max(sizes, default=0))
    head = head[: bisect_right(list(accumulate(sizes)), most_cells)]
    rows = [row for row in head if row.filled]
    if not rows:
        raise InputError(f"{source}: the file is empty; export the table again")
    width = max(max(row.filled) for row in rows) + 1
    if no_header:
        return _without_names(source, head, rows)
    names = _find_names(source, head, rows)
    above, body = rows[: rows.index(names)], rows[rows.index(names) + 1 :]
    if above:
        note(f"{source}: the column names are on {names.place}; what is above is skipped")
    headings = [names]
    while body and len(headings) <= _MOST_SUBHEADINGS and _holds_units(body[0], body[1:]):
        headings.append(body.pop(0))
        warn(f"{source}: {headings[-1].place} holds units or headings, and is skipped")
    index_column = _find_index_column(names, body)
    named, twins = _name_columns(source, names, body, index_column)
    skip = head.index(headings[-1]) + 1
    return Header(names, headings, skip, named, index_column, *_sorts_of_column(body, width), twins)


def is_figure(cell: str) -> bool:
    return bool(_FIGURES.fullmatch(cell))


def _without_names(source: str, head: Sequence[HeadRow], rows: Sequence[HeadRow]) -> Header:
    first = next((row for row in rows if len(row.cells) > 1), rows[0])
    body = rows[rows.index(first) :]
    if first is not rows[0]:
        note(f"{source}: the data start on {first.place}; what is above is skipped")
    if _holds_units(first, body[1:]):
        warn(f"{source}: {first.place} seems to hold names; if so, omit {_no_header()}")
    width = len(first.cells)
    if len(body) >= _ROWS_TO_CALL_A_COLUMN_EMPTY:  # as after a separator that ends each line
        width = min(width, max(max(row.filled) for row in body) + 1)
    check_columns(source, width)
    names = {position: f"column {position + 1}" for position in range(width)}
    return Header(first, (), head.index(first), names, None, *_sorts_of_column(body, width))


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


def _names_after_preamble(head: Sequence[HeadRow], full: Sequence[HeadRow]) -> HeadRow | None:
    """Export details can be as wide as a narrow table; an empty row then sets them apart."""
    for before, row in pairwise(head[:_MOST_PREAMBLE_ROWS]):
        if not before.filled and row in full[1:]:
            below = full[full.index(row) + 1 :]
            if _holds_units(row, below) and row.filled >= full[0].filled | below[0].filled:
                return row
    return None


def _busy_columns(rows: Sequence[HeadRow]) -> set[int]:
    uses = Counter(position for row in rows for position in row.filled)
    return {position for position, count in uses.items() if 2 * count > len(rows)}


def _is_value(cell: str) -> bool:
    return cell not in BLANKS and not is_marker(cell)


def _values(rows: Sequence[HeadRow], position: int) -> list[str]:
    return [
        cell for row in rows if position in row.filled and _is_value(cell := row.cell(position))
    ]


def _are_figures(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_figure, cells)) > len(cells)


def _sorts_of_column(body: Sequence[HeadRow], width: int) -> tuple[set[int], set[int]]:
    used = {at: cells for at in range(width) if (cells := _values(body, at))}
    figures = {at for at, cells in used.items() if _are_figures(cells)}
    return figures, set(used) - figures


def _holds_data(row: HeadRow, below: Sequence[HeadRow]) -> bool:
    if list(row.cells) == [str(number) for number in range(len(row.cells))]:
        return False  # the names that pandas gives to the columns of an array
    others = [other for other in below if other.cells != row.cells]
    figures = recurring = novel = 0
    for position in sorted(row.filled):
        cell, values = row.cell(position), _values(others, position)
        if not _is_value(cell):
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
        has_digits = any(character.isdigit() for character in cell)
        if cell in values or is_figure(cell):
            return False
        if _are_figures(values) and _is_value(cell):
            units += not has_digits or len(cell) <= _LONGEST_UNIT_WITH_DIGITS
            misfits += 1
        else:
            has_identifier |= has_digits
            # Among labels, only a sentence or a code of the exporter's is out of place.
            is_sentence = len(cell) > 2 * max(map(len, values), default=len(cell)) + 5
            is_export_code = cell.startswith('{"') and not any(
                v.startswith("{") for v in values[1:]
            )
            misfits += is_sentence or is_export_code
    return (units > 0 and not has_identifier) or misfits >= _MISFITS_OF_A_HEADING


def _no_header() -> str:
    return argument("no_header", True)


def column_name(heading: str) -> str:
    """On one line, and empty for a column that has none."""
    name = clean(heading)
    return "" if _PANDAS_NO_NAME.fullmatch(name) else re.sub(r"[\r\n]+", " ", name)


def _find_index_column(header: HeadRow, body: Sequence[HeadRow]) -> int | None:
    first = min(_busy_columns(body), default=None)
    if first is None or column_name(header.cell(first)) or first > min(header.filled):
        return None
    cells = _values(body, first)
    numbered = sum(cell.removesuffix(".0").isdigit() for cell in cells)
    return first if 2 * numbered > len(cells) else None


def _name_columns(
    source: str, header: HeadRow, body: Sequence[HeadRow], index_column: int | None
) -> tuple[dict[int, str], dict[int, int]]:
    busy = _busy_columns(body)
    names: dict[int, str] = {}
    seen: dict[str, int] = {}
    twins: dict[int, int] = {}
    for position in range(len(header.cells)):
        name = column_name(header.cell(position))
        if not name and position in busy and position != index_column:
            name = f"column {position + 1}"
            warn(f"{source}: a column has no name on {header.place}; it is now {name!r}")
        if name in seen and body and all(r.cell(position) == r.cell(seen[name]) for r in body):
            note(f"{source}: the column {name!r} is there twice, and is read once")
            twins[position] = seen[name]
            continue
        if name in seen:
            like_data = is_figure(name) or not _is_value(name) or name in _values(body, position)
            remedy = "rename one" + (
                f", or give {_no_header()} if these are data" if like_data else ""
            )
            raise InputError(f"{source}, {header.place}: two columns are named {name!r}; {remedy}")
        if name:
            names[position] = name
            seen[name] = position
    if not names:
        raise InputError(
            f"{source}, {header.place}: no column has a name; "
            f"add a row of names, or give {_no_header()}"
        )
    return names, twins
