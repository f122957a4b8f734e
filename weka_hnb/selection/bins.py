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
from weka_hnb.table.binning import mdl_splits

_BLOCK_CELLS = 1 << 16
_FEW_VALUES = 5  # each keeps a bin of its own


def coded(matrix: Matrix, bins: int | None = None) -> Coded:
    """Numbers are cut into bins of equal weight, or for None as Weka's evaluators cut them."""
    codes = np.empty((matrix.width, len(matrix)), np.int32)
    has_gaps = np.empty(matrix.width, np.bool_)
    classes = np.zeros(len(matrix), np.int64) if bins else matrix.classes
    has_labels = matrix.label_counts > 0
    step = 1 + _BLOCK_CELLS // len(matrix)

    def cut(first: int) -> None:
        block = slice(first, first + step)
        values, levels = matrix.dense(block), codes[block]
        gaps = _whole_levels(levels, values)
        to_sort = np.flatnonzero(gaps < 0)
        _sorted_levels(levels, gaps, values, to_sort, values[to_sort].argsort(axis=1))
        starts = np.append(0, (gaps + 1).cumsum())
        tallies = _tallies(levels, starts, classes, matrix.weights)
        spans = np.column_stack([starts[:-1], starts[1:] - 1])
        is_used = tallies.any(axis=1)
        is_new = is_used & has_labels[block].repeat(gaps + 1)  # where a bin begins
        if bins:
            _cut_evenly(is_new, tallies[:, 0], spans, bins)
        else:
            is_new[mdl_splits(tallies, spans[~has_labels[block]], False) + 1] = True
        is_new[spans[:, 1]] = has_gaps[block] = is_used[spans[:, 1]]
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
def _cut_evenly(is_new: NDArray[np.bool_], weights: Floats, spans: Ints, bins: int) -> None:
    """Each level goes to the bin in which the middle of its weight lies."""
    for first, end in spans:
        are_few = np.count_nonzero(weights[first:end]) <= _FEW_VALUES
        total = weights[first:end].sum()
        below, last = 0.0, -1
        for level in range(first, end):
            if weights[level] > 0:
                place = int(bins * (below + weights[level] / 2) / total)
                is_new[level] |= are_few or place > last
                below, last = below + weights[level], place
