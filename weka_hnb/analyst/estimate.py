"""How well a way of training does on rows that it has not seen, at a bounded cost."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.evaluation.discrimination import auc, auc_influence, auc_interval
from weka_hnb.evaluation.metrics import Predicted
from weka_hnb.evaluation.splitters import ByGroup, ByTime, FixedSplits, Split, Splitter, Stratified
from weka_hnb.scorecard.evidence import Evidence
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.scoring.tables import Terms
from weka_hnb.table.codes import Rows
from weka_hnb.table.table import Column, Table

FOLDS = 5
_MOST_ROWS = 100_000
# With this many rows, and this many on the rarer side, one fold is test enough.
_MANY_ROWS, _MANY_POSITIVES = 20_000, 500
_PROBE_ROWS = 1000
_LEAST_COUNT = 1.5
_SEED = 1


class Estimate(NamedTuple):
    figures: dict[str, Any] | None = None  # as a model stores them
    held_out: Floats | None = None  # each row's log-odds, if every row was tested
    lack: str = ""  # why there are no figures


def estimate_quality(
    table: Table,
    all_rows: int,
    splitter: Splitter,
    fit: Callable[[Table], Iterator[TrainedModel]],
    positive: int,
    evidence_in: Callable[[Table], tuple[Evidence, Rows]],
) -> Estimate:
    """``table`` may be a sample of ``all_rows``. ``fit`` gives the model, and any to compare."""
    if len(table) > _MOST_ROWS:
        drawn = np.random.default_rng(_SEED).choice(len(table), _MOST_ROWS, replace=False)
        table = table.take(np.sort(drawn))
    sample = ""
    if len(table) < all_rows:
        sample = f", on a sample of {len(table):,} of the {all_rows:,} rows"
    plan = _plan(table, splitter, *evidence_in(table))
    table, splitter = plan.table, plan.splitter
    classes = table.target.values
    hits = classes == positive
    label = table.target.labels[positive]
    rarer = min(plan.draws[hits].sum(), plan.draws[~hits].sum())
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

    rows = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    weights = np.ones(len(rows)) if table.weights is None else table.weights[rows]
    probe, hits = table.take(rows[:: 1 + len(rows) // _PROBE_ROWS]), hits[rows]
    by_model: dict[int, list[Floats]] = defaultdict(list)
    sizes: dict[int, list[int]] = defaultdict(list)
    probed = []
    for split in splits:
        test = table.take(split.test)
        # Bins included, or they would have seen the test rows.
        for at, model in enumerate(fit(table.take(split.train))):
            by_model[at].append(_log_scores(model, test))
            sizes[at].append(len(card.lines) if (card := card_of(Terms(model), positive)) else 0)
            if not at:
                probed.append(log_odds(_log_scores(model, probe), positive))

    def judged(scores: Floats) -> tuple[list[float], Predicted]:
        """The scores of different folds are not on one scale, so each fold has its own AUC."""
        odds, each_fold = log_odds(scores, positive), folds == np.unique(folds)[:, None]
        areas = [auc(odds[at], hits[at], weights[at]) for at in each_fold]
        return areas, Predicted(probabilities(scores), classes[rows], weights)

    scores, *others = map(np.concatenate, by_model.values())
    (areas, predicted), odds = judged(scores), log_odds(scores, positive)
    influence = auc_influence(odds, hits, weights) / np.sqrt(plan.draws[rows])
    if isinstance(splitter, ByGroup):  # the rows of one group count as one draw
        influence = np.bincount(splitter.groups(table)[rows], influence)
    area, variance = float(np.mean(areas)), float(np.square(influence).sum())
    if not isinstance(splitter, ByTime):
        variance *= 1 + _instability(np.array(probed))
    figures = {
        "method": _method(splitter if not plan.remark else Stratified(), splits)
        + plan.remark
        + sample,
        "rows": len(rows),
        "positive": label,
        "auc": area,
        "auc_interval": list(auc_interval(area, variance, hits)),
        "latest_auc": areas[-1] if is_latest_tested and len(areas) > 1 else None,
        "log_loss": float(predicted.log_loss),
        "accuracy": float(predicted.accuracy),
        "majority_share": max(predicted.actual),
    }
    if others:
        figures["compared"] = [
            {
                "lines": round(np.mean(sizes[at])) or None,
                "auc": float(np.mean(own_areas)),
                "log_loss": float(own.log_loss),
            }
            for at, (own_areas, own) in enumerate(map(judged, others), 1)
        ]
    is_whole = len(rows) == len(table) == plan.rows
    return Estimate(figures, odds[np.argsort(rows)] if is_whole else None)


def _log_scores(model: TrainedModel, table: Table) -> Floats:
    return model.fitted.log_scores(model.schema.encode(table))


def _instability(odds: Floats) -> float:
    """The share of the scores' variance that is owed to the choice of training rows: a jackknife.

    Any two folds train on each other's test rows, so their errors go together. For a model of pure
    noise that doubles the variance of the estimate, and for a settled model it adds nothing.
    """
    centred = odds - odds.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True)
    if not spread.all():
        return 1.0
    return min(1.0, float((len(odds) - 1) * (centred / spread).var(axis=0).mean()))


class _Plan(NamedTuple):
    table: Table
    splitter: Splitter
    draws: Floats  # how many cases of their own each row stands for
    rows: int  # before any were shared among the folds
    remark: str = ""  # on the method


def _plan(table: Table, splitter: Splitter, evidence: Evidence, rows: Rows) -> _Plan:
    """Unless the user chose the split, copies stay in one fold, and counts are shared among all."""
    plain = _Plan(table, splitter, np.ones(len(table)), len(table))
    if not isinstance(splitter, Stratified):
        return plain
    if not evidence.common.all():
        groups = np.unique(evidence.originals(rows), return_inverse=True)[1]
        if groups.max() + 1 == len(table):
            return plain
        table = replace(table, aside={ByGroup.role: Column("", "numeric", groups.astype(float))})
        remark = ", with equal rows in one fold"
        return plain._replace(table=table, splitter=ByGroup(splitter.folds, ""), remark=remark)
    counts = evidence.observed(rows)
    if table.weights is None or counts.max() < _LEAST_COUNT:
        return plain
    whole = np.maximum(np.rint(counts), 1).astype(np.int64)
    shares = np.random.default_rng(_SEED).multinomial(whole, [1 / splitter.folds] * splitter.folds)
    kept, folds = np.nonzero(shares)
    draws = shares[kept, folds].astype(np.float64)
    shared = replace(table.take(kept), weights=draws * (table.weights / whole)[kept])
    remark = ", with each row's count shared among the folds"
    return _Plan(shared, FixedSplits.leaving_out(folds), draws, len(table), remark)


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
    whole = f" with each value of {column} in one fold" if isinstance(splitter, ByGroup) else ""
    return f"{len(splits)}-fold cross-validation{whole}"
