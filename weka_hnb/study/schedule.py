"""The order of a study's work: whichever cell has the cheapest folds goes next."""

from collections import defaultdict, deque
from dataclasses import dataclass

from weka_hnb.study.contenders import Contender
from weka_hnb.study.datasets import Dataset

# Long enough to hide the cost of handing a task over, short enough to lose little in a crash.
_TASK_SECONDS = 0.5


@dataclass(eq=False)
class Cell:
    """One learner on one data set."""

    key: str
    dataset: Dataset
    contender: Contender
    waiting: deque[tuple[int, int]]  # runs and folds
    running: int = 0
    timed_folds: int = 0
    timed_seconds: float = 0.0

    def __post_init__(self) -> None:
        matrix, selection = self.dataset.matrix, self.contender.selection
        self.guess = self.contender.method.guess_seconds(matrix)
        self.guess += selection.guess_seconds(matrix) if selection else 0.0


class Schedule:
    def __init__(self, cells: list[Cell]) -> None:
        self._cells = [cell for cell in cells if cell.waiting]
        self.total = sum(len(cell.waiting) for cell in cells)
        # For each learner, the sums of real and of guessed times, whose ratio corrects its guesses.
        self._real: defaultdict[str, float] = defaultdict(float)
        self._guessed: defaultdict[str, float] = defaultdict(float)

    def next_batch(self) -> tuple[Cell, list[tuple[int, int]]] | None:
        cell = min((c for c in self._cells if c.waiting), key=self._fold_seconds, default=None)
        if cell is None:
            return None
        is_known = cell.timed_folds or not (
            cell.contender.method.is_foreign or cell.contender.selection
        )
        size = max(1, int(_TASK_SECONDS / self._fold_seconds(cell))) if is_known else 1
        folds = [cell.waiting.popleft() for _ in range(min(size, len(cell.waiting)))]
        cell.running += len(folds)
        return cell, folds

    def finish(self, cell: Cell, folds: int, seconds: float) -> None:
        cell.running -= folds
        cell.timed_folds += folds
        cell.timed_seconds += seconds
        self._real[cell.contender.name] += seconds / folds
        self._guessed[cell.contender.name] += cell.guess

    def abandon(self, cell: Cell, folds: int) -> None:
        cell.running -= folds
        cell.waiting.clear()

    def folds_left(self) -> int:
        return sum(len(cell.waiting) + cell.running for cell in self._cells)

    def seconds_left(self) -> float:
        """On one core."""
        return sum((len(c.waiting) + c.running) * self._fold_seconds(c) for c in self._cells)

    def _fold_seconds(self, cell: Cell) -> float:
        if cell.timed_folds:
            return max(cell.timed_seconds / cell.timed_folds, 1e-6)
        name = cell.contender.name
        return cell.guess * (self._real[name] / self._guessed[name] if self._real[name] else 1.0)
