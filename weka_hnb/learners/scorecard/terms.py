# ruff: noqa
# mypy: ignore-errors
"""A set of tables over the training rows: from coefficients to scores, and from errors back."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import Codes, Floats, Ints
from weka_hnb.counts.rows import Rows
from weka_hnb.kernels import lanes, threads
from weka_hnb.kernels.compiled import Kernel
from weka_hnb.learners.scorecard.axes import Axis

Term = tuple[Axis, Axis]
Cells = NDArray[np.uint16]

_BLOCK_ROWS = 1 << 15  # fixed, so that sums have the same bits on any number of threads


class Terms:
    """Tables are flat, shape (cells, outputs), and so are coefficients, with the axes swapped.

    Two classes have one output, the log-odds of the second. More have one each.
    """

    def __init__(self, terms: Sequence[Term], rows: Rows) -> None:
        self.terms, self.rows = list(terms), rows
        self.outputs = 1 if rows.n_classes == 2 else rows.n_classes
        axes = list(dict.fromkeys(axis for term in terms for axis in term))
        number = {axis: place for place, axis in enumerate(axes)}
        self._axes = np.array([[number[axis] for axis in term] for term in terms], np.int64)
        self._lengths = np.array([axis.length for axis in axes], np.int64)
        self._ranks = np.array([len(axis.variances) for axis in axes], np.int64)
        self.starts = _starts(self._lengths[self._axes].prod(axis=1))
        self.spans = _starts(self._ranks[self._axes].prod(axis=1))
        self.owners = np.repeat(np.arange(len(terms)), np.diff(self.spans))
        self.variances = np.concatenate(
            [(b.variances[:, None] * a.variances).ravel() for a, b in terms]
        )
        octaves = {
            axis: np.log2(
                np.arange(len(axis.variances)) * (axis.shapes is not None) / 2 + 1
            ).astype(np.int64)
            for axis in axes
        }
        self.bands = self.owners * 16 + np.concatenate(
            [(octaves[b][:, None] + octaves[a]).ravel() for a, b in terms]
        )

        shapes = [np.empty((0, 0)) if axis.shapes is None else axis.shapes for axis in axes]
        self._shape_starts = _starts([each.size for each in shapes])
        self._shapes = np.concatenate([each.ravel() for each in shapes])
        self._transposed = np.concatenate([each.T.ravel() for each in shapes])

        self._cells = np.empty((len(rows), len(terms)), np.uint16)
        _find_cells(
            self._cells,
            rows.codes.T,
            self._axes,
            np.array([axis.attribute for axis in axes], np.int64),
            self._lengths,
            np.concatenate([axis.places for axis in axes]),
            _starts([len(axis.places) for axis in axes]),
        )
        self._blocks = [slice(r, r + _BLOCK_ROWS) for r in range(0, len(rows), _BLOCK_ROWS)]

    def tables(self, coefficients: Floats, power: int = 1) -> Floats:
        return self._through(
            self._shapes**power, coefficients, self._axes[:, ::-1], self._ranks, self._lengths
        )

    def table(self, term: int, tables: Floats) -> Floats:
        first, second = self.terms[term]
        cells = tables[self.starts[term] : self.starts[term + 1]]
        return cells.reshape(first.length, second.length, -1)

    def scores(self, tables: Floats) -> Floats:
        scores = np.empty((len(self.rows), self.outputs))

        def add(block: slice) -> None:
            _add_terms(
                scores[block].ravel(), self._cells[block], self.starts, tables.ravel(), self.outputs
            )

        threads.spread(add, self._blocks, self._cells.size)
        return scores

    def sums(self, values: Floats, power: int = 1) -> Floats:
        """For each coefficient, the sum over the rows of ``values`` times a power of its shape."""
        k = values.shape[1]
        halves = np.zeros((min(4, len(self._blocks)), self.starts[-1] * k))

        def add(part: int) -> None:
            for block in self._blocks[part :: len(halves)]:
                _add_rows(halves[part], self._cells[block], self.starts, values[block].ravel(), k)

        threads.spread(add, range(len(halves)), self._cells.size)
        by_cell = halves.sum(axis=0).reshape(-1, k)
        return self._through(
            self._transposed**power, by_cell, self._axes, self._lengths, self._ranks
        )

    def _through(
        self, matrices: Floats, given: Floats, axes: Ints, before: Ints, after: Ints
    ) -> Floats:
        k = given.shape[1]
        found = np.empty((after[axes].prod(axis=1).sum(), k))
        axes = np.ascontiguousarray(axes)
        _multiply(
            found.ravel(), given.ravel(), k, axes, matrices, self._shape_starts, before, after
        )
        return found


def _starts(sizes: Sequence[int] | Ints) -> Ints:
    return np.append(0, np.cumsum(sizes)).astype(np.int64)


@Kernel
def _find_cells(
    cells: Cells,
    columns: Codes,
    axes: Ints,
    attributes: Ints,
    lengths: Ints,
    places: Ints,
    starts: Ints,
) -> None:
    own = np.zeros(len(attributes), np.int64)
    for r in range(len(cells)):
        for axis in range(len(attributes)):
            if attributes[axis] >= 0:
                own[axis] = places[
                    np.uint64(starts[axis] + columns[np.uint64(attributes[axis]), r])
                ]
        for t in range(len(axes)):
            first, second = np.uint64(axes[t, 0]), np.uint64(axes[t, 1])
            cells[r, t] = own[first] * lengths[second] + own[second]


@Kernel
def _add_terms(scores: Floats, cells: Cells, starts: Ints, tables: Floats, k: int) -> None:
    n, count = cells.shape
    for r in range(n):
        if k == 1:
            even = odd = 0.0
            for t in range(count // 2):
                even += tables[np.uint64(starts[2 * t] + cells[r, 2 * t])]
                odd += tables[np.uint64(starts[2 * t + 1] + cells[r, 2 * t + 1])]
            if count % 2:
                even += tables[starts[count - 1] + cells[r, count - 1]]
            scores[r] = even + odd
            continue
        for c in range(0, k, lanes.WIDTH):
            sums = lanes.same(0.0)
            for t in range(count):
                sums = sums + lanes.load(tables, (starts[t] + cells[r, t]) * k + c, k - c)
            lanes.store(scores, r * k + c, k - c, sums)


@Kernel
def _add_rows(sums: Floats, cells: Cells, starts: Ints, values: Floats, k: int) -> None:
    n, count = cells.shape
    for r in range(n):
        if k == 1:
            value = values[r]
            for t in range(count):
                sums[np.uint64(starts[t] + cells[r, t])] += value
            continue
        for c in range(0, k, lanes.WIDTH):
            own = lanes.load(values, r * k + c, k - c)
            for t in range(count):
                place = (starts[t] + cells[r, t]) * k + c
                lanes.store(sums, place, k - c, lanes.load(sums, place, k - c) + own)


@Kernel
def _multiply(
    found: Floats,
    given: Floats,
    k: int,
    axes: Ints,
    matrices: Floats,
    starts: Ints,
    before: Ints,
    after: Ints,
) -> None:
    """Multiply each term along both axes by their matrices, if they have any, and swap the axes."""

    def times(axis: int, table: Floats, width: int, product: Floats) -> None:
        if starts[axis] == starts[axis + 1]:
            for cell in range(after[axis] * width):
                product[cell] = table[cell]
            return
        for i in range(after[axis]):
            row = starts[axis] + i * before[axis]
            if width == 1:
                total = 0.0
                for j in range(before[axis]):
                    total += matrices[np.uint64(row + j)] * table[j]
                product[i] = total
                continue
            for c in range(0, width, lanes.WIDTH):
                sums = lanes.same(0.0)
                for j in range(before[axis]):
                    factor = lanes.same(matrices[np.uint64(row + j)])
                    sums = sums + factor * lanes.load(table, j * width + c, width - c)
                lanes.store(product, i * width + c, width - c, sums)

    largest = 0
    for t in range(len(axes)):
        largest = max(largest, after[axes[t, 0]] * before[axes[t, 1]] * k)
    half, swapped = np.empty(largest), np.empty(largest)
    read = written = 0
    for t in range(len(axes)):
        first, second = axes[t, 0], axes[t, 1]
        p, q = after[first], before[second]
        times(first, given[read:], q * k, half)
        for i in range(p):
            for j in range(q):
                for c in range(k):
                    swapped[np.uint64((j * p + i) * k + c)] = half[np.uint64((i * q + j) * k + c)]
        times(second, swapped, p * k, found[written:])
        read += before[first] * q * k
        written += after[second] * p * k
