"""Splitting CSV and TSV files into cells.

Python's ``csv`` module defines the result. polars, which is many times faster, takes the blocks in
which every line is one full row with its quotes in order.
"""

import csv
import gzip
import itertools
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.header import HEAD_ROWS, HeadRow, find_header
from weka_hnb.io.rows import CellChunk, CellSource, data_rows
from weka_hnb.table.limits import MOST_LINE_CHARACTERS
from weka_hnb.table.matching import PADDING

BLOCK_CHARACTERS = 8_000_000
# Each column of a block has a fixed cost, so a wide table gets blocks up to this much larger.
_COLUMNS_A_BLOCK, _MOST_BLOCKS_AT_ONCE = 1000, 5
_MOST_COLUMNS_FOR_POLARS = 5000  # which takes more time and memory for a column than for its cells
# Python's lists take twenty times the room of their text.
_CELLS_IN_LISTS = 500_000
_HEAD_CHARACTERS = 2 * MOST_LINE_CHARACTERS
# Commas come last and so lose a tie: they are the likeliest to be part of a cell.
_SEPARATORS = "\t;|,"
_RULE = re.compile(r"[-=+ ]{3,}")  # as database shells draw under the names
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n\0])"?[,;\t]*\n', re.IGNORECASE)


class DelimitedFile(CellSource):
    """A text file of rows. The separator and the header are found on opening."""

    separator: str

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.source = str(path)
        self._path = path
        self._encoding = options.encoding or "utf-8"
        with self._text() as text:
            lines = list(itertools.islice(self._lines(text, 1, _HEAD_CHARACTERS), 5 * HEAD_ROWS))
        if lines and lines[0].count("\0") > len(lines[0]) / 4:
            raise self._undecodable(1)
        declared = _SEPARATOR_LINE.fullmatch(lines[0].lstrip("\ufeff")) if lines else None
        self.separator = declared[1] if declared else _choose_separator(lines, path)
        first_line = 2 if declared else 1
        records = self._head(first_line, len(lines))
        head = [HeadRow(f"line {first}", cells) for first, _, cells in records]
        if not options.no_header and _has_row_names(
            head, lines[0] if lines else "", self.separator
        ):
            head[0] = HeadRow(head[0].place, ["", *head[0].cells])
        self._header = find_header(self.source, head, options.no_header)
        skip = self._header.skip
        self._lines_before_data = records[skip - 1][1] if skip else first_line - 1
        self._width = max(
            _usual_width(row.cells for row in head[skip:])[0], max(self._header.names) + 1
        )
        self.names = list(self._header.names.values())

    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        return data_rows(self.source, self._header, self._blocks(notify), notify)

    def _head(self, first_line: int, last_line: int) -> list[tuple[int, int, list[str]]]:
        with self._text() as text:
            lines = itertools.islice(self._lines(text, 1), first_line - 1, None)
            records = itertools.islice(self._records(lines, first_line), HEAD_ROWS)
            return list(itertools.takewhile(lambda record: record[0] <= last_line, records))

    def _blocks(self, notify: bool) -> Iterator[CellChunk]:
        notes: list[HeadRow] = []
        size = BLOCK_CHARACTERS * min(1 + self._width // _COLUMNS_A_BLOCK, _MOST_BLOCKS_AT_ONCE)
        with self._text() as text:
            for _ in range(self._lines_before_data):
                text.readline()
            line = self._lines_before_data + 1
            while block := text.read(size) + text.readline(MOST_LINE_CHARACTERS + 1):
                self._check_lengths(block, line)
                cells = None if notes else self._split_regular(block)
                if cells is None:
                    chunk, line = self._split(block, text, line, notes)
                else:
                    chunk = CellChunk(cells, line + np.arange(len(cells)), f"{self.source}, line")
                    line += len(cells)
                yield chunk
        if notes and notify:
            warn(
                f"{self.source}, {notes[0].place}: {notes[0].cell(0)!r} and anything below it are "
                "no full rows, and are skipped"
            )

    def _split_regular(self, block: str) -> pl.DataFrame | None:
        """Split a block in which each line is one full row, or else return None."""
        separator, quoted = self.separator, '"' in block
        most_columns = min(len(self._header.row.cells), _MOST_COLUMNS_FOR_POLARS)
        if self._width > most_columns or not separator.isascii():
            return None
        if separator == " " and ("  " in block or "\n " in block or block.startswith(" ")):
            return None
        if quoted and not _has_plain_quotes(block, separator):
            return None
        types = {str(position): pl.String for position in range(self._width)}
        try:
            # Names come first, or polars would take a first cell such as x^2 for a compressed file.
            content = b"%b\n%b" % (separator.join(types).encode(), block.encode())
            cells = pl.read_csv(content, separator=separator, schema=types)
        except (pl.exceptions.PolarsError, UnicodeError):
            return None
        # polars fills a short row with nulls, and drops empty lines at the start.
        if block.startswith("\n") or block.endswith(separator):
            return None
        if cells.to_series(-1).has_nulls():
            inside = sum(_occurrences(each, separator) for each in cells) if quoted else 0
            if block.count(separator) - inside != len(cells) * (self._width - 1):
                return None
        return cells

    def _split(
        self, block: str, rest: TextIO, line: int, notes: list[HeadRow]
    ) -> tuple[CellChunk, int]:
        """Split any block, reading on to the end of its last row. Also gives the next line."""
        end = line + block.count("\n", 0, -1)
        lines = itertools.chain(
            (found[0] for found in re.finditer(r".*\n|.+", block)), self._lines(rest, end + 1)
        )
        named, headed = max(self._header.names) + 1, len(self._header.row.cells)
        pieces, starts = [], []
        waiting: list[str] = []  # the cells of the latest rows, end to end
        set_apart = bool(notes)
        for first, last, cells in self._records(lines, line):
            if not "".join(cells).strip(PADDING) or (len(cells) == 1 and _RULE.fullmatch(cells[0])):
                set_apart = True
            elif named <= len(cells) <= self._width and not "".join(cells[headed:]).strip(PADDING):
                if notes:
                    raise self._ragged(notes[0])
                waiting += cells + [""] * (self._width - len(cells))
                starts.append(first)
                set_apart = False
            elif len(cells) < named and (len(cells) == 1 or set_apart):
                notes[1:] = []
                notes.append(HeadRow(f"line {first}", cells))  # harmless if no data follow
            else:
                raise self._ragged(HeadRow(f"line {first}", cells))
            if last >= end or len(waiting) > _CELLS_IN_LISTS:
                pieces.append(pl.Series(waiting, dtype=pl.String))
                waiting = []
            if last >= end:
                break
        rows = len(starts)
        order = np.arange(rows * self._width, dtype=np.uint32).reshape(rows, self._width).T.ravel()
        by_column = pl.concat(pieces, rechunk=True).gather(order)
        split = pl.DataFrame(
            [by_column.slice(at * rows, rows).alias(str(at)) for at in range(self._width)]
        )
        return CellChunk(split, np.array(starts, np.int64), f"{self.source}, line"), last + 1

    def _lines(self, text: TextIO, line: int, characters: float = np.inf) -> Iterator[str]:
        """The lines from here on, until they have that many characters in all."""
        while characters > 0 and (read := text.readline(MOST_LINE_CHARACTERS + 1)):
            self._check_lengths(read, line)
            yield read
            line, characters = line + 1, characters - len(read)

    def _check_lengths(self, block: str, line: int) -> None:
        start = 0
        while len(block) - start > MOST_LINE_CHARACTERS:
            end = block.rfind("\n", start, start + MOST_LINE_CHARACTERS + 1)
            if end < 0:
                line += block.count("\n", 0, start)
                raise InputError(
                    f"{self.source}, line {line}: has more than {MOST_LINE_CHARACTERS:,} "
                    "characters, which is the limit; check that this is a table, with a row a line"
                )
            start = end + 1

    def _records(self, lines: Iterable[str], line: int) -> Iterator[tuple[int, int, list[str]]]:
        """The cells of each row, with its first and last line."""
        taken: list[str] = []

        def taking() -> Iterator[str]:
            for text in lines:
                taken.append(text.lstrip("\ufeff"))
                yield taken[-1]
            taken.append("")  # marks a row that was still open at the end of the file

        try:
            for cells in _reader(taking(), self.separator):
                if len(taken) > 1:
                    # A quote that was never meant to open a cell swallows the lines after it.
                    list(_reader(taken, self.separator, strict=True))
                yield line, line + len(taken) - 1, cells
                line += len(taken)
                taken.clear()
        except csv.Error as error:
            fault = (
                'a quote (") opens a cell and is not closed; close it or remove it'
                if len(taken) > 1
                else f"a cell has more than {csv.field_size_limit():,} characters; shorten it"
            )
            raise InputError(f"{self.source}, line {line}: {fault}") from error

    def _ragged(self, row: HeadRow) -> InputError:
        expected = len(self._header.row.cells)
        remedy = (
            f"put quotes around any cell that contains {self.separator!r}"
            if len(row.cells) > expected
            else "complete the row or remove it"
        )
        if len(row.cells) == expected + 1 == self._width:  # so have most rows
            remedy += ", or add a name if the first column has none"
        return InputError(
            f"{self.source}, {row.place}: the number of cells is {len(row.cells)}, but "
            f"{self._header.row.place} has {expected}; {remedy}"
        )

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        try:
            with self._open("strict") as text:
                yield text
        except UnicodeDecodeError as error:
            with self._open("replace") as text:
                bad = (
                    number
                    for number, line in enumerate(self._lines(text, 1), 1)
                    if "\ufffd" in line
                )
                raise self._undecodable(next(bad, 1)) from error
        except UnicodeError as error:
            raise self._undecodable(1) from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(
                f"{self.source}: cannot be unpacked ({error}); copy it again"
            ) from error

    def _open(self, errors: str) -> TextIO:
        opener = gzip.open if self._path.suffix.lower() == ".gz" else open
        try:
            return opener(self._path, "rt", encoding=self._encoding, errors=errors)
        except LookupError as error:
            raise InputError(
                f"unknown {argument('encoding', self._encoding)}; try utf-8, cp1252 or utf-16"
            ) from error

    def _undecodable(self, line: int) -> InputError:
        return InputError(
            f"{self.source}, line {line}: the text is not {self._encoding.upper()}; "
            f"name its encoding with {argument('encoding')}, such as cp1252 or utf-16"
        )


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _usual_width(rows: Iterable[Sequence[str]]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _choose_separator(lines: Sequence[str], path: Path) -> str:
    def in_step(separator: str) -> tuple[int, int]:
        try:
            return _usual_width(_reader((line.rstrip(" \n") + "\n" for line in lines), separator))
        except csv.Error:
            return 1, 0

    counts = {mark: in_step(mark)[1] for mark in _SEPARATORS if any(mark in each for each in lines)}
    best = max(counts, key=counts.__getitem__, default=",")
    best = best if counts.get(best) else ","
    filled = [line for line in lines if line.strip()]
    words = len(filled[0].split()) if filled else 0
    is_plain = 2 * counts.get(best, 0) >= len(filled)
    # A comma in every row but the first may be a decimal comma, unless a space follows it.
    if words < 2 or (
        is_plain and (best in filled[0] or any(f"{best} " in each for each in filled))
    ):
        return best
    # Spaces are in many cells, so they must part nearly every line alike.
    width, rows = in_step(" ")
    least_width = 3 if {".csv", ".tsv"} & set(map(str.lower, path.suffixes)) else 2
    by_spaces = width >= least_width and rows > max(counts.get(best, 0), 0.9 * len(filled) - 2)
    return " " if by_spaces else best


def _has_row_names(head: Sequence[HeadRow], first_line: str, separator: str) -> bool:
    """R's write.table gives the row names no heading, so the first line is one cell short.

    With commas and no quotes, the same shape more likely comes from a decimal comma in each row.
    """
    rows = [row for row in head[1:] if "".join(row.cells).strip(PADDING)]
    if not rows or len(head[0].filled) < len(head[0].cells):
        return False
    width = len(head[0].cells) + 1
    return (
        (separator != "," or first_line.lstrip("\ufeff").startswith('"'))
        and width > 2
        and all(len(row.cells) == width for row in rows)
        and any(row.cell(width - 1) for row in rows)
        and len({row.cell(0) for row in rows}) == len(rows)
    )


def _has_plain_quotes(block: str, separator: str) -> bool:
    """Whether quotes only ever enclose a whole cell on one line, as all parsers read alike."""
    mark = f"\\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n{mark}]*)'
    return pl.Series([block]).str.contains(rf"\A(?:{cell}[\n{mark}])*{cell}\z").item()


def _occurrences(cells: pl.Series, text: str) -> int:
    return int(cells.str.count_matches(text, literal=True).sum())
