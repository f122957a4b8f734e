"""The quality of a method's first columns on rows that it has not seen, for each number of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.evaluation.discrimination import auc, auc_influence, share_beaten
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.selection.bins import coded
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.methods import Method
from weka_hnb.table.table import Table

# From training and test rows with their columns best first, and some numbers of columns, to the
# log scores of a learner fitted on each number: (numbers, test rows, classes).
Curve = Callable[[Table, Table, Sequence[int]], Floats]

FOLDS = 5
SIZES = (*range(1, 13), 14, 16, 20, 25, 30, 40, 50, 70, 100)
_MOST_ROWS = 20_000
_COLUMNS_COMPARED = 200  # in looking for copied rows
_STRATIFIED = 0.15  # folds of a few large groups differ by more in their shares of a class
# In standard errors. The best of many sizes, each chosen on the other folds' rows, strays far.
_ABOVE_CHANCE = 2.8


@dataclass(frozen=True)
class Area:
    """An AUC, with each group of rows' influence on it: the mean of each class against the rest."""

    value: float
    influence: NDArray[Any]

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.influence))

    def is_as_good_as(self, best: "Area") -> bool:
        """Within the standard error of their difference, or within half of the best's own."""
        error = max(math.dist(best.influence, self.influence), best.error / 2)
        return best.value - self.value <= error + 1e-12


class CrossValidation:
    """Stratified folds that keep each group whole. They are the same in any order of the rows."""

    def __init__(self, matrix: Matrix) -> None:
        matrix = (_grouped(matrix) if matrix.groups is None else matrix).sample(_MOST_ROWS)
        groups = np.unique(np.asarray(matrix.groups), return_inverse=True)[1]
        classes = np.zeros(groups.max() + 1, np.int64)
        np.maximum.at(classes, groups, matrix.classes)
        order = np.lexsort((np.random.default_rng(0).random(len(classes)), classes))
        self.matrix, self._groups = matrix, groups
        self.is_possible = len(classes) >= FOLDS and np.ptp(matrix.classes) > 0
        self.numbers = (np.argsort(order) % FOLDS)[groups]  # of each row's fold
        self._folds = self.numbers == np.arange(FOLDS)[:, None]

    def splits(self) -> Iterator[tuple[Matrix, Matrix]]:
        for is_test in self._folds:
            yield self.matrix.take(~is_test), self.matrix.take(is_test)

    def areas(self, log_scores: Sequence[Floats]) -> list[Area]:
        """From each fold's scores, of the shape (models, test rows, classes)."""
        in_order = np.argsort(np.argsort(self.numbers, kind="stable"))
        return [self._area(each[in_order]) for each in np.concatenate(log_scores, axis=1)]

    def _area(self, log_scores: Floats) -> Area:
        classes, k, weights = self.matrix.classes, self.matrix.n_classes, self.matrix.weights
        draws = np.bincount(np.unique(self._groups * k + classes) % k)
        judged = np.flatnonzero(draws >= min(FOLDS, np.sort(draws)[-2]))  # and no stray class
        values, influences = [], []
        for positive in judged[1:] if np.count_nonzero(draws) == 2 else judged:
            hits = classes == positive
            odds = log_odds(log_scores, positive).round(9)  # or rounding would break ties
            # The folds' odds are not on one scale. Pooled, they would break the ties of a few
            # columns against the truth, and noise would seem to help. Their ranks are on one.
            if np.ptp([hits[fold].mean() for fold in self._folds]) < _STRATIFIED:
                for fold in self._folds:
                    odds[fold] = share_beaten(odds[fold], odds[fold], weights[fold])
            values.append(auc(odds, hits, weights))
            influences.append(auc_influence(odds, hits, weights))
        return Area(fmean(values), np.bincount(self._groups, np.mean(influences, axis=0)))


def sizes_up_to(width: int) -> list[int]:
    return sorted({min(size, width) for size in SIZES})


def scores_along(
    curve: Curve, train: Matrix, test: Matrix, places: Ints, sizes: Sequence[int]
) -> Floats:
    return curve(train.table(places), test.table(places), sizes)


def fewest_as_good(matrix: Matrix, method: Method, curve: Curve) -> int:
    """The fewest columns that are as good as the best number, or 1 if none is above chance."""
    sizes, folds = sizes_up_to(matrix.width), CrossValidation(matrix)
    if not folds.is_possible:
        return sizes[-1]
    scores = [
        scores_along(curve, train, test, method.ranking(train).first(sizes[-1]), sizes)
        for train, test in folds.splits()
    ]
    areas = folds.areas(scores)
    best = max(areas, key=lambda area: area.value)
    if best.value - 0.5 <= _ABOVE_CHANCE * best.error:
        return 1
    return next(size for size, area in zip(sizes, areas, strict=True) if area.is_as_good_as(best))


def _grouped(matrix: Matrix) -> Matrix:
    """Equal rows form a group, unless the table is so narrow that chance would make some."""
    places = np.arange(0, matrix.width, 1 + matrix.width // _COLUMNS_COMPARED)
    columns = coded(Matrix.of(matrix.table(places)), 5)
    chance_of_equal = columns.sums(
        (columns.counts(matrix.classes).sum(0) / columns.total) ** 2
    ).prod()
    patterns = np.unique(columns.codes, axis=1, return_inverse=True)[1].ravel()
    if chance_of_equal * columns.total**2 < 1:
        return replace(matrix, groups=patterns)
    rows = matrix.take(np.lexsort((matrix.classes, patterns))).written_out(_MOST_ROWS)
    return replace(rows, groups=np.arange(len(rows)))
