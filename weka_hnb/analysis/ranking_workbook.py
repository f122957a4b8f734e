"""A ranking as a workbook that is ready to hand on."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from weka_hnb.analysis.ranking_columns import RankingColumns
from weka_hnb.analysis.scored import ScoredRows
from weka_hnb.core.errors import InputError
from weka_hnb.io.parts import Progress
from weka_hnb.render.sheets import (
    HEADING,
    MOST_SHEET_COLUMNS,
    MOST_SHEET_ROWS,
    Look,
    Sheet,
    new_workbook,
)
from weka_hnb.table.census import TrainedReader
from weka_hnb.table.frames import columns_to_fit
from weka_hnb.table.schema import Attribute

_ROWS_AT_ONCE = 5000
_SHAPES = {"score": "0.00"}
_CODE = r"^\s*(?:\+[0-9]+|-?0[0-9]+|-?[0-9]{16,})\s*$"
_DAY = 86_400_000
_FIRST_DAY = -25_508 * _DAY  # 1 March 1900, before which spreadsheets disagree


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
        typed = {}
        for name, key in zip(columns.names, self._keys(), strict=True):
            cells = rows.get_column(key)
            if name in columns.own:
                typed[name] = _typed(cells, columns.own[name])
            else:
                shape = "0.0%" if name in columns.probabilities else _SHAPES.get(name, "General")
                typed[name] = _SheetColumn(cells, None, shape)
        front = ["rank", "score", columns.probabilities[columns.positive], "predicted"]
        names = [*front, *columns.own, *columns.reasons, *columns.probabilities, "row"]
        shown = {name: typed[name] for name in names}
        with new_workbook(path) as book:
            sheet = Sheet(book, "Ranking")
            # A filter's button takes room beside each name.
            sheet.set_widths([max(len(name), each.width) + 2 for name, each in shown.items()])
            looks = [each.look for each in shown.values()]
            sheet.add_heading(
                list(shown), sheet.formats(*(HEADING | {"indent": 2} | x for x in looks))
            )
            formats = sheet.formats(*looks)
            progress = Progress("filling the sheet", rows.height)
            for first in range(0, rows.height, _ROWS_AT_ONCE):
                for row in zip(*(each.cells(first) for each in shown.values()), strict=True):
                    sheet.add(row, formats)
                    progress.advance(1)
            sheet.page.autofilter(0, 0, rows.height, len(shown) - 1)

    def _keys(self) -> list[str]:
        """Users' names could be taken for patterns, so the frames go by position."""
        return ["rank", "row", "score", *map(str, range(3, len(self._columns.names)))]


@dataclass(frozen=True)
class _SheetColumn:
    values: pl.Series
    texts: pl.Series | None  # as typed, for the cells that have no value
    shape: str  # Excel's format

    def cells(self, first: int) -> list[Any]:
        values = self.values.slice(first, _ROWS_AT_ONCE).to_list()
        if self.texts is None:
            return values
        both = zip(values, self.texts.slice(first, _ROWS_AT_ONCE).to_list(), strict=True)
        return [text or None if value is None else value for value, text in both]

    @property
    def look(self) -> Look:
        is_text = self.values.dtype == pl.String or self.values.null_count() == len(self.values)
        side = {"align": "left", "indent": 1} if is_text else {"align": "right"}
        return {"num_format": "General" if is_text else self.shape, **side}

    @property
    def width(self) -> int:
        if self.values.dtype.is_temporal():
            return len(self.shape)
        texts = (self.values if self.texts is None else self.texts).head(_ROWS_AT_ONCE)
        longest = int(texts.cast(pl.String).str.len_chars().fill_null(0).to_numpy().max())
        return min(longest, 7) if self.texts is None and texts.dtype.is_float() else longest


def _typed(cells: pl.Series, trained: Attribute | None) -> _SheetColumn:
    """Numbers and dates as such. Codes such as 007, and ones too long for a float, stay text."""
    texts = cells.cast(pl.String)
    if trained and trained.kind != "nominal":
        column = TrainedReader(trained).read(cells)
    elif texts.str.contains(_CODE).any() and not cells.dtype.is_float():
        return _SheetColumn(texts.clear(len(texts)), texts, "General")
    else:
        with warnings.catch_warnings(action="ignore"):  # they speak of learning from the column
            (column,) = columns_to_fit(["cells"], [cells], [False])
    if column.has_labels:
        whole = texts.cast(pl.Int64, strict=False)
        is_whole = (whole.is_not_null() | texts.fill_null("").is_in(["", "?", "NA"])).all()
        return _SheetColumn(whole if is_whole else whole.clear(len(whole)), texts, "0")
    values = np.where(np.isfinite(column.values), column.values, np.nan)
    if column.kind == "date":
        days = pl.Series(np.where(values >= _FIRST_DAY, values, np.nan), nan_to_null=True)
        shape = "yyyy-mm-dd" + " hh:mm:ss" * bool((values % _DAY > 0).any())
        return _SheetColumn(days.cast(pl.Int64).cast(pl.Datetime("ms")), texts, shape)
    shape = "General" if (values % 1 > 0).any() else "0"
    shape = "0.0#%" if column.spelling.percent else shape
    return _SheetColumn(pl.Series(values, nan_to_null=True), texts, shape)
