"""Where each value, and each pair of values, stands in the flat tables."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from weka_hnb.arrays import Floats, Ints


class Layout:
    """Tables of single values have the shape (values, classes), attribute after attribute.

    Tables of pairs have the shape (pair_cells, classes). Each attribute owns a block with a row
    for each of its own values and a column for each value of every other attribute.
    """

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        self.offsets = np.concatenate(([0], np.cumsum(sizes))).astype(np.int64)
        self.spans = [slice(*ends) for ends in pairwise(self.offsets.tolist())]
        self.values = int(self.offsets[-1])
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        # Each value's place in a table that follows every attribute's values with one for a gap.
        self.after_gaps = np.arange(self.values) + self.owners
        block_cells = sizes * (self.values - sizes)
        self.starts = np.concatenate(([0], np.cumsum(block_cells))).astype(np.int64)
        self.pair_cells = int(self.starts[-1])

    def __len__(self) -> int:
        return len(self.sizes)

    def span(self, attribute: int) -> slice:
        return self.spans[attribute]

    def block(self, table: Floats, attribute: int) -> Floats:
        """A view of shape (own values, values of the others, classes)."""
        size = self.sizes[attribute]
        cells = table[self.starts[attribute] : self.starts[attribute + 1]]
        return cells.reshape(size, self.values - size, table.shape[1])

    def pair(self, table: Floats, attribute: int, other: int) -> Floats:
        """A view of shape (own values, values of ``other``, classes)."""
        first = self.offsets[other] - (self.sizes[attribute] if other > attribute else 0)
        return self.block(table, attribute)[:, first : first + self.sizes[other]]

    def totals(self, singles: Floats) -> Floats:
        """Each attribute's sum over its values, shape (attributes, classes)."""
        return np.add.reduceat(singles, self.offsets[:-1], axis=0)


def layout_of(sizes: Ints) -> Layout:
    return _shared_layout(np.asarray(sizes, np.int64).tobytes())


@lru_cache(maxsize=64)
def _shared_layout(sizes: bytes) -> Layout:
    return Layout(np.frombuffer(sizes, np.int64).copy())
