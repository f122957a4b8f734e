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
from weka_hnb.core.files import unpacking
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.header import HEAD_ROWS, HeadRow, find_header
from weka_hnb.io.rows import CellChunk, CellSource, data_rows, text_types
from weka_hnb.table.limits import MOST_LINE_CHARACTERS
from weka_hnb.table.matching import PADDING

BLOCK_CHARACTERS = 8_000_000
# Each column of a block has a fixed cost, so a wide table gets blocks up to this much larger.
_COLUMNS_A_BLOCK, _MOST_BLOCKS_AT_ONCE = 1000, 5
_MOST_COLUMNS_FOR_POLARS = 5000  # which takes more time and memory for a column than for its cells
_CELLS_IN_LISTS = 500_000  # Python's lists take twenty times the room of their text
_HEAD_CHARACTERS = 2 * MOST_LINE_CHARACTERS
# Commas come last and so lose a tie: they are the likeliest to be part of a cell.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n\0])"?[,;\t]*\n', re.IGNORECASE)


class DelimitedFile(CellSource):
    """A text file of rows. The separator and the header are found on opening."""

    separator: str

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.source, self._path = str(path), path
        self._encoding = options.encoding or "utf-8"
        with self._text() as text:
            lines = list(itertools.islice(self._lines(text, 1, _HEAD_CHARACTERS), 5 * HEAD_ROWS))
            top = "".join(lines[:1]).lstrip("\ufeff")
            if top.count("\0") > len(top) / 4:
                raise self._undecodable(1)
            declared = _SEPARATOR_LINE.fullmatch(top)
            self.separator = declared[1] if declared else _choose_separator(lines, path)
            above = 1 if declared else 0
            records = list(
                itertools.islice(self._records(lines[above:], text, above + 1), HEAD_ROWS)
            )
        head = [HeadRow(f"line {first}", cells) for first, _, cells in records]
        # With commas and no quotes, a short first line more likely comes from decimal commas.
        may_be_from_r = self.separator != "," or top.startswith('"')
        if may_be_from_r and not options.no_header and _has_row_names(head):
            head[0] = HeadRow(head[0].place, ["", *head[0].cells])
        self._header = header = find_header(self.source, head, options.no_header)
        self._first_line = 1 + (records[header.skip - 1][1] if header.skip else above)
        self._named = max(map(max, header.columns.values())) + 1
        self._width = max(_usual_width(row.cells for row in head[header.skip :])[0], self._named)
        self.names = list(header.columns)

    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        return data_rows(self.source, self._header, self._blocks(notify), notify)

    def _blocks(self, notify: bool) -> Iterator[CellChunk]:
        notes: list[HeadRow] = []
        size = BLOCK_CHARACTERS * min(1 + self._width // _COLUMNS_A_BLOCK, _MOST_BLOCKS_AT_ONCE)
        with self._text() as text:
            line = self._first_line
            for _ in range(1, line):
                text.readline()
            while block := text.read(size):
                block += self._rest_of_line(text, line, block)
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
        if self._width > most_columns or separator not in _SEPARATORS:
            return None
        # polars would drop an empty cell at the very end.
        if block.endswith(separator) or (quoted and not _has_plain_quotes(block, separator)):
            return None
        types = text_types(self._width)
        try:
            # Names come first, or polars would take a first cell such as x^2 for a compressed file.
            content = b"%b\n%b" % (separator.join(types).encode(), block.encode())
            cells = pl.read_csv(content, separator=separator, schema=types)
        except (pl.exceptions.PolarsError, UnicodeError):
            return None
        if cells.to_series(-1).has_nulls():  # with which polars fills a short row
            inside = (each.str.count_matches(separator, literal=True).sum() for each in cells)
            if block.count(separator) - sum(inside if quoted else ()) != len(cells) * (
                self._width - 1
            ):
                return None
        return cells

    def _split(
        self, block: str, rest: TextIO, line: int, notes: list[HeadRow]
    ) -> tuple[CellChunk, int]:
        """Split any block, reading on to the end of its last row. Also gives the next line."""
        headed = len(self._header.row.cells)
        width, starts, done = self._width, [], pl.Series(dtype=pl.String)
        waiting: list[str] = []  # the cells of the latest rows, end to end
        set_apart = bool(notes)
        for first, last, cells in self._records(re.findall(r".*\n|.+", block), rest, line):
            line = last + 1
            if not "".join(cells).strip(PADDING):
                set_apart = True
            elif len(cells) < self._named and (len(cells) == 1 or set_apart):
                notes[1:] = [HeadRow(f"line {first}", cells)]  # harmless if no data follow
            elif notes:
                raise self._ragged(notes[0])
            elif self._named <= len(cells) <= width and not "".join(cells[headed:]).strip():
                waiting += cells + [""] * (width - len(cells))
                starts.append(first)
                set_apart = False
            else:
                raise self._ragged(HeadRow(f"line {first}", cells))
            if len(waiting) > _CELLS_IN_LISTS:
                done.append(pl.Series(waiting))
                waiting = []
        rows = len(starts)
        order = np.arange(rows * width, dtype=np.uint32).reshape(rows, width).ravel("F")
        done = done.append(pl.Series(waiting, dtype=pl.String)).rechunk().gather(order)
        split = pl.DataFrame([done.slice(at * rows, rows).alias(str(at)) for at in range(width)])
        return CellChunk(split, np.array(starts, np.int64), f"{self.source}, line"), line

    def _lines(self, text: TextIO, line: int, characters: float = np.inf) -> Iterator[str]:
        """The lines from here on, until they have that many characters in all."""
        while characters > 0 and (read := self._rest_of_line(text, line)):
            yield read
            line, characters = line + 1, characters - len(read)

    def _rest_of_line(self, text: TextIO, line: int, before: str = "") -> str:
        """``before`` is what has been read since the start of that ``line``."""
        rest = text.readline(MOST_LINE_CHARACTERS + 1)
        if len(rest.rstrip("\n")) > MOST_LINE_CHARACTERS:
            line += before.count("\n")
            raise InputError(
                f"{self.source}, line {line}: has more than {MOST_LINE_CHARACTERS:,} "
                "characters, which is the limit; check that this is a table, with a row a line"
            )
        return rest

    def _records(
        self, lines: Sequence[str], rest: TextIO, line: int
    ) -> Iterator[tuple[int, int, list[str]]]:
        """The cells of each row that starts in ``lines``, with its first and last line."""
        end = line + len(lines)
        taken: list[str] = []

        def taking() -> Iterator[str]:
            for text in itertools.chain(lines, self._lines(rest, end)):
                taken.append(text.lstrip("\ufeff"))
                yield taken[-1]
            taken.append("")  # marks a row that was still open at the end of the file

        rows = _reader(taking(), self.separator)
        try:
            while line < end:
                cells = next(rows)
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
        names = self._header.row
        remedy = (
            f"put quotes around any cell that contains {self.separator!r}, or name every column"
            if len(row.cells) > len(names.cells)
            else "complete the row or remove it"
        )
        return InputError(
            f"{self.source}, {row.place}: the number of cells is {len(row.cells)}, but "
            f"{names.place} has {len(names.cells)}; {remedy}"
        )

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        try:
            with self._open("strict") as text:
                yield text
        except UnicodeDecodeError as error:
            with self._open("replace") as text:
                good = itertools.takewhile(lambda line: "\ufffd" not in line, self._lines(text, 1))
                raise self._undecodable(1 + sum(1 for _ in good)) from error
        except UnicodeError as error:
            raise self._undecodable(1) from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(
                f"{self.source}: cannot be unpacked ({error}); copy it again"
            ) from error

    def _open(self, errors: str) -> TextIO:
        try:
            return unpacking(self._path, "rt", encoding=self._encoding, errors=errors)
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
    """The one that keeps the most rows in step."""
    filled = [line.strip(" \n") for line in lines if line.strip()] or [""]

    def in_step(separator: str) -> int:
        try:
            return _usual_width(_reader(filled, separator))[1]
        except csv.Error:
            return 0

    counts = {mark: in_step(mark) for mark in _SEPARATORS}
    best = max(counts, key=counts.__getitem__) if any(counts.values()) else ","
    # A comma in every row but the first may be a decimal comma, unless a space follows it.
    is_plain = 2 * counts[best] >= len(filled) and (
        best in filled[0] or f"{best} " in "".join(filled)
    )
    least_words = 3 if ".csv" in path.name.lower() else 2
    if is_plain or len(filled[0].split()) < least_words:
        return best
    # Spaces are in many cells, so they must part nearly every line alike.
    return " " if in_step(" ") > max(counts[best], 0.9 * len(filled) - 2) else best


def _has_row_names(head: Sequence[HeadRow]) -> bool:
    """R's write.table gives the row names no heading, so the first line is one cell short."""
    rows = [row for row in head[1:] if row.filled]
    return (
        any(row.cells[-1] for row in rows)
        and 1 < len(head[0].filled) == len(head[0].cells)
        and {len(row.cells) for row in rows} == {len(head[0].cells) + 1}
        and len({row.cell(0) for row in rows}) == len(rows)
    )


def _has_plain_quotes(block: str, separator: str) -> bool:
    """Whether quotes only ever enclose a whole cell on one line, as all parsers read alike."""
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n{separator}]*)'
    return pl.Series([block]).str.contains(rf"\A(?:{cell}[\n{separator}])*{cell}\z").item()
