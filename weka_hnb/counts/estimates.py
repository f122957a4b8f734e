"""Smoothed probabilities from counts."""

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.kernels.compiled import Kernel


def log_prior(counts: Counts, pseudo: float = 1.0) -> Floats:
    """ln P(c), with ``pseudo`` added to the count of each class."""
    smoothed = counts.classes + pseudo
    return np.log(smoothed / smoothed.sum())


def given_class(counts: Counts, pseudo: Floats | None = None) -> Floats:
    """P(a_i | c), with ``pseudo[i]`` added to each count. The default, 1, is Laplace's."""
    layout = counts.layout
    smoothed = counts.singles + (1.0 if pseudo is None else pseudo[layout.owners, None])
    return smoothed / layout.totals(smoothed)[layout.owners]


def overwrite_with_conditionals(
    counts: Counts, weights: Floats, pseudo: Floats | None = None
) -> Floats:
    """Turn ``counts.pairs`` into the table with ``weights[i, j]`` P(a_i | a_j, c) in i's block.

    Writing over the counts halves the memory that a fit needs.
    """
    layout = counts.layout
    _given_parent(
        counts.pairs.ravel(),
        counts.margins.reshape(len(counts.margins), counts.singles.size),
        weights,
        np.ones(len(layout)) if pseudo is None else pseudo,
        layout.offsets,
        layout.starts,
        len(counts.classes),
    )
    return counts.pairs


@Kernel
def _given_parent(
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
