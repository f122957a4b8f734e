"""A model's figures on one set of rows. The fields are the keys of ``evaluate --json``.

With weights, a row counts as so many in every figure, and as one draw in every interval.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from weka_hnb.analyst.cutoffs import CutoffGoal, choose_threshold, points_at
from weka_hnb.core.arrays import GAP, Floats, Ints, probabilities
from weka_hnb.evaluation.discrimination import (
    Hits,
    Z,
    auc,
    auc_influence,
    auc_interval,
    ks,
)
from weka_hnb.evaluation.metrics import Predicted
from weka_hnb.scoring.card import Card
from weka_hnb.scoring.reasons import log_odds, predicted_classes

RATES = ("selection_rate", "true_positive_rate", "false_positive_rate", "precision")
_FALSE_GAPS = 0.05  # the chance that any gap at all is called real, among equal segments
_ROWS_NAMED = 5
_TELLING_ROWS = 30  # a rate on fewer is so unsure that it would always make the widest disparity
_BAND_WIDTHS, _MOST_BANDS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 500), 14


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Scored rows with their true classes, which may be gaps."""

    log_scores: Floats
    classes: Ints
    labels: Sequence[str]
    positive: int
    weights: Floats | None = None  # all above 0
    card: Card | None = None  # if one total settles the probability

    @cached_property
    def odds(self) -> Floats:
        return log_odds(self.log_scores, self.positive)

    @cached_property
    def chances(self) -> Floats:
        return probabilities(self.log_scores)[:, self.positive].copy()

    @cached_property
    def is_positive(self) -> Hits:
        return self.classes == self.positive

    @property
    def is_known(self) -> Hits:
        return self.classes != GAP

    @cached_property
    def area(self) -> Any:
        """The AUC of rows that all have a class, or None unless they are of both kinds."""
        hits = self.is_positive
        return auc(self.odds, hits, self.weights) if hits.any() and not hits.all() else None

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.classes)) if self.weights is None else self.weights

    @property
    def influence(self) -> Floats:
        return auc_influence(self.odds, self.is_positive, self.weights)

    @cached_property
    def predicted(self) -> Predicted:
        return Predicted(probabilities(self.log_scores), self.classes, self.weights)

    @property
    def hits(self) -> Floats:
        """1 for the positive class, 0 for another, NaN for none."""
        return np.where(self.is_known, self.is_positive, np.nan)

    def take(self, rows: Ints) -> "Outcomes":
        if len(rows) == len(self.classes):
            return self
        weights = None if self.weights is None else self.weights[rows]
        return replace(
            self, log_scores=self.log_scores[rows], classes=self.classes[rows], weights=weights
        )

    def total(self, chosen: Hits | slice = slice(None)) -> float:
        """The number of these rows, or their weight."""
        if self.weights is None:
            return len(self.classes[chosen])
        return float(self.weights[chosen].sum())

    def rate(self, event: Hits, among: Hits | Ints) -> "Rate | None":
        return Rate.of(event[among], None if self.weights is None else self.weights[among])


