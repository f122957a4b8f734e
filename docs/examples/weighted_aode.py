"""Weighted averaged one-dependence estimators.

L. Jiang and H. Zhang (2006). Weightily averaged one-dependence estimators. Ninth Pacific Rim
International Conference on Artificial Intelligence, 970-974.
"""

import numpy as np

from weka_hnb.extend import Frequencies, FromCounts, Tables, WeightedAverage


class WeightedAODE(FromCounts):
    """Each attribute in turn is the parent of all the others, and weighs by its relevance."""

    def tables(self, counts: Frequencies) -> WeightedAverage:
        classes, attributes = len(counts.classes), len(counts.sizes)
        members = []
        for root in range(attributes):
            parents = np.full(attributes, root)
            parents[root] = -1
            # With these, the prior times the root's table is the m-estimate of P(a_root, c).
            pseudo = 1 / counts.sizes
            pseudo[root] /= classes
            members.append(Tables(counts.prior(1 / classes), counts.given_parent(parents, pseudo)))
        information = np.maximum(counts.class_information(), 0)
        return WeightedAverage(members, information if information.sum() > 1e-6 else 1.0)
