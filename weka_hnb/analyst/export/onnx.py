"""Any model as an ONNX graph of standard operators, in double precision."""

import json
import re
from dataclasses import replace
from functools import reduce, singledispatchmethod
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb._version import __version__
from weka_hnb.analyst.export.inputs import ANY_PADDING, ODD_CHARACTERS, input_names, label_codes
from weka_hnb.core.arrays import GAP, TIE, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import replacing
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
    own, others = (
        graph.op("Gather", scores, at, axis=1) for at in (positive, np.delete(range(k), positive))
    )
    outputs: dict[str, tuple[Value, int, list[int | None]]] = {
        "score": (graph.op("Sub", own, graph.log_sum(others)), TensorProto.DOUBLE, [None]),
        "probabilities": (graph.op("Softmax", scores, axis=1), TensorProto.DOUBLE, [None, k]),
    }
    if card:
        terms = (replace(t, log_values=card.points(t.log_values)) for t in model.terms or ())
        totals = graph.added(card.start, *map(graph.log_scores, terms))
        outputs["points"] = (
            graph.op("Gather", totals, card.own_total, axis=1),
            TensorProto.INT64,
            [None],
        )

    kinds = (
        TensorProto.STRING if a.kind == "nominal" else TensorProto.DOUBLE for a in schema.attributes
    )
    body = helper.make_graph(
        [
            *graph.nodes,
            *(helper.make_node("Identity", [each[0]], [name]) for name, each in outputs.items()),
        ],
        model.learner.name,
        [
            helper.make_tensor_value_info(name, kind, [None])
            for name, kind in zip(names, kinds, strict=True)
        ],
        [helper.make_tensor_value_info(name, *each[1:]) for name, each in outputs.items()],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    made = helper.make_model(body, opset_imports=opsets, ir_version=_IR_VERSION)
    made.producer_name, made.producer_version = "weka_hnb", __version__
    classes = {
        "classes": json.dumps(schema.class_labels),
        "positive": schema.class_labels[positive],
    }
    helper.set_model_props(made, classes)
    with replacing(output) as scratch:
        scratch.write_bytes(made.SerializeToString())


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
        self._all = self.op("Concat", *map(self._upright, self._places), axis=1)
        self._known = self.real(self.op("Less", self._all, self._layout.sizes))

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Value:
        """Any input but a name is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = f"{self._prefix}{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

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

    def real(self, value: Value) -> Value:
        return self.op("Cast", value, to=TensorProto.DOUBLE)

    def log_sum(self, logs: Value) -> Value:
        """Along the second axis."""
        most = self.op("ReduceMax", logs, [1])
        total = self._sum(self.op("Exp", self.op("Sub", logs, most)))
        return self.op("Add", self.op("Log", total), self.op("Squeeze", most, [1]))

    def _sum(self, value: Value) -> Value:
        return self.op("ReduceSum", value, [1], keepdims=0)

    def _upright(self, value: Value) -> Value:
        return self.op("Unsqueeze", value, [1])

    def added(self, *values: Any) -> Value:
        return reduce(lambda total, each: self.op("Add", total, each), values)

    def _choice(self, condition: Value, chosen: Any, other: Any) -> Value:
        """Not by Where, which older runtimes lack for doubles."""
        truth = self.real(condition)
        return self.added(
            self.op("Mul", truth, chosen), self.op("Mul", self.op("Sub", 1.0, truth), other)
        )

    def _place(self, name: str, attribute: Attribute, fill: int) -> Value:
        def place(code: int) -> int:
            return code if code != GAP else attribute.size if fill == GAP else fill

        if attribute.kind == "nominal":
            places = [place(code) for code in range(GAP, attribute.size)]
            return self.op("Gather", places, self._label_number(name, attribute))
        value = name
        if attribute.spelling.percent:  # as ``Spelling.with_signs_restored``
            is_bare = self.op("Greater", self.op("Abs", name), attribute.spelling.most_without_sign)
            restored = self.op("Div", self.op("Round", self.op("Mul", name, 1e10)), 1e12)
            value = self._choice(is_bare, restored, name)
        cuts = np.array([*attribute.cuts, np.inf])
        found = self._sum(self.whole(self.op("Greater", self._upright(value), cuts)))
        for number, code in attribute.exact_codes.items():
            found = self.op("Where", self.op("Equal", value, number), place(code), found)
        is_finite = self.op("Less", self.op("Abs", value), np.inf)
        return self.op("Where", is_finite, found, place(attribute.gap_code))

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
        own = table[self._layout.span(column)]
        return self._cell(
            np.pad(own, [(0, 1), (0, 0)], constant_values=gap), [self._places[column]]
        )

    def _over_others(self, blocks: list[Floats | None], column: int, k: int) -> Value:
        """The sum of a cell from each block, whose axes are this column's values and another's."""
        sizes = self._layout.sizes
        starts = np.cumsum([0, *sizes + 1])
        table = np.zeros((sizes[column] + 1, starts[-1], k))
        for start, block in zip(starts, blocks, strict=False):
            if block is not None:
                table[:-1, start : start + block.shape[1]] = block
        others = self.op("Add", self._all, starts[:-1])
        return self._sum(self._cell(table, [self._upright(self._places[column]), others]))

    def _is_known(self, column: int) -> Value:
        return self.op("Gather", self._known, [column], axis=1)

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
        layout, terms = self._layout, []
        for i, exponent in enumerate(shape.exponents):
            blocks = [
                None if j == i else layout.pair(shape.weighted, i, j) for j in range(len(layout))
            ]
            share = self.op("MatMul", self._known, shape.weights[i, :, None])
            total = self._over_others(blocks, i, shape.alone.shape[1])
            mixed = self.op("Div", total, self.op("Max", share, _LEAST))
            chosen = self._choice(
                self.op("Greater", share, 0.0), mixed, self._single(shape.alone, i, 1)
            )
            term = self.op("Log", self.op("Max", chosen, _LEAST))
            terms.append(self.op("Mul", term, self.op("Mul", self._is_known(i), exponent)))
        return self.added(*terms)

    @log_scores.register
    def _average(self, shape: Average) -> Value:
        layout, members = self._layout, []
        logs = np.log(np.maximum(shape.conditional, _LEAST))
        joint = np.where(shape.joint[:, :1] > 0, np.log(np.maximum(shape.joint, _LEAST)), _NEVER)
        for j in range(len(layout)):
            blocks = [
                None if i == j else layout.pair(logs, i, j).swapaxes(0, 1)
                for i in range(len(layout))
            ]
            member = self.added(
                self._single(joint, j, _NEVER), self._over_others(blocks, j, joint.shape[1])
            )
            members.append(self._upright(member))
        # Dividing by the number of members would change no probability.
        total = self.log_sum(self.op("Concat", *members, axis=1))
        return self._choice(
            self.op("Greater", total, _NEVER / 2), total, self.log_scores(shape.fallback)
        )

    @log_scores.register
    def _vote(self, shape: Vote) -> Value:
        votes = []
        for member, vote in zip(shape.members, shape.votes, strict=True):
            scores = self.log_scores(member)
            enough = self.op("Sub", self.op("ReduceMax", scores, [1]), TIE)
            is_best = self.op(
                "Cast", self.op("GreaterOrEqual", scores, enough), to=TensorProto.FLOAT
            )
            first = self.op("ArgMax", is_best, axis=1, keepdims=0)
            votes.append(self._cell(vote * np.eye(len(member.log_prior)), [first]))
        return self.added(*votes)

    @log_scores.register
    def _blend(self, shape: Blend) -> Value:
        members = [self._upright(self.log_scores(member)) for member in shape.members]
        return self.log_sum(
            self.added(self.op("Concat", *members, axis=1), np.log(shape.weights)[:, None])
        )

    @log_scores.register
    def _tree(self, shape: Tree) -> Value:
        """Leaves are numbered after the inner nodes, and every branch of one leads back to it."""
        inner, leaves, sizes = len(shape.splits), len(shape.log_priors), shape.sizes
        targets = np.where(shape.branches < 0, inner + ~shape.branches, shape.branches)
        firsts = shape.ends - sizes[shape.splits] - 1
        depths = np.ones(inner + leaves, np.int64)
        for at in range(inner):
            depths[targets[firsts[at] : shape.ends[at]]] = depths[at] + 1
        targets = np.append(targets, np.arange(inner, inner + leaves))
        firsts = np.append(firsts, len(shape.branches) + np.arange(leaves))
        splits, is_inner = np.pad(shape.splits, (0, leaves)), np.arange(inner + leaves) < inner
        node = self.op("Mul", self._upright(self._places[0]), 0)
        for _ in range(depths.max() - 1):
            place = self.op("GatherElements", self._all, self.op("Gather", splits, node), axis=1)
            step = self.op("Mul", place, self.op("Gather", is_inner, node))
            node = self.op("Gather", targets, self.added(self.op("Gather", firsts, node), step))
        leaf = self.op("Sub", node, inner)
        with_gaps = np.insert(shape.log_values, self._layout.offsets[1:], 0.0, axis=1)
        values = self.added(self._all, np.cumsum(sizes + 1) - sizes - 1)
        priors = self._cell(shape.log_priors, [leaf])
        return self.added(self._sum(priors), self._sum(self._cell(with_gaps, [leaf, values])))
