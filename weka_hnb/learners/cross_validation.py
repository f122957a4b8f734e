"""Fitting a learner on many folds of the same rows."""

import numpy as np

from weka_hnb.arrays import GAP, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.rows import Rows
from weka_hnb.forms.fitted import Fitted
from weka_hnb.learners.learner import BayesLearner, CountLearner


class FoldFitter:
    """Counts all rows once and subtracts each test fold, wherever that is exact."""

    def __init__(self, learner: BayesLearner, rows: Rows) -> None:
        learner.check_size(rows.sizes, rows.n_classes)
        self._learner, self._rows = learner, rows
        # Imputed values differ from fold to fold, and fractions leave a residue when subtracted.
        exact = rows.has_whole_weights and not (rows.has_gaps and learner.missing == "impute")
        self._counts = Counts.of(rows, learner.uses_pairs) if exact else None
        self._no_fill = np.full(len(rows.sizes), GAP, np.int16)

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
