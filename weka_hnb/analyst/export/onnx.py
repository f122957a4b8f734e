"""Any model as an ONNX graph of standard operators, in double precision."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce, singledispatchmethod
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb._version import __version__
from weka_hnb.analyst.export.inputs import ANY_PADDING, ODD_CHARACTERS, input_names, label_codes
from weka_hnb.core.arrays import GAP, TIE, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_bytes
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.shapes import Average, Blend, Product, Tree, Vote
from weka_hnb.scoring.terms import Lookups, Term
from weka_hnb.table.codes import layout_of
from weka_hnb.table.schema import Attribute

try:
    from onnx import TensorProto, helper, numpy_helper
except ImportError:
    raise InputError("ONNX needs the package onnx; install weka_hnb[onnx]") from None

_OPSET, _IR_VERSION = 20, 9  # the first with regular expressions
_MOST_BYTES = 2_000_000_000  # a protocol buffer holds no more
_REAL = TensorProto.DOUBLE
_NO_TEXT = r"[^\s\S]"
_LEAST = 1e-300
_NEVER = -1e30  # a log score that no sum notices

Value = str  # the name of a tensor


def write(model: TrainedModel, positive: int, output: Path) -> None:
    card = card_of(model, positive)
    schema, k = model.schema, len(model.schema.class_labels)
    names = input_names(schema, ("score", "probabilities", *(["points"] if card else [])))
    graph = _Graph(names, schema.attributes, model.fitted.fill.tolist())
    scores = graph.added(*map(graph.log_scores, (model.fitted.form, *model.fitted.pairs)))
    own = graph.op("Gather", scores, positive, axis=1)
    others = graph.op("Gather", scores, np.delete(range(k), positive), axis=1)
    outputs = [
        graph.output("score", graph.op("Sub", own, graph.log_sum(others)), _REAL),
        graph.output("probabilities", graph.op("Softmax", scores, axis=1), _REAL, k),
    ]
    if card:
        terms = (
            replace(t, log_values=card.points(t.log_values).astype(float))
            for t in model.terms or ()
        )
        totals = graph.added(1.0 * card.start, *map(graph.log_scores, terms))
        total = graph.op("Gather", totals, card.own_total, axis=1)
        outputs.append(graph.output("points", graph.whole(total), TensorProto.INT64))
    inputs = [
        helper.make_tensor_value_info(
            name, TensorProto.STRING if each.kind == "nominal" else _REAL, [None]
        )
        for name, each in zip(names, schema.attributes, strict=True)
    ]
    body = helper.make_graph(graph.nodes, model.learner.name, inputs, outputs, graph.constants)
    opsets = [helper.make_opsetid("", _OPSET)]
    made = helper.make_model(body, opset_imports=opsets, ir_version=_IR_VERSION)
    made.producer_name, made.producer_version = "weka_hnb", __version__
    classes = {
        "classes": json.dumps(schema.class_labels),
        "positive": schema.class_labels[positive],
    }
    helper.set_model_props(made, classes)
    write_bytes(output, made.SerializeToString())


def _pattern(text: str) -> str:
    """It takes the characters that look like a space or a hyphen for those."""
    plain = (
        f"[{each}{ODD_CHARACTERS[each]}]" if each in ODD_CHARACTERS else re.escape(each)
        for each in text
    )
    return "".join(plain)


class _Graph:
    """A column's place is its code, or its size for a gap: as on an axis of ``Lookups``."""

    def __init__(
        self, names: list[str], attributes: tuple[Attribute, ...], fill: list[int]
    ) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._prefix, self._bytes = "_", 0
        while any(name.startswith(self._prefix) for name in names):
            self._prefix += "_"
        self._layout = layout_of(np.array([each.size for each in attributes]))
        self._places = list(map(self._place, names, attributes, fill))
        # Each row's places in a table of all the values, in which a gap follows each column's.
        self._starts = self._layout.offsets + np.arange(len(names) + 1)
        places = self._stacked(self._places)
        self._values = self.op("Add", places, self._starts[:-1])
        self._known = self.op("Cast", self.op("Less", places, self._layout.sizes), to=_REAL)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Value:
        """Any input but a name is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = f"{self._prefix}{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def output(self, name: str, value: Value, kind: int, *lengths: int) -> Any:
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        return helper.make_tensor_value_info(name, kind, [None, *lengths])

    def _constant(self, value: Any) -> Value:
        array, name = np.asarray(value), f"{self._prefix}{len(self.constants)}"
        self._bytes += array.nbytes
        if self._bytes > _MOST_BYTES:
            raise InputError("the model is past ONNX's limit of 2 GB; train with fewer labels")
        array = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def whole(self, value: Value) -> Value:
        return self.op("Cast", value, to=TensorProto.INT64)

    def log_sum(self, logs: Value) -> Value:
        """Along the second axis."""
        most = self.op("ReduceMax", logs, [1])
        total = self._sum(self.op("Exp", self.op("Sub", logs, most)))
        return self.op("Add", self.op("Log", total), self.op("Squeeze", most, [1]))

    def _sum(self, value: Value) -> Value:
        return self.op("ReduceSum", value, [1], keepdims=0)

    def _upright(self, value: Value) -> Value:
        return self.op("Unsqueeze", value, [1])

    def _stacked(self, values: Iterable[Value]) -> Value:
        """Along a new second axis."""
        return self.op("Concat", *map(self._upright, values), axis=1)

    def added(self, *values: Any) -> Value:
        return reduce(lambda total, each: self.op("Add", total, each), values)

    def _place(self, name: str, attribute: Attribute, fill: int) -> Value:
        places = np.append(
            range(attribute.size), attribute.size if fill == GAP else fill
        )  # by code
        if attribute.kind == "nominal":
            return self.op("Gather", np.roll(places, 1), self._label_number(name, attribute))
        value = name
        if attribute.spelling.percent:  # as ``Spelling.with_signs_restored``
            is_bare = self.op("Greater", self.op("Abs", name), attribute.spelling.most_without_sign)
            restored = self.op("Div", self.op("Round", self.op("Mul", name, 1e10)), 1e12)
            value = self.op("Where", is_bare, restored, name)
        cuts = np.array([*attribute.cuts, np.inf])
        found = self._sum(self.whole(self.op("Greater", self._upright(value), cuts)))
        for number, code in attribute.exact_codes.items():
            found = self.op("Where", self.op("Equal", value, number), places[code], found)
        is_finite = self.op("Less", self.op("Abs", value), np.inf)
        return self.op("Where", is_finite, found, places[attribute.gap_code])

    def _label_number(self, name: str, attribute: Attribute) -> Value:
        """A label's code plus 1, whatever its padding and case; 0 for one that training never saw.

        No operator trims text, so each bit of the number is found by a regular expression.
        """
        exact, lowered = label_codes(attribute)
        numbers = {_pattern(text): code + 1 for text, code in exact.items()}
        numbers |= {f"(?i:{_pattern(text)})": code + 1 for text, code in lowered.items()}
        bits = []
        for bit in (1 << at for at in range(attribute.size.bit_length())):
            texts = "|".join(text for text, number in numbers.items() if number & bit) or _NO_TEXT
            pattern = f"{ANY_PADDING}*(?:{texts}){ANY_PADDING}*"
            found = self.op("RegexFullMatch", name, pattern=pattern)
            bits.append(self.op("Mul", self.whole(found), bit))
        return self.added(*bits)

    def _cell(self, table: Floats, places: list[Value]) -> Value:
        """The table has an axis for each of the places, and one for the classes."""
        index = places[0]
        for place, length in zip(places[1:], table.shape[1:], strict=False):
            index = self.op("Add", self.op("Mul", index, length), place)
        return self.op("Gather", table.reshape(-1, table.shape[-1]), index)

    def _single(self, table: Floats, column: int, gap: float) -> Value:
        own = table[self._layout.spans[column]]
        return self._cell(
            np.pad(own, [(0, 1), (0, 0)], constant_values=gap), [self._places[column]]
        )

    def _over_others(self, column: int, block: Callable[[int], Floats], k: int) -> Value:
        """The sum over the others of a cell from ``block``, by this value and theirs."""
        table = np.zeros((self._layout.sizes[column] + 1, self._starts[-1], k))
        for other, (start, end) in enumerate(pairwise(self._starts)):
            if other != column:
                table[:-1, start : end - 1] = block(other)
        return self._sum(self._cell(table, [self._upright(self._places[column]), self._values]))

    @singledispatchmethod
    def log_scores(self, shape: Any) -> Value:
        """Shape (rows, classes)."""
        raise TypeError(shape)

    @log_scores.register
    def _product(self, shape: Product) -> Value:
        return self.added(shape.log_prior, *map(self.log_scores, shape.parts))

    @log_scores.register
    def _lookups(self, shape: Lookups) -> Value:
        cells = (
            self._cell(shape.table(i), [self._places[j] for j in shape.family(i)])
            for i in range(len(shape.sizes))
        )
        return self.added(*cells)

    @log_scores.register
    def _term(self, term: Term) -> Value:
        places = [self.op("Gather", each.places, self._places[each.column]) for each in term.axes]
        return self._cell(term.log_values, places)

    @log_scores.register
    def _mixtures(self, shape: Mixtures) -> Value:
        terms = []
        for i, exponent in enumerate(shape.exponents):
            block = partial(self._layout.pair, shape.weighted, i)
            total = self._over_others(i, block, shape.alone.shape[1])
            share = self.op("MatMul", self._known, shape.weights[i, :, None])
            alone = self._single(shape.alone, i, 1)
            mixed = self.op(
                "Where", self.op("Greater", share, 0.0), self.op("Div", total, share), alone
            )
            term = self.op("Log", self.op("Max", mixed, _LEAST))
            power = self.op("Mul", self.op("Gather", self._known, [i], axis=1), exponent)
            terms.append(self.op("Mul", term, power))
        return self.added(*terms)

    @log_scores.register
    def _average(self, shape: Average) -> Value:
        logs = np.log(np.maximum(shape.conditional, _LEAST))
        joint = np.where(shape.joint[:, :1] > 0, np.log(np.maximum(shape.joint, _LEAST)), _NEVER)

        def member(j: int) -> Value:
            children = self._over_others(
                j, lambda i: self._layout.pair(logs, i, j).swapaxes(0, 1), joint.shape[1]
            )
            return self.added(self._single(joint, j, _NEVER), children)

        # Dividing by the number of members would change no probability.
        total = self.log_sum(self._stacked(map(member, range(len(shape.sizes)))))
        has_members = self.op("Greater", total, _NEVER / 2)
        return self.op("Where", has_members, total, self.log_scores(shape.fallback))

    @log_scores.register
    def _vote(self, shape: Vote) -> Value:
        votes = []
        for member, vote in zip(shape.members, shape.votes, strict=True):
            scores = self.log_scores(member)
            enough = self.op("Sub", self.op("ReduceMax", scores, [1]), TIE)
            is_best = self.op("Cast", self.op("GreaterOrEqual", scores, enough), to=_REAL)
            first = self.op("ArgMax", is_best, axis=1, keepdims=0)
            votes.append(self._cell(vote * np.eye(len(member.log_prior)), [first]))
        return self.added(*votes)

    @log_scores.register
    def _blend(self, shape: Blend) -> Value:
        members = self._stacked(map(self.log_scores, shape.members))
        return self.log_sum(self.added(members, np.log(shape.weights)[:, None]))

    @log_scores.register
    def _tree(self, shape: Tree) -> Value:
        """A branch leads only to later nodes, so one pass over them takes each row to its leaf."""
        node = self.op("Mul", self._places[0], 0)
        for at, branches in enumerate(np.split(shape.branches, shape.ends[:-1])):
            below = self.op("Gather", branches, self._places[shape.splits[at]])
            node = self.op("Where", self.op("Equal", node, at), below, node)
        leaf = self.op("Sub", -1, node)
        with_gaps = np.insert(shape.log_values, self._layout.offsets[1:], 0.0, axis=1)
        values = self._cell(with_gaps, [self._upright(leaf), self._values])
        return self.added(self._cell(shape.log_priors, [leaf]), self._sum(values))
