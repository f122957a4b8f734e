"""A user's own method: a scikit-learn selector, or a function from a table to merits."""

from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking, best_first


def by_function(function: Any, matrix: Matrix) -> Ranking:
    """``function(X, y)`` gives the merits, or those and p-values as ``f_classif`` does."""
    found = function(_filled(matrix), matrix.classes)
    return Ranking.by_merit(_checked(found[0] if isinstance(found, tuple) else found, matrix))


def by_selector(selector: Any, matrix: Matrix) -> Ranking:
    from sklearn.base import clone

    fitted = clone(selector).fit(_filled(matrix), matrix.classes)
    is_kept = fitted.get_support()
    merits = getattr(fitted, "scores_", getattr(fitted, "merits_", is_kept))
    if hasattr(fitted, "ranking_"):
        merits = 1 / fitted.ranking_
    elif model := getattr(fitted, "estimator_", None):
        merits = getattr(model, "feature_importances_", merits)
        merits = np.abs(np.atleast_2d(getattr(model, "coef_", merits))).sum(axis=0)
    merits = _checked(merits, matrix)
    order = best_first(merits)
    return Ranking.of_subset(merits, order[is_kept[order]].tolist())


def _filled(matrix: Matrix) -> Floats:
    """(rows, columns), with labels as their codes and each column's mean in its gaps."""
    values = matrix.dense().T
    gaps = np.isnan(values)
    means = np.nansum(values, axis=0) / np.maximum(1, (~gaps).sum(axis=0))
    return np.where(gaps, means, values)


def _checked(given: Any, matrix: Matrix) -> Floats:
    """A merit of NaN, as a constant column may get, counts as the least."""
    merits = np.array(given, np.float64)
    if merits.shape != (matrix.width,):
        raise InputError(
            f"a selection method must give one merit for each of the {matrix.width:,} columns, "
            f"not an array of the shape {merits.shape}"
        )
    return np.where(np.isnan(merits), -np.inf, merits)
