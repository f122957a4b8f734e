"""How well a way of training does on rows that it has not seen, at a bounded cost."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.analysis.discrimination import auc, auc_interval, auc_variance
from weka_hnb.analysis.metrics import Predicted
from weka_hnb.analysis.splitters import ByGroup, ByTime, Split, Splitter
from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.table.table import Table

FOLDS = 5
_MOST_ROWS = 100_000
# With this many rows, and this many on the rarer side, one fold is test enough.
_MANY_ROWS, _MANY_POSITIVES = 20_000, 500
_SEED = 1


class Estimate(NamedTuple):
    figures: dict[str, Any] | None = None  # as a model stores them
    held_out: Floats | None = None  # each row's log-odds, if every row was tested
    lack: str = ""  # why there are no figures


def estimate_quality(
    table: Table,
    all_rows: int,
    splitter: Splitter,
    fit: Callable[[Table], TrainedModel],
    positive: int,
) -> Estimate:
    """``table`` may be a sample of ``all_rows``."""
    if len(table) > _MOST_ROWS:
        drawn = np.random.default_rng(_SEED).choice(len(table), _MOST_ROWS, replace=False)
        table = table.take(np.sort(drawn))
    classes = table.target.values
    hits = classes == positive
    label = table.target.labels[positive]
    rarer = min(hits.sum(), (~hits).sum())
    if rarer < FOLDS:
        return Estimate(lack=f"it takes {FOLDS} rows that are {label!r}, and {FOLDS} that are not")
    made = splitter.splits(table, _SEED)
    splits = [split for split in made if all(0 < hits[side].mean() < 1 for side in split)]
    if not splits:
        sides = f"both {label!r} and another class, in its training and its test rows"
        return Estimate(lack=f"no fold by {splitter.column!r} has {sides}")
    is_latest_tested = isinstance(splitter, ByTime) and splits[-1] is made[-1]
    if len(table) > _MANY_ROWS and rarer >= _MANY_POSITIVES:
        splits = splits[-1:]

    def tested(split: Split) -> Floats:
        model = fit(table.take(split.train))  # bins included, or they would have seen the test rows
        return model.fitted.log_scores(model.schema.encode(table.take(split.test)))

    scores = np.concatenate(list(map(tested, splits)))
    rows = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    odds, hits = log_odds(scores, positive), hits[rows]
    weights = np.ones(len(rows)) if table.weights is None else table.weights[rows]
    # The scores of different folds are not on one scale, so each fold has its own AUC.
    areas = [auc(odds[at], hits[at], weights[at]) for at in folds == np.unique(folds)[:, None]]
    groups = splitter.groups(table)[rows] if isinstance(splitter, ByGroup) else None
    area, variance = float(np.mean(areas)), auc_variance(odds, hits, weights, groups)
    predicted = Predicted(probabilities(scores), classes[rows], weights)
    sample = f", on a sample of {len(table):,} of the {all_rows:,} rows" * (len(table) < all_rows)
    figures = {
        "method": _method(splitter, splits) + sample,
        "rows": len(rows),
        "positive": label,
        "auc": area,
        "auc_interval": list(auc_interval(area, variance, hits)),
        "latest_auc": areas[-1] if is_latest_tested and len(areas) > 1 else None,
        "log_loss": float(predicted.log_loss),
        "accuracy": float(predicted.accuracy),
        "majority_share": max(predicted.actual),
    }
    return Estimate(figures, odds[np.argsort(rows)] if len(rows) == len(table) else None)


def _method(splitter: Splitter, splits: list[Split]) -> str:
    column = repr(splitter.column)
    if len(splits) == 1:
        train, test = (f"{len(side):,}" for side in splits[0])
        others = f"{test} others"
        if isinstance(splitter, ByGroup):
            others = f"{test} with other values of {column}"
        elif isinstance(splitter, ByTime):
            others = f"the next {test} in order of {column}"
        return f"training on {train} rows and testing on {others}"
    if isinstance(splitter, ByTime):
        return f"testing {len(splits)} periods of {column}, each after training on its past"
    whole = f" with each value of {column} in one fold" * isinstance(splitter, ByGroup)
    return f"{len(splits)}-fold cross-validation{whole}"
