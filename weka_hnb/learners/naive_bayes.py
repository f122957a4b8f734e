"""Naive Bayes with Laplace estimates, alone and as the start of other learners."""

import numpy as np

from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import given_class, log_prior
from weka_hnb.extend import Frequencies, FromCounts, Tables
from weka_hnb.forms import Lookups, Product


class NaiveBayesLearner(FromCounts):
    name = "nb"
    uses_pairs = False

    def tables(self, counts: Frequencies) -> Tables:
        return Tables(counts.prior(), counts.given_class())


def naive_lookups(counts: Counts) -> Lookups:
    return Lookups.without_parents(counts.layout, np.log(given_class(counts)))


def naive_product(counts: Counts) -> Product:
    return Product(log_prior(counts), (naive_lookups(counts),))
