"""How well scores put the rows of one class first: the AUC with its interval, KS and gains."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints

Hits = NDArray[np.bool_]  # which rows have the positive class; both kinds must be present

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_TAIL, _Z = 0.025, 1.959963984540054  # of a 95% interval


def auc(scores: Floats, positive: Hits, weights: Floats | None = None) -> float:
    """The chance that a positive row outscores a negative one, with ties counting half."""
    if weights is None:  # sorted in place, as there may be tens of millions
        positives = scores[positive]
        positives.sort()
        return float(_share_beaten(positives, scores[~positive]).mean())
    beaten = _share_beaten(scores[positive], scores[~positive], weights[~positive])
    return float(np.average(beaten, weights=weights[positive] / weights.max()))


def auc_variance(
    scores: Floats, positive: Hits, weights: Floats | None = None, groups: Ints | None = None
) -> float:
    """DeLong's variance of the AUC. The rows of one group count as one draw."""
    influence = np.zeros(len(scores))
    for side, sign in ((positive, 1), (~positive, -1)):
        rows = int(side.sum())
        shares = np.ones(rows) if weights is None else weights[side] / weights.max()
        shares /= shares.sum()
        beaten = _share_beaten(
            scores[side], scores[~side], None if weights is None else weights[~side]
        )
        beaten -= (beaten * shares).sum()
        influence[side] = sign * math.sqrt(rows / max(1, rows - 1)) * shares * beaten
    return float(np.square(influence if groups is None else np.bincount(groups, influence)).sum())


def auc_interval(area: float, variance: float, positive: Hits) -> tuple[float, float]:
    """A 95% interval, made on the log-odds scale so that it stays between 0 and 1."""
    if not 1e-12 < area < 1 - 1e-12:
        # A perfect order has no variance to go by. This is the exact bound for as many
        # independent pairs as the smaller class has rows, all in the right order.
        bound = _TAIL ** (1 / int(min(positive.sum(), (~positive).sum())))
        return (bound, 1.0) if area > 0.5 else (0.0, 1 - bound)
    reach = math.exp(min(50, _Z * math.sqrt(variance) / (area * (1 - area))))
    odds = area / (1 - area)
    return odds / (odds + reach), odds * reach / (odds * reach + 1)


def ks(scores: Floats, positive: Hits) -> float:
    """The widest gap between the two classes' distributions of the score."""
    positives, negatives = np.sort(scores[positive]), np.sort(scores[~positive])

    def widest(side: Literal["left", "right"]) -> float:
        own, other = (np.searchsorted(s, positives, side) / len(s) for s in (positives, negatives))
        return float(np.abs(own - other).max())

    return max(map(widest, _SIDES))


def sum_of_best(scores: Floats, values: Floats | Hits, rows: int) -> float:
    """The sum of ``values`` over the ``rows`` with the best scores. Ties share places."""
    last = np.partition(scores, -rows)[-rows]
    above = scores > last
    return float(values[above].sum() + values[scores == last].mean() * (rows - above.sum()))


def lift(scores: Floats, positive: Hits, rows: int) -> float:
    """The share of positives in the best ``rows``, over their share in all."""
    return float(sum_of_best(scores, positive, rows) / rows / positive.mean())


def _share_beaten(scores: Floats, rivals: Floats, weights: Floats | None = None) -> Floats:
    """For each score, the share of ``rivals`` below it. They are reordered in place."""
    if weights is None:
        rivals.sort()
        places = (np.searchsorted(rivals, scores, side) for side in _SIDES)
        return np.add(*places) / (2 * len(rivals))
    order = np.argsort(rivals)
    below = np.append(0, (weights[order] / weights.max()).cumsum())
    beaten = (below[np.searchsorted(rivals[order], scores, side)] for side in _SIDES)
    return np.add(*beaten) / (2 * below[-1])
