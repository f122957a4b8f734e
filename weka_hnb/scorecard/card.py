"""The whole points of a card, under given choices."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.learners.learner import Learned
from weka_hnb.scorecard.axes import NO_AXIS, Axis, main_shapes
from weka_hnb.scorecard.design import Axes
from weka_hnb.scorecard.fitting import CONSTANT_PRIOR_SCALE, Fit
from weka_hnb.scorecard.settings import Choices
from weka_hnb.scorecard.tables import Order, pair_weights
from weka_hnb.scorecard.uncertainty import standard_errors
from weka_hnb.scoring.card import summable
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups, Pairs
from weka_hnb.table.codes import Rows, layout_of
from weka_hnb.table.table import Table

_VARIANCE = 1.0  # of a line's effect beforehand
_ROUNDS, _DESCENTS = 3, 2


def fit_card(choices: Choices, table: Table, observed: Floats) -> Learned:
    """The whole points that fit the rows best. ``observed`` weighs them by their evidence."""
    schema, scale = choices.schema, choices.scale
    rows = schema.rows_of(table)
    order, layout, k = Order.of(rows, schema), layout_of(rows.sizes), rows.n_classes
    order = replace(order, columns=list(range(len(layout))))
    sign = 1 if choices.positive == 1 else -1
    directions = sign * np.array(choices.directions)
    by_class = order.counts.classes
    constant = np.log(np.where(by_class, by_class, 0.5 * min(1, rows.weights.max())))
    singles, errors = np.zeros((2, layout.values, k))
    rules, rule_errors = [], [np.empty((0, k))]

    def whole(values: Floats) -> Floats:
        if k > 2:
            return np.rint(values / scale.point) * scale.point
        return np.rint(np.diff(values) / scale.point) * scale.point * np.array([-0.5, 0.5])

    fit = _fitted(choices, replace(rows, weights=observed), order, directions)
    tables = zip(fit.design.axes, fit.tables(), standard_errors(fit), strict=True) if fit else ()
    for (first, second), outputs, spread in tables:
        values, spread = order.for_classes(outputs), order.for_classes(spread, (1, 1))
        span = layout.span(first.attribute)
        if first is NO_AXIS:
            constant += values[0, 0]
            continue
        rounded = whole(values)
        if second is NO_AXIS:
            singles[span], errors[span] = rounded[first.places, 0], spread[first.places, 0]
            lost = (values - rounded)[first.places, 0]
            constant += np.average(lost, axis=0, weights=order.counts.singles[span].sum(axis=1))
            continue
        groups = np.zeros(layout.values, np.int64)
        groups[span], groups[layout.span(second.attribute)] = first.places, second.places
        members = np.array([[first.attribute, second.attribute]])
        rules.append(Pairs(rows.sizes, groups, members, rounded.reshape(-1, k)))
        rule_errors.append(spread.reshape(-1, k))
    origin = np.zeros(k)
    if k == 2:
        origin[choices.positive] = summable(math.log(scale.base_odds))
    prior = origin + whole(constant - constant.mean() - origin)
    structure = {
        "pair_weights": np.vstack([np.empty((0, k)), *(pair_weights(r, rows) for r in rules)]),
        "errors": errors,
        "pair_errors": np.vstack(rule_errors),
        "directions": directions,
        "bands": np.concatenate(choices.bands),
        "scale": np.array([scale.base_score, scale.point]),
        "origin": origin,
    }
    form = Product(prior, (Lookups.without_parents(layout, singles), *rules))
    fill = np.array(list(_fills(choices, order)), np.int16)
    return Learned(schema, rows, Fitted(rows.sizes, fill, form, structure))


def _fills(choices: Choices, order: Order) -> Iterator[int]:
    """Where the settings do not say, what training never saw goes with the commonest values."""
    for at, (attribute, bands) in enumerate(
        zip(choices.schema.attributes, choices.bands, strict=True)
    ):
        values = max(1, len(attribute.labels)) if attribute.kind == "nominal" else attribute.bins
        rows = order.counts.single(at).sum(axis=1)[:values]
        given = choices.fill[at]
        band = np.bincount(bands[:values], rows).argmax() if given == GAP else bands[given]
        if given != GAP and attribute.kind != "nominal":
            yield given
            continue
        is_alike = bands == band
        for column, meets in (each for rule in choices.rules for each in rule):
            if column == at and given != GAP:
                is_alike &= meets == meets[given]
        yield int(np.where(is_alike[:values], rows, -1).argmax())


def _fitted(choices: Choices, rows: Rows, order: Order, directions: Ints) -> Fit | None:
    if len(order.classes) < 2:
        return None
    cases = order.applied_to(rows).distinct()
    tables: list[Axes] = []
    for at, (attribute, bands) in enumerate(
        zip(choices.schema.attributes, choices.bands, strict=True)
    ):
        if bands.any():
            weights = np.bincount(bands[cases.codes[:, at]], cases.weights, bands.max() + 1)
            shares = np.maximum(weights / weights.sum(), 1e-7)
            shapes = main_shapes(np.eye(len(shares)), shares / shares.sum(), len(shares))
            values = len(attribute.labels) if attribute.kind == "nominal" else attribute.bins
            in_order = shares[: bands[:values].max(initial=0) + 1]
            axis = Axis(at, bands, *shapes, order.sign * directions[at], in_order)
            tables.append((axis, NO_AXIS))
    is_met = np.array([[0.0], [1.0]]), np.ones(1)
    for rule in choices.rules:
        first, second = (Axis(at, meets.astype(np.int64), *is_met) for at, meets in rule)
        tables.append((first, second))
    starts = [(axes, 0.0, _VARIANCE) for axes in tables]
    outputs = 1 if cases.n_classes == 2 else cases.n_classes
    fit = Fit(cases, np.eye(outputs), [*starts, ((NO_AXIS, NO_AXIS), 0.0, CONSTANT_PRIOR_SCALE)])
    fit.improve(_ROUNDS)
    for _ in range(_DESCENTS):
        fit.finish()
    return fit
