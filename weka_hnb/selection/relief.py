"""ReliefF (Kononenko, 1994), with Weka's defaults and its rules for gaps and ties.

A column's merit is how much more it differs between a row and its nearest misses, of other
classes, than between the row and its nearest hits.
"""

import math

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.core.notices import note
from weka_hnb.core.threads import spread
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking

_NEIGHBOURS = 10
_MOST_COMPARISONS = 10**11  # rows x rows x columns
_BLOCK_ROWS, _TILE_ROWS, _TILE_WIDTH = 256, 16, 512


def relieff(matrix: Matrix) -> Ranking:
    most = math.isqrt(_MOST_COMPARISONS // max(matrix.width, 50))
    matrix = matrix.written_out(most)
    if len(matrix) > most:
        note(f"ReliefF compares a random sample of {most:,} of the {len(matrix):,} rows")
        matrix = matrix.sample(most)
    values, from_gap, is_plain = _scaled(matrix)
    classes, n = matrix.classes, len(matrix)
    nearest = np.full((n, matrix.n_classes, _NEIGHBOURS), -1)
    nearest_distances = np.full(nearest.shape, np.inf)
    farthest = nearest_distances.max(axis=2)

    def compare(first: int) -> None:
        """Those rows with all before them."""
        distances = np.zeros((min(_BLOCK_ROWS, n - first), first + _BLOCK_ROWS))

        def measure(at: int) -> None:
            _add_distances(distances[at : at + _TILE_ROWS], first + at, values, from_gap, is_plain)

        spread(measure, range(0, len(distances), _TILE_ROWS), distances.size * len(values))
        _keep_nearest(nearest, nearest_distances, farthest, distances, first, classes)

    for first in range(0, n, _BLOCK_ROWS):
        compare(first)

    shares = matrix.weights / matrix.weights.sum()
    prior = np.bincount(classes, shares)
    rows, theirs, _ = found = np.nonzero(nearest >= 0)
    with np.errstate(divide="ignore"):
        factors = np.where(theirs == classes[rows], -1, prior[theirs] / (1 - prior[classes[rows]]))
    factors *= shares[rows] / (nearest >= 0).sum(axis=2)[rows, theirs]
    pairs = np.array([rows, nearest[found]], np.uint32)
    return Ranking.by_merit(_weighted_differences(values, from_gap, pairs, factors))


def _scaled(matrix: Matrix) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Numbers from 0 to 1, each cell's difference from a gap, and which are gapless numbers."""
    values, labels = matrix.dense(), matrix.label_counts[:, None]
    values /= np.where(labels, 1, 2)  # which is exact, and lets no span overflow
    values -= np.fmin.reduce(values, axis=1, keepdims=True)
    span = np.fmax.reduce(values, axis=1, keepdims=True)
    values /= np.where((span > 0) & (labels == 0), span, 1)
    has_gaps, from_gap = np.isnan(values.max(axis=1)), values
    if has_gaps.any():
        farthest = np.nan_to_num(np.maximum(values, 1 - values), nan=1)
        from_gap = np.where(labels, 1 - 1 / np.maximum(labels, 1), farthest)
    return values, from_gap, ~has_gaps & (matrix.label_counts == 0)


@Kernel
def _add_distances(
    distances: Floats, first: int, values: Floats, from_gap: Floats, is_plain: NDArray[np.bool_]
) -> None:
    """Column after column, as Weka adds them, since the last bit decides between equal rows."""
    end = first + len(distances)
    for start in range(0, end, _TILE_WIDTH):
        others = range(np.uint64(start), np.uint64(min(start + _TILE_WIDTH, end)))
        j = 0
        while j < len(values):
            by_four = is_plain[j : j + 4].sum() == 4  # which spares three in four writes
            for i in range(len(distances)):
                row, own = first + i, values[j, first + i]
                if by_four:
                    second, third = values[j + 1, row], values[j + 2, row]
                    fourth = values[j + 3, row]
                    for r in others:
                        total = distances[i, r] + abs(own - values[j, r])
                        total += abs(second - values[j + 1, r])
                        total += abs(third - values[j + 2, r])
                        distances[i, r] = total + abs(fourth - values[j + 3, r])
                else:
                    own_from_gap = from_gap[j, row]
                    for r in others:
                        gap = from_gap[j, r] if np.isnan(own) else own_from_gap
                        difference = abs(own - values[j, r])
                        distances[i, r] += gap if np.isnan(difference) else min(difference, 1.0)
            j += 4 if by_four else 1


@Kernel
def _keep_nearest(
    nearest: Ints,
    nearest_distances: Floats,
    farthest: Floats,
    distances: Floats,
    first: int,
    classes: Ints,
) -> None:
    """Each row meets the others in their order. A nearer one replaces the first of the farthest."""

    def meet(row: int, other: int, distance: float) -> None:
        if distance < farthest[row, classes[other]]:
            kept = nearest_distances[row, classes[other]]
            place = kept.argmax()
            kept[place], nearest[row, classes[other], place] = distance, other
            farthest[row, classes[other]] = kept.max()

    for row in range(first, first + len(distances)):
        for other in range(row):
            meet(row, other, distances[row - first, other])
            meet(other, row, distances[row - first, other])


@Kernel
def _weighted_differences(
    values: Floats, from_gap: Floats, pairs: NDArray[np.uint32], factors: Floats
) -> Floats:
    merits = np.empty(len(values))
    for j in range(len(values)):
        column, total = values[j], 0.0
        for at in range(len(factors)):
            row, other = pairs[0, at], pairs[1, at]
            difference = abs(column[row] - column[other])
            if np.isnan(difference):
                difference = from_gap[j, other if np.isnan(column[row]) else row]
            total += factors[at] * min(difference, 1.0)
        merits[j] = total
    return merits
