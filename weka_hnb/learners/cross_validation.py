"""Fitting a learner on many folds of the same rows."""

from collections.abc import Sequence

import numpy as np

from weka_hnb.arrays import GAP, Floats, Ints, probabilities
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.information import ROUNDING, n_log_n_table
from weka_hnb.counts.rows import Rows
from weka_hnb.forms.fitted import Fitted
from weka_hnb.forms.mixtures import FACTORS_A_LOGARITHM
from weka_hnb.kernels.hnb_folds import FoldCounts
from weka_hnb.learners.hnb import HNBLearner, parent_weights
from weka_hnb.learners.learner import BayesLearner, CountLearner


def fold_fitter(learner: BayesLearner, rows: Rows) -> "FoldFitter | HNBFolds":
    """Its ``fit`` takes up to ``batch`` folds, and ``predict`` then scores their test rows."""
    is_plain = not rows.has_gaps and (rows.weights == 1).all()
    is_hnb = type(learner) is HNBLearner and learner.smoothing == "laplace"
    if is_hnb and is_plain and FoldCounts.can_hold(rows.classes, rows.sizes, rows.n_classes):
        return HNBFolds(rows)
    return FoldFitter(learner, rows)


class FoldFitter:
    """Counts all rows once and subtracts each test fold, wherever that is exact."""

    batch = 1

    def __init__(self, learner: BayesLearner, rows: Rows) -> None:
        learner.check_size(rows.sizes, rows.n_classes)
        self._learner, self._rows = learner, rows
        # Imputed values differ from fold to fold, and fractions leave a residue when subtracted.
        exact = rows.has_whole_weights and not (rows.has_gaps and learner.missing == "impute")
        self._counts = Counts.of(rows, learner.uses_pairs) if exact else None
        self._no_fill = np.full(len(rows.sizes), GAP, np.int16)

    def fit(self, tests: Sequence[Ints], trains: Sequence[Ints | None]) -> None:
        self._test, self._fitted = tests[0], self.fit_without(tests[0], trains[0])

    def predict(self) -> Floats:
        return probabilities(self._fitted.log_scores_of(self._rows.take(self._test)))

    def fit_without(self, test: Ints, train: Ints | None = None) -> Fitted:
        """A model for scoring the rows ``test``, fitted on the others, in the order ``train``."""
        learner, rows = self._learner, self._rows
        if self._counts is None:
            return learner.fit(self._training_rows(test, train))
        counts = self._counts.without(rows.take(test))
        if isinstance(learner, CountLearner):
            return Fitted(rows.sizes, self._no_fill, *learner.learn_counts(counts))
        learned = learner.learn(self._training_rows(test, train), counts)
        return Fitted(rows.sizes, self._no_fill, *learned)

    def _training_rows(self, test: Ints, train: Ints | None) -> Rows:
        everyone = np.arange(len(self._rows))
        return self._rows.take(np.delete(everyone, test) if train is None else train)


class HNBFolds:
    """The figures of ``FoldFitter(HNB(), rows)``, to the last bit, in under half the time."""

    def __init__(self, rows: Rows) -> None:
        self._all = FoldCounts(rows.codes, rows.classes, rows.sizes, rows.n_classes)
        self.batch = self._all.batch

    def fit(self, tests: Sequence[Ints], trains: Sequence[Ints | None]) -> None:
        self._tests, self._edges = np.concatenate(tests), np.cumsum([0, *map(len, tests)])
        self._counts = self._all.without(self._tests, self._edges)
        information = self._all.information(self._counts, n_log_n_table(), ROUNDING)
        self._weights = parent_weights(np.concatenate(information)).reshape(information.shape)
        smoothed = self._all.classes(self._counts) + 1
        self._log_priors = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))

    def predict(self) -> Floats:
        folds = self._counts, self._weights, self._tests, self._edges
        products = self._all.products(*folds, FACTORS_A_LOGARITHM)
        scores = np.log(products, out=products).sum(axis=0)
        scores += self._log_priors.repeat(np.diff(self._edges), axis=0)
        return probabilities(scores)
