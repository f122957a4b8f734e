"""Naive Bayes with correlation-based feature weighting.

L. Jiang, L. Zhang, C. Li and J. Wu (2019). A correlation-based feature weighting filter for
naive Bayes. IEEE Transactions on Knowledge and Data Engineering 31(2), 201-213.
"""

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.extend import Frequencies, FromCounts, Tables


class CFWLearner(FromCounts):
    """An attribute weighs more if it tells of the class, and less if it repeats the others."""

    name = "cfw"

    def tables(self, counts: Frequencies) -> Tables:
        relevance = _against_mean(counts.class_information())
        redundancy = _against_mean(counts.information(given_class=False).sum(axis=1))
        weights = (1 + np.tanh((relevance - redundancy) / 2)) / 2  # the logistic function
        prior = counts.prior(1 / len(counts.classes))
        return Tables(prior, counts.given_class(1 / counts.sizes), weights=weights)


def _against_mean(information: Floats) -> Floats:
    """Each attribute's information as a multiple of the mean, unless that is zero."""
    return information / information.mean() if information.sum() > 1e-12 else 0 * information
