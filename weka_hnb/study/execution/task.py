"""The unit of work: some folds of one learner on one data set."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.evaluation.metrics import METRICS, Metric, Predicted, score_folds
from weka_hnb.evaluation.splitters import Splitter
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.adapters.method import Fold, Method, Setting, SharedTrials, Trial
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.study.contenders import Contender, Variant
from weka_hnb.study.result import FoldResult
from weka_hnb.study.selection import Prior
from weka_hnb.table.table import Table
from weka_hnb.weka import filters, jvm
from weka_hnb.weka import filters as rankers
from weka_hnb.weka.jvm import WekaError

INNER_FOLDS = 5
_ROUNDING = 1e-6
_SUM_ROUNDING = 1e-4  # room for many classes in 32-bit floats

Limited = Callable[[], AbstractContextManager[object]]
# By ranker: the attributes, best first, their merits, and the seconds that it took.
_Rankings = dict[str, tuple[Ints, Floats, float]]


class CellFailure(Exception):
    """A learner failed on a data set. The study goes on with the others."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set after the filters that are fitted on all its rows."""

    key: str
    table: Table
    inner: Splitter  # splits a fold's training rows for tuning


@dataclass(frozen=True, eq=False)
class Task:
    contender: Contender
    folds: tuple[Fold, ...]
    metric: str | Shipped  # the study's: a listed one, or a user's Metric
    keep_predictions: bool
    time_limit: float | None

    def opened_metric(self) -> Metric:
        return METRICS[self.metric] if isinstance(self.metric, str) else self.metric.open()

    @property
    def needs_own_process(self) -> bool:
        is_foreign = self.contender.method.is_foreign or isinstance(self.metric, Shipped)
        return is_foreign or self.contender.uses_java or self.time_limit is not None


@dataclass(frozen=True, eq=False)
class FoldOutcome:
    result: FoldResult
    rows: Ints | None  # the test rows and their probabilities, if they are to be kept
    probabilities: Floats | None


Outcome = FoldOutcome


@dataclass
class _Reply:
    """What a learner made of one fold."""

    probabilities: Floats
    fit_seconds: float
    predict_seconds: float
    n_train: int = 0
    attributes_kept: int = 0
    notes: dict[str, Any] = field(default_factory=dict)


def perform(task: Task, data: Prepared, limited: Limited = nullcontext) -> list[FoldOutcome]:
    """Raises only CellFailure. Each fold's learning happens inside ``limited()``."""
    try:
        return _perform(task, data, limited)
    except (InputError, WekaError) as error:
        raise CellFailure(str(error)) from None
    except MemoryError as error:
        raise CellFailure(f"out of memory; {error}".removesuffix("; ")) from None
    except (Exception, SystemExit) as error:
        raise CellFailure(" ".join(f"{type(error).__name__}: {error}".split())) from None


def _perform(task: Task, data: Prepared, limited: Limited) -> list[FoldOutcome]:
    contender, table = task.contender, data.table
    metric = task.opened_metric()
    if contender.uses_java:
        jvm.start()
    shared = None
    if contender.can_share_work:
        contender.method.warm_up_to_share()
        shared = contender.method.sharing_work(table, task.folds)
    if shared is not None:
        answers = list(_shared_answers(shared, table, limited))
    else:
        for variant in contender.variants:
            variant.method.warm_up()
        answers = []
        for fold in task.folds:
            with limited():
                answers.append(_learn(contender, data, fold, metric))
    return _outcomes(task, table, answers, metric)


def prior_instead(task: Task, data: Prepared, reason: str) -> list[FoldOutcome]:
    """What the class prior of each training fold scores, for folds on which the learner failed."""
    table, answers = data.table, []
    for fold in task.folds:
        train = table.take(fold.training_rows(len(table)))
        answer = _timed(Prior(train, table.take(fold.test)))
        answers.append(replace(answer, n_train=len(train), notes={"failed": reason}))
    return _outcomes(task, table, answers, task.opened_metric())


def _outcomes(task: Task, table: Table, answers: list[_Reply], metric: Metric) -> list[FoldOutcome]:
    probabilities = np.concatenate([answer.probabilities for answer in answers])
    _checked(probabilities, task.contender.method)
    tests = [fold.test for fold in task.folds]
    rows, ends = np.concatenate(tests), np.cumsum([len(test) for test in tests])
    classes, predicted = table.target.values[rows], probabilities.argmax(axis=1)
    wrong = np.flatnonzero(predicted != classes)
    mistakes = (rows[wrong] * probabilities.shape[1] + predicted[wrong]).tolist()
    edges = pairwise([0, *wrong.searchsorted(ends).tolist()])
    measured = score_folds(probabilities, classes, ends, [] if metric.name in METRICS else [metric])
    return [
        FoldOutcome(
            FoldResult(
                run=fold.run,
                fold=fold.number,
                n_train=answer.n_train,
                n_test=len(fold.test),
                metrics=figures.metrics,
                fit_seconds=answer.fit_seconds,
                predict_seconds=answer.predict_seconds,
                attributes_kept=answer.attributes_kept,
                calibration=figures.calibration,
                notes=answer.notes,
                mistakes=mistakes[first:end],
            ),
            *((fold.test, answer.probabilities) if task.keep_predictions else (None, None)),
        )
        for fold, answer, figures, (first, end) in zip(
            task.folds, answers, measured, edges, strict=True
        )
    ]


