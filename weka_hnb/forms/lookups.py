"""One table for each attribute, with any number of parents."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_hnb.arrays import GAP, Codes, Floats, Ints
from weka_hnb.counts.layout import Layout


@dataclass(frozen=True, eq=False)
class Lookups:
    """Attribute i's log term is a row of its own table.

    That table has an axis for each parent, then one for i. Every axis ends in an extra place,
    which a gap selects. The tables stand flat in ``log_values``, one after another.
    """

    sizes: Ints
    parents: Ints  # (attributes, most parents), padded at the end with -1
    log_values: Floats  # (cells, classes)

    @classmethod
    def without_parents(cls, layout: Layout, log_singles: Floats, gap: float = 0.0) -> "Lookups":
        """From a table of single values. By default, a gap gives no evidence."""
        log_values = np.empty((layout.values + len(layout), log_singles.shape[1]))
        log_values.fill(gap)
        log_values[layout.after_gaps] = log_singles
        return cls(layout.sizes, np.empty((len(layout), 0), np.int64), log_values)

    @cached_property
    def extents(self) -> Ints:
        """The number of rows of ``log_values`` that each attribute's table takes."""
        places = np.where(self.parents < 0, 1, self.sizes[self.parents] + 1)
        return (self.sizes + 1) * places.prod(axis=1)

    @cached_property
    def _starts(self) -> Ints:
        return self.extents.cumsum() - self.extents

    def table(self, attribute: int) -> Floats:
        """A view with an axis for each parent, one for the attribute and one for the classes."""
        family = [*self.parents[attribute][self.parents[attribute] >= 0], attribute]
        first = self._starts[attribute]
        cells = self.log_values[first : first + self.extents[attribute]]
        return cells.reshape(*self.sizes[family] + 1, -1)

    def cells(self, codes: Codes) -> Ints:
        """The row of ``log_values`` that each code selects, shape (attributes, rows)."""
        places = np.where(codes.T == GAP, self.sizes[:, None], codes.T)
        cells, extent = places, self.sizes + 1
        for parent in self.parents.T[::-1]:
            cells = cells + places[parent] * np.where(parent < 0, 0, extent)[:, None]
            extent = extent * np.where(parent < 0, 1, self.sizes[parent] + 1)
        return cells + (np.cumsum(extent) - extent)[:, None]

    def terms(self, codes: Codes) -> Floats:
        """Shape (attributes, rows, classes)."""
        return self.log_values.take(self.cells(codes), axis=0)

    def total(self, codes: Codes) -> Floats:
        return self.terms(codes).sum(axis=0)

    def fits(self, sizes: Ints, n_classes: int) -> bool:
        parents = self.parents
        if not (np.array_equal(self.sizes, sizes) and parents.ndim == 2):
            return False
        if len(parents) != len(sizes) or ((parents < -1) | (parents >= len(sizes))).any():
            return False
        # In logarithms first, since a product of many sizes wraps round.
        bits = np.log2(np.where(parents < 0, 1, sizes[parents] + 1)).sum(axis=1)
        is_small = bits.max(initial=0) <= np.log2(self.log_values.size + 1)
        return is_small and self.log_values.shape == (self.extents.sum(), n_classes)
