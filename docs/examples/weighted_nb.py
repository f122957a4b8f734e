"""Naive Bayes with correlation-based feature weighting.

L. Jiang, L. Zhang, C. Li and J. Wu (2019). A correlation-based feature weighting filter for
naive Bayes. IEEE Transactions on Knowledge and Data Engineering 31(2), 201-213.
"""

from dataclasses import dataclass

import numpy as np

from weka_hnb.extend import Frequencies, FromCounts, Tables


@dataclass(frozen=True)
class WeightedNB(FromCounts):
    """An attribute weighs more if it tells of the class, and less if it repeats the others."""

    redundancy: bool = True  # False weighs by relevance alone, for an ablation

    def tables(self, counts: Frequencies) -> Tables:
        merit = against_mean(counts.class_information())
        if self.redundancy:
            merit -= against_mean(counts.information(given_class=False).sum(axis=1))
        weights = 1 / (1 + np.exp(-merit))
        prior = counts.prior(1 / len(counts.classes))
        return Tables(prior, counts.given_class(1 / counts.sizes), weights=weights)


def against_mean(information: np.ndarray) -> np.ndarray:
    """Each attribute's information as a multiple of the mean, unless that is zero."""
    return information / information.mean() if information.sum() > 1e-12 else 0 * information
