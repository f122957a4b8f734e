"""Ways of smoothing the counts, and their estimates with each sampled row left out."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints, evenly_drawn
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.counts import Counts
from weka_hnb.table.codes import Layout, Rows

_ONE_SIDED_5_PERCENT = 1.645
_WIDTHS_REACHED = 3
_FLAT = 1e-12


@dataclass(frozen=True, eq=False)
class Draw:
    rows: Rows
    own: Floats  # what leaving each row out takes off the counts: one unit, or all it weighs
    rates: Floats  # the share of each class's weight that the sample stands for


def draw_sample(rows: Rows, most: int) -> Draw:
    """All the distinct rows, or at most ``most`` of them. The largest classes are thinned first."""
    rows = rows.distinct()
    own, rates = np.minimum(rows.weights, 1), np.ones(rows.n_classes)
    if len(rows) <= most:
        return Draw(rows, own, rates)
    by_class = np.bincount(rows.classes, rows.weights, rows.n_classes).astype(np.float64)
    # A draw weighs no more than one row, or the penalty would take it for many observations.
    step = min(1.0, by_class.sum() / most)
    ceiling = _ceiling(by_class, most * step)
    rates = ceiling / np.maximum(by_class, ceiling)
    drawn, times = evenly_drawn(rows.weights * rates[rows.classes], most)
    return Draw(replace(rows.take(drawn), weights=times * step), own[drawn], rates)


def _ceiling(amounts: Floats, total: float) -> float:
    """The level at which ``amounts``, each cut off there, add up to ``total``."""
    rising = np.sort(amounts)
    left = total - (np.cumsum(rising) - rising)
    return float((left / np.arange(len(rising), 0, -1)).max())


def looks_ordered(counts: Counts) -> NDArray[np.bool_]:
    """Which attributes' neighbouring values have counts more alike than a random order gives.

    This is von Neumann's ratio test on the square roots of the counts, pooled over the classes.
    """
    layout, sizes = counts.layout, counts.layout.sizes
    roots = np.sqrt(counts.singles)
    centred = roots - (layout.totals(roots) / sizes[:, None])[layout.owners]
    steps = np.diff(roots, axis=0, prepend=roots[:1])
    steps[layout.offsets[:-1]] = 0
    roughness = layout.totals(steps**2).sum(axis=1)
    by_chance = 2 * layout.totals(centred**2).sum(axis=1)
    deviation = np.sqrt(np.maximum(sizes - 2, 0) / np.maximum(sizes**2 - 1, 1))
    varies = by_chance > _FLAT * counts.classes.sum()
    return (sizes > 2) & varies & (roughness < by_chance * (1 - _ONE_SIDED_5_PERCENT * deviation))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A symmetric band matrix over all values: 1 on the diagonal, and Gaussian beside it."""

    band: Floats  # (values, 2 reach + 1); the middle column is the diagonal

    @classmethod
    def of(cls, layout: Layout, ordered: NDArray[np.bool_], width: float) -> "Neighbours":
        """Only the values of one ``ordered`` attribute are neighbours; at width 0, none are."""
        reach = int(_WIDTHS_REACHED * width) if ordered.any() else 0
        if not reach:
            return cls(np.ones((layout.values, 1)))
        distances, owners = np.arange(-reach, reach + 1), layout.owners[:, None]
        others = np.arange(layout.values)[:, None] + distances
        inside = (others >= layout.offsets[owners]) & (others < layout.offsets[owners + 1])
        linked = inside & (ordered[owners] | (distances == 0))
        return cls(linked * np.exp(-0.5 * (distances / width) ** 2))

    @property
    def are_none(self) -> bool:
        return self.band.shape[1] == 1

    def among(self, values: slice | NDArray[np.bool_]) -> "Neighbours":
        """The matrix for the values of some whole attributes."""
        return Neighbours(self.band[values])

    def gather(self, table: Floats, axis: int = 0) -> Floats:
        """The matrix times ``table`` along one of its first two axes, as a new array."""
        if self.are_none or not table.size:
            return table.copy()
        shape = (len(table) if axis else 1, len(self.band), -1)
        return _gather(np.ascontiguousarray(table).reshape(shape), self.band).reshape(table.shape)


@Kernel
def _gather(tables: Floats, band: Floats) -> Floats:
    gathered, reach = np.zeros(tables.shape), band.shape[1] // 2
    for t in range(len(tables)):
        for value in range(len(band)):
            for place in range(band.shape[1]):
                share = band[value, place]
                if share > 0:
                    other = np.uint64(value + place - reach)
                    for cell in range(tables.shape[2]):
                        gathered[t, value, cell] += share * tables[t, other, cell]
    return gathered


