"""How well scores put the rows of one class first."""

import numpy as np
from numpy.typing import NDArray

from weka_hnb.learners.arrays import Floats

LIFT_PERCENT = 10


def auc(scores: Floats, positive: NDArray[np.bool_], weights: Floats | None = None) -> float:
    """The chance that a positive row outscores a negative one, with ties counting half."""
    negatives, positives = scores[~positive], scores[positive]
    if weights is None:
        negatives.sort()
        below = np.arange(len(negatives) + 1.0)
    else:
        order = np.argsort(negatives)
        negatives, below = negatives[order], np.append(0, weights[~positive][order].cumsum())
    beaten = below[np.searchsorted(negatives, positives, "left")]
    beaten += below[np.searchsorted(negatives, positives, "right")]
    mean = np.average(beaten, weights=None if weights is None else weights[positive])
    return float(mean / (2 * below[-1]))


def lift(scores: Floats, positive: NDArray[np.bool_], rows: int) -> float:
    """The share of positives in the best ``rows``, over their share in all. Ties share places."""
    last = np.partition(scores, -rows)[-rows]
    above = scores > last
    found = positive[above].sum() + positive[scores == last].mean() * (rows - above.sum())
    return float(found / rows / positive.mean())
