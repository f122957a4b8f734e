"""The likeliest tables under Gaussian priors, whose variances are learned from the same rows."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints, probabilities
from weka_hnb.learners.descent import minimise
from weka_hnb.scorecard.axes import NO_AXIS, Axis
from weka_hnb.scorecard.design import Axes, Design
from weka_hnb.table.codes import Rows

USUAL_PRIOR_SCALE = 0.5
_CONSTANT_PRIOR_SCALE = 10.0
CONSTANT = (NO_AXIS, NO_AXIS), 0.0, _CONSTANT_PRIOR_SCALE  # as a table for a Fit
# Each factor of a variance has a scaled inverse chi-squared prior about 1, with these degrees of
# freedom. The more it has, the more data it takes for a part to depart from its whole.
_PRIOR_FREEDOM_KIND = 0.2
_PRIOR_FREEDOM_COLUMN = 2.0
_PRIOR_FREEDOM_PAIR = 4.0
_PRIOR_FREEDOM_DIRECTION = 2.0
_PRIOR_FREEDOM_OCTAVE = 1.0
_HELD_AT_ONE = 1e9
_SWEEPS = 4
# Degrees of freedom are counted coefficient by coefficient. That overcounts where the classes are
# nearly separated, and is too lenient with noise. So they are inflated, as in smoothing by GCV. The
# factor runs between these two as the unexplained share of the classes' entropy runs from 0 to 1.
_INFLATION = (0.4, 1.5)
_INFLATION_FOR_NEW = (0.5, 1.1)

_LEAST_LOG_ODDS = -700  # below which the odds against overflow
_TINY = 1e-300
_FEW_CLASSES = 32
# By the number of classes. With hundreds a step is dear, and the later ones gain next to nothing.
_STEPS = {50: 20, 300: 8}
_TOLERANCE = 1e-5
_STIFFNESS = 4  # of the penalty on a breach of direction, in curvatures of the loss
_LEAST_CURVATURE = 1e-9
_ROUNDS_UNDER_LIMITS = 6
_TRIAL_PRIOR_SCALES = np.array([0.03, 0.3])


def nearest_monotone(values: Floats, shares: Floats, direction: int) -> Floats:
    from scipy.optimize import isotonic_regression

    return isotonic_regression(values, weights=shares, increasing=direction > 0).x


def closest_trend(effects: Floats, information: Floats) -> tuple[int, Any, Any]:
    """The direction that fits the effects best; the chi-squared that it explains, and the rest."""
    effects = effects - np.average(effects, weights=information)
    explained, direction = max(
        (information @ nearest_monotone(effects, information, sign) ** 2, sign) for sign in (1, -1)
    )
    return direction, explained, information @ effects**2 - explained


class _Monotone:
    """Holds one table to its direction within the fit, by the method of multipliers."""

    def __init__(self, axis: Axis, first_cell: int) -> None:
        assert axis.ordered_shares is not None
        self.order = axis.ordered_shares, axis.direction
        self.cells = slice(first_cell, first_cell + len(axis.ordered_shares))
        self._multipliers = np.zeros(len(axis.ordered_shares))

    def penalise(self, cells: Floats, slopes: Floats, stiffness: float) -> float:
        """The augmented Lagrangian's term. Its slopes are added to those of the cells."""
        breach, shares = self._breach(cells, stiffness), self.order[0]
        slopes[self.cells, 0] += stiffness * shares * breach
        return stiffness * float(shares @ breach**2) / 2

    def tighten(self, cells: Floats, stiffness: float) -> None:
        self._multipliers = stiffness * self._breach(cells, stiffness)

    def _breach(self, cells: Floats, stiffness: float) -> Floats:
        pushed = cells[self.cells, 0] + self._multipliers / stiffness
        return pushed - nearest_monotone(pushed, *self.order)


