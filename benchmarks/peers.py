"""Other libraries' classifiers, as the benchmarks of quality use them."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import ThreadpoolController

_ADDED_PROBABILITY = 1e-4
_POOLS = ThreadpoolController()


class Boosting(ClassifierMixin, BaseEstimator):
    """Gradient boosting, held back enough for small data sets, on one thread.

    It takes an array of numbers, or a frame whose categories it then handles natively.
    """

    def fit(self, rows: Any, classes: Any) -> "Boosting":
        self.ever_known_ = ~pd.DataFrame(rows).isna().all().to_numpy()
        self.trees_ = HistGradientBoostingClassifier(
            max_leaf_nodes=15, min_samples_leaf=10, l2_regularization=1, random_state=0
        )
        with _POOLS.limit(limits=1):
            self.classes_ = self.trees_.fit(self._known(rows), classes).classes_
        return self

    def predict_proba(self, rows: Any) -> Any:
        with _POOLS.limit(limits=1):
            raised = self.trees_.predict_proba(self._known(rows)) + _ADDED_PROBABILITY
        return raised / raised.sum(axis=1, keepdims=True)

    def predict(self, rows: Any) -> Any:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def _known(self, rows: Any) -> pd.DataFrame:
        return pd.DataFrame(rows).loc[:, self.ever_known_]


def raw_table(path: Path) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """One of the 14 tables: its columns, with native categories; its classes; its test rows."""
    table = pd.read_parquet(path)
    test, y = table.pop("split") == "test", table.pop("class").astype("category").cat.codes
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    table.columns = [f"x{place}" for place in range(table.shape[1])]  # LightGBM refuses some names
    return table, y, test


def fit_lightgbm(rows: pd.DataFrame, classes: Any, threads: int) -> Any:
    """At a rate of 0.05, until 50 rounds after the best on 15% of the rows."""
    import lightgbm

    train, held, y, y_held = train_test_split(
        rows, classes, test_size=0.15, stratify=classes, random_state=0
    )
    trees = lightgbm.LGBMClassifier(
        learning_rate=0.05, n_estimators=5000, n_jobs=threads, verbose=-1
    )
    stop = lightgbm.early_stopping(50, verbose=False)
    return trees.fit(train, y, eval_X=held, eval_y=y_held, callbacks=[stop])


def peers() -> dict[str, Any]:
    one_hot = OneHotEncoder(handle_unknown="ignore")
    return {
        "random forest": RandomForestClassifier(random_state=0),
        "logistic regression": make_pipeline(one_hot, LogisticRegression(max_iter=1000)),
        "boosting": Boosting(),
    }
