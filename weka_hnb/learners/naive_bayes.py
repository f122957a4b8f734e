"""Naive Bayes: plain, selective and boosted."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core import lanes
from weka_hnb.core.arrays import TIE, Floats, Ints, first_best
from weka_hnb.core.compiled import Kernel
from weka_hnb.extend import Frequencies, FromCounts, Tables
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import log_prior, naive_lookups, naive_product
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.scoring.fitted import Structure
from weka_hnb.scoring.shapes import Form, Product, Vote
from weka_hnb.table.codes import Rows

# Weka takes an error this close to 0 or to one half for exactly that.
_CLOSE = 1e-6


class NaiveBayesLearner(FromCounts):
    name = "nb"
    uses_pairs = False

    def tables(self, counts: Frequencies) -> Tables:
        return Tables(counts.prior(), counts.given_class())


@dataclass(frozen=True, kw_only=True)
class SBCLearner(BayesLearner):
    name = "sbc"

    # Langley and Sage stop only when every further attribute would make accuracy worse.
    stop: Literal["no-better", "worse"] = "no-better"

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        prior, lookups = log_prior(counts), naive_lookups(counts)
        cells, table = lookups.cells(rows.codes).astype(np.uint32, order="C"), lookups.log_values
        scores = np.tile(prior, (len(rows), 1))
        right = counts.classes[first_best(prior[None])[0]]
        rounding = 1e-12 * counts.classes.sum()
        subset: list[int] = []
        while True:
            best = None
            right -= 2 * rounding if self.stop == "worse" else 0
            for i in range(len(cells)):
                if i not in subset:
                    wrong = _misclassified(scores, table, cells[i].reshape(-1, 1), rows.classes)
                    with_i = (rows.weights * ~wrong).sum()
                    if with_i > right + rounding:
                        best, right = i, with_i
            if best is None:
                break
            subset.append(best)
            scores += table[cells[best]]
        owners = np.repeat(np.arange(len(cells)), rows.sizes + 1)
        table[~np.isin(owners, subset)] = 0
        return Product(prior, (lookups,)), Structure(subset=np.array(subset, np.int64))


@dataclass(frozen=True, kw_only=True)
class BoostedNBLearner(BayesLearner):
    name = "boosted-nb"

    rounds: int = field(default=10, metadata={"least": 1})

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        first = naive_product(counts)
        cells = np.ascontiguousarray(naive_lookups(counts).cells(rows.codes).T, np.uint32)
        weights, total = rows.weights, rows.weights.sum()
        members: list[Product] = []
        errors: list[float] = []
        while total > 0:
            prior, lookups = log_prior(counts), naive_lookups(counts)
            wrong = _misclassified(prior[None], lookups.log_values, cells, rows.classes)
            error = weights[wrong].sum() / total
            if not _CLOSE <= error <= 0.5 - _CLOSE:
                break
            members.append(Product(prior, (lookups,)))
            errors.append(error)
            if len(members) == self.rounds:
                break
            weights = np.where(wrong, weights * ((1 - error) / error), weights)
            weights *= total / weights.sum()
            counts = Counts.of(replace(rows, weights=weights), pairs=False)
        kept = np.array(errors)
        votes = np.log((1 - kept) / kept)
        form = Vote(tuple(members), votes) if len(members) > 1 else first
        return form, Structure(round_errors=kept, round_votes=votes)


@Kernel
def _misclassified(
    starts: Floats, terms: Floats, cells: NDArray[np.uint32], classes: Ints
) -> NDArray[np.bool_]:
    """A row scores its start, or the one for all rows, plus the terms that its cells select."""
    k, flat, table = starts.shape[1], starts.ravel(), terms.ravel()
    wrong, scores = np.empty(len(cells), np.bool_), np.empty(k)
    for r in range(len(cells)):
        for c in range(0, k, lanes.WIDTH):
            sums = lanes.load(flat, min(r, len(starts) - 1) * k + c, k - c)
            for i in range(cells.shape[1]):
                sums = sums + lanes.load(table, cells[r, i] * k + c, k - c)
            lanes.store(scores, c, k - c, sums)
        actual, rivals = classes[r], 0
        for c in range(k):
            rivals += scores[c] > scores[np.uint64(actual)] + (-TIE if c < actual else TIE)
        wrong[r] = rivals > 0
    return wrong