def _shared_answers(shared: SharedTrials, table: Table, limited: Limited) -> Iterator[_Reply]:
    """Time that folds spend together is divided evenly among them."""
    began = perf_counter()
    trials = list(shared)
    counting = (perf_counter() - began) / sum(len(folds) for folds, _ in trials)
    n_rows, n_attributes = len(table), len(table.attributes)
    for folds, trial in trials:
        with limited():
            whole = _timed(trial)
        seconds = counting + whole.fit_seconds / len(folds), whole.predict_seconds / len(folds)
        end = 0
        for fold in folds:
            first, end = end, end + len(fold.test)
            yield _Reply(
                whole.probabilities[first:end], *seconds, n_rows - end + first, n_attributes
            )


# A sweep asks for the same ranking once for each of its steps. A process serves one study.
_rankings: dict[tuple[str, int, int, float], _Rankings] = {}


def _learn(contender: Contender, data: Prepared, fold: Fold, metric: Metric) -> _Reply:
    """All that happens inside a fold: sampling, tuning, filtering, selecting and the trial."""
    table, setting = data.table, Setting(contender.protocol.bins, fold.seed)
    rows = fold.training_rows(len(table))
    if contender.share < 1:
        rows = _sample(rows, table.target.values[rows], contender.share, fold)
    train, began = table.take(rows), perf_counter()
    variant = _tuned(contender, train, data.inner, metric, setting)
    tuning_seconds = perf_counter() - began

    train, test = _filtered(contender.protocol, train, table.take(fold.test))
    place = (data.key, fold.seed, fold.number, contender.share)
    rankings = _rankings.setdefault(place, {}) if variant.selection else {}
    answer = _answer(variant, train, test, setting, rankings)
    answer.fit_seconds += tuning_seconds
    if variant.chosen:
        answer.notes["chosen"] = answer.notes.get("chosen", {}) | variant.chosen
    return answer


def _sample(rows: Ints, classes: Ints, share: float, fold: Fold) -> Ints:
    """That share of each class. A larger share holds the smaller, and every learner's is alike."""
    generator = np.random.default_rng([fold.seed % 2**64, fold.number])
    order = np.lexsort((generator.random(len(rows)), classes))
    counts, in_order = np.bincount(classes), classes[order]
    place_in_class = np.arange(len(rows)) - (np.cumsum(counts) - counts)[in_order]
    taken = order[np.argsort(place_in_class / counts[in_order], kind="stable")]
    return rows[np.sort(taken[: max(2, round(share * len(rows)))])]


def _tuned(
    contender: Contender, train: Table, inner: Splitter, metric: Metric, setting: Setting
) -> Variant:
    """The variant that scores best on inner folds of the training rows; the first, in a tie."""
    if len(contender.variants) == 1:
        return contender.variants[0]
    scores = []
    for split in replace(inner, folds=min(inner.folds, len(train))).splits(train, setting.seed):
        fitted_on, held = _filtered(contender.protocol, *map(train.take, split))
        rankings: _Rankings = {}
        answers = (_answer(v, fitted_on, held, setting, rankings) for v in contender.variants)
        checked = (_checked(answer.probabilities, contender.method) for answer in answers)
        scores.append([float(metric.value(Predicted(p, held.target.values))) for p in checked])
    table = np.array(scores)
    totals = table[~np.isnan(table).any(axis=1)].sum(axis=0)
    return contender.variants[totals.argmin() if metric.lower_is_better else totals.argmax()]


def _filtered(protocol: Protocol, train: Table, test: Table) -> list[Table]:
    if not protocol.filter_in_fold:
        return [train, test]
    return filters.discretize(None if protocol.filters == "mdl" else protocol.bins, train, test)


def _answer(
    variant: Variant, train: Table, test: Table, setting: Setting, rankings: _Rankings
) -> _Reply:
    ranking_seconds = 0.0
    if selection := variant.selection:
        if selection.ranker not in rankings:
            began = perf_counter()
            ranked = rankers.ranking(train, selection.evaluator)
            rankings[selection.ranker] = (*ranked, perf_counter() - began)
        attributes, merits, ranking_seconds = rankings[selection.ranker]
        kept = selection.kept(attributes, merits)
        train, test = _keeping(train, kept), _keeping(test, kept)
    if train.attributes:
        trial = variant.method.trial(train, test, setting)
        answer = _timed(trial)
        answer.notes = variant.method.notes(trial)
    else:
        answer = _timed(Prior(train, test))
    answer.fit_seconds += ranking_seconds
    answer.n_train, answer.attributes_kept = len(train), len(train.attributes)
    return answer


def _keeping(table: Table, places: Ints) -> Table:
    attributes = table.attributes
    return replace(table, columns=(*(attributes[place] for place in places), table.target))


def _timed(trial: Trial) -> _Reply:
    began = perf_counter()
    trial.fit()
    fitted = perf_counter()
    probabilities = trial.predict()
    return _Reply(probabilities, fitted - began, perf_counter() - fitted)


def _checked(probabilities: Floats, method: Method) -> Floats:
    if not (probabilities.min() >= -_ROUNDING and probabilities.max() <= 1 + _ROUNDING):
        raise InputError("its probabilities are not all numbers from 0 to 1")
    sums = probabilities @ np.ones(probabilities.shape[1])
    is_wrong = (np.abs(sums - 1) > _SUM_ROUNDING) & ~(method.may_abstain & (sums == 0))
    if is_wrong.any():
        raise InputError(f"its probabilities for a row sum to {sums[is_wrong][0]:.6g}, not to 1")
    return probabilities
