"""The unit of work: some folds of one learner on one data set."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.bridge import filters, jvm
from weka_hnb.bridge import selection as rankers
from weka_hnb.bridge.jvm import WekaError
from weka_hnb.bridge.matrix import Matrix
from weka_hnb.errors import InputError
from weka_hnb.evaluation import metrics
from weka_hnb.study.adapters.method import Fold, Setting, Trial
from weka_hnb.study.contenders import Contender
from weka_hnb.study.protocol import Protocol
from weka_hnb.study.result import FoldResult
from weka_hnb.study.selection import Prior, Selection

_ROUNDING = 1e-6


class CellFailure(Exception):
    """A learner failed on a data set. The study goes on with the others."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set after the filters that are fitted on all its rows."""

    key: str
    names: tuple[str, ...]
    matrix: Matrix


@dataclass(frozen=True, eq=False)
class Task:
    contender: Contender
    protocol: Protocol
    folds: tuple[Fold, ...]
    keep_predictions: bool
    time_limit: float | None

    @property
    def needs_own_process(self) -> bool:
        uses_java = self.protocol.filter_in_fold or self.contender.selection is not None
        return uses_java or self.contender.method.is_foreign or self.time_limit is not None


@dataclass(frozen=True, eq=False)
class Outcome:
    result: FoldResult
    rows: Ints | None  # the test rows and their probabilities, if they are to be kept
    probabilities: Floats | None


def perform(
    task: Task, data: Prepared, limited: Callable[[], AbstractContextManager[object]] = nullcontext
) -> list[Outcome]:
    """Raises only CellFailure. Each fold's learning happens inside ``limited()``."""
    try:
        return _perform(task, data, limited)
    except (InputError, WekaError) as error:
        raise CellFailure(str(error)) from None
    except MemoryError as error:
        raise CellFailure(f"out of memory; {error}".removesuffix("; ")) from None
    except (Exception, SystemExit) as error:
        raise CellFailure(" ".join(f"{type(error).__name__}: {error}".split())) from None


def _perform(
    task: Task, data: Prepared, limited: Callable[[], AbstractContextManager[object]]
) -> list[Outcome]:
    method, selection = task.contender.method, task.contender.selection
    method.warm_up()
    same_for_all_folds = selection is None and not task.protocol.filter_in_fold
    if not same_for_all_folds:
        jvm.start()
    began = perf_counter()
    shared = method.sharing_work(data.matrix, data.names) if same_for_all_folds else None
    shared_seconds = (perf_counter() - began) / len(task.folds)

    outcomes = []
    for fold in task.folds:
        with limited():
            if shared:
                trial, kept, fit_seconds = shared(fold), len(data.names), shared_seconds
            else:
                trial, kept, fit_seconds = _trial(task, data, fold)
            began = perf_counter()
            trial.fit()
            fitted = perf_counter()
            probabilities = trial.predict()
            predicted = perf_counter()
        if not (probabilities.min() >= -_ROUNDING and probabilities.max() <= 1 + _ROUNDING):
            raise ValueError("its probabilities are not all numbers from 0 to 1")
        result = FoldResult(
            run=fold.run,
            fold=fold.number,
            n_train=len(data.matrix) - len(fold.test),
            n_test=len(fold.test),
            fit_seconds=fit_seconds + fitted - began,
            predict_seconds=predicted - fitted,
            attributes_kept=kept,
            **metrics.score(probabilities, data.matrix.classes[fold.test])._asdict(),
        )
        predictions = (fold.test, probabilities) if task.keep_predictions else (None, None)
        outcomes.append(Outcome(result, *predictions))
    return outcomes


def _trial(task: Task, data: Prepared, fold: Fold) -> tuple[Trial, int, float]:
    """The fold's trial, the number of attributes in it, and the time spent on choosing them."""
    protocol, selection = task.protocol, task.contender.selection
    train, test = fold.split(data.matrix)
    if protocol.filter_in_fold:
        bins = None if protocol.filters == "mdl" else protocol.bins
        train, test = filters.discretize(bins, train, test)
    kept, seconds = np.arange(len(data.names)), 0.0
    if selection is not None:
        attributes, merits, seconds = _ranking(data.key, fold, selection, train)
        kept = selection.kept(attributes, merits)
        train, test = train.keep(kept), test.keep(kept)
    if len(kept) == 0:
        return Prior(train, test), 0, seconds
    setting = Setting(tuple(data.names[i] for i in kept), protocol.bins, fold.seed)
    return task.contender.method.trial(train, test, setting), len(kept), seconds


# A sweep asks for the same ranking once for each of its steps. A process serves one study.
_rankings: dict[tuple[str, int, int, str], tuple[Ints, Floats, float]] = {}


def _ranking(
    key: str, fold: Fold, selection: Selection, train: Matrix
) -> tuple[Ints, Floats, float]:
    place = (key, fold.seed, fold.number, selection.ranker)
    if place not in _rankings:
        began = perf_counter()
        _rankings[place] = (*rankers.ranking(train, selection.ranker), perf_counter() - began)
    return _rankings[place]