class Fit:
    """Two classes have one output, the log-odds of the second. More classes have one each.

    Coefficients have a column for each output, and then one for each of the ``shared`` directions,
    along which several outputs move at once. A coefficient's prior variance is that of its shape
    times its entry in ``prior_scales``.
    """

    def __init__(
        self,
        rows: Rows,
        tables: Sequence[tuple[Axes, Floats | float, Floats | float]],
        shared: Floats | None = None,
    ) -> None:
        """Each of ``tables`` is its axes, and the coefficients and scales to start from."""
        self.design = Design([table[0] for table in tables], rows)
        self.outputs = 1 if rows.n_classes == 2 else rows.n_classes
        self.shared = np.empty((0, self.outputs)) if shared is None else shared
        self.coefficients = np.empty((len(self.design.owners), self.outputs + len(self.shared)))
        self.prior_scales = np.empty_like(self.coefficients)
        own = map(self.design.by_table, (self.coefficients, self.prior_scales))
        for (_, *start), coefficients, prior_scales in zip(tables, *own, strict=True):
            coefficients[:], prior_scales[:] = start
        self.freedom: NDArray[Any] = np.zeros(len(tables))  # each table's degrees of freedom
        self._limits = [
            _Monotone(first, start)
            for (first, _), start in zip(self.design.axes, self.design.starts, strict=False)
            if first.direction
        ]
        logs, k = np.log(np.bincount(rows.classes, rows.weights)), rows.n_classes
        self._entropy = -(np.exp(logs) * (logs - np.logaddexp.reduce(logs))).sum()
        self._unexplained = 1.0
        # numpy is slow along an axis that is short and innermost.
        self._layout: Literal["F", "C"] = "F" if k < _FEW_CLASSES else "C"
        is_actual = rows.classes[:, None] == np.arange(k - self.outputs, k)
        self._actual = np.asarray(is_actual, order=self._layout)
        self._offset = logs[1:] - logs[0] if k == 2 else logs - logs.mean()
        # Adding the same to every class's score changes nothing, so one output in k is idle.
        self._active = 1.0 if k == 2 else (k - 1) / k

    def _cells(self) -> Floats:
        return self.design.cells_of(self.by_output(self.coefficients))

    def by_output(self, coefficients: Floats) -> Floats:
        return coefficients[:, : self.outputs] + coefficients[:, self.outputs :] @ self.shared

    def _by_direction(self, slopes: Floats) -> Floats:
        return np.hstack((slopes, slopes @ self.shared.T))

    def tables(self) -> list[Floats]:
        cells = self._cells()
        for limit in self._limits:  # what the multipliers have left is of the size of rounding
            cells[limit.cells, 0] = nearest_monotone(cells[limit.cells, 0], *limit.order)
        return self.design.shaped(cells)

    def chances(self) -> Floats:
        """Each row's probabilities, of the classes that have an output."""
        cells = self._cells()
        return np.concatenate([self._chances(cells, block) for block in self.design.blocks])

    def residuals(self) -> Floats:
        return self._actual - self.chances()

    def curvature(self) -> Floats:
        """The second derivative of the log loss by each coefficient."""
        return self.derivatives(self.design)[1]

    def improve(self, rounds: int) -> None:
        """In turn, fit the tables to the rows and the prior's scales to the tables."""
        curvature = self.curvature()
        for _ in range(rounds):
            self._descend(curvature)
            curvature = self.curvature()
            self._reweigh(curvature)

    def finish(self) -> None:
        curvature = self.curvature()
        for _ in range(_ROUNDS_UNDER_LIMITS if self._limits else 1):
            self._descend(curvature)

    def gains(self, new: Design, slopes: Floats, curvature: Floats) -> tuple[Floats, Floats]:
        """How much each new table would add to the log evidence, and at which prior scale."""
        signal = slopes**2 * new.variances[:, None]
        known = curvature * new.variances[:, None] / self._active
        by_scale = (
            v * signal / (1 + v * known) - self._active * np.log1p(v * known)
            for v in _TRIAL_PRIOR_SCALES
        )
        gains = [np.bincount(new.owners, each.sum(axis=1), len(new.axes)) for each in by_scale]
        return np.max(gains, axis=0) / 2, _TRIAL_PRIOR_SCALES[np.argmax(gains, axis=0)]

    @property
    def inflation_for_new(self) -> float:
        return float(np.interp(self._unexplained, (0, 1), _INFLATION_FOR_NEW))

    def _chances(self, cells: Floats, block: slice) -> Floats:
        scores = np.add(self.design.scores(cells, block), self._offset, order=self._layout)
        if self.outputs == 1:
            return 1 / (1 + np.exp(-np.maximum(scores, _LEAST_LOG_ODDS)))
        return probabilities(scores)

    def _errors(self, chances: Floats, block: slice) -> tuple[float, Floats]:
        """The block's log loss, and its slopes by each row's outputs."""
        rows = self.design.rows
        misses, weights = chances - self._actual[block], rows.weights[block]
        of_own_class = 1 - np.abs(misses).max(axis=1)
        return -weights @ np.log(of_own_class + _TINY), weights[:, None] * misses

    def derivatives(self, design: Design, some: range | None = None) -> tuple[Floats, Floats]:
        """The first and second of the present log loss, by each coefficient of ``design``."""
        cells = self._cells()

        def by_row(block: slice) -> Floats:
            chances = self._chances(cells, block)
            squares = np.hstack((chances, chances @ self.shared.T**2))
            variances = squares - self._by_direction(chances) ** 2
            curvatures = design.rows.weights[block, None] * np.maximum(variances, 0)
            return np.hstack((self._by_direction(self._errors(chances, block)[1]), curvatures))

        first, second = np.hsplit(design.sums(by_row, 2 * self.coefficients.shape[1], some), 2)
        return design.onto_shapes(first), design.onto_shapes(second, squared=True)

    def _descend(self, curvature: Floats) -> None:
        design, start = self.design, self.coefficients
        precision = 1 / (design.variances[:, None] * self.prior_scales)
        # Each coefficient is scaled so that the loss curves about alike in every direction.
        scale = 1 / np.sqrt(curvature + precision)
        stiffness = _STIFFNESS * max(curvature.max(), _LEAST_CURVATURE)

        def objective(point: Floats) -> tuple[float, Floats]:
            self.coefficients = start + scale * point.reshape(start.shape)
            cells = self._cells()
            pull = precision * self.coefficients
            losses = [(pull * self.coefficients).sum() / 2]

            def errors_of(block: slice) -> Floats:
                loss, errors = self._errors(self._chances(cells, block), block)
                losses.append(loss)
                return errors

            by_cell = design.sums(errors_of, cells.shape[1])
            self._unexplained = math.fsum(losses[1:]) / self._entropy
            for limit in self._limits:
                losses.append(limit.penalise(cells, by_cell, stiffness))
            slopes = self._by_direction(design.onto_shapes(by_cell))
            return math.fsum(losses), ((slopes + pull) * scale).ravel()

        steps = round(np.interp(self.outputs, list(_STEPS), list(_STEPS.values())))
        found = minimise(objective, start.size, _TOLERANCE, steps)
        self.coefficients = start + scale * found.reshape(start.shape)
        for limit in self._limits:
            limit.tighten(self._cells(), stiffness)

    def _reweigh(self, curvature: Floats) -> None:
        """MacKay's update: a variance is a sum of squares over its degrees of freedom.

        A prior scale is a product of such factors, one for each whole that the coefficient is a
        part of. Each is drawn towards 1, so a small table borrows from the others of its kind.
        """
        design, width = self.design, self.coefficients.shape[1]
        known = curvature * design.variances[:, None] * self.prior_scales / self._active
        squares = self.coefficients**2 / design.variances[:, None] / USUAL_PRIOR_SCALE
        freedom = self._active * known / (1 + known)
        freedom *= np.interp(self._unexplained, (0, 1), _INFLATION)
        self.freedom = np.bincount(design.owners, freedom.sum(axis=1), len(design.axes))

        # A column's shapes fall into octaves, from the smoothest to the roughest. The coefficients
        # of one octave, or of any other table, are a run and have one scale for each direction.
        columns_read = np.array([sum(axis is not NO_AXIS for axis in both) for both in design.axes])
        has_octaves = (columns_read == 1) & [first.shapes is not None for first, _ in design.axes]
        ranks = np.arange(len(design.owners)) - np.searchsorted(design.owners, design.owners)
        octaves = np.log2(ranks // 2 + 1).astype(np.int64) * has_octaves[design.owners]
        begins = (ranks == 0) | (np.diff(octaves, prepend=0) > 0)
        firsts = np.flatnonzero(begins)
        table, direction = design.owners[firsts, None], np.arange(width)
        kind, run = columns_read[table], np.arange(len(firsts))[:, None]
        is_constant, is_pair = kind == 0, kind == 2
        squares, freedom = (np.add.reduceat(x, firsts) * ~is_constant for x in (squares, freedom))
        of_direction = _PRIOR_FREEDOM_DIRECTION if width > 1 else _HELD_AT_ONE
        wholes: list[tuple[Ints, Floats | float]] = [
            (kind, _PRIOR_FREEDOM_KIND),
            (direction, of_direction),
            (table, np.where(is_pair, _PRIOR_FREEDOM_PAIR, _PRIOR_FREEDOM_COLUMN)),
            (table * width + direction, of_direction),
            (run, np.where(has_octaves[table], _PRIOR_FREEDOM_OCTAVE, _HELD_AT_ONE)),
        ]
        by_run = USUAL_PRIOR_SCALE * _factors(squares, freedom, wholes)
        by_run[is_constant[:, 0]] = _CONSTANT_PRIOR_SCALE
        self.prior_scales = by_run[begins.cumsum() - 1]


def _factors(
    squares: Floats, freedom: Floats, wholes: Sequence[tuple[Ints, Floats | float]]
) -> Floats:
    """The product of one factor for each way of grouping. Each has its prior's freedom."""
    groupings = [np.broadcast_to(groups, squares.shape) for groups, _ in wholes]
    known = [np.bincount(groups.ravel(), freedom.ravel())[groups] for groups in groupings]
    product = np.ones_like(squares)
    factors = [np.ones_like(squares)] * len(wholes)
    for _ in range(_SWEEPS):
        for level, groups in enumerate(groupings):
            product /= factors[level]
            sums = np.bincount(groups.ravel(), (squares / product).ravel())
            prior_freedom = wholes[level][1]
            factors[level] = (sums[groups] + prior_freedom) / (known[level] + prior_freedom)
            product *= factors[level]
    return product
