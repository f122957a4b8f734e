"""The one pass that scores new rows, a batch at a time, and what is said of each row."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.analyst.drift import DriftWatch
from weka_hnb.core.arrays import GAP, Codes, Floats, Ints, probabilities
from weka_hnb.core.threads import one_ahead
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.outputs import unclashed
from weka_hnb.scoring.bands import A_CODE, MISSING, Bands
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import (
    log_odds,
    predicted_classes,
    unknown_name,
    weightiest,
)
from weka_hnb.table.matching import PADDING
from weka_hnb.table.table import Table

_BATCH_ROWS = 24_000  # their text is copied a few times, which should need no new memory


@dataclass(frozen=True, eq=False)
class ScoredRows:
    numbers: Ints  # among the file's rows of data, from 1
    odds: Floats
    log_scores: Floats
    classes: Ints  # the true ones, or GAP
    weights: Floats
    codes: Codes
    fractions: NDArray[np.bool_]  # like codes: a fraction, where training had only whole numbers
    reasons: Ints  # (rows, reasons), as ``weightiest`` gives them
    evidence: Floats
    cells: pl.DataFrame  # as typed

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Ints) -> "ScoredRows":
        return ScoredRows(*(getattr(self, each.name)[rows] for each in fields(self)))


class ScoringPass:
    """One pass over the rows. At its end, it warns of rows that are unlike those of training."""

    def __init__(
        self,
        model: TrainedModel,
        positive: int,
        source: Any,
        reading: ReadOptions,
        reasons: int = 0,
        only_for: bool = False,
        threshold: float | None = None,
    ) -> None:
        self.model, self.positive = model, positive
        self.file = NewRows(source, model.schema, reading)
        self.card = card_of(model, positive)
        self.reasons = min(reasons, len(model.addends)) if model.fitted.is_additive else 0
        self._only_for, self.threshold = only_for, threshold
        self.watch = DriftWatch(self.model)
        self.rows = 0  # read so far

    def batches(
        self, wanted: Callable[[Ints, pl.DataFrame], NDArray[np.bool_]] | None = None
    ) -> Iterator[ScoredRows]:
        """``wanted`` picks the rows to score, by their numbers and their cells."""
        for table, cells in one_ahead(self.file.chunks("scoring")):
            numbers = np.arange(len(table)) + self.rows + 1
            self.rows += len(table)
            if wanted:
                kept = np.flatnonzero(wanted(numbers, cells))
                table, cells, numbers = table.take(kept), cells[kept], numbers[kept]
            for first in range(0, len(numbers), _BATCH_ROWS):
                some = slice(first, first + _BATCH_ROWS)
                yield self._scored(table.take(some), cells[some], numbers[some])
        self.watch.warn(self.file.source)

    def _scored(self, table: Table, cells: pl.DataFrame, numbers: Ints) -> ScoredRows:
        schema = self.model.schema
        codes = schema.encode(table)
        if self.reasons:
            weighed = weightiest(
                self.model.fitted,
                codes,
                self.positive,
                self.reasons,
                self._only_for,
                self.threshold,
            )
        else:
            none = np.empty((len(table), 0))
            weighed = self.model.fitted.log_scores(codes), none.astype(np.int64), none
        scores, reasons, sizes = weighed
        self.watch.see(table, codes, scores)
        fractions = np.zeros(codes.shape, np.bool_, order="F")
        for at, place in enumerate(schema.locate(table.names, table.source)):
            if schema.attributes[at].whole:
                values = table.columns[place].values
                fractions[:, at] = values > np.floor(values)
        odds = log_odds(scores, self.positive)
        classes = schema.encode_classes(table)
        weights = table.row_weights
        return ScoredRows(
            numbers, odds, scores, classes, weights, codes, fractions, reasons, sizes, cells
        )


def contenders(batches: Iterable[ScoredRows], most: int) -> Iterator[ScoredRows]:
    """Without the rows that can no longer be among the best."""
    best = np.empty(0)
    for batch in batches:
        best = np.sort(np.append(best, batch.odds), stable=True)[-most:]
        if len(kept := np.flatnonzero(batch.odds >= best[0])):
            yield batch if len(kept) == len(batch) else batch.take(kept)


class Wording:
    """A column's part of a reason is a head, the cell as typed if it is known, and a tail."""

    def __init__(self, scoring: ScoringPass) -> None:
        model, self._card = scoring.model, scoring.card
        attributes, axes = model.schema.attributes, model.addends
        self._names = [scoring.file.in_file[attribute.name] for attribute in attributes]
        heads: list[str] = []
        unknown = unknown_name(model.fitted)
        tails, starts = [], {}
        for bands in dict.fromkeys(bands for each in axes for bands in each):
            starts[bands] = len(heads)
            name, gap = self._names[bands.column], bands.attribute.gap_code
            for code in range(GAP, bands.attribute.size):
                state = unknown if code == GAP else MISSING if code == gap else "= "
                heads += [f"{name} {state}"] * 2
            tails += (
                _tails(bands)
                if model.fitted.scorecard and bands.is_scale
                else [""] * 2 * len(bands.places)
            )
        self._heads, self._tails = pl.Series(heads), pl.Series(tails)
        self._quotes_cell = self._heads.str.ends_with("= ").to_numpy()
        self._columns = np.array([(each[0].column, each[-1].column) for each in axes])
        self._starts = np.array([(starts[each[0]], starts[each[-1]]) for each in axes])

    def of(self, scored: ScoredRows, rows: Ints, addends: Ints, *after: pl.Series) -> pl.Series:
        """For each of these rows, the words for the addend beside it, and then ``after``."""
        cells = pl.concat(
            [scored.cells.get_column(name).cast(pl.String).alias("") for name in self._names],
            rechunk=True,
        )
        pieces = self._part(scored, cells, rows, addends, 0)
        if len(pairs := np.flatnonzero(addends >= len(self._names))):
            second = _joined(self._part(scored, cells, rows[pairs], addends[pairs], 1))
            pieces.append(second.clear(len(rows)).scatter(pairs, " & " + second))
        return _joined([*pieces, *after])

    def with_evidence(self, scored: ScoredRows) -> list[pl.Series]:
        """A column for each reason, with null where its evidence rounds to nothing."""
        rows, count = scored.reasons.shape
        unit = self._card.whole.point if self._card else 0.01
        amounts = np.rint(scored.evidence.T.ravel() / unit).astype(np.int64)
        after = _amounts(amounts, in_points=bool(self._card))
        text = self.of(scored, np.tile(np.arange(rows), count), scored.reasons.T.ravel(), after)
        if not amounts.all():
            text = text.set(pl.Series(amounts == 0), None)
        return [text.slice(at * rows, rows) for at in range(count)]

    def _part(
        self, scored: ScoredRows, cells: pl.Series, rows: Ints, addends: Ints, side: int
    ) -> list[pl.Series]:
        places = self._columns[:, side].take(addends) * len(scored) + rows
        codes = scored.codes.ravel("F").take(places).astype(np.int64) - GAP
        at = self._starts[:, side].take(addends) + 2 * codes + scored.fractions.ravel("F")[places]
        quoted = pl.Series(places).set(pl.Series(~self._quotes_cell[at]), None)
        cell = cells.gather(quoted).str.strip_chars(PADDING)
        return [self._heads.gather(at), cell, self._tails.gather(at)]


