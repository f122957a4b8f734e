"""The order of a study's work: the cheapest folds first, in batches of about the same time."""

from collections import deque
from dataclasses import dataclass

from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant

# Long enough to hide the cost of handing a task over, short enough to lose little in a crash.
_TASK_SECONDS = 0.3
_TASKS_AHEAD = 4  # towards the end tasks shrink, so that no core waits long for the last
_LEAST_TASK_SECONDS = 0.04


@dataclass(eq=False)
class Backlog:
    """The folds still to do of one learner on one data set."""

    key: str
    dataset: Dataset
    entrant: Entrant
    waiting: deque[tuple[int, int]]  # runs and folds
    fold_seconds: float = 0  # in its latest task

    def __post_init__(self) -> None:
        self.size = len(self.dataset.table) * len(self.dataset.table.columns)


class Schedule:
    def __init__(self, backlogs: list[Backlog]) -> None:
        self._backlogs = sorted(backlogs, key=lambda backlog: backlog.size)
        self._pace: dict[Entrant, float] = {}  # seconds for a cell of a table, as last measured
        self._started: set[Entrant] = set()

    def next_batch(self) -> tuple[Backlog, list[tuple[int, int]]] | None:
        backlog = min((b for b in self._backlogs if b.waiting), key=self._turn, default=None)
        if backlog is None:
            return None
        self._started.add(backlog.entrant)
        # What a filter costs on one table says little about the next.
        is_known = backlog.fold_seconds or not backlog.entrant.protocol.filter_in_fold
        length = min(_TASK_SECONDS, _LEAST_TASK_SECONDS + self.seconds_left() / _TASKS_AHEAD)
        size = length // seconds if is_known and (seconds := self._seconds(backlog)) else 1
        count = min(max(1, int(size)), len(backlog.waiting))
        return backlog, [backlog.waiting.popleft() for _ in range(count)]

    def measure(self, backlog: Backlog, fold_seconds: float) -> None:
        if backlog.entrant not in self._pace:  # its first fold also loaded or compiled its code
            fold_seconds = 0
        backlog.fold_seconds = fold_seconds
        self._pace[backlog.entrant] = fold_seconds / backlog.size

    def seconds_left(self) -> float:
        """On one core."""
        return sum(len(backlog.waiting) * self._seconds(backlog) for backlog in self._backlogs)

    def _turn(self, backlog: Backlog) -> tuple[bool, float]:
        """A learner whose first fold has not ended may be very slow, so the others go first."""
        is_untimed = backlog.entrant in self._started and backlog.entrant not in self._pace
        return is_untimed, self._seconds(backlog)

    def _seconds(self, backlog: Backlog) -> float:
        """For one fold; 0 until the learner has been timed."""
        return backlog.fold_seconds or backlog.size * self._pace.get(backlog.entrant, 0)
