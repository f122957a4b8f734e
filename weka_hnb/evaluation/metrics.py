"""The metrics of studies and models. To add one, write its function and list it in ``METRICS``."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.core.errors import InputError, one_of
from weka_hnb.core.imports import fault_in

CALIBRATION_BINS = 10
_LEAST_PROBABILITY = 1e-15
_LEAST_WEIGHT = 1e-300


class Predicted:
    """Test rows with their probabilities, and the sums over them that the metrics share.

    ``probabilities`` has a column for each declared class, and ``classes`` is coded from 0. With
    ``ends``, the rows are folds that end there, and each figure gains a first axis of folds.
    """

    def __init__(
        self,
        probabilities: Floats,
        classes: Ints,
        weights: Floats | None = None,
        ends: Sequence[int] | Ints | None = None,
    ) -> None:
        self.probabilities = np.ascontiguousarray(probabilities, np.float64)
        self.classes = np.asarray(classes, np.int64)
        # Scaled, so that no product of weights overflows.
        self.weights = np.ones(len(classes)) if weights is None else weights / weights.max()
        self._edges = np.array([0, *([len(classes)] if ends is None else ends)], np.int64)
        self._rows = self.probabilities, self.classes, self.weights, self._edges
        self._shown = 0 if ends is None else slice(None)
        folds, k = len(self._edges) - 1, probabilities.shape[1]
        means, shares = np.zeros((3, folds)), np.zeros((3, folds, k))
        calibration = np.zeros((folds, 3, CALIBRATION_BINS))
        _add_up.for_steps(4 * probabilities.size)(*self._rows, means, shares, calibration)
        self.accuracy, self.log_loss, self.brier = means[:, self._shown]
        # For each class, the share of rows that have it, that are given it, and both.
        self.actual, self.chosen, self.hits = shares[:, self._shown]
        # Rows binned by the probability of their predicted class: their weight, the weighted sum
        # of those probabilities, and the weight predicted rightly.
        self.calibration = calibration[self._shown]

    @cached_property
    def areas(self) -> Floats:
        """``auc``, ``auc_paper`` and ``pr_auc``. They share one sort, of one value a row."""
        folds, k = len(self._edges) - 1, self.probabilities.shape[1]
        own = self.probabilities[np.arange(len(self.classes)), self.classes]
        groups = np.repeat(np.arange(folds) * k, np.diff(self._edges)) + self.classes
        order = np.argsort(-own)
        order = order[groups.astype(np.min_scalar_type(folds * k))[order].argsort(kind="stable")]
        starts = np.append(0, np.bincount(groups, minlength=folds * k).cumsum())
        areas = np.zeros((3, folds))
        place = _place_rows.for_steps(10 * self.probabilities.size)
        place(*self._rows, -own[order], self.weights[order], starts, areas)
        return areas[:, self._shown]

    def each_fold(self, function: Callable[[Ints, Floats], float]) -> Floats:
        """``function(classes, probabilities)``, which gets copies and no weights."""
        folds = (slice(*edges) for edges in pairwise(self._edges))
        values = [function(self.classes[at].copy(), self.probabilities[at].copy()) for at in folds]
        return np.array([float(value) for value in values])[self._shown]


@dataclass(frozen=True)
class Metric:
    name: str  # in flags and file columns
    title: str  # in a sentence
    value: Callable[[Predicted], Any]  # for each fold; NaN where its rows do not define it
    lower_is_better: bool = False
    percent: bool = False  # how tables show it
    note: str = ""  # for the reader of a table


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 / 0 is 0, as in scikit-learn."""
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)


def _between_classes(metric: Callable[[Predicted], Floats], rows: Predicted) -> Floats:
    """Like AUC, such a metric says nothing of rows that all have one class."""
    return np.where((rows.actual > 0).sum(axis=-1) > 1, metric(rows), np.nan)


def _zero_one_loss(rows: Predicted) -> Floats:
    return 1 - rows.accuracy


def _rmse(rows: Predicted) -> Floats:
    return np.sqrt(rows.brier / rows.probabilities.shape[1])


def _kappa(rows: Predicted) -> Floats:
    chance = np.vecdot(rows.actual, rows.chosen)
    return _ratio(rows.accuracy - chance, 1 - chance)


def _mcc(rows: Predicted) -> Floats:
    actual, chosen = rows.actual, rows.chosen
    spread = np.sqrt(np.vecdot(actual, 1 - actual) * np.vecdot(chosen, 1 - chosen))
    return _ratio(rows.accuracy - np.vecdot(actual, chosen), spread)


def _f1(rows: Predicted) -> Floats:
    met = rows.actual + rows.chosen
    return _ratio(2 * rows.hits, met).sum(axis=-1) / (met > 0).sum(axis=-1)


_AUC = "AUC is Hand and Till's M."
_PAPER = (
    "The metric auc_paper is the variant of AUC that matches the ranking paper's figures; "
    "use it only to compare with them."
)
_MCC = "MCC is Matthews' correlation coefficient."
_PR = "PR AUC is the mean over classes of average precision."
# In the order of the columns of results.csv, so a new one goes last.
METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", attrgetter("accuracy"), percent=True),
        Metric("auc", "AUC", lambda rows: rows.areas[0], percent=True, note=_AUC),
        Metric("auc_paper", "auc_paper", lambda rows: rows.areas[1], percent=True, note=_PAPER),
        Metric("log_loss", "log loss", attrgetter("log_loss"), lower_is_better=True),
        Metric("brier", "Brier score", attrgetter("brier"), lower_is_better=True),
        Metric("rmse", "RMSE", _rmse, lower_is_better=True, note="RMSE is of the probabilities."),
        Metric("kappa", "kappa", partial(_between_classes, _kappa)),
        Metric("mcc", "MCC", partial(_between_classes, _mcc), note=_MCC),
        Metric("f1", "macro F1", partial(_between_classes, _f1), percent=True),
        Metric("pr_auc", "PR AUC", lambda rows: rows.areas[2], percent=True, note=_PR),
        Metric("zero_one_loss", "zero-one loss", _zero_one_loss, lower_is_better=True),
    )
}


