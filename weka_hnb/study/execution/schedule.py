"""The order of a study's work: brief cells first, then whichever has the cheapest folds."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import cycle
from statistics import median

from weka_hnb.study.contenders import Contender
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.execution.task import INNER_FOLDS

# Long enough to hide the cost of handing a task over, short enough to lose little in a crash.
_TASK_SECONDS = 0.5
_LEAST_TASK_SECONDS = 0.05
_BRIEF_SECONDS = 1.0
# A process's first folds are slow while Java loads classes, and must not set the pace.
_LEAST_TIMINGS = 7


@dataclass(eq=False)
class Backlog:
    """The folds still to do in a cell, which is one learner on one data set."""

    key: str
    dataset: Dataset
    contender: Contender
    waiting: deque[tuple[int, int]]  # runs and folds
    running: int = 0
    fold_seconds: float | None = None  # in its latest task

    def __post_init__(self) -> None:
        contender, table = self.contender, self.dataset.table
        cells, selection = len(table) * len(table.attributes), contender.selection
        self.guess = contender.method.guess_seconds(cells)
        self.guess += selection.guess_seconds(cells, len(table)) if selection else 0.0
        if len(contender.variants) > 1:
            self.guess *= INNER_FOLDS * len(contender.variants)
        self.is_native = contender.can_share_work and not contender.method.is_foreign


class Schedule:
    def __init__(self, cells: list[Backlog]) -> None:
        self._cells = [cell for cell in cells if cell.waiting]
        self.total = sum(len(cell.waiting) for cell in cells)
        # For each learner, real times over guessed ones. Their median corrects its other guesses.
        self._ratios: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=15))
        self._correction: dict[str, float] = {}
        self._ends = cycle((min, max))

    def next_batch(self, width: int) -> tuple[Backlog, list[tuple[int, int]]] | None:
        cell = self._next_cell()
        if cell is None:
            return None
        is_known = cell.fold_seconds or cell.is_native
        # Tasks shrink towards the end, so that all cores finish together.
        seconds = min(_TASK_SECONDS, max(_LEAST_TASK_SECONDS, self.seconds_left() / (4 * width)))
        size = max(1, int(seconds / self._fold_seconds(cell))) if is_known else 1
        folds = [cell.waiting.popleft() for _ in range(min(size, len(cell.waiting)))]
        cell.running += len(folds)
        return cell, folds

    def finish(self, cell: Backlog, folds: int, seconds: float) -> None:
        cell.running -= folds
        cell.fold_seconds = max(seconds / folds, 1e-6)
        ratios = self._ratios[cell.contender.name]
        ratios.append(cell.fold_seconds / cell.guess)
        if len(ratios) >= _LEAST_TIMINGS:
            self._correction[cell.contender.name] = median(ratios)

    def abandon(self, cell: Backlog, folds: int) -> None:
        cell.running -= folds
        cell.waiting.clear()

    def folds_left(self) -> int:
        return sum(len(cell.waiting) + cell.running for cell in self._cells)

    def seconds_left(self) -> float:
        """On one core."""
        return sum((len(c.waiting) + c.running) * self._fold_seconds(c) for c in self._cells)

    def _next_cell(self) -> Backlog | None:
        waiting = [cell for cell in self._cells if cell.waiting]
        # Our learners hold the GIL for most of a small set's fold and little of a large one's, so
        # the two kinds take turns, as long as a cell is too brief to delay the others.
        if brief := [cell for cell in waiting if self._is_brief(cell)]:
            return next(self._ends)(brief, key=self._fold_seconds)
        return min(waiting, key=self._fold_seconds, default=None)

    def _is_brief(self, cell: Backlog) -> bool:
        return cell.is_native and len(cell.waiting) * self._fold_seconds(cell) <= _BRIEF_SECONDS

    def _fold_seconds(self, cell: Backlog) -> float:
        return cell.fold_seconds or cell.guess * self._correction.get(cell.contender.name, 1.0)
