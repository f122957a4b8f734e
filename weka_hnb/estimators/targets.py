"""``y`` and ``sample_weight``, checked as scikit-learn's conventions ask."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.table.frames import is_a
from weka_hnb.table.limits import check_weights
from weka_hnb.table.values import distinct, is_gap


def class_name(y: Any, taken: list[str]) -> str:
    """The name of the series, so that ``rank`` finds the true classes in a file of new rows."""
    name = getattr(y, "name", None)
    name = "class" if name is None or name == "" else str(name)
    while name in taken:
        name += "_"
    return name


def distinct_classes(y: Any, what: str = "y") -> tuple[NDArray[Any], Ints]:
    """The classes in sorted order, and each row's place among them."""
    if y is None:
        raise InputError("a classifier requires y to be passed, but the target y is None")
    rows = slice(None)
    if is_a(y, "pandas", "Series"):  # which finds distinct text far quicker
        rows, y = y.factorize(use_na_sentinel=False)
    values = np.asarray(y)
    if values.dtype.kind == "U" and isinstance(y, list | tuple):
        values = np.array(y, object)  # or a NaN among text would pass for the label "nan"
    if values.ndim == 2 and values.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected; pass y.ravel()"
        warnings.warn(message, DataConversionWarning, stacklevel=2)
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(f"{what} should be a 1d array, but has the shape {values.shape}")
    places, found = distinct(what, values)
    if any(is_gap(each) for each in found if not isinstance(each, str)):
        raise InputError(f"Input {what} contains NaN or another gap; drop the rows with no class")
    classes = _typed(found, values.dtype, what)
    order = np.argsort(classes)
    return classes[order], np.argsort(order).take(places)[rows]


def places_among(classes: NDArray[Any], known: NDArray[Any]) -> Ints:
    place_of = {value: place for place, value in enumerate(known.tolist())}
    if unknown := [value for value in classes.tolist() if value not in place_of]:
        raise InputError(f"{unknown[0]!r} is not among the classes {known.tolist()}")
    return np.array([place_of[value] for value in classes.tolist()], np.int64)


def checked_weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, np.float64)
    weights = np.full(rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    check_weights(weights, lambda _: "sample_weight")
    return weights


def _typed(classes: list[Any], dtype: np.dtype[Any], what: str) -> NDArray[Any]:
    texts = sum(isinstance(value, str) for value in classes)
    if texts == len(classes):
        return np.array(classes, dtype if dtype.kind == "U" else object)
    typed = np.array(classes, None if dtype.kind == "O" else dtype)
    if texts or typed.dtype.kind not in "biuf":
        raise InputError(
            f"Unknown label type: {what} must be all text, all whole numbers or all booleans"
        )
    if typed.dtype.kind == "f" and not all(value.is_integer() for value in typed.tolist()):
        raise InputError(f"Unknown label type: {what} is continuous; a classifier needs classes")
    return typed
