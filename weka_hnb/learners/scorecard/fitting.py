"""The likeliest tables under Gaussian priors, whose variances are learned from the same rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints, probabilities
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.descent import minimise
from weka_hnb.learners.scorecard.axes import NO_AXIS, Axis
from weka_hnb.learners.scorecard.design import Axes, Design
from weka_hnb.table.codes import Rows

USUAL_STRENGTH = 0.5
CONSTANT_STRENGTH = 10.0
# How many degrees of freedom it takes for a part's variance to depart from that of its whole.
_TRUST_KIND = 0.2
_TRUST_COLUMN = 2.0
_TRUST_PAIR = 4.0
_TRUST_DIRECTION = 2.0
_TRUST_BAND = 1.0
_SWEEPS = 4
# Degrees of freedom are counted coefficient by coefficient. That overcounts where the classes are
# nearly separated, and is too lenient with noise. So they are charged at a rate that runs between
# these two, as the share of the classes' entropy that the fit leaves unexplained runs from 0 to 1.
_CHARGE = (0.4, 1.5)
_CHARGE_FOR_NEW = (0.5, 1.1)

_STEPS = 20
_TOLERANCE = 1e-5
_STIFFNESS = 4  # of the penalty on a breach of direction, in curvatures of the loss
_LEAST_CURVATURE = 1e-9
_ROUNDS_UNDER_LIMITS = 6
_TRIAL_STRENGTHS = np.array([0.03, 0.3])


def nearest_monotone(values: Floats, shares: Floats, direction: int) -> Floats:
    from scipy.optimize import isotonic_regression

    return isotonic_regression(values, weights=shares, increasing=direction > 0).x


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
    """Coefficients have a column for each direction, and ``directions`` turns those into outputs.

    Two classes have one output, the log-odds of the second. More classes have one each. A
    coefficient's prior variance is that of its shape times its entry in ``strengths``.
    """

    def __init__(
        self,
        rows: Rows,
        directions: Floats,
        tables: Sequence[tuple[Axes, Floats | float, Floats | float]],
    ) -> None:
        """Each of ``tables`` is its axes, and the coefficients and strengths to start from."""
        self.design, self.directions = Design([table[0] for table in tables], rows), directions
        self.coefficients = np.empty((len(self.design.owners), len(directions)))
        self.strengths = np.empty_like(self.coefficients)
        own = map(self.design.by_table, (self.coefficients, self.strengths))
        for (_, *start), coefficients, strengths in zip(tables, *own, strict=True):
            coefficients[:], strengths[:] = start
        self.freedom: NDArray[Any] = np.zeros(len(tables))  # each table's degrees of freedom
        self._limits = [
            _Monotone(first, self.design.first_cell(at))
            for at, (first, second) in enumerate(self.design.axes)
            if first.direction and second is NO_AXIS
        ]
        logs, k = np.log(np.bincount(rows.classes, rows.weights)), rows.n_classes
        self._entropy = -(np.exp(logs) * (logs - np.logaddexp.reduce(logs))).sum()
        self._unexplained = 1.0
        self._offset = logs[1:] - logs[0] if k == 2 else logs - logs.mean()
        # Adding the same to every class's score changes nothing, so one output in k is idle.
        self._active = 1.0 if k == 2 else (k - 1) / k

    def cells(self, coefficients: Floats | None = None) -> Floats:
        given = self.coefficients if coefficients is None else coefficients
        return self.design.cells_of(given @ self.directions)

    def tables(self) -> list[Floats]:
        cells = self.cells()
        for limit in self._limits:  # what the multipliers have left is of the size of rounding
            cells[limit.cells, 0] = nearest_monotone(cells[limit.cells, 0], *limit.order)
        return self.design.shaped(cells)

    def chances(self) -> Floats:
        """Each row's probabilities of the classes."""
        cells = self.cells()
        scores = np.concatenate([self.design.scores(cells, each) for each in self.design.blocks])
        scores += self._offset
        return probabilities(scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores)

    def curvature(self) -> Floats:
        """The second derivative of the log loss by each coefficient."""
        return self.derivatives(self.design)[1]

    def improve(self, rounds: int) -> None:
        """In turn, fit the tables to the rows and the strengths to the tables."""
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
        """How much each new table would add to the log evidence, and at which strength."""
        signal = slopes**2 * new.variances[:, None]
        known = curvature * new.variances[:, None] / self._active
        by_strength = (
            v * signal / (1 + v * known) - self._active * np.log1p(v * known)
            for v in _TRIAL_STRENGTHS
        )
        gains = [np.bincount(new.owners, each.sum(axis=1), len(new.axes)) for each in by_strength]
        return np.max(gains, axis=0) / 2, _TRIAL_STRENGTHS[np.argmax(gains, axis=0)]

    @property
    def charge_for_new(self) -> float:
        return float(np.interp(self._unexplained, (0, 1), _CHARGE_FOR_NEW))

    def _errors(self, cells: Floats, block: slice) -> tuple[float, Floats]:
        rows, scores = self.design.rows, self.design.scores(cells, block)
        return _log_loss(scores, self._offset, rows.classes[block], rows.weights[block]), scores

    def derivatives(self, design: Design, some: range | None = None) -> tuple[Floats, Floats]:
        """The first and second of the present log loss, by each coefficient of ``design``."""
        cells, rows, directions = self.cells(), design.rows, self.directions

        def by_row(block: slice) -> Floats:
            (_, errors), weights = self._errors(cells, block), rows.weights[block, None]
            outputs = np.arange(rows.n_classes)[-errors.shape[1] :]
            chances = errors / weights + (rows.classes[block, None] == outputs)
            spread = chances @ (directions**2).T - (chances @ directions.T) ** 2
            return np.hstack((errors @ directions.T, weights * np.maximum(spread, 0)))

        first, second = np.hsplit(design.sums(by_row, 2 * len(directions), some), 2)
        return design.onto_shapes(first), design.onto_shapes(second, squared=True)

    def _descend(self, curvature: Floats) -> None:
        design, start = self.design, self.coefficients
        precision = 1 / (design.variances[:, None] * self.strengths)
        # Each coefficient is scaled so that the loss curves about alike in every direction.
        scale = 1 / np.sqrt(curvature + precision)
        stiffness = _STIFFNESS * max(curvature.max(), _LEAST_CURVATURE)

        def objective(point: Floats) -> tuple[float, Floats]:
            coefficients = start + scale * point.reshape(start.shape)
            cells, pull = self.cells(coefficients), precision * coefficients
            losses = [(pull * coefficients).sum() / 2]

            def errors_of(block: slice) -> Floats:
                loss, errors = self._errors(cells, block)
                losses.append(loss)
                return errors

            by_cell = design.sums(errors_of, cells.shape[1])
            self._unexplained = math.fsum(losses[1:]) / self._entropy
            for limit in self._limits:
                losses.append(limit.penalise(cells, by_cell, stiffness))
            slopes = design.onto_shapes(by_cell) @ self.directions.T
            return math.fsum(losses), ((slopes + pull) * scale).ravel()

        found = minimise(objective, start.size, _TOLERANCE, _STEPS)
        self.coefficients = start + scale * found.reshape(start.shape)
        for limit in self._limits:
            limit.tighten(self.cells(), stiffness)

    def _reweigh(self, curvature: Floats) -> None:
        """MacKay's update: a variance is a sum of squares over its degrees of freedom.

        A strength is a product of such factors, one for each whole that the coefficient is a part
        of. Each is drawn towards 1, so a small table borrows the strength of its kind.
        """
        design, width = self.design, len(self.directions)
        known = curvature * design.variances[:, None] * self.strengths / self._active
        squares = self.coefficients**2 / design.variances[:, None]
        freedom = self._active * known / (1 + known)
        freedom *= np.interp(self._unexplained, (0, 1), _CHARGE)
        self.freedom = np.bincount(design.owners, freedom.sum(axis=1), len(design.axes))

        # A band is an octave of a column's shapes, from the smoothest to the roughest.
        kinds = np.array([sum(axis is not NO_AXIS for axis in both) for both in design.axes])
        banded = (kinds == 1) & [first.shapes is not None for first, _ in design.axes]
        ranks = np.arange(len(design.owners)) - np.searchsorted(design.owners, design.owners)
        octaves = np.log2(ranks // 2 + 1).astype(np.int64) * banded[design.owners]
        begins = (ranks == 0) | (np.diff(octaves, prepend=0) > 0)
        firsts = np.flatnonzero(begins)
        squares, freedom = np.add.reduceat(squares, firsts), np.add.reduceat(freedom, firsts)
        table, direction = design.owners[firsts, None], np.arange(width)
        freedom[kinds[table[:, 0]] == 0] = squares[kinds[table[:, 0]] == 0] = 0
        wholes: list[tuple[Ints, Floats | float]] = [
            (kinds[table], _TRUST_KIND),
            *([(direction, _TRUST_DIRECTION)] if width > 1 else []),
            (table, np.where(kinds == 2, _TRUST_PAIR, _TRUST_COLUMN)[table]),
            *([(table * width + direction, _TRUST_DIRECTION)] if width > 1 else []),
            (np.arange(len(table))[:, None], np.where(banded, _TRUST_BAND, 1e9)[table]),
        ]
        strengths = USUAL_STRENGTH * _factors(squares / USUAL_STRENGTH, freedom, wholes)
        self.strengths = np.where(kinds[table], strengths, CONSTANT_STRENGTH)[begins.cumsum() - 1]


def _factors(
    squares: Floats, freedom: Floats, wholes: Sequence[tuple[Ints, Floats | float]]
) -> Floats:
    """The product of one factor for each way of grouping. A grouping comes with its trust."""
    groupings = [np.broadcast_to(groups, squares.shape) for groups, _ in wholes]
    known = [np.bincount(groups.ravel(), freedom.ravel())[groups] for groups in groupings]
    product, factors = np.ones_like(squares), [np.ones_like(squares)] * len(wholes)
    for _ in range(_SWEEPS):
        for level, groups in enumerate(groupings):
            product /= factors[level]
            sums, trust = np.bincount(groups.ravel(), (squares / product).ravel()), wholes[level][1]
            factors[level] = (sums[groups] + trust) / (known[level] + trust)
            product *= factors[level]
    return product


@Kernel
def _log_loss(scores: Floats, offset: Floats, classes: Ints, weights: Floats) -> float:
    """Summed over the rows. Its slopes take the place of the scores."""
    n, k = scores.shape
    loss = 0.0
    for r in range(n):
        weight = weights[r]
        if k == 1:
            score = scores[r, 0] + offset[0]
            odds = np.exp(-abs(score))
            chance = (1.0 if score > 0 else odds) / (1 + odds)
            loss += weight * (np.log(1 + odds) + max(score, 0.0) - classes[r] * score)
            scores[r, 0] = weight * (chance - classes[r])
            continue
        best, total = -np.inf, 0.0
        for c in range(k):
            scores[r, c] += offset[c]
            best = max(best, scores[r, c])
        loss += weight * (best - scores[r, classes[r]])
        for c in range(k):
            scores[r, c] = np.exp(scores[r, c] - best)
            total += scores[r, c]
        loss += weight * np.log(total)
        for c in range(k):
            scores[r, c] = weight * (scores[r, c] / total - (c == classes[r]))
    return loss
