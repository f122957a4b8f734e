"""The tables that a model looks its rows up in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.table.codes import Layout, layout_of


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


@dataclass(frozen=True, eq=False)
class Pairs:
    """A pair's log term is the cell of its table that the groups of its two values select.

    A table has an axis for the first attribute's groups, then one for the second's. The tables
    stand flat in ``log_values``, one after another. A gap in either attribute gives the term 0.
    """

    sizes: Ints
    groups: Ints  # each value's group within its attribute, from 0, as ``Layout`` places values
    members: Ints  # (pairs, 2): the two attributes of each pair
    log_values: Floats  # (cells, classes)

    @cached_property
    def group_counts(self) -> Ints:
        """The number of groups of each attribute."""
        return np.maximum.reduceat(self.groups, layout_of(self.sizes).offsets[:-1]) + 1

    @cached_property
    def _starts(self) -> Ints:
        return np.append(0, self.group_counts[self.members].prod(axis=1).cumsum())

    def groups_of(self, attribute: int) -> Ints:
        return self.groups[layout_of(self.sizes).span(attribute)]

    def table(self, pair: int, flat: Floats | None = None) -> Floats:
        """Shape (groups, groups, classes), from ``log_values`` or another array laid out alike."""
        flat = self.log_values if flat is None else flat
        cells = flat[self._starts[pair] : self._starts[pair + 1]]
        return cells.reshape(*self.group_counts[self.members[pair]], flat.shape[1])

    def cells(self, codes: Codes) -> Ints:
        """The row of ``log_values`` that each pair selects, or GAP; shape (pairs, rows)."""
        groups = self.groups[layout_of(self.sizes).offsets[:-1, None] + codes.T]
        first, second = self.members.T
        cells = groups[first] * self.group_counts[second, None] + groups[second]
        cells += self._starts[:-1, None]
        if codes.min(initial=0) == GAP:
            cells[(codes.T[first] == GAP) | (codes.T[second] == GAP)] = GAP
        return cells

    def pair_terms(self, codes: Codes) -> Floats:
        """Shape (pairs, rows, classes)."""
        return self._with_zero.take(self.cells(codes), axis=0)

    @cached_property
    def _with_zero(self) -> Floats:
        """GAP selects the last row."""
        return np.vstack((self.log_values, np.zeros(self.log_values.shape[1])))

    def terms(self, codes: Codes) -> Floats:
        """Shape (attributes, rows, classes). Each pair is shared equally by its two attributes."""
        terms = np.zeros((len(self.sizes), len(codes), self.log_values.shape[1]))
        for (first, second), half in zip(self.members, self.pair_terms(codes) / 2, strict=True):
            terms[first] += half
            terms[second] += half
        return terms

    def added_to(self, scores: Floats, codes: Codes) -> Floats:
        """``scores`` plus each pair's term in turn."""
        terms = self.pair_terms(codes)
        terms[:1] += scores
        return terms.sum(axis=0) if len(terms) else scores + np.zeros(terms.shape[1:])

    def fits(self, sizes: Ints, n_classes: int) -> bool:
        return (
            np.array_equal(self.sizes, sizes)
            and self.groups.shape == (sizes.sum(),)
            and bool(((self.groups >= 0) & (self.groups < np.repeat(sizes, sizes))).all())
            and self.members.shape[1:] == (2,)
            and bool((self.members[:, 0] != self.members[:, 1]).all())
            and bool(((self.members >= 0) & (self.members < len(sizes))).all())
            and self.log_values.shape == (self._starts[-1], n_classes)
        )
