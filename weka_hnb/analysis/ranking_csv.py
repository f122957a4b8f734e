"""A ranking as CSV. Each row becomes one line before the sort, which then moves one column."""

import io
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from weka_hnb.analysis.ranking_columns import RankingColumns
from weka_hnb.analysis.scored import ScoredRows
from weka_hnb.core.files import FORMULA_START, HARMLESS, replacing, spreadsheet_text

# A cell that is empty in quotes, or starts like a formula and is no plain negative number.
_SUSPECT = r',"?[=@\t\r]|,"[+\-"]|,[+-](?:[^0-9]|[0-9]+(?:[^0-9.,]|\.[0-9]*[^0-9,]))'
_NO_SEPARATOR = "\x01"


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
        names = {str(at): [spreadsheet_text(name)] for at, name in enumerate(self._columns.names)}
        header = _csv(pl.DataFrame(names))
        for rows in ranked:  # nothing is written until the whole file has been read
            out.writelines([header, _csv(rows.select("rank", "line"), quote_style="never")])
            header = b""


def _lines(columns: Sequence[pl.Series]) -> pl.Series:
    """The first column is a number. Few rows need a closer look, and their text shows which."""
    frame = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
    lines = _written(frame)
    if len(suspects := lines.str.contains(_SUSPECT).arg_true()):
        lines = lines.scatter(suspects, _written(_inert(frame[suspects])))
    return lines


def _inert(frame: pl.DataFrame) -> pl.DataFrame:
    """With text that no spreadsheet runs as a formula, and null for an empty cell."""
    text = pl.col(pl.String)
    runs = text.str.contains(FORMULA_START) & ~text.str.contains(HARMLESS)
    return frame.with_columns(
        pl.when(runs).then("'" + text).when(text != "").then(text).name.keep()
    )


def _csv(frame: pl.DataFrame, **options: Any) -> bytes:
    buffer = io.BytesIO()
    frame.write_csv(buffer, include_header=False, **options)
    return buffer.getvalue()


def _written(frame: pl.DataFrame) -> pl.Series:
    text = _csv(frame)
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
