"""The likeliest tables under Gaussian priors, whose variances are learned from the same rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.learners.descent import minimise
from weka_hnb.learners.scorecard.axes import NO_AXIS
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
_CHARGE = (0.4, 2.0)
_CHARGE_FOR_NEW = (0.5, 1.1)

_STEPS = 20
_TOLERANCE = 1e-5
_TRIAL_STRENGTHS = np.array([0.03, 0.3])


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
        self.held = np.zeros(len(tables), np.bool_)  # tables that are to stay as they are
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
        return self.design.shaped(self.cells())

    def improve(self, rounds: int) -> None:
        """In turn, fit the tables to the rows and the strengths to the tables."""
        _, curvature = self._derivatives(self.design)
        for _ in range(rounds):
            self._descend(curvature)
            _, curvature = self._derivatives(self.design)
            self._reweigh(curvature)

    def finish(self) -> None:
        self._descend(self._derivatives(self.design)[1])

    def gains(self, candidates: Design) -> tuple[Floats, Floats]:
        """How much each new table would add to the log evidence, and at which strength."""
        slopes, curvature = self._derivatives(candidates)
        signal = slopes**2 * candidates.variances[:, None]
        known = curvature * candidates.variances[:, None] / self._active
        known *= np.interp(self._unexplained, (0, 1), _CHARGE_FOR_NEW)
        by_strength = (
            v * signal / (1 + v * known) - self._active * np.log1p(v * known)
            for v in _TRIAL_STRENGTHS
        )
        count = len(candidates.axes)
        gains = [np.bincount(candidates.owners, each.sum(axis=1), count) for each in by_strength]
        return np.max(gains, axis=0) / 2, _TRIAL_STRENGTHS[np.argmax(gains, axis=0)]

    def _errors(self, cells: Floats, block: slice) -> tuple[float, Floats]:
        rows, scores = self.design.rows, self.design.scores(cells, block)
        return _log_loss(scores, self._offset, rows.classes[block], rows.weights[block]), scores

    def _derivatives(self, design: Design) -> tuple[Floats, Floats]:
        """The first and second of the present log loss, by each coefficient of ``design``."""
        cells, rows, directions = self.cells(), design.rows, self.directions

        def by_row(block: slice) -> Floats:
            (_, errors), weights = self._errors(cells, block), rows.weights[block, None]
            outputs = np.arange(rows.n_classes)[-errors.shape[1] :]
            chances = errors / weights + (rows.classes[block, None] == outputs)
            spread = chances @ (directions**2).T - (chances @ directions.T) ** 2
            return np.hstack((errors @ directions.T, weights * np.maximum(spread, 0)))

        first, second = np.hsplit(design.sums(by_row, 2 * len(directions)), 2)
        return design.onto_shapes(first), design.onto_shapes(second, squared=True)

    def _descend(self, curvature: Floats) -> None:
        design, start = self.design, self.coefficients
        precision = 1 / (design.variances[:, None] * self.strengths)
        # Each coefficient is scaled so that the loss curves about alike in every direction.
        scale = ~self.held[design.owners, None] / np.sqrt(curvature + precision)

        def objective(point: Floats) -> tuple[float, Floats]:
            coefficients = start + scale * point.reshape(start.shape)
            cells, pull = self.cells(coefficients), precision * coefficients
            losses = [(pull * coefficients).sum() / 2]

            def errors_of(block: slice) -> Floats:
                loss, errors = self._errors(cells, block)
                losses.append(loss)
                return errors

            slopes = design.onto_shapes(design.sums(errors_of, cells.shape[1])) @ self.directions.T
            self._unexplained = math.fsum(losses[1:]) / self._entropy
            return math.fsum(losses), ((slopes + pull) * scale).ravel()

        found = minimise(objective, start.size, _TOLERANCE, _STEPS)
        self.coefficients = start + scale * found.reshape(start.shape)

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
