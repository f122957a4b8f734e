"""A user's own method: a scikit-learn selector, or a function from a table to merits."""

from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.imports import fault_in
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking, best_first


def by_users(method: Any, matrix: Matrix) -> Ranking:
    """It gets labels as their codes, and each column's mean in its gaps."""
    X = matrix.dense().T
    gaps = np.isnan(X)
    X = np.where(gaps, np.nansum(X, axis=0) / np.maximum(1, (~gaps).sum(axis=0)), X)
    run = _by_selector if hasattr(method, "get_support") else _by_function
    try:
        given, is_kept = run(method, X, matrix.classes)
        merits = np.array(given, np.float64)
    except Exception as error:
        raise InputError(f"the selection method raised {fault_in(error)}") from error
    if merits.shape != (matrix.width,):
        raise InputError(
            f"a selection method must give one merit for each of the {matrix.width:,} columns, "
            f"not an array of the shape {merits.shape}"
        )
    merits[np.isnan(merits)] = np.nanmin(merits, initial=0)  # as a constant column may get
    if is_kept is None:
        return Ranking.by_merit(merits)
    order = best_first(merits)
    return Ranking.of_subset(merits, order[is_kept[order]].tolist())


def _by_function(function: Any, X: Floats, y: Ints) -> tuple[Any, None]:
    """It gives the merits, or those and p-values as ``f_classif`` does."""
    found = function(X, y)
    return found[0] if isinstance(found, tuple) else found, None


def _by_selector(selector: Any, X: Floats, y: Ints) -> tuple[Any, Any]:
    """Whatever it has for merits, and its mask."""
    from sklearn.base import clone

    fitted = (selector() if isinstance(selector, type) else clone(selector)).fit(X, y)
    merits = getattr(fitted, "scores_", getattr(fitted, "merits_", fitted.get_support()))
    if hasattr(fitted, "ranking_"):
        merits = 1 / fitted.ranking_
    elif (model := getattr(fitted, "estimator_", None)) is not None:
        merits = getattr(model, "feature_importances_", merits)
        merits = np.abs(np.atleast_2d(getattr(model, "coef_", merits))).sum(axis=0)
    return merits, fitted.get_support()
