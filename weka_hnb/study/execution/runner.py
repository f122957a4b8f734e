"""Running a study: hand out what the store lacks, and store each outcome as it comes."""

import logging
import queue
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property, lru_cache
from itertools import product

from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.adapters.method import Fold
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.study.contenders import Contender
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.execution.pool import Pool
from weka_hnb.study.execution.schedule import Backlog, Schedule
from weka_hnb.study.execution.task import (
    INNER_FOLDS,
    CellFailure,
    FoldOutcome,
    Prepared,
    Task,
    prior_instead,
)
from weka_hnb.study.keys import cell_key, data_key
from weka_hnb.study.result import StudyResult
from weka_hnb.study.store import CellKeys, Store
from weka_hnb.weka import filters

_log = logging.getLogger(__name__)

# Told the folds done, the folds to do in all, and the seconds left.
OnProgress = Callable[[int, int, float], None]
_TICK_SECONDS = 0.25
_SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True, eq=False)
class Plan:
    study: StudyResult  # with no cells yet
    datasets: list[Dataset]
    contenders: list[Contender]
    keep_predictions: bool = False
    time_limit: float | None = None
    own_metric: Shipped | None = None  # the study's Metric, if it is the user's

    def keys(self) -> CellKeys:
        return dict(self._keys)

    @cached_property
    def _keys(self) -> CellKeys:
        own = None if self.own_metric is None else self.own_metric.fingerprint
        weka, metric = self.study.versions["Weka"], self.study.metric
        return {
            (dataset.summary.name, contender.name): cell_key(dataset, contender, weka, metric, own)
            for dataset, contender in product(self.datasets, self.contenders)
        }


