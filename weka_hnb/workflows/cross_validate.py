"""An estimate of how well a way of training does on rows that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weka_hnb.arrays import first_best
from weka_hnb.model.model import Model
from weka_hnb.model.reasons import log_odds
from weka_hnb.table.table import Table
from weka_hnb.workflows.quality import auc

FOLDS = 5
MOST_ROWS = 20_000
_SEED = 1


@dataclass(frozen=True)
class Estimate:
    rows: int
    auc: float  # the mean over the folds
    accuracy: float
    majority_share: float


def cross_validate(table: Table, fit: Callable[[Table], Model], positive: str) -> Estimate | None:
    """None unless each fold can have a row of the ``positive`` class and a row of another."""
    generator = np.random.default_rng(_SEED)
    table = table.take(generator.permutation(len(table))[:MOST_ROWS])
    classes, positive_code = table.target.values, table.target.labels.index(positive)
    is_positive = classes == positive_code
    if min(is_positive.sum(), (~is_positive).sum()) < FOLDS:
        return None
    weights = np.ones(len(table)) if table.weights is None else table.weights
    folds = np.empty(len(table), np.int64)
    folds[np.lexsort((classes, is_positive))] = np.arange(len(table)) % FOLDS
    aucs, right = [], 0.0
    for test in (folds == fold for fold in range(FOLDS)):
        model = fit(table.take(~test))  # bins included, or they would have seen the test rows
        scores = model.fitted.log_scores(model.schema.encode(table.take(test)))
        aucs.append(auc(log_odds(scores, positive_code), is_positive[test], weights[test]))
        right += weights[test][first_best(scores) == classes[test]].sum()
    majority = np.bincount(classes, weights).max()
    return Estimate(
        len(table), float(np.mean(aucs)), right / weights.sum(), majority / weights.sum()
    )
