"""Weka's own filters."""

from dataclasses import replace
from typing import Any

import numpy as np

from weka_hnb.bridge.editions import modern
from weka_hnb.bridge.jvm import interruptible, java_class
from weka_hnb.bridge.matrix import Matrix, to_java


def remove(matrix: Matrix, attributes: list[int]) -> Matrix:
    """Remove."""
    return interruptible(lambda: _through([_filters().removing(attributes)], matrix))


def discretize(bins: int | None, fitted_on: Matrix, *others: Matrix) -> list[Matrix]:
    """ReplaceMissingValues, then Discretize: into equal-width bins, or by MDL for ``None``."""

    matrices = [fitted_on, *others]

    def run() -> list[Matrix]:
        # A filter with nothing to do would only copy every row.
        chain = [_filters().filling()] if any(np.isnan(m.values).any() for m in matrices) else []
        if not fitted_on.sizes.all():
            chain.append(_filters().mdl() if bins is None else _filters().equalWidth(bins))
        return [_through(chain, matrix) for matrix in matrices] if chain else matrices

    return interruptible(run)


def _filters() -> Any:
    return java_class("wekahnb.bridge.Filters")


def _through(chain: list[Any], matrix: Matrix) -> Matrix:
    filtered = to_java(matrix, modern())
    for step in chain:
        filtered = step.apply(filtered)
    sizes = np.array(_filters().sizes(filtered), np.int64)
    values = np.array(_filters().values(filtered)).reshape(len(matrix), len(sizes))
    return replace(matrix, values=values[:, :-1], sizes=sizes[:-1])