class Runner:
    def __init__(self, plan: Plan, store: Store, pool: Pool) -> None:
        self._plan, self._store, self._pool = plan, store, pool
        self._protocol, self._keys = plan.study.protocol, plan.keys()
        self._failures: dict[str, str] = {}
        self._ended: queue.SimpleQueue[tuple[Backlog, Task, Callable[[], list[FoldOutcome]]]]
        self._ended = queue.SimpleQueue()
        self._prepared: dict[tuple[Dataset, Protocol], Prepared] = {}
        self._folds = lru_cache(maxsize=32)(self._deal)
        self._describe()  # before the store is asked what it has for this study
        self._schedule = Schedule(self._cells())

    def run(self) -> None:
        with _progress() as on_progress:
            self._run(on_progress)

    def _run(self, on_progress: OnProgress) -> None:
        in_flight, last_tick = 0, time.monotonic()
        try:
            while True:
                # One task waits behind each that runs, so Weka filters while learners fit.
                width = self._pool.width()
                while in_flight < 2 * width and (batch := self._schedule.next_batch(width)):
                    self._submit(*batch)
                    in_flight += 1
                if not in_flight:
                    break
                in_flight -= self._receive()
                if time.monotonic() - last_tick >= _TICK_SECONDS:
                    self._store.commit()
                    self._tell(on_progress)
                    last_tick = time.monotonic()
        finally:
            self._store.commit()
        self._tell(on_progress)

    def _cells(self) -> list[Backlog]:
        cells: dict[str, Backlog] = {}  # by key: two names for the same work share it
        total = 0
        for dataset, contender in product(self._plan.datasets, self._plan.contenders):
            names = dataset.summary.name, contender.name
            if names in self._plan.study.skipped or (key := self._keys[names]) in cells:
                continue
            runs, folds = self._protocol.runs, dataset.summary.folds or self._protocol.folds
            everything = product(range(1, runs + 1), range(1, folds + 1))
            done = self._store.finished(key, self._plan.keep_predictions)
            waiting = deque(fold for fold in everything if fold not in done)
            cells[key], total = Backlog(key, dataset, contender, waiting), total + runs * folds
        if stored := total - sum(len(cell.waiting) for cell in cells.values()):
            _log.info("%s of %s folds are already in the folder", f"{stored:,}", f"{total:,}")
        return list(cells.values())

    def _submit(self, cell: Backlog, numbers: list[tuple[int, int]]) -> None:
        plan, contender, dataset = self._plan, cell.contender, cell.dataset
        ordered = contender.method.depends_on_order or not contender.can_share_work
        folds = tuple(self._folds(dataset, run, ordered)[number - 1] for run, number in numbers)
        metric = plan.own_metric or plan.study.metric
        self._hand_out(cell, Task(contender, folds, metric, plan.keep_predictions, plan.time_limit))

    def _hand_out(self, cell: Backlog, task: Task) -> None:
        data = self._prepare(cell.dataset, cell.contender.protocol)
        self._pool.submit(task, data, lambda fetch: self._ended.put((cell, task, fetch)))

    def _prepare(self, dataset: Dataset, protocol: Protocol) -> Prepared:
        if (dataset, protocol) not in self._prepared:
            table = dataset.table
            if protocol.filters != "none" and not protocol.filter_in_fold:
                (table,) = filters.discretize(protocol.bins, table)
            inner = dataset.splitter.inner(INNER_FOLDS)
            self._prepared[dataset, protocol] = Prepared(data_key(dataset, protocol), table, inner)
        return self._prepared[dataset, protocol]

    def _deal(self, dataset: Dataset, run: int, ordered: bool) -> list[Fold]:
        splitter, table, seed = dataset.splitter, dataset.table, self._protocol.seed_of(run)
        if not ordered and (tests := splitter.test_rows(table, seed)):
            return [Fold(run, number, seed, test, None) for number, test in enumerate(tests, 1)]
        splits = enumerate(splitter.splits(table, seed), 1)
        return [Fold(run, number, seed, test, train) for number, (train, test) in splits]

    def _receive(self) -> int:
        """Store what one task brought, if any ends soon. Returns how many fewer are in flight."""
        try:
            cell, task, fetch = self._ended.get(timeout=_TICK_SECONDS)
        except queue.Empty:
            return 0
        try:
            outcomes = fetch()
        except CellFailure as failure:
            if self._plan.study.on_failure != "prior":
                self._abandon(cell, len(task.folds), failure)
                return 1
            if len(task.folds) > 1:  # only those that fail by themselves count as failed
                for fold in task.folds:
                    self._hand_out(cell, replace(task, folds=(fold,)))
                return 1 - len(task.folds)
            data = self._prepare(cell.dataset, cell.contender.protocol)
            outcomes = prior_instead(task, data, str(failure))
        self._store.add_folds(cell.key, (outcome.result for outcome in outcomes))
        for outcome in outcomes:
            if outcome.rows is not None and outcome.probabilities is not None:
                self._store.add_predictions(
                    cell.key, outcome.result, outcome.rows, outcome.probabilities
                )
        seconds = sum(o.result.fit_seconds + o.result.predict_seconds for o in outcomes)
        self._schedule.finish(cell, len(task.folds), seconds)
        return 1

    def _abandon(self, cell: Backlog, folds: int, failure: CellFailure) -> None:
        self._schedule.abandon(cell, folds)
        if cell.key not in self._failures:
            self._failures[cell.key] = str(failure)
            name = cell.dataset.summary.name
            _log.warning("%s failed on %s: %s", cell.contender.name, name, failure)
            self._describe()

    def _describe(self) -> None:
        failed = {
            names: self._failures[key] for names, key in self._keys.items() if key in self._failures
        }
        self._store.describe(replace(self._plan.study, failures=failed), self._keys)

    def _tell(self, on_progress: OnProgress) -> None:
        total, left = self._schedule.total, self._schedule.folds_left()
        on_progress(total - left, total, self._schedule.seconds_left() / self._pool.width())


@contextmanager
def _progress() -> Iterator[OnProgress]:
    """On standard error: a bar on a terminal, and elsewhere an occasional line."""
    due = 0.0

    def status(done: int, total: int, seconds_left: float) -> str:
        return f"{done:,} of {total:,} folds, about {timedelta(seconds=round(seconds_left))} left"

    def line(done: int, total: int, seconds_left: float) -> None:
        nonlocal due
        if 0 < done < total and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            _log.info(status(done, total, seconds_left))

    if not sys.stderr.isatty():
        yield line
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TimeElapsedColumn(), BarColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, left: bar.update(
            task, completed=done, total=total, description=status(done, total, left)
        )
