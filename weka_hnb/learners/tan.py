"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import given_class, log_prior
from weka_hnb.counts.information import mutual_information
from weka_hnb.forms import Form, Lookups, Product
from weka_hnb.forms.fitted import Structure
from weka_hnb.kernels.compiled import Kernel
from weka_hnb.learners.learner import CountLearner

_FRIEDMAN_STRENGTH = 5.0
_TIED_INFORMATION = 1e-12


@dataclass(frozen=True, kw_only=True)
class TAN(CountLearner):
    name = "tan"
    uses_pairs = True

    smoothing: Literal["laplace", "friedman"] = "laplace"

    def learn_counts(self, counts: Counts) -> tuple[Form, Structure]:
        layout = counts.layout
        tree = _spanning_tree(mutual_information(counts))
        pseudo = np.ones((layout.values, 1))
        if self.smoothing == "friedman":
            pseudo += counts.singles.sum(axis=1, keepdims=True)
            pseudo *= _FRIEDMAN_STRENGTH / layout.totals(pseudo)[layout.owners]
        cells = (layout.sizes + 1) * np.where(tree < 0, 1, layout.sizes[tree] + 1)
        tables = np.ones((cells.sum(), len(counts.classes)))
        alone = given_class(counts)
        _fill_tables(tables, tree, counts.pairs, alone, pseudo[:, 0], layout.offsets, layout.starts)
        lookups = Lookups(layout.sizes, tree[:, None], np.log(tables))
        return Product(log_prior(counts), (lookups,)), {"parents": lookups.parents}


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
                if gain > _TIED_INFORMATION or (gain >= -_TIED_INFORMATION and newest < parents[j]):
                    strongest[j], parents[j] = information[newest, j], newest
                if best < 0 or strongest[j] > strongest[best] + _TIED_INFORMATION:
                    best = j
        newest = best
    return parents


@Kernel
def _fill_tables(
    tables: Floats,
    tree: Ints,
    pairs: Floats,
    alone: Floats,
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
            for c in range(alone.shape[1]):
                total = 0.0
                for a in range(size):
                    tables[row + a, c] = pairs[column + a * width, c] + pseudo[offsets[i] + a]
                    total += tables[row + a, c]
                for a in range(size):
                    tables[row + a, c] /= total
            row += size + 1
        for a in range(size):
            for c in range(alone.shape[1]):
                tables[row + a, c] = alone[offsets[i] + a, c]
        row += size + 1
