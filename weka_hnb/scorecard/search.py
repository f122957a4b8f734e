"""The stages of a fit: the columns alone, again on stretched rulers, and then with pairs."""

import math

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.scorecard.axes import NO_AXIS, Axis, Ruler
from weka_hnb.scorecard.fitting import CONSTANT, USUAL_PRIOR_SCALE, Fit, closest_trend
from weka_hnb.scorecard.pairs import FOLDS, Candidates, with_pairs
from weka_hnb.table.codes import Rows

_ROUNDS_ALONE = 3
_ROUNDS_STRETCHED = 2
_ROUNDS_WITH_PAIRS = (4, 2)  # pairs join in two batches, the second on what the first leaves
# Chi-squared, on about one degree of freedom.
_LEAST_TREND = 4
_MOST_BREACH = 2


def search(rows: Rows, rulers: list[Ruler], pairs: int, finds_directions: bool = False) -> Fit:
    """Its tables are one for each of ``rulers``, the constant, and at most so many ``pairs``."""
    dealt = np.argsort(np.arange(len(rows)) % FOLDS, stable=True)  # so that a fold is a run
    fit = _alone(rows.take(dealt), rulers)
    if finds_directions:
        _find_directions(fit, rulers)
    fit = _stretched(fit, rulers)
    fit.improve(_ROUNDS_STRETCHED)
    candidates = Candidates.of(fit, rulers) if pairs else None
    for batch, rounds in enumerate(_ROUNDS_WITH_PAIRS, 1):
        if candidates:
            most = math.ceil(pairs * batch / len(_ROUNDS_WITH_PAIRS))
            fit = with_pairs(fit, candidates, most)
            if len(fit.design.axes) == len(rulers) + 1:  # a second look would be a second chance
                candidates = None
        fit.improve(rounds)
    fit.finish()
    return fit


def _find_directions(fit: Fit, rulers: list[Ruler]) -> None:
    """A number gets the direction that explains much of its table, and leaves only noise."""
    information = fit.curvature()[-1, 0]  # that of the constant
    for ruler, table in zip(rulers, fit.tables(), strict=False):
        if ruler.ordered < 3:
            continue
        effects, shares = table[: ruler.ordered, 0, 0], ruler.shares[: ruler.ordered]
        direction, explained, left = closest_trend(effects, information * shares)
        if explained > _LEAST_TREND and left < min(_MOST_BREACH, explained / 10):
            ruler.direction = direction


def _alone(rows: Rows, rulers: list[Ruler]) -> Fit:
    singles = [((ruler.fine(), NO_AXIS), 0.0, USUAL_PRIOR_SCALE) for ruler in rulers]
    fit = Fit(rows, [*singles, CONSTANT])
    fit.improve(_ROUNDS_ALONE)
    return fit


def _stretched(fit: Fit, rulers: list[Ruler]) -> Fit:
    """The same tables on new axes. Many classes also get the direction in which most differ."""
    shared, tables = fit.shared, []
    if fit.outputs > 1:
        spread = fit.coefficients[:-1] - fit.coefficients[:-1].mean(axis=1, keepdims=True)
        shared = np.linalg.svd(spread, full_matrices=False)[2][:1]
    present = zip(fit.design.axes, fit.tables(), fit.design.by_table(fit.prior_scales), strict=True)
    for ruler, ((axis, _), table, prior_scales) in zip([*rulers, None], present, strict=True):
        coefficients = table[:, 0]
        if ruler is not None:
            if ruler.ordered > 2:
                ruler.stretch(table[:, 0])
                axis = ruler.fine()
            coefficients = _coefficients(table[:, 0], axis, ruler)
        tables.append(
            (
                (axis, NO_AXIS),
                np.pad(coefficients, [(0, 0), (0, len(shared))]),
                float(prior_scales[:2].mean()),
            )
        )
    return Fit(fit.design.rows, tables, shared)


def _coefficients(table: Floats, axis: Axis, ruler: Ruler) -> Floats:
    return table if axis.shapes is None else axis.shapes.T @ (ruler.shares[:, None] * table)
