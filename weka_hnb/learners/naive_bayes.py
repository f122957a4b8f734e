"""Naive Bayes with Laplace estimates."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import given_class, log_prior
from weka_hnb.forms import Form, Lookups, Product
from weka_hnb.forms.fitted import Structure
from weka_hnb.learners.learner import CountLearner


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(CountLearner):
    name = "nb"

    def learn_counts(self, counts: Counts) -> tuple[Form, Structure]:
        return naive_product(counts), {}


def naive_lookups(counts: Counts) -> Lookups:
    return Lookups.without_parents(counts.layout, np.log(given_class(counts)))


def naive_product(counts: Counts) -> Product:
    return Product(log_prior(counts), (naive_lookups(counts),))
