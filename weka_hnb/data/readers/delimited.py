"""Splitting CSV and TSV files into cells.

Python's ``csv`` module defines the result. Arrow, which is many times faster, takes the large
blocks in which every line is one full row.
"""

import csv
import gzip
import io
import itertools
import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import polars as pl

from weka_hnb.data.body import data_rows
from weka_hnb.data.cell_file import CellFile
from weka_hnb.data.layout import HEAD_ROWS, PADDING, Row, find_layout
from weka_hnb.errors import InputError

log = logging.getLogger(__name__)

BLOCK_CHARACTERS = 4_000_000
_WORTH_IMPORTING_ARROW = 200_000
# Commas come last and so lose a tie: they are the likeliest to be part of a cell.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


class DelimitedFile(CellFile):
    """A text file of rows. The separator and the header are found on opening."""

    separator: str

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.source = str(path)
        self._path = path
        self._encoding = encoding or "utf-8"
        with self._text() as text:
            lines = list(itertools.islice(text, 5 * HEAD_ROWS))
        if lines and lines[0].count("\0") > len(lines[0]) / 4:
            raise self._undecodable(1)
        declared = _SEPARATOR_LINE.fullmatch(lines[0].lstrip("\ufeff")) if lines else None
        self.separator = declared[1] if declared else _choose_separator(lines)
        with self._text() as text:
            first_line = 2 if declared and text.readline() else 1
            records = list(itertools.islice(self._records(text, first_line), HEAD_ROWS))
        head = [Row(f"line {first}", cells) for first, _, cells in records]
        self._layout = find_layout(self.source, head)
        self._lines_before_data = records[self._layout.skip - 1][1]
        self._width = max(
            _usual_width(row.cells for row in head[self._layout.skip :])[0],
            max(self._layout.names) + 1,
        )
        self.names = list(self._layout.names.values())

    def chunks(self, notify: bool) -> Iterator[pl.DataFrame]:
        return data_rows(self.source, self._layout, self._blocks(notify), notify)

    def _blocks(self, notify: bool) -> Iterator[pl.DataFrame]:
        notes: list[Row] = []
        with self._text() as text:
            for _ in range(self._lines_before_data):
                text.readline()
            line = self._lines_before_data + 1
            while block := text.read(BLOCK_CHARACTERS) + text.readline():
                cells = None if notes else self._split_regular(block)
                if cells is None:
                    cells, line = self._split(block, text, line, notes)
                else:
                    line += cells.height
                yield cells
        if notes and notify:
            log.warning(
                "%s, %s: %r and anything below it are no full rows, and are skipped",
                self.source,
                notes[0].place,
                notes[0].cell(0),
            )

    def _split_regular(self, block: str) -> pl.DataFrame | None:
        """Split a block in which each line is one full row, or else return None."""
        if len(block) < _WORTH_IMPORTING_ARROW or self._width > len(self._layout.header.cells):
            return None
        if '"' in block and (' "' in block or block[block.rfind("\n", 0, -1) :].count('"') % 2):
            return None
        import pyarrow
        import pyarrow.csv

        names = [str(position) for position in range(self._width)]
        try:
            cells = pyarrow.csv.read_csv(
                pyarrow.py_buffer(block.encode()),
                pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK_CHARACTERS // 2),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pyarrow.string()), check_utf8=False
                ),
            )
        except pyarrow.ArrowInvalid:
            return None
        lines = block.count("\n") + (not block.endswith("\n"))
        return pl.DataFrame(cells) if len(cells) == lines else None

    def _split(
        self, block: str, rest: TextIO, line: int, notes: list[Row]
    ) -> tuple[pl.DataFrame, int]:
        """Split any block, reading on to the end of its last row. Also gives the next line."""
        lines = io.StringIO(block).readlines()
        end = line + len(lines) - 1
        named, headed = max(self._layout.names) + 1, len(self._layout.header.cells)
        rows = []
        set_apart = bool(notes)
        for first, last, cells in self._records(itertools.chain(lines, rest), line):
            if not "".join(cells).strip(PADDING):
                set_apart = True
            elif named <= len(cells) <= self._width and not "".join(cells[headed:]).strip(PADDING):
                if notes:
                    raise self._ragged(notes[0])
                rows.append(cells + [""] * (self._width - len(cells)))
                set_apart = False
            elif len(cells) < named and (len(cells) == 1 or set_apart):
                notes.append(Row(f"line {first}", cells))  # harmless if no data follow
            else:
                raise self._ragged(Row(f"line {first}", cells))
            if last >= end:
                break
        columns = zip(*rows, strict=True) if rows else [()] * self._width
        series = [pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)]
        return pl.DataFrame(series), last + 1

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

    def _ragged(self, row: Row) -> InputError:
        expected = len(self._layout.header.cells)
        remedy = (
            f"put quotes around any cell that contains {self.separator!r}"
            if len(row.cells) > expected
            else "complete the row or remove it"
        )
        return InputError(
            f"{self.source}, {row.place}: the number of cells is {len(row.cells)}, but "
            f"{self._layout.header.place} has {expected}; {remedy}"
        )

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        try:
            with self._open("strict") as text:
                yield text
        except UnicodeDecodeError as error:
            with self._open("replace") as text:
                bad = (number for number, line in enumerate(text, 1) if "\ufffd" in line)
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
                f"unknown --encoding {self._encoding!r}; try utf-8, cp1252 or utf-16"
            ) from error

    def _undecodable(self, line: int) -> InputError:
        return InputError(
            f"{self.source}, line {line}: the text is not {self._encoding.upper()}; "
            "name its encoding with --encoding, such as cp1252 or utf-16"
        )


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _usual_width(rows: Iterable[Sequence[str]]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _choose_separator(lines: Sequence[str]) -> str:
    def rows_in_step(separator: str) -> int:
        try:
            return _usual_width(_reader(lines, separator))[1]
        except csv.Error:
            return 0

    best = max(_SEPARATORS, key=rows_in_step)
    return best if rows_in_step(best) else ","
