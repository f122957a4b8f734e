"""From a card's settings to the bands and rules of one table's values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weka_hnb.core.arrays import GAP, Ints
from weka_hnb.core.errors import suggest
from weka_hnb.scorecard.bins import binned, labelled
from weka_hnb.scorecard.settings import MOST_LINES, Choices, Condition, Mask, Settings, count_lines
from weka_hnb.scorecard.stepwise import renumbered
from weka_hnb.scoring.bands import MISSING
from weka_hnb.scoring.card import ANY_OTHER, NO_LINE
from weka_hnb.table.labels import without_markers
from weka_hnb.table.matching import match
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.table import Column, Table
from weka_hnb.table.values import label_text


def choices_for(
    settings: Settings, table: Table, left_out: dict[str, str], positive: int
) -> Choices:
    """What the settings mean for this table's values. ``positive`` holds unless they name one."""
    markers = [each.of(str) for each in settings["missing"].items()]
    offered = {each.name: each for each in table.predictors(left_out)}
    listed, rules = settings["columns"], settings["pairs"].items()
    names = listed.keys(offered, "predictor of the table")
    for rule in rules:
        if len(both := rule.keys(offered, "predictor of the table")) != 2:
            raise rule.fault("must have a condition on each of two columns")
        for name in both:
            if listed[name].direction():
                raise rule[name].fault("has a direction, which a pair could undo; drop one of them")
        names += both
    if not names:
        raise listed.fault("names no column; add one, such as [columns.age]")
    attributes = tuple(
        _attribute(without_markers(column, markers), listed[name], [rule[name] for rule in rules])
        for name, column in offered.items()
        if name in names
    )
    unused = dict.fromkeys((name for name in offered if name not in names), NO_LINE)
    labels = tuple(table.target.labels)
    schema = Schema(attributes, table.target.name, labels, left_out | unused).with_missing(markers)
    banded = (_bands(a, listed[a.name], [rule[a.name] for rule in rules]) for a in attributes)
    bands, fill = zip(*banded, strict=True)
    if (lines := count_lines(bands, rules)) > MOST_LINES:
        raise listed.fault(f"make {lines:,} lines, and the limit is {MOST_LINES}; have fewer")
    if settings["positive"].value is not None:
        positive = _place(settings["positive"], labels, "class")
    directions = [listed[name].direction() * (1 if positive else -1) for name in schema.names]
    if len(labels) > 2 and any(directions):
        raise listed.fault(f"has directions, which need two classes, but there are {len(labels)}")

    def condition(given: Settings) -> Condition:
        at = schema.names.index(str(given.path[-1]))
        return at, _meets(attributes[at], given)

    met = [
        (condition(rule[a]), condition(rule[b])) for rule in rules for a, b in [sorted(rule.value)]
    ]
    return Choices(schema, list(bands), met, directions, settings.scale(), positive, list(fill))


def _attribute(column: Column, own: Settings, conditions: list[Settings]) -> Attribute:
    """A gap gets a code if the settings speak of it, even where training has none."""
    names_gaps = any(each["missing"].value is not None for each in conditions)
    if column.has_labels:
        own.keys(("groups", "joins", "direction"), "key of labels")
        attribute = labelled(column, bool(own.direction()))
        names_gaps |= own["joins"][MISSING].value is not None
    else:
        attribute = _number(column, own, conditions)
    return replace(attribute, gap_is_value=attribute.gap_is_value or names_gaps)


def _number(column: Column, own: Settings, conditions: list[Settings]) -> Attribute:
    own.keys(("cuts", "special", "joins", "direction"), "key of a number")
    cuts = [each.number(column.kind) for each in own["cuts"].items()]
    if cuts != sorted(set(cuts)):
        raise own["cuts"].fault("must rise; write each with no thousands separators")
    edges = (each[key] for each in conditions for key in ("up_to", "above"))
    cuts += [edge.number(column.kind) for edge in edges if edge.value is not None]
    special = [each.number("numeric") for each in own["special"].items()]
    return binned(column, None, 0, cuts, special if column.kind == "numeric" else ())


def _place(given: Settings, labels: Sequence[str], what: str = "label of the column") -> int:
    (place,) = match([label_text(given.value)], labels)
    if place == GAP:
        text = label_text(given.value)
        raise given.fault(f"is {text!r}, which is no {what}; {suggest(text, labels)}")
    return place


def _bands(attribute: Attribute, own: Settings, conditions: list[Settings]) -> tuple[Ints, int]:
    """The band of each code; and the code that stands for unseen values, if the settings say."""
    bands, fill = np.arange(attribute.size) + attribute.size, GAP
    apart = {label_text(value): attribute.bins + at for at, value in enumerate(attribute.special)}
    if attribute.kind == "nominal":
        bands[: len(attribute.labels)] = GAP
        for band, group in enumerate(own["groups"].items()):
            for label in group.items():
                if bands[place := _place(label, attribute.labels)] != GAP:
                    raise label.fault(f"is {label.value!r}, which is listed twice; keep one")
                bands[place] = band
        lists = (each[key].items() for each in conditions for key in ("among", "not_among"))
        named = {_place(label, attribute.labels) for labels in lists for label in labels}
        others = np.flatnonzero(bands == GAP).tolist()
        fill = min(others, key=named.__contains__, default=GAP)
    else:
        cuts = [each.number(attribute.kind) for each in own["cuts"].items()]
        bands[: attribute.bins] = np.searchsorted(cuts, [*attribute.cuts, np.inf])

    def code_of(given: Settings) -> int:
        if given.value == MISSING and MISSING not in attribute.labels:
            return attribute.gap_code
        if attribute.kind == "nominal":
            is_other = given.value == ANY_OTHER and ANY_OTHER not in attribute.labels
            return fill if is_other else _place(given, attribute.labels)
        number = given.number(attribute.kind)
        return attribute.exact_codes.get(number, int(np.searchsorted(attribute.cuts, number)))

    for name in own["joins"].keys([*apart, MISSING], "special code, nor missing"):
        code = apart.get(name, attribute.gap_code)
        other = code_of(own["joins"][name])
        if code == GAP:  # training has none, so it stands for that number
            fill = other
        elif other != GAP:
            bands[bands == bands[code]] = bands[other]
    return renumbered(bands), fill


def _meets(attribute: Attribute, given: Settings) -> Mask:
    meets = np.zeros(attribute.size, np.bool_)
    if attribute.kind == "nominal":
        keys = given.keys(("among", "not_among", "missing"), "condition on labels")
        meets[: len(attribute.labels)] = "not_among" in keys
        for key in ("among", "not_among"):
            meets[[_place(each, attribute.labels) for each in given[key].items()]] = key == "among"
    else:
        keys = given.keys(("up_to", "above", "among", "missing"), "condition on a number")
        tops = np.array([*attribute.cuts, np.inf])
        low = given["above"].number(attribute.kind) if "above" in keys else -np.inf
        high = given["up_to"].number(attribute.kind) if "up_to" in keys else np.inf
        if "above" in keys or "up_to" in keys:
            meets[: attribute.bins] = (tops > low) & (tops <= high)
        codes = list(map(label_text, attribute.special))
        for each in given["among"].items():
            meets[attribute.bins + _place(each, codes, "special code of the column")] = True
    if attribute.gap_is_value:
        meets[-1] = given["missing"].of(bool, False)
    if meets.all() or not meets.any():
        raise given.fault("is met by every value of the column, or by none; change it")
    return meets
