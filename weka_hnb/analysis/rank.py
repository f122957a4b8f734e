"""From a model and a file of new rows to a ranking."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.analysis.discrimination import auc, lift
from weka_hnb.analysis.order import best_first
from weka_hnb.analysis.outputs import check_output
from weka_hnb.analysis.ranking_columns import RankingColumns
from weka_hnb.analysis.ranking_csv import CsvRanking
from weka_hnb.analysis.scored import FileScorer, ScoredRows, best_rows, contenders
from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.threads import one_ahead
from weka_hnb.io.formats import FORMATS, ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.parts import Progress
from weka_hnb.scoring.file import read_model
from weka_hnb.scoring.model import positive_class
from weka_hnb.scoring.tables import Terms

log = logging.getLogger(__name__)

_REASONS = 3
_LIFT_PERCENT = 10
_CELLS_HELD = 2_000_000  # the best rows are put in words only at the end, if they are this few
_NOT_WRITTEN = (*(suffix for suffix in FORMATS if suffix not in (".csv", ".xlsx")), ".xls")


def rank(
    model_path: Path,
    path: Path,
    output: Path | None,
    *,
    positive: str | None = None,
    top: int | None = None,
    threshold: float | None = None,
    reasons: Literal["both", "for"] = "both",
    reading: ReadOptions | None = None,
) -> None:
    """Write the ranking to ``output``, or else to standard output."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"--threshold is a probability, from 0 to 1, and not {threshold:g}")
    if output is not None:
        check_output(output, model_path, path)
        if output.name.lower().endswith(_NOT_WRITTEN):
            raise InputError(
                f"{output}: a ranking is written as CSV or as a workbook; "
                "end the name in .csv or .xlsx"
            )
    model = read_model(model_path)
    if reasons == "for" and not model.fitted.is_additive:
        raise InputError(
            f"--reasons: {model.learner.name} combines several models, so its scores have no "
            "reasons; train with -l scorecard"
        )
    chosen = positive_class(model, positive)
    file = NewRows(path, model.schema, reading or ReadOptions())
    scorer = FileScorer(Terms(model), chosen, file, _REASONS, only_for=reasons == "for")
    columns, outcomes = RankingColumns(scorer, threshold), _Outcomes(chosen)
    ranking = _format(output, columns, top)
    batches: Iterable[ScoredRows] = outcomes.noted(one_ahead(scorer.batches()))
    if top and top * len(columns.names) <= _CELLS_HELD:
        batches = filter(None, [best_rows(batches, top)])
    elif top:
        batches = contenders(batches, top)
    ranking.write(output, _numbered(best_first(map(ranking.prepared, batches)), top))
    for line in outcomes.quality(model.schema.class_labels[chosen]):
        if output is None:  # standard output is taken, and must stay plain CSV
            log.info("%s", line)
        else:
            print(line)
    if output is not None:
        kept = min(top or scorer.rows, scorer.rows)
        print(f"Saved {output}, with {kept:,} of {scorer.rows:,} rows.")


def _format(output: Path | None, columns: RankingColumns, top: int | None) -> Any:
    if output is None or output.suffix.lower() != ".xlsx":
        return CsvRanking(columns)
    from weka_hnb.analysis.ranking_workbook import WorkbookRanking  # brings in xlsxwriter

    return WorkbookRanking(columns, top)


def _numbered(frames: Iterable[pl.DataFrame], top: int | None) -> Iterator[pl.DataFrame]:
    progress = Progress("writing", top)
    for rows in frames:
        kept = rows if top is None else rows.head(top - progress.rows)
        if kept.height:
            yield kept.with_row_index("rank", progress.rows + 1)
            progress.advance(kept.height)
        if progress.rows == top:
            return


class _Outcomes:
    """Keeps what the summary needs: nine bytes for each row with a true class."""

    def __init__(self, positive: int) -> None:
        self._positive = positive
        self._odds: list[Floats] = []
        self._hits: list[NDArray[np.bool_]] = []

    def noted(self, batches: Iterable[ScoredRows]) -> Iterator[ScoredRows]:
        for batch in batches:
            known = batch.classes != GAP
            self._odds.append(batch.odds[known])
            self._hits.append(batch.classes[known] == self._positive)
            yield batch

    def quality(self, label: str) -> list[str]:
        if not any(map(len, self._odds)):
            return []
        odds, hits = np.concatenate(self._odds), np.concatenate(self._hits)
        self._odds.clear()
        if hits.all() or not hits.any():
            return [f"No AUC or lift: the true classes must include {label!r} and another."]
        best = -(-len(odds) * _LIFT_PERCENT // 100)
        return [
            f"AUC {auc(odds, hits):.3f} for {label!r}, on the {len(odds):,} rows with a class.",
            f"Lift {lift(odds, hits, best):.2f} in the top {_LIFT_PERCENT}% of them, "
            f"where {hits.mean():.1%} of all are {label!r}.",
        ]
