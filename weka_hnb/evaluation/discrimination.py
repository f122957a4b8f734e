"""How well scores put the rows of one class first: the AUC with its interval, KS and lift."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats

Hits = NDArray[np.bool_]  # which rows have the positive class; both kinds must be present

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_TAIL, Z = 0.025, 1.959963984540054  # of a 95% interval


def auc(scores: Floats, positive: Hits, weights: Floats | None = None) -> float:
    """The chance that a positive row outscores a negative one, with ties counting half."""
    if weights is None:  # sorted in place, as there may be tens of millions
        positives = scores[positive]
        positives.sort()
        return float(share_beaten(positives, scores[~positive]).mean())
    beaten = share_beaten(scores[positive], scores[~positive], weights[~positive])
    return float(np.average(beaten, weights=weights[positive] / weights.max()))


def auc_influence(scores: Floats, positive: Hits, weights: Floats | None = None) -> Floats:
    """Each row's influence on the AUC. The squares add up to DeLong's variance.

    Between two models on the same rows, the differences give that of DeLong's paired test.
    """
    influence = np.zeros(len(scores))
    for side, sign in ((positive, 1), (~positive, -1)):
        rows = int(side.sum())
        shares = np.ones(rows) if weights is None else weights[side] / weights.max()
        shares /= shares.sum()
        beaten = share_beaten(
            scores[side], scores[~side], None if weights is None else weights[~side]
        )
        beaten -= (beaten * shares).sum()
        influence[side] = sign * math.sqrt(rows / max(1, rows - 1)) * shares * beaten
    return influence


def auc_interval(area: float, variance: float, positive: Hits) -> tuple[float, float]:
    """A 95% interval, made on the log-odds scale so that it stays between 0 and 1."""
    if not 1e-12 < area < 1 - 1e-12:
        # A perfect order has no variance to go by. This is the exact bound for as many
        # independent pairs as the smaller class has rows, all in the right order.
        bound = _TAIL ** (1 / int(min(positive.sum(), (~positive).sum())))
        return (bound, 1.0) if area > 0.5 else (0.0, 1 - bound)
    reach = math.exp(min(50, Z * math.sqrt(variance) / (area * (1 - area))))
    odds = area / (1 - area)
    return odds / (odds + reach), odds * reach / (odds * reach + 1)


def ks(scores: Floats, positive: Hits, weights: Floats | None = None) -> float:
    """The widest gap between the two classes' distributions of the score."""
    steps = np.sort(scores[positive])
    own, other = (
        _shares_below(steps, scores[side], None if weights is None else weights[side])
        for side in (positive, ~positive)
    )
    return max(float(np.abs(a - b).max()) for a, b in zip(own, other, strict=True))


def lift(scores: Floats, positive: Hits, rows: int) -> float:
    """The share of positives in the best ``rows``, over their share in all. Ties share places."""
    last = np.partition(scores, -rows)[-rows]
    above = scores > last
    found = positive[above].sum() + positive[scores == last].mean() * (rows - above.sum())
    return float(found / rows / positive.mean())


def share_beaten(scores: Floats, rivals: Floats, weights: Floats | None = None) -> Floats:
    """For each score, the share of ``rivals`` below it, with ties counting half."""
    return np.add(*_shares_below(scores, rivals, weights)) / 2


def _shares_below(scores: Floats, rivals: Floats, weights: Floats | None) -> Iterator[Floats]:
    """Without the ties, and then with them. ``rivals`` may be reordered in place."""
    if weights is None:
        rivals.sort()
        return (np.searchsorted(rivals, scores, side) / len(rivals) for side in _SIDES)
    order = np.argsort(rivals)
    below = np.append(0, (weights[order] / weights.max()).cumsum())
    return (below[np.searchsorted(rivals[order], scores, side)] / below[-1] for side in _SIDES)
