"""The rows of data below a header, without empty rows, repeated headers, totals and notes."""

import logging
import re
from collections.abc import Iterable, Iterator

import polars as pl

from weka_hnb.data.layout import PADDING, Layout

log = logging.getLogger(__name__)

_MOST_FOOTER_ROWS = 20
_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(total(s|e|es)?|sum|average|mean|summe|gesamt|totaal|итого|合計|合计)\b",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[`#*(].*|\S+\s.*", re.DOTALL)


def data_rows(
    source: str, layout: Layout, blocks: Iterable[pl.DataFrame], notify: bool
) -> Iterator[pl.DataFrame]:
    """Name the columns of ``blocks`` and keep their data. ``notify`` reports what is dropped."""
    notices: dict[str, None] = {}
    held = None
    for block in blocks:
        rows = _without_repeated_headers(_in_use(block, layout, notices), layout, notices)
        if held is None:
            held = rows
        elif rows.height <= _MOST_FOOTER_ROWS:
            held = pl.concat([held, rows], rechunk=True)
        else:
            yield _named(held, layout)
            held = rows
    if held is not None:
        yield _named(_without_footer(held, notices), layout)
    for notice in notices if notify else ():
        log.warning("%s: %s", source, notice)


def _named(rows: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(layout.names.values(), rows, strict=True)))


def _is_blank(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars(PADDING).str.len_bytes() == 0


def _in_use(block: pl.DataFrame, layout: Layout, notices: dict[str, None]) -> pl.DataFrame:
    for position, cells in enumerate(block):
        if position not in layout.names and position != layout.index_column:
            for text in cells.filter(~_is_blank(cells)).head(1):
                notices[f"column {position + 1} has no name, so {text!r} in it is ignored"] = None
    rows = pl.DataFrame([block.to_series(position) for position in layout.names])
    blank = _is_blank(rows.to_series(0))
    for cells in rows:
        if not blank.any():
            return rows
        blank &= _is_blank(cells)
    return rows.filter(~blank)


def _without_repeated_headers(
    rows: pl.DataFrame, layout: Layout, notices: dict[str, None]
) -> pl.DataFrame:
    repeats = pl.repeat(True, rows.height, eager=True)
    for position, cells in zip(layout.names, rows, strict=True):
        repeats &= cells.str.strip_chars(PADDING) == layout.header.cell(position)
        if not repeats.any():
            return rows
    notices["the column names are repeated further down; those rows are skipped"] = None
    return rows.filter(~repeats)


def _without_footer(rows: pl.DataFrame, notices: dict[str, None]) -> pl.DataFrame:
    for _ in range(min(_MOST_FOOTER_ROWS, rows.height - 1)):
        cells = [cell.strip(PADDING) for cell in rows.row(-1)]
        position, first = next((at, cell) for at, cell in enumerate(cells) if cell)
        rest = [cell for cell in cells[position + 1 :] if cell]
        # A full row that merely starts with such a word, like "Mean Girls", is data.
        says_total = _TOTAL.fullmatch(first.rstrip(":")) if all(cells) else _TOTAL.match(first)
        is_total = says_total and all(re.search(r"\d|^\W+$", cell) for cell in rest)
        is_note = position == 0 and not rest and rows.width > 1 and _NOTE.fullmatch(first)
        recurs = (rows.to_series(position).str.strip_chars(PADDING) == first).sum() > 1
        if recurs or not (is_total or is_note):
            break
        notices[f"the row {first!r} at the end is a total or a note, and is skipped"] = None
        rows = rows.head(-1)
    return rows
