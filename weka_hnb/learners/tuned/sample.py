"""The rows that the exponents are fitted on."""

from dataclasses import replace

import numpy as np

from weka_hnb.learners.rows import Rows

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def tuning_rows(rows: Rows, most: int) -> Rows:
    """At most ``most`` distinct rows, which stand for all the rows and for all their weight.

    Equal rows are merged and the rest sorted by content, so that neither the order of the rows
    nor writing a weight as repeats can change what the optimiser sees.
    """
    keys = np.zeros(len(rows), np.uint64)
    for column in (*rows.codes.T, rows.classes):
        keys += (column + 2).astype(np.uint64)
        keys *= _MIXER
        keys ^= keys >> np.uint64(32)
    _, first, distinct = np.unique(keys, return_index=True, return_inverse=True)
    weights = np.bincount(distinct, rows.weights, len(first)).astype(np.float64)
    if len(first) > most:
        step = weights.sum() / most
        drawn = np.searchsorted(np.cumsum(weights), (np.arange(most) + 0.5) * step)
        weights = np.bincount(drawn, minlength=len(first)) * step
    kept = weights > 0
    return replace(rows.take(first[kept]), weights=weights[kept])
