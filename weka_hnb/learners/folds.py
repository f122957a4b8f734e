"""Fitting a learner on many folds of the same rows, with kernels of their own for HNB and AODE.

These are a second way to the learners' figures: HNB's to the last bit, since every sum runs in the
same order, and AODE's to rounding. They are quicker because they keep each pair once, in 16 bits,
and make no whole table of probabilities.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core import lanes
from weka_hnb.core.arrays import GAP, Floats, Ints, probabilities
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.aode import AODELearner
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import information_of, n_log_n_table
from weka_hnb.learners.hnb import HNBLearner, parent_weights
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.mixtures import FACTORS_A_LOGARITHM
from weka_hnb.table.codes import Rows, layout_of

Narrow = NDArray[np.uint16]
Places = NDArray[np.uint32]

_BATCH_CELLS = 200_000  # folds go together as long as all their counts stay in the cache
_MOST_BLOCK_CELLS = 1 << 22
_LARGEST_LOG_PRODUCT = 650
_MINUS_ONE = 2**16 - 1  # the largest count, and adding it wraps round


@Kernel
def _count(
    counts: Narrow, places: Places, classes: Ints, edges: Ints, rows: Ints, k: int, step: int
) -> None:
    m, by = np.uint64(places.shape[1]), np.uint16(step)
    row_of = np.repeat(rows, k)
    for fold in range(len(counts)):
        cells = counts[fold]
        for i in range(m):
            for r in range(np.uint64(edges[fold]), np.uint64(edges[fold + 1])):
                cells[np.uint64(places[r, i] + classes[r])] += by
                row = row_of[places[r, i]] + classes[r]
                for j in range(np.uint64(i + 1), m):
                    cells[np.uint64(row + places[r, j])] += by


@Kernel
def _sum_n_log_n(
    joint: Floats, counts: Narrow, offsets: Ints, rows: Ints, k: int, n_log_n: Floats
) -> None:
    m, sums = len(offsets) - 1, np.empty(offsets[-1] * k)
    for fold in range(len(counts)):
        cells = counts[fold]
        for i in range(m - 1):
            first = np.uint64(offsets[i + 1] * k)
            end = np.uint64(len(sums))
            for cell in range(first, end):
                sums[cell] = 0.0
            for a in range(offsets[i], offsets[i + 1]):
                row = np.uint64(rows[a])
                for cell in range(first, end):
                    sums[cell] += n_log_n[cells[row + cell]]
            for j in range(i + 1, m):
                total = 0.0
                for cell in range(np.uint64(offsets[j] * k), np.uint64(offsets[j + 1] * k)):
                    total += sums[cell]
                joint[fold, i, j] = total


@Kernel
def _mix(
    products: Floats,
    factors: int,
    counts: Narrow,
    weights: Floats,
    places: Places,
    edges: Ints,
    offsets: Ints,
    rows: Ints,
    k: int,
) -> None:
    n, m = places.shape
    width, full, one = offsets[-1] * k, lanes.WIDTH, lanes.same(1.0)
    # Loads and stores are of whole lanes. What spills over a row of classes is never used.
    scales = np.zeros(width + full)
    block = np.zeros(np.diff(offsets).max() * (width + full))
    starts = np.empty(n, np.int64)
    is_made = np.empty(offsets[-1], np.bool_)
    value_at, class_counts = np.arange(width) // k, np.empty(k)
    for fold in range(len(counts)):
        cells, begin, end = counts[fold], edges[fold], edges[fold + 1]
        for i in range(m):
            size, own, product = offsets[i + 1] - offsets[i], offsets[i] * k, i // factors * n * k
            if not weights[fold, i].any():
                for c in range(k):
                    class_counts[c] = cells[own + c : own + size * k : k].sum() + size
                for r in range(begin, end):
                    for c in range(k):
                        alone = (cells[places[r, i] + c] + 1.0) / class_counts[c]
                        products[product + r * k + c] *= alone
                continue
            for j in range(m):
                weight = lanes.same(weights[fold, i, j])
                for cell in range(offsets[j] * k, offsets[j + 1] * k, full):
                    lanes.store(scales, cell, full, weight)
            for cell in range(width):
                scales[cell] /= cells[cell] + np.float64(size)

            is_made[offsets[i] : offsets[i + 1]] = False
            for r in range(begin, end):
                a = value_at[places[r, i]]
                starts[r] = start = (a - offsets[i]) * (width + full)
                if is_made[a]:
                    continue
                is_made[a] = True
                for c in range(0, k, full):
                    for b in range(offsets[i]):
                        cell = b * k + c
                        count = lanes.load(cells, rows[b] + a * k + c, full) + one
                        lanes.store(
                            block, start + cell, k - c, count * lanes.load(scales, cell, full)
                        )
                row = rows[a]
                for cell in range(own + size * k, width, full):
                    count = lanes.load(cells, row + cell, full) + one
                    lanes.store(block, start + cell, full, count * lanes.load(scales, cell, full))

            for r in range(np.uint64(begin), np.uint64(end)):
                for c in range(0, k, full):
                    earlier = later = lanes.same(0.0)
                    for j in range(np.uint64(i)):
                        earlier = earlier + lanes.load(block, starts[r] + c + places[r, j], full)
                    for j in range(np.uint64(i + 1), np.uint64(m)):
                        later = later + lanes.load(block, starts[r] + c + places[r, j], full)
                    at = product + np.int64(r) * k + c
                    lanes.store(
                        products, at, k - c, (earlier + later) * lanes.load(products, at, k - c)
                    )


@Kernel
def _average(
    sums: Floats, counts: Narrow, places: Places, edges: Ints, offsets: Ints, rows: Ints, k: int
) -> None:
    m, full, one = np.uint64(places.shape[1]), lanes.WIDTH, lanes.same(1.0)
    sizes, row_of, width = np.diff(offsets), np.repeat(rows, k), offsets[-1] * k
    # A member starts as P(c, a_j) over the product of its children's denominators.
    starts = np.zeros(width + full)
    members = np.empty(len(sizes) * full)
    for fold in range(len(counts)):
        cells = counts[fold]
        singles = cells[:width].astype(np.float64)
        below = np.ones(width)
        for size in sizes:
            for cell in range(width):
                below[cell] *= singles[cell] + size
        total = singles[: offsets[1] * k].sum()
        for j in range(len(sizes)):
            for first in range(offsets[j] * k, offsets[j + 1] * k, k):
                share = 1 / (total + k * sizes[j]) if singles[first : first + k].any() else 0.0
                for cell in range(first, first + k):
                    joint = (singles[cell] + 1) * share
                    starts[cell] = joint * (singles[cell] + sizes[j]) / below[cell]

        for r in range(np.uint64(edges[fold]), np.uint64(edges[fold + 1])):
            for c in range(0, k, full):
                for j in range(m):
                    lanes.store(members, j * full, full, lanes.load(starts, places[r, j] + c, full))
                # A count is a numerator of both members of its pair. Two members go at a time.
                score = lanes.same(0.0)
                for i in range(0, len(sizes) - 1, 2):
                    row = row_of[places[r, i]] + c
                    next_row = row_of[places[r, i + 1]] + c
                    between = lanes.load(cells, row + places[r, i + 1], full) + one
                    own = lanes.load(members, i * full, full) * between
                    next_own = lanes.load(members, (i + 1) * full, full) * between
                    for j in range(np.uint64(i + 2), m):
                        count = lanes.load(cells, row + places[r, j], full) + one
                        next_count = lanes.load(cells, next_row + places[r, j], full) + one
                        own = own * count
                        next_own = next_own * next_count
                        later = lanes.load(members, j * full, full) * (count * next_count)
                        lanes.store(members, j * full, full, later)
                    score = score + own + next_own
                if len(sizes) % 2:
                    score = score + lanes.load(members, (len(sizes) - 1) * full, full)
                lanes.store(sums, r * k + c, k - c, score)


def fold_fitter(learner: BayesLearner, rows: Rows) -> "FoldFitter | NarrowFolds":
    """Its ``fit`` takes up to ``batch`` folds, and ``predict`` then scores their test rows."""
    is_plain = not rows.has_gaps and (rows.weights == 1).all()
    if not (is_plain and NarrowFolds.can_hold(rows)):
        return FoldFitter(learner, rows)
    if type(learner) is HNBLearner and learner.smoothing == "laplace" and learner.needs_only_counts:
        return HNBFolds(rows)
    is_usual_aode = type(learner) is AODELearner and (learner.min_frequency, learner.smoothing) == (
        1,
        "laplace",
    )
    if is_usual_aode and AODEFolds.can_hold(rows):
        return AODEFolds(rows)
    return FoldFitter(learner, rows)


class FoldFitter:
    """Counts all rows once and subtracts each test fold, wherever that is exact."""

    batch = 1

    def __init__(self, learner: BayesLearner, rows: Rows) -> None:
        learner.check_size(rows.sizes, rows.n_classes)
        self._learner, self._rows = learner, rows
        # Imputed values differ from fold to fold, and fractions leave a residue when subtracted.
        exact = rows.has_whole_weights and not (rows.has_gaps and learner.missing == "impute")
        self._counts = Counts.of(rows, learner.uses_pairs) if exact else None
        self._no_fill = np.full(len(rows.sizes), GAP, np.int16)

    def fit(self, tests: Sequence[Ints], trains: Sequence[Ints | None]) -> None:
        self._test, self.fitted = tests[0], self.fit_without(tests[0], trains[0])

    def predict(self) -> Floats:
        return probabilities(self.fitted.log_scores_of(self._rows.take(self._test)))

    def fit_without(self, test: Ints, train: Ints | None = None) -> Fitted:
        """A model for scoring the rows ``test``, fitted on the others, in the order ``train``."""
        learner, rows = self._learner, self._rows
        if self._counts is None:
            return learner.fit(self._training_rows(test, train))
        counts = self._counts.without(rows.take(test))
        training_rows: Any = None if learner.needs_only_counts else self._training_rows(test, train)
        return Fitted(rows.sizes, self._no_fill, *learner.learn(training_rows, counts))

    def _training_rows(self, test: Ints, train: Ints | None) -> Rows:
        everyone = np.arange(len(self._rows))
        return self._rows.take(np.delete(everyone, test) if train is None else train)


class NarrowFolds(ABC):
    """The figures of ``FoldFitter`` in under half the time.

    One array holds the counts by (value, class), and then each value's counts with the values of
    all later attributes. That of value a with value b and class c is at ``rows[a] + b * k + c``.
    """

    def __init__(self, rows: Rows) -> None:
        self._sizes, self._k, self._classes = rows.sizes, rows.n_classes, rows.classes
        offsets = layout_of(rows.sizes).offsets
        values, skipped = offsets[-1], np.repeat(offsets[1:], rows.sizes)
        ends = values + np.cumsum(values - skipped)
        self._layout = offsets, (ends - values) * self._k, self._k
        self._places = ((rows.codes + offsets[:-1]) * self._k).astype(np.uint32, order="C")
        self._all = np.zeros((1, ends[-1] * self._k + lanes.WIDTH), np.uint16)
        everyone = np.array([0, len(rows)])
        _count(self._all, self._places, rows.classes, everyone, *self._layout[1:], 1)
        self.batch = max(1, _BATCH_CELLS // self._all.size)

    @staticmethod
    def can_hold(rows: Rows) -> bool:
        block = rows.sizes.max() * rows.sizes.sum() * rows.n_classes
        return bool(np.bincount(rows.classes).max() <= _MINUS_ONE and block < _MOST_BLOCK_CELLS)

    def fit(self, tests: Sequence[Ints], trains: Sequence[Ints | None]) -> None:
        """Fold f's counts lack the rows ``self._tests[edges[f] : edges[f + 1]]``."""
        chosen = np.concatenate(tests)
        self._edges = np.cumsum([0, *map(len, tests)])
        self._tests, self._counts = self._places[chosen], self._all.repeat(len(tests), axis=0)
        left_out = self._tests, self._classes[chosen], self._edges
        _count(self._counts, *left_out, *self._layout[1:], _MINUS_ONE)

    @abstractmethod
    def predict(self) -> Floats: ...

    def _singles(self) -> Floats:
        """Each fold's counts by value and class."""
        singles = self._counts[:, : self._sizes.sum() * self._k]
        return singles.reshape(len(singles), -1, self._k).astype(np.float64)

    def _class_counts(self) -> Floats:
        return self._singles()[:, : self._sizes[0]].sum(axis=1)


