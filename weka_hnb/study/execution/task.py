"""The units of work: some folds of one learner on one data set, or one fold's selection."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import groupby
from time import perf_counter
from typing import NamedTuple

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.evaluation.metrics import METRICS, Metric, Predicted
from weka_hnb.selection.matrix import Matrix
from weka_hnb.study.adapters.method import Fold, Method, SharedTrials, Trial
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.study.result import FoldRow
from weka_hnb.study.selection import Selection
from weka_hnb.table.table import Table
from weka_hnb.weka.jvm import WekaError

_ROUNDING = 1e-6
_SUM_ROUNDING = 1e-4  # room for many classes in 32-bit floats

# Each fold's work happens inside one of these, which holds it to the time limit.
Limited = Callable[[], AbstractContextManager[object]]
# What a learner made of one fold: its probabilities, and its own part of the fold's row.
_Reply = tuple[Floats, FoldRow]


class CellFailure(Exception):
    """A learner failed on a data set. The study goes on with the others."""


@contextmanager
def failing_alone() -> Iterator[None]:
    """Turn whatever goes wrong into a CellFailure."""
    try:
        yield
    except (InputError, WekaError) as error:
        raise CellFailure(str(error)) from None
    except MemoryError as error:
        raise CellFailure(f"out of memory; {error}".removesuffix("; ")) from None
    except (Exception, SystemExit) as error:
        raise CellFailure(" ".join(f"{type(error).__name__}: {error}".split())) from None


@dataclass(frozen=True, eq=False)
class Selecting:
    """Ranks one fold's columns once, for all the selections that share a method."""

    selections: list[Selection]
    fold: Fold
    time_limit: float | None

    @property
    def needs_own_process(self) -> bool:
        return self.selections[0].is_foreign or self.time_limit is not None

    @failing_alone()
    def perform(self, table: Table, limited: Limited) -> dict[Selection, tuple[Ints, float]]:
        """As in ``Fold.kept``."""
        rows, kept = self.fold.training_rows(len(table)), {}
        rows = rows[table.row_weights[rows] > 0]
        method = self.selections[0].method.open()
        with limited():
            began = perf_counter()
            matrix = Matrix.of(self.fold.filtered(table)).take(rows)
            for selection in self.selections:
                kept[selection] = selection.kept(matrix, method), perf_counter() - began
        return kept


@dataclass(frozen=True, eq=False)
class Learning:
    methods: tuple[Method, ...]  # with more than one, each fold picks one on its inner folds
    folds: list[Fold]
    shares_work: bool  # each fold trains on all other rows and columns
    metric: str | Shipped  # the study's: a listed one, or a user's Metric
    keep_predictions: bool
    time_limit: float | None

    @property
    def needs_own_process(self) -> bool:
        is_foreign = self.methods[0].is_foreign or isinstance(self.metric, Shipped)
        return is_foreign or self.time_limit is not None

    @failing_alone()
    def perform(self, table: Table, limited: Limited) -> list[FoldRow]:
        replies: list[_Reply] = []
        for _, filtered_alike in groupby(self.folds, lambda fold: fold.cuts and fold.cuts.content):
            folds = list(filtered_alike)
            filtered = folds[0].filtered(table)
            if self.shares_work and (shared := self.methods[0].sharing_work(filtered, folds)):
                replies += _shared_replies(shared, filtered, limited)
                continue
            for method in self.methods:
                method.warm_up()
            for fold in folds:
                with limited():
                    began = perf_counter()
                    method = self._tuned(table, fold)
                    replies.append(_reply(method, filtered, fold, perf_counter() - began))
        return self._outcomes(table, replies)

    def prior_instead(self, table: Table, reason: str) -> list[FoldRow]:
        """What each training fold's class prior scores, for folds on which the learner failed."""
        (fold,) = self.folds
        probabilities, row = _reply(None, table.with_attributes([]), fold)
        return self._outcomes(table, [(probabilities, row | {"failed": reason})])

    def _metric(self) -> Metric:
        return METRICS[self.metric] if isinstance(self.metric, str) else self.metric.open()

    def _tuned(self, table: Table, fold: Fold) -> Method:
        """The method that scores best on the inner folds; the first, in a tie."""
        if not fold.inner:
            return self.methods[0]
        metric = self._metric()
        scores = np.empty((len(fold.inner), len(self.methods)))
        for row, inner in zip(scores, fold.inner, strict=True):
            filtered, classes = inner.filtered(table), table.target.values[inner.test]
            for at, method in enumerate(self.methods):
                probabilities = _checked(_reply(method, filtered, inner)[0], method)
                row[at] = metric.value(Predicted(probabilities, classes))
        totals = scores[~np.isnan(scores).any(axis=1)].sum(axis=0)
        return self.methods[totals.argmin() if metric.lower_is_better else totals.argmax()]

    def _outcomes(self, table: Table, replies: list[_Reply]) -> list[FoldRow]:
        probabilities = np.concatenate([own for own, _ in replies])
        _checked(probabilities, self.methods[0])
        tests = [fold.test for fold in self.folds]
        rows = np.concatenate(tests)
        ends = np.cumsum([len(test) for test in tests])
        classes, predicted = table.target.values[rows], probabilities.argmax(axis=1)
        wrong = np.flatnonzero(predicted != classes)
        mistakes = rows[wrong] * probabilities.shape[1] + predicted[wrong]
        by_fold = np.split(mistakes, wrong.searchsorted(ends[:-1]))
        measured = Predicted(probabilities, classes, ends=ends)
        chief = self._metric()
        metrics = METRICS | {chief.name: chief}
        figures = {name: metric.value(measured).tolist() for name, metric in metrics.items()}
        for at, (fold, (own, row)) in enumerate(zip(self.folds, replies, strict=True)):
            place: FoldRow = {"run": fold.run, "fold": fold.number}
            row |= place | {name: values[at] for name, values in figures.items()}
            row["n_test"] = len(fold.test)
            row["mistakes"] = _doubles(by_fold[at])
            row["calibration_bins"] = _doubles(measured.calibration[at])
            if "chosen" in row:
                row["chosen"] = json.dumps(row["chosen"], ensure_ascii=False)
            if self.keep_predictions:
                kept = {"rows": _doubles(fold.test), "probabilities": _doubles(own)}
                row["predictions"] = place | kept
        return [row for _, row in replies]


