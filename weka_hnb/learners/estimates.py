"""What is estimated from counts: smoothed probabilities, and mutual information."""

from functools import cache
from typing import Any, Literal

import numpy as np

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.counts import Counts
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import Layout, Rows, layout_of

# Independent attributes come out within rounding of zero, on either side.
ROUNDING = 1e-13
TIED_INFORMATION = 1e-12
_TABULATED = 1 << 16
_TINY = np.finfo(np.float64).tiny

Smoothing = Literal["laplace", "m-estimate"]


def pseudo_count(smoothing: Smoothing, outcomes: Any) -> Any:
    """What is added to each count: 1, or 1 shared among the outcomes (the m-estimate at m = 1)."""
    return 1.0 if smoothing == "laplace" else 1 / outcomes


def prior(counts: Counts, pseudo: float = 1.0) -> Floats:
    """P(c), with ``pseudo`` added to the count of each class."""
    smoothed = counts.classes + pseudo
    return smoothed / smoothed.sum()


def log_prior(counts: Counts, pseudo: float = 1.0) -> Floats:
    return np.log(prior(counts, pseudo))


def given_class(counts: Counts, pseudo: float | Floats = 1.0) -> Floats:
    """P(a_i | c), with ``pseudo``, or ``pseudo[i]``, added to each count. 1 is Laplace's."""
    layout = counts.layout
    smoothed = counts.singles + _by_value(counts, pseudo)
    return smoothed / layout.totals(smoothed)[layout.owners]


def naive_lookups(counts: Counts, pseudo: float | Floats = 1.0) -> Lookups:
    return Lookups.without_parents(counts.layout, np.log(given_class(counts, pseudo)))


def naive_product(
    counts: Counts, for_classes: float = 1.0, pseudo: float | Floats = 1.0
) -> Product:
    return Product(log_prior(counts, for_classes), (naive_lookups(counts, pseudo),))


def given_parents(rows: Rows, parents: Ints, pseudo: Floats) -> Lookups:
    """P(a_i | parents, c), counted from the rows. Each attribute has a pseudo."""
    extents = Lookups(rows.sizes, parents, np.empty(0)).extents
    tables = np.zeros((extents.sum(), rows.n_classes))
    arrays = rows.codes.T, rows.classes, rows.weights
    _count_families(tables, extents, parents, *arrays, rows.sizes)
    _normalise(tables, extents, rows.sizes, pseudo)
    return Lookups(rows.sizes, parents, tables)


def given_parent(counts: Counts, parents: Ints, pseudo: Floats) -> Lookups:
    """The same from the counts, for at most one parent each. Each value has a pseudo.

    A gap in the parent selects Laplace's P(a_i | c).
    """
    layout = counts.layout
    extents = Lookups(layout.sizes, parents, np.empty(0)).extents
    tables = np.zeros((extents.sum(), len(counts.classes)))
    arrays = counts.singles, counts.pairs, pseudo
    _copy_counts(tables, parents[:, 0], *arrays, layout.offsets, layout.starts)
    _normalise(tables, extents, layout.sizes, np.zeros(len(layout)))
    return Lookups(layout.sizes, parents, tables)


@Kernel
def _count_families(
    tables: Floats,
    extents: Ints,
    parents: Ints,
    columns: Codes,
    classes: Ints,
    weights: Floats,
    sizes: Ints,
) -> None:
    cells, ends = np.empty(len(classes), np.int64), extents.cumsum()
    for i in range(len(sizes)):
        table = tables[ends[i] - extents[i] : ends[i]]
        family = np.append(parents[i][parents[i] >= 0], i)
        cells[:] = 0
        for j in family:
            for r in range(len(cells)):
                code = columns[j, r]
                cells[r] = cells[r] * (sizes[j] + 1) + (code if code >= 0 else sizes[j])
        for r in range(len(cells)):
            table[np.uint64(cells[r]), np.uint64(classes[r])] += weights[r]
        # A gap in a parent selects the counts over all rows, whatever that parent holds.
        stride = (sizes[i] + 1) * tables.shape[1]
        for j in family[-2::-1]:
            for block in table.reshape(-1, sizes[j] + 1, stride):
                for value in range(sizes[j]):
                    for cell in range(stride):
                        block[-1, cell] += block[value, cell]
            stride *= sizes[j] + 1


