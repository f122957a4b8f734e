"""A fitted learner as JSON and a list of arrays, for the model file and for Java."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, MOST_VALUES, Codes, Floats, Ints
from weka_hnb.scoring.fitted import Fitted, Structure, structure_fits
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.shapes import Average, Blend, Product, Tree, Vote
from weka_hnb.scoring.terms import Lookups, Pairs

_SHAPES: dict[str, Any] = {
    shape.__name__: shape
    for shape in (Fitted, Product, Vote, Average, Blend, Tree, Lookups, Pairs, Mixtures)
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
    """The reverse of ``pack``. Raises ValueError if the pieces do not fit together.

    Kernels check no bounds, so every table must have the type and size that the attributes imply.
    """
    try:
        # An array serves once, or a small file could unfold into a vast model.
        loose = _built(description, Fitted, dict(enumerate(arrays)))
        sizes, fill, form = loose.sizes, loose.fill, loose.form
        if (
            sizes.ndim == 1
            and ((sizes > 0) & (sizes < MOST_VALUES)).all()
            and sizes.sum() <= sum(array.size for array in arrays)
            and fill.shape == sizes.shape
            and ((fill >= GAP) & (fill < sizes)).all()
            and form.fits(sizes, form.n_classes)
            and structure_fits(loose.structure, len(sizes))
        ):
            return Fitted(sizes, fill.astype(np.int16), form, loose.structure)
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError("the model's tables are incomplete") from error
    raise ValueError("the model's tables do not fit its attributes")


def _built(node: Any, declared: Any, unused: dict[int, NDArray[Any]]) -> Any:
    if declared in (Floats, Ints, Codes):
        array = unused.pop(node)
        if array.dtype.kind not in ("biuf" if declared == Floats else "biu"):
            raise TypeError(f"an array of {array.dtype}")
        if not np.isfinite(array).all():
            raise ValueError("the model's tables hold NaN or infinities")
        return np.require(array, np.float64 if declared == Floats else np.int64, ["C", "W", "A"])
    if declared == Structure:
        return {
            key: _built(place, Floats if unused[place].dtype.kind == "f" else Ints, unused)
            for key, place in node.items()
        }
    if get_origin(declared) is tuple:
        return tuple(_built(member, get_args(declared)[0], unused) for member in node)
    shape = _SHAPES[node["shape"]]
    if not issubclass(shape, declared):
        raise TypeError(f"{shape.__name__} is out of place")
    return shape(
        **{each.name: _built(node[each.name], each.type, unused) for each in fields(shape)}
    )
