"""The cells of an Excel or OpenDocument workbook."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from weka_hnb.data.options import ReadOptions
from weka_hnb.data.readers.base import CellChunk, CellFile
from weka_hnb.data.readers.header import HEAD_ROWS, HeadRow, find_header
from weka_hnb.data.readers.rows import data_rows
from weka_hnb.data.readers.workbook_size import check_workbook_size
from weka_hnb.errors import InputError, suggest
from weka_hnb.table.matching import find_name
from weka_hnb.table.text.numbers import PLAIN_TWO_WAY
from weka_hnb.table.values import cell_text

log = logging.getLogger(__name__)

# A sheet with fewer cells than this share of the largest one holds notes, not the table.
_LEAST_SHEET_SHARE = 0.2
# What ``cell_text`` makes of a stored 1.125, lest it be read as thousands.
_PADDED = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}0$"


class Workbook(CellFile):
    """The sheet that is named, or else the first that holds a table."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        check_workbook_size(path, options.sheet)
        try:
            with CalamineWorkbook.from_path(path) as book:
                names = self._offered(book, options.sheet)
                top, rows = self._choose({name: book.get_sheet_by_name(name) for name in names})
        except CalamineError as error:
            raise InputError(
                f"{path}: not a readable workbook ({error}); save it as .xlsx with no password"
            ) from error
        head = [HeadRow(f"row {at}", cells) for at, cells in enumerate(rows[:HEAD_ROWS], top + 1)]
        self._header = find_header(self.source, head, options.no_header)
        skip = self._header.skip
        types = {str(position): pl.String for position in range(len(rows[0]))}
        cells = pl.DataFrame(rows[skip:], schema=types, orient="row")
        self._rows = CellChunk(cells, top + skip + 1 + np.arange(len(cells)), f"{path}, row")
        self.names = list(self._header.names.values())

    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        for chunk in data_rows(self.source, self._header, [self._rows], notify):
            columns = {each.name: _as_stored(each.alias("")) for each in chunk.cells}
            yield replace(chunk, cells=pl.DataFrame(columns))

    def _offered(self, book: CalamineWorkbook, given: str | None) -> list[str]:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if given is None:
            return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        names = [each.name for each in sheets]
        if (found := find_name(given, names)) is None:
            raise InputError(
                f"{self.source}: --sheet {given!r} is no sheet; {suggest(given, names)}"
            )
        return [found]

    def _choose(self, sheets: dict[str, CalamineSheet]) -> tuple[int, list[list[str]]]:
        """The number of empty rows at the top of the sheet, and the rest."""
        sizes = {name: _table_size(sheet) for name, sheet in sheets.items() if sheet.start}
        least = _LEAST_SHEET_SHARE * max(sizes.values(), default=0)
        chosen = next((name for name, size in sizes.items() if size >= least), None)
        if chosen is None:
            return 0, []
        if others := [name for name in sizes if name != chosen]:
            log.log(
                logging.WARNING if any(sizes[name] for name in others) else logging.INFO,
                "%s: reading the sheet %r, not %s; --sheet picks another",
                self.source,
                chosen,
                ", ".join(map(repr, others)),
            )
        return _texts(sheets[chosen])


def _table_size(sheet: CalamineSheet) -> int:
    filled = (len(cells) - cells.count("") for cells in sheet.iter_rows())
    return sum(count for count in filled if count > 1)


def _texts(sheet: CalamineSheet) -> tuple[int, list[list[str]]]:
    first_row, first_column = sheet.start or (0, 0)
    rows = [list(map(_text, row)) for row in sheet.to_python()]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        # A value merged down a column belongs to each of its rows.
        row, column = top - first_row, left - first_column
        if left == right and 0 <= row < len(rows) and 0 <= column < len(rows[row]):
            for cells in rows[row + 1 : bottom - first_row + 1]:
                cells[column] = rows[row][column]
    return first_row, rows


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    return str(value) if isinstance(value, timedelta) else cell_text(value)


def _as_stored(cells: pl.Series) -> pl.Series:
    """As numbers again, if the column holds nothing else and some of them had to be padded."""
    if not cells.str.contains(_PADDED).any() or cells.str.contains(PLAIN_TWO_WAY).any():
        return cells
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == (cells == "").sum() else cells
