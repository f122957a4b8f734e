"""What is estimated from counts: smoothed probabilities, and mutual information."""

from functools import cache
from typing import Any, Literal

import numpy as np

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.counts import Counts
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import Rows, layout_of

# Independent attributes come out within rounding of zero, on either side.
ROUNDING = 1e-13
TIED_INFORMATION = 1e-12
_TABULATED = 1 << 16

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
    smoothed = counts.singles + (
        pseudo if isinstance(pseudo, float) else pseudo[layout.owners, None]
    )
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
    _count_families(
        tables, extents, parents, rows.codes.T, rows.classes, rows.weights, rows.sizes, pseudo
    )
    return Lookups(rows.sizes, parents, tables)


@Kernel
def _count_families(
    tables: Floats,
    extents: Ints,
    parents: Ints,
    columns: Codes,
    classes: Ints,
    weights: Floats,
    sizes: Ints,
    pseudo: Floats,
) -> None:
    cells, start, k = np.empty(len(classes), np.int64), 0, tables.shape[1]
    for i in range(len(sizes)):
        table, size = tables[start : start + extents[i]], sizes[i]
        start += extents[i]
        family = np.append(parents[i][parents[i] >= 0], i)
        cells[:] = 0
        for j in family:
            for r in range(len(cells)):
                code = columns[j, r]
                cells[r] = cells[r] * (sizes[j] + 1) + (code if code >= 0 else sizes[j])
        for r in range(len(cells)):
            table[np.uint64(cells[r]), np.uint64(classes[r])] += weights[r]
        # A gap in a parent selects the counts over all rows, whatever that parent holds.
        stride = (size + 1) * k
        for j in family[-2::-1]:
            for block in table.reshape(-1, sizes[j] + 1, stride):
                for value in range(sizes[j]):
                    for cell in range(stride):
                        block[sizes[j], cell] += block[value, cell]
            stride *= sizes[j] + 1
        for block in table.reshape(-1, size + 1, k):
            for c in range(k):
                total = 0.0
                for value in range(size):
                    block[value, c] += pseudo[i]
                    total += block[value, c]
                for value in range(size):
                    block[value, c] /= total
                block[size, c] = 1


def given_parent(counts: Counts, tree: Ints, pseudo: Floats) -> Floats:
    """P(a_i | a_j, c) for j = ``tree[i]``, as ``Lookups`` places them. Each value has a pseudo."""
    layout = counts.layout
    cells = (layout.sizes + 1) * np.where(tree < 0, 1, layout.sizes[tree] + 1)
    tables = np.ones((cells.sum(), len(counts.classes)))
    _fill_tables(tables, tree, counts.singles, counts.pairs, pseudo, layout.offsets, layout.starts)
    return tables


def overwrite_with_conditionals(
    counts: Counts, weights: Floats, pseudo: float | Floats = 1.0
) -> Floats:
    """Turn ``counts.pairs`` into the table with ``weights[i, j]`` P(a_i | a_j, c) in i's block.

    Writing over the counts halves the memory that a fit needs.
    """
    layout = counts.layout
    _given_each_other(
        counts.pairs.ravel(),
        counts.margins.reshape(len(counts.margins), counts.singles.size),
        weights,
        np.full(len(layout), pseudo),
        layout.offsets,
        layout.starts,
        len(counts.classes),
    )
    return counts.pairs


@Kernel
def _given_each_other(
    pairs: Floats,
    margins: Floats,
    weights: Floats,
    pseudo: Floats,
    offsets: Ints,
    starts: Ints,
    k: int,
) -> None:
    scales = np.empty(offsets[-1] * k)
    for i in range(len(offsets) - 1):
        size = offsets[i + 1] - offsets[i]
        width, added = (offsets[-1] - size) * k, pseudo[i]
        margin = margins[min(i, len(margins) - 1)]
        for j in range(len(offsets) - 1):
            if j != i:
                first = (offsets[j] - (size if j > i else 0)) * k
                for cell in range(first, first + (offsets[j + 1] - offsets[j]) * k):
                    scales[np.uint64(cell)] = weights[i, j]
        for cell in range(offsets[i] * k):
            scales[cell] /= margin[cell] + added * size
        for cell in range(offsets[i] * k, width):
            scales[np.uint64(cell)] /= margin[np.uint64(cell + size * k)] + added * size
        for a in range(size):
            row = pairs[starts[i] * k + a * width :]
            for cell in range(width):
                row[cell] = (row[cell] + added) * scales[cell]