class AODEFolds(NarrowFolds):
    @staticmethod
    def can_hold(rows: Rows) -> bool:
        """Whether a product of one count for each attribute stays within a double's range."""
        largest = np.bincount(rows.classes).max() + rows.sizes
        return bool(np.log(largest).sum() < _LARGEST_LOG_PRODUCT)

    def predict(self) -> Floats:
        sums = np.empty((len(self._tests), self._k))
        _average(sums.ravel(), self._counts, self._tests, self._edges, *self._layout)
        if (has_no_parent := ~sums.any(axis=1)).any():  # naive Bayes, on values never seen
            classes = self._class_counts()
            naive = (classes + 1) / (classes[..., None] + self._sizes).prod(axis=2)
            sums[has_no_parent] = naive.repeat(np.diff(self._edges), axis=0)[has_no_parent]
        return sums / sums.sum(axis=1, keepdims=True)


class HNBFolds(NarrowFolds):
    def fit(self, tests: Sequence[Ints], trains: Sequence[Ints | None]) -> None:
        super().fit(tests, trains)
        joint = np.full((len(tests), len(self._sizes), len(self._sizes)), -np.inf)
        _sum_n_log_n(joint, self._counts, *self._layout, n_log_n_table())
        information = information_of(joint, self._singles()[:, None], layout_of(self._sizes))
        self._weights = parent_weights(np.concatenate(information)).reshape(information.shape)

    def predict(self) -> Floats:
        groups = -(-len(self._sizes) // FACTORS_A_LOGARITHM)
        products = np.ones((groups, len(self._tests), self._k))
        folds = self._counts, self._weights, self._tests, self._edges
        _mix(products.ravel(), FACTORS_A_LOGARITHM, *folds, *self._layout)
        smoothed = self._class_counts() + 1
        log_priors = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        scores = np.log(products, out=products).sum(axis=0)
        return probabilities(scores + log_priors.repeat(np.diff(self._edges), axis=0))
