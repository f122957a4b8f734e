"""Sharing evidence between neighbouring values, where the data show that they have an order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import Floats
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.layout import Layout
from weka_hnb.kernels.compiled import Kernel

_ONE_SIDED_5_PERCENT = 1.645
_WIDTHS_REACHED = 3
_FLAT = 1e-12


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
