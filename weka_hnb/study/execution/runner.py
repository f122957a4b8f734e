"""Running a study: hand out what the store lacks, and store each outcome as it comes."""

import hashlib
import logging
import queue
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from weka_hnb._version import __version__
from weka_hnb.arrays import Ints
from weka_hnb.bridge import filters
from weka_hnb.bridge.folds import Folds
from weka_hnb.study.adapters.method import Fold
from weka_hnb.study.contenders import Contender
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.execution.pool import Pool
from weka_hnb.study.execution.schedule import Cell, Schedule
from weka_hnb.study.execution.task import CellFailure, Outcome, Prepared, Task
from weka_hnb.study.result import StudyResult
from weka_hnb.study.store import CellKeys, Store

_log = logging.getLogger(__name__)

# Told the folds done, the folds to do in all, and the seconds left.
OnProgress = Callable[[int, int, float], None]
_TICK_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class Plan:
    study: StudyResult  # with no cells yet
    datasets: list[Dataset]
    contenders: list[Contender]
    keep_predictions: bool = False
    time_limit: float | None = None

    def data_key(self, dataset: Dataset) -> str:
        # More runs only add folds, so their number is no part of a key.
        protocol = replace(self.study.protocol, runs=1)
        return _hash(dataset.fingerprint, protocol, __version__, self.study.versions["Weka"])

    def keys(self) -> CellKeys:
        return {
            (dataset.summary.name, contender.name): _hash(
                self.data_key(dataset), contender.fingerprint
            )
            for dataset, contender in product(self.datasets, self.contenders)
        }


class Runner:
    def __init__(self, plan: Plan, store: Store, pool: Pool) -> None:
        self._plan, self._store, self._pool = plan, store, pool
        self._protocol, self._keys = plan.study.protocol, plan.keys()
        self._failures: dict[str, str] = {}
        self._ended: queue.SimpleQueue[tuple[Cell, int, Callable[[], list[Outcome]]]]
        self._ended = queue.SimpleQueue()
        self._prepared: dict[Dataset, Prepared] = {}
        self._dealers: dict[Dataset, Folds] = {}
        self._rows = lru_cache(maxsize=32)(self._deal)
        self._schedule = Schedule(self._cells())

    def run(self, on_progress: OnProgress) -> None:
        self._describe()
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

    def _cells(self) -> list[Cell]:
        everything = list(
            product(range(1, self._protocol.runs + 1), range(1, self._protocol.folds + 1))
        )
        cells: dict[str, Cell] = {}  # by key: two names for the same work share it
        for dataset, contender in product(self._plan.datasets, self._plan.contenders):
            if (dataset.summary.name, contender.name) in self._plan.study.skipped:
                continue
            key = self._keys[dataset.summary.name, contender.name]
            done = self._store.finished(key, self._plan.keep_predictions)
            cells[key] = Cell(
                key, dataset, contender, deque(f for f in everything if f not in done)
            )
        total = len(cells) * len(everything)
        if stored := total - sum(len(cell.waiting) for cell in cells.values()):
            _log.info("%s of %s folds are already in the folder", f"{stored:,}", f"{total:,}")
        return list(cells.values())

    def _submit(self, cell: Cell, numbers: list[tuple[int, int]]) -> None:
        contender, dataset = cell.contender, cell.dataset
        ordered = contender.method.depends_on_order or contender.selection is not None
        ordered = ordered or self._protocol.filter_in_fold
        folds = tuple(
            Fold(
                run,
                number,
                self._protocol.seed_of(run),
                test=self._rows(dataset, run, False)[number - 1],
                train=self._rows(dataset, run, True)[number - 1] if ordered else None,
            )
            for run, number in numbers
        )
        task = Task(
            contender, self._protocol, folds, self._plan.keep_predictions, self._plan.time_limit
        )
        self._pool.submit(
            task, self._prepare(dataset), lambda fetch: self._ended.put((cell, len(folds), fetch))
        )

    def _prepare(self, dataset: Dataset) -> Prepared:
        if dataset not in self._prepared:
            matrix = dataset.matrix
            if self._protocol.filters != "none" and not self._protocol.filter_in_fold:
                (matrix,) = filters.discretize(self._protocol.bins, matrix)
            self._prepared[dataset] = Prepared(self._plan.data_key(dataset), dataset.names, matrix)
        return self._prepared[dataset]

    def _deal(self, dataset: Dataset, run: int, training: bool) -> list[Ints]:
        if dataset not in self._dealers:
            matrix = dataset.matrix
            self._dealers[dataset] = Folds(matrix.classes, matrix.n_classes, self._protocol.folds)
        dealer, seed = self._dealers[dataset], self._protocol.seed_of(run)
        return dealer.train(seed) if training else dealer.test(seed)

    def _receive(self) -> int:
        """Store what one task brought, if any ends soon. Returns how many did."""
        try:
            cell, folds, fetch = self._ended.get(timeout=_TICK_SECONDS)
        except queue.Empty:
            return 0
        try:
            outcomes = fetch()
        except CellFailure as failure:
            self._schedule.abandon(cell, folds)
            if cell.key not in self._failures:
                self._failures[cell.key] = str(failure)
                name = cell.dataset.summary.name
                _log.warning("%s failed on %s: %s", cell.contender.name, name, failure)
                self._describe()
            return 1
        self._store.add_folds(cell.key, (outcome.result for outcome in outcomes))
        for outcome in outcomes:
            if outcome.rows is not None and outcome.probabilities is not None:
                self._store.add_predictions(
                    cell.key, outcome.result, outcome.rows, outcome.probabilities
                )
        seconds = sum(o.result.fit_seconds + o.result.predict_seconds for o in outcomes)
        self._schedule.finish(cell, folds, seconds)
        return 1

    def _describe(self) -> None:
        failed = {
            names: self._failures[key] for names, key in self._keys.items() if key in self._failures
        }
        self._store.describe(replace(self._plan.study, failures=failed), self._keys)

    def _tell(self, on_progress: OnProgress) -> None:
        total, left = self._schedule.total, self._schedule.folds_left()
        on_progress(total - left, total, self._schedule.seconds_left() / self._pool.width())


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
