"""Averaged two-dependence estimators.

G. I. Webb, J. R. Boughton, F. Zheng, K. M. Ting and H. Salem (2012). Learning by extrapolation from
marginal to full-multivariate probability distributions: decreasingly naive Bayesian
classification. Machine Learning 86(2), 233-272.
"""

from dataclasses import dataclass
from itertools import chain, combinations, starmap

import numpy as np

from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.extend import Frequencies, FromRows, Tables, WeightedAverage
from weka_hnb.learners.estimates import Smoothing, pseudo_count

# Tables hold no zeros. These rule a member out, and let naive Bayes speak only if all are.
_RULED_OUT, _LAST_RESORT = 1e-300, 1e-150


@dataclass(frozen=True, kw_only=True)
class A2DELearner(FromRows):
    """The mean, over each pair i, j, of P(c, a_i, a_j) times every other P(a_k | a_i, a_j, c)."""

    name = "a2de"

    smoothing: Smoothing = "m-estimate"

    def tables(
        self, counts: Frequencies, codes: Codes, classes: Ints, weights: Floats
    ) -> WeightedAverage:
        sizes, k = counts.sizes, len(counts.classes)
        usual = pseudo_count(self.smoothing, sizes)

        def member(i: int, j: int) -> Tables:
            parents = np.tile([i, j], (len(sizes), 1))
            parents[i], parents[j] = (-1, -1), (i, -1)
            # With these, P(c) P(a_i | c) P(a_j | a_i, c) is the estimate of P(c, a_i, a_j).
            added = pseudo_count(self.smoothing, k * sizes[i] * sizes[j])
            pseudo = np.full(len(sizes), usual)
            pseudo[i], pseudo[j] = added * sizes[j], added
            given = counts.given_parents(parents, pseudo)
            given[j][counts.pair(i, j).sum(axis=-1) == 0] = _RULED_OUT
            return Tables(counts.prior(added * sizes[i] * sizes[j]), given)

        prior = counts.prior(pseudo_count(self.smoothing, k))
        naive = Tables(_LAST_RESORT * prior, counts.given_class(usual))
        return WeightedAverage(chain([naive], starmap(member, combinations(range(len(sizes)), 2))))

    def table_mb(self, sizes: Ints, n_classes: int) -> float:
        """Each three attributes have three tables, with a place for a gap on every axis."""
        places = sizes + 1.0
        cells = (places.sum() ** 3 - 3 * places.sum() * (places**2).sum()) / 2 + (places**3).sum()
        return float(cells * n_classes * 8 / 2**20) + super().table_mb(sizes, n_classes)
