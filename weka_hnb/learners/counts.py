"""The one table of weighted counts that the learners read, whole or gathered piece by piece."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.pair_counting import count_pairs
from weka_hnb.table.codes import Layout, Rows, layout_of


@dataclass(frozen=True, eq=False)
class Counts:
    """Weights by class, by (value, class) and by (value, value, class), as ``Layout`` places them.

    A gap is left out of the counts that involve it.
    """

    layout: Layout
    classes: Floats
    singles: Floats
    pairs: Floats  # without cells unless the learner reads pairs
    complete: bool  # no gap was met
    whole: bool  # every count is a whole number

    @classmethod
    def of(cls, rows: Rows, pairs: bool) -> "Counts":
        layout = layout_of(rows.sizes)
        has_pairs = pairs and layout.pair_cells
        table = count_pairs(layout, rows) if has_pairs else np.empty((0, rows.n_classes))
        if has_pairs and not rows.has_gaps:  # a margin of the pairs spares a pass over the rows
            first = layout.pair(table, 0, 1).sum(axis=1)
            others = layout.block(table, 0).sum(axis=0)
            singles = np.concatenate((first, others))
        else:
            singles = _count_singles(layout, rows)
        classes = _count_classes(rows)
        return cls(layout, classes, singles, table, not rows.has_gaps, rows.has_whole_weights)

    def without(self, rows: Rows) -> "Counts":
        """These counts less some of the rows in them. Exact when the weights are whole."""
        layout, pairs = self.layout, np.empty_like(self.pairs)
        if pairs.size:
            arrays = rows.codes, rows.classes, rows.weights, layout.offsets, layout.starts
            _subtract_pairs(pairs.ravel(), self.pairs.ravel(), *arrays, rows.n_classes)
        classes = self.classes - _count_classes(rows)
        singles = self.singles - _count_singles(layout, rows)
        return replace(self, classes=classes, singles=singles, pairs=pairs)

    def single(self, attribute: int) -> Floats:
        """A view of shape (values, classes)."""
        return self.singles[self.layout.spans[attribute]]

    def pair(self, attribute: int, other: int) -> Floats:
        """A view of shape (own values, values of ``other``, classes)."""
        return self.layout.pair(self.pairs, attribute, other)

    def pooled(self) -> "Counts":
        """The same counts with all the classes taken as one."""
        tables = (self.classes, self.singles, self.pairs)
        classes, singles, pairs = (table.sum(axis=-1, keepdims=True) for table in tables)
        return replace(self, classes=classes, singles=singles, pairs=pairs)

    def modes(self) -> Codes:
        """Each attribute's heaviest value. A tie goes to the first."""
        weights, layout = self.singles.sum(axis=1), self.layout
        return np.array([weights[layout.spans[i]].argmax() for i in range(len(layout))], np.int16)

    @cached_property
    def margins(self) -> Floats:
        """``margins[i]`` is ``singles`` over the rows where attribute i is known.

        Without gaps these are all alike, and the first axis has length 1.
        """
        if self.complete:
            return self.singles[None]
        layout = self.layout
        margins = np.zeros((len(layout), *self.singles.shape))
        for attribute, margin in enumerate(margins):
            margin[layout.owners != attribute] = layout.block(self.pairs, attribute).sum(axis=0)
        return margins


def _count_classes(rows: Rows) -> Floats:
    return np.bincount(rows.classes, rows.weights, rows.n_classes).astype(np.float64)


def _count_singles(layout: Layout, rows: Rows) -> Floats:
    singles = np.zeros((layout.values, rows.n_classes))
    _add_singles(singles, rows.codes.T, rows.classes, rows.weights, layout.offsets)
    return singles


@Kernel
def _add_singles(
    singles: Floats, columns: Codes, classes: Ints, weights: Floats, offsets: Ints
) -> None:
    for r in range(len(classes)):
        actual, weight = np.uint64(classes[r]), weights[r]
        for i in range(len(columns)):
            if columns[i, r] >= 0:
                singles[np.uint64(offsets[i] + columns[i, r]), actual] += weight


