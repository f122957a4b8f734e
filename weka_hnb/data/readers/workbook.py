"""The cells of an xlsx workbook, as text."""

import datetime
import logging
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from weka_hnb.data.body import data_rows
from weka_hnb.data.cell_file import CellFile
from weka_hnb.data.layout import HEAD_ROWS, Row, find_layout
from weka_hnb.errors import InputError

log = logging.getLogger(__name__)

# A sheet with fewer cells than this share of the largest one holds notes, not the table.
_LEAST_SHEET_SHARE = 0.2


class Workbook(CellFile):
    """The first sheet that holds a table."""

    def __init__(self, path: Path) -> None:
        self.source = str(path)
        rows = self._choose(_visible_sheets(path))
        start = next((at for at, cells in enumerate(rows) if any(cells)), 0)
        head = rows[start : start + HEAD_ROWS]
        self._layout = find_layout(
            self.source, [Row(f"row {at}", cells) for at, cells in enumerate(head, start + 1)]
        )
        self._cells = pl.DataFrame(
            rows[start + self._layout.skip :],
            schema={str(position): pl.String for position in range(len(head[0]))},
            orient="row",
        )
        self.names = list(self._layout.names.values())

    def chunks(self, notify: bool) -> Iterator[pl.DataFrame]:
        return data_rows(self.source, self._layout, [self._cells], notify)

    def _choose(self, sheets: dict[str, list[list[str]]]) -> list[list[str]]:
        sizes = {name: _table_size(rows) for name, rows in sheets.items()}
        least = _LEAST_SHEET_SHARE * max(sizes.values(), default=0)
        chosen = next((name for name, size in sizes.items() if size >= least), None)
        if chosen is None:
            return []
        others = [name for name in sheets if name != chosen]
        if others:
            log.log(
                logging.WARNING if any(sizes[name] for name in others) else logging.INFO,
                "%s: reading the sheet %r, not %s; to read another, save it as a file of its own",
                self.source,
                chosen,
                ", ".join(map(repr, others)),
            )
        return sheets[chosen]


def _visible_sheets(path: Path) -> dict[str, list[list[str]]]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                sheet.name: _texts(book.get_sheet_by_name(sheet.name))
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise InputError(
            f"{path}: not a readable workbook ({error}); save it again as .xlsx with no password"
        ) from error
    return {name: rows for name, rows in sheets.items() if rows}


def _table_size(rows: list[list[str]]) -> int:
    return sum(filled for cells in rows if (filled := sum(map(bool, cells))) > 1)


def _texts(sheet: CalamineSheet) -> list[list[str]]:
    rows = [[_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        # A value merged down a column belongs to each of its rows.
        if left == right and top < len(rows) and left < len(rows[top]):
            for cells in rows[top + 1 : bottom + 1]:
                cells[left] = rows[top][left]
    return rows


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value)
