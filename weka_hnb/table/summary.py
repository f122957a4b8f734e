"""What a schema needs to know of a column. The summaries of its parts add up to its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.table.binning import mean_of
from weka_hnb.table.labels import label_counts
from weka_hnb.table.table import Column


@dataclass(frozen=True)
class Summary:
    """The weight of each label; or the weight, mean and range of the numbers."""

    by_label: Mapping[str, float] = field(default_factory=dict)
    weight: float = 0.0
    mean: float = 0.0
    low: float = np.inf
    high: float = -np.inf

    @classmethod
    def of(cls, column: Column, weights: Floats | None) -> "Summary":
        if column.has_labels:
            return cls(
                dict(zip(column.labels, label_counts(column, weights).tolist(), strict=True))
            )
        values = column.values
        if not (known := np.isfinite(values)).all():
            values, weights = values[known], None if weights is None else weights[known]
        if not len(values):
            return cls()
        weight = len(values) if weights is None else weights.sum()
        return cls({}, weight, mean_of(values, weights), values.min(), values.max())

    def __add__(self, other: "Summary") -> "Summary":
        by_label = Counter(self.by_label)
        by_label.update(other.by_label)
        weight = self.weight + other.weight
        share = other.weight / weight if weight else 0  # since sums could overflow
        mean = self.mean * (1 - share) + other.mean * share
        return Summary(by_label, weight, mean, min(self.low, other.low), max(self.high, other.high))
