"""How much evidence weighted or repeated rows hold.

Equal rows are merged first, so a weight of 2 is exactly a repeated row. A merged weight may count
cases that happen to be alike, or it may come from sampling, balancing or copying. The latter says
how much a row matters, but adds no evidence. Each class's weights are then divided by their design
effect, and the constant of the fit is corrected for that, as in a case-control study.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints, probabilities
from weka_hnb.learners.counts import Counts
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
    # The cases that recur by chance: all in a table of a few columns of labels, or in other tables
    # a few, such as a row of zeros. The equal rows of any other case are likely copies.
    common: NDArray[np.bool_]

    @property
    def are_counts(self) -> bool:
        return bool((self.design_effects == 1).all())

    @property
    def observations(self) -> Rows:
        """The cases, with weights that say how many observations each amounts to."""
        cases = self.cases
        weights = cases.weights / self.design_effects[cases.classes]
        if not (self.are_counts or self.common.all()):
            rare = replace(cases, weights=weights).take(np.flatnonzero(~self.common))
            if _are_ignorable(rare):
                means = _ratio_by_class(rare, rare.weights, np.ones(len(rare)))
                weights = np.where(self.common, weights / means[cases.classes], 1)
        return replace(cases, weights=weights)

    def observed(self, rows: Rows) -> Floats:
        """The same weights, shared among the ``rows`` that were merged into the cases."""
        if self.are_counts:
            return rows.weights
        keys = self.cases.keys()
        order = np.argsort(keys)
        # A row of no weight may have no case, and then gets any.
        cases = order.take(np.searchsorted(keys, rows.keys(), sorter=order), mode="clip")
        return rows.weights * (self.observations.weights / self.cases.weights)[cases]


def evidence_of(rows: Rows, weights_are: WeightsAre | None = None) -> Evidence:
    cases, ones = rows.distinct(), np.ones(rows.n_classes)
    if (cases.weights == 1).all():
        return Evidence(cases, ones, np.zeros(len(cases), bool))
    patterns = cases.patterns()
    is_shared = np.bincount(patterns)[patterns] > 1  # with another class, as a copy never is
    is_dense = _classes_mix(cases, is_shared)
    if is_dense or len(cases) < _CASES_TO_JUDGE:
        common = np.ones(len(cases), bool)
    else:
        common = is_shared | _are_expected(cases)
    if weights_are == "counts":
        effects = ones
    elif weights_are == "sampling":
        effects = _kish(rows)
    elif not common.all():
        effects = _from_residuals(cases, common, patterns)
    elif cases.has_whole_weights:
        effects = _common_factors(cases)
    else:
        # Counts that are not whole are believed only of a table with one row for each.
        is_tally = len(rows) <= _MOST_ROWS_A_COUNT * len(cases) and is_dense
        effects = ones if is_tally and np.median(cases.weights) >= 1 else _kish(rows)
    return Evidence(cases, effects, common)


def _classes_mix(cases: Rows, is_shared: NDArray[np.bool_]) -> bool:
    """Whether most cases of the rarer classes have the values of a case of another class."""
    is_rarer = cases.classes != np.bincount(cases.classes).argmax()
    return bool(2 * is_shared[is_rarer].sum() > is_rarer.sum())


def _are_expected(cases: Rows) -> NDArray[np.bool_]:
    """Whether independent columns would give a case, or it has each column's commonest value."""
    shares = cases.weights / cases.weights.sum()
    expected = np.full(len(cases), float(len(cases)))
    is_modal = np.ones(len(cases), bool)
    for codes in cases.codes.T:
        expected *= np.bincount(codes, shares)[codes]
        is_modal &= codes == np.bincount(codes).argmax()
    return (expected > 1) | is_modal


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


def _from_residuals(cases: Rows, common: NDArray[np.bool_], patterns: Ints) -> Floats:
    """Rao and Scott's design effect: the variance of the score, over what counts would give it.

    Equal rows form a cluster, in which residuals add up. Rows that are easy to predict hardly
    matter. Common cases are left out, since their size would magnify the model's own errors.
    """
    k, largest = cases.n_classes, cases.weights.max()
    rare = replace(cases, weights=np.where(common, 0, cases.weights))
    shares = rare.weights / largest
    variances = shares * np.square(np.eye(k)[cases.classes] - _naive_chances(cases)).sum(axis=1)
    effects = np.minimum(
        _ratio_by_class(cases, cases.weights * variances, variances),
        _kish(rare),  # the same, but for noise
    )
    effects[np.bincount(cases.classes, shares, k) == 0] = 0  # nothing to judge by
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
            rows = np.bincount(cells)
            sums = np.bincount(cells, standard)
            freedom = np.count_nonzero(sums) - varies.sum()
            excess = (sums**2 / np.maximum(rows, 1)).sum() - freedom
            if freedom > 0 and excess > _LEAST_RELATION * (np.sqrt(2 * freedom) + 1):
                return False
    return True


def _naive_chances(cases: Rows) -> Floats:
    """By naive Bayes on the distinct rows, tempered since columns repeat each other."""
    counts = Counts.of(replace(cases, weights=np.ones(len(cases))), pairs=False)
    by_class = counts.classes + 0.5
    logs = np.log(counts.singles / by_class + cases.n_classes / by_class.sum())
    scores = sum(logs[span][cases.codes[:, at]] for at, span in enumerate(counts.layout.spans))
    return probabilities(scores / 2 + np.log(by_class))


def _ratio_by_class(rows: Rows, above: Floats, below: Floats) -> Floats:
    tops, bottoms = (np.bincount(rows.classes, each, rows.n_classes) for each in (above, below))
    return np.divide(tops, bottoms, out=np.ones(rows.n_classes), where=bottoms > 0)
