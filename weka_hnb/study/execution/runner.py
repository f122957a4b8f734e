"""Running a study: hand out what the store lacks, and store each outcome as it comes."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import product

from weka_hnb.core.notices import note, warn
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant
from weka_hnb.study.execution.dealer import Dealer, shares_work
from weka_hnb.study.execution.pool import Pool
from weka_hnb.study.execution.schedule import Backlog, Schedule
from weka_hnb.study.execution.task import CellFailure, Learning
from weka_hnb.study.result import Design, FoldRow
from weka_hnb.study.store import Store

_TICK_SECONDS = 0.25
_SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True, eq=False)
class Plan:
    design: Design
    datasets: list[Dataset]
    entrants: list[Entrant]
    keep_predictions: bool = False
    time_limit: float | None = None
    own_metric: Shipped | None = None  # the study's Metric, if it is the user's


class Runner:
    def __init__(self, plan: Plan, store: Store, pool: Pool) -> None:
        self._plan, self._store, self._pool = plan, store, pool
        self._dealer = Dealer(plan.entrants, pool, plan.time_limit)
        self._failures: dict[str, str] = {}
        self._describe()
        self._backlogs = self._missing()
        self._schedule, self._done = Schedule(self._backlogs), 0

    def run(self) -> Design:
        """The plan's design, with what failed."""
        total = sum(len(backlog.waiting) for backlog in self._backlogs)
        threads = ThreadPoolExecutor(self._pool.most_width)
        last_tick = time.monotonic()
        running: dict[Future[list[FoldRow]], Backlog] = {}
        try:
            with _progress(total) as on_progress:
                while True:
                    # On a cluster, one task travels behind each that runs.
                    width = self._pool.width()
                    most = min(2 * width, self._pool.most_width)
                    while len(running) < most and (batch := self._schedule.next_batch()):
                        running[threads.submit(self._outcomes, *batch)] = batch[0]
                    if not running:
                        break
                    for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                        self._receive(running.pop(future), future)
                    if time.monotonic() - last_tick >= _TICK_SECONDS:
                        self._store.commit()
                        on_progress(self._done, self._schedule.seconds_left() / width)
                        last_tick = time.monotonic()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            self._store.commit()
        return self._describe()

    def _missing(self) -> list[Backlog]:
        backlogs: dict[str, Backlog] = {}  # by key: two names for the same work share it
        total, design = 0, self._plan.design
        for dataset, entrant in product(self._plan.datasets, self._plan.entrants):
            key = design.keys.get((dataset.summary.name, entrant.label))
            if key is None or key in backlogs:
                continue
            runs, folds = design.protocol.runs, dataset.summary.folds or design.protocol.folds
            everything = product(range(1, runs + 1), range(1, folds + 1))
            done = self._store.finished(design, key, self._plan.keep_predictions)
            waiting = deque(fold for fold in everything if fold not in done)
            backlogs[key] = Backlog(key, dataset, entrant, waiting)
            total = total + runs * folds
        if stored := total - sum(len(backlog.waiting) for backlog in backlogs.values()):
            note(f"{stored:,} of {total:,} folds are already in the folder")
        return list(backlogs.values())

    def _outcomes(self, backlog: Backlog, numbers: list[tuple[int, int]]) -> list[FoldRow]:
        """Runs in a thread of its own."""
        plan, dataset, entrant = self._plan, backlog.dataset, backlog.entrant
        began = time.thread_time()
        task = Learning(
            entrant.methods,
            [self._dealer.split(dataset, entrant, *number) for number in numbers],
            shares_work(dataset, entrant),
            plan.own_metric or plan.design.choices.metric,
            plan.keep_predictions,
            plan.time_limit,
        )
        try:
            folds = [self._dealer.ready(dataset, entrant, fold) for fold in task.folds]
            seconds = time.thread_time() - began
            outcomes: list[FoldRow] = self._pool.run(replace(task, folds=folds), dataset.table)
        except CellFailure as failure:
            if plan.design.on_failure != "prior":
                raise
            if len(numbers) == 1:
                return task.prior_instead(dataset.table, str(failure))
            # Only those that fail by themselves count as failed.
            return [self._outcomes(backlog, [number])[0] for number in numbers]
        seconds += sum(row["fit_seconds"] + row["predict_seconds"] for row in outcomes)
        self._schedule.measure(backlog, seconds / len(numbers))
        return outcomes

    def _receive(self, backlog: Backlog, future: Future[list[FoldRow]]) -> None:
        try:
            outcomes = future.result()
        except CellFailure as failure:
            self._done += len(backlog.waiting)
            backlog.waiting.clear()
            if backlog.key not in self._failures:
                self._failures[backlog.key] = str(failure)
                name = backlog.dataset.summary.name
                warn(f"{backlog.entrant.label} failed on {name}: {failure}")
                self._describe()
            return
        self._done += len(outcomes)
        self._store.add(backlog.key, outcomes)

    def _describe(self) -> Design:
        keys = self._plan.design.keys
        failed = {at: self._failures[key] for at, key in keys.items() if key in self._failures}
        design = replace(self._plan.design, failures=failed)
        self._store.describe(design)
        return design


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int, float], None]]:
    """Is told the folds done and the seconds left: a bar on a terminal, or else a line at times."""
    due, is_terminal = 0.0, sys.stderr.isatty()

    def show(done: int, seconds_left: float) -> None:
        nonlocal due
        text = f"{done:,} of {total:,} folds, about {timedelta(seconds=round(seconds_left))} left"
        if is_terminal:
            bar.update(task, completed=done, description=text)
        elif 0 < done < total and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            note(text)

    if not is_terminal:
        yield show
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    console = Console(stderr=True)
    with Progress(BarColumn(), "{task.description}", console=console, transient=True) as bar:
        task = bar.add_task("starting", total=total)
        yield show
