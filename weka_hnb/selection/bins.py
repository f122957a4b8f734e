"""Every column of numbers cut into bins, a block of columns at a time.

A cell first gets a level, which keeps the order of its column's values. The cuts then need only
the weight of each class at each level.
"""

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.core.threads import spread
from weka_hnb.selection.coding import Coded, Codes
from weka_hnb.selection.matrix import Matrix

_BLOCK_CELLS = 1 << 16
_FEW_VALUES = 5  # each keeps a bin of its own
_TINY = 1e-300


def coded(matrix: Matrix, bins: int | None = None) -> Coded:
    """Numbers are cut into bins of equal weight, or for None as Weka's evaluators cut them."""
    codes = np.empty((matrix.width, len(matrix)), np.int32)
    has_gaps = np.empty(matrix.width, np.bool_)
    classes = np.zeros(len(matrix), np.int64) if bins else matrix.classes
    has_labels, step = matrix.label_counts > 0, 1 + _BLOCK_CELLS // len(matrix)
    counts = np.arange(len(matrix) + 1.0 if (matrix.weights == 1).all() else 0)
    n_ln_n = counts * np.log(np.maximum(counts, 1))

    def cut(first: int) -> None:
        block = slice(first, first + step)
        values, levels = matrix.dense(block), codes[block]
        gaps = _whole_levels(levels, values)
        to_sort = np.flatnonzero(gaps < 0)
        _sorted_levels(levels, gaps, values, to_sort, values[to_sort].argsort(axis=1))
        starts = np.append(0, (gaps + 1).cumsum())
        tallies = _tallies(levels, starts, classes, matrix.weights)
        is_new = _even_cuts(tallies, starts, bins) if bins else _mdl_cuts(tallies, starts, n_ln_n)
        is_used = tallies.any(axis=1)
        is_new |= is_used & has_labels[block].repeat(gaps + 1)
        is_new[starts[1:] - 1] = has_gaps[block] = is_used[starts[1:] - 1]
        _renumber(levels, starts, is_new.cumsum().astype(np.int32))

    spread(cut, range(0, matrix.width, step), 10 * codes.size)
    return Coded(codes, matrix.weights, has_gaps)


@Kernel
def _whole_levels(levels: Codes, values: Floats) -> Ints:
    """Small whole numbers, such as counts, need no sort. Gives the level above each, or else -1."""
    above = np.full(len(values), -1)
    for j in range(len(values)):
        are_levels = True
        for row in range(values.shape[1]):
            value = values[j, row]
            are_levels &= (value >= 0) & (value < values.shape[1]) & (value == np.floor(value))
        if are_levels:
            highest = np.int32(0)
            for row in range(values.shape[1]):
                levels[j, row] = np.int32(values[j, row])
                highest = max(highest, levels[j, row])
            above[j] = highest + 1
    return above


@Kernel
def _sorted_levels(levels: Codes, above: Ints, values: Floats, columns: Ints, order: Ints) -> None:
    """A gap, which sorts last, gets the level above those of the values."""
    for at, j in enumerate(columns):
        distinct, last = 0, -np.inf
        for row in order[at].view(np.uint64):
            distinct += values[j, row] > last
            last = values[j, row]
            levels[j, row] = distinct if np.isnan(last) else distinct - 1
        above[j] = distinct


@Kernel
def _tallies(levels: Codes, starts: Ints, classes: Ints, weights: Floats) -> Floats:
    """Shape (levels, classes), column after column. Each column's last level is its gaps."""
    tallies = np.zeros((starts[-1], classes.max() + 1))
    for row in range(len(classes)):
        actual, weight = np.uint64(classes[row]), weights[row]
        for j in range(len(levels)):
            tallies[np.uint64(starts[j] + levels[j, row]), actual] += weight
    return tallies


@Kernel
def _renumber(levels: Codes, starts: Ints, numbers: NDArray[np.int32]) -> None:
    for j in range(len(levels)):
        own = numbers[starts[j] :]
        lowest = own[levels[j].min()]
        for row in range(levels.shape[1]):
            levels[j, row] = own[np.uint32(levels[j, row])] - lowest


@Kernel
def _even_cuts(tallies: Floats, starts: Ints, bins: int) -> NDArray[np.bool_]:
    """Which levels begin a bin. Each goes to the bin in which the middle of its weight lies."""
    is_new = np.zeros(len(tallies), np.bool_)
    for j in range(len(starts) - 1):
        weights = tallies[starts[j] : starts[j + 1] - 1, 0]
        are_few, total = np.count_nonzero(weights) <= _FEW_VALUES, weights.sum()
        below, last = 0.0, -1
        for level, weight in enumerate(weights):
            if weight > 0:
                place = int(bins * (below + weight / 2) / total)
                is_new[starts[j] + level] = are_few or place > last
                below, last = below + weight, place
    return is_new


@Kernel
def _mdl_cuts(tallies: Floats, starts: Ints, n_ln_n: Floats) -> NDArray[np.bool_]:
    """The same by Fayyad and Irani's rule, charging for a choice among the distinct values.

    Entropies are summed in Weka's order, so that a tie between two splits falls the same way.
    """
    is_new, k = np.zeros(len(tallies), np.bool_), tallies.shape[1]
    sides, best = np.empty((2, k + 1)), np.empty((2, k + 1))  # each class's weight, then their sum
    spans = [(starts[j], starts[j + 1] - 1) for j in range(len(starts) - 1)]
    while spans:
        first, end = spans.pop()
        sides[:] = 0.0
        for level in range(first, end):
            for c in range(k):
                sides[1, c] += tallies[level, c]
                sides[1, k] += tallies[level, c]
        total, before, least, split, candidates = sides[1, k], 0.0, np.inf, first, -1
        for level in range(first, end):
            weight = logs = 0.0
            for c in range(k):
                weight += tallies[level, c]
            if weight == 0:
                continue
            for side in range(2):
                for c in range(k + 1):
                    n = sides[side, c]
                    term = n_ln_n[np.uint32(n)] if len(n_ln_n) else n * np.log(max(n, _TINY))
                    logs += term if c < k else -term
            entropy, candidates = -logs / (total * np.log(2.0)), candidates + 1
            if candidates == 0:  # with nothing on the left
                before = least = entropy
            elif entropy < least:
                least, split = entropy, level
                for c in range(k + 1):
                    best[0, c], best[1, c] = sides[0, c], sides[1, c]
            for c in range(k + 1):
                moved = tallies[level, c] if c < k else weight
                sides[0, c] += moved
                sides[1, c] -= moved
        if split > first:
            present = (sides[0, :k] > 0).sum()
            delta = np.log2(3.0**present - 2) - present * before
            for side in range(2):
                shares = best[side, :k][best[side, :k] > 0] / best[side, k]
                delta -= len(shares) * (shares * np.log2(shares)).sum()
            if before - least > (np.log2(candidates) + delta) / total:
                is_new[split] = True
                spans.extend([(first, split), (split, end)])
    return is_new
