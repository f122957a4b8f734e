"""Numbers cut into bins, and every column counted against one other variable in a single pass."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.core.threads import spread
from weka_hnb.selection.matrix import Matrix

Codes = NDArray[np.int32]  # (columns, rows)

_BLOCK_CELLS = 1 << 16
_FEW_VALUES = 5  # a column with no more is not cut
_TINY = 1e-300


class Coded:
    """Columns as codes from 0 up. Where a column has gaps, they are its last value.

    Counts have a last axis over the values of all the columns, one column after another.
    """

    def __init__(self, codes: Codes, weights: Floats, has_gaps: ArrayLike = False) -> None:
        self.codes, self.weights, self.total = codes, weights, weights.sum()
        self.sizes = codes.max(axis=1).astype(np.int64) + 1
        self.starts = self.sizes.cumsum() - self.sizes
        self.gaps = (self.starts + self.sizes - 1)[np.broadcast_to(has_gaps, len(codes))]

    def counts(self, other: NDArray[np.integer], size: int = 0) -> Floats:
        """The weight of each value beside each code of ``other``: (codes, values)."""
        other = other.astype(np.uint32)
        totals = np.bincount(other, self.weights, size)
        counts = np.zeros((len(totals), self.sizes.sum()))
        _count(counts, totals, other, self.weights, self.starts, *self._uncommon)
        return counts

    def sums(self, by_value: Floats) -> Floats:
        """Over each column's values."""
        return np.add.reduceat(by_value, self.starts, axis=-1)

    def each_value(self, by_column: Floats) -> Floats:
        return by_column.repeat(self.sizes, axis=-1)

    def entropy(self, counts: Floats) -> Floats:
        """In bits, for each column: that of its values jointly with the other axes."""
        by_value = n_log_n(counts).reshape(-1, counts.shape[-1]).sum(axis=0)
        return np.log2(self.total) - self.sums(by_value) / self.total

    def entropy_of(self, counts: Floats) -> float:
        """That of one table."""
        return np.log2(self.total) - n_log_n(counts).sum() / self.total

    @cached_property
    def own_counts(self) -> Floats:
        return self.counts(np.zeros(len(self.weights), np.int64))[0]

    @cached_property
    def own_entropy(self) -> Floats:
        return self.entropy(self.own_counts)

    @cached_property
    def _uncommon(self) -> tuple[NDArray[np.integer], ...]:
        return _uncommon_cells(self.codes, self.sizes)


def n_log_n(counts: Floats) -> Floats:
    logs = np.maximum(counts, _TINY)
    np.log2(logs, out=logs)
    return np.multiply(logs, counts, out=logs)


@Kernel
def _uncommon_cells(codes: Codes, sizes: Ints) -> tuple[NDArray[np.integer], ...]:
    """Each column's commonest code, and the row and code of each cell that holds another."""
    modes, ends = np.empty(len(codes), np.int64), np.zeros(len(codes) + 1, np.int64)
    for j in range(len(codes)):
        tally = np.zeros(sizes[j], np.int64)
        for code in codes[j]:
            tally[np.uint32(code)] += 1
        modes[j] = tally.argmax()
        ends[j + 1] = ends[j] + codes.shape[1] - tally.max()
    rows, found = np.empty(ends[-1] + 1, np.uint32), np.empty(ends[-1] + 1, np.uint32)
    at = np.uint64(0)
    for j in range(len(codes)):
        for row in range(codes.shape[1]):
            rows[at], found[at] = row, codes[j, row]
            at += np.uint64(codes[j, row] != modes[j])
    return modes, ends, rows, found


@Kernel
def _count(
    counts: Floats,
    totals: Floats,
    other: NDArray[np.uint32],
    weights: Floats,
    starts: Ints,
    modes: Ints,
    ends: Ints,
    rows: NDArray[np.uint32],
    codes: NDArray[np.uint32],
) -> None:
    """The commonest code gets what the rest leave, so a column of few words costs few steps."""
    for j in range(len(starts)):
        start = np.uint64(starts[j])
        for at in range(np.uint64(ends[j]), np.uint64(ends[j + 1])):
            counts[other[rows[at]], start + codes[at]] += weights[rows[at]]
        end = starts[j + 1] if j + 1 < len(starts) else counts.shape[1]
        for code in range(len(totals)):
            rest = totals[code]
            for value in range(start, np.uint64(end)):
                rest -= counts[code, value]
            counts[code, starts[j] + modes[j]] = max(rest, 0.0)


