"""The k-dependence Bayesian classifier.

M. Sahami (1996). Learning limited dependence Bayesian classifiers. Second International Conference
on Knowledge Discovery and Data Mining.
"""

from dataclasses import dataclass, field

import numpy as np

from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.extend import Frequencies, FromRows, Tables
from weka_hnb.learners.estimates import TIED_INFORMATION, Smoothing, pseudo_count


@dataclass(frozen=True, kw_only=True)
class KDBLearner(FromRows):
    """An attribute's parents are the k that it depends on most, among those of more relevance."""

    name = "kdb"

    k: int = field(default=2, metadata={"least": 0})
    smoothing: Smoothing = field(default="laplace", metadata={"added": True})

    def tables(self, counts: Frequencies, codes: Codes, classes: Ints, weights: Floats) -> Tables:
        return self.tables_with(counts, self.network(counts)[1])

    def network(self, counts: Frequencies) -> tuple[list[int], Ints]:
        """The attributes by relevance, and each one's parents, strongest first and then -1."""
        m, information = len(counts.sizes), counts.information()
        order = _strongest(counts.class_information(), m)
        parents = np.full((m, max(0, min(self.k, m - 1))), -1, np.int64)
        offered = np.zeros(m, np.bool_)
        for rank, child in enumerate(order):
            chosen = _strongest(np.where(offered, information[child], -np.inf), min(self.k, rank))
            parents[child, : len(chosen)] = chosen
            offered[child] = True
        return order, parents

    def tables_with(self, counts: Frequencies, parents: Ints, weights: Floats | int = 1) -> Tables:
        if (needed := megabytes(counts, parents).sum()) > self.max_table_mb:
            raise InputError(
                f"{self.name} would need {needed:,.0f} MB for its tables at k={self.k}, past the "
                f"limit of {self.max_table_mb:g}; lower k, or raise max_table_mb"
            )
        prior = counts.prior(pseudo_count(self.smoothing, len(counts.classes)))
        given = counts.given_parents(parents, pseudo_count(self.smoothing, counts.sizes))
        return Tables(prior, given, weights=weights)


def megabytes(counts: Frequencies, parents: Ints) -> Floats:
    """Of each attribute's table, which has a place for a gap on every axis."""
    places = np.append(counts.sizes + 1.0, 1)  # -1 selects the last
    return places[:-1] * places[parents].prod(axis=1) * len(counts.classes) * 8 / 2**20


def _strongest(information: Floats, count: int) -> list[int]:
    """The places of the largest entries, largest first. Ties go to earlier attributes."""
    left, chosen = information.copy(), []
    for _ in range(count):
        chosen.append(int(np.argmax(left >= left.max() - TIED_INFORMATION)))
        left[chosen[-1]] = -np.inf
    return chosen
