# ruff: noqa
# mypy: ignore-errors
"""The stages of a fit: columns alone, then on bins stretched to their effects, then with pairs."""

from itertools import combinations

import numpy as np

from weka_hnb.counts.rows import Rows
from weka_hnb.learners.scorecard.axes import NO_AXIS, Scale
from weka_hnb.learners.scorecard.fitting import Fit, evidence
from weka_hnb.learners.scorecard.knobs import K
from weka_hnb.learners.scorecard.terms import Terms


def search(rows: Rows, scales: list[Scale], most_pairs: int | None) -> list:
    fit = _fit(rows, scales, most_pairs)
    flat = fit.terms.tables(fit.coefficients)
    tables = [fit.terms.table(t, flat) for t in range(len(fit.terms.terms))]
    if any(scale.direction for scale in scales):
        from scipy.optimize import isotonic_regression

        for i, scale in enumerate(scales):
            if scale.direction:
                n, table = scale.ordered, tables[i][:, 0, 0]
                table[:n] = isotonic_regression(
                    table[:n], weights=scale.shares[:n], increasing=scale.direction > 0
                ).x
    return [
        ([a for a in term if a is not NO_AXIS], table)
        for term, table in zip(fit.terms.terms, tables, strict=True)
    ]


def _fit(rows: Rows, scales: list[Scale], most_pairs: int | None) -> Fit:
    m = len(scales)
    logs = np.log(np.bincount(rows.classes, rows.weights))
    offset = logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()
    constant = (NO_AXIS, NO_AXIS)
    terms = Terms([*((scale.fine(), NO_AXIS) for scale in scales), constant], rows)
    fit = Fit(
        terms,
        offset,
        np.append(np.full(m, K["v0"]), 10.0),
        np.zeros((terms.spans[-1], terms.outputs)),
    )
    fit.improve(K["r1"])

    def effects():
        tables = fit.terms.tables(fit.coefficients)
        return [fit.terms.table(i, tables)[:, 0] for i in range(m)]

    if K["r2"]:
        own = effects()
        axes = [
            scale.fine(e) if scale.ordered > 2 else term[0]
            for scale, e, term in zip(scales, own, terms.terms)
        ]
        moved = [
            e if axis.shapes is None else axis.shapes.T @ (scale.shares[:, None] * e)
            for axis, scale, e in zip(axes, scales, own)
        ]
        terms = Terms([*((axis, NO_AXIS) for axis in axes), constant], rows)
        fit = Fit(terms, offset, fit.strengths, np.vstack([*moved, fit.coefficients[-1:]]))
        fit.improve(K["r2"])
    most = min(K["P"], K["Pm"] * m) if most_pairs is None else most_pairs
    own = effects()
    sizes = [scale.shares @ (e**2).sum(axis=1) for scale, e in zip(scales, own)]
    strongest = sorted(
        [i for i in np.argsort(-np.array(sizes), kind="stable") if not scales[i].direction][
            : K.get("cols", 40)
        ]
    )
    coarse = [scales[i].coarse(own[i]) for i in strongest] if most else []
    candidates = list(combinations(coarse, 2))
    if not candidates:
        fit.improve(2, last=True)
        return fit
    offered = Terms(candidates, rows)
    stages = [K["r3"], K["r4"]] if K["r4"] else [K["r3"]]
    for stage, rounds in enumerate(stages):
        gains, strengths = evidence(offered, fit.errors, fit.curvatures)
        kept = np.flatnonzero((fit.kinds < 2) | (fit.freedom > K["keep"]))
        present = {fit.terms.terms[t] for t in kept}
        room = most * (stage + 1) // len(stages) - (len(kept) - m - 1)
        new = [
            t
            for t in np.argsort(-gains, kind="stable")
            if gains[t] > K["gain"] and candidates[t] not in present
        ][:room]
        terms = Terms([*(fit.terms.terms[t] for t in kept), *(candidates[t] for t in new)], rows)
        coefficients = np.zeros((terms.spans[-1], terms.outputs))
        still = np.isin(fit.terms.owners, kept)
        coefficients[: still.sum()] = fit.coefficients[still]
        local = fit.local[still]
        fit = Fit(terms, offset, np.append(fit.strengths[kept], strengths[new]), coefficients)
        fit.local[: len(local)] = local
        fit.improve(rounds, last=stage == len(stages) - 1)
    return fit