def _joined(pieces: list[pl.Series]) -> pl.Series:
    frame = pl.DataFrame([piece.alias(str(at)) for at, piece in enumerate(pieces)])
    return frame.select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()


def _tails(bands: Bands) -> list[str]:
    """For each code from GAP on, the band's name for a whole number and then for a fraction."""
    attribute, tails = bands.attribute, ["", ""]
    by_run = zip(bands.runs, bands.tails(bands.is_whole), bands.tails(whole=False), strict=True)
    for (_, first, last), *both in by_run:
        tails += both * (last - first + 1)
    return tails + [A_CODE, A_CODE] * len(attribute.special) + ["", ""] * attribute.gap_is_value


def _amounts(units: Ints, in_points: bool) -> pl.Series:
    """Points, or else hundredths of log-odds. Each is spelt once, however many rows have it."""
    places = units - units.min()
    is_seen = np.bincount(places) > 0
    texts = [
        f" ({each:+d} point{'s' * (abs(each) != 1)})" if in_points else f" ({each / 100:+.2f})"
        for each in (np.flatnonzero(is_seen) + units.min()).tolist()
    ]
    return pl.Series(texts).gather((is_seen.cumsum() - 1)[places])


class RankingColumns:
    """The columns of a ranking: ours, and then the user's own."""

    def __init__(self, scoring: ScoringPass) -> None:
        self.positive, self._threshold = scoring.positive, scoring.threshold
        self._labels = pl.Series(scoring.model.schema.class_labels, dtype=pl.String)
        self.label: str = self._labels[self.positive]
        self._wording = Wording(scoring) if scoring.reasons else None
        self.probabilities = [f"p_{label}" for label in self._labels]
        self.reasons = [f"reason_{number + 1}" for number in range(scoring.reasons)]
        self._card = scoring.card
        self.points = list(self._card.named_totals) if self._card else []
        self.names = [
            "rank",
            "row",
            "score",
            *self.points,
            "predicted",
            *self.probabilities,
            *self.reasons,
        ]
        trained = {
            scoring.file.in_file[each.name]: each for each in scoring.model.schema.attributes
        }
        renamed = unclashed(scoring.file.names, set(self.names))
        # With what the model knows of each.
        self.own = {new: trained.get(name) for name, new in renamed.items()}
        self.names += self.own

    @property
    def types(self) -> list[pl.DataType]:
        """Of all but the rank. The user's own are text, as they were typed."""
        numbers: dict[str, pl.DataType] = dict.fromkeys(["row", *self.points], pl.Int64())
        numbers |= dict.fromkeys(["score", *self.probabilities], pl.Float64())
        return [numbers.get(name, pl.String()) for name in self.names[1:]]

    def of(self, scored: ScoredRows) -> list[pl.Series]:
        """All but the rank, which only sorting can give."""
        shares = probabilities(scored.log_scores)
        predicted = predicted_classes(scored.log_scores, self.positive, self._threshold)
        return [
            pl.Series(scored.numbers),
            pl.Series(scored.odds),
            *self._points(scored),
            self._labels.gather(predicted),
            *map(pl.Series, shares.T),
            *(self._wording.with_evidence(scored) if self._wording else ()),
            *scored.cells,
        ]

    def _points(self, scored: ScoredRows) -> list[pl.Series]:
        if self._card is None:
            return []
        totals = self._card.points_of(scored.log_scores).T
        return [pl.Series(totals[at]) for at in self._card.named_totals.values()]
