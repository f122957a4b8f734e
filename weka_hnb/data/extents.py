"""What a schema needs to know of a column that is too long to hold."""

from collections import Counter

import numpy as np

from weka_hnb.arrays import MOST_VALUES
from weka_hnb.data.labels import label_counts
from weka_hnb.table.table import Column


class Extent:
    """The labels with their counts, or the range and the sum, over all chunks so far."""

    def __init__(self) -> None:
        self.known = 0
        self.labels: Counter[str] = Counter()
        self.low, self.high, self.total = np.inf, -np.inf, 0.0

    def add(self, column: Column) -> None:
        values = column.values[~column.gaps]
        self.known += len(values)
        if not column.has_labels:
            self.low = values.min(initial=self.low)
            self.high = values.max(initial=self.high)
            self.total += values.sum()
        elif len(self.labels) < MOST_VALUES:  # past that, no learner takes the column
            self.labels.update(dict(zip(column.labels, label_counts(column), strict=True)))
