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
_BLOCK_ROWS, _TILE_ROWS, _TILE_WIDTH = 512, 16, 256


def relieff(matrix: Matrix) -> Ranking:
    most = math.isqrt(_MOST_COMPARISONS // max(matrix.width, 50))
    matrix = matrix.written_out(most)
    if len(matrix) > most:
        note(f"ReliefF compares a random sample of {most:,} of the {len(matrix):,} rows")
        matrix = matrix.sample(most)
    values, from_gap, has_gaps = _scaled(matrix)
    classes, n = matrix.classes, len(matrix)
    nearest = np.full((n, matrix.n_classes, _NEIGHBOURS), -1)
    nearest_distances = np.full(nearest.shape, np.inf)

    def compare(first: int) -> None:
        """Those rows with all before them."""
        distances = np.zeros((min(_BLOCK_ROWS, n - first), min(first + _BLOCK_ROWS, n)))

        def measure(at: int) -> None:
            _add_distances(distances[at : at + _TILE_ROWS], first + at, values, from_gap, has_gaps)

        spread(measure, range(0, len(distances), _TILE_ROWS), distances.size * len(values))
        _keep_nearest(nearest, nearest_distances, distances, first, classes)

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
    """Numbers from 0 to 1, each cell's difference from a gap, and which columns have gaps."""
    values, labels = matrix.dense(), matrix.label_counts[:, None]
    low = np.fmin.reduce(values, axis=1, keepdims=True)
    span = np.fmax.reduce(values, axis=1, keepdims=True) - low
    values = (values - low) / np.where((span > 0) & (labels == 0), span, 1)
    has_gaps = np.isnan(values).any(axis=1)
    if not has_gaps.any():
        return values, values, has_gaps
    farthest = np.nan_to_num(np.maximum(values, 1 - values), nan=1)
    return values, np.where(labels, 1 - 1 / np.maximum(labels, 1), farthest), has_gaps


@Kernel
def _add_distances(
    distances: Floats, first: int, values: Floats, from_gap: Floats, has_gaps: NDArray[np.bool_]
) -> None:
    """Column after column, as Weka adds them, since the last bit decides between equal rows."""
    for start in range(0, first + len(distances), _TILE_WIDTH):
        tile = slice(start, min(start + _TILE_WIDTH, first + len(distances)))
        for j in range(len(values)):
            others, theirs = values[j, tile], from_gap[j, tile]
            for i in range(len(distances)):
                own, sums = values[j, first + i], distances[i, tile]
                if np.isnan(own):
                    sums += theirs
                elif has_gaps[j]:
                    for r in range(len(sums)):
                        is_gap = np.isnan(others[r])
                        sums[r] += (
                            from_gap[j, first + i] if is_gap else min(abs(own - others[r]), 1)
                        )
                else:
                    for r in range(len(sums)):
                        sums[r] += min(abs(own - others[r]), 1.0)


@Kernel
def _keep_nearest(
    nearest: Ints, nearest_distances: Floats, distances: Floats, first: int, classes: Ints
) -> None:
    """Each row meets the others in their order. A nearer one replaces the first of the farthest."""
    farthest = np.empty(nearest.shape[:2])
    for row in range(len(farthest)):
        for c in range(farthest.shape[1]):
            farthest[row, c] = nearest_distances[row, c].max()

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
