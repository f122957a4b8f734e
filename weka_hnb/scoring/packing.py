"""A fitted learner as plain values and arrays, as the model file and Java hold it.

There the pairs' terms lie flat, in parts of the form whose shape is "Pairs", and all that is not
for scoring is one mapping of arrays, "structure".
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, MOST_VALUES, Floats, Ints
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.fitted import Fitted, JointFit, Structure, WholePoints
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.shapes import Average, Blend, Form, Product, Tree, Vote
from weka_hnb.scoring.terms import Lookups, Term
from weka_hnb.table.codes import layout_of
from weka_hnb.table.schema import Schema

Array = NDArray[Any]
_SHAPES: dict[str, Any] = {
    shape.__name__: shape for shape in (Product, Vote, Average, Blend, Tree, Lookups, Mixtures)
}
_WHOLE = {"parents", "subset", "ordered", "directions", "bands", "worst_for"}
_ANY = -1  # the length of an axis


def pack(fitted: Fitted, keep: Callable[[Array], Any] = np.asarray) -> dict[str, Any]:
    """Each shape becomes ``{"shape": name, field: ...}``, and each array what ``keep`` returns."""
    form = describe(fitted.form, keep)
    found = dict(vars(fitted.structure))
    if fitted.scorecard:
        pairs, k = fitted.pairs, len(fitted.log_prior)
        # Each of a card's rules groups a column's values in its own way.
        parts = [[rule] for rule in pairs] if fitted.card else [pairs]
        form["parts"] += [describe(_pairs_part(each, fitted), keep) for each in parts]
        found |= vars(fitted.scorecard)
        found["pair_weights"] = _flat((pair.weights for pair in pairs), k)
        if fitted.scorecard.errors is not None:
            found["pair_errors"] = _flat((pair.errors for pair in pairs), k)
    if card := fitted.card:
        scale = np.array([card.base_score, card.point])
        found |= {"bands": card.bands, "scale": scale, "origin": card.origin}
    if fitted.worst_for is not None:
        found["worst_for"] = np.array([fitted.worst_for])
    return {
        "shape": "Fitted",
        "sizes": keep(fitted.sizes),
        "fill": keep(fitted.fill),
        "form": form,
        "structure": {key: keep(array) for key, array in found.items() if array is not None},
    }


def describe(node: Any, keep: Callable[[Array], Any]) -> Any:
    if isinstance(node, np.ndarray):
        return keep(node)
    if isinstance(node, tuple):
        return [describe(member, keep) for member in node]
    if isinstance(node, dict):
        return {key: describe(value, keep) for key, value in node.items()}
    if shape := _SHAPES.get(type(node).__name__):
        own = {each.name: getattr(node, each.name) for each in fields(shape)}
        return {"shape": shape.__name__, **describe(own, keep)}
    return node


def _pairs_part(pairs: Sequence[Term], fitted: Fitted) -> dict[str, Any]:
    layout = layout_of(fitted.sizes)
    groups = np.zeros(layout.values, np.int64)
    for pair in pairs:
        for bands in pair.axes:
            groups[layout.spans[bands.column]] = bands.groups
    return {
        "shape": "Pairs",
        "sizes": fitted.sizes,
        "groups": groups,
        "members": np.array([pair.columns for pair in pairs], np.int64).reshape(-1, 2),
        "log_values": _flat((pair.log_values for pair in pairs), len(fitted.log_prior)),
    }


def _flat(tables: Iterable[Any], k: int) -> Floats:
    return np.vstack([np.empty((0, k)), *(table[:-1, :-1].reshape(-1, k) for table in tables)])


def require(*conditions: Any) -> None:
    if not all(each is True or np.all(each) for each in conditions):
        raise ValueError("the model's parts do not fit together")


class Unpacker:
    """The reverse of ``pack``, where each array was kept by its place in a list.

    Kernels check no bounds, so every table must have the type and size that the schema implies.
    What does not raises AttributeError, LookupError, TypeError or ValueError.
    """

    def __init__(self, arrays: Sequence[Array], schema: Schema) -> None:
        # An array serves once, or a small file could unfold into a vast model.
        self._unused = dict(enumerate(arrays))
        self._attributes, self._sizes = schema.attributes, schema.sizes
        self._classes = len(schema.class_labels)
        require(len(self._sizes), self._sizes < MOST_VALUES)

    def array(self, place: int, declared: Any, shape: tuple[int, ...] | None = None) -> Array:
        array = self._unused.pop(place)
        require(array.dtype.kind in ("biuf" if declared == Floats else "biu"), np.isfinite(array))
        require(shape is None or array.reshape(shape).shape == array.shape)
        return np.require(array, np.float64 if declared == Floats else np.int64, ["C", "W", "A"])

    def fitted(self, stored: dict[str, Any]) -> Fitted:
        sizes, fill = (self.array(stored[k], Ints, self._sizes.shape) for k in ("sizes", "fill"))
        parts = stored["form"].get("parts", ())
        own_parts = [part for part in parts if part["shape"] != "Pairs"]
        form = self._shape(stored["form"] | {"parts": own_parts}, Form)
        require(sizes == self._sizes, fill >= GAP, fill < sizes)

        found = self._structure(stored["structure"])
        scorecard = card = None
        pairs: tuple[Term, ...] = ()
        if "pair_weights" in found:
            (lookups,) = form.parts
            require(lookups.parents < 0)
            beside = found.pop("pair_weights"), found.pop("pair_errors", None)
            pairs = tuple(self._pairs(parts[1:], *beside))
            scorecard = JointFit(found.pop("directions", 0 * sizes), found.pop("errors", None))
        require(scorecard is not None or len(own_parts) == len(parts))
        if "scale" in found:
            base_score, point = found.pop("scale").tolist()
            card = WholePoints(found.pop("bands"), int(base_score), point, found.pop("origin"))
        (worst_for,) = found.pop("worst_for", [None])
        return Fitted(
            sizes,
            fill.astype(np.int16),
            form,
            Structure(**found),
            pairs,
            scorecard,
            card,
            worst_for,
        )

    def _shape(self, node: Any, declared: Any) -> Any:
        if declared in (Floats, Ints):
            return self.array(node, declared)
        if get_origin(declared) is tuple:
            return tuple(self._shape(member, get_args(declared)[0]) for member in node)
        kind = _SHAPES[node["shape"]]
        shape = kind(*(self._shape(node[each.name], each.type) for each in fields(kind)))
        require(isinstance(shape, declared))
        require(np.array_equal(getattr(shape, "sizes", self._sizes), self._sizes))
        require(shape.fits(self._classes))
        return shape

    def _structure(self, stored: dict[str, int]) -> dict[str, Any]:
        m, values, k = len(self._sizes), self._sizes.sum(), self._classes
        shapes = {
            "parent_weights": (m, m),
            "parents": (m, _ANY),
            "exponents": (m, 2),
            "directions": (m,),
            "errors": (values, k),
            "pair_weights": (_ANY, k),
            "pair_errors": (_ANY, k),
            "bands": (values,),
            "origin": (k,),
        }
        found = {
            key: self.array(place, Ints if key in _WHOLE else Floats, shapes.get(key, (_ANY,)))
            for key, place in stored.items()
        }
        for key in found.keys() & {"parents", "subset", "ordered"}:
            require(found[key] >= -1, found[key] < m)
        require(len(found.get("round_errors", ())) == len(found.get("round_votes", ())))
        return found

    def _pairs(self, parts: Iterable[dict[str, Any]], *beside: Floats | None) -> Iterator[Term]:
        """``beside`` holds the weights and the errors of all the parts, one after another."""
        layout, k, start = layout_of(self._sizes), self._classes, 0
        for part in parts:
            groups = self.array(part["groups"], Ints, (layout.values,))
            members = self.array(part["members"], Ints, (_ANY, 2))
            values = self.array(part["log_values"], Floats, (_ANY, k))
            require(self.array(part["sizes"], Ints, self._sizes.shape) == self._sizes)
            require(members >= 0, groups >= 0, groups < self._sizes[layout.owners])
            bands = {
                column: Bands(column, self._attributes[column], groups[layout.spans[column]])
                for column in members.ravel().tolist()
            }
            for first, second in members.tolist():
                shape = len(bands[first]) - 1, len(bands[second]) - 1, k
                size = shape[0] * shape[1]
                tables = (
                    x if x is None else x[start : start + size].reshape(shape) for x in beside
                )
                own, values = values[:size].reshape(shape), values[size:]
                yield Term.padded((bands[first], bands[second]), own, *tables)
                start += size
            require(not len(values))
