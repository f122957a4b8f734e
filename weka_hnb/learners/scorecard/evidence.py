"""How much evidence weighted or repeated rows hold.

Equal rows are merged first, so a weight of 2 is exactly a repeated row. A merged weight may count
cases that happen to be alike, or it may come from sampling, balancing or copying. The latter says
how much a row matters, but adds no evidence. Each class's weights are then divided by their design
effect, and the constant of the fit is corrected for that, as in a case-control study.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from weka_hnb.core.arrays import Floats, Ints, probabilities
from weka_hnb.table.codes import Rows

WeightsAre = Literal["counts", "sampling"]

_CASES_TO_JUDGE = 50
_CASES_FOR_A_UNIT = 10  # so many counts share a factor by chance once in a thousand times
_LEAST_EFFECT, _LEAST_EFFECT_IF_MIXED = 1.2, 2.5
_FEW_MIXED = 0.01
_BROAD_GROUPS = 4
_LEAST_RELATION = 4  # standard deviations
_MOST_ROWS_A_COUNT = 1.5


@dataclass(frozen=True, eq=False)
class Evidence:
    cases: Rows  # the distinct rows, with their weights as given
    design_effects: Floats  # by class: the weight that amounts to one observation
    # Whether rows are alike by chance, as in a table of a few columns of labels. Otherwise equal
    # rows are likely to be copies.
    recurs_by_chance: bool

    @property
    def are_counts(self) -> bool:
        return bool((self.design_effects == 1).all())

    @property
    def observations(self) -> Rows:
        """The cases, with weights that say how many observations each amounts to."""
        cases = self.cases
        if not (self.are_counts or self.recurs_by_chance) and _are_ignorable(cases):
            return replace(cases, weights=np.ones(len(cases)))
        return replace(cases, weights=cases.weights / self.design_effects[cases.classes])

    def observed(self, rows: Rows) -> Floats:
        """The same weights, shared among the ``rows`` that were merged into the cases."""
        if self.are_counts:
            return rows.weights
        keys = self.cases.keys()
        order = np.argsort(keys)
        places = order[np.searchsorted(keys, rows.keys(), sorter=order)]
        return rows.weights * (self.observations.weights / self.cases.weights)[places]


def evidence_of(rows: Rows, weights_are: WeightsAre | None = None) -> Evidence:
    cases, ones = rows.distinct(), np.ones(rows.n_classes)
    if (cases.weights == 1).all():
        return Evidence(cases, ones, recurs_by_chance=False)
    patterns = np.unique(cases.pattern_keys(), return_inverse=True)[1]
    by_chance = len(cases) < _CASES_TO_JUDGE or _classes_mix(cases, patterns)
    if weights_are == "counts":
        effects = ones
    elif weights_are == "sampling":
        effects = _kish(rows)
    elif not by_chance:
        effects = _from_residuals(cases, patterns)
    elif cases.has_whole_weights:
        effects = _common_factors(cases)
    else:
        # Counts that are not whole are believed only of a table with one row for each.
        is_tally = len(rows) <= _MOST_ROWS_A_COUNT * len(cases) and _classes_mix(cases, patterns)
        effects = ones if is_tally and np.median(cases.weights) >= 1 else _kish(rows)
    return Evidence(cases, effects, by_chance)


def _classes_mix(cases: Rows, patterns: Ints) -> bool:
    """Rows that recur by chance recur with other classes too, which a copy never does."""
    is_shared = np.bincount(patterns)[patterns] > 1
    is_rarer = cases.classes != np.bincount(cases.classes).argmax()
    return bool(2 * is_shared[is_rarer].sum() > is_rarer.sum())


def _kish(rows: Rows) -> Floats:
    """Kish's design effect, with each row as one draw, times the mean weight."""
    largest = rows.weights.max()
    shares = rows.weights / largest
    return largest * _ratio_by_class(rows, shares**2, shares)


def _common_factors(cases: Rows) -> Floats:
    """A class of which one case in ten was kept has only multiples of ten."""
    by_class = (cases.weights[cases.classes == c].astype(np.int64) for c in range(cases.n_classes))
    factors = [np.gcd.reduce(each) if len(each) >= _CASES_FOR_A_UNIT else 1 for each in by_class]
    return np.array(factors, np.float64)


