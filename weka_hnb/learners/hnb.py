"""Hidden naive Bayes (Zhang, Jiang and Su, 2005)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_hnb.arrays import Floats
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import given_class, log_prior, overwrite_with_conditionals
from weka_hnb.counts.information import mutual_information, weka_information
from weka_hnb.forms import Form, Mixtures, Product
from weka_hnb.forms.fitted import Structure
from weka_hnb.learners.learner import CountLearner

_LEAST_INFORMATION = 1e-12


@dataclass(frozen=True, kw_only=True)
class HNB(CountLearner):
    name = "hnb"
    uses_pairs = True

    smoothing: Literal["laplace", "weka"] = "laplace"

    def learn_counts(self, counts: Counts) -> tuple[Form, Structure]:
        sizes = counts.layout.sizes
        if self.smoothing == "weka":
            weights = parent_weights(weka_information(counts), least=0.0)
            prior, pseudo = log_prior(counts, 1 / len(counts.classes)), 1 / sizes
        else:
            weights = parent_weights(mutual_information(counts))
            prior, pseudo = log_prior(counts), None
        weighted, alone = (
            overwrite_with_conditionals(counts, weights, pseudo),
            given_class(counts, pseudo),
        )
        mixtures = Mixtures(sizes, weights, weighted, alone, exponents=np.ones(len(sizes)))
        return Product(prior, (mixtures,)), {"parent_weights": weights}


def parent_weights(information: Floats, least: float = _LEAST_INFORMATION) -> Floats:
    """Each row scaled to sum to 1, or zero where the attribute depends on no other."""
    totals = information.sum(axis=1, keepdims=True)
    return information / np.where(totals > least, totals, np.inf)
