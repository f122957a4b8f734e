"""Generated rows in which the attributes depend on the class and on each other."""

import numpy as np

from weka_hnb.table.codes import Rows


def sample(seed, n=120, sizes=(2, 3, 5, 1, 4, 3), k=3, gaps=0.0, weights=None):
    random = np.random.default_rng(seed)
    classes = random.integers(k, size=n)
    hidden = random.integers(2, size=n)
    codes = np.empty((n, len(sizes)), int)
    for i, size in enumerate(sizes):
        typical = random.integers(size, size=(k, 2))[classes, hidden]
        codes[:, i] = np.where(random.random(n) < 0.5, typical, random.integers(size, size=n))
    codes[random.random(codes.shape) < gaps] = -1
    return Rows.of(codes, classes, sizes, k, weights)
