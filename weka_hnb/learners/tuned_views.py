"""Ways of smoothing the counts, and their estimates with each sampled row left out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Floats, Ints, evenly_drawn
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import overwrite_with_conditionals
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


def neighbours(layout: Layout, ordered: NDArray[np.bool_], width: float) -> Any:
    """A symmetric sparse matrix over all values: 1 on the diagonal, and Gaussian beside it.

    Only the values of one ``ordered`` attribute are neighbours; at width 0, none are.
    """
    from scipy.sparse import csr_array

    reach, owners = int(_WIDTHS_REACHED * width), layout.owners[:, None]
    distances = np.arange(-reach, reach + 1)
    others = np.arange(layout.values)[:, None] + distances
    inside = (others >= layout.offsets[owners]) & (others < layout.offsets[owners + 1])
    values, steps = np.nonzero(inside & (ordered[owners] | (distances == 0)))
    shares = np.exp(-0.5 * (distances[steps] / (width or 1)) ** 2)
    return csr_array((shares, (values, others[values, steps])), (layout.values, layout.values))


class View:
    """P(a_i | c) and P(a_i | a_j, c), from counts shared among the values that are ``near``.

    P(a_i | a_j, c) leans on P(a_i | c) with the weight of ``parent_strength`` rows. That leans on
    P(a_i) with the weight of ``class_strength`` rows or, given None, is Laplace's estimate.
    The view takes over ``counts.pairs``, which ``into_weighted`` overwrites.
    """

    def __init__(
        self,
        counts: Counts,
        near: Any,
        parent_strength: float,
        class_strength: float | None,
    ) -> None:
        layout = self._layout = counts.layout
        self._parent_strength, self._class_strength = parent_strength, class_strength
        # A child's count is divided among its neighbours, so that its estimates sum to 1.
        self._counts, self._kept = counts, 1 / near.sum(axis=1)
        self._singles = near @ (counts.singles * self._kept[:, None])
        self._totals = layout.totals(counts.singles)[layout.owners]
        for i in range(len(layout)) if near.nnz > layout.values else ():
            block, span, others = layout.block(counts.pairs, i), layout.spans[i], layout.owners != i
            by_child = near[span, span] @ (block.reshape(len(block), -1) * self._kept[span, None])
            by_parent = np.zeros((layout.values, len(block), block.shape[2]))
            by_parent[others] = by_child.reshape(block.shape).swapaxes(0, 1)
            shared = near @ by_parent.reshape(layout.values, -1)
            block[:] = shared.reshape(by_parent.shape)[others].swapaxes(0, 1)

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
        alone, mixed = np.ones((2, len(layout), *own.shape))
        values = np.where(rows.codes == GAP, GAP, rows.codes + layout.offsets[:-1]).copy("C")
        for i, span in enumerate(layout.spans):
            known = np.flatnonzero(values[:, i] != GAP)
            alone[i, known] = self._given_class(values[known, i], own[known])
            block = layout.block(self._counts.pairs, i)
            counted = block, block.sum(axis=0), self._kept[span], self._parent_strength
            _mix(mixed[i], alone[i], weights[i], values, i, span.start, own, *counted)
        return alone, mixed

    def into_weighted(self, weights: Floats) -> Floats:
        """The table of pairs with ``weights[i, j]`` P(a_i | a_j, c). It ends the view's use."""
        return overwrite_with_conditionals(
            self._counts, weights, self._parent_strength * self.alone()
        )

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
def _mix(
    mixed: Floats,
    alone: Floats,
    weights: Floats,
    values: Ints,
    i: int,
    first_value: int,
    own: Floats,
    block: Floats,
    margins: Floats,
    kept: Floats,
    strength: float,
) -> None:
    """Each row's weighted mean of P(a_i | a_j, c) over its known j, or else P(a_i | c)."""
    for r in range(len(mixed)):
        if values[r, i] < 0:
            continue
        value, everyone = np.uint64(values[r, i] - first_value), 0.0
        for j in range(len(weights)):
            everyone += weights[j] if values[r, j] >= 0 else 0.0
        for c in range(mixed.shape[1]):
            mixture = 0.0
            for j in range(len(weights)):
                if weights[j] > 0 and values[r, j] >= 0:
                    # The block leaves out the values of i itself.
                    parent = np.uint64(values[r, j] - len(block) * (j > i))
                    joint = max(block[value, parent, c] - own[r, c] * kept[value], 0.0)
                    total = max(margins[parent, c] - own[r, c], 0.0)
                    mixture += weights[j] * (joint + strength * alone[r, c]) / (total + strength)
            mixed[r, c] = mixture / everyone if everyone else alone[r, c]
