"""A ranking as a workbook that is ready to hand on."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from weka_hnb.errors import InputError
from weka_hnb.model.exports.sheets import (
    HEADING,
    MOST_SHEET_COLUMNS,
    MOST_SHEET_ROWS,
    Look,
    Sheet,
    new_workbook,
)
from weka_hnb.ranking.columns import RankingColumns
from weka_hnb.ranking.scored import ScoredRows


class WorkbookRanking:
    def __init__(self, columns: RankingColumns, top: int | None) -> None:
        if len(columns.names) > MOST_SHEET_COLUMNS:
            raise InputError(
                f"the ranking has {len(columns.names):,} columns, and a sheet holds "
                f"{MOST_SHEET_COLUMNS:,}; write it as CSV"
            )
        self._columns, self._is_cut = columns, top is not None and top < MOST_SHEET_ROWS

    def prepared(self, scored: ScoredRows) -> pl.DataFrame:
        if not self._is_cut and scored.numbers.max() >= MOST_SHEET_ROWS:
            raise InputError(
                f"a sheet holds {MOST_SHEET_ROWS - 1:,} rows under its heading, and the ranking "
                "has more; keep the best with --top, or write it as CSV"
            )
        return pl.DataFrame(dict(zip(self._keys()[1:], self._columns.of(scored), strict=True)))

    def write(self, path: Path, ranked: Iterable[pl.DataFrame]) -> None:
        columns, rows = self._columns, pl.concat(ranked, how="vertical_relaxed")
        cells = {name: rows[key] for name, key in zip(columns.names, self._keys(), strict=True)}
        looks: dict[str, Look] = {name: {"num_format": "0.0%"} for name in columns.probabilities}
        looks["score"] = {"num_format": "0.00"}
        for name in columns.own:
            cells[name], looks[name] = _typed(cells[name])
        front = ["rank", "score", columns.probabilities[columns.positive], "predicted"]
        names = [*dict.fromkeys([*front, *columns.own, *columns.reasons, *columns.probabilities])]
        names.append("row")
        shown = pl.DataFrame([cells[name].alias(str(at)) for at, name in enumerate(names)])
        with new_workbook(path) as book:
            sheet = Sheet(book, "Ranking")
            # A filter's button takes room beside each name.
            sheet.set_widths([max(len(name) + 2, _width(cells[name])) for name in names])
            sheet.add_heading(names, sheet.formats(HEADING) * len(names))
            formats = sheet.formats(*(looks.get(name, {}) for name in names))
            for row in shown.iter_rows():
                sheet.add(row, formats)
            sheet.page.autofilter(0, 0, shown.height, len(names) - 1)

    def _keys(self) -> list[str]:
        """Users' names could be taken for patterns, so the frames go by position."""
        return ["rank", "row", "score", *map(str, range(3, len(self._columns.names)))]


def _typed(cells: pl.Series) -> tuple[pl.Series, Look]:
    return cells, {}


def _width(cells: pl.Series) -> float:
    longest = cells.head(1000).cast(pl.String).str.len_chars().fill_null(0).to_numpy().max()
    return min(longest, 9) if cells.dtype.is_float() else longest
