"""The scikit-learn classifiers that tuned-hnb is compared with."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import ThreadpoolController

_ADDED_PROBABILITY = 1e-4
_POOLS = ThreadpoolController()


class Boosting(ClassifierMixin, BaseEstimator):
    """Gradient boosting, held back enough for small data sets, on one thread."""

    def fit(self, rows: Any, classes: Any) -> "Boosting":
        self.ever_known_ = ~np.isnan(rows).all(axis=0)
        self.trees_ = HistGradientBoostingClassifier(
            max_leaf_nodes=15, min_samples_leaf=10, l2_regularization=1, random_state=0
        )
        with _POOLS.limit(limits=1):
            self.classes_ = self.trees_.fit(rows[:, self.ever_known_], classes).classes_
        return self

    def predict_proba(self, rows: Any) -> Any:
        with _POOLS.limit(limits=1):
            raised = self.trees_.predict_proba(rows[:, self.ever_known_]) + _ADDED_PROBABILITY
        return raised / raised.sum(axis=1, keepdims=True)

    def predict(self, rows: Any) -> Any:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]


def peers() -> dict[str, Any]:
    one_hot = OneHotEncoder(handle_unknown="ignore")
    return {
        "random forest": RandomForestClassifier(random_state=0),
        "logistic regression": make_pipeline(one_hot, LogisticRegression(max_iter=1000)),
        "boosting": Boosting(),
    }
