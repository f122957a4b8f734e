"""Mutual information: of each attribute with the class, and of pairs given the class."""

from functools import cache

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.kernels.compiled import Kernel

# Independent attributes come out within rounding of zero, on either side.
ROUNDING = 1e-13
_TABULATED = 1 << 16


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
