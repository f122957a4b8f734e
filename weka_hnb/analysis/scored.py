"""Scoring a file a batch of rows at a time, and keeping the best of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.analysis.drift import DriftWatch
from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.threads import one_ahead
from weka_hnb.io.new_rows import NewRows
from weka_hnb.scoring.reasons import Addends, log_odds
from weka_hnb.scoring.tables import Terms
from weka_hnb.table.table import Table

_BATCH_ROWS = 24_000  # their text is copied a few times, which should need no new memory


@dataclass(frozen=True, eq=False)
class ScoredRows:
    numbers: Ints  # among the file's rows of data, from 1
    odds: Floats
    log_scores: Floats
    classes: Ints  # the true ones, or GAP
    codes: Codes
    fractions: NDArray[np.bool_]  # like codes: a fraction, where training had only whole numbers
    reasons: Ints  # (rows, reasons), as ``Addends.weigh`` gives them
    evidence: Floats
    cells: pl.DataFrame  # as typed

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Ints) -> "ScoredRows":
        return ScoredRows(*(getattr(self, each.name)[rows] for each in fields(self)))

    def followed_by(self, more: "ScoredRows") -> "ScoredRows":
        *arrays, cells = ([getattr(self, f.name), getattr(more, f.name)] for f in fields(self))
        joined = (*map(np.concatenate, arrays), pl.concat(cells, how="vertical_relaxed"))
        return ScoredRows(*joined)  # type: ignore[arg-type]


class FileScorer:
    """One pass over a file. At its end, it warns of rows that are unlike those of training."""

    def __init__(
        self, terms: Terms, positive: int, file: NewRows, reasons: int = 0, only_for: bool = False
    ) -> None:
        self.model, self.positive, self.file = terms.model, positive, file
        self.addends = Addends(terms) if self.model.fitted.is_additive else None
        self.reasons = min(reasons, len(self.addends.columns)) if self.addends else 0
        self._only_for = only_for
        self.rows = 0  # read so far

    def batches(
        self, wanted: Callable[[Ints, pl.DataFrame], NDArray[np.bool_]] | None = None
    ) -> Iterator[ScoredRows]:
        """``wanted`` picks the rows to score, by their numbers and their cells."""
        watch = DriftWatch(self.model)
        for table, cells in one_ahead(self.file.chunks("scoring")):
            numbers = np.arange(len(table)) + self.rows + 1
            self.rows += len(table)
            if wanted:
                kept = np.flatnonzero(wanted(numbers, cells))
                table, cells, numbers = table.take(kept), cells[kept], numbers[kept]
            for first in range(0, len(numbers), _BATCH_ROWS):
                some = slice(first, first + _BATCH_ROWS)
                yield self._scored(table.take(some), cells[some], numbers[some], watch)
        watch.warn(self.file.source)

    def _scored(
        self, table: Table, cells: pl.DataFrame, numbers: Ints, watch: DriftWatch
    ) -> ScoredRows:
        schema = self.model.schema
        codes = schema.encode(table)
        if self.addends:
            weighed = self.addends.weigh(codes, self.positive, self.reasons, self._only_for)
        else:
            none = np.empty((len(table), 0))
            weighed = self.model.fitted.log_scores(codes), none.astype(np.int64), none
        scores, reasons, sizes = weighed
        watch.see(table, codes, scores)
        fractions = np.zeros(codes.shape, np.bool_, order="F")
        for at, place in enumerate(schema.locate(table.names, table.source)):
            if schema.attributes[at].whole:
                values = table.columns[place].values
                fractions[:, at] = values > np.floor(values)
        odds, classes = log_odds(scores, self.positive), schema.encode_classes(table)
        return ScoredRows(numbers, odds, scores, classes, codes, fractions, reasons, sizes, cells)


def contenders(batches: Iterable[ScoredRows], most: int) -> Iterator[ScoredRows]:
    """Without the rows that can no longer be among the best."""
    best = np.empty(0)
    for batch in batches:
        best = np.sort(np.append(best, batch.odds), stable=True)[-most:]
        if len(kept := np.flatnonzero(batch.odds >= best[0])):
            yield batch if len(kept) == len(batch) else batch.take(kept)


def best_rows(batches: Iterable[ScoredRows], most: int) -> ScoredRows | None:
    """Best first. Ties keep their order in the file."""
    best = None
    for batch in contenders(batches, most):
        best = batch if best is None else best.followed_by(batch)
        best = best.take(np.argsort(-best.odds, stable=True)[:most])
    return best
