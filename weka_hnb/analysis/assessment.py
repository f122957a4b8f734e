"""A model's figures on one set of rows. The fields are the keys of ``evaluate --json``."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_hnb.analysis.cutoffs import CutoffGoal
from weka_hnb.analysis.discrimination import auc, auc_interval, auc_variance, ks, sum_of_best
from weka_hnb.analysis.metrics import Predicted
from weka_hnb.core.arrays import GAP, Floats, Ints, first_best, probabilities
from weka_hnb.scoring.reasons import log_odds, strongest_rivals


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Scored rows with their true classes, which may be gaps."""

    log_scores: Floats
    classes: Ints
    labels: Sequence[str]
    positive: int

    @cached_property
    def odds(self) -> Floats:
        return log_odds(self.log_scores, self.positive)

    @cached_property
    def chances(self) -> Floats:
        return probabilities(self.log_scores)[:, self.positive].copy()

    @property
    def hits(self) -> Floats:
        """1 for the positive class, 0 for another, NaN for none."""
        return np.where(self.classes == GAP, np.nan, self.classes == self.positive)

    def take(self, rows: Ints) -> "Outcomes":
        if len(rows) == len(self.classes):
            return self
        return Outcomes(self.log_scores[rows], self.classes[rows], self.labels, self.positive)


@dataclass(frozen=True)
class Tenth:
    """Rows that tie across a boundary are shared, so ``positives`` may be a fraction."""

    rows: int
    least_probability: float
    mean_probability: float
    positives: float | None
    rate: float | None
    lift: float | None
    cumulative_gain: float | None  # the share of all positives, in this tenth and those before
    cumulative_lift: float | None


@dataclass(frozen=True)
class Cutoff:
    """What a threshold yields. If ``expected``, the probabilities stand in for the classes."""

    threshold: float
    flagged: int  # of all rows, with a class or without
    expected: bool
    caught: float
    false_alarms: float
    missed: float
    cost: float | None
    cost_of_flagging_none: float | None
    cost_of_flagging_all: float | None


@dataclass(frozen=True)
class ClassFigures:
    label: str
    rows: int
    auc: float | None  # against all other classes


@dataclass(frozen=True)
class Assessment:
    """The figures are over the rows with a class. With none, those that need no class remain."""

    rows: int
    rows_with_class: int
    positives: int
    mean_probability: float
    gains: list[Tenth]
    cutoff: Cutoff | None
    auc: float | None = None
    auc_interval: tuple[float, float] | None = None
    ks: float | None = None
    log_loss: float | None = None
    brier: float | None = None
    accuracy: float | None = None
    classes: list[ClassFigures] | None = None
    confusion: list[list[int]] | None = None  # a list for each true class, by predicted class


def assess(every: Outcomes, goal: CutoffGoal, threshold: float | None) -> Assessment:
    with_class = np.flatnonzero(every.classes != GAP)
    cutoff = None if threshold is None else _cutoff(every, goal, threshold)
    if not len(with_class):
        return Assessment(
            len(every.classes), 0, 0, float(every.chances.mean()), _tenths(every), cutoff
        )
    known = every.take(with_class)
    hits, n_classes = known.classes == known.positive, len(known.labels)
    area = interval = widest = None
    if 0 < hits.mean() < 1:
        area, widest = auc(known.odds, hits), ks(known.odds, hits)
        interval = auc_interval(area, auc_variance(known.odds, hits), hits)
    predicted = Predicted(probabilities(known.log_scores), known.classes)
    cells = known.classes * n_classes + _predicted(known, threshold)
    confusion = np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)
    return Assessment(
        rows=len(every.classes),
        rows_with_class=len(hits),
        positives=int(hits.sum()),
        mean_probability=float(known.chances.mean()),
        gains=_tenths(known),
        cutoff=cutoff,
        auc=area,
        auc_interval=interval,
        ks=widest,
        log_loss=float(predicted.log_loss),
        # The metric adds up every class's error. With two, the custom is to count it once.
        brier=float(predicted.brier / (2 if n_classes == 2 else 1)),
        accuracy=float(confusion.trace() / len(hits)),
        classes=[_class_figures(known, at, area) for at in range(n_classes)],
        confusion=confusion.tolist(),
    )


def _predicted(rows: Outcomes, threshold: float | None) -> Ints:
    """As in the column ``predicted`` of a ranking."""
    if threshold is None:
        return first_best(rows.log_scores)
    rivals = strongest_rivals(rows.log_scores, rows.positive)
    return np.where(rows.chances >= threshold, rows.positive, rivals)


def _class_figures(known: Outcomes, at: int, positives_auc: float | None) -> ClassFigures:
    own, area = known.classes == at, positives_auc
    if len(known.labels) > 2 and at != known.positive:
        area = auc(log_odds(known.log_scores, at), own) if 0 < own.mean() < 1 else None
    return ClassFigures(known.labels[at], int(own.sum()), area)


def _tenths(rows: Outcomes) -> list[Tenth]:
    n, hits = len(rows.classes), rows.classes == rows.positive
    has_classes, positives = bool((rows.classes != GAP).all()), int(hits.sum())
    chances = np.sort(rows.chances)[::-1]
    tenths, start, before = [], 0, 0.0
    for end in sorted({-(-n * tenth // 10) for tenth in range(1, 11)}):
        so_far = sum_of_best(rows.odds, hits, end)
        size, found = end - start, max(0.0, so_far - before)
        tenths.append(
            Tenth(
                rows=size,
                least_probability=float(chances[end - 1]),
                mean_probability=float(chances[start:end].mean()),
                positives=found if has_classes else None,
                rate=found / size if has_classes else None,
                lift=found / size * n / positives if positives else None,
                cumulative_gain=so_far / positives if positives else None,
                cumulative_lift=so_far / end * n / positives if positives else None,
            )
        )
        start, before = end, so_far
    return tenths


def _cutoff(rows: Outcomes, goal: CutoffGoal, threshold: float) -> Cutoff:
    flagged, hits = rows.chances >= threshold, rows.hits
    expected = bool(np.isnan(hits).all())
    hits = rows.chances if expected else hits
    caught, false_alarms, missed, spared = (
        float(total) if expected else round(total)
        for side in (flagged, ~flagged)
        for total in (np.nansum(hits[side]), np.nansum(1 - hits[side]))
    )
    costs = [
        None if (cost := goal.cost(*mistakes)) is None else float(cost)
        for mistakes in ((false_alarms, missed), (0, caught + missed), (false_alarms + spared, 0))
    ]
    return Cutoff(threshold, int(flagged.sum()), expected, caught, false_alarms, missed, *costs)