@Kernel
def _fill_tables(
    tables: Floats,
    tree: Ints,
    singles: Floats,
    pairs: Floats,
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
            for c in range(singles.shape[1]):
                total = 0.0
                for a in range(size):
                    tables[row + a, c] = pairs[column + a * width, c] + pseudo[offsets[i] + a]
                    total += tables[row + a, c]
                for a in range(size):
                    tables[row + a, c] /= total
            row += size + 1
        for c in range(singles.shape[1]):
            total = 0.0
            for a in range(size):
                value = offsets[i] + a
                tables[row + a, c] = singles[value, c] + (pseudo[value] if j < 0 else 1.0)
                total += tables[row + a, c]
            for a in range(size):
                tables[row + a, c] /= total
        row += size + 1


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
    by_class = layout.totals(joint)[layout.owners]
    total = by_class.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        lift = joint / joint.sum(axis=1, keepdims=True) * (total / by_class)
        terms = np.where(joint > 0, joint / total * np.log(lift), 0.0)
    return layout.totals(terms).sum(axis=1)


def mutual_information(counts: Counts) -> Floats:
    """I(A_i; A_j | C) in nats, from unsmoothed frequencies. The diagonal is zero."""
    tabulated = counts.whole and counts.classes.max() < _TABULATED
    return _information(
        counts.pairs.ravel(),
        counts.margins,
        counts.layout.offsets,
        counts.layout.starts,
        n_log_n_table() if tabulated else np.empty(0),
    )


def weka_information(counts: Counts) -> Floats:
    """The same as Weka's HNB works it out, which drops the terms of rare combinations."""
    layout = counts.layout
    return _weka_information(counts.pairs, counts.margins, layout.offsets, layout.starts)


@cache
def n_log_n_table() -> Floats:
    n = np.arange(_TABULATED, dtype=np.float64)
    return n * np.log(np.maximum(n, 1))


@Kernel
def _information(
    pairs: Floats, margins: Floats, offsets: Ints, starts: Ints, n_log_n: Floats
) -> Floats:
    """With f(n) = n ln n: t I = sum f(n_abc) - sum f(n_ac) - sum f(n_bc) + sum f(n_c)."""
    m, k = len(offsets) - 1, margins.shape[2]
    by_value = np.zeros((len(margins), m))
    by_class = np.zeros((len(margins), m))
    total = np.zeros((len(margins), m))
    for i in range(len(margins)):
        for j in range(m):
            for c in range(k):
                n_c = 0.0
                for value in range(offsets[j], offsets[j + 1]):
                    n = margins[i, value, c]
                    if n > 0:
                        by_value[i, j] += n_log_n[int(n)] if len(n_log_n) else n * np.log(n)
                        n_c += n
                if n_c > 0:
                    by_class[i, j] += n_log_n[int(n_c)] if len(n_log_n) else n_c * np.log(n_c)
                    total[i, j] += n_c

    information = np.zeros((m, m))
    sums = np.empty(offsets[-1] * k)
    for i in range(m - 1):
        size = offsets[i + 1] - offsets[i]
        later = (offsets[-1] - offsets[i + 1]) * k
        for cell in range(later):
            sums[cell] = 0.0
        for a in range(size):
            row = (starts[i] + a * (offsets[-1] - size) + offsets[i]) * k
            if len(n_log_n):
                for cell in range(later):
                    sums[cell] += n_log_n[np.uint32(np.int32(pairs[np.uint64(row + cell)]))]
            else:
                for cell in range(later):
                    n = pairs[np.uint64(row + cell)]
                    if n > 0:
                        sums[cell] += n * np.log(n)
        own = min(i, len(margins) - 1)
        for j in range(i + 1, m):
            joint = 0.0
            for cell in range(
                (offsets[j] - offsets[i + 1]) * k, (offsets[j + 1] - offsets[i + 1]) * k
            ):
                joint += sums[np.uint64(cell)]
            other = min(j, len(margins) - 1)
            excess = joint - by_value[own, j] - by_value[other, i] + by_class[own, j]
            if excess > ROUNDING * total[own, j]:
                information[i, j] = information[j, i] = excess / total[own, j]
    return information


@Kernel
def _weka_information(pairs: Floats, margins: Floats, offsets: Ints, starts: Ints) -> Floats:
    m, k = len(offsets) - 1, margins.shape[2]
    information = np.zeros((m, m))
    classes = np.empty(k)
    for i in range(m):
        size = offsets[i + 1] - offsets[i]
        for j in range(m):
            if j == i:
                continue
            of_i, of_j = margins[min(j, len(margins) - 1)], margins[min(i, len(margins) - 1)]
            t = 0.0
            for c in range(k):
                classes[c] = 0.0
                for b in range(offsets[j], offsets[j + 1]):
                    classes[c] += of_j[b, c]
                t += classes[c]
            first = starts[i] - (size if j > i else 0)
            for c in range(k):
                for b in range(offsets[j], offsets[j + 1]):
                    for a in range(size):
                        n = pairs[first + a * (offsets[-1] - size) + b, c]
                        if n > 0:
                            above = n / t * (classes[c] / t)
                            below = of_j[b, c] / t * (of_i[offsets[i] + a, c] / t)
                            if above >= 1e-6 and below >= 1e-6:
                                information[i, j] += n / t * (np.log(above / below) / np.log(2.0))
    return information
