"""A model of lookup tables as PMML 4.4: a Scorecard for a two-class card, or a RegressionModel."""

import math
import re
from collections.abc import Iterable, Sequence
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
    lookup_tables,
)
from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_text
from weka_hnb.render.card import conditions
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.card import Card, Line, card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.terms import Term

_REASONS = ("reason_1", "reason_2", "reason_3")
_NAMESPACES = {"xmlns": "http://www.dmg.org/PMML-4_4", "xmlns:data": "urn:weka-hnb:cells"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NUMBER = {"optype": "continuous", "dataType": "double"}
_TEXT = {"optype": "categorical", "dataType": "string"}


def write(model: TrainedModel, positive: int, output: Path) -> None:
    tables = lookup_tables(model)
    card = card_of(model, positive)
    if card and card.lines and len(card.totals) == 1:
        writer = _Writer(model, positive, ["points", *_REASONS])
        body = writer.scorecard(card)
    else:
        writer = _Writer(model, positive, list(card.named_totals) if card else [])
        body = writer.regression(tables, card)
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
        self._chances = [f"p_{label}" for label in schema.class_labels]
        outputs = ["score", *self._chances, *more_outputs]
        self._inputs = input_names(schema, outputs)
        self._taken = {*outputs, *self._inputs}
        self._target = self._new_name(schema.class_name)
        self._derived: list[Element] = []
        self._bands: dict[Bands, str] = {}
        self._cleaned: dict[str, tuple[str, str]] = {}  # by input: trimmed, and in lower case too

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
        if name not in self._cleaned:
            text = _call("replace", name, *_texts(f"^{ANY_PADDING}+|{ANY_PADDING}+$", ""))
            text.set("mapMissingTo", "")
            for plain, odd in ODD_CHARACTERS.items():
                text = _call("replace", text, *_texts(f"[{odd}]", plain))
            clean = self._derive(f"clean {name}", text, **_TEXT)
            lower = self._derive(f"lower {name}", _call("lowercase", clean), **_TEXT)
            self._cleaned[name] = clean, lower
        places = (
            _mapped(
                [field],
                ((text, bands.places[code]) for text, code in codes.items()),
                dataType="integer",
                defaultValue=bands.places[GAP],
            )
            for field, codes in zip(self._cleaned[name], label_codes(bands.attribute), strict=True)
            if codes
        )
        return _call("min", int(bands.places[GAP]), *places)  # what is not found has the last place

    def _of_number(self, bands: Bands, name: str) -> Element:
        attribute, value, bins = bands.attribute, name, []
        if attribute.spelling.percent:  # as ``Spelling.with_signs_restored``
            is_bare = _call("greaterThan", _call("abs", name), attribute.spelling.most_without_sign)
            restored = _call("/", _call("rint", _call("*", name, 1e10)), 1e12)
            value = self._derive(f"share of {name}", _call("if", is_bare, restored, name))
        for band, first, last in bands.runs:
            low = {"leftMargin": attribute.cuts[first - 1]} if first else {}
            high = {"rightMargin": attribute.cuts[last]} if last < len(attribute.cuts) else {}
            interval = _tag("Interval", closure="openClosed", **low, **high)
            bins.append(_tag("DiscretizeBin", interval, binValue=band))
        place = _tag("Discretize", *bins, field=value, dataType="integer")
        if len(bins) == 1:  # an interval must have a margin
            place = _tag("Constant", text=bands.runs[0][0], dataType="integer")
        for number, code in attribute.exact_codes.items():
            place = _call("if", _call("equal", value, number), int(bands.places[code]), place)
        is_finite = _call("lessOrEqual", _call("abs", value), float(np.finfo(float).max))
        return _call(
            "if", _call("isMissing", name), bands.gap, _call("if", is_finite, place, bands.gap)
        )

    def _lookup(self, term: Term, values: Floats | Ints) -> Element:
        rows = ((*cell, float(value)) for cell, value in np.ndenumerate(values) if value)
        if not values.any():
            return _tag("Constant", text=0.0, dataType="double")
        return _mapped(list(map(self._band, term.axes)), rows, dataType="double", defaultValue=0.0)

    def regression(self, tables: list[Term], card: Card | None) -> Element:
        """Each class has its log score less that of the positive one."""
        own, prior, labels = (
            self._positive,
            self._model.fitted.log_prior,
            self._model.schema.class_labels,
        )
        by_class, leads = [], []
        for at, label in enumerate(labels):
            predictors = []
            if at != own:
                cells = (
                    self._lookup(t, t.log_values[..., at] - t.log_values[..., own]) for t in tables
                )
                total = _call("sum", float(prior[at] - prior[own]), *cells)
                leads.append(self._derive(f"lead of {label}", total))
                predictors.append(_tag("NumericPredictor", name=leads[-1], coefficient=1))
            by_class.append(_tag("RegressionTable", *predictors, intercept=0, targetCategory=label))
        best = self._derive("greatest lead", _call("max", *leads))
        rest = _call("ln", _call("sum", *(_call("exp", _call("-", lead, best)) for lead in leads)))
        outputs = [_output("score", _call("-", _call("-", 0.0, best), rest))]
        outputs += [
            _tag("OutputField", name=name, feature="probability", value=label, **_NUMBER)
            for name, label in zip(self._chances, labels, strict=True)
        ]
        for name, at in card.named_totals.items() if card else ():
            assert card
            points = (self._lookup(t, card.total(at, t.log_values)) for t in tables)
            total = self._derive(f"sum of {name}", _call("sum", float(card.start[at]), *points))
            outputs.append(_output(name, _tag("FieldRef", field=total)))
        target = _tag("MiningField", name=self._target, usageType="target")
        kind = {"functionName": "classification", "normalizationMethod": "softmax"}
        return _tag("RegressionModel", *self._opening(outputs, target), *by_class, **kind)

    def scorecard(self, card: Card) -> Element:
        """A reason is a line whose points speak for the positive class."""
        by_term: dict[Term, list[Line]] = {}
        for line in card.lines:
            by_term.setdefault(line.term, []).append(line)
        characteristics = [
            _tag("Characteristic", *self._attributes(lines), name=term.name, baselineScore=0)
            for term, lines in by_term.items()
        ]
        base_score, base_odds, *_ = card.scale
        lead = _call(
            "*",
            _call("-", "points", float(base_score)),
            card.whole.point,
        )
        outputs = [
            _tag("OutputField", name="points", feature="predictedValue", **_NUMBER),
            _output("score", _call("+", lead, math.log(base_odds))),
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

    def _attributes(self, lines: list[Line]) -> list[Element]:
        attributes, fill = [], self._model.fitted.fill
        for line in lines:
            tests = []
            for bands, band in zip(line.term.axes, line.cell, strict=True):
                places = (
                    [band, bands.places[GAP]]
                    if bands.groups[fill[bands.column]] == band
                    else [band]
                )
                among = _tag("Array", text=" ".join(map(str, places)), type="int")
                tests.append(
                    _tag(
                        "SimpleSetPredicate", among, field=self._band(bands), booleanOperator="isIn"
                    )
                )
            test = (
                _tag("CompoundPredicate", *tests, booleanOperator="and") if tests[1:] else tests[0]
            )
            reason = " & ".join(conditions(line))
            attributes.append(
                _tag("Attribute", test, partialScore=line.points[0], reasonCode=reason)
            )
        if len(lines[0].cell) > 1:
            attributes.append(
                _tag("Attribute", _tag("True"), partialScore=0, reasonCode=f"not ({reason})")
            )
        return attributes


def _output(name: str, expression: Element) -> Element:
    return _tag("OutputField", expression, name=name, feature="transformedValue", **_NUMBER)
