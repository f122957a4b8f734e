"""Generated rows of codes, in which neighbouring attributes depend on each other and the class."""

import numpy as np

from weka_hnb.table.codes import Rows

VALUES, CLASSES = 10, 4


def coded_rows(rows: int, attributes: int = 50) -> Rows:
    random = np.random.default_rng(0)
    classes = random.integers(CLASSES, size=rows)
    codes = random.integers(VALUES, size=(attributes, rows), dtype=np.int16)
    for i in range(1, attributes):
        follows = random.random(rows, np.float32) < 0.2
        codes[i, follows] = (codes[i - 1, follows] + classes[follows]) % VALUES
    return Rows.of(codes.T, classes, [VALUES] * attributes, CLASSES)
