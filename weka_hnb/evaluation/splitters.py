"""Ways to split a table into training and test rows. The study and ``train`` share them."""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.table.matching import listed
from weka_hnb.table.table import Column, Table, as_matrix

# A month, quarter or week of a year, as in 2024-01, 2024Q1, 2024-W05, Mar-2020 or Q1 2020.
_PART, _NAME = r"(?P<unit>[mqw]?)(?P<part>\d{1,2})", r"(?P<unit>)(?P<part>[a-z]{3,9})\.?"
_PERIODS = (
    *(rf"(?P<year>\d{{4}})[-/. ]?{part}" for part in (_PART, _NAME)),
    rf"{_PART}[-/. ](?P<year>\d{{4}})",
    rf"{_NAME},?[-/ ]?'?(?P<year>\d{{4}}|\d\d)",
)
_MOST_SHORT_YEARS = 20  # more such numbers after a month's name are days
_SIDES = {"train": "train", "training": "train", "test": "test", "testing": "test"}


class Split(NamedTuple):
    """The row numbers of one fold."""

    train: Ints
    test: Ints


@dataclass(frozen=True)
class Splitter(ABC):
    """``folds`` is the number asked for; a table may allow fewer."""

    role: ClassVar[str] = ""  # the argument that names its column

    folds: int = 10
    column: str | None = None  # the one that it reads, which is then no predictor

    @abstractmethod
    def splits(self, table: Table, seed: int) -> list[Split]:
        """The folds of one run, for a table in which every row has a class."""

    def repeats(self, table: Table) -> bool:
        """Whether another seed gives other folds."""
        return True

    def inner(self, folds: int) -> "Splitter":
        """How to split the training rows of a fold again, for tuning."""
        return replace(self, folds=folds)

    @property
    def aside(self) -> dict[str, str]:
        """What a reader must put in ``Table.aside``."""
        return {self.role: self.column} if self.column else {}

    def _column(self, table: Table) -> Column:
        return table.aside.get(self.role) or table.column(str(self.column))

    def require_rows(self, table: Table) -> None:
        if len(table) < self.folds:
            raise InputError(
                f"{table.source}: {len(table)} rows are too few for {self.folds} folds; "
                f"lower {argument('folds')}"
            )


class WekaFolds(Splitter):
    """The Experimenter's folds, with the rows in its order. Only this splitter starts Java."""

    def splits(self, table: Table, seed: int) -> list[Split]:
        folds = _weka_dealer(table.target, self.folds)
        return list(map(Split, folds.train(seed), folds.test(seed)))

    def test_rows(self, table: Table, seed: int) -> list[Ints]:
        """A quicker way to the test rows alone."""
        return list(_weka_dealer(table.target, self.folds).test(seed))

    def inner(self, folds: int) -> Splitter:
        return Stratified(folds)


class Stratified(Splitter):
    """Each fold has its share of every class."""

    def splits(self, table: Table, seed: int) -> list[Split]:
        self.require_rows(table)
        return _leave_each_out(_deal(table.target.values, self.folds, seed))


