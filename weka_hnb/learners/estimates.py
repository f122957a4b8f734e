"""Smoothed probabilities from counts."""

import numpy as np

from weka_hnb.learners.arrays import Floats, Ints
from weka_hnb.learners.compiled import Kernel
from weka_hnb.learners.counts import Counts


def log_prior(counts: Counts, pseudo: float = 1.0) -> Floats:
    """ln P(c), with ``pseudo`` added to the count of each class."""
    smoothed = counts.classes + pseudo
    return np.log(smoothed / smoothed.sum())


def given_class(counts: Counts, pseudo: Floats | None = None) -> Floats:
    """P(a_i | c), with ``pseudo[i]`` added to each count. The default, 1, is Laplace's."""
    layout = counts.layout
    smoothed = counts.singles + (1.0 if pseudo is None else pseudo[layout.owners, None])
    return smoothed / layout.totals(smoothed)[layout.owners]


def given_parent(counts: Counts, weights: Floats, pseudo: Floats | None = None) -> Floats:
    """The table of pairs that holds ``weights[i, j]`` P(a_i | a_j, c) in the block of i."""
    layout = counts.layout
    table = np.empty_like(counts.pairs)
    _given_parent(
        table.ravel(),
        counts.pairs.ravel(),
        counts.margins.reshape(len(counts.margins), counts.singles.size),
        weights,
        np.ones(len(layout)) if pseudo is None else pseudo,
        layout.offsets,
        layout.starts,
        len(counts.classes),
    )
    return table


@Kernel
def _given_parent(
    table: Floats,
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
                shift = size * k if j > i else 0
                weight = weights[i, j]
                for cell in range(offsets[j] * k, offsets[j + 1] * k):
                    scales[np.uint64(cell - shift)] = weight / (
                        margin[np.uint64(cell)] + added * size
                    )
        for a in range(size):
            row = starts[i] * k + a * width
            for cell in range(width):
                table[np.uint64(row + cell)] = (pairs[np.uint64(row + cell)] + added) * scales[cell]
