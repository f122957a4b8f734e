"""The cells of an Excel or OpenDocument workbook, if it would fit in memory.

A sheet is held as one rectangle, so a single stray cell far from the table can cost gigabytes.
"""

import html
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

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
from weka_hnb.core.notices import argument, note, warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.header import HEAD_ROWS, HeadRow, find_header
from weka_hnb.io.rows import CellChunk, CellSource, data_rows
from weka_hnb.table.limits import MOST_EMPTY_CELLS, MOST_EXPANDED_BYTES
from weka_hnb.table.matching import find_name
from weka_hnb.table.values import TWO_WAY_NUMBER, cell_text

_BLOCK_BYTES = 1 << 22
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c [^<>]*?\br=["\']([A-Z]{1,3})([0-9]{1,9})["\'][^<>]*(?<!/)><(?!/)'
)
_OPEN_PART = re.compile(
    rb"<table:(?:(table) |table-(row)\b|(?:covered-)?table-cell\b)"
    rb'(?=(?:[^<>]*?-repeated="([0-9]{1,9})")?)([^<>]*)'
)
_OPEN_SPAN = re.compile(rb'number-(rows|columns)-spanned="([0-9]{1,9})"')
_OPEN_NAME = re.compile(rb'table:name="([^"]*)"')

# A sheet with fewer cells than this share of the largest one holds notes, not the table.
_LEAST_SHEET_SHARE = 0.2
# What ``cell_text`` makes of a stored 1.125, lest it be read as thousands.
_PADDED = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}0$"


# The first and the last cell of a merged range, each as its row and column from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]


class _Reach:
    """The filled cells of a sheet, and the rectangle around them."""

    def __init__(self) -> None:
        self.filled = self.bottom = self.right = 0
        self.merges: list[Merge] = []  # only of an .ods, for which calamine gives none

    def add(self, cells: int, row: int, column: int) -> None:
        self.filled += cells
        self.bottom, self.right = max(self.bottom, row), max(self.right, column)

    def check(self, path: Path, sheet: str) -> None:
        if (empty := self.bottom * self.right - self.filled) > MOST_EMPTY_CELLS:
            corner = f"{xl_col_to_name(self.right - 1)}{self.bottom}"
            raise InputError(
                f"{path}: the sheet {sheet!r} reaches to {corner}, with "
                f"{empty:,} empty cells on the way, and the limit is {MOST_EMPTY_CELLS:,}; delete "
                "the stray cells beyond the table, or save it as CSV"
            )


def _checked_reaches(path: Path, sheet: str | None) -> dict[str, _Reach]:
    """Of the sheet that is named, or of all. The sheets of an .xls are small by their format."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > MOST_EXPANDED_BYTES:
                raise InputError(
                    f"{path}: unpacks to {size / 1e6:,.0f} MB, and the limit is "
                    f"{MOST_EXPANDED_BYTES / 1e6:,.0f}; save the sheet as CSV or Parquet"
                )
            if "content.xml" in archive.namelist():  # its sheets are all unpacked at once
                reaches = _open_document_reaches(archive.open("content.xml"))
            else:
                parts = _sheet_parts(archive)
                names = list(parts) if sheet is None else [find_name(sheet, list(parts))]
                reaches = {name: _reach(archive.open(parts[name])) for name in names if name}
    except (KeyError, ElementTree.ParseError, zipfile.BadZipFile, zlib.error, EOFError):
        return {}  # no zip, or a damaged one, which the reader will say
    for name, reach in reaches.items():
        reach.check(path, name)
    return reaches


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The member of an xlsx file that holds each sheet."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    return {
        sheet.attrib["name"]: "xl/" + targets[value].removeprefix("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in targets
    }


def _reach(sheet: IO[bytes]) -> _Reach:
    reach = _Reach()
    for block in _blocks(sheet, b"row "):
        if cells := _FILLED_CELL.findall(block):
            columns, rows = (set(each) for each in zip(*cells, strict=True))
            furthest = max(columns, key=lambda letters: (len(letters), letters))
            _, right = xl_cell_to_rowcol(f"{furthest.decode()}1")
            reach.add(len(cells), max(map(int, rows)), right + 1)
    return reach


def _open_document_reaches(content: IO[bytes]) -> dict[str, _Reach]:
    """There a run of like rows or cells is written once, with its length."""
    reaches: dict[str, _Reach] = {}
    reach, row, column = _Reach(), 0, 0
    for block in _blocks(content, b"table:table-row"):
        for is_sheet, is_row, repeats, attributes in _OPEN_PART.findall(block):
            if is_sheet:
                name = b"".join(_OPEN_NAME.findall(attributes)).decode(errors="replace")
                reach, row = reaches.setdefault(html.unescape(name), _Reach()), 0
            elif is_row:
                row, column = row + int(repeats or 1), 0
            else:
                column += int(repeats or 1)
                if b"value-type" in attributes:
                    reach.add(1, row, column)
                if spans := dict(_OPEN_SPAN.findall(attributes)):
                    bottom = row + int(spans.get(b"rows", 1)) - 2
                    right = column + int(spans.get(b"columns", 1)) - 2
                    reach.merges.append(((row - 1, column - 1), (bottom, right)))
    return reaches


def _blocks(member: IO[bytes], row_tag: bytes) -> Iterator[bytes]:
    """Each ends before a row starts, where it can."""
    rest = b""
    while more := member.read(_BLOCK_BYTES):
        block = rest + more
        end = max(block.rfind(b"<", 0, max(0, block.rfind(row_tag))), len(rest))
        yield block[:end]
        rest = block[end:]
    yield rest


class Workbook(CellSource):
    """The sheet that is named, or else the first that holds a table."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.source = str(path)
        self._reaches = _checked_reaches(path, options.sheet)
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
                f"{self.source}: {argument('sheet', given)} is no sheet; {suggest(given, names)}"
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
            tell = warn if any(sizes[name] for name in others) else note
            tell(
                f"{self.source}: reading the sheet {chosen!r}, not {', '.join(map(repr, others))}; "
                f"{argument('sheet')} picks another"
            )
        merges = sheets[chosen].merged_cell_ranges or self._reaches.get(chosen, _Reach()).merges
        return _texts(sheets[chosen], merges)


def _table_size(sheet: CalamineSheet) -> int:
    filled = (len(cells) - cells.count("") for cells in sheet.iter_rows())
    return sum(count for count in filled if count > 1)


def _texts(sheet: CalamineSheet, merges: list[Merge]) -> tuple[int, list[list[str]]]:
    first_row, first_column = sheet.start or (0, 0)
    rows = [list(map(_text, row)) for row in sheet.to_python()]
    for (top, left), (bottom, right) in merges:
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
    if not cells.str.contains(_PADDED).any() or cells.str.contains(TWO_WAY_NUMBER).any():
        return cells
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == (cells == "").sum() else cells
