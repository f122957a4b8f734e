"""Smoothed probabilities from counts."""

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.kernels.compiled import Kernel


def prior(counts: Counts, pseudo: float = 1.0) -> Floats:
    """P(c), with ``pseudo`` added to the count of each class."""
    smoothed = counts.classes + pseudo
    return smoothed / smoothed.sum()


def log_prior(counts: Counts, pseudo: float = 1.0) -> Floats:
    return np.log(prior(counts, pseudo))


def given_class(counts: Counts, pseudo: float | Floats = 1.0) -> Floats:
    """P(a_i | c), with ``pseudo``, or ``pseudo[i]``, added to each count. 1 is Laplace's."""
    layout = counts.layout
    smoothed = counts.singles + (
        pseudo if isinstance(pseudo, float) else pseudo[layout.owners, None]
    )
    return smoothed / layout.totals(smoothed)[layout.owners]


def given_parent(counts: Counts, tree: Ints, pseudo: Floats) -> Floats:
    """P(a_i | a_j, c) for j = ``tree[i]``, as ``Lookups`` places them. Each value has a pseudo."""
    layout = counts.layout
    cells = (layout.sizes + 1) * np.where(tree < 0, 1, layout.sizes[tree] + 1)
    tables = np.ones((cells.sum(), len(counts.classes)))
    _fill_tables(tables, tree, counts.singles, counts.pairs, pseudo, layout.offsets, layout.starts)
    return tables


def overwrite_with_conditionals(
    counts: Counts, weights: Floats, pseudo: float | Floats = 1.0
) -> Floats:
    """Turn ``counts.pairs`` into the table with ``weights[i, j]`` P(a_i | a_j, c) in i's block.

    Writing over the counts halves the memory that a fit needs.
    """
    layout = counts.layout
    _given_each_other(
        counts.pairs.ravel(),
        counts.margins.reshape(len(counts.margins), counts.singles.size),
        weights,
        np.full(len(layout), pseudo),
        layout.offsets,
        layout.starts,
        len(counts.classes),
    )
    return counts.pairs


@Kernel
def _given_each_other(
    pairs: Floats,
    margins: Floats,
    weights: Floats,
    pseudo: Floats,
    offsets: Ints,
    starts: Ints,
    k: int,
) -> None:
    scales = np.empty(offsets[-1] * k)
    for i in range(len(offsets) - 1):
        size = offsets[i + 1] - offsets[i]
        width, added = (offsets[-1] - size) * k, pseudo[i]
        margin = margins[min(i, len(margins) - 1)]
        for j in range(len(offsets) - 1):
            if j != i:
                first = (offsets[j] - (size if j > i else 0)) * k
                for cell in range(first, first + (offsets[j + 1] - offsets[j]) * k):
                    scales[np.uint64(cell)] = weights[i, j]
        for cell in range(offsets[i] * k):
            scales[cell] /= margin[cell] + added * size
        for cell in range(offsets[i] * k, width):
            scales[np.uint64(cell)] /= margin[np.uint64(cell + size * k)] + added * size
        for a in range(size):
            row = pairs[starts[i] * k + a * width :]
            for cell in range(width):
                row[cell] = (row[cell] + added) * scales[cell]


@Kernel
def _fill_tables(
    tables: Floats,
    tree: Ints,
    singles: Floats,
    pairs: Floats,
    pseudo: Floats,
    offsets: Ints,
    starts: Ints,
) -> None:
    """P(a_i | parent, c) for each value of the parent, then P(a_i | c) for a gap in it."""
    row = 0
    for i in range(len(tree)):
        j, size = tree[i], offsets[i + 1] - offsets[i]
        width = offsets[-1] - size
        for value in range(offsets[j], offsets[j + 1] if j >= 0 else 0):
            column = starts[i] + value - (size if j > i else 0)
            for c in range(singles.shape[1]):
                total = 0.0
                for a in range(size):
                    tables[row + a, c] = pairs[column + a * width, c] + pseudo[offsets[i] + a]
                    total += tables[row + a, c]
                for a in range(size):
                    tables[row + a, c] /= total
            row += size + 1
        for c in range(singles.shape[1]):
            total = 0.0
            for a in range(size):
                value = offsets[i] + a
                tables[row + a, c] = singles[value, c] + (pseudo[value] if j < 0 else 1.0)
                total += tables[row + a, c]
            for a in range(size):
                tables[row + a, c] /= total
        row += size + 1
