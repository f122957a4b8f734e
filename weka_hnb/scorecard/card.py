"""The whole points of a card, under given choices."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.learners.learner import Learned
from weka_hnb.scorecard.assembly import Order, pair_term
from weka_hnb.scorecard.axes import NO_AXIS, Axis, main_shapes
from weka_hnb.scorecard.bins import has_order, regular_values
from weka_hnb.scorecard.design import Axes
from weka_hnb.scorecard.fitting import CONSTANT_PRIOR_SCALE, Fit
from weka_hnb.scorecard.settings import Choices, Condition, Settings, count_lines
from weka_hnb.scorecard.stepwise import renumbered
from weka_hnb.scorecard.uncertainty import standard_errors
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.card import summable
from weka_hnb.scoring.fitted import Fitted, JointFit, WholePoints
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import Rows, layout_of
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Table

_VARIANCE = 1.0  # of a line's effect beforehand
_SHARED_BY_NEIGHBOURS, _OWN = 1.5, 0.1  # the parts of that variance, for bands in order
_ROUNDS, _DESCENTS = 3, 2


def fit_card(
    read: Callable[[Settings], Choices],
    settings: Settings,
    table: Table,
    observed: Floats,
    trends: Mapping[str, int],
) -> Learned:
    """The whole points that fit the rows best. ``observed`` weighs them by their evidence.

    Bands that then say nothing apart are joined, and the points fitted again, so that the card's
    own settings give the same card. ``trends`` are the directions that the search held to.
    """
    while True:
        choices = read(settings)
        card, points, rules = _card(choices, table, observed)
        bands = [
            _joined(attribute, bands, own, card.rows.codes[:, at], trends.get(attribute.name, 0))
            for at, (attribute, bands, own) in enumerate(
                zip(choices.schema.attributes, choices.bands, points, strict=True)
            )
        ]
        if count_lines(bands, rules) == count_lines(choices.bands, choices.rules):
            return card
        settings = Settings(replace(choices, bands=bands, rules=rules).to_plain())


def _joined(attribute: Attribute, bands: Ints, points: Floats, codes: Ints, trend: int) -> Ints:
    """Neighbours are one band if their points, given by code, are equal or go against the trend."""
    firsts = np.unique(bands[: regular_values(attribute)], return_index=True)[1]
    joined, is_in_order = bands.copy(), has_order(attribute) or trend
    for a, b in combinations(range(len(firsts)), 2):
        step = points[firsts[b]] - points[firsts[a]]
        if (b == a + 1 or not is_in_order) and (not step.any() or trend * step[-1] < 0):
            joined[bands == b] = joined[firsts[a]]
    if attribute.gap_is_value and not (bands[codes] == bands[-1]).any():
        joined[joined == joined[-1]] = np.bincount(joined[codes]).argmax()
    return renumbered(joined)


def _card(
    choices: Choices, table: Table, observed: Floats
) -> tuple[Learned, list[Floats], list[tuple[Condition, Condition]]]:
    """The card, each column's points by code, and the rules that have any points."""
    schema, scale = choices.schema, choices.scale
    rows = schema.rows_of(table)
    order, layout, k = Order.of(rows, schema), layout_of(rows.sizes), rows.n_classes
    order = replace(order, columns=list(range(len(layout))))
    sign = 1 if choices.positive == 1 else -1
    directions = sign * np.array(choices.directions)
    by_class = order.counts.classes
    constant = np.log(np.where(by_class, by_class, 0.5 * min(1, rows.weights.max())))
    singles, errors = np.zeros((2, layout.values, k))
    rules = []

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
        axes = tuple(
            Bands(axis.attribute, schema.attributes[axis.attribute], axis.places)
            for axis in (first, second)
        )
        rules.append(pair_term(axes, rounded, spread, rows))
    origin = np.zeros(k)
    if k == 2:
        origin[choices.positive] = summable(math.log(scale.base_odds))
    prior = origin + whole(constant - constant.mean() - origin)
    form = Product(prior, (Lookups.without_parents(layout, singles),))
    fill = np.array(list(_fills(choices, order)), np.int16)
    fitted = Fitted(
        rows.sizes,
        fill,
        form,
        pairs=tuple(rules),
        scorecard=JointFit(directions, errors),
        card=WholePoints(np.concatenate(choices.bands), scale.base_score, scale.point, origin),
    )
    card = Learned(schema, rows, fitted)
    scoring = [
        rule for rule, own in zip(choices.rules, rules, strict=False) if own.log_values.any()
    ]
    return card, [singles[span] for span in layout.spans], scoring


def _fills(choices: Choices, order: Order) -> Iterator[int]:
    """Where the settings do not say, what training never saw goes with the commonest values."""
    for at, (attribute, bands) in enumerate(
        zip(choices.schema.attributes, choices.bands, strict=True)
    ):
        values = regular_values(attribute)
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
            covariance, in_order = (
                np.eye(len(shares)),
                shares[: bands[: regular_values(attribute)].max() + 1],
            )
            if has_order(attribute):
                places = (in_order.cumsum() - in_order / 2) / in_order.sum()
                alike = _SHARED_BY_NEIGHBOURS * np.exp(-np.abs(places[:, None] - places))
                covariance[: len(places), : len(places)] = alike + _OWN * np.eye(len(places))
            shapes = main_shapes(covariance, shares / shares.sum(), len(shares))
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
