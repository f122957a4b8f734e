"""The selective Bayesian classifier (Langley and Sage, 1994)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_hnb.arrays import TIE, Floats, Ints, first_best
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import log_prior
from weka_hnb.counts.rows import Rows
from weka_hnb.forms import Form, Product
from weka_hnb.forms.fitted import Structure
from weka_hnb.kernels.compiled import Kernel
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.learners.naive_bayes import naive_lookups


@dataclass(frozen=True, kw_only=True)
class SBCLearner(BayesLearner):
    name = "sbc"

    # Langley and Sage stop only when every further attribute would make accuracy worse.
    stop: Literal["no-better", "worse"] = "no-better"

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        prior, lookups = log_prior(counts), naive_lookups(counts)
        cells, table = lookups.cells(rows.codes), lookups.log_values
        scores = np.tile(prior, (len(rows), 1))
        right = counts.classes[first_best(prior[None])[0]]
        rounding = 1e-12 * counts.classes.sum()
        subset: list[int] = []
        while True:
            best = None
            right -= 2 * rounding if self.stop == "worse" else 0
            for i in range(len(cells)):
                if i not in subset:
                    with_i = _weight_right(scores, table, cells[i], rows.classes, rows.weights)
                    if with_i > right + rounding:
                        best, right = i, with_i
            if best is None:
                break
            subset.append(best)
            scores += table[cells[best]]
        owners = np.repeat(np.arange(len(cells)), rows.sizes + 1)
        table[~np.isin(owners, subset)] = 0
        return Product(prior, (lookups,)), {"subset": np.array(subset, np.int64)}


@Kernel
def _weight_right(
    scores: Floats, table: Floats, cells: Ints, classes: Ints, weights: Floats
) -> float:
    """The weight of the rows that are classified rightly once one attribute's terms are added."""
    right = 0.0
    for r in range(len(classes)):
        cell, actual = np.uint64(cells[r]), classes[r]
        own = scores[r, np.uint64(actual)] + table[cell, np.uint64(actual)]
        rivals = 0
        for c in range(scores.shape[1]):
            rivals += scores[r, c] + table[cell, c] > own + (-TIE if c < actual else TIE)
        right += weights[r] if rivals == 0 else 0.0
    return right
