"""Counting every pair of values, with fewer increments than there are pairs.

Neighbouring attributes merge into a group with one code for all their values. One increment for
two groups then stands for every pair across them, and the small table is unfolded afterwards.
"""

import math

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core import threads
from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.table.codes import Layout, Rows

_MOST_GROUP_CODES = 128  # so that the table of two groups stays near the processor
_ROWS_A_CELL = 4  # so that counting into that table costs more than unfolding it
_MOST_NARROW = 2**16 - 1

Merged = NDArray[np.uint16]


def count_pairs(layout: Layout, rows: Rows) -> Floats:
    table = np.zeros((layout.pair_cells, rows.n_classes))
    gap_digit = int(rows.has_gaps)  # a gap is then each attribute's digit 0
    radices = rows.sizes + gap_digit
    affordable = math.isqrt(len(rows) // (rows.n_classes * _ROWS_A_CELL))
    bounds = _group_bounds(radices, min(_MOST_GROUP_CODES, affordable))
    groups = range(len(bounds) - 1)

    # In order of class, so that the table at hand is one class's.
    order = np.argsort(rows.classes.astype(np.min_scalar_type(rows.n_classes)), kind="stable")
    class_bounds = np.searchsorted(rows.classes[order], np.arange(rows.n_classes + 1))
    weights = np.empty(0) if (rows.weights == 1).all() else rows.weights[order]
    merged = np.empty((len(groups), len(rows)), np.uint16)

    def merge(g: int) -> None:
        members = slice(bounds[g], bounds[g + 1])
        _merge(merged[g], rows.codes.T[members], radices[members], gap_digit, order)

    def count(g: int) -> None:
        places = (layout.offsets, layout.starts)
        _count_with_later(table, g, merged, weights, class_bounds, bounds, radices, *places)

    threads.spread(merge, groups, steps=rows.codes.size)
    threads.spread(count, groups, steps=merged.size * len(groups) // 2)
    return table


def _group_bounds(radices: Ints, most_codes: int) -> Ints:
    bounds, codes = [], math.inf
    for i, radix in enumerate(radices.tolist()):
        codes *= radix
        if codes > most_codes:
            bounds.append(i)
            codes = radix
    return np.array([*bounds, len(radices)], np.int64)


@Kernel
def _merge(merged: Merged, columns: Codes, radices: Ints, gap_digit: int, order: Ints) -> None:
    """The first member's digit changes fastest."""
    codes = np.zeros(len(order), np.uint16)
    for i in range(len(columns) - 1, -1, -1):
        column, radix = columns[i], radices[i]
        for r in range(len(order)):
            codes[r] = codes[r] * radix + column[r] + gap_digit
    for r in range(len(order)):
        merged[r] = codes[np.uint64(order[r])]


@Kernel
def _count_with_later(
    pairs: Floats,
    g: int,
    merged: Merged,
    weights: Floats,
    class_bounds: Ints,
    bounds: Ints,
    radices: Ints,
    offsets: Ints,
    starts: Ints,
) -> None:
    """Count group g with itself and each later group, and enter each pair in both orders."""

    def values_of(group: int) -> Ints:
        """The value of each member under each of the group's codes; -1 for a gap."""
        codes = 1
        for i in range(bounds[group], bounds[group + 1]):
            codes *= radices[i]
        values = np.empty((codes, bounds[group + 1] - bounds[group]), np.int64)
        for code in range(codes):
            rest = code
            for i in range(bounds[group], bounds[group + 1]):
                gap_digit = radices[i] - (offsets[i + 1] - offsets[i])
                values[code, i - bounds[group]] = rest % radices[i] - gap_digit
                rest //= radices[i]
        return values

    def cell(i: int, a: int, j: int, b: int) -> int:
        size = offsets[i + 1] - offsets[i]
        return starts[i] + a * (offsets[-1] - size) + offsets[j] + b - (size if j > i else 0)

    ours = values_of(g)
    for h in range(g + (ours.shape[1] == 1), len(bounds) - 1):
        theirs = values_of(h)
        width, first = len(theirs), offsets[bounds[h]]
        joint = np.zeros(len(ours) * width)
        narrow = np.zeros(len(ours) * width, np.uint16)
        by_ours = np.zeros((offsets[bounds[g + 1]] - offsets[bounds[g]], width))
        by_both = np.zeros(offsets[bounds[h + 1]] - first)
        for c in range(len(class_bounds) - 1):
            begin, end = class_bounds[c], class_bounds[c + 1]
            if end == begin:
                continue
            left, right = merged[g, begin:end], merged[h, begin:end]
            if len(weights):
                for r in range(end - begin):
                    joint[np.uint64(left[r] * width + right[r])] += weights[np.uint64(begin + r)]
            else:
                # Narrow counters fit the fastest cache. They are emptied before they can overflow.
                for batch in range(0, end - begin, _MOST_NARROW):
                    stop = min(batch + _MOST_NARROW, end - begin)
                    for r in range(np.uint64(batch), np.uint64(stop)):
                        narrow[np.uint64(left[r] * width + right[r])] += np.uint16(1)
                    for place in range(len(joint)):
                        joint[place] += narrow[place]
                        narrow[place] = 0
            # Unfold our group's codes into its values, a whole row at a time, and then theirs.
            for x in range(len(ours)):
                for i in range(bounds[g], bounds[g + 1]):
                    a = ours[x, i - bounds[g]]
                    if a >= 0:
                        value = np.uint64(offsets[i] + a - offsets[bounds[g]])
                        for y in range(width):
                            by_ours[value, y] += joint[np.uint64(x * width + y)]
            for place in range(len(joint)):
                joint[place] = 0.0
            for i in range(bounds[g], bounds[g + 1]):
                later = range(max(bounds[h], i + 1), bounds[h + 1])
                for a in range(offsets[i + 1] - offsets[i]):
                    value = np.uint64(offsets[i] + a - offsets[bounds[g]])
                    for y in range(width):
                        n = by_ours[value, y]
                        by_ours[value, y] = 0.0
                        for j in later:
                            b = theirs[y, np.uint64(j - bounds[h])]
                            if b >= 0:
                                by_both[np.uint64(offsets[j] + b - first)] += n
                    for j in later:
                        for b in range(offsets[j + 1] - offsets[j]):
                            n = by_both[np.uint64(offsets[j] + b - first)]
                            if n:
                                pairs[cell(i, a, j, b), c] = n
                                pairs[cell(j, b, i, a), c] = n
                                by_both[np.uint64(offsets[j] + b - first)] = 0.0