def _from_residuals(cases: Rows, patterns: Ints) -> Floats:
    """Rao and Scott's design effect: the variance of the score, over what counts would give it.

    Equal rows form a cluster. Where they are copies their residuals add up, and where they are
    cases of their own those cancel. Rows that are easy to predict hardly matter either way.
    """
    k, largest = cases.n_classes, cases.weights.max()
    shares = cases.weights / largest
    residuals = np.eye(k)[cases.classes] - _naive_chances(cases)
    scores = shares[:, None] * residuals
    of_cluster = np.column_stack([np.bincount(patterns, each) for each in scores.T])[patterns]
    effects = largest * _ratio_by_class(
        cases, (scores * of_cluster).sum(axis=1), (scores * residuals).sum(axis=1)
    )
    effects = np.minimum(effects, _kish(cases))  # which it is for copies, but for noise
    if not cases.has_whole_weights:
        lightest = np.full(k, largest)
        np.minimum.at(lightest, cases.classes, cases.weights)
        return np.where(np.bincount(cases.classes, minlength=k), np.maximum(effects, lightest), 1)
    units = _common_factors(cases)
    beyond_units = np.maximum(effects / units, 1)
    recurring = (np.bincount(patterns, cases.weights / units[cases.classes]) > 1).sum()
    # Naive Bayes is no true model, so rows that are alike by chance show some effect too.
    some_mix = (np.bincount(patterns) > 1).sum() > _FEW_MIXED * recurring
    least = _LEAST_EFFECT_IF_MIXED if some_mix else _LEAST_EFFECT
    is_sizeable = np.bincount(cases.classes, minlength=k) >= _CASES_FOR_A_UNIT
    if recurring < _CASES_FOR_A_UNIT or beyond_units[is_sizeable].max(initial=1) < least:
        return units
    return units * beyond_units


def _are_ignorable(cases: Rows) -> bool:
    """Whether, within each class, the weights are unrelated to every column.

    They are then only noise, and a fit does better without them. It is an analysis of variance.
    """
    k, weights = cases.n_classes, cases.weights / cases.weights.max()
    means = _ratio_by_class(cases, weights, np.ones(len(cases)))
    deviations = weights - means[cases.classes]
    variances = _ratio_by_class(cases, deviations**2, np.ones(len(cases)))
    varies = variances > 1e-12 * means**2
    standard = deviations / np.sqrt(np.where(varies, variances, np.inf))[cases.classes]
    for codes, size in zip(cases.codes.T, cases.sizes, strict=True):
        for groups in (codes.astype(np.intp), codes.astype(np.intp) * _BROAD_GROUPS // size):
            cells = groups * k + cases.classes
            rows, sums = np.bincount(cells), np.bincount(cells, standard)
            freedom = np.count_nonzero(sums) - varies.sum()
            excess = (sums**2 / np.maximum(rows, 1)).sum() - freedom
            if freedom > 0 and excess > _LEAST_RELATION * (np.sqrt(2 * freedom) + 1):
                return False
    return True


def _naive_chances(cases: Rows) -> Floats:
    """By naive Bayes on the distinct rows, tempered since columns repeat each other."""
    k = cases.n_classes
    by_class = np.bincount(cases.classes, minlength=k) + 0.5
    scores = np.zeros((len(cases), k))
    for codes, size in zip(cases.codes.T, cases.sizes, strict=True):
        counts = np.bincount(codes * np.intp(k) + cases.classes, minlength=size * k).reshape(-1, k)
        smoothed = counts / by_class + k / by_class.sum()
        scores += np.log(smoothed).take(codes, axis=0)
    return probabilities(scores / 2 + np.log(by_class))


def _ratio_by_class(rows: Rows, above: Floats, below: Floats) -> Floats:
    tops, bottoms = (np.bincount(rows.classes, each, rows.n_classes) for each in (above, below))
    return np.divide(tops, bottoms, out=np.ones(rows.n_classes), where=bottoms > 0)