@Kernel
def _subtract_pairs(
    left: Floats,
    pairs: Floats,
    codes: Codes,
    classes: Ints,
    weights: Floats,
    offsets: Ints,
    starts: Ints,
    k: int,
) -> None:
    """Copy each block and take the rows off it while it is still in the cache."""
    n, m = codes.shape
    places = np.empty((n, m), np.int32)
    for j in range(m):
        for r in range(n):
            places[r, j] = (offsets[j] + codes[r, j]) * k if codes[r, j] >= 0 else -1
    for i in range(m):
        size = offsets[i + 1] - offsets[i]
        for cell in range(np.uint64(starts[i] * k), np.uint64(starts[i + 1] * k)):
            left[cell] = pairs[cell]
        for r in range(n):
            if codes[r, i] >= 0:
                row = (starts[i] + codes[r, i] * (offsets[-1] - size)) * k + classes[r]
                for j in range(m):
                    if j == i:
                        row -= size * k  # the block has no columns for its own values
                    elif places[r, j] >= 0:
                        left[np.uint64(row + places[r, j])] -= weights[r]


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts in which a gap is each attribute's first value.

    The value that fills a gap depends on all the rows, so gaps are settled last, by ``counts``.
    """

    with_gaps: Counts

    @classmethod
    def of(cls, rows: Rows, pairs: bool) -> "Tally":
        return cls(Counts.of(replace(rows, codes=rows.codes + 1, sizes=rows.sizes + 1), pairs))

    @classmethod
    def of_tables(cls, sizes: Ints, *tables: Floats, whole: bool) -> "Tally":
        """From the classes, singles and pairs of another's ``with_gaps``."""
        classes, singles, pairs = tables
        return cls(Counts(layout_of(sizes + 1), classes, singles, pairs, True, whole))

    def __add__(self, other: "Tally") -> "Tally":
        ours, theirs = self.with_gaps, other.with_gaps
        total = replace(
            ours,
            classes=ours.classes + theirs.classes,
            singles=ours.singles + theirs.singles,
            pairs=ours.pairs + theirs.pairs,
            whole=ours.whole and theirs.whole,
        )
        return Tally(total)

    def widened(self, sizes: Ints, ticked: set[int], unticked: set[int]) -> "Tally":
        """The same counts, with room for more values at the end of each attribute.

        The gaps of a ``ticked`` attribute become its last value. Those of an ``unticked`` one,
        which were that, become gaps again.
        """
        counts = self.with_gaps
        old, new = counts.layout, layout_of(sizes + 1)
        if old.values == new.values and not unticked:
            return self
        places = np.arange(old.values) + (new.offsets - old.offsets)[old.owners]
        for i in unticked:
            places[old.offsets[i + 1] - 1] = new.offsets[i]
        for i in ticked | unticked:
            places[old.offsets[i]] = new.offsets[i + 1] - 1
        singles = np.zeros((new.values, len(counts.classes)))
        singles[places] = counts.singles
        pairs = np.zeros((new.pair_cells if counts.pairs.size else 0, len(counts.classes)))
        for i in range(len(old) if pairs.size else 0):
            others = (places - new.sizes[i] * (old.owners > i))[old.owners != i]
            own = places[old.spans[i], None] - new.offsets[i]
            new.block(pairs, i)[own, others] = old.block(counts.pairs, i)
        return Tally(replace(counts, layout=new, singles=singles, pairs=pairs))

    def singles(self) -> Floats:
        """The table of single values, without the gaps."""
        return np.delete(self.with_gaps.singles, self.with_gaps.layout.offsets[:-1], axis=0)

    def known_weights(self) -> Floats:
        """For each attribute, the weight of the rows that have no gap in it."""
        return layout_of(self.with_gaps.layout.sizes - 1).totals(self.singles()).sum(axis=1)

    def value_weights(self, attribute: int) -> Floats:
        """The weight seen so far on each declared value of an attribute."""
        return self.with_gaps.single(attribute)[1:].sum(axis=1)

    def counts(self, fill: Codes) -> Counts:
        """The counts with each gap moved to its ``fill`` value, or left out where that is GAP."""
        wide = self.with_gaps
        layout = layout_of(wide.layout.sizes - 1)
        everyone = np.arange(len(layout))

        def settled(table: Floats, attributes: np.ndarray) -> Floats:
            """Settle the first axis, which runs over the values of ``attributes``."""
            sizes = wide.layout.sizes[attributes]
            gaps = np.cumsum(sizes) - sizes
            table = table.copy()
            table[gaps + 1 + fill[attributes]] += table[gaps]
            return np.delete(table, gaps, axis=0)

        pairs = np.empty((layout.pair_cells if wide.pairs.size else 0, len(wide.classes)))
        for i in range(len(layout) if pairs.size else 0):
            block = settled(wide.layout.block(wide.pairs, i), everyone[i : i + 1])
            block = settled(block.swapaxes(0, 1), np.delete(everyone, i))
            layout.block(pairs, i)[:] = block.swapaxes(0, 1)
        complete = not wide.singles[wide.layout.offsets[:-1][fill == GAP]].any()
        singles = settled(wide.singles, everyone)
        return Counts(layout, wide.classes, singles, pairs, complete, wide.whole)
