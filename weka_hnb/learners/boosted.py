"""Naive Bayes boosted by AdaBoost.M1 with reweighting (Freund and Schapire, 1996)."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import TIE, Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import log_prior
from weka_hnb.counts.rows import Rows
from weka_hnb.forms import Form, Product, Vote
from weka_hnb.forms.fitted import Structure
from weka_hnb.kernels import lanes
from weka_hnb.kernels.compiled import Kernel
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.learners.naive_bayes import naive_lookups, naive_product

# Weka takes an error this close to 0 or to one half for exactly that.
_CLOSE = 1e-6


@dataclass(frozen=True, kw_only=True)
class BoostedNBLearner(BayesLearner):
    name = "boosted-nb"

    rounds: int = field(default=10, metadata={"least": 1})

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        first = naive_product(counts)
        cells = np.ascontiguousarray(naive_lookups(counts).cells(rows.codes).T, np.uint32)
        values = counts.layout.after_gaps
        weights, total = rows.weights, rows.weights.sum()
        members: list[Product] = []
        errors: list[float] = []
        while total > 0:
            prior, lookups = log_prior(counts), naive_lookups(counts)
            wrong = _misclassified(cells, lookups.log_values.ravel(), prior, rows.classes)
            error = weights[wrong].sum() / total
            if not _CLOSE <= error <= 0.5 - _CLOSE:
                break
            members.append(Product(prior, (lookups,)))
            errors.append(error)
            if len(members) == self.rounds:
                break
            weights = np.where(wrong, weights * ((1 - error) / error), weights)
            weights *= total / weights.sum()
            singles = np.zeros_like(lookups.log_values)
            _add_rows(singles, cells, rows.classes, weights)
            classes = np.bincount(rows.classes, weights, rows.n_classes).astype(np.float64)
            counts = replace(counts, classes=classes, singles=singles[values], whole=False)
        kept = np.array(errors)
        votes = np.log((1 - kept) / kept)
        form = Vote(tuple(members), votes) if len(members) > 1 else first
        return form, {"round_errors": kept, "round_votes": votes}


@Kernel
def _add_rows(singles: Floats, cells: NDArray[np.uint32], classes: Ints, weights: Floats) -> None:
    for r in range(len(cells)):
        actual, weight = np.uint64(classes[r]), weights[r]
        for i in range(cells.shape[1]):
            singles[cells[r, i], actual] += weight


@Kernel
def _misclassified(
    cells: NDArray[np.uint32], table: Floats, prior: Floats, classes: Ints
) -> NDArray[np.bool_]:
    k = len(prior)
    wrong = np.empty(len(cells), np.bool_)
    scores = np.empty(k)
    for r in range(len(cells)):
        for c in range(0, k, lanes.WIDTH):
            sums = lanes.load(prior, c, k - c)
            for i in range(cells.shape[1]):
                sums = sums + lanes.load(table, cells[r, i] * k + c, k - c)
            lanes.store(scores, c, k - c, sums)
        actual, rivals = classes[r], 0
        for c in range(k):
            rivals += scores[c] > scores[np.uint64(actual)] + (-TIE if c < actual else TIE)
        wrong[r] = rivals > 0
    return wrong
