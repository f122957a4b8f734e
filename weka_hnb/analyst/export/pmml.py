"""A model of lookup tables as PMML 4.4: a Scorecard for a two-class card, or a RegressionModel."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from weka_hnb._version import __version__
from weka_hnb.analyst.export.inputs import (
    ANY_PADDING,
    ODD_CHARACTERS,
    input_names,
    label_codes,
    lead_of,
    lookup_tables,
)
from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_text
from weka_hnb.render.card import conditions
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.card import Card, Line, card_of
from weka_hnb.scoring.model import TrainedModel

_REASONS = ("reason_1", "reason_2", "reason_3")
_NAMESPACES = {"xmlns": "http://www.dmg.org/PMML-4_4", "xmlns:data": "urn:weka-hnb:cells"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LARGEST = sys.float_info.max
_NUMBER = {"optype": "continuous", "dataType": "double"}
_TEXT = {"optype": "categorical", "dataType": "string"}


def write(model: TrainedModel, positive: int, output: Path) -> None:
    card = card_of(model, positive)
    if card and card.lines and len(card.totals) == 1:
        writer = _Writer(model, positive, ["points", *_REASONS])
        body = writer.scorecard(card)
    else:
        writer = _Writer(model, positive, list(card.named_totals) if card else [])
        body = writer.regression(card)
    header = _tag("Header", _tag("Application", name="weka_hnb", version=__version__))
    root = _tag("PMML", header, writer.dictionary(), body, version="4.4", **_NAMESPACES)
    ElementTree.indent(root)
    write_text(
        output, f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
    )


def _tag(tag: str, /, *children: Element, text: Any = None, **attributes: Any) -> Element:
    element = Element(tag, {key: _text(value) for key, value in attributes.items()})
    element.extend(children)
    element.text = None if text is None else _text(text)
    return element


def _text(value: Any) -> str:
    if _NOT_XML.search(text := str(value)):
        raise InputError(f"PMML cannot hold the control character in {text!r}; remove it")
    return text


def _call(function: str, *arguments: Element | float | str) -> Element:
    """Text stands for the field of that name."""

    def expression(given: Element | float | str) -> Element:
        if isinstance(given, str):
            return _tag("FieldRef", field=given)
        if isinstance(given, Element):
            return given
        return _tag("Constant", text=given, dataType="integer" if type(given) is int else "double")

    return _tag("Apply", *map(expression, arguments), function=function)


def _texts(*texts: str) -> list[Element]:
    return [_tag("Constant", text=text, dataType="string") for text in texts]


def _mapped(fields: Sequence[str], rows: Iterable[Sequence[Any]], **attributes: Any) -> Element:
    """Each row has a value of each field, and then the result."""
    keys = [*(f"data:key{at + 1}" for at in range(len(fields))), "data:value"]
    lines = (
        _tag("row", *(_tag(k, text=v) for k, v in zip(keys, row, strict=True))) for row in rows
    )
    pairs = (_tag("FieldColumnPair", field=f, column=k) for f, k in zip(fields, keys, strict=False))
    return _tag(
        "MapValues", *pairs, _tag("InlineTable", *lines), outputColumn=keys[-1], **attributes
    )


class _Writer:
    def __init__(self, model: TrainedModel, positive: int, more_outputs: list[str]) -> None:
        self._model, self._positive, schema = model, positive, model.schema
        self._tables = lookup_tables(model)
        self._chances = [f"p_{label}" for label in schema.class_labels]
        outputs = ["score", *self._chances, *more_outputs]
        self._inputs = input_names(schema, outputs)
        self._taken = {*outputs, *self._inputs}
        self._target = self._new_name(schema.class_name)
        self._derived: list[Element] = []
        self._bands: dict[Bands, str] = {}

    def _new_name(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _derive(self, name: str, expression: Element, **kind: str) -> str:
        name = self._new_name(name)
        self._derived.append(_tag("DerivedField", expression, name=name, **(kind or _NUMBER)))
        return name

    def dictionary(self) -> Element:
        schema = self._model.schema
        fields = [
            _tag("DataField", name=name, **_TEXT)
            if attribute.kind == "nominal"
            else _tag(
                "DataField", _tag("Value", value="NaN", property="missing"), name=name, **_NUMBER
            )
            for name, attribute in zip(self._inputs, schema.attributes, strict=True)
        ]
        labels = (_tag("Value", value=label) for label in schema.class_labels)
        return _tag(
            "DataDictionary", *fields, _tag("DataField", *labels, name=self._target, **_TEXT)
        )

    def _opening(self, outputs: list[Element], *targets: Element) -> list[Element]:
        fields = (_tag("MiningField", name=name) for name in self._inputs)
        return [
            _tag("MiningSchema", *fields, *targets),
            _tag("Output", *outputs),
            _tag("LocalTransformations", *self._derived),
        ]

    def _band(self, bands: Bands) -> str:
        """The field that holds a row's place on this axis."""
        if bands not in self._bands:
            name = self._inputs[bands.column]
            place = (self._of_number if bands.is_scale else self._of_label)(bands, name)
            kind = {"optype": "categorical", "dataType": "integer"}
            self._bands[bands] = self._derive(f"band of {name}", place, **kind)
        return self._bands[bands]

    def _of_label(self, bands: Bands, name: str) -> Element:
        text = _call("replace", name, *_texts(f"^{ANY_PADDING}+|{ANY_PADDING}+$", ""))
        text.set("mapMissingTo", "")
        for plain, odd in ODD_CHARACTERS.items():
            text = _call("replace", text, *_texts(f"[{odd}]", plain))
        clean = self._derive(f"clean {name}", text, **_TEXT)
        lower = self._derive(f"lower {name}", _call("lowercase", clean), **_TEXT)
        places = (
            _mapped(
                [field],
                ((text, bands.places[code]) for text, code in codes.items()),
                dataType="integer",
                defaultValue=bands.places[GAP],
            )
            for field, codes in zip((clean, lower), label_codes(bands.attribute), strict=True)
            if codes
        )
        return _call("min", int(bands.places[GAP]), *places)  # what is not found has the last place

    def _of_number(self, bands: Bands, name: str) -> Element:
        attribute, value, bins = bands.attribute, name, []
        if attribute.spelling.percent:  # as ``Spelling.with_signs_restored``
            is_bare = _call("greaterThan", _call("abs", name), attribute.spelling.most_without_sign)
            restored = _call("/", _call("rint", _call("*", name, 1e10)), 1e12)
            value = self._derive(f"share of {name}", _call("if", is_bare, restored, name))
        edges = [-_LARGEST, *attribute.cuts, _LARGEST]  # beyond them is no number
        for band, first, last in bands.runs:
            margins = {"leftMargin": edges[first], "rightMargin": edges[last + 1]}
            interval = _tag("Interval", closure="openClosed", **margins)
            bins.append(_tag("DiscretizeBin", interval, binValue=band))
        place = _tag("Discretize", *bins, field=value, dataType="integer", defaultValue=bands.gap)
        for number, code in attribute.exact_codes.items():
            place = _call("if", _call("equal", value, number), int(bands.places[code]), place)
        return _call("if", _call("isMissing", name), bands.gap, place)

    def _sum(self, name: str, start: float, shown: Callable[[Floats], Any]) -> str:
        """A field that adds up the terms. ``shown`` makes one number of each place's log values."""
        addends = []
        for term in self._tables:
            rows = [(*at, float(x)) for at, x in np.ndenumerate(shown(term.log_values)) if x]
            if rows:
                fields = list(map(self._band, term.axes))
                addends.append(_mapped(fields, rows, dataType="double", defaultValue=0.0))
        return self._derive(name, _call("sum", float(start), *addends))

    def regression(self, card: Card | None) -> Element:
        """Each class has its log score less that of the positive one."""
        labels, by_class, leads = self._model.schema.class_labels, [], []
        for at, label in enumerate(labels):
            predictors = []
            if at != self._positive:
                lead = partial(lead_of, at, self._positive)
                leads.append(
                    self._sum(f"lead of {label}", lead(self._model.fitted.log_prior), lead)
                )
                predictors.append(_tag("NumericPredictor", name=leads[-1], coefficient=1))
            by_class.append(_tag("RegressionTable", *predictors, intercept=0, targetCategory=label))
        best = self._derive("greatest lead", _call("max", *leads))
        rest = _call("ln", _call("sum", *(_call("exp", _call("-", lead, best)) for lead in leads)))
        outputs = [_output("score", _call("-", _call("-", 0.0, best), rest))]
        outputs += [
            _tag("OutputField", name=name, feature="probability", value=label, **_NUMBER)
            for name, label in zip(self._chances, labels, strict=True)
        ]
        if card:
            for name, at in card.named_totals.items():
                total = self._sum(f"sum of {name}", card.start[at], partial(card.total, at))
                outputs.append(_output(name, _tag("FieldRef", field=total)))
        target = _tag("MiningField", name=self._target, usageType="target")
        kind = {"functionName": "classification", "normalizationMethod": "softmax"}
        return _tag("RegressionModel", *self._opening(outputs, target), *by_class, **kind)

    def scorecard(self, card: Card) -> Element:
        """A reason is a line whose points speak for the positive class."""
        characteristics = [
            _tag("Characteristic", *self._attributes(lines), name=term.name, baselineScore=0)
            for term, lines in groupby(card.lines, lambda line: line.term)
        ]
        outputs = [
            _tag("OutputField", name="points", feature="predictedValue", **_NUMBER),
            _output(
                "score", _call("+", _call("*", "points", card.whole.point), card.log_odds_at(0))
            ),
        ]
        for at, name in enumerate(self._chances):
            against = _call("*", "score", -1.0 if at == card.positive else 1.0)
            outputs.append(_output(name, _call("/", 1.0, _call("+", 1.0, _call("exp", against)))))
        outputs += [
            _tag("OutputField", name=name, feature="reasonCode", rank=rank, **_TEXT)
            for rank, name in enumerate(_REASONS, 1)
        ]
        return _tag(
            "Scorecard",
            *self._opening(outputs),
            _tag("Characteristics", *characteristics),
            functionName="regression",
            initialScore=card.start[0],
            useReasonCodes="true",
            reasonCodeAlgorithm="pointsAbove" if card.whole.point > 0 else "pointsBelow",
            baselineMethod="neutral",
        )

    def _attributes(self, lines: Iterable[Line]) -> Iterator[Element]:
        for line in lines:
            test, *others = map(self._is_in, line.term.axes, line.cell)
            if others:
                test = _tag("CompoundPredicate", test, *others, booleanOperator="and")
            reason = " & ".join(conditions(line))
            yield _tag("Attribute", test, partialScore=line.points[0], reasonCode=reason)
            if others:  # a rule may not hold
                yield _tag("Attribute", _tag("True"), partialScore=0, reasonCode=f"not ({reason})")

    def _is_in(self, bands: Bands, band: int) -> Element:
        takes_unknown = bands.groups[self._model.fitted.fill[bands.column]] == band
        among = _tag(
            "Array", text=f"{band} {bands.places[GAP]}" if takes_unknown else band, type="int"
        )
        return _tag("SimpleSetPredicate", among, field=self._band(bands), booleanOperator="isIn")


def _output(name: str, expression: Element) -> Element:
    return _tag("OutputField", expression, name=name, feature="transformedValue", **_NUMBER)
