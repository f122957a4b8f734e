"""The cells of an Excel or OpenDocument workbook, if it would fit in memory.

A sheet is held as one rectangle, so a single stray cell far from the table can cost gigabytes.
"""

import fnmatch
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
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
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.header import HEAD_ROWS, HeadRow, find_header
from weka_hnb.io.rows import CellChunk, CellSource, data_rows, text_types
from weka_hnb.table.limits import MOST_EMPTY_CELLS, MOST_EXPANDED_BYTES
from weka_hnb.table.matching import find_name, listed
from weka_hnb.table.values import TWO_WAY_NUMBER, cell_text

_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c [^<>]*?\br=["\']([A-Z]{1,3})([0-9]{1,9})["\'][^<>]*(?<!/)><(?!/)'
)
_OPEN_PART = re.compile(
    rb"<table:(?:table-(row)|(?:covered-)?table-cell)\b"
    rb'(?=(?:[^<>]*?-repeated="([0-9]{1,9})")?)([^<>]*)'
)
_OPEN_SPAN = re.compile(rb'number-(rows|columns)-spanned="([0-9]{1,9})"')

# A sheet with fewer cells than this share of the largest one holds notes, not the table.
_LEAST_SHEET_SHARE = 0.2
# What ``cell_text`` makes of a stored 1.125, lest it be read as thousands.
_PADDED = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}0$"


# The first and the last cell of a merged range, each as its row and column from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]


def _survey(path: Path) -> list[list[Merge]]:
    """Check the size of each sheet. Those of an .xls are small by their format.

    The result is the merged cells of each sheet of an .ods, for which calamine gives none.
    """
    with (  # if it is no zip, or a damaged one, the reader will say so
        suppress(zipfile.BadZipFile, zlib.error, EOFError),
        zipfile.ZipFile(path) as archive,
    ):
        size = sum(member.file_size for member in archive.infolist())
        if size > MOST_EXPANDED_BYTES:
            raise InputError(
                f"{path}: unpacks to {size / 1e6:,.0f} MB, and the limit is "
                f"{MOST_EXPANDED_BYTES / 1e6:,.0f}; save the sheet as CSV or Parquet"
            )
        if "content.xml" in archive.namelist():
            sheets = archive.read("content.xml").split(b"<table:table ")[1:]
            return [_survey_open_sheet(path, each) for each in sheets]
        for part in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            _survey_sheet(path, archive.read(part))
    return []


def _survey_sheet(path: Path, content: bytes) -> None:
    if cells := _FILLED_CELL.findall(content):
        columns, rows = map(set, zip(*cells, strict=True))
        right = max(xl_cell_to_rowcol(f"{letters.decode()}1")[1] for letters in columns)
        _check_reach(path, len(cells), max(map(int, rows)), right + 1)


def _survey_open_sheet(path: Path, content: bytes) -> list[Merge]:
    """There a run of like rows or cells is written once, with its length."""
    row = column = filled = bottom = right = 0
    merges = []
    for is_row, repeats, attributes in _OPEN_PART.findall(content):
        if is_row:
            row, column = row + int(repeats or 1), 0
            continue
        column += int(repeats or 1)
        if b"value-type" in attributes:
            filled, bottom, right = filled + 1, row, max(right, column)
        spans = dict(_OPEN_SPAN.findall(attributes))
        if b"rows" in spans and spans.get(b"columns", b"1") == b"1":
            merges.append(((row - 1, column - 1), (row + int(spans[b"rows"]) - 2, column - 1)))
    _check_reach(path, filled, bottom, right)
    return merges


def _check_reach(path: Path, filled: int, bottom: int, right: int) -> None:
    if bottom * right - filled > MOST_EMPTY_CELLS:
        raise InputError(
            f"{path}: a sheet reaches to {xl_col_to_name(right - 1)}{bottom}, with "
            f"more empty cells on the way than the limit of {MOST_EMPTY_CELLS:,}; delete the stray "
            "cells beyond the table, or save it as CSV"
        )


class Workbook(CellSource):
    """The sheet that is named, or else the first that holds a table."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.source = str(path)
        open_merges = _survey(path)
        try:
            with CalamineWorkbook.from_path(path) as book:
                sheet = self._choose(
                    book.get_sheet_by_name(name, load_merged_cells=not open_merges)
                    for name in self._offered(book, options.sheet)
                )
                if open_merges:
                    merges = open_merges[book.sheet_names.index(sheet.name)]
                else:
                    merges = sheet.merged_cell_ranges
                first, rows = _texts(sheet, merges)
        except CalamineError as error:
            raise InputError(
                f"{path}: not a readable workbook ({error}); save it as .xlsx with no password"
            ) from error
        head = [HeadRow(f"row {at}", cells) for at, cells in enumerate(rows[:HEAD_ROWS], first)]
        self._header = header = find_header(self.source, head, options.no_header)
        cells = pl.DataFrame(rows[header.skip :], schema=text_types(len(rows[0])), orient="row")
        self._rows = CellChunk(cells, first + header.skip + np.arange(len(cells)), f"{path}, row")
        self.names = list(header.columns)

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
                f"{self.source}: {argument('sheet', given)} is no sheet; {suggest(given, names)}"
            )
        return [found]

    def _choose(self, offered: Iterable[CalamineSheet]) -> CalamineSheet:
        sizes = {sheet: _table_size(sheet) for sheet in offered if sheet.start}
        if not sizes:
            raise InputError(f"{self.source}: the sheet is empty; export the table again")
        least = _LEAST_SHEET_SHARE * max(sizes.values())
        chosen = next(sheet for sheet, size in sizes.items() if size >= least)
        del sizes[chosen]
        if sizes:
            warn(
                f"{self.source}: reading the sheet {chosen.name!r}, not "
                f"{listed([sheet.name for sheet in sizes])}; {argument('sheet')} picks another"
            )
        return chosen


def _table_size(sheet: CalamineSheet) -> int:
    filled = (len(cells) - cells.count("") for cells in sheet.iter_rows())
    return sum(count for count in filled if count > 1)


def _texts(sheet: CalamineSheet, merges: list[Merge]) -> tuple[int, list[list[str]]]:
    """The number of the first row that is filled, and the cells from there on."""
    first_row, first_column = sheet.start or (0, 0)
    rows = [list(map(_text, row)) for row in sheet.to_python()]
    for (top, left), (bottom, right) in merges:
        # A value merged down a column belongs to each of its rows.
        row, column = top - first_row, left - first_column
        if left == right and 0 <= row < len(rows) and 0 <= column < len(rows[row]):
            for cells in rows[row + 1 : bottom - first_row + 1]:
                cells[column] = rows[row][column]
    return first_row + 1, rows


def _text(value: object) -> str:
    if isinstance(value, str | timedelta):
        return str(value)
    return str(value).upper() if isinstance(value, bool) else cell_text(value)


def _as_stored(cells: pl.Series) -> pl.Series:
    """As numbers again, if the column holds nothing else and some of them had to be padded."""
    if not cells.str.contains(_PADDED).any() or cells.str.contains(TWO_WAY_NUMBER).any():
        return cells
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == (cells == "").sum() else cells
