"""Tables whose truth is known."""

import numpy as np

from weka_hnb.selection.matrix import Matrix
from weka_hnb.table.table import Column, Table


def matrix_of(X, y, weights=None):
    columns = [Column(f"x{at}", "numeric", each.astype(float)) for at, each in enumerate(X.T)]
    target = Column("y", "nominal", y, tuple(map(str, range(y.max() + 1))))
    return Matrix.of(Table("rows", (*columns, target), weights=weights))


def mixed(seed, rows=150, gaps=0.0, weighted=False, classes=3):
    """Numbers, tied numbers and labels of varied worth, a constant, and an unused label."""
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    columns = [Column("constant", "numeric", np.ones(rows))]
    for at, strength in enumerate(np.linspace(0, 1.6, 15)):
        values = rng.normal(strength * rng.permutation(classes)[y])
        values[rng.random(rows) < gaps * (at % 2)] = np.nan
        if at % 3 == 0:
            codes = np.where(np.isnan(values), -1, np.digitize(values, [0, 1, 2]))
            columns.append(Column(f"x{at}", "nominal", codes, tuple("abcde")))
        else:
            columns.append(Column(f"x{at}", "numeric", values.round(0 if at % 3 == 1 else 5)))
    target = Column("y", "nominal", y, tuple(map(str, range(classes))))
    weights = rng.integers(1, 24, rows) / 8 if weighted else None
    return Table("mixed", (*columns, target), weights=weights)


def noise(seed, rows=120, width=2000):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, width)), rng.permutation(rows) % 2


def copied_truths(seed, rows=600, width=500):
    """Columns 0 to 4 tell the class, and 5 to 9 are their near-copies."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    true = rng.normal(y[:, None] * np.linspace(1.2, 0.8, 5))
    near = true + rng.normal(scale=0.1, size=true.shape)
    return np.hstack([true, near, rng.normal(size=(rows, width))]), y


def exclusive_or(seed, rows=400, width=200):
    """Columns 70 and 130 tell the class together, and nothing alone."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, width))
    return X, ((X[:, 70] > 0) ^ (X[:, 130] > 0) ^ (rng.random(rows) < 0.05)).astype(int)
