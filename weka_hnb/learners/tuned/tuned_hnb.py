"""The learner: which terms it offers, and how their coefficients become a model."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import log_prior
from weka_hnb.counts.information import mutual_information
from weka_hnb.counts.rows import Rows
from weka_hnb.forms import Form, Lookups, Mixtures, Product
from weka_hnb.forms.fitted import Structure
from weka_hnb.learners.descent import minimise
from weka_hnb.learners.hnb import parent_weights
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.learners.tuned.neighbours import Neighbours, looks_ordered
from weka_hnb.learners.tuned.objective import HIDDEN, NAIVE, Coefficients, Objective, Penalty, Terms
from weka_hnb.learners.tuned.sample import Draw, draw_sample
from weka_hnb.learners.tuned.view import View

_VIEWS = 2
_MOST_CELLS = 1 << 21  # sampled rows x attributes x classes
_ROWS_ALWAYS_ALLOWED = 500
_ROWS_A_CLASS = 20
_MOST_STRETCH = 4  # times _MOST_CELLS, to come nearer to _ROWS_A_CLASS
_TOLERANCE = 1e-5
_MOST_STEPS = 60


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
        prior, ordered = log_prior(counts, 1 / k), looks_ordered(counts)
        weights = parent_weights(mutual_information(counts))
        smooth = View(
            replace(counts, pairs=counts.pairs.copy()),
            Neighbours.of(layout, ordered, recipe.count_width),
            recipe.smooth_strength,
            recipe.class_strength,
        )
        sharp = View(counts, Neighbours.of(layout, ordered, 0), recipe.sharp_strength, None)
        views = (sharp, smooth)

        sample = draw_sample(rows, _most_rows(len(layout), k))
        objective = Objective(
            _terms(views, replace(sample, own=sample.own * recipe.leaves_out), weights),
            sample.rows,
            prior + np.log(sample.rates),  # the odds of the classes within the sample
            Neighbours.of(layout, ordered, recipe.correction_width),
            recipe.penalty,
        )
        found = objective.coefficients(minimise(objective, objective.size, _TOLERANCE, _MOST_STEPS))

        lookups = Lookups.without_parents(layout, _naive_table(views, found, layout.owners))
        mixtures = (
            Mixtures(layout.sizes, weights, view.into_weighted(weights), view.alone(), exponents)
            for view, exponents in zip(views, found.exponents[:, HIDDEN], strict=True)
        )
        biased = prior + found.biases
        return Product(biased - np.logaddexp.reduce(biased), (lookups, *mixtures)), {
            "parent_weights": weights,
            "exponents": np.ascontiguousarray(found.exponents.sum(axis=0).T),
            "ordered": np.flatnonzero(ordered),
        }


def _most_rows(attributes: int, classes: int) -> int:
    """The size of the sample, which bounds the time and memory that the coefficients take."""
    affordable = _MOST_CELLS // (max(1, attributes) * classes)
    for_many_classes = min(_ROWS_A_CLASS * classes, _MOST_STRETCH * affordable)
    return max(_ROWS_ALWAYS_ALLOWED, affordable, for_many_classes)


def _terms(views: tuple[View, ...], sample: Draw, weights: Floats) -> Terms:
    shape = (len(views), 2, len(weights), sample.rows.n_classes, len(sample.rows))
    terms = np.empty(shape, np.float32)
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
