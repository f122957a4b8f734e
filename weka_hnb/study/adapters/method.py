"""What the study needs from a learner of any kind."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.table.table import Column, Table


@dataclass(frozen=True, eq=False)
class Fold:
    run: int
    number: int
    seed: int
    test: Ints
    train: Ints | None  # None stands for all other rows, where their order cannot matter

    def training_rows(self, n_rows: int) -> Ints:
        return np.delete(np.arange(n_rows), self.test) if self.train is None else self.train


@dataclass(frozen=True)
class Setting:
    """What a learner may know besides its rows."""

    bins: int
    seed: int


class Trial(typing.Protocol):
    """One fit, then the probabilities of the test rows. The study times each call."""

    def fit(self) -> None: ...

    def predict(self) -> Floats: ...


# Each trial stands for some folds, whose test rows it scores one after another.
SharedTrials = Iterator[tuple[Sequence[Fold], Trial]]


class Method(ABC):
    # Foreign code runs in a process of its own, where it can crash or be stopped alone.
    is_foreign: ClassVar[bool] = True
    # Weka lets a classifier leave a row unclassified, by giving every class 0.
    may_abstain: ClassVar[bool] = False

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Text that changes whenever the learner's results could."""

    @abstractmethod
    def guess_seconds(self, cells: int) -> float:
        """The time of one fold, roughly. It orders the work until real times are known."""

    @abstractmethod
    def warm_up(self) -> None:
        """Load whatever should not count as the learner's time."""

    @abstractmethod
    def trial(self, train: Table, test: Table, setting: Setting) -> Trial: ...

    def warm_up_to_share(self) -> None:
        """The same, for ``sharing_work``."""
        self.warm_up()

    def sharing_work(self, table: Table, folds: Sequence[Fold]) -> SharedTrials | None:
        """A quicker way to folds that each train on all the other rows, if there is one.

        The work that they share is done, and timed, as the trials are drawn.
        """
        return None

    def notes(self, trial: Any) -> dict[str, Any]:
        """What one of its finished trials has to say, as in ``FoldResult.notes``."""
        return {}

    def portable(self) -> "Method":
        """The same learner for a worker that cannot see the user's files."""
        return self

    @property
    def depends_on_order(self) -> bool:
        return True

    @property
    def sets_binning(self) -> bool:
        """Whether it was told how to bin numbers, which filters would do before it."""
        return False

    @property
    def origin(self) -> str | None:
        """Where its class came from, unless from this package or the bundled Weka."""
        return None

    @property
    def is_users(self) -> bool:
        """Whether the user wrote it."""
        return False


def numbered(table: Table) -> Table:
    """With labels whose text sorts as declared, so that a tied mode is the first, as in Weka."""

    def renamed(column: Column) -> Column:
        if not column.has_labels:
            return column
        return replace(column, labels=tuple(f"{code:06}" for code in range(len(column.labels))))

    return replace(table, columns=tuple(map(renamed, table.columns)))


def numbers(table: Table) -> Floats:
    """The attributes as one array: a label is its position, and a gap is NaN."""
    values = np.empty((len(table), len(table.attributes)))
    for i, column in enumerate(table.attributes):
        values[:, i] = np.where(column.gaps, np.nan, column.values)
    return values


def sizes(table: Table) -> Ints:
    """The number of each attribute's labels, or 0 where it holds numbers."""
    return np.array([max(1, len(c.labels)) * c.has_labels for c in table.attributes], np.int64)
