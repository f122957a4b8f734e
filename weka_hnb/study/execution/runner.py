"""Running a study: hand out what the store lacks, and store each outcome as it comes."""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from itertools import product

from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant
from weka_hnb.study.execution.dealer import Dealer, shares_work
from weka_hnb.study.execution.pool import Pool
from weka_hnb.study.execution.schedule import Backlog, Schedule
from weka_hnb.study.execution.task import CellFailure, FoldOutcome, Learning
from weka_hnb.study.keys import cell_key
from weka_hnb.study.result import StudyResult
from weka_hnb.study.store import CellKeys, Store

_log = logging.getLogger(__name__)

# Told the folds done, the folds to do in all, and the seconds left.
OnProgress = Callable[[int, int, float], None]
_TICK_SECONDS = 0.25
_SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True, eq=False)
class Plan:
    study: StudyResult  # with no cells yet
    datasets: list[Dataset]
    entrants: list[Entrant]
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
            (dataset.summary.name, entrant.label): cell_key(dataset, entrant, weka, metric, own)
            for dataset, entrant in product(self.datasets, self.entrants)
        }


class Runner:
    def __init__(self, plan: Plan, store: Store, pool: Pool) -> None:
        self._plan, self._store, self._pool = plan, store, pool
        self._keys, self._dealer = plan.keys(), Dealer(plan.entrants, pool, plan.time_limit)
        self._failures: dict[str, str] = {}
        self._describe()  # before the store is asked what it has for this study
        self._backlogs = self._missing()
        self._schedule, self._done = Schedule(self._backlogs), 0

    def run(self) -> None:
        total = sum(len(backlog.waiting) for backlog in self._backlogs)
        threads, last_tick = ThreadPoolExecutor(self._pool.most_width), time.monotonic()
        running: dict[Future[list[FoldOutcome]], Backlog] = {}
        try:
            with _progress() as on_progress:
                while True:
                    # One task waits behind each that runs, so that no core waits for the store.
                    width = self._pool.width()
                    while len(running) < 2 * width and (batch := self._schedule.next_batch()):
                        running[threads.submit(self._outcomes, *batch)] = batch[0]
                    if not running:
                        break
                    for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                        self._receive(running.pop(future), future)
                    if time.monotonic() - last_tick >= _TICK_SECONDS:
                        self._store.commit()
                        on_progress(self._done, total, self._schedule.seconds_left() / width)
                        last_tick = time.monotonic()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            self._store.commit()

    def _missing(self) -> list[Backlog]:
        backlogs: dict[str, Backlog] = {}  # by key: two names for the same work share it
        total, protocol = 0, self._plan.study.protocol
        for dataset, entrant in product(self._plan.datasets, self._plan.entrants):
            names = dataset.summary.name, entrant.label
            if names in self._plan.study.skipped or (key := self._keys[names]) in backlogs:
                continue
            runs, folds = protocol.runs, dataset.summary.folds or protocol.folds
            everything = product(range(1, runs + 1), range(1, folds + 1))
            done = self._store.finished(key, self._plan.keep_predictions)
            waiting = deque(fold for fold in everything if fold not in done)
            backlogs[key], total = Backlog(key, dataset, entrant, waiting), total + runs * folds
        if stored := total - sum(len(backlog.waiting) for backlog in backlogs.values()):
            _log.info("%s of %s folds are already in the folder", f"{stored:,}", f"{total:,}")
        return list(backlogs.values())

    def _outcomes(self, backlog: Backlog, numbers: list[tuple[int, int]]) -> list[FoldOutcome]:
        """Runs in a thread of its own."""
        plan, dataset, entrant = self._plan, backlog.dataset, backlog.entrant
        began = time.thread_time()
        task = Learning(
            entrant.methods,
            [self._dealer.split(dataset, entrant, *number) for number in numbers],
            shares_work(dataset, entrant),
            plan.own_metric or plan.study.metric,
            plan.keep_predictions,
            plan.time_limit,
        )
        try:
            folds = [self._dealer.ready(dataset, entrant, fold) for fold in task.folds]
            seconds = time.thread_time() - began
            outcomes: list[FoldOutcome] = self._pool.run(replace(task, folds=folds), dataset.table)
        except CellFailure as failure:
            if plan.study.on_failure != "prior":
                raise
            if len(numbers) == 1:
                return task.prior_instead(dataset.table, str(failure))
            # Only those that fail by themselves count as failed.
            return [self._outcomes(backlog, [number])[0] for number in numbers]
        seconds += sum(o.result.fit_seconds + o.result.predict_seconds for o in outcomes)
        self._schedule.measure(backlog, seconds / len(numbers))
        return outcomes

    def _receive(self, backlog: Backlog, future: Future[list[FoldOutcome]]) -> None:
        try:
            outcomes = future.result()
        except CellFailure as failure:
            self._done += len(backlog.waiting)
            backlog.waiting.clear()
            if backlog.key not in self._failures:
                self._failures[backlog.key] = str(failure)
                name = backlog.dataset.summary.name
                _log.warning("%s failed on %s: %s", backlog.entrant.label, name, failure)
                self._describe()
            return
        self._done += len(outcomes)
        self._store.add_folds(backlog.key, (outcome.result for outcome in outcomes))
        for outcome in outcomes:
            if outcome.rows is not None and outcome.probabilities is not None:
                self._store.add_predictions(
                    backlog.key, outcome.result, outcome.rows, outcome.probabilities
                )

    def _describe(self) -> None:
        failed = {
            names: self._failures[key] for names, key in self._keys.items() if key in self._failures
        }
        self._store.describe(replace(self._plan.study, failures=failed), self._keys)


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
