"""Hidden naive Bayes whose terms have exponents, fitted on leave-one-out estimates."""

from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.descent import minimise
from weka_hnb.learners.estimates import indicators, log_prior, mutual_information
from weka_hnb.learners.hnb import parent_weights
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.learners.tuned_views import Draw, View, draw_sample, looks_ordered, neighbours
from weka_hnb.scoring.fitted import Structure
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.shapes import Form, Product
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import Rows

# Log terms less their mean over the classes, shape (views, 2, attributes, classes, rows). The
# second axis holds the naive term and then the hidden-parent term.
LogEstimates = Floats
NAIVE, HIDDEN = 0, 1

# A guess at the mean of p (1 - p). It shapes the path of the descent, but not where it ends.
_TYPICAL_VARIANCE = 0.1
_VIEWS = 2
_MOST_CELLS = 1 << 21  # sampled rows x attributes x classes
_ROWS_ALWAYS_ALLOWED = 500
_ROWS_A_CLASS = 20
_MOST_STRETCH = 4  # times _MOST_CELLS, to come nearer to _ROWS_A_CLASS
_TOLERANCE = 1e-5
_MOST_STEPS = 60


@dataclass(frozen=True)
class Penalty:
    """Gaussian priors: where the exponents start, and the deviation of each kind of departure."""

    centre: float = 0.15
    shared: float = 0.3  # of one term's exponent, for all attributes together
    attribute: float = 0.2  # of one attribute's exponent
    by_class: float = 0.2  # of one attribute's exponent for one class, in the naive terms
    bias: float = 0.5
    correction: float = 0.2


class Coefficients(NamedTuple):
    exponents: Floats  # (views, 2, attributes)
    by_class: Floats  # (views, attributes, classes), added to the exponents of the naive terms
    biases: Floats  # (classes,)
    corrections: Floats  # a table of single values


class Objective:
    """A function of one flat vector, whose zero is the centre of the penalty."""

    def __init__(
        self, terms: LogEstimates, rows: Rows, log_prior: Floats, near: Any, penalty: Penalty
    ) -> None:
        views, kinds, m, k, n = terms.shape
        self._terms = terms.reshape(views * kinds * m, k, n).swapaxes(0, 1)
        self._rows, self._log_prior, self._centre = rows, log_prior, penalty.centre
        self._actual = rows.classes, np.arange(n)
        self._has_value = indicators(rows.codes, rows.sizes)
        # Neighbours' corrections move together, and each has the same deviation beforehand.
        self._spread = (near / np.sqrt((near**2).sum(axis=1))[:, None]).tocsr()
        self._by_value, self._gathered = self._has_value.T, self._spread.T

        squares = np.einsum("vtmcr,vtmcr,r->vtm", terms, terms, rows.weights) / (2 * k)
        seen_nearby = self._gathered**2 @ (self._by_value @ rows.weights)[:, None]
        groups = (
            (penalty.shared, 3 * squares.sum(axis=2, keepdims=True)),
            (penalty.attribute, squares),
            (penalty.by_class, np.repeat(squares[:, NAIVE, :, None] / k, k, axis=2)),
            (penalty.bias, np.full(k, rows.weights.sum() / k)),
            (penalty.correction, np.repeat(seen_nearby / k, k, axis=1)),
        )
        self._shapes = [size.shape for _, size in groups]
        self._spans = list(pairwise(accumulate((size.size for _, size in groups), initial=0)))
        # Each entry is scaled so that the loss curves about alike in every direction.
        deviations = np.concatenate([np.full(size.size, sd) for sd, size in groups])
        curvatures = _TYPICAL_VARIANCE * np.concatenate([size.ravel() for _, size in groups])
        self._penalties = 1 / (1 + deviations**2 * curvatures)
        self._scales = deviations * np.sqrt(self._penalties)
        self.size = len(self._scales)

    def coefficients(self, point: Floats) -> Coefficients:
        scaled = point * self._scales
        shared, attribute, by_class, biases, corrections = (
            scaled[first:end].reshape(shape)
            for (first, end), shape in zip(self._spans, self._shapes, strict=True)
        )
        corrections = self._spread @ corrections
        return Coefficients(self._centre + shared + attribute, by_class, biases, corrections)

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        found, weights, k = self.coefficients(point), self._rows.weights, self._rows.n_classes
        exponents = np.repeat(found.exponents[..., None], k, axis=3)
        exponents[:, NAIVE] += found.by_class
        by_class = exponents.reshape(-1, k).T.copy()
        scores = (by_class[:, None] @ self._terms)[:, 0] + (self._has_value @ found.corrections).T
        scores += (self._log_prior + found.biases)[:, None]
        scores -= scores.max(axis=0)
        errors = np.exp(scores)
        totals = errors.sum(axis=0)
        loss = (weights * (np.log(totals) - scores[self._actual])).sum()
        errors *= weights / totals
        errors[self._actual] -= weights

        by_term = (self._terms @ errors[..., None])[..., 0]
        by_term = by_term.T.reshape(exponents.shape)
        by_attribute = by_term.sum(axis=3)
        slopes = (
            by_attribute.sum(axis=2),
            by_attribute,
            by_term[:, NAIVE],
            errors.sum(axis=1),
            self._gathered @ (self._by_value @ errors.T),
        )
        pull = self._penalties * point
        gradient = np.concatenate([slope.ravel() for slope in slopes]) * self._scales + pull
        return loss + (pull * point).sum() / 2, gradient


