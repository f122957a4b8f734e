"""Every column counted against one other variable, in a single pass."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel

Codes = NDArray[np.int32]  # (columns, rows)

_TINY = 1e-300


class Coded:
    """Columns as codes from 0 up. Where a column has gaps, they are its last value.

    Counts have a last axis over the values of all the columns, one column after another.
    """

    def __init__(self, codes: Codes, weights: Floats, has_gaps: ArrayLike = False) -> None:
        self.codes, self.weights, self.total = codes, weights, weights.sum()
        self.sizes = codes.max(axis=1).astype(np.int64) + 1
        self.starts = self.sizes.cumsum() - self.sizes
        self.has_gaps = np.broadcast_to(has_gaps, len(codes))

    def counts(self, other: NDArray[np.integer], size: int = 0) -> Floats:
        """The weight of each value beside each code of ``other``: (codes, values)."""
        other = other.astype(np.uint32)
        totals = np.bincount(other, self.weights, size)
        counts = np.zeros((len(totals), self.sizes.sum()))
        _count(counts, totals, other, self.weights, self.starts, self.sizes, *self._uncommon)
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
    def _uncommon(self) -> tuple[NDArray[np.integer], ...]:
        return _uncommon_cells(self.codes, self.sizes)


def n_log_n(counts: Floats) -> Floats:
    logs = np.maximum(counts, _TINY)
    np.log2(logs, out=logs)
    return np.multiply(logs, counts, out=logs)


@Kernel
def _uncommon_cells(codes: Codes, sizes: Ints) -> tuple[NDArray[np.integer], ...]:
    """Each column's commonest code, and the row and code of each cell that holds another."""
    modes = np.empty(len(codes), np.int64)
    ends = np.zeros(len(codes) + 1, np.int64)
    for j in range(len(codes)):
        tally = np.zeros(sizes[j], np.int64)
        for code in codes[j]:
            tally[np.uint32(code)] += 1
        modes[j] = tally.argmax()
        ends[j + 1] = ends[j] + codes.shape[1] - tally.max()
    rows = np.empty(ends[-1] + 1, np.uint32)
    found = np.empty(ends[-1] + 1, np.uint32)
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
    sizes: Ints,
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
        for code in range(len(totals)):
            rest = totals[code]
            for value in range(start, np.uint64(starts[j] + sizes[j])):
                rest -= counts[code, value]
            counts[code, starts[j] + modes[j]] = max(rest, 0.0)
