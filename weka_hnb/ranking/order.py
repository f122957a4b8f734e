"""Frames of rows in order of score, however many there are."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from weka_hnb.errors import InputError

# Past this, what is held is sorted and put on disk as pages.
MOST_BYTES_HELD = 448 << 20
_PAGES_A_RUN = 256
_PAGES_AT_ONCE = 4
_VIEW_BYTES = 16  # what polars holds for each cell, beyond the size that it reports


class _Page(NamedTuple):
    best: tuple[float, int]  # its first row's negated score and number
    start: int
    size: int


def best_first(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames have the columns ``score`` and ``row``. Equal scores go by row."""
    held: list[pl.DataFrame] = []
    pages: list[_Page] = []
    size = 0.0
    with tempfile.SpooledTemporaryFile(1) as disk:  # no file is made until one is needed
        for frame in frames:
            held.append(frame)
            size += frame.estimated_size() + _VIEW_BYTES * frame.width * frame.height
            if size > MOST_BYTES_HELD:
                pages += _spilled(held, disk)
                size = 0
        if pages:
            yield from _merged(sorted(pages + _spilled(held, disk)), disk)
        else:
            yield from _in_order(held, _PAGES_A_RUN // _PAGES_AT_ONCE, size)


def _in_order(held: list[pl.DataFrame], pieces: int, size: float) -> Iterator[pl.DataFrame]:
    """Empties ``held``. Only a piece at a time is copied."""
    if not held:
        return
    rows = pl.concat(held, how="vertical_relaxed", rechunk=True)
    held.clear()
    order = rows.select(pl.arg_sort_by("score", "row", descending=[True, False])).to_series()
    step = -(-rows.height // max(1, round(pieces * size / MOST_BYTES_HELD)))
    for first in range(0, rows.height, step):
        yield rows[order.slice(first, step)]


def _spilled(held: list[pl.DataFrame], disk: IO[bytes]) -> list[_Page]:
    pages = []
    for rows in _in_order(held, _PAGES_A_RUN, MOST_BYTES_HELD):
        page = io.BytesIO()
        rows.write_ipc(page, compat_level=pl.CompatLevel.oldest())
        try:
            start, size = disk.tell(), disk.write(page.getbuffer())
            disk.flush()
        except OSError as error:
            raise InputError(
                f"the rows could not be sorted on disk ({error.strerror}); set TMPDIR to a folder "
                "with room for the ranking, or use --top"
            ) from error
        pages.append(_Page((-rows["score"][0], rows["row"][0]), start, size))
    return pages


def _merged(pages: list[_Page], disk: IO[bytes]) -> Iterator[pl.DataFrame]:
    """Pages come in order of their best rows, so whatever beats the next page's best is final."""
    waiting = []
    for first in range(0, len(pages), _PAGES_AT_ONCE):
        for page in pages[first : first + _PAGES_AT_ONCE]:
            disk.seek(page.start)
            waiting.append(pl.read_ipc(disk.read(page.size)))
        ahead = pages[first + _PAGES_AT_ONCE :][:1]
        cost, row = ahead[0].best if ahead else (np.inf, 0)
        final = []
        for at, rows in enumerate(waiting):
            costs, numbers = -rows["score"].to_numpy(), rows["row"].to_numpy()
            count = int(((costs < cost) | ((costs == cost) & (numbers < row))).sum())
            final.append(rows.head(count))
            waiting[at] = rows.slice(count)
        waiting = [rows for rows in waiting if rows.height]
        yield from _in_order(final, 1, 0)
