"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.extend import Frequencies, FromCounts, Tables
from weka_hnb.learners.estimates import TIED_INFORMATION

_FRIEDMAN_STRENGTH = 5.0


@dataclass(frozen=True, kw_only=True)
class TANLearner(FromCounts):
    name = "tan"

    smoothing: Literal["laplace", "friedman"] = "laplace"

    def tables(self, counts: Frequencies) -> Tables:
        tree = _spanning_tree(counts.information())
        if self.smoothing == "laplace":
            return Tables(counts.prior(), counts.given_parent(tree))
        pseudo = [_friedman(counts.single(i)) if j >= 0 else 1 for i, j in enumerate(tree.tolist())]
        return Tables(counts.prior(), counts.given_parent(tree, pseudo))


def _friedman(single: Floats) -> Floats:
    """Five rows' worth of Laplace's P(a), to add to each count."""
    overall = single.sum(axis=1) + 1
    return overall * (_FRIEDMAN_STRENGTH / overall.sum())


@Kernel
def _spanning_tree(information: Floats) -> Ints:
    """Each attribute's parent, by Prim's method from the first. Ties go to earlier attributes."""
    m = len(information)
    parents = np.full(m, -1, np.int64)
    strongest = np.full(m, -1.0)
    outside = np.ones(m, np.bool_)
    newest = 0
    for _ in range(m - 1):
        outside[newest] = False
        best = -1
        for j in range(m):
            if outside[j]:
                gain = information[newest, j] - strongest[j]
                if gain > TIED_INFORMATION or (gain >= -TIED_INFORMATION and newest < parents[j]):
                    strongest[j], parents[j] = information[newest, j], newest
                if best < 0 or strongest[j] > strongest[best] + TIED_INFORMATION:
                    best = j
        newest = best
    return parents
