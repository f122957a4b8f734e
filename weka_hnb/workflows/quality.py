"""How well scores put the rows of one class first."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import Floats

LIFT_PERCENT = 10
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


def auc(scores: Floats, positive: NDArray[np.bool_], weights: Floats | None = None) -> float:
    """The chance that a positive row outscores a negative one, with ties counting half."""
    negatives, positives = scores[~positive], scores[positive]
    if weights is None:  # sorted in place, as there may be tens of millions
        negatives.sort()
        positives.sort()
        wins = sum(np.searchsorted(negatives, positives, side).sum() for side in _SIDES)
        return float(wins / (2 * len(positives) * len(negatives)))
    order = np.argsort(negatives)
    below = np.append(0, weights[~positive][order].cumsum())
    beaten = sum(below[np.searchsorted(negatives[order], positives, side)] for side in _SIDES)
    return float(np.average(beaten, weights=weights[positive]) / (2 * below[-1]))


def lift(scores: Floats, positive: NDArray[np.bool_], rows: int) -> float:
    """The share of positives in the best ``rows``, over their share in all. Ties share places."""
    last = np.partition(scores, -rows)[-rows]
    above = scores > last
    found = positive[above].sum() + positive[scores == last].mean() * (rows - above.sum())
    return float(found / rows / positive.mean())
