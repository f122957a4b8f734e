"""Selective KDB.

A. M. Martinez, G. I. Webb, S. Chen and N. A. Zaidi (2016). Scalable learning of Bayesian network
classifiers. Journal of Machine Learning Research 17(44), 1-35.
"""

from dataclasses import dataclass, field

import numpy as np

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints, probabilities
from weka_hnb.extend import Frequencies, Tables
from weka_hnb.learners.estimates import Smoothing, pseudo_count
from weka_hnb.learners.kdb import KDBLearner, megabytes
from weka_hnb.table.codes import hashed_rows


@dataclass(frozen=True, kw_only=True)
class SKDBLearner(KDBLearner):
    """KDB on its first n attributes and with at most k parents. Leave-one-out chooses both."""

    name = "skdb"

    k: int = field(default=5, metadata={"least": 0})  # the largest to try
    smoothing: Smoothing = "m-estimate"

    def tables(self, counts: Frequencies, codes: Codes, classes: Ints, weights: Floats) -> Tables:
        order, parents = self.network(counts)
        codes, classes, weights = counts.distinct_rows()
        if not codes.size:
            return self.tables_with(counts, parents[:, :0])
        n_classes = len(counts.classes)
        is_actual = np.eye(n_classes, dtype=np.bool_)[classes]
        own = is_actual * np.minimum(weights, 1)[:, None]  # one row, even of many equal ones
        log_prior = np.log(counts.classes - own + pseudo_count(self.smoothing, n_classes))

        room = self.max_table_mb - megabytes(counts, parents[:, :0]).sum()
        errors = np.full((len(order), parents.shape[1] + 1), np.inf)  # by n - 1 and by k
        for k in range(errors.shape[1]):
            scores = log_prior
            needed = megabytes(counts, parents[:, :k])[order].cumsum()
            for place, i in enumerate(order[: np.count_nonzero(needed <= room)]):
                size, family = counts.sizes[i], parents[i, : min(k, place)]
                joint, total = np.maximum(
                    _alike(codes, classes, weights, n_classes, i, family) - own, 0
                )
                added = pseudo_count(self.smoothing, size)
                left_out = (joint + added) / (total + added * size)
                scores = scores + np.log(left_out) * (codes[:, [i]] != GAP)
                misses = 1 - probabilities(scores)[is_actual]
                errors[place, k] = np.average(misses**2, weights=weights)

        last, k = np.argwhere(errors <= errors.min() + 1e-12)[0]  # a tie goes to the smaller
        is_kept = np.isin(np.arange(len(order)), order[: last + 1])
        return self.tables_with(
            counts, np.where(is_kept[:, None], parents[:, :k], -1), is_kept.astype(np.float64)
        )


def _alike(
    codes: Codes, classes: Ints, weights: Floats, n_classes: int, i: int, parents: Ints
) -> Floats:
    """For each row, the weight in each class of the rows with its known parents' values.

    First come those that also have its value of attribute i, and then those that have any.
    """
    found = np.zeros((2, len(codes), n_classes))
    weights = weights * (codes[:, i] != GAP)
    patterns = hashed_rows(codes.T[parents] == GAP, len(codes))
    for first in np.unique(patterns, return_index=True)[1]:
        known, rows = parents[codes[first, parents] != GAP], patterns == patterns[first]
        for table, columns in zip(found, ([*known, i], known), strict=True):
            groups = np.unique(hashed_rows(codes.T[columns], len(codes)), return_inverse=True)[1]
            by_group = np.bincount(
                groups * n_classes + classes, weights, (groups.max() + 1) * n_classes
            )
            table[rows] = by_group.reshape(-1, n_classes)[groups[rows]]
    return found
