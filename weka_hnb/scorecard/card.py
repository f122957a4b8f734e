"""The whole points of a card, under given choices."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from weka_hnb.core import threads
from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.learners.learner import Learned
from weka_hnb.scorecard.assembly import Assembly, Order
from weka_hnb.scorecard.axes import NO_AXIS, Axis, axis_of_bands
from weka_hnb.scorecard.bins import has_order
from weka_hnb.scorecard.card_choices import choices_for
from weka_hnb.scorecard.design import Axes
from weka_hnb.scorecard.fitting import CONSTANT, Fit
from weka_hnb.scorecard.settings import Choices, Settings, count_lines
from weka_hnb.scorecard.stepwise import HANDFUL, renumbered, support_of
from weka_hnb.scoring.card import summable
from weka_hnb.scoring.fitted import WholePoints
from weka_hnb.table.codes import Rows
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Table

_VARIANCE = 1.0  # of a line's effect beforehand
_ROUNDS = 3


@threads.one_blas_thread()
def fit_card(
    settings: Settings,
    table: Table,
    left_out: dict[str, str],
    observed: Floats,
    positive: int,
    trends: Mapping[str, int],
) -> Learned:
    """The whole points that fit the rows best. ``observed`` weighs them by their evidence.

    Bands that then say nothing apart are joined, and the points fitted again, so that the card's
    own settings give the same card. ``trends`` are the directions that the search held to.
    """
    choices = choices_for(settings, table, left_out, positive)
    schema, scale = choices.schema, choices.scale
    rows = schema.rows_of(table)
    order = replace(Order.of(rows, schema), columns=list(range(len(schema.attributes))))
    tables = Assembly(rows, schema, order, _fit(choices, replace(rows, weights=observed), order))

    def whole(values: Floats) -> Floats:
        if rows.n_classes > 2:
            return np.rint(values / scale.point) * scale.point
        return np.rint(np.diff(values) / scale.point) * scale.point * np.array([-0.5, 0.5])

    tables.centre()
    bands, fill = [], []
    for at, (attribute, points) in enumerate(zip(schema.attributes, tables.columns, strict=True)):
        points[:] = whole(points)
        tables.constant -= tables.mean(at)
        by_code: Any = np.bincount(rows.codes[:, at], support_of(observed), attribute.size)
        trend = trends.get(attribute.name, 0)
        bands.append(_joined(attribute, choices.bands[at], points, by_code, trend))
        fill.append(_fill(choices, at, by_code[: attribute.regular_values]))
    rules = []
    for rule, term in zip(choices.rules, tables.pairs, strict=False):
        term.log_values[:] = whole(term.log_values)
        if term.log_values.any():
            rules.append(rule)
    if count_lines(bands, rules) < count_lines(choices.bands, choices.rules):
        shorter = Settings(replace(choices, bands=bands, rules=rules).to_plain())
        return fit_card(shorter, table, left_out, observed, positive, trends)

    origin = np.zeros(rows.n_classes)
    if rows.n_classes == 2:
        origin[choices.positive] = summable(math.log(scale.base_odds))
    fitted = tables.fitted(origin + whole(tables.constant - tables.constant.mean() - origin))
    card = WholePoints(np.concatenate(bands), scale.base_score, scale.point, origin)
    return Learned(schema, rows, replace(fitted, fill=np.array(fill, np.int16), card=card))


def _fit(choices: Choices, rows: Rows, order: Order) -> Fit | None:
    if len(order.classes) < 2:
        return None
    cases = order.applied_to(rows).distinct()
    tables: list[Axes] = []
    for at, bands in enumerate(choices.bands):
        if bands.any():
            weights: Any = np.bincount(bands[cases.codes[:, at]], cases.weights, bands.max() + 1)
            attribute = choices.schema.attributes[at]
            direction = order.sign * choices.directions[at]
            tables.append((axis_of_bands(at, attribute, bands, weights, direction), NO_AXIS))
    is_met = np.array([[0.0], [1.0]]), np.ones(1)
    for rule in choices.rules:
        first, second = (Axis(at, meets.astype(np.int64), *is_met) for at, meets in rule)
        tables.append((first, second))
    fit = Fit(cases, [*((axes, 0.0, _VARIANCE) for axes in tables), CONSTANT])
    fit.improve(_ROUNDS)
    fit.finish()
    return fit


def _joined(attribute: Attribute, bands: Ints, points: Floats, support: Floats, trend: int) -> Ints:
    """Neighbours are one band if their points are equal, or go against the trend.

    A band for a mere handful of gaps, or for none, joins the commonest. The arrays go by code.
    """
    firsts = np.unique(bands[: attribute.regular_values], return_index=True)[1]
    joined, is_in_order = bands.copy(), has_order(attribute) or trend
    for a, b in combinations(range(len(firsts)), 2):
        step = points[firsts[b]] - points[firsts[a]]
        if (b == a + 1 or not is_in_order) and (not step.any() or trend * step[-1] < 0):
            joined[bands == b] = joined[firsts[a]]
    by_band = np.bincount(joined, support)
    if attribute.gap_is_value and bands[-1] >= len(firsts) and by_band[bands[-1]] < HANDFUL:
        joined[joined == joined[-1]] = by_band.argmax()
    return renumbered(joined)


def _fill(choices: Choices, column: int, support: Floats) -> int:
    """The code for what training never saw. Unless the settings say, it is the commonest."""
    bands, given = choices.bands[column][: len(support)], choices.fill[column]
    if given != GAP:
        return given
    return int(np.where(bands == np.bincount(bands, support).argmax(), support, -1).argmax())
