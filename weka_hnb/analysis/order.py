"""Frames of rows in order of score, however many there are."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.threads import one_ahead

# Past this, what is held is sorted and put on disk as pages.
_MOST_BYTES_HELD = 224 << 20
_PAGE_BYTES = 2 << 20
_PAGES_AT_ONCE = 4
_VIEW_BYTES = 16  # what polars holds for each cell, beyond the size that it reports


class _Page(NamedTuple):
    best: tuple[float, int]  # its first row's negated score, and its number
    rows: pl.DataFrame | range  # or where they are on disk


def best_first(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames have the columns ``score`` and ``row``. Equal scores go by row."""
    held: list[pl.DataFrame] = []
    pages: list[_Page] = []
    size = 0
    with tempfile.SpooledTemporaryFile(1) as disk:  # no file is made until one is needed
        for frame in frames:
            held.append(frame)
            size += int(frame.estimated_size()) + _VIEW_BYTES * frame.width * frame.height
            if size > _MOST_BYTES_HELD:
                pages += [_Page(_best(rows), _stored(rows, disk)) for rows in _sorted(held, size)]
                size = 0
        pages += [_Page(_best(rows), rows) for rows in _sorted(held, size)]
        yield from one_ahead(_merged(sorted(pages), disk))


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


def _stored(rows: pl.DataFrame, disk: IO[bytes]) -> range:
    page = io.BytesIO()
    rows.write_ipc(page, compat_level=pl.CompatLevel.oldest())  # or it holds all the shared text
    try:
        start, size = disk.tell(), disk.write(page.getbuffer())
        disk.flush()
    except OSError as error:
        raise InputError(
            f"the rows could not be sorted on disk ({error.strerror}); set TMPDIR to a folder "
            "with room for the ranking, or use --top"
        ) from error
    return range(start, start + size)


def _merged(pages: list[_Page], disk: IO[bytes]) -> Iterator[pl.DataFrame]:
    """Pages come in order of their best rows, so whatever beats the next page's best is final."""
    waiting = []
    for first in range(0, len(pages), _PAGES_AT_ONCE):
        end = first + _PAGES_AT_ONCE
        for _, rows in pages[first:end]:
            if isinstance(rows, range):
                disk.seek(rows.start)
                rows = pl.read_ipc(disk.read(len(rows)))
            waiting.append(rows)
        cost, number = pages[end].best if end < len(pages) else (np.inf, np.inf)
        final = []
        for at, rows in enumerate(waiting):
            costs, numbers = -rows["score"].to_numpy(), rows["row"].to_numpy()
            count = int(((costs < cost) | ((costs == cost) & (numbers < number))).sum())
            final.append(rows.head(count))
            waiting[at] = rows.slice(count)
        waiting = [rows for rows in waiting if rows.height]
        yield from _sorted(final)
