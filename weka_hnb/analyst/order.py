"""Rows in order of score, however many there are.

Each row is held as one line of CSV. That takes a third of the memory of its cells, and the sort
then moves a single column.
"""

import io
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument

# Past this, what is held is sorted and put on disk as pages.
_MOST_BYTES_HELD = 224 << 20
_PAGE_BYTES = 2 << 20
_PAGES_AT_ONCE = 4
_VIEW_BYTES = 16  # what polars holds for each cell, beyond the size that it reports
_NO_SEPARATOR = "\x01"


class _Page(NamedTuple):
    best: tuple[float, int]  # its first row's negated score, and its number
    rows: pl.DataFrame | range  # or where they are on disk


class SortedLines:
    """An external merge sort. Iterating gives the lines in pieces: best first, and ties by row."""

    def __init__(self, batches: Iterable[tuple[Floats, Ints, pl.Series]]) -> None:
        """Each batch has its rows' scores, numbers and lines."""
        self._disk = tempfile.SpooledTemporaryFile(1)  # noqa: SIM115  # a file only when needed
        weakref.finalize(self, self._disk.close)
        held: list[pl.DataFrame] = []
        pages, size = [], 0
        for scores, numbers, lines in batches:
            frame = pl.DataFrame({"score": scores, "row": numbers, "line": lines})
            held.append(frame)
            size += int(frame.estimated_size()) + _VIEW_BYTES * frame.width * frame.height
            if size > _MOST_BYTES_HELD:
                pages += [_Page(_best(rows), self._stored(rows)) for rows in _sorted(held, size)]
                size = 0
        pages += [_Page(_best(rows), rows) for rows in _sorted(held, size)]
        self._pages = sorted(pages)

    def __iter__(self) -> Iterator[pl.Series]:
        """Pages are in order of their best rows, so whatever beats the next one's best is final."""
        pages, waiting = self._pages, []
        for first in range(0, len(pages), _PAGES_AT_ONCE):
            end = first + _PAGES_AT_ONCE
            waiting += [self._loaded(page) for page in pages[first:end]]
            cost, number = pages[end].best if end < len(pages) else (np.inf, np.inf)
            final = []
            for at, rows in enumerate(waiting):
                costs, numbers = -rows["score"].to_numpy(), rows["row"].to_numpy()
                count = int(((costs < cost) | ((costs == cost) & (numbers < number))).sum())
                final.append(rows.head(count))
                waiting[at] = rows.slice(count)
            waiting = [rows for rows in waiting if rows.height]
            yield from (rows["line"] for rows in _sorted(final))

    def _stored(self, rows: pl.DataFrame) -> range:
        page = io.BytesIO()
        rows.write_ipc(page, compat_level=pl.CompatLevel.oldest())  # or it holds all shared text
        try:
            start = self._disk.tell()
            size = self._disk.write(page.getbuffer())
            self._disk.flush()
        except OSError as error:
            raise InputError(
                f"the rows could not be sorted on disk ({error.strerror}); set TMPDIR to a folder "
                f"with room for the ranking, or keep fewer with {argument('top')}"
            ) from error
        return range(start, start + size)

    def _loaded(self, page: _Page) -> pl.DataFrame:
        if not isinstance(page.rows, range):
            return page.rows
        self._disk.seek(page.rows.start)
        return pl.read_ipc(self._disk.read(len(page.rows)))


def _sorted(held: list[pl.DataFrame], size: int = 0) -> Iterator[pl.DataFrame]:
    """As pages, which share their text with what was held. It empties ``held``."""
    if not held:
        return
    rows = pl.concat(held, how="vertical_relaxed", rechunk=True)
    held.clear()
    order = rows.select(pl.arg_sort_by("score", "row", descending=[True, False])).to_series()
    step = -(-rows.height // (1 + size // _PAGE_BYTES))
    for first in range(0, rows.height, step):
        yield rows[order.slice(first, step)]


def _best(rows: pl.DataFrame) -> tuple[float, int]:
    return -rows["score"][0], rows["row"][0]


def csv_bytes(frame: pl.DataFrame, **options: Any) -> bytes:
    buffer = io.BytesIO()
    frame.write_csv(buffer, include_header=False, **options)
    return buffer.getvalue()


def lines_of(columns: Sequence[pl.Series]) -> pl.Series:
    """Each row as CSV, without the end of its line. The first column has no gaps."""
    frame = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
    text = csv_bytes(frame)
    if _NO_SEPARATOR.encode() not in text:
        lines = pl.read_csv(
            text, has_header=False, separator=_NO_SEPARATOR, quote_char=None, schema={"": pl.String}
        )
        if lines.height == frame.height:
            return lines.to_series()
    # A cell may hold a line break, so a row ends where the quotes so far pair up.
    pieces = pl.Series([text.decode()]).str.split("\n")[0][:-1]
    ends = (pieces.str.count_matches('"', literal=True).cum_sum() % 2 == 0).cast(pl.Int64)
    rows = pl.DataFrame({"row": ends.cum_sum() - ends, "piece": pieces})
    return rows.group_by("row", maintain_order=True).agg(pl.col("piece").str.join("\n"))["piece"]


def cells_of(lines: pl.Series, types: Sequence[pl.DataType]) -> pl.DataFrame:
    """The columns that ``lines_of`` was given, named by their places."""
    schema = {str(at): each for at, each in enumerate(types)}
    text = csv_bytes(lines.to_frame(), quote_style="never")
    return pl.read_csv(text, has_header=False, schema=schema)
