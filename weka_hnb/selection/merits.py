"""Merits of single columns, from their contingency tables, as Weka's evaluators have them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats
from weka_hnb.selection.bins import coded
from weka_hnb.selection.coding import Coded, n_log_n
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking

_ROUNDING = 1e-11


class Contingency:
    """Each column X against one variable Y. A gap is shared out over the known values."""

    def __init__(self, columns: Coded, other: NDArray[np.integer], has_gaps: bool = False) -> None:
        """If ``other`` has gaps, they are its last code."""
        counts = columns.counts(other)
        known = counts.copy()
        known[:, columns.sizes.cumsum()[columns.has_gaps] - 1] = 0
        y_known = np.ones((len(counts), 1))
        y_known[-1] = not has_gaps
        x_gaps = columns.each_value(columns.sums(counts - known))
        by_x = known.sum(axis=0)
        by_y = counts[:, : columns.sizes[0]].sum(axis=1, keepdims=True)
        both_known, by_y = known * y_known, by_y * y_known

        def shares(weights: Floats, totals: Floats) -> Floats:
            return _ratio(weights, columns.each_value(columns.sums(totals)))

        self.counts = (
            both_known
            + shares(by_x, by_x) * x_gaps * y_known
            + _ratio(by_y, by_y.sum()) * known[-1] * has_gaps
            + shares(both_known, both_known.sum(axis=0)) * x_gaps[-1] * has_gaps
        )
        self.columns, self.by_x, self.by_y = columns, self.counts.sum(0), columns.sums(self.counts)
        self.h_x = columns.entropy(self.by_x)
        self.h_y = np.log2(columns.total) - n_log_n(self.by_y).sum(axis=0) / columns.total

    def information_gain(self) -> Floats:
        gain = self.h_x + self.h_y - self.columns.entropy(self.counts)
        return np.where((gain > _ROUNDING) & self.by_y.any(axis=0), gain, 0.0)

    def gain_ratio(self) -> Floats:
        return _ratio(self.information_gain(), self.h_x)

    def symmetrical_uncertainty(self) -> Floats:
        return _ratio(2 * self.information_gain(), self.h_x + self.h_y)

    def chi_squared(self) -> Floats:
        expected = self.by_x * self.columns.each_value(self.by_y) / self.columns.total
        return self.columns.sums(_ratio((self.counts - expected) ** 2, expected).sum(axis=0))


def by_contingency(merit: Callable[[Contingency], Floats], matrix: Matrix) -> Ranking:
    return Ranking.by_merit(merit(Contingency(coded(matrix), matrix.classes)))


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > _ROUNDING, below, np.inf)
