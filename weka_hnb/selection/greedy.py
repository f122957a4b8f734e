"""Forward selection by mutual information: one search, and a formula for each criterion.

X is a candidate, S the column last taken and C the class. A step counts every X against S and C,
so no table of all pairs is held. A gap is a value like any other.
"""

from collections.abc import Callable, Iterator

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.selection.bins import coded
from weka_hnb.selection.coding import Coded
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking

_TIED, _TINY = 1e-12, 1e-9
_MERE_COPY = 0.95  # the share of X's entropy that S holds
_MANY_ROWS = 5_000


class Information:
    """In bits, for every X. With no S, all but ``shared`` measure I(X; C)."""

    def __init__(self, columns: Coded, classes: Ints, place: int | None = None) -> None:
        given = np.zeros_like(classes) if place is None else columns.codes[place]
        given, k = np.unique(given, return_inverse=True)[1], classes.max() + 1
        counts = columns.counts(given * k + classes, (given.max() + 1) * k)
        self._columns, self._h, self._h_of = columns, columns.entropy, columns.entropy_of
        # Both have the axes S, C and X's values.
        self._xsc = counts.reshape(-1, k, counts.shape[-1])
        self._sc = self._xsc[..., : columns.sizes[0]].sum(axis=-1, keepdims=True)

    def joint(self) -> Floats:
        """I(X, S; C) = H(X, S) + H(C) - H(X, S, C)."""
        return self._h(self._xsc.sum(1)) + self._h_of(self._sc.sum(0)) - self._h(self._xsc)

    def conditional(self) -> Floats:
        """I(X; C | S) = I(X, S; C) - I(S; C)."""
        h_s, h_c, h_sc = map(self._h_of, (self._sc.sum(1), self._sc.sum(0), self._sc))
        return self.joint() - (h_s + h_c - h_sc)

    def shared(self) -> Floats:
        """I(X; S) = H(X) + H(S) - H(X, S)."""
        xs = self._xsc.sum(1)
        return self._h(xs.sum(0)) + self._h_of(self._sc.sum(1)) - self._h(xs)

    def held_out(self) -> Floats:
        """I(X; C | S) as the mean of log P(c | x, s) / P(c | s), with each row left out of P.

        Counts alone flatter a column of many values, and more so the fewer the rows.
        """
        prior = self._sc.sum(0) / self._columns.total + _TINY
        gains = self._xsc * np.log2(_left_out(self._xsc, prior) / _left_out(self._sc, prior))
        return self._columns.sums(gains.sum(axis=(0, 1))) / self._columns.total

    def handicap(self) -> Floats:
        """Evens out what holding rows out costs, which is half a nat for each degree of freedom.

        A copy of S pays for the cells that it leaves empty, and an S of unusually many values
        costs no more than another. A mere copy, or a constant, pays a whole bit, and comes last.
        """
        sizes, (values, classes, _) = self._columns.sizes, self._sc.shape
        copied = (self.shared() + _TINY) / (self._h(self._xsc.sum(axis=(0, 1))) + _TINY)
        usual = np.median(sizes)
        freedom = copied * (sizes - 1) * values - (usual - 1) * max(0, values - usual)
        return freedom * (classes - 1) / (2 * np.log(2) * self._columns.total) + (
            copied > _MERE_COPY
        )


def _left_out(counts: Floats, prior: Floats) -> Floats:
    """The m-estimate of a row's own class from the other rows, with m the number of classes."""
    m, others = counts.shape[1], np.maximum(counts.sum(1, keepdims=True) - 1, 0)
    return (np.maximum(counts - 1, 0) + m * prior) / (others + m)


# The merits after one more step, from those before, I(X; C), the news of S and the number taken.
Criterion = Callable[[Floats, Floats, Information, int], Floats]


def mrmr(merits: Floats, relevance: Floats, news: Information, taken: int) -> Floats:
    """I(X; C) less the mean of I(X; S) (Peng, Long and Ding, 2005)."""
    return merits + (relevance - news.shared() - merits) / taken


def jmi(merits: Floats, relevance: Floats, news: Information, taken: int) -> Floats:
    """The mean of I(X, S; C) (Yang and Moody, 1999)."""
    return merits + (news.joint() - merits) / taken


def cmim(merits: Floats, relevance: Floats, news: Information, taken: int) -> Floats:
    """The least of I(X; C) and every I(X; C | S) (Fleuret, 2004)."""
    return np.minimum(merits, news.conditional())


def held_out_cmim(merits: Floats, relevance: Floats, news: Information, taken: int) -> Floats:
    """The same on held-out rows."""
    return np.minimum(merits, news.held_out() - news.handicap())


def greedy(criterion: Criterion, matrix: Matrix) -> Ranking:
    columns = evenly_coded(matrix)
    merits = Information(columns, matrix.classes).joint()
    return Ranking(merits, search(criterion, columns, matrix.classes, merits))


def evenly_coded(matrix: Matrix) -> Coded:
    """Few bins, since the rows must fill a table of two columns and the class."""
    return coded(matrix, 4 if matrix.weights.sum() < _MANY_ROWS else 8)


def search(criterion: Criterion, columns: Coded, classes: Ints, merits: Floats) -> Iterator[int]:
    """``merits`` holds I(X; C) at first, and is kept up to date for the columns not yet taken."""
    relevance = merits.copy()
    is_open = np.ones(len(merits), np.bool_)
    for taken in range(1, len(merits) + 1):
        best = int(np.argmax(is_open & (merits >= merits[is_open].max() - _TIED)))
        is_open[best] = False
        yield best
        news = Information(columns, classes, best)
        merits[is_open] = criterion(merits, relevance, news, taken)[is_open]
