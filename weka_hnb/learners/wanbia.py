"""Naive Bayes with exponents of the greatest conditional likelihood (WANBIA-CLL).

N. A. Zaidi, J. Cerquides, M. J. Carman and G. I. Webb (2013). Alleviating naive Bayes attribute
independence assumption by attribute weighting. Journal of Machine Learning Research 14, 1947-1988.
"""

import numpy as np

from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.threads import one_blas_thread
from weka_hnb.extend import Frequencies, FromRows, Tables
from weka_hnb.learners.estimates import indicators


class WANBIALearner(FromRows):
    """A class scores P(c) times each P(a_i | c) to the power w_i, which lies between 0 and 1."""

    name = "wanbia"
    uses_pairs = False

    def tables(self, counts: Frequencies, codes: Codes, classes: Ints, weights: Floats) -> Tables:
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        prior = counts.prior(1 / len(counts.classes))
        given = counts.given_class(1 / counts.sizes)
        codes, classes, weights = counts.distinct_rows()
        if not codes.size:
            return Tables(prior, given)
        shares, actual = weights / weights.sum(), (np.arange(len(classes)), classes)
        logs = np.log(np.concatenate(given))
        firsts = counts.sizes.cumsum() - counts.sizes
        has_value = indicators(codes, counts.sizes)

        def log_loss(exponents: Floats) -> tuple[float, Floats]:
            scores = np.log(prior) + has_value @ (exponents.repeat(counts.sizes)[:, None] * logs)
            log_posteriors = log_softmax(scores, axis=1)
            errors = np.exp(log_posteriors)
            errors[actual] -= 1
            by_value = (has_value.T @ (shares[:, None] * errors) * logs).sum(axis=1)
            return -shares @ log_posteriors[actual], np.add.reduceat(by_value, firsts)

        with one_blas_thread():
            best = minimize(log_loss, np.ones(len(firsts)), jac=True, bounds=[(0, 1)] * len(firsts))
        return Tables(prior, given, weights=best.x)
