"""From a fit to tables that read as reasons: each says what it adds to a typical case."""

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.scoring.terms import Pairs
from weka_hnb.table.codes import Rows


def pair_weights(pairs: Pairs, rows: Rows) -> Floats:
    """The training weight of each class in each cell, laid out as the pairs' values."""
    weights, k = np.zeros_like(pairs.log_values), rows.n_classes
    groups = {
        i: pairs.groups_of(i).astype(np.int16)[rows.codes[:, i]] for i in np.unique(pairs.members)
    }
    for pair, (first, second) in enumerate(pairs.members):
        table = pairs.table(pair, weights)
        cells = (groups[first] * np.intp(table.shape[1]) + groups[second]) * k + rows.classes
        table[:] = np.bincount(cells, rows.weights, table.size).reshape(table.shape)
    return weights


def purify(pairs: Pairs, weights: Floats, singles: list[Floats]) -> None:
    """Move what each pair says about one of its columns alone into that column's table.

    No score changes, and a pair's mean becomes 0 in each group of either column.
    """
    for pair, (first, second) in enumerate(pairs.members):
        table, seen = pairs.table(pair), pairs.table(pair, weights).sum(axis=2)
        seen = seen / seen.sum()
        normal = np.block([[np.diag(seen.sum(axis=1)), seen], [seen.T, np.diag(seen.sum(axis=0))]])
        weighted = table * seen[..., None]
        sums = np.vstack((weighted.sum(axis=1), weighted.sum(axis=0)))
        by_first, by_second = np.split(np.linalg.lstsq(normal, sums, 1e-12)[0], [len(seen)])
        table -= by_first[:, None] + by_second
        singles[first] += by_first[pairs.groups_of(first)]
        singles[second] += by_second[pairs.groups_of(second)]


def centre(singles: list[Floats], weights: list[Floats], constant: Floats) -> None:
    """Move each table's mean over the training rows into the constant."""
    for table, seen in zip(singles, weights, strict=True):
        mean = np.average(table, axis=0, weights=seen)
        table -= mean
        constant += mean


def for_classes(table: Floats, classes: Ints, n_classes: int) -> Floats:
    """A fit's outputs as a term for each declared class. ``classes`` are those that it knew."""
    wide = np.zeros((*table.shape[:-1], n_classes))
    wide[..., classes] = table * [-0.5, 0.5] if len(classes) == 2 else table
    return wide