@dataclass(frozen=True)
class Rate:
    """A share, and as many equal rows as would tell it as surely (Korn and Graubard, 1998)."""

    value: float
    effective_rows: float

    @classmethod
    def of(cls, event: Hits, weights: Floats | None) -> "Rate | None":
        if not len(event):
            return None
        if weights is None:
            return cls(float(event.mean()), len(event))
        shares = weights / weights.sum()
        if event.all() or not event.any():  # with no variance to go by, Kish's formula serves
            return cls(float(event[0]), float(1 / np.square(shares).sum()))
        value = float(shares[event].sum())
        variance = float(np.square(shares * (event - value)).sum())
        return cls(value, max(1.0, value * (1 - value) / variance))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, of 95%, which holds for a rate of 0 too."""
        value, rows = self.value, self.effective_rows
        middle = (value * rows + Z**2 / 2) / (rows + Z**2)
        reach = Z * math.sqrt(value * (1 - value) * rows + Z**2 / 4) / (rows + Z**2)
        return max(0.0, min(value, middle - reach)), min(1.0, max(value, middle + reach))


@dataclass(frozen=True)
class Stretch:
    """A tenth of the ranking, or a band of points.

    Rows that tie across a boundary are shared, so ``positives`` may be a fraction.
    """

    rows: float
    least_probability: float
    mean_probability: float
    positives: float | None
    rate: float | None
    lift: float | None
    cumulative_gain: float | None  # the share of all positives, in this stretch and those before
    cumulative_lift: float | None
    effective_rows: float  # behind the rate
    points: tuple[int, int] | None = None  # a band's least and greatest total

    @property
    def calibration(self) -> list[float]:
        """The predicted share, the observed one, and the rows behind it."""
        return [self.mean_probability, self.rate or 0.0, self.effective_rows]


@dataclass(frozen=True)
class Cutoff:
    """What a threshold yields. If ``expected``, the probabilities stand in for the classes."""

    threshold: float
    flagged: float  # of all rows, with a class or without
    expected: bool
    caught: float
    false_alarms: float
    missed: float
    cost: float | None
    cost_of_flagging_none: float | None
    cost_of_flagging_all: float | None
    points: int | None  # on a card, the safest total that is flagged
    higher_is_flagged: bool


@dataclass(frozen=True)
class ClassFigures:
    label: str
    rows: float
    auc: float | None  # against all other classes
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Assessment:
    """The figures are over the rows with a class. With none, those that need no class remain."""

    positive: str
    rows: int
    rows_with_class: int
    weight: float  # of those rows; without weights, their number
    weight_with_class: float
    positives: float
    mean_probability: float
    gains: list[Stretch]  # by tenth
    bands: list[Stretch] | None  # of a card's points
    cutoff: Cutoff | None
    rates: dict[str, Rate] = field(default_factory=dict)  # at the cut-off, those that are defined
    auc: float | None = None
    auc_interval: tuple[float, float] | None = None
    ks: float | None = None
    log_loss: float | None = None
    brier: float | None = None
    accuracy: float | None = None
    classes: list[ClassFigures] | None = None
    confusion: list[list[float]] | None = None  # a list for each true class, by predicted class

    @property
    def observed_rate(self) -> float | None:
        return self.positives / self.weight_with_class if self.rows_with_class else None


Segments = dict[str | None, Assessment]  # None for the rows with a gap


def assess(every: Outcomes, goal: CutoffGoal, threshold: float | None) -> Assessment:
    known = every.take(np.flatnonzero(every.is_known))
    judged = known if len(known.classes) else every
    return Assessment(
        positive=every.labels[every.positive],
        rows=len(every.classes),
        rows_with_class=len(known.classes),
        weight=every.total(),
        weight_with_class=known.total(),
        positives=known.total(known.is_positive),
        mean_probability=float(np.average(judged.chances, weights=judged.weights)),
        gains=tenths(judged),
        bands=_bands(judged, judged.card) if judged.card else None,
        cutoff=None if threshold is None else _cutoff(every, goal, threshold),
        rates={} if threshold is None else rates_at(every, threshold),
        **(_against_the_classes(known, threshold) if judged is known else {}),
    )


def _against_the_classes(known: Outcomes, threshold: float | None) -> dict[str, Any]:
    n_classes = len(known.labels)
    cells = known.classes * n_classes + predicted_classes(
        known.log_scores, known.positive, threshold
    )
    confusion = np.bincount(cells, known.weights, n_classes**2).reshape(n_classes, n_classes)
    figures = {
        "log_loss": float(known.predicted.log_loss),
        # The metric adds up every class's error. With two, the custom is to count it once.
        "brier": float(known.predicted.brier / (2 if n_classes == 2 else 1)),
        "accuracy": float(confusion.trace() / confusion.sum()),
        "classes": [_class_figures(known, at, confusion) for at in range(n_classes)],
        "confusion": confusion.tolist(),
    }
    if known.area is None:
        return figures
    return figures | {
        "auc": known.area,
        "auc_interval": auc_interval(
            known.area, np.square(known.influence).sum(), known.is_positive
        ),
        "ks": ks(known.odds, known.is_positive, known.weights),
    }


def _class_figures(known: Outcomes, at: int, confusion: Floats | Ints) -> ClassFigures:
    return ClassFigures(
        known.labels[at],
        known.total(known.classes == at),
        auc=(replace(known, positive=at) if len(known.labels) > 2 else known).area,
        precision=share_of(confusion[at, at], confusion[:, at].sum()),
        recall=share_of(confusion[at, at], confusion[at].sum()),
    )


def share_of(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _bands(rows: Outcomes, card: Card) -> list[Stretch]:
    """Round ranges of points, likeliest first."""
    points = card.points_of(rows.log_scores)[:, 0]
    reach = int(np.ptp(points))
    width = next((each for each in _BAND_WIDTHS if reach < each * (_MOST_BANDS - 1)), reach)
    starts, places = np.unique(points // width * width, return_inverse=True)
    order = slice(None, None, -1 if card.whole.point > 0 else 1)
    ends = np.bincount(places, rows.weights)[order].cumsum()
    return [
        replace(stretch, points=(start, start + width - 1))
        for stretch, start in zip(
            _stretches(rows, [0, *ends.tolist()]), starts[order].tolist(), strict=True
        )
    ]


def tenths(rows: Outcomes) -> list[Stretch]:
    """Whole rows stay whole, so there may be fewer than ten."""
    total = rows.total()
    ends = [total * tenth / 10 for tenth in range(11)]
    if not (rows.row_weights % 1).any():
        ends = sorted(set(map(math.ceil, ends)))
    return _stretches(rows, ends)


def _stretches(rows: Outcomes, ends: Sequence[float]) -> list[Stretch]:
    """``ends`` has the weight above each boundary of the ranking, from 0 on."""
    order = np.argsort(-rows.odds, stable=True)
    weights = rows.row_weights[order]
    passed = np.append(0, weights.cumsum())  # before each row
    total, hits = rows.total(), rows.is_positive
    expected = np.interp(ends, passed, np.append(0, (rows.chances[order] * weights).cumsum()))
    # Within a run of equal scores, the positives are spread evenly.
    runs = np.flatnonzero(np.diff(rows.odds[order], prepend=np.inf, append=-np.inf))
    found = np.interp(ends, passed[runs], np.append(0, (hits[order] * weights).cumsum())[runs])
    has_classes, positives = rows.is_known.all(), rows.total(hits)
    stretches = []
    for at in range(1, len(ends)):
        size = ends[at] - ends[at - 1]
        here = max(0.0, float(found[at] - found[at - 1]))
        first = np.searchsorted(passed, ends[at - 1], side="right") - 1
        members = order[first : max(first + 1, np.searchsorted(passed, ends[at]))]
        rate = rows.rate(hits, members)
        gain = float(found[at] / positives) if positives else None
        stretches.append(
            Stretch(
                rows=size,
                least_probability=float(rows.chances[members[-1]]),
                mean_probability=float(expected[at] - expected[at - 1]) / size,
                positives=here if has_classes else None,
                rate=here / size if has_classes else None,
                lift=here / size * total / positives if positives else None,
                cumulative_gain=gain,
                cumulative_lift=None if gain is None else gain * total / ends[at],
                effective_rows=rate.effective_rows if rate else 0,
            )
        )
    return stretches


def _cutoff(rows: Outcomes, goal: CutoffGoal, threshold: float) -> Cutoff:
    flagged = rows.chances >= threshold
    expected = not rows.is_known.any()
    hits = rows.chances if expected else rows.hits

    def total(shares: Floats, side: Hits) -> float:
        amount = float(np.nansum((shares * rows.row_weights)[side]))
        return round(amount) if rows.weights is None and not expected else amount

    caught = total(hits, flagged)
    false_alarms = total(1 - hits, flagged)
    missed, spared = total(hits, ~flagged), total(1 - hits, ~flagged)

    return Cutoff(
        threshold,
        rows.total(flagged),
        expected,
        caught,
        false_alarms,
        missed,
        goal.cost(false_alarms, missed),
        cost_of_flagging_none=goal.cost(0, caught + missed),
        cost_of_flagging_all=goal.cost(false_alarms + spared, 0),
        points=points_at(rows.card, threshold) if rows.card else None,
        higher_is_flagged=rows.card is None or rows.card.whole.point > 0,
    )


def rates_at(rows: Outcomes, threshold: float) -> dict[str, Rate]:
    flagged, known, hits = rows.chances >= threshold, rows.is_known, rows.is_positive
    rates = {
        "selection_rate": rows.rate(flagged, among=np.ones_like(flagged)),
        "true_positive_rate": rows.rate(flagged, among=hits),
        "false_positive_rate": rows.rate(flagged, among=known & ~hits),
        "precision": rows.rate(hits, among=known & flagged),
    }
    return {name: rate for name, rate in rates.items() if rate}


@dataclass(frozen=True)
class Disparity:
    """One rate in two segments: the widest real disparity, or else the widest of large ones."""

    lower: str | None
    higher: str | None
    ratio: float
    is_real: bool


def disparities(segments: Segments) -> dict[str, Disparity]:
    """By rate. Each pair gets Newcombe's test on exact bounds, with Bonferroni's correction."""
    from scipy.special import betaincinv

    found = {}
    for name in RATES:
        rates = {label: each.rates[name] for label, each in segments.items() if name in each.rates}
        values = np.array([rate.value for rate in rates.values()])
        if len(values) < 2 or not values.any():
            continue
        rows = np.array([rate.effective_rows for rate in rates.values()], np.float64)
        tail = _FALSE_GAPS / len(RATES) / (len(values) * (len(values) - 1))
        events, others = values * rows, (1 - values) * rows
        lows = np.where(events > 0, betaincinv(events, others + 1, tail), 0)
        highs = np.where(others > 0, betaincinv(events + 1, others, 1 - tail), 1)
        # Each matrix has the lower segment down its side, and the higher along its top.
        is_real = values - values[:, None] > np.hypot(values - lows, (highs - values)[:, None])
        ratios = values[:, None] / np.where(values > 0, values, np.nan)
        np.fill_diagonal(ratios, np.nan)
        is_telling = np.minimum.outer(rows, rows) >= _TELLING_ROWS
        chosen = next((each for each in (is_real & is_telling, is_real) if each.any()), is_telling)
        candidates = np.where(chosen, ratios, np.nan)
        if np.isnan(candidates).all():
            continue
        lower, higher = np.unravel_index(np.nanargmin(candidates), ratios.shape)
        labels = list(rates)
        found[name] = Disparity(
            labels[lower], labels[higher], float(ratios[lower, higher]), bool(is_real.any())
        )
    return found


@dataclass(frozen=True)
class Swap:
    """The rows that one of two models flags, or both, or neither."""

    rows: float
    positives: float
    rate: float | None
    first_rows: list[int]  # numbered as in a ranking


@dataclass(frozen=True)
class Challenge:
    """Another model or score on the same rows. A difference is this model's less the other's."""

    auc: float | None = None
    auc_difference: float | None = None
    auc_difference_interval: tuple[float, float] | None = None
    p_value: float | None = None
    threshold: float | None = None  # at which the other flags as many rows
    swaps: dict[str, Swap] | None = None


def challenge(ours: Outcomes, other: Outcomes, threshold: float | None, numbers: Ints) -> Challenge:
    figures = _paired_test(ours, other)
    if threshold is None:
        return Challenge(**figures)
    here = ours.chances >= threshold
    as_many = CutoffGoal(capacity=ours.total(here))
    own_threshold = choose_threshold(as_many, other.chances, other.hits, other.weights)
    assert own_threshold is not None
    there = other.chances >= own_threshold
    sets = {
        "both": here & there,
        "only_this": here & ~there,
        "only_other": ~here & there,
        "neither": ~here & ~there,
    }
    hits, known, swaps = ours.is_positive, ours.is_known, {}
    for name, members in sets.items():
        rate = ours.rate(hits, members & known)
        first = numbers[members][:_ROWS_NAMED].tolist()
        positives = ours.total(members & hits)
        swaps[name] = Swap(ours.total(members), positives, rate.value if rate else None, first)
    return Challenge(**figures, threshold=own_threshold, swaps=swaps)


def _paired_test(ours: Outcomes, other: Outcomes) -> dict[str, Any]:
    """That of DeLong, DeLong and Clarke-Pearson (1988)."""
    known = np.flatnonzero(ours.is_known)
    ours, other = ours.take(known), other.take(known)
    if ours.area is None:
        return {}
    difference = ours.area - other.area
    error = float(np.linalg.norm(ours.influence - other.influence))
    return {
        "auc": other.area,
        "auc_difference": difference,
        "auc_difference_interval": (difference - Z * error, difference + Z * error),
        "p_value": 2 * NormalDist().cdf(-abs(difference) / error) if error else 1.0,
    }
