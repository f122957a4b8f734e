"""Naive Bayes augmented with arcs between attributes: TAN, AODE and KDB."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.core.errors import InputError
from weka_hnb.extend import Frequencies, FromCounts, Tables
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import (
    class_information,
    log_prior,
    mutual_information,
    naive_product,
    overwrite_with_conditionals,
)
from weka_hnb.learners.learner import BayesLearner, CountLearner
from weka_hnb.scoring.fitted import Structure
from weka_hnb.scoring.shapes import Average, Form, Product
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import Rows

_FRIEDMAN_STRENGTH = 5.0
_TIED_INFORMATION = 1e-12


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
    overall = np.add.reduce(single, 1, initial=1.0)
    return overall * (_FRIEDMAN_STRENGTH / sum(overall.tolist()))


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


@dataclass(frozen=True, kw_only=True)
class AODELearner(CountLearner):
    name = "aode"
    uses_pairs = True

    # A value serves as a parent once it has this much weight.
    min_frequency: float = field(default=1, metadata={"least": 0})

    def learn_counts(self, counts: Counts) -> tuple[Form, Structure]:
        layout = counts.layout
        smoothed = counts.singles + 1
        joint = smoothed / layout.totals(smoothed).sum(axis=1)[layout.owners, None]
        joint[counts.singles.sum(axis=1) < self.min_frequency] = 0
        conditional = overwrite_with_conditionals(counts, np.ones((len(layout), len(layout))))
        return Average(layout.sizes, joint, conditional, naive_product(counts)), Structure()


@dataclass(frozen=True, kw_only=True)
class KDBLearner(BayesLearner):
    name = "kdb"
    uses_pairs = True

    # The most parents that an attribute has, besides the class.
    k: int = field(default=2, metadata={"least": 0})

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        parents = choose_parents(class_information(counts), mutual_information(counts), self.k)
        families = [[*chosen[chosen >= 0], child] for child, chosen in enumerate(parents)]
        self._check_tables(rows, families)
        tables = [_log_table(rows, family) for family in families]
        log_values = np.concatenate([np.empty((0, rows.n_classes)), *tables])
        lookups = Lookups(rows.sizes, parents, log_values)
        return Product(log_prior(counts), (lookups,)), Structure(parents=parents)

    def _check_tables(self, rows: Rows, families: list[list[int]]) -> None:
        # Python's integers, since a product of many sizes overflows numpy's.
        cells = sum(math.prod((rows.sizes[family] + 1).tolist()) for family in families)
        size = cells * rows.n_classes * 8
        if size > self.max_table_mb * 2**20:
            raise InputError(
                f"kdb would need {-(-size // 2**20):,} MB for its tables at k={self.k}, past the "
                f"limit of {self.max_table_mb:g}; lower k, or raise max_table_mb"
            )


def choose_parents(relevance: Floats, information: Floats, k: int) -> Ints:
    """For each attribute, the k that it depends on most among those of more relevance."""
    m = len(relevance)
    order = _strongest(relevance, m)
    parents = np.full((m, max(0, min(k, m - 1))), -1, np.int64)
    offered = np.zeros(m, np.bool_)
    for rank, child in enumerate(order):
        chosen = _strongest(np.where(offered, information[child], -np.inf), min(k, rank))
        parents[child, : len(chosen)] = chosen
        offered[child] = True
    return parents


def _strongest(information: Floats, count: int) -> list[int]:
    """The places of the largest entries, largest first. Ties go to earlier attributes."""
    left, chosen = information.copy(), []
    for _ in range(count):
        chosen.append(int(np.argmax(left >= left.max() - _TIED_INFORMATION)))
        left[chosen[-1]] = -np.inf
    return chosen


def _log_table(rows: Rows, family: list[int]) -> Floats:
    """ln P(child | parents, c) as ``Lookups`` holds it. The child comes last in its family."""
    cells = np.zeros(len(rows), np.int64)
    for member in family:
        column, size = rows.codes[:, member], rows.sizes[member]
        cells = cells * (size + 1) + np.where(column == GAP, size, column)
    shape = (*(rows.sizes[family] + 1).tolist(), rows.n_classes)
    flat = np.bincount(cells * rows.n_classes + rows.classes, rows.weights, math.prod(shape))
    table = flat.astype(np.float64, copy=False).reshape(shape)
    # A gap in a parent selects the counts over all rows, whatever that parent holds.
    for axis in range(len(family) - 1):
        by_parent = table.swapaxes(0, axis)
        by_parent[-1] = by_parent.sum(axis=0)
    known = table[..., :-1, :]
    known += 1
    known /= known.sum(axis=-2, keepdims=True)
    table[..., -1, :] = 1
    return np.log(table, out=table).reshape(-1, rows.n_classes)