def metric_of(given: Any, n_classes: int = 2) -> Metric:
    """A listed metric by its name, or a user's ``function(classes, probabilities)``.

    The function's ``lower_is_better`` attribute gives its direction. Without one, it is tried on
    right and on wrong answers about ``n_classes`` classes.
    """
    if not callable(given):
        return METRICS[one_of(METRICS, given, "metric")]
    name = getattr(getattr(given, "func", given), "__name__", type(given).__name__).strip("<>")
    name = f"own_{name}" if name in METRICS else name
    value = methodcaller("each_fold", given)
    if (lower := getattr(given, "lower_is_better", None)) is None:
        classes = np.arange(10 * n_classes) % n_classes
        sure = 0.9 * np.eye(n_classes) + 0.1 / n_classes
        try:
            right, wrong = (value(Predicted(sure[classes - by], classes)) for by in (0, 1))
        except Exception as error:
            raise InputError(
                f"metric {name}: {fault_in(error)}; it must "
                "return a number for the class codes, shape (rows,), and the probabilities, shape "
                "(rows, classes)"
            ) from error
        if not (right < wrong or right > wrong):
            raise InputError(
                f"metric {name}: does not tell right answers from wrong ones; give its direction "
                "by setting the function's attribute lower_is_better"
            )
        lower = right < wrong
    return Metric(name, name, value, bool(lower))


@Kernel
def _add_up(
    probabilities: Floats,
    classes: Ints,
    weights: Floats,
    edges: Ints,
    means: Floats,
    shares: Floats,
    calibration: Floats,
) -> None:
    k = probabilities.shape[1]
    for fold in range(len(edges) - 1):
        total = right = log_loss = brier = 0.0
        for r in range(edges[fold], edges[fold + 1]):
            row, actual, weight = probabilities[r], classes[r], weights[r]
            best, confidence = 0, row[0]
            for c in range(k):
                if row[c] > confidence:
                    best, confidence = c, row[c]
                miss = row[c] - (1.0 if c == actual else 0.0)
                brier += weight * miss * miss
            log_loss -= weight * math.log(max(row[actual], _LEAST_PROBABILITY))
            hit = weight if best == actual and confidence > 0 else 0.0
            total += weight
            right += hit
            shares[0, fold, actual] += weight
            shares[1, fold, best] += weight
            shares[2, fold, best] += hit
            place = max(0, min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1))
            calibration[fold, 0, place] += weight
            calibration[fold, 1, place] += weight * confidence
            calibration[fold, 2, place] += hit
        for kind, summed in enumerate((right, log_loss, brier)):
            means[kind, fold] = summed / total
            for c in range(k):
                shares[kind, fold, c] /= total


@Kernel
def _place_rows(
    probabilities: Floats,
    classes: Ints,
    weights: Floats,
    edges: Ints,
    levels: Floats,
    level_weights: Floats,
    starts: Ints,
    areas: Floats,
) -> None:
    """Find each row's place among the rows of each class, by its probability of that class.

    ``levels`` holds each row's probability of its own class, negated, and sorted within each fold
    and class. ``starts`` says where those groups begin.
    """
    k = probabilities.shape[1]
    mass, lost = np.zeros(k), np.zeros(k)
    for fold in range(len(edges) - 1):
        start = starts[fold * k : fold * k + k + 1]
        for i in range(k):
            mass[i] = level_weights[start[i] : start[i + 1]].sum()
        auc = auc_paper = pr_auc = present = 0.0
        for i in range(k):
            level, own = levels[start[i] : start[i + 1]], level_weights[start[i] : start[i + 1]]
            n = len(level)
            if mass[i] > 0:
                above = np.append(0.0, own.cumsum())  # the class's weight before each of its rows
                with_ties = above[np.searchsorted(level, level, "right")]
                lost[:], arrived = 0.0, np.zeros(n)
                for r in range(edges[fold], edges[fold + 1]):
                    value = -probabilities[r, i]
                    # Most rows of other classes lie below all of this one's.
                    if value <= level[-1] and classes[r] != i:
                        first = np.searchsorted(level, value)
                        tied = with_ties[first] - above[first] if level[first] == value else 0.0
                        lost[classes[r]] += weights[r] * (above[n] - above[first] - tied / 2)
                        arrived[first] += weights[r]
                flagged = np.maximum(with_ties + arrived.cumsum(), _LEAST_WEIGHT)
                pr_auc += (own * with_ties / flagged).sum() / mass[i]
                present += 1
            for j in range(k):
                if j != i and mass[i] > 0 and mass[j] > 0:
                    chance = (mass[i] * mass[j] - lost[j]) / (mass[i] * mass[j])
                    auc += chance
                    auc_paper += chance if i < j else 0.0
                elif i < j:
                    auc_paper += 0.5 if n + start[j + 1] - start[j] < 2 else 1.0
        areas[0, fold] = auc / (present * (present - 1)) if present > 1 else np.nan
        areas[1, fold] = auc_paper / max(1, k * (k - 1) // 2)
        areas[2, fold] = pr_auc / present if present > 1 else np.nan
