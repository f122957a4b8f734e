"""The stages of a fit: the columns alone, again on stretched scales, and then with pairs."""

import math
from itertools import combinations

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.learners.scorecard.axes import NO_AXIS, Axis, Scale
from weka_hnb.learners.scorecard.design import Axes, Design
from weka_hnb.learners.scorecard.fitting import CONSTANT_STRENGTH, USUAL_STRENGTH, Fit
from weka_hnb.table.codes import Rows

_CONSTANT = (NO_AXIS, NO_AXIS)
_ROUNDS_ALONE = 3
_ROUNDS_STRETCHED = 2
_ROUNDS_WITH_PAIRS = (4, 2)  # pairs join in two batches, the second on what the first leaves
_MOST_PAIRED_COLUMNS = 40
_MOST_CANDIDATES = 16_000  # pairs times classes
_LEAST_FREEDOM = 0.05


def search(rows: Rows, scales: list[Scale], pairs: int) -> list[tuple[Axes, Floats]]:
    """The tables: one for each of ``scales``, the constant, and at most so many ``pairs``."""
    fit = _alone(rows, scales)
    fit = _stretched(fit, scales)
    fit.improve(_ROUNDS_STRETCHED)
    if pairs and (candidates := _candidates(fit, scales)):
        for batch, rounds in enumerate(_ROUNDS_WITH_PAIRS, 1):
            fit = _with_pairs(fit, candidates, math.ceil(pairs * batch / len(_ROUNDS_WITH_PAIRS)))
            fit.improve(rounds)
    _hold_monotone(fit, scales)
    fit.finish()
    tables = fit.tables()
    for scale, table in zip(scales, tables, strict=False):
        if scale.direction:  # again, against rounding
            table[:, 0] = _monotone(table[:, 0], scale)
    return list(zip(fit.design.axes, tables, strict=True))


def _alone(rows: Rows, scales: list[Scale]) -> Fit:
    singles = [((scale.fine(), NO_AXIS), 0.0, USUAL_STRENGTH) for scale in scales]
    outputs = 1 if rows.n_classes == 2 else rows.n_classes
    fit = Fit(rows, np.eye(outputs), [*singles, (_CONSTANT, 0.0, CONSTANT_STRENGTH)])
    fit.improve(_ROUNDS_ALONE)
    return fit


def _stretched(fit: Fit, scales: list[Scale]) -> Fit:
    """The same tables on new axes. Many classes also get the direction in which most differ."""
    directions = fit.directions
    if len(directions) > 1:
        spread = fit.coefficients[:-1] - fit.coefficients[:-1].mean(axis=1, keepdims=True)
        directions = np.vstack((directions, np.linalg.eigh(spread.T @ spread)[1][:, -1]))
    tables, widen = [], np.eye(*directions.shape[::-1])
    present = zip(fit.design.axes, fit.tables(), fit.design.by_table(fit.strengths), strict=True)
    for scale, ((axis, _), table, strengths) in zip([*scales, None], present, strict=True):
        coefficients = table[:, 0]
        if scale is not None:
            if scale.ordered > 2:
                scale.stretch(table[:, 0])
                axis = scale.fine()
            coefficients = _coefficients(table[:, 0], axis, scale)
        tables.append(((axis, NO_AXIS), coefficients @ widen, float(strengths[:2].mean())))
    return Fit(fit.design.rows, directions, tables)


def _candidates(fit: Fit, scales: list[Scale]) -> Design | None:
    """Every pair of the strongest columns. A pair could undo a monotone column, so none has one."""
    rows = fit.design.rows
    sizes = {
        scale: scale.shares @ (table[:, 0] ** 2).sum(axis=1)
        for scale, table in zip(scales, fit.tables(), strict=False)
        if not scale.direction
    }
    most = min(_MOST_PAIRED_COLUMNS, math.isqrt(2 * _MOST_CANDIDATES // rows.n_classes))
    axes = [scale.coarse() for scale in sorted(sizes, key=sizes.__getitem__, reverse=True)[:most]]
    candidates = list(combinations([axis for axis in axes if len(axis.variances)], 2))
    return Design(candidates, rows, keep_cells=False) if candidates else None


def _with_pairs(fit: Fit, candidates: Design, most: int) -> Fit:
    """Without the pairs that came to nothing, and with the best that raise the evidence."""
    design = fit.design
    present = zip(
        design.axes, design.by_table(fit.coefficients), design.by_table(fit.strengths), strict=True
    )
    kept = [
        table
        for table, freedom in zip(present, fit.freedom, strict=True)
        if table[0][1] is NO_AXIS or freedom > _LEAST_FREEDOM
    ]
    paired = {axes for axes, _, _ in kept if axes[1] is not NO_AXIS}
    gains, strengths = fit.gains(candidates)
    new = [
        (candidates.axes[t], 0.0, strengths[t])
        for t in np.argsort(-gains, kind="stable")
        if gains[t] > 0 and candidates.axes[t] not in paired
    ]
    return Fit(design.rows, fit.directions, [*kept, *new[: most - len(paired)]])


def _hold_monotone(fit: Fit, scales: list[Scale]) -> None:
    """Put each such column's nearest monotone table in its place, for the others to adapt to."""
    own = zip(scales, fit.tables(), fit.design.by_table(fit.coefficients), strict=False)
    for place, (scale, table, coefficients) in enumerate(own):
        if scale.direction:
            axis = fit.design.axes[place][0]
            coefficients[:] = _coefficients(_monotone(table[:, 0], scale), axis, scale)
            fit.held[place] = True


def _monotone(table: Floats, scale: Scale) -> Floats:
    from scipy.optimize import isotonic_regression

    n, rising = scale.ordered, scale.direction > 0
    nearest = isotonic_regression(table[:n, 0], weights=scale.shares[:n], increasing=rising)
    return np.vstack((nearest.x[:, None], table[n:]))


def _coefficients(table: Floats, axis: Axis, scale: Scale) -> Floats:
    return table if axis.shapes is None else axis.shapes.T @ (scale.shares[:, None] * table)
