"""A ranking as CSV. Each row becomes one line before the sort, which then moves one column."""

import io
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import polars as pl

from weka_hnb.files import FORMULA_START, HARMLESS, replacing, spreadsheet_text
from weka_hnb.ranking.columns import RankingColumns
from weka_hnb.ranking.scored import ScoredRows


class CsvRanking:
    def __init__(self, columns: RankingColumns) -> None:
        self._columns = columns

    def prepared(self, scored: ScoredRows) -> pl.DataFrame:
        lines = _lines(self._columns.of(scored))
        return pl.DataFrame({"score": scored.odds, "row": scored.numbers, "line": lines})

    def write(self, path: Path | None, ranked: Iterable[pl.DataFrame]) -> None:
        """With no path, to standard output."""
        if path is None:
            self._write(sys.stdout.buffer, ranked)
            sys.stdout.buffer.flush()
        else:
            with replacing(path) as scratch, scratch.open("wb") as out:
                self._write(out, ranked)

    def _write(self, out: BinaryIO, ranked: Iterable[pl.DataFrame]) -> None:
        (header,) = _lines([pl.Series([spreadsheet_text(name)]) for name in self._columns.names])
        for rows in ranked:
            if rows["rank"][0] == 1:
                out.write(f"{header}\n".encode())
            text = io.BytesIO()
            rows.select("rank", "line").write_csv(text, include_header=False, quote_style="never")
            out.write(text.getbuffer())


def _lines(columns: Sequence[pl.Series]) -> pl.Series:
    frame = pl.DataFrame([_inert(column.alias(str(at))) for at, column in enumerate(columns)])
    pieces = pl.Series([frame.write_csv(include_header=False)]).str.split("\n")[0][:-1]
    if len(pieces) == frame.height:
        return pieces
    # Some cell holds a line break. A row ends where the quotes so far pair up.
    ends = pieces.str.count_matches('"', literal=True).cum_sum() % 2 == 0
    rows = pl.DataFrame({"row": ends.cum_sum() - ends, "piece": pieces})
    return rows.group_by("row", maintain_order=True).agg(pl.col("piece").str.join("\n"))["piece"]


def _inert(cells: pl.Series) -> pl.Series:
    """Text that no spreadsheet runs as a formula, with null for an empty cell."""
    if cells.dtype != pl.String:
        return cells
    if (empty := cells == "").any():
        cells = cells.set(empty.fill_null(False), None)
    suspects = cells.filter(cells.str.contains(FORMULA_START))
    if len(suspects) and len(
        formulas := suspects.filter(~suspects.str.contains(HARMLESS)).unique()
    ):
        cells = cells.replace(formulas, "'" + formulas)
    return cells
