"""optbinning and FasterRisk on one table, for benchmarks.card.

FasterRisk needs numpy 1, so this runs in a Python of its own and imports nothing of ours:

    pip install fasterrisk optbinning "pyarrow<18"
"""

import contextlib
import json
import sys
import time
from typing import Any

import numpy as np
import pandas as pd
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

_RULES, _THRESHOLDS, _LABELS = 11, 20, 20


def main(path: str) -> None:
    table = pd.read_parquet(path)
    test, y = table.pop("split") == "test", table.pop("class").astype("category").cat.codes
    found = []
    for learner, fit in (("optbinning", _optbinning), ("FasterRisk", _fasterrisk)):
        began = time.perf_counter()
        with contextlib.redirect_stdout(sys.stderr):
            lines, chances = fit(table[~test], y[~test].to_numpy(), table[test])
        found.append(
            {
                "learner": learner,
                "lines": lines,
                "auc": 100 * roc_auc_score(y[test], chances),
                "log_loss": log_loss(y[test], chances),
                "seconds": time.perf_counter() - began,
            }
        )
    print(json.dumps(found))


def _optbinning(train: pd.DataFrame, y: Any, test: pd.DataFrame) -> tuple[int, Any]:
    """Raw columns and native categories; columns with no information are left out."""
    words = list(train.select_dtypes(exclude="number"))
    train, test = (rows.astype(dict.fromkeys(words, object)) for rows in (train, test))
    binning = BinningProcess(
        list(train), categorical_variables=words, selection_criteria={"iv": {"min": 0.02}}
    )
    card = Scorecard(binning, LogisticRegression(max_iter=1000))
    card.fit(train, y, metric_missing="empirical")
    return int((card.table("detailed")["Count"] > 0).sum()), card.predict_proba(test)[:, 1]


def _fasterrisk(train: pd.DataFrame, y: Any, test: pd.DataFrame) -> tuple[int, Any]:
    """It takes conditions, so it gets thresholds, gaps and the commonest labels."""
    conditions = pd.concat({name: _conditions(train[name], test[name]) for name in train}, axis=1)
    conditions = conditions.loc[:, conditions.loc[train.index].nunique() > 1]
    known, new = (conditions.loc[rows.index].to_numpy(float) for rows in (train, test))
    search = RiskScoreOptimizer(known, 2.0 * y - 1, k=_RULES, select_top_m=10, maxAttempts=10)
    search.optimize()
    multiplier, intercept, points = (each[0] for each in search.get_models())
    used = conditions.columns[points != 0].get_level_values(0)
    chances = RiskScoreClassifier(multiplier, intercept, points).predict_prob(new)
    return len(used) + used.nunique(), chances  # n conditions cut a column into n + 1 bands


def _conditions(train: pd.Series, test: pd.Series) -> pd.DataFrame:
    column = pd.concat([train, test])
    if pd.api.types.is_numeric_dtype(column):
        cuts = np.unique(train.astype(float).quantile(np.arange(1, _THRESHOLDS) / _THRESHOLDS))
        met = [column.astype(float) <= cut for cut in cuts]
    else:
        met = [column == label for label in train.value_counts().index[:_LABELS]]
    return pd.concat([*met, column.isna()], axis=1, ignore_index=True).fillna(False)


if __name__ == "__main__":
    main(sys.argv[1])
