"""The rows that the coefficients are fitted on."""

from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.arrays import Floats
from weka_hnb.counts.rows import Rows


@dataclass(frozen=True, eq=False)
class Draw:
    rows: Rows
    own: Floats  # what leaving each row out takes off the counts: one unit, or all it weighs
    rates: Floats  # the share of each class's weight that the sample stands for


def draw_sample(rows: Rows, most: int) -> Draw:
    """All the distinct rows, or at most ``most`` of them. The largest classes are thinned first."""
    rows = rows.distinct()
    own, rates = np.minimum(rows.weights, 1), np.ones(rows.n_classes)
    if len(rows) <= most:
        return Draw(rows, own, rates)
    by_class = np.bincount(rows.classes, rows.weights, rows.n_classes).astype(np.float64)
    # A draw weighs no more than one row, or the penalty would take it for many observations.
    step = min(1.0, by_class.sum() / most)
    ceiling = _ceiling(by_class, most * step)
    rates = ceiling / np.maximum(by_class, ceiling)
    ends = np.cumsum(rows.weights * rates[rows.classes])
    drawn, times = np.unique(ends.searchsorted((np.arange(most) + 0.5) * step), return_counts=True)
    return Draw(replace(rows.take(drawn), weights=times * step), own[drawn], rates)


def _ceiling(amounts: Floats, total: float) -> float:
    """The level at which ``amounts``, each cut off there, add up to ``total``."""
    rising = np.sort(amounts)
    left = total - (np.cumsum(rising) - rising)
    return float((left / np.arange(len(rising), 0, -1)).max())
