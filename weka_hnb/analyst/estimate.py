"""How well a way of training does on rows that it has not seen, at a bounded cost."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.analyst.assessment import Outcomes, rates_at, tenths
from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.evaluation.discrimination import Z, auc_interval
from weka_hnb.evaluation.splitters import ByGroup, ByTime, FixedSplits, Split, Splitter, Stratified
from weka_hnb.io.parts import Progress
from weka_hnb.io.screen import Screened
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.table.table import Column, Table

FOLDS = 5
_MOST_ROWS = 100_000
# With this many rows, and this many on the rarer side, one fold is test enough.
_MANY_ROWS, _MANY_POSITIVES = 20_000, 500
_PROBE_ROWS = 1000
_LEAST_COUNT = 1.5
_SEED = 1
_THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
_USELESS = 0.99  # a cut-off that flags more of the rows


class Estimate(NamedTuple):
    figures: dict[str, Any] | None = None  # as a model stores them
    held_out: Floats | None = None  # each row's log-odds, if every row was tested
    lack: str = ""  # why there are no figures


class _Plan(NamedTuple):
    table: Table
    splitter: Splitter
    draws: Floats  # how many cases of their own each row stands for
    remark: str = ""  # on the method


def estimate_quality(
    screened: Screened,
    counts: Floats | None,
    splitter: Splitter,
    fit: Callable[[Table], Iterator[TrainedModel]],
    positive: int,
) -> Estimate:
    """``fit`` gives the model, and any to compare. A tally's rows have ``counts`` of cases."""
    plan = _plan(screened, counts, splitter)
    table, label = plan.table, plan.table.target.labels[positive]
    hits = table.target.values == positive
    rarer = min(plan.draws[hits].sum(), plan.draws[~hits].sum())
    if rarer < FOLDS:
        return Estimate(lack=f"it takes {FOLDS} rows that are {label!r}, and {FOLDS} that are not")
    made = plan.splitter.splits(table, _SEED)
    splits = [split for split in made if all(0 < hits[side].mean() < 1 for side in split)]
    if not splits:
        sides = f"both {label!r} and another class, in its training and its test rows"
        return Estimate(lack=f"no fold by {splitter.column!r} has {sides}")
    if len(table) > _MANY_ROWS and rarer >= _MANY_POSITIVES:
        splits = splits[-1:]

    rows = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    weights = table.row_weights[rows]
    probe = table.take(rows[:: 1 + len(rows) // _PROBE_ROWS])
    scores, lines, probed = [], [], []
    progress = Progress(f"{table.source}: estimating quality", len(rows))
    for split in splits:
        test = table.take(split.test)
        models = list(
            fit(table.take(split.train))
        )  # bins too, or they would have seen the test rows
        scores.append([model.log_scores(test) for model in models])
        lines.append([len(card.lines) if (card := card_of(m, positive)) else 0 for m in models[1:]])
        probed.append(log_odds(models[0].log_scores(probe), positive))
        progress.advance(len(test))

    tested, *others = (
        Outcomes(each, table.target.values[rows], table.target.labels, positive, weights)
        for each in np.concatenate(scores, axis=1)
    )
    areas, predicted = _areas(tested, folds), tested.predicted
    area = float(np.mean(areas))
    variance = _variance(plan, tested, rows)
    if not isinstance(splitter, ByTime):
        variance *= 1 + _instability(np.array(probed))
    has_latest = isinstance(splitter, ByTime) and len(splits) > 1 and splits[-1] is made[-1]
    figures = {
        "method": _method(splitter, splits) + plan.remark,
        "rows": len(rows),
        "positive": label,
        "auc": area,
        "auc_interval": list(auc_interval(area, variance, tested.is_positive)),
        "latest_auc": areas[-1] if has_latest else None,
        "log_loss": float(predicted.log_loss),
        "accuracy": float(predicted.accuracy),
        "majority_share": max(predicted.actual),
        "tenths": [tenth.calibration for tenth in tenths(tested)],
        "cutoffs": list(_cutoffs(tested)),
    }
    if others:
        figures["compared"] = [
            {
                "lines": round(size) or None,
                "auc": float(np.mean(_areas(other, folds))),
                "log_loss": float(other.predicted.log_loss),
            }
            for other, size in zip(others, np.mean(lines, axis=0), strict=True)
        ]
    is_each_row_tested = len(rows) == len(table) == len(screened.table)
    return Estimate(figures, tested.odds[np.argsort(rows)] if is_each_row_tested else None)


def _areas(tested: Outcomes, folds: Ints) -> list[float]:
    """The scores of different folds are not on one scale, so each fold has its own AUC."""
    return [tested.take(np.flatnonzero(folds == fold)).area for fold in np.unique(folds)]


def _variance(plan: _Plan, tested: Outcomes, rows: Ints) -> float:
    """DeLong's. With groups, raised so that a normal interval is as wide as Student's."""
    influence = tested.influence
    variance = float((influence**2 / plan.draws[rows]).sum())
    if not isinstance(plan.splitter, ByGroup):
        return variance
    from scipy.special import stdtrit

    # The rows of one group count as one draw, and never as more than they would apart.
    groups = plan.splitter.groups(plan.table)[rows]
    freedom = max(1, len(np.unique(groups)) - 1)
    between = np.square(np.bincount(groups, influence)).sum() * (freedom + 1) / freedom
    return float(max(variance, between) * (stdtrit(freedom, 0.975) / Z) ** 2)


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


def _cutoffs(tested: Outcomes) -> Iterator[dict[str, float]]:
    """What flagging the rows from each round probability yields, unless it flags none or all."""
    for threshold in _THRESHOLDS:
        rates = rates_at(tested, threshold)
        if 0 < rates["selection_rate"].value < _USELESS:
            yield {
                "threshold": threshold,
                "sensitivity": rates["true_positive_rate"].value,
                "specificity": 1 - rates["false_positive_rate"].value,
                "precision": rates["precision"].value,
            }


def _plan(screened: Screened, counts: Floats | None, splitter: Splitter) -> _Plan:
    """Unless the user chose the split, copies stay in one fold, and counts are shared among all."""
    table, generator = screened.table, np.random.default_rng(_SEED)
    drawn: Ints | slice = slice(None)
    if len(table) > _MOST_ROWS:
        drawn = np.sort(generator.choice(len(table), _MOST_ROWS, replace=False))
        table = table.take(drawn)
    sample, once = "", np.ones(len(table))
    if len(table) < screened.rows:
        sample = f", on a sample of {len(table):,} of the {screened.rows:,} rows"
    if not isinstance(splitter, Stratified):
        return _Plan(table, splitter, once, sample)
    if screened.copies is not None:
        table = replace(table, aside={ByGroup.role: Column("", "numeric", screened.copies[drawn])})
        return _Plan(table, ByGroup(FOLDS, ""), once, ", with equal rows in one fold" + sample)
    if counts is None or table.weights is None or counts.max() < _LEAST_COUNT:
        return _Plan(table, splitter, once, sample)
    whole = np.maximum(np.rint(counts[drawn]), 1).astype(np.int64)
    shares = generator.multinomial(whole, [1 / FOLDS] * FOLDS)
    kept, folds = np.nonzero(shares)
    draws = shares[kept, folds].astype(np.float64)
    shared = replace(table.take(kept), weights=draws * (table.weights / whole)[kept])
    remark = ", with each row's count shared among the folds"
    return _Plan(shared, FixedSplits.leaving_out(folds), draws, remark + sample)


def _method(splitter: Splitter, splits: list[Split]) -> str:
    column = repr(splitter.column)
    if len(splits) == 1:
        train, test = (f"{len(side):,}" for side in splits[0])
        apart = f", split by {column}" if splitter.column else ""
        return f"training on {train} rows and testing on {test} others{apart}"
    if isinstance(splitter, ByTime):
        return f"testing {len(splits)} periods of {column}, each after training on its past"
    apart = f" with each value of {column} in one fold" if splitter.column else ""
    return f"{len(splits)}-fold cross-validation{apart}"