Task = Learning | Selecting


def _shared_replies(shared: SharedTrials, table: Table, limited: Limited) -> Iterator[_Reply]:
    """Time that folds spend together is divided evenly among them."""
    began = perf_counter()
    trials = list(shared)
    counting = (perf_counter() - began) / sum(len(folds) for folds, _ in trials)
    for folds, trial in trials:
        with limited():
            probabilities, row = _timed(trial, table, counting * len(folds), len(folds))
        for fold in folds:
            own, probabilities = probabilities[: len(fold.test)], probabilities[len(fold.test) :]
            yield own, row | {"n_train": len(table) - len(own)}


def _reply(method: Method | None, table: Table, fold: Fold, seconds: float = 0) -> _Reply:
    """``table`` is filtered. The ``seconds`` of tuning and those of selecting count as fitting."""
    row: FoldRow = {}
    if method and method.selection:
        places, selecting_seconds = fold.kept[method.selection]
        table = table.with_attributes(table.columns[at] for at in places)
        row["selected"], seconds = table.names[:-1], seconds + selecting_seconds
    train = table.take(fold.training_rows(len(table)))
    test = table.take(fold.test)
    trial = (
        method.trial(train, test, fold.seed) if method and train.attributes else _Prior(train, test)
    )
    probabilities, timed = _timed(trial, table, seconds)
    row |= timed | {"n_train": len(train)}
    if method and method.chosen:
        row["chosen"] = row.get("chosen", {}) | method.chosen
    return probabilities, row


class _Prior(NamedTuple):
    """The trial of a learner that is left with no attribute."""

    train: Table
    test: Table

    def fit(self) -> None:
        pass

    def predict(self) -> Floats:
        counts = self.train.class_weights + 1
        return np.tile(counts / counts.sum(), (len(self.test), 1))


def _doubles(values: Floats | Ints) -> bytes:
    return np.asarray(values, "<f8").tobytes()


def _timed(trial: Trial, table: Table, seconds: float, folds: int = 1) -> _Reply:
    """``seconds`` went into the fit beforehand. The times are those of one of its ``folds``."""
    began = perf_counter()
    trial.fit()
    fitted = perf_counter()
    probabilities = trial.predict()
    return probabilities, {
        "predict_seconds": (perf_counter() - fitted) / folds,
        "fit_seconds": (seconds + fitted - began) / folds,
        "attributes_kept": len(table.attributes),
        **getattr(trial, "notes", {}),
    }


def _checked(probabilities: Floats, method: Method) -> Floats:
    if not (probabilities.min() >= -_ROUNDING and probabilities.max() <= 1 + _ROUNDING):
        raise InputError("its probabilities are not all numbers from 0 to 1")
    sums = probabilities @ np.ones(probabilities.shape[1])
    is_wrong = (np.abs(sums - 1) > _SUM_ROUNDING) & ~(method.may_abstain & (sums == 0))
    if is_wrong.any():
        raise InputError(f"its probabilities for a row sum to {sums[is_wrong][0]:.6g}, not to 1")
    return probabilities