class View:
    """P(a_i | c) and P(a_i | a_j, c), from counts shared among ``neighbours``.

    P(a_i | a_j, c) leans on P(a_i | c) with the weight of ``parent_strength`` rows. That leans on
    P(a_i) with the weight of ``class_strength`` rows or, given None, is Laplace's estimate.
    The view takes over ``counts.pairs``, which ``into_weighted`` overwrites.
    """

    def __init__(
        self,
        counts: Counts,
        neighbours: Neighbours,
        parent_strength: float,
        class_strength: float | None,
    ) -> None:
        layout = self._layout = counts.layout
        self._parent_strength, self._class_strength = parent_strength, class_strength
        # A child's count is divided among its neighbours, so that its estimates sum to 1.
        self._kept = 1 / neighbours.band.sum(axis=1)
        self._singles = neighbours.gather(counts.singles * self._kept[:, None])
        self._totals = layout.totals(counts.singles)[layout.owners]
        self._pairs = counts.pairs
        for i in () if neighbours.are_none else range(len(layout)):
            block, span = layout.block(self._pairs, i), layout.span(i)
            by_child = neighbours.among(span).gather(block * self._kept[span, None, None])
            block[:] = neighbours.among(layout.owners != i).gather(by_child, axis=1)

    def alone(self) -> Floats:
        """P(a_i | c), a table of single values."""
        return self._given_class(np.arange(self._layout.values), np.zeros((1, 1)))

    def held_out(self, sample: Draw, weights: Floats) -> tuple[Floats, Floats]:
        """Each row's P(a_i | c) and hidden-parent mixture, had that row not been counted.

        Both have the shape (attributes, rows, classes), and hold 1 at a gap.
        """
        layout, rows = self._layout, sample.rows
        own = np.zeros((len(rows), rows.n_classes))
        own[np.arange(len(rows)), rows.classes] = sample.own
        alone = np.ones((len(layout), *own.shape))
        for i, column in enumerate(rows.codes.T):
            known = np.flatnonzero(column != GAP) if rows.has_gaps else slice(None)
            alone[i, known] = self._given_class(layout.offsets[i] + column[known], own[known])
        mixed = _held_out_mixtures(
            alone,
            np.ascontiguousarray(rows.codes),
            rows.classes,
            sample.own,
            self._pairs,
            self._kept,
            weights,
            self._parent_strength,
            layout.offsets,
            layout.starts,
        )
        return alone, mixed

    def into_weighted(self, weights: Floats) -> Floats:
        """The table of pairs with ``weights[i, j]`` P(a_i | a_j, c). It ends the view's use."""
        layout, strength = self._layout, self._parent_strength
        pseudo = strength * self.alone()
        for i in range(len(layout)):
            block = layout.block(self._pairs, i)
            shares = weights[i, layout.owners[layout.owners != i], None]
            scales = shares / (block.sum(axis=0) + strength)
            block += pseudo[layout.span(i), None]
            block *= scales
        return self._pairs

    def _given_class(self, values: Ints, own: Floats) -> Floats:
        """P(value | c) for each of ``values``, with its row of ``own`` taken off the classes."""
        sizes = self._layout.sizes[self._layout.owners[values], None]
        joint = np.maximum(self._singles[values] - own * self._kept[values, None], 0)
        totals = np.maximum(self._totals[values] - own, 0)
        if self._class_strength is None:
            return (joint + 1) / (totals + sizes)
        overall = (joint.sum(axis=1)[:, None] + 1) / (totals.sum(axis=1)[:, None] + sizes)
        return (joint + self._class_strength * overall) / (totals + self._class_strength)


@Kernel
def _held_out_mixtures(
    alone: Floats,
    codes: Codes,
    classes: Ints,
    own: Floats,
    pairs: Floats,
    kept: Floats,
    weights: Floats,
    strength: float,
    offsets: Ints,
    starts: Ints,
) -> Floats:
    m, n, k = alone.shape
    mixed = np.empty((m, n, k))
    margins, scales = np.empty((offsets[-1], k)), np.empty((offsets[-1], k))
    sums, pseudo = np.empty(k), np.empty(k)
    for i in range(m):
        size = offsets[i + 1] - offsets[i]
        width = offsets[-1] - size
        for column in range(width):
            for c in range(k):
                total = 0.0
                for a in range(size):
                    total += pairs[starts[i] + a * width + column, c]
                margins[column, c], scales[column, c] = total, 1 / (total + strength)
        for r in range(n):
            value, actual = np.int64(codes[r, i]), np.uint64(classes[r])
            share = own_sum = 0.0
            for c in range(k):
                sums[c], pseudo[c] = 0.0, strength * alone[i, r, c]
            if value >= 0:
                row, own_count = starts[i] + value * width, own[r] * kept[offsets[i] + value]
                for j in range(m):
                    weight = weights[i, j]
                    if weight > 0 and codes[r, j] >= 0:
                        place = offsets[j] + codes[r, j] - (size if j > i else 0)
                        parent, cell = np.uint64(place), np.uint64(row + place)
                        for c in range(k):
                            sums[c] += weight * (pairs[cell, c] + pseudo[c]) * scales[parent, c]
                        joint = max(pairs[cell, actual] - own_count, 0.0) + pseudo[actual]
                        total = max(margins[parent, actual] - own[r], 0.0) + strength
                        own_sum += weight * joint / total
                        share += weight
            sums[actual] = own_sum
            for c in range(k):
                mixed[i, r, c] = sums[c] / share if share > 0 else alone[i, r, c]
    return mixed
