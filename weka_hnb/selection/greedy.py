"""Forward selection by mutual information: one search, and a formula for each criterion.

X is a candidate, S the column last taken and C the class. A step counts every X against S and C,
so no table of all pairs is held. A gap is a value like any other.
"""

from collections.abc import Callable, Iterator

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.selection.coding import Coded, coded
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking

_TIED = 1e-12


class Information:
    """In bits, for every X. With no S, the conditional and the joint information are I(X; C)."""

    def __init__(self, columns: Coded, classes: Ints, place: int | None = None) -> None:
        given = np.zeros_like(classes) if place is None else columns.codes[place]
        given = np.unique(given, return_inverse=True)[1]
        shape = given.max() + 1, classes.max() + 1
        xsc = columns.counts(given * shape[1] + classes, shape[0] * shape[1]).reshape(*shape, -1)
        sc = xsc[..., : columns.sizes[0]].sum(axis=-1)
        h_xs, h_xsc = columns.entropy(xsc.sum(axis=1)), columns.entropy(xsc)
        h_s, h_c, h_sc = map(columns.entropy_of, (sc.sum(axis=1), sc.sum(axis=0), sc))
        self.conditional = h_xs + h_sc - h_xsc - h_s  # I(X; C | S)
        self.joint = h_xs + h_c - h_xsc  # I(X, S; C)
        self.shared = columns.own_entropy + h_s - h_xs  # I(X; S)


# The merits after one more step, from those before, I(X; C), the news of S and the number taken.
Criterion = Callable[[Floats, Floats, Information, int], Floats]


def mrmr(merits: Floats, relevance: Floats, news: Information, taken: int) -> Floats:
    """I(X; C) less the mean of I(X; S) (Peng, Long and Ding, 2005)."""
    return merits + (relevance - news.shared - merits) / taken


def jmi(merits: Floats, relevance: Floats, news: Information, taken: int) -> Floats:
    """The mean of I(X, S; C) (Yang and Moody, 1999)."""
    return merits + (news.joint - merits) / taken


def cmim(merits: Floats, relevance: Floats, news: Information, taken: int) -> Floats:
    """The least of I(X; C) and every I(X; C | S) (Fleuret, 2004)."""
    return np.minimum(merits, news.conditional)


def greedy(criterion: Criterion, matrix: Matrix) -> Ranking:
    columns = evenly_coded(matrix)
    merits = Information(columns, matrix.classes).joint
    return Ranking(merits, search(criterion, columns, matrix.classes, merits))


def evenly_coded(matrix: Matrix) -> Coded:
    """With as many bins as the rows can fill in a table of two columns and the class."""
    return coded(matrix, 3 if matrix.weights.sum() < 300 else 5)


def search(criterion: Criterion, columns: Coded, classes: Ints, merits: Floats) -> Iterator[int]:
    """``merits`` holds I(X; C) at first, and is kept up to date for the columns not yet taken."""
    relevance, is_open = merits.copy(), np.ones(len(merits), np.bool_)
    for taken in range(1, len(merits) + 1):
        best = int(np.argmax(is_open & (merits >= merits[is_open].max() - _TIED)))
        is_open[best] = False
        yield best
        news = Information(columns, classes, best)
        merits[is_open] = criterion(merits, relevance, news, taken)[is_open]
