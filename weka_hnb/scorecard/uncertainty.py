"""The standard error of each cell, by Laplace's approximation to the posterior."""

import numpy as np

from weka_hnb.core.arrays import Floats, Ints, evenly_drawn
from weka_hnb.scorecard.design import Axes
from weka_hnb.scorecard.fitting import Fit

# The coefficients that the rows determine best have a joint covariance, since columns that repeat
# each other make each other uncertain. The rest are mostly prior, and are taken as independent.
_MOST_JOINT = 300
_MOST_JOINT_CELLS = 1200  # coefficients times classes
_LEAST_KNOWN = 0.1
_MOST_ROWS = 3000


def standard_errors(fit: Fit) -> list[Floats]:
    """For each table, in its shape."""
    design, curvature = fit.design, fit.curvature()[:, : fit.outputs]
    own, along_shared = np.hsplit(design.variances[:, None] * fit.prior_scales, [fit.outputs])
    precision = 1 / (own + along_shared @ fit.shared**2)
    known = (curvature / precision).mean(axis=1)
    has_many_labels = [first.shapes is None and first.length > 1 for first, _ in design.axes]
    known[np.array(has_many_labels)[design.owners]] = 0
    most = min(_MOST_JOINT, _MOST_JOINT_CELLS // curvature.shape[1])
    joint = np.sort(np.argsort(-known, stable=True)[: min(most, (known > _LEAST_KNOWN).sum())])

    alone = 1 / (curvature + precision)
    alone[joint] = 0
    variances = design.shaped(design.cells_of(alone, squared=True))
    owners, firsts = design.owners[joint], np.searchsorted(design.owners, design.owners[joint])
    shapes = {t: _shapes(design.axes[t], (joint - firsts)[owners == t]) for t in np.unique(owners)}
    if shapes:
        correlations = _correlations(fit, shapes)
        for output, roots in enumerate(np.sqrt(curvature[joint]).T):
            hessian = correlations * np.outer(roots, roots) + np.diag(precision[joint, output])
            covariance = np.linalg.inv(hessian)
            for table, its in shapes.items():
                block = covariance[np.ix_(owners == table, owners == table)]
                variances[table][..., output] += (its @ block * its).sum(axis=2)
    return [np.sqrt(np.maximum(each, 0)) for each in variances]


def _shapes(axes: Axes, coefficients: Ints) -> Floats:
    """What each of a table's coefficients adds to each cell: (first axis, second, coefficients)."""
    first, second = (np.ones((1, 1)) if axis.shapes is None else axis.shapes for axis in axes)
    of_second, of_first = np.divmod(coefficients, first.shape[1])
    return first[:, None, of_first] * second[None, :, of_second]


def _correlations(fit: Fit, shapes: dict[int, Floats]) -> Floats:
    """Of the shapes over a sample of the rows, each weighed by the curvature of its loss."""
    rows, design = fit.design.rows, fit.design
    chances = fit.chances()
    drawn, times = evenly_drawn(
        rows.weights * (chances * (1 - chances)).sum(axis=1) + 1e-12, _MOST_ROWS
    )
    codes = rows.codes[drawn]
    values = np.hstack(
        [own[tuple(axis.places_of(codes) for axis in design.axes[t])] for t, own in shapes.items()]
    )
    values *= np.sqrt(times)[:, None]
    products = values.T @ values
    sizes = np.sqrt(np.maximum(products.diagonal(), np.finfo(float).tiny))
    correlations = products / sizes / sizes[:, None]
    np.fill_diagonal(correlations, 1)
    return correlations