class ByGroup(Splitter):
    """No group is on both sides. Rows with a gap form one group."""

    role = "group"

    def splits(self, table: Table, seed: int) -> list[Split]:
        groups = self.groups(table)
        if groups.max() == 0:
            raise InputError(
                f"{table.source}: {self.column!r} puts all rows in one group; name another column"
            )
        # Dealt by their commonest class, so that the folds are stratified as far as can be.
        n_classes = len(table.target.labels)
        pairs, rows = np.unique(groups * n_classes + table.target.values, return_counts=True)
        pairs = pairs[np.lexsort((-rows, pairs // n_classes))]
        commonest = pairs[np.unique(pairs // n_classes, return_index=True)[1]] % n_classes
        return _leave_each_out(_deal(commonest, self.folds, seed)[groups])

    def repeats(self, table: Table) -> bool:
        return bool(self.groups(table).max() >= self.folds)

    def groups(self, table: Table) -> Ints:
        return np.unique(self._column(table).values, return_inverse=True)[1].astype(np.int64)


class ByTime(Splitter):
    """The rows form ``folds + 1`` periods, and each but the first is tested on its own past.

    Rows of the same time stay together. Rows with no time are in no fold.
    """

    role = "time"

    def splits(self, table: Table, seed: int) -> list[Split]:
        column = self._column(table)
        if (times := times_of(column)) is None:
            raise InputError(
                f"{table.source}: {column.name!r} holds text that has no order in time, such as "
                f"{column.labels[-1]!r}; write dates like 2024-03-31, or numbers"
            )
        ordered = np.sort(times[~np.isnan(times)])
        if len(ordered) == 0 or ordered[0] == ordered[-1]:
            raise InputError(
                f"{table.source}: {self.column!r} has fewer than two times; name another column"
            )
        starts = ordered[np.arange(1, self.folds + 1) * len(ordered) // (self.folds + 1)]
        starts = np.unique(np.maximum(starts, ordered[ordered > ordered[0]][0]))
        periods = np.where(np.isnan(times), np.inf, np.searchsorted(starts, times, "right"))
        return [
            Split(np.flatnonzero(periods < period), np.flatnonzero(periods == period))
            for period in range(1, len(starts) + 1)
        ]

    def repeats(self, table: Table) -> bool:
        return False


def times_of(column: Column) -> Floats | None:
    """Numbers in the column's order in time, with NaN for a gap; None if its text has no order."""
    if not column.has_labels or column.ordered:
        return _years_first(as_matrix([column])[0])
    try:
        times: list[float] | None = [float(label) for label in column.labels]
    except ValueError:
        times = next(filter(None, (_periods(column.labels, form) for form in _PERIODS)), None)
    return None if times is None else _years_first(np.array([*times, np.nan]))[column.values]


def _years_first(numbers: Floats) -> Floats:
    """Months like 03.2020 pass for decimals, whose order is not that in time."""
    months, years = np.divmod(np.round(numbers * 10_000, 6), 10_000)
    is_month = (months >= 1) & (months <= 12) & np.isin(years, np.arange(1900, 2100))
    return 100 * years + months if (is_month | np.isnan(numbers)).all() else numbers


def _periods(labels: Sequence[str], form: str) -> list[float] | None:
    from weka_hnb.table.parsing import MONTHS, full_year  # brings in polars

    found = [match for label in labels if (match := re.fullmatch(form, label.lower()))]
    parts = [MONTHS.get(match["part"], match["part"]) for match in found]
    short_years = {match["year"] for match in found if len(match["year"]) == 2}
    if (
        len(found) < len(labels)
        or len({match["unit"] for match in found}) > 1
        or len(short_years) > _MOST_SHORT_YEARS
        or not all(map(str.isdigit, parts))
    ):
        return None
    return [100 * full_year(m["year"]) + int(part) for m, part in zip(found, parts, strict=True)]


@dataclass(frozen=True, eq=False)
class FixedSplits(Splitter):
    """Folds that were made elsewhere, for each run. ``column`` names their groups, if any."""

    runs: tuple[tuple[Split, ...], ...] = ()
    first_seed: int = 1  # that of the first run

    @classmethod
    def leaving_out(cls, folds: Ints) -> "FixedSplits":
        """From each row's test fold, counted from 0."""
        return cls(runs=(tuple(_leave_each_out(folds)),))

    @classmethod
    def in_column(cls, column: Column, source: str) -> "FixedSplits":
        """It says ``train`` or ``test``, or names each row's test fold. Fold -1 always trains."""
        about = f"{source}: {column.name!r}"
        if gaps := int(column.gaps.sum()):
            raise InputError(f"{about} is empty in {gaps:,} rows; give each its part of the split")
        values, parts = np.unique(column.values, return_inverse=True)
        names = [
            column.labels[v].strip().casefold() if column.has_labels else f"{v:g}" for v in values
        ]
        sides = np.array([_SIDES.get(name, name) for name in names])
        if set(sides) == {"train", "test"}:
            return cls(runs=((_leave_each_out((sides == "train")[parts])[0],),))
        are_folds = not {"train", "test", "true", "false"} & set(sides) and (
            column.has_labels or (column.kind == "numeric" and (values % 1 == 0).all())
        )
        if not are_folds or len(values) < 2:
            raise InputError(
                f"{about} holds {listed(names)}; "
                "it must hold train and test, or the numbers of two or more folds"
            )
        folds = zip(names, _leave_each_out(parts), strict=True)
        return cls(runs=(tuple(split for name, split in folds if name != "-1"),))

    @classmethod
    def of(cls, folds: Any, table: Table, seed: int, group: str | None = None) -> "FixedSplits":
        """From a scikit-learn splitter, or from pairs of training and test row numbers."""
        about = f"{table.source}: folds"
        groups = None if group is None else ByGroup(column=group).groups(table)
        if (covered := len(getattr(folds, "test_fold", table))) != len(table):
            raise InputError(
                f"{about} gives a fold to {covered:,} rows, but there are {len(table):,}; "
                "give each row one, or -1 if it always trains"
            )
        try:
            if hasattr(folds, "split"):
                if getattr(folds, "random_state", 0) is None:  # or no two studies would agree
                    folds = copy.copy(folds)
                    folds.random_state = seed % 2**32
                folds = folds.split(np.zeros((len(table), 1)), table.target.values, groups)
            splits = tuple(Split(_rows(a, len(table)), _rows(b, len(table))) for a, b in folds)
            if not splits:
                raise ValueError("it holds no pair")
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{about} must be a number, a splitter or pairs of row numbers ({error})"
            ) from None
        for number, (train, test) in enumerate(splits, 1):
            if np.isin(test, train).any():
                raise InputError(f"{about}: fold {number} trains on rows that it tests")
            if groups is not None and np.isin(groups[test], groups[train]).any():
                raise InputError(f"{about}: fold {number} has a group of {group!r} on both sides")
        return cls(column=group, runs=(splits,))

    def among(self, rows: Ints) -> "FixedSplits":
        """The same folds for a table of these rows alone, which are in rising order."""

        def kept(split: Split) -> Split:
            return Split(*(np.searchsorted(rows, side[np.isin(side, rows)]) for side in split))

        return replace(self, runs=tuple(tuple(map(kept, run)) for run in self.runs))

    def splits(self, table: Table, seed: int) -> list[Split]:
        splits = self.runs[(seed - self.first_seed) % len(self.runs)]
        if not all(len(train) and len(test) for train, test in splits):
            raise InputError(f"{table.source}: a fold has no training or no test row with a class")
        return list(splits)

    def repeats(self, table: Table) -> bool:
        return len(self.runs) > 1

    def inner(self, folds: int) -> Splitter:
        return Stratified(folds) if self.column is None else ByGroup(folds, self.column)


def are_resampled(splits: Sequence[Split]) -> bool:
    """Whether folds are like draws, as a t-test assumes: several, and not moving on or growing."""
    moves_forward = all(train.max() < test.min() for train, test in splits)
    grows = all(np.isin(one.train, later.train).all() for one, later in pairwise(splits))
    return not (moves_forward or grows)


def chosen_splitter(
    usual: type[Splitter], folds: int, group: str | None, time: str | None
) -> Splitter:
    """By group or by time if a column is named; or else the ``usual`` one."""
    if group is not None and time is not None:
        raise InputError(f"the rows cannot be split by {time!r} and by {group!r} at once; keep one")
    if group is not None:
        return ByGroup(folds, group)
    if time is not None:
        return ByTime(folds, time)
    return usual(folds)


@lru_cache(maxsize=4)  # it serves all the runs on a table
def _weka_dealer(target: Column, folds: int) -> Any:
    from weka_hnb.weka.instances import Folds

    return Folds(target.values, len(target.labels), folds)


def _deal(classes: Ints, folds: int, seed: int) -> Ints:
    """A fold for each item: shuffled, sorted by class, and dealt round."""
    shuffled = np.random.default_rng(seed % 2**64).permutation(len(classes))
    dealt = np.empty(len(classes), np.int64)
    dealt[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % folds
    return dealt


def _leave_each_out(parts: Ints) -> list[Split]:
    tested = (parts == part for part in range(parts.max() + 1))
    return [Split(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]


def _rows(given: Iterable[int], n_rows: int) -> Ints:
    rows = np.asarray(given)
    if rows.dtype == bool and rows.shape == (n_rows,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows:
        raise ValueError(f"each side of a pair lists rows, numbered from 0 to {n_rows - 1}")
    return rows.astype(np.int64)
