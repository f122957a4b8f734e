"""Refusing a workbook that would not fit in memory, before it is unpacked.

A sheet is held as one rectangle, so a single stray cell far from the table can cost gigabytes.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from weka_hnb.errors import InputError
from weka_hnb.table.limits import MOST_EMPTY_CELLS, MOST_EXPANDED_BYTES
from weka_hnb.table.matching import find_name

_BLOCK_BYTES = 1 << 22
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c [^<>]*?\br=["\']([A-Z]{1,3})([0-9]{1,9})["\'][^<>]*(?<!/)><(?!/)'
)
_OPEN_PART = re.compile(
    rb"<table:(?:(table) |table-(row)\b|(?:covered-)?table-cell\b)"
    rb'(?=(?:[^<>]*?-repeated="([0-9]{1,9})")?)([^<>]*)'
)
_OPEN_NAME = re.compile(rb'table:name="([^"]*)"')


class _Reach:
    """The filled cells of a sheet, and the rectangle around them."""

    def __init__(self) -> None:
        self.filled = self.bottom = self.right = 0

    def add(self, cells: int, row: int, column: int) -> None:
        self.filled += cells
        self.bottom, self.right = max(self.bottom, row), max(self.right, column)

    def check(self, path: Path, sheet: str) -> None:
        if (empty := self.bottom * self.right - self.filled) > MOST_EMPTY_CELLS:
            raise InputError(
                f"{path}: the sheet {sheet!r} reaches to {_letters(self.right)}{self.bottom}, with "
                f"{empty:,} empty cells on the way, and the limit is {MOST_EMPTY_CELLS:,}; delete "
                "the stray cells beyond the table, or save it as CSV"
            )


def check_workbook_size(path: Path, sheet: str | None) -> None:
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
        return  # no zip, or a damaged one, which the reader will say
    for name, reach in reaches.items():
        reach.check(path, name)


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
            reach.add(len(cells), max(map(int, rows)), max(map(_column_number, columns)))
    return reach


def _open_document_reaches(content: IO[bytes]) -> dict[str, _Reach]:
    """There a run of like rows or cells is written once, with its length."""
    reaches: dict[str, _Reach] = {}
    reach, row, column = _Reach(), 0, 0
    for block in _blocks(content, b"table:table-row"):
        for is_sheet, is_row, repeats, attributes in _OPEN_PART.findall(block):
            if is_sheet:
                name = b"".join(_OPEN_NAME.findall(attributes)).decode(errors="replace")
                reach, row = reaches.setdefault(name, _Reach()), 0
            elif is_row:
                row, column = row + int(repeats or 1), 0
            else:
                column += int(repeats or 1)
                if b"value-type" in attributes:
                    reach.add(1, row, column)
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


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""
