"""Weightily averaged one-dependence estimators.

L. Jiang and H. Zhang (2006). Weightily averaged one-dependence estimators. Ninth Pacific Rim
International Conference on Artificial Intelligence, 970-974.
"""

import numpy as np

from weka_hnb.extend import Frequencies, FromCounts, Tables, WeightedAverage

_LEAST_INFORMATION = 1e-6  # in all; below it, as in Weka, the members weigh the same


class WAODELearner(FromCounts):
    """Each attribute in turn is the parent of all the others, and weighs I(A; C)."""

    name = "waode"

    def tables(self, counts: Frequencies) -> WeightedAverage:
        classes, attributes = len(counts.classes), len(counts.sizes)

        def member(root: int) -> Tables:
            parents = np.full(attributes, root)
            parents[root] = -1
            # With these, the prior times the root's table is the m-estimate of P(a_root, c).
            pseudo = 1 / counts.sizes
            pseudo[root] /= classes
            return Tables(counts.prior(1 / classes), counts.given_parent(parents, pseudo))

        information = np.maximum(counts.class_information(), 0)
        weights = information if information.sum() > _LEAST_INFORMATION else 1.0
        return WeightedAverage(map(member, range(attributes)), weights)
