"""Hidden naive Bayes (Zhang, Jiang and Su, 2005)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.extend import Frequencies, FromCounts, Tables
from weka_hnb.learners.estimates import weka_information

_LEAST_INFORMATION = 1e-12


@dataclass(frozen=True, kw_only=True)
class HNBLearner(FromCounts):
    name = "hnb"

    smoothing: Literal["laplace", "weka"] = "laplace"

    def tables(self, counts: Frequencies) -> Tables:
        if self.smoothing == "laplace":
            weights = parent_weights(counts.information())
            return Tables(counts.prior(), counts.given_hidden_parent(weights))
        # Weka's rounding of the information is no part of what other learners are offered.
        weights = parent_weights(weka_information(counts._counts), least=0.0)
        prior = counts.prior(1 / len(counts.classes))
        return Tables(prior, counts.given_hidden_parent(weights, 1 / counts.sizes))


def parent_weights(information: Floats, least: float = _LEAST_INFORMATION) -> Floats:
    """Each row scaled to sum to 1, or zero where the attribute depends on no other."""
    totals = information.sum(axis=1, keepdims=True)
    return information / np.where(totals > least, totals, np.inf)
