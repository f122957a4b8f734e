"""Counts gathered piece by piece: for partial_fit, large files and clusters."""

from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.arrays import Codes, Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.layout import layout_of
from weka_hnb.counts.rows import Rows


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

    def widened(self, sizes: Ints) -> "Tally":
        """The same counts, with room for more values at the end of each attribute."""
        counts = self.with_gaps
        old, new = counts.layout, layout_of(sizes + 1)
        if old.values == new.values:
            return self
        places = np.arange(old.values) + (new.offsets - old.offsets)[old.owners]
        singles = np.zeros((new.values, len(counts.classes)))
        singles[places] = counts.singles
        pairs = np.zeros((new.pair_cells if counts.pairs.size else 0, len(counts.classes)))
        for i in range(len(old) if pairs.size else 0):
            others = (places - new.sizes[i] * (old.owners > i))[old.owners != i]
            new.block(pairs, i)[: old.sizes[i], others] = old.block(counts.pairs, i)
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

    def counts(self, fill: Codes | None) -> Counts:
        """The counts with each gap moved to its ``fill`` value, or else left out."""
        wide = self.with_gaps
        layout = layout_of(wide.layout.sizes - 1)
        everyone = np.arange(len(layout))

        def settled(table: Floats, attributes: np.ndarray) -> Floats:
            """Settle the first axis, which runs over the values of ``attributes``."""
            sizes = wide.layout.sizes[attributes]
            gaps = np.cumsum(sizes) - sizes
            if fill is not None:
                table = table.copy()
                table[gaps + 1 + fill[attributes]] += table[gaps]
            return np.delete(table, gaps, axis=0)

        pairs = np.empty((layout.pair_cells if wide.pairs.size else 0, len(wide.classes)))
        for i in range(len(layout) if pairs.size else 0):
            block = settled(wide.layout.block(wide.pairs, i), everyone[i : i + 1])
            block = settled(block.swapaxes(0, 1), np.delete(everyone, i))
            layout.block(pairs, i)[:] = block.swapaxes(0, 1)
        complete = fill is not None or not wide.singles[wide.layout.offsets[:-1]].any()
        singles = settled(wide.singles, everyone)
        return Counts(layout, wide.classes, singles, pairs, complete, wide.whole)
