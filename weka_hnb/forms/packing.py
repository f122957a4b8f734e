"""A fitted learner as JSON and a list of arrays, for the model file and for Java."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.forms import Average, Lookups, Mixtures, Pairs, Product, Vote
from weka_hnb.forms.fitted import Fitted

_SHAPES: dict[str, Any] = {
    shape.__name__: shape for shape in (Fitted, Product, Vote, Average, Lookups, Pairs, Mixtures)
}


def pack(fitted: Fitted) -> tuple[dict[str, Any], list[NDArray[Any]]]:
    """Each shape becomes ``{"shape": name, field: ...}``, and each array its place in the list."""
    arrays: list[NDArray[Any]] = []
    return describe(fitted, arrays), arrays


def describe(node: Any, arrays: list[NDArray[Any]]) -> Any:
    if isinstance(node, np.ndarray):
        arrays.append(node)
        return len(arrays) - 1
    if isinstance(node, tuple):
        return [describe(member, arrays) for member in node]
    if isinstance(node, dict):
        return {key: describe(value, arrays) for key, value in node.items()}
    shape = type(node).__name__
    names = (field.name for field in fields(_SHAPES[shape]))
    return {"shape": shape, **{name: describe(getattr(node, name), arrays) for name in names}}


def unpack(description: dict[str, Any], arrays: Sequence[NDArray[Any]]) -> Fitted:
    """The reverse of ``pack``. Raises ValueError if the pieces do not fit together."""

    def build(node: Any) -> Any:
        if isinstance(node, int):
            array = arrays[node]
            kind = np.float64 if array.dtype.kind == "f" else np.int64
            return np.require(array, kind, ["C", "W"])
        if isinstance(node, list):
            return tuple(build(member) for member in node)
        members = {key: build(value) for key, value in node.items() if key != "shape"}
        return _SHAPES[node["shape"]](**members) if "shape" in node else members

    try:
        loose = build(description)
        sizes, fill = loose.sizes, loose.fill
        # Kernels check no bounds, so every table must have the size that the attributes imply.
        fill_fits = fill.shape == sizes.shape and ((fill >= -1) & (fill < sizes)).all()
        if fill_fits and loose.form.fits(sizes, loose.form.n_classes):
            return Fitted(sizes, fill.astype(np.int16), loose.form, loose.structure)
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError("the model's tables are incomplete") from error
    raise ValueError("the model's tables do not fit its attributes")
