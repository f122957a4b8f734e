"""What the study needs from a learner of any kind."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.bridge.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Fold:
    run: int
    number: int
    seed: int
    test: Ints
    train: Ints | None  # in Weka's order; None for a learner that no order can affect

    def split(self, matrix: Matrix) -> tuple[Matrix, Matrix]:
        train = np.delete(np.arange(len(matrix)), self.test) if self.train is None else self.train
        return matrix.take(train), matrix.take(self.test)


@dataclass(frozen=True)
class Setting:
    """What a learner may know besides its rows."""

    names: tuple[str, ...]  # of the attributes
    bins: int
    seed: int


class Trial(typing.Protocol):
    """One fit, then the probabilities of the test rows. The study times each call."""

    def fit(self) -> None: ...

    def predict(self) -> Floats: ...


class Method(ABC):
    # Foreign code runs in a process of its own, where it can crash or be stopped alone.
    is_foreign: ClassVar[bool] = True

    @property
    def depends_on_order(self) -> bool:
        return True

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Text that changes whenever the learner's results could."""

    @abstractmethod
    def guess_seconds(self, matrix: Matrix) -> float:
        """The time of one fold, roughly. It orders the work until real times are known."""

    @abstractmethod
    def warm_up(self) -> None:
        """Load whatever should not count as the learner's time."""

    @abstractmethod
    def trial(self, train: Matrix, test: Matrix, setting: Setting) -> Trial: ...

    def sharing_work(
        self, matrix: Matrix, names: tuple[str, ...]
    ) -> Callable[[Fold], Trial] | None:
        """A quicker way to many folds of the same matrix, if the learner has one."""
        return None
