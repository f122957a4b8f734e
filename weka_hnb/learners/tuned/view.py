"""One way of smoothing the counts, and its estimates with each sampled row left out."""

import numpy as np

from weka_hnb.arrays import GAP, Codes, Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.kernels.compiled import Kernel
from weka_hnb.learners.tuned.neighbours import Neighbours
from weka_hnb.learners.tuned.sample import Draw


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
