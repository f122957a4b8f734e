"""What the study needs from a learner of any kind."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.study.cuts import Cuts
from weka_hnb.study.selection import Selection
from weka_hnb.table.table import Column, Table, as_matrix
from weka_hnb.weka.schemes import Scheme

Input = Literal["codes", "onehot", "frame"]


@dataclass(frozen=True, eq=False)
class Fold:
    run: int
    number: int
    seed: int
    test: Ints
    train: Ints | None  # None stands for all other rows, where their order cannot matter
    cuts: Cuts | None = None
    # The places of the attributes that each selection kept, and the seconds it took.
    kept: dict[Selection, tuple[Ints, float]] = field(default_factory=dict)
    inner: Sequence["Fold"] = ()  # of the training rows, for tuning

    def training_rows(self, n_rows: int) -> Ints:
        return np.delete(np.arange(n_rows), self.test) if self.train is None else self.train

    def filtered(self, table: Table) -> Table:
        return self.cuts.applied(table) if self.cuts else table


class Trial(typing.Protocol):
    """One fit, then the probabilities of the test rows. The study times each call.

    It may then have ``notes``, which join the fold's row of results.
    """

    def fit(self) -> None: ...

    def predict(self) -> Floats: ...


# Each trial stands for some folds, whose test rows it scores one after another.
SharedTrials = Iterator[tuple[Sequence[Fold], Trial]]


@dataclass(frozen=True, eq=False)
class Method(ABC):
    """A learner with every option settled."""

    # Weka lets a classifier leave a row unclassified, by giving every class 0.
    may_abstain: ClassVar[bool] = False

    code: Any  # a Shipped object, or Weka's Scheme
    fingerprint: str  # changes whenever the learner's results could
    is_foreign: bool = True  # and so runs in a process of its own, to crash or be stopped alone
    depends_on_order: bool = True
    selection: Selection | None = None
    chosen: dict[str, Any] = field(default_factory=dict)  # the options that tuning settles

    @abstractmethod
    def warm_up(self) -> None:
        """Load whatever should not count as the learner's time."""

    @abstractmethod
    def trial(self, train: Table, test: Table, seed: int) -> Trial: ...

    def sharing_work(self, table: Table, folds: Sequence[Fold]) -> SharedTrials | None:
        """A quicker way to folds that each train on all the other rows, if there is one.

        The work that they share is done, and timed, as the trials are drawn.
        """
        return None

    def portable(self) -> "Method":
        """The same learner for a worker that cannot see the user's files."""
        code = self.code.portable() if isinstance(self.code, Shipped) else self.code
        return replace(self, code=code, selection=self.selection and self.selection.portable())

    @property
    def schemes(self) -> list[Scheme]:
        """The Java code that it and its selection run."""
        own = [self.code] if isinstance(self.code, Scheme) else []
        return [*own, *(self.selection.schemes if self.selection else ())]

    @property
    def origin(self) -> str | None:
        """Where its classes came from, unless from this package."""
        origins = (each.origin for each in (self.code, *self.schemes))
        return "; ".join(dict.fromkeys(filter(None, origins))) or None

    @property
    def is_users(self) -> bool:
        return isinstance(self.code, Shipped) and self.code.is_users


def numbered(table: Table) -> Table:
    """With labels whose text sorts as declared, so that a tied mode is the first, as in Weka."""

    def renamed(column: Column) -> Column:
        if not column.has_labels:
            return column
        return replace(column, labels=tuple(f"{code:06}" for code in range(len(column.labels))))

    return replace(table, columns=tuple(map(renamed, table.columns)))


def numbers(table: Table) -> Floats:
    """Of the shape (rows, attributes)."""
    return np.ascontiguousarray(as_matrix(table.attributes).T)


def sizes(table: Table) -> Ints:
    """The number of each attribute's labels, or 0 where it holds numbers."""
    return np.array([max(1, len(c.labels)) * c.has_labels for c in table.attributes], np.int64)