def coded(matrix: Matrix, bins: int | None = None) -> Coded:
    """Numbers are cut into bins of equal weight, or for None as Weka's evaluators cut them."""
    codes = np.zeros((matrix.width, len(matrix)), np.int32)
    has_gaps = np.empty(matrix.width, np.bool_)
    has_labels, classes, weights = matrix.label_counts > 0, matrix.classes, matrix.weights
    step = 1 + _BLOCK_CELLS // len(matrix)
    counts = np.arange(len(matrix) + 1.0 if (weights == 1).all() else 0)
    n_ln_n = counts * np.log(np.maximum(counts, 1))

    def cut(first: int) -> None:
        block = slice(first, first + step)
        values, own = matrix.dense(block), codes[block]
        gaps, order = np.isnan(values), values.argsort(axis=1)
        known = len(matrix) - np.count_nonzero(gaps, axis=1)
        if bins is None:
            _cut_by_mdl(own, values, order, known, weights, classes, n_ln_n)
        else:
            _cut_evenly(own, values, order, known, weights, bins)
        own[has_labels[block]] = np.nan_to_num(values[has_labels[block]])
        has_gaps[block] = known < len(matrix)
        np.copyto(own, own.max(axis=1, keepdims=True) + 1, where=gaps)

    spread(cut, range(0, matrix.width, step), 10 * codes.size)
    return Coded(codes, weights, has_gaps)


@Kernel
def _cut_evenly(
    codes: Codes, values: Floats, order: Ints, known: Ints, weights: Floats, bins: int
) -> None:
    """Equal values go together, to the bin in which the middle of their weight lies."""
    ends, below = np.zeros(len(weights) + 1, np.int64), np.zeros(len(weights) + 1)
    for j in range(len(codes)):
        column, rows = values[j], order[j].view(np.uint64)
        distinct, total = 0, 0.0
        for at in range(known[j]):
            distinct += at == 0 or column[rows[at]] > column[rows[at - 1]]
            total += weights[rows[at]]
            ends[distinct], below[distinct] = at + 1, total
        code, last = -1, -1
        for value in range(distinct):
            middle = (below[value] + below[value + 1]) / 2
            place = value if distinct <= _FEW_VALUES else int(bins * middle / total)
            code, last = code + (place > last), place
            for at in range(ends[value], ends[value + 1]):
                codes[j, rows[at]] = code


@Kernel
def _cut_by_mdl(
    codes: Codes,
    values: Floats,
    order: Ints,
    known: Ints,
    weights: Floats,
    classes: Ints,
    n_ln_n: Floats,
) -> None:
    """Fayyad and Irani's splits, charging for a choice among the distinct values.

    Entropies are summed in Weka's order, so that a tie between two splits falls the same way.
    """
    k = classes.max() + 1
    sides, best = np.empty((2, k + 1)), np.empty((2, k + 1))  # each class's weight, then their sum
    for j in range(len(codes)):
        column, rows = values[j], order[j].view(np.uint64)
        spans, code = [(0, known[j])], 0
        while spans:
            first, end = spans.pop()
            sides[:] = 0.0
            for row in rows[first:end]:
                sides[1, classes[row]] += weights[row]
                sides[1, k] += weights[row]
            total, before, least, split, candidates = sides[1, k], 0.0, np.inf, first, -1
            for at in range(first, end):
                row = rows[at]
                if at == first or column[rows[at - 1]] < column[row]:
                    logs = 0.0
                    for side in range(2):
                        for c in range(k + 1):
                            n = sides[side, c]
                            term = (
                                n_ln_n[np.uint32(n)] if len(n_ln_n) else n * np.log(max(n, _TINY))
                            )
                            logs += term if c < k else -term
                    entropy, candidates = -logs / (total * np.log(2.0)), candidates + 1
                    before = entropy if at == first else before
                    if entropy < least:
                        least, split = entropy, at
                        for c in range(k + 1):
                            best[0, c], best[1, c] = sides[0, c], sides[1, c]
                for c in (classes[row], k):
                    sides[0, c] += weights[row]
                    sides[1, c] -= weights[row]
            if split > first:
                present = (sides[0, :k] > 0).sum()
                delta = np.log2(3.0**present - 2) - present * before
                for side in range(2):
                    shares = best[side, :k][best[side, :k] > 0] / best[side, k]
                    delta -= len(shares) * (shares * np.log2(shares)).sum()
                if before - least > (np.log2(candidates) + delta) / total:
                    spans.append((split, end))
                    spans.append((first, split))
                    continue
            for row in rows[first:end]:
                codes[j, row] = code
            code += 1
