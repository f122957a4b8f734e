"""A set of tables over the training rows: from coefficients to scores, and from errors back."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core import lanes, threads
from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.scorecard.axes import Axis
from weka_hnb.table.codes import Rows

# A table's two axes. A column's own table has NO_AXIS for its second, and the constant for both.
Axes = tuple[Axis, Axis]
CellNumbers = NDArray[np.uint16]

# Both are fixed, so that sums have the same bits on any number of threads.
_BLOCK_ROWS, _BLOCK_SCORES = 4096, 65_536  # the latter are rows times classes
_MOST_PARTS = 8
_ROWS_A_PART = 16_384
_MOST_KEPT_CELLS = 100_000_000  # past these, a block's cells are found again in each pass


class Design:
    """Tables are flat, with a column for each output; so are coefficients, with swapped axes."""

    def __init__(self, tables: Sequence[Axes], rows: Rows, keep_cells: bool = True) -> None:
        self.axes, self.rows = list(tables), rows
        self._block_rows = min(_BLOCK_ROWS, _BLOCK_SCORES // rows.n_classes)
        self.blocks = self.blocks_of(range(len(rows)))
        self._distinct = distinct = list(dict.fromkeys(axis for both in tables for axis in both))
        number = {axis: place for place, axis in enumerate(distinct)}
        self._numbers = np.array([[number[axis] for axis in both] for both in tables], np.int64)
        self._lengths = np.array([axis.length for axis in distinct], np.int64)
        self._ranks = np.array([len(axis.variances) for axis in distinct], np.int64)
        shapes = [np.empty((0, 0)) if axis.shapes is None else axis.shapes for axis in distinct]
        self._shapes = np.concatenate([each.ravel() for each in shapes])
        self._transposed = np.concatenate([each.T.ravel() for each in shapes])
        self._shape_starts = _starts([each.size for each in shapes])
        self.starts = _starts(self._lengths[self._numbers].prod(axis=1))  # of each table's cells

        self._counts = self._ranks[self._numbers].prod(axis=1)
        self.owners = np.repeat(np.arange(len(tables)), self._counts)  # each coefficient's table
        self.variances = np.concatenate(
            [(second.variances[:, None] * first.variances).ravel() for first, second in tables]
        )
        self._keep_cells = keep_cells and len(rows) * len(tables) <= _MOST_KEPT_CELLS
        self._kept: dict[tuple[int, int], CellNumbers] = {}

    def blocks_of(self, rows: range) -> list[slice]:
        step = self._block_rows
        return [slice(first, min(first + step, rows.stop)) for first in rows[::step]]

    def by_table(self, coefficients: Floats) -> list[Floats]:
        return np.split(coefficients, self._counts.cumsum()[:-1])

    def shaped(self, cells: Floats) -> list[Floats]:
        """Each table, of shape (first axis, second axis, outputs)."""
        tables = zip(self.axes, np.split(cells, self.starts[1:-1]), strict=True)
        return [table.reshape(first.length, second.length, -1) for (first, second), table in tables]

    def cells_of(self, coefficients: Floats, squared: bool = False) -> Floats:
        swapped = self._numbers[:, ::-1].copy()
        shapes = self._shapes**2 if squared else self._shapes
        return self._times(shapes, coefficients, swapped, self._ranks, self._lengths)

    def onto_shapes(self, sums: Floats, squared: bool = False) -> Floats:
        """For each coefficient, the total of the cells' ``sums`` times its shape."""
        shapes = self._transposed**2 if squared else self._transposed
        return self._times(shapes, sums, self._numbers, self._lengths, self._ranks)

    def scores(self, cells: Floats, block: slice) -> Floats:
        selected, k = self._selected(block), cells.shape[1]
        scores = np.empty((len(selected), k))
        _add_tables(scores.ravel(), selected, self.starts, cells.ravel(), k)
        return scores

    def sums(
        self, values_of: Callable[[slice], Floats], width: int, rows: range | None = None
    ) -> Floats:
        """For each cell, the sum of the values of its rows, which come a block at a time."""
        rows = range(len(self.rows)) if rows is None else rows
        n, blocks = len(rows), self.blocks_of(rows)
        parts = np.zeros((min(_MOST_PARTS, -(-n // _ROWS_A_PART)), self.starts[-1], width))

        def add(part: int) -> None:
            for block in blocks[part :: len(parts)]:
                values = values_of(block).ravel()
                _add_rows(parts[part].ravel(), self._selected(block), self.starts, values, width)

        threads.spread(add, range(len(parts)), n * len(self.axes) * (len(parts) > 1))
        return parts.sum(axis=0)

    def _selected(self, block: slice) -> CellNumbers:
        """Each row's cell within each table."""
        if (selected := self._kept.get((block.start, block.stop))) is None:
            codes = self.rows.codes[block]
            places = np.array([axis.places_of(codes) for axis in self._distinct], np.uint16)
            first, second = self._numbers.T
            widths = self._lengths[second, None].astype(np.uint16)
            selected = np.ascontiguousarray((places[first] * widths + places[second]).T)
            if self._keep_cells and block == self.blocks[block.start // self._block_rows]:
                self._kept[block.start, block.stop] = selected
        return selected

    def _times(
        self, shapes: Floats, given: Floats, axes: Ints, before: Ints, after: Ints
    ) -> Floats:
        k = given.shape[1]
        found = np.empty((after[axes].prod(axis=1).sum(), k))
        _multiply(found.ravel(), given.ravel(), k, axes, shapes, self._shape_starts, before, after)
        return found


def _starts(sizes: Sequence[int] | Ints) -> Ints:
    return np.append(0, np.cumsum(sizes)).astype(np.int64)


@Kernel
def _add_tables(scores: Floats, cells: CellNumbers, starts: Ints, tables: Floats, k: int) -> None:
    n, count = cells.shape
    for r in range(n):
        if k == 1:
            total = 0.0
            for t in range(count):
                total += tables[np.uint64(starts[t] + cells[r, t])]
            scores[r] = total
            continue
        for c in range(0, k, lanes.WIDTH):
            sums = lanes.same(0.0)
            for t in range(count):
                sums = sums + lanes.load(tables, (starts[t] + cells[r, t]) * k + c, k - c)
            lanes.store(scores, r * k + c, k - c, sums)


@Kernel
def _add_rows(sums: Floats, cells: CellNumbers, starts: Ints, values: Floats, k: int) -> None:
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
    """Multiply each table along both axes by their matrices, if any, and swap the axes."""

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