@Kernel
def _copy_counts(
    tables: Floats,
    tree: Ints,
    singles: Floats,
    pairs: Floats,
    pseudo: Floats,
    offsets: Ints,
    starts: Ints,
) -> None:
    """Those with each value of the parent, and then those alone, each with what is added."""
    row = 0
    for i, j in enumerate(tree):
        size = offsets[i + 1] - offsets[i]
        for value in range(offsets[j], offsets[j + 1] if j >= 0 else 0):
            for a in range(size):
                cell = starts[i] + a * (offsets[-1] - size) + value - size * (j > i)
                for c in range(tables.shape[1]):
                    tables[row + a, c] = pairs[cell, c] + pseudo[offsets[i] + a]
            row += size + 1
        for value in range(offsets[i], offsets[i + 1]):
            for c in range(tables.shape[1]):
                tables[row, c] = singles[value, c] + (pseudo[value] if j < 0 else 1.0)
            row += 1
        row += 1


@Kernel
def _normalise(tables: Floats, extents: Ints, sizes: Ints, pseudo: Floats) -> None:
    """Counts into probabilities of each attribute's values, and 1 for a gap in it."""
    for i, end in enumerate(extents.cumsum()):
        for block in tables[end - extents[i] : end].reshape(-1, sizes[i] + 1, tables.shape[1]):
            for c in range(tables.shape[1]):
                total = 0.0
                for value in range(sizes[i]):
                    total += block[value, c] + pseudo[i]
                for value in range(sizes[i]):
                    block[value, c] = (block[value, c] + pseudo[i]) / total
                block[-1, c] = 1


def overwrite_with_conditionals(
    counts: Counts, weights: Floats, pseudo: float | Floats = 1.0
) -> Floats:
    """Turn ``counts.pairs`` into the table with ``weights[i, j]`` P(a_i | a_j, c) in i's block.

    ``pseudo`` is one number, one for each attribute, or a table of single values. Writing over the
    counts halves the memory that a fit needs.
    """
    layout, added = counts.layout, np.broadcast_to(_by_value(counts, pseudo), counts.singles.shape)
    for i in range(len(layout)):
        block = layout.block(counts.pairs, i)
        block += added[layout.spans[i], None]
        block *= weights[i, layout.owners[layout.owners != i], None] / block.sum(axis=0)
    return counts.pairs


def _by_value(counts: Counts, pseudo: Any) -> Any:
    return pseudo[counts.layout.owners, None] if np.ndim(pseudo) == 1 else pseudo


def indicators(codes: Codes, sizes: Ints) -> Any:
    """A sparse matrix with a row for each row of codes, and a 1 for each value that it has."""
    from scipy.sparse import csr_array

    is_known, layout = codes != GAP, layout_of(sizes)
    values, ends = (codes + layout.offsets[:-1])[is_known], is_known.sum(axis=1).cumsum()
    return csr_array(
        (np.ones(len(values)), values, np.append(0, ends)), (len(codes), layout.values)
    )


def class_information(counts: Counts) -> Floats:
    """I(A_i; C) in nats, over the rows where attribute i is known."""
    layout, joint = counts.layout, counts.singles
    by_class = layout.totals(joint)
    total = by_class.sum(axis=1)
    within = layout.totals(n_log_n(joint).sum(axis=1) - n_log_n(joint.sum(axis=1)))
    return (within - n_log_n(by_class).sum(axis=1) + n_log_n(total)) / np.where(total, total, 1)


