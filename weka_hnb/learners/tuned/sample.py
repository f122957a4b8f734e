"""The rows that the coefficients are fitted on."""

from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.arrays import Floats
from weka_hnb.counts.rows import Rows

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Rows
    own: Floats  # what leaving each row out takes off the counts: one unit, or all it weighs
    rates: Floats  # the share of each class's weight that the sample stands for


def draw_sample(rows: Rows, most: int) -> Sample:
    """All the distinct rows, or at most ``most`` of them. The largest classes are thinned first."""
    rows = _distinct(rows)
    own, rates = np.minimum(rows.weights, 1), np.ones(rows.n_classes)
    if len(rows) <= most:
        return Sample(rows, own, rates)
    by_class = np.bincount(rows.classes, rows.weights, rows.n_classes).astype(np.float64)
    # A draw weighs no more than one row, or the penalty would take it for many observations.
    step = min(1.0, by_class.sum() / most)
    ceiling = _ceiling(by_class, most * step)
    rates = ceiling / np.maximum(by_class, ceiling)
    ends = np.cumsum(rows.weights * rates[rows.classes])
    drawn, times = np.unique(ends.searchsorted((np.arange(most) + 0.5) * step), return_counts=True)
    return Sample(replace(rows.take(drawn), weights=times * step), own[drawn], rates)


def _distinct(rows: Rows) -> Rows:
    """Equal rows merged, in order of class and then of a hash of their values.

    So neither the order of the rows, nor writing a weight as repeats, reaches the optimiser.
    """
    keys = np.zeros(len(rows), np.uint64)
    for column in (rows.classes, *rows.codes.T):
        keys += (column.astype(np.int64) + 2).view(np.uint64)
        keys *= _MIXER
        keys ^= keys >> np.uint64(32)
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    weights = np.bincount(group, rows.weights, len(first)).astype(np.float64)
    kept = np.flatnonzero(weights)
    kept = kept[np.argsort(rows.classes[first[kept]], kind="stable")]
    return replace(rows.take(first[kept]), weights=weights[kept])


def _ceiling(amounts: Floats, total: float) -> float:
    """The level at which ``amounts``, each cut off there, add up to ``total``."""
    rising = np.sort(amounts)
    left = total - (np.cumsum(rising) - rising)
    return float((left / np.arange(len(rising), 0, -1)).max())
