"""Fine bins of about equal weight, at cuts that a person can read."""

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import Floats
from weka_hnb.learners.scorecard.knobs import K

_FEWEST_BINS = 16
_COMMON_SHARE = 0.02
_TIMES_THE_AVERAGE = 4


def fine_cuts(values: Floats, weights: Floats) -> Floats:
    """``values`` are distinct and sorted. A value equal to a cut falls in the lower bin."""
    most = int(np.clip(K["bins"] * len(values) ** 0.5 * 1.5, _FEWEST_BINS * 2, K["maxbins"]))
    common = are_common(weights)
    edges = np.ones(len(values), np.bool_)
    if len(values) > most:
        even = np.linspace(0, 1, most + 1)
        # Narrower towards the ends, where a skewed column holds its most telling values.
        shares = even * (1 - K["arc"]) + K["arc"] * (1 - np.cos(np.pi * even)) / 2
        below = np.cumsum(np.where(common, 0, weights))
        edges[1:-1] = False
        edges[np.searchsorted(below, shares * below[-1] * (1 - 1e-9))] = True
        edges |= common | np.roll(common, 1) | np.roll(common, -1)
    low, high, common = values[edges][:-1], values[edges][1:], common[edges]
    whole = bool((values == np.floor(values)).all())
    # A common value such as -999 keeps its bin to itself, however far away its neighbours are.
    near = high - 1 if whole else 0.9 * high + 0.1 * low
    cuts = _roundest(np.where(common[1:] & (near < high), np.maximum(low, near), low), high)
    return np.where(common[:-1], low, cuts)


def are_common(weights: Floats) -> NDArray[np.bool_]:
    """Which values stand out so far that they may be codes, as 0 or -999 often are."""
    shares = weights / weights.sum()
    return shares > max(_COMMON_SHARE, _TIMES_THE_AVERAGE / len(weights)) * (1 + 1e-9)


def _roundest(low: Floats, high: Floats) -> Floats:
    """From each ``low`` up to but not including ``high``, a number of the fewest digits."""
    middle = low / 2 + high / 2
    with np.errstate(all="ignore"):
        # A multiple of the finest of these steps lies inside, and at most one of the coarsest.
        powers = np.floor(np.log10(high / 2 - low / 2)) + np.array([[2], [1], [0], [-1]])
        up, down = 10.0 ** np.maximum(powers, 0), 10.0 ** np.maximum(-powers, 0)
        rounded = np.ceil(middle / up * down - 0.5 - 1e-9) * up / down + 0.0
    inside = (rounded >= low) & (rounded < high)
    return np.where(inside.any(axis=0), rounded[inside.argmax(axis=0), np.arange(len(low))], low)
