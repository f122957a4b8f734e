# ruff: noqa
# mypy: ignore-errors
"""The likeliest tables under Gaussian priors whose strengths are learned from the same rows."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.kernels.compiled import Kernel
from weka_hnb.learners.scorecard.axes import NO_AXIS
from weka_hnb.learners.scorecard.knobs import K
from weka_hnb.learners.scorecard.terms import Terms
from weka_hnb.learners.descent import minimise

EVALS = [0]


class Fit:
    def __init__(
        self, terms: Terms, offset: Floats, strengths: Floats, coefficients: Floats
    ) -> None:
        self.terms, self.offset = terms, offset
        self.strengths, self.coefficients = strengths, coefficients
        self.kinds = np.array([sum(axis is not NO_AXIS for axis in term) for term in terms.terms])
        self.local = np.ones_like(coefficients)
        self._loss(coefficients)

    def improve(self, rounds: int, last=False) -> None:
        for r in range(rounds):
            curvature = self.terms.sums(self.curvatures, 2)
            self._descend(curvature)
            if not (last and r == rounds - 1):
                self._reweigh(curvature)

    def _loss(self, coefficients: Floats) -> float:
        rows = self.terms.rows
        EVALS[0] += 1
        self.errors = self.terms.scores(self.terms.tables(coefficients))
        self.curvatures = np.empty_like(self.errors)
        return _errors(self.errors, self.curvatures, self.offset, rows.classes, rows.weights)

    def _variances(self) -> Floats:
        return (self.strengths[self.terms.owners] * self.terms.variances)[:, None] * self.local

    def _descend(self, curvature: Floats) -> None:
        precision, start = 1 / self._variances(), self.coefficients
        scale = 1 / np.sqrt(curvature + precision)

        def loss(point: Floats) -> tuple[float, Floats]:
            coefficients = start + scale * point.reshape(start.shape)
            pull = precision * coefficients
            value = self._loss(coefficients) + (pull * coefficients).sum() / 2
            return value, ((self.terms.sums(self.errors) + pull) * scale).ravel()

        point = minimise(loss, start.size, K["tol"], K["steps"])
        self.coefficients = start + scale * point.reshape(start.shape)

    def _reweigh(self, curvature: Floats) -> None:
        """MacKay's update: a table's variance is its squared size over its degrees of freedom."""
        terms, k = self.terms, self.terms.outputs
        free = 1.0 if k == 1 else (k - 1) / k
        variances = self._variances()
        if K["onsager"]:
            spread = terms.scores(terms.tables(1 / (curvature + 1 / variances), 2))
            curvature = terms.sums(
                self.curvatures
                / (1 + K["onsager"] * spread * self.curvatures / terms.rows.weights[:, None]),
                2,
            )
        known = curvature * variances / free
        freedom = (
            free
            * known
            / (1 + known)
            * np.array([1, K["dof"], K["dofp"]])[self.kinds][terms.owners, None]
        )
        squares = self.coefficients**2 / terms.variances[:, None]
        count = len(terms.terms)
        self.freedom = np.bincount(terms.owners, freedom.sum(axis=1), count)
        sizes = np.bincount(terms.owners, (squares / self.local).sum(axis=1), count)
        strengths = self.strengths.copy()
        for kind, nu, v0 in ((1, K["nu"], K["v0"]), (2, K["nup"], K["v0"])):
            own = self.kinds == kind
            if own.any():
                share = nu / (self.freedom[own] + nu)
                usual = ((share * sizes[own]).sum() + K.get("g", 0.2) * v0) / (
                    (share * self.freedom[own]).sum() + K.get("g", 0.2)
                )
                strengths[own] = (sizes[own] + nu * usual) / (self.freedom[own] + nu)
        self.strengths = strengths
        squares /= strengths[terms.owners, None]
        local = np.ones_like(squares)
        if K["nuc"] and k > 1:
            a = np.column_stack([np.bincount(terms.owners, c, count) for c in squares.T])
            b = np.column_stack([np.bincount(terms.owners, c, count) for c in freedom.T])
            local = ((a + K["nuc"]) / (b + K["nuc"]))[terms.owners]
        if K["nub"]:
            nu = np.where(self.kinds == 2, K["nubp"] or 1e9, K["nub"])[terms.owners]
            a = np.bincount(terms.bands, (squares / local).sum(axis=1))[terms.bands]
            b = np.bincount(terms.bands, freedom.sum(axis=1))[terms.bands]
            local = local * ((a + nu) / (b + nu))[:, None]
        if K["nuk"]:
            local = (
                local
                * ((squares / local).sum(axis=1, keepdims=True) + K["nuk"])
                / (freedom.sum(axis=1, keepdims=True) + K["nuk"])
            )
        self.local = local


def evidence(terms: Terms, errors: Floats, curvatures: Floats) -> tuple[Floats, Floats]:
    """For each term, how much likelier it would make the rows, and the strength that does so."""
    k = terms.outputs
    free = 1.0 if k == 1 else (k - 1) / k
    slopes = terms.sums(errors) ** 2 * terms.variances[:, None]
    known = terms.sums(curvatures, 2) * terms.variances[:, None] / free
    strengths = np.array(K.get("grid", [0.03, 0.3]))
    gains = [
        np.bincount(
            terms.owners,
            (v * slopes / (1 + v * known) - free * np.log1p(v * known)).sum(axis=1),
            len(terms.terms),
        )
        / 2
        for v in strengths
    ]
    return np.max(gains, axis=0), strengths[np.argmax(gains, axis=0)]


@Kernel
def _errors(
    scores: Floats, curvatures: Floats, offset: Floats, classes: Ints, weights: Floats
) -> float:
    """The log loss. Its slopes take the place of the scores."""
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
            curvatures[r, 0] = weight * chance * (1 - chance)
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
            chance = scores[r, c] / total
            scores[r, c] = weight * (chance - (c == classes[r]))
            curvatures[r, c] = weight * chance * (1 - chance)
    return loss
