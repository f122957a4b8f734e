"""Rows as codes, which learners take, and where each code stands in the flat tables."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb.core.arrays import GAP, MOST_VALUES, Codes, Floats, Ints
from weka_hnb.table.limits import check_weights

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Layout:
    """Tables of single values have the shape (values, classes), attribute after attribute.

    Tables of pairs have the shape (pair_cells, classes). Each attribute owns a block with a row
    for each of its own values and a column for each value of every other attribute.
    """

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        self.offsets = np.append(0, np.cumsum(sizes))
        self.spans = [slice(*ends) for ends in pairwise(self.offsets.tolist())]
        self.values = int(self.offsets[-1])
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        # Each value's place in a table that follows every attribute's values with one for a gap.
        self.after_gaps = np.arange(self.values) + self.owners
        self.starts = np.append(0, np.cumsum(sizes * (self.values - sizes)))
        self.pair_cells = int(self.starts[-1])

    def __len__(self) -> int:
        return len(self.sizes)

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
    return _shared_layout(*sizes.tolist())


@lru_cache(maxsize=64)
def _shared_layout(*sizes: int) -> Layout:
    return Layout(np.array(sizes, np.int64))


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded rows. Build them with ``Rows.of``, since kernels trust what it has checked."""

    codes: Codes  # stored by column
    classes: Ints
    weights: Floats
    sizes: Ints  # the number of declared values of each attribute
    n_classes: int

    @classmethod
    def of(
        cls,
        codes: ArrayLike,
        classes: ArrayLike,
        sizes: ArrayLike,
        n_classes: int,
        weights: ArrayLike | None = None,
    ) -> "Rows":
        sizes = np.array(sizes, np.int64)
        classes = np.array(classes, np.int64)
        weights = np.ones(len(classes)) if weights is None else np.array(weights, np.float64)
        codes = checked_codes(codes, sizes)
        if not len(codes) == len(classes) == len(weights):
            raise ValueError("codes, classes and weights must have one entry for each row")
        if len(classes) and not 0 <= classes.min() <= classes.max() < n_classes:
            raise ValueError(f"classes must lie between 0 and {n_classes - 1}")
        check_weights(weights, lambda _: "the weight of a row")
        return cls(codes, classes, weights, sizes, n_classes)

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.codes.min(initial=0) == GAP)

    @cached_property
    def has_whole_weights(self) -> bool:
        return bool((self.weights == np.floor(self.weights)).all() and self.weights.sum() < 2**53)

    def take(self, rows: Ints) -> "Rows":
        codes = self.codes.T.take(rows, axis=1).T
        return Rows(codes, self.classes[rows], self.weights[rows], self.sizes, self.n_classes)

    def distinct(self) -> "Rows":
        """Equal rows merged, in order of class and then of a hash of their values.

        So neither the order of the rows, nor writing a weight as repeats, reaches an optimiser.
        """
        keys = self.keys()
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(group, self.weights).astype(np.float64)
        kept = np.flatnonzero(weights)
        kept = kept[np.argsort(self.classes[first[kept]], kind="stable")]
        return replace(self.take(first[kept]), weights=weights[kept])

    def keys(self) -> NDArray[np.uint64]:
        """Equal for equal rows."""
        return hashed_rows((self.classes, *self.codes.T), len(self))

    def patterns(self) -> Ints:
        """Numbers from 0 up, equal for rows with equal codes, whatever their classes."""
        return np.unique(hashed_rows(self.codes.T, len(self)), return_inverse=True)[1]

    def filled(self, fill: Codes) -> "Rows":
        return replace(self, codes=fill_gaps(self.codes, fill)) if self.has_gaps else self


def hashed_rows(columns: Iterable[NDArray[Any]], rows: int) -> NDArray[np.uint64]:
    keys = np.zeros(rows, np.uint64)
    for column in columns:
        keys += (column.astype(np.int64) + 2).view(np.uint64)
        keys *= _MIXER
        keys ^= keys >> np.uint64(32)
    return keys


def checked_codes(codes: ArrayLike, sizes: Ints) -> Codes:
    """``codes`` stored by column, once each is known to be a gap or a declared value."""
    codes = np.asarray(codes)
    if codes.ndim != 2 or codes.shape[1] != len(sizes):
        raise ValueError(f"codes must have the shape (rows, {len(sizes)})")
    if codes.size:
        if sizes.min() < 1 or sizes.max() >= MOST_VALUES:
            raise ValueError(f"an attribute must have from 1 to {MOST_VALUES - 1} values")
        if codes.min() < GAP or (codes.max(axis=0) >= sizes).any():
            raise ValueError("a code lies outside its attribute's declared values")
    return np.require(codes, np.int16, ["F_CONTIGUOUS", "WRITEABLE"])


def fill_gaps(codes: Codes, fill: Codes) -> Codes:
    return np.asfortranarray(np.where(codes == GAP, fill, codes))