@dataclass(frozen=True)
class Recipe:
    """The constants of the method. They are no options: only its benchmark varies them."""

    sharp_strength: float = 2.0  # in rows, as are the next two
    smooth_strength: float = 20.0
    class_strength: float = 2.0
    count_width: float = 1.2  # in bins
    correction_width: float = 2.0
    leaves_out: bool = True
    penalty: Penalty = field(default_factory=Penalty)


@dataclass(frozen=True, kw_only=True)
class TunedHNBLearner(BayesLearner):
    name = "tuned-hnb"
    uses_pairs = True
    recipe: ClassVar[Recipe] = Recipe()

    def table_mb(self, sizes: Ints, n_classes: int) -> float:
        return _VIEWS * super().table_mb(sizes, n_classes)

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        recipe, layout, k = self.recipe, counts.layout, rows.n_classes
        prior = log_prior(counts, 1 / k)
        ordered = looks_ordered(counts)
        weights = parent_weights(mutual_information(counts))
        smooth = View(
            replace(counts, pairs=counts.pairs.copy()),
            neighbours(layout, ordered, recipe.count_width),
            recipe.smooth_strength,
            recipe.class_strength,
        )
        sharp = View(counts, neighbours(layout, ordered, 0), recipe.sharp_strength, None)
        views = (sharp, smooth)

        sample = draw_sample(rows, _most_rows(len(layout), k))
        objective = Objective(
            _terms(views, replace(sample, own=sample.own * recipe.leaves_out), weights),
            sample.rows,
            prior + np.log(sample.rates),  # the odds of the classes within the sample
            neighbours(layout, ordered, recipe.correction_width),
            recipe.penalty,
        )
        found = objective.coefficients(minimise(objective, objective.size, _TOLERANCE, _MOST_STEPS))

        lookups = Lookups.without_parents(layout, _naive_table(views, found, layout.owners))
        mixtures = (
            Mixtures(layout.sizes, weights, view.into_weighted(weights), view.alone(), exponents)
            for view, exponents in zip(views, found.exponents[:, HIDDEN], strict=True)
        )
        biased = prior + found.biases
        return Product(biased - np.logaddexp.reduce(biased), (lookups, *mixtures)), Structure(
            parent_weights=weights,
            exponents=np.ascontiguousarray(found.exponents.sum(axis=0).T),
            ordered=np.flatnonzero(ordered),
        )


def _most_rows(attributes: int, classes: int) -> int:
    """The size of the sample, which bounds the time and memory that the coefficients take."""
    affordable = _MOST_CELLS // (max(1, attributes) * classes)
    for_many_classes = min(_ROWS_A_CLASS * classes, _MOST_STRETCH * affordable)
    return max(_ROWS_ALWAYS_ALLOWED, affordable, for_many_classes)


def _terms(views: tuple[View, ...], sample: Draw, weights: Floats) -> LogEstimates:
    shape = (len(views), 2, len(weights), sample.rows.n_classes, len(sample.rows))
    terms = np.empty(shape)
    for place, view in enumerate(views):
        for kind, estimates in zip((NAIVE, HIDDEN), view.held_out(sample, weights), strict=True):
            logs = terms[place, kind]
            logs[:] = np.log(estimates, out=estimates).swapaxes(1, 2)
            logs -= logs.mean(axis=1, keepdims=True)
    return terms


def _naive_table(views: tuple[View, ...], found: Coefficients, owners: Ints) -> Floats:
    """All that depends on one value alone: the naive terms of each view, and the corrections."""
    table = found.corrections.copy()
    for view, exponents, by_class in zip(views, found.exponents, found.by_class, strict=True):
        logs = np.log(view.alone())
        logs -= logs.mean(axis=1, keepdims=True)
        table += (exponents[NAIVE, :, None] + by_class)[owners] * logs
    return table
