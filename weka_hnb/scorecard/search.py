"""The stages of a fit: the columns alone, again on stretched rulers, and then with pairs."""

import math

import numpy as np

from weka_hnb.scorecard.axes import NO_AXIS, Ruler
from weka_hnb.scorecard.fitting import CONSTANT, USUAL_PRIOR_SCALE, Fit, closest_trend
from weka_hnb.scorecard.pairs import FOLDS, Candidates, with_pairs
from weka_hnb.table.codes import Rows

_ROUNDS_ALONE = 3
_ROUNDS_STRETCHED = 2
_ROUNDS_WITH_PAIRS = (4, 2)  # pairs join in two batches, the second on what the first leaves
_MANY_CLASSES = 300  # with more, those rounds are too dear to run for the columns alone
# Chi-squared, on about one degree of freedom.
_LEAST_TREND = 4
_MOST_BREACH = 2


def search(rows: Rows, rulers: list[Ruler], pairs: int, finds_directions: bool) -> Fit:
    """Its tables are one for each of ``rulers``, the constant, and at most so many ``pairs``."""
    dealt = np.argsort(np.arange(len(rows)) % FOLDS, stable=True)  # so that a fold is a run
    singles = [((ruler.fine(), NO_AXIS), 0.0, USUAL_PRIOR_SCALE) for ruler in rulers]
    fit = Fit(rows.take(dealt), [*singles, CONSTANT])
    fit.improve(_ROUNDS_ALONE)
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
        if candidates or rows.n_classes <= _MANY_CLASSES:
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


def _stretched(fit: Fit, rulers: list[Ruler]) -> Fit:
    """The same tables on new axes. Many classes also get the direction in which most differ."""
    shared, tables = fit.shared, []
    if fit.outputs > 1:
        spread = fit.coefficients[:-1] - fit.coefficients[:-1].mean(axis=1, keepdims=True)
        shared = np.linalg.svd(spread, full_matrices=False)[2][:1]
    scales = fit.design.by_table(fit.prior_scales)
    for ruler, (axis, _), table, scale in zip(
        [*rulers, None], fit.design.axes, fit.tables(), scales, strict=True
    ):
        start = table[:, 0]
        if ruler and ruler.ordered > 2:
            ruler.stretch(start)
            axis = ruler.fine()
        if ruler and axis.shapes is not None:
            start = axis.shapes.T @ (ruler.shares[:, None] * start)
        start = np.pad(start, [(0, 0), (0, len(shared))])
        tables.append(((axis, NO_AXIS), start, scale[:2].mean()))
    return Fit(fit.design.rows, tables, shared)
