"""Which pairs of columns get a table.

A pair joins by itself if its Bayes factor outweighs the number of pairs tried. Weaker ones cannot
be told from chance one by one. They join together, and only if choosing them in that way predicts
rows that had no part in the choice.
"""

import math
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.scorecard.axes import NO_AXIS, Axis, Ruler
from weka_hnb.scorecard.design import Axes, Design
from weka_hnb.scorecard.fitting import Fit

_MOST_PAIRED_COLUMNS = 40
_MOST_CANDIDATES = 16_000  # pairs times classes
_MOST_SCREENED = 30
_SCREENED_SHAPES = 2
_SCREENING_STEPS = 4e9
_LEAST_FREEDOM = 0.05
FOLDS = 4
# In standard errors, how well weak pairs must predict. Each clear pair makes them likelier.
_PROOF, _LESS_A_CLEAR_PAIR = 3.0, 0.75
_LEAST_DISPERSION = 0.01


@dataclass(frozen=True, eq=False)
class Candidates:
    design: Design
    # The pairs of the strongest columns come first. The rest were screened from all ``tried``.
    unscreened: int
    tried: int

    @classmethod
    def of(cls, fit: Fit, rulers: list[Ruler]) -> "Candidates | None":
        """A pair could undo a monotone column, so none has one."""
        rows = fit.design.rows
        sizes = {
            ruler: ruler.shares @ (table[:, 0] ** 2).sum(axis=1)
            for ruler, table in zip(rulers, fit.tables(), strict=False)
            if not ruler.direction
        }
        axes = [ruler.coarse() for ruler in sorted(sizes, key=sizes.__getitem__, reverse=True)]
        axes = [axis for axis in axes if len(axis.variances)]
        strong = min(_MOST_PAIRED_COLUMNS, math.isqrt(2 * _MOST_CANDIDATES // rows.n_classes))
        pairs = list(combinations(axes[:strong], 2))
        if not pairs:
            return None
        screened = _screened(fit, axes, strong) if len(axes) > strong else []
        design = Design(pairs + screened, rows, keep_cells=False)
        return cls(design, len(pairs), math.comb(len(axes), 2))


def _screened(fit: Fit, axes: list[Axis], strong: int) -> list[Axes]:
    """Of the pairs with a weak column, those whose broadest shapes best meet the residuals."""
    rows, m = fit.design.rows, len(axes)
    residuals = (fit.residuals() * rows.weights[:, None]).astype(np.float32)
    step = 1 + int(residuals.size * (m * _SCREENED_SHAPES) ** 2 / _SCREENING_STEPS)
    codes, residuals = rows.codes[::step], residuals[::step]
    values = np.zeros((len(codes), m, _SCREENED_SHAPES), np.float32)
    for at, axis in enumerate(axes):
        assert axis.shapes is not None
        values[:, at, : len(axis.variances)] = axis.shapes[axis.places_of(codes), :_SCREENED_SHAPES]
    flat = values.reshape(len(codes), -1)
    squares = sum(((flat.T * each) @ flat) ** 2 for each in residuals.T)
    by_pair = np.triu(np.reshape(squares, (m, _SCREENED_SHAPES, m, -1)).sum(axis=(1, 3)), 1)
    by_pair[:strong, :strong] = 0
    best = _best(by_pair.ravel(), by_pair.ravel() > 0, _MOST_SCREENED)
    return [(axes[at // m], axes[at % m]) for at in best]


def with_pairs(fit: Fit, candidates: Candidates, most: int) -> Fit:
    """Without the pairs that came to nothing, and with the best that have earned a place."""
    design, offered = fit.design, candidates.design
    present = zip(
        design.axes,
        design.by_table(fit.coefficients),
        design.by_table(fit.prior_scales),
        strict=True,
    )
    kept = [
        table
        for table, freedom in zip(present, fit.freedom, strict=True)
        if table[0][1] is NO_AXIS or freedom > _LEAST_FREEDOM
    ]
    paired = {axes for axes, _, _ in kept if axes[1] is not NO_AXIS}
    room = max(0, most - len(paired))
    is_open = np.array([a not in paired for a in offered.axes])
    ends = np.linspace(0, len(design.rows), FOLDS + 1).astype(int).tolist()
    folds = [range(first, end) for first, end in pairwise(ends) if first < end]
    by_fold = np.array([fit.derivatives(offered, fold) for fold in folds])
    slopes, curvature = by_fold.sum(axis=0)

    alone, _ = fit.gains(offered, slopes / math.sqrt(_dispersion(fit)), curvature)
    is_clear = is_open & (alone > math.log(candidates.tried))
    is_weak = is_open & ~is_clear & (np.arange(len(is_open)) < candidates.unscreened)
    needed = _PROOF - _LESS_A_CLEAR_PAIR * (len(paired) + is_clear.sum())
    if needed > 0 and _held_out_z(fit, offered, folds, by_fold, is_weak, room) < needed:
        is_weak[:] = False
    gains, prior_scales = fit.gains(offered, slopes, fit.inflation_for_new * curvature)
    chosen = _best(gains, is_clear | (is_weak & (gains > 0)), room)
    new = [(offered.axes[t], 0.0, prior_scales[t]) for t in chosen]
    return Fit(design.rows, [*kept, *new], fit.shared) if new or paired else fit


def _dispersion(fit: Fit) -> float:
    """Pearson's, up to 1. A close fit leaves smaller residuals than its own chances imply."""
    rows, chances = fit.design.rows, fit.chances()
    found = rows.weights @ (fit.residuals() ** 2).sum(axis=1)
    expected = rows.weights @ (chances * (1 - chances)).sum(axis=1)
    return max(found / expected, _LEAST_DISPERSION) if found < expected else 1.0


def _best(gains: Floats, is_eligible: NDArray[np.bool_], most: int) -> Ints:
    order = np.argsort(-gains, stable=True)
    return order[is_eligible[order]][:most]


def _held_out_z(
    fit: Fit,
    offered: Design,
    folds: list[range],
    by_fold: Floats,
    pool: NDArray[np.bool_],
    most: int,
) -> float:
    """A robust score test of pairs that are chosen, and given one Newton step, on other folds."""
    rows, residuals = offered.rows, fit.residuals()
    score = variance = 0.0
    for fold, held_out in zip(folds, by_fold, strict=True):
        slopes, curvature = by_fold.sum(axis=0) - held_out
        gains, prior_scales = fit.gains(offered, slopes, fit.inflation_for_new * curvature)
        chosen = np.sort(_best(gains, pool & (gains > 0), most))
        if not len(chosen):
            continue
        theirs = np.isin(offered.owners, chosen)
        prior = (offered.variances * prior_scales[offered.owners])[theirs, None]
        steps = -slopes[theirs] / (curvature[theirs] + 1 / prior)
        score -= (steps * held_out[0][theirs]).sum()
        design = Design([offered.axes[t] for t in chosen], rows, keep_cells=False)
        cells = design.cells_of(fit.by_output(steps))
        for block in design.blocks_of(fold):
            products = residuals[block] * design.scores(cells, block)
            variance += rows.weights[block] @ products.sum(axis=1) ** 2
    # Any two folds test each other, so each product of their residuals is counted twice.
    return score / math.sqrt(2 * variance) if variance > 0 else 0.0