def mutual_information(counts: Counts) -> Floats:
    """I(A_i; A_j | C) in nats, from unsmoothed frequencies. The diagonal is zero."""
    layout, joint = counts.layout, np.full((len(counts.layout),) * 2, -np.inf)
    is_tabulated = counts.whole and counts.classes.max() < _TABULATED
    table = n_log_n_table() if is_tabulated else np.empty(0)
    _sum_n_log_n(
        joint, counts.pairs.ravel(), layout.offsets, layout.starts, len(counts.classes), table
    )
    return information_of(joint, counts.margins, layout)


def information_of(joint: Floats, margins: Floats, layout: Layout) -> Floats:
    """With f(n) = n ln n: t I = sum f(n_abc) - sum f(n_ac) - sum f(n_bc) + sum f(n_c).

    ``joint`` holds the first sum above its diagonal, and -inf elsewhere. ``margins`` are as in
    ``Counts``. Both may have a further axis in front.
    """
    classes = np.add.reduceat(margins, layout.offsets[:-1], axis=-2)
    by_value = np.add.reduceat(n_log_n(margins).sum(axis=-1), layout.offsets[:-1], axis=-1)
    total = classes.sum(axis=-1)
    excess = joint - by_value - by_value.swapaxes(-1, -2) + n_log_n(classes).sum(axis=-1)
    upper = np.divide(excess, total, np.zeros(excess.shape), where=excess > ROUNDING * total)
    return upper + upper.swapaxes(-1, -2)


def weka_information(counts: Counts) -> Floats:
    """The same in bits, as Weka's HNB works it out: without the terms of rare combinations."""
    layout = counts.layout
    margins = np.broadcast_to(counts.margins, (len(layout), *counts.singles.shape))
    upper = np.zeros((len(layout), len(layout)))
    for i in range(len(layout)):
        with_later = layout.block(counts.pairs, i)[:, layout.offsets[i] :]
        a, b, c = np.nonzero(with_later)
        joint, b, classes = (
            with_later[a, b, c],
            b + layout.offsets[i + 1],
            layout.totals(margins[i]),
        )
        j = layout.owners[b]
        t = classes.sum(axis=1)[j]
        above = joint / t * (classes[j, c] / t)
        below = margins[i, b, c] / t * (margins[j, layout.offsets[i] + a, c] / t)
        kept = np.minimum(above, below) >= 1e-6
        upper[i] = np.bincount(
            j[kept], (joint / t)[kept] * np.log2(above[kept] / below[kept]), len(layout)
        )
    return np.maximum(upper + upper.T, 0)  # rounding can leave independent attributes below 0


def n_log_n(n: Floats) -> Floats:
    return n * np.log(np.maximum(n, _TINY))


@cache
def n_log_n_table() -> Floats:
    return n_log_n(np.arange(_TABULATED, dtype=np.float64))


@Kernel
def _sum_n_log_n(
    joint: Floats, pairs: Floats, offsets: Ints, starts: Ints, k: int, table: Floats
) -> None:
    """Over the counts of each attribute with each later one."""
    sums = np.empty(offsets[-1] * k)
    for i in range(len(joint)):
        size, first = offsets[i + 1] - offsets[i], offsets[i + 1] * k
        sums[first:] = 0.0
        for a in range(size):
            row = (starts[i] + a * (offsets[-1] - size) + offsets[i]) * k
            for cell in range(np.uint64(first), np.uint64(len(sums))):
                n = pairs[np.uint64(row) + cell - np.uint64(first)]
                if len(table):
                    sums[cell] += table[np.uint32(np.int32(n))]
                elif n > 0:
                    sums[cell] += n * np.log(n)
        for j in range(i + 1, len(joint)):
            total = 0.0
            for cell in range(np.uint64(offsets[j] * k), np.uint64(offsets[j + 1] * k)):
                total += sums[cell]
            joint[i, j] = total
