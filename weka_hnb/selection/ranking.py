"""What every method gives: the columns in order, and their merits."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from weka_hnb.core.arrays import Floats, Ints


class Ranking:
    """A search goes no further than it is asked to, and goes on from there if asked for more.

    ``merits`` is in column order. Under a search, a column's merit is the one that it had when it
    was taken, or else has now. ``size`` is set by a method that finds its own number of columns.
    """

    def __init__(self, merits: Floats, order: Iterable[int], size: int | None = None) -> None:
        self.merits, self.size = merits, size
        self._coming = iter(order)
        self._taken: list[int] = []

    @classmethod
    def by_merit(cls, merits: Floats) -> "Ranking":
        return cls(merits, best_first(merits).tolist())

    @classmethod
    def of_subset(cls, merits: Floats, subset: Iterable[int]) -> "Ranking":
        """The subset, and then the other columns by merit."""
        subset = list(subset)
        return cls(merits, dict.fromkeys(subset + best_first(merits).tolist()), len(subset))

    def first(self, count: int) -> Ints:
        self._taken += islice(self._coming, max(0, count - len(self._taken)))
        return np.array(self._taken[:count], np.int64)

    def order(self, depth: int) -> Ints:
        """Every column: the first ``depth`` of the search, and then the rest by merit."""
        first, rest = self.first(depth), best_first(self.merits)
        return np.append(first, rest[~np.isin(rest, first)])

    def above(self, threshold: float) -> Ints:
        """Up to the first column whose merit is not above it."""
        count = 1
        while count < len(self.merits) and self.merits[self.first(count)].min() > threshold:
            count *= 2
        places = self.first(count)
        return places[np.logical_and.accumulate(self.merits[places] > threshold)]


def best_first(merits: Floats) -> Ints:
    """Merits that differ by rounding alone go by the columns' order."""
    return np.argsort(-merits.round(12), kind="stable")
