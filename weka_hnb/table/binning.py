"""Cut points for numeric columns. A value equal to a cut point falls in the lower bin."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, MOST_VALUES, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.options import unmet

Binning = Literal["equal-width", "mdl", "quantile"]

# Up to here, comparing with every cut point is quicker than a binary search.
_FEW_CUTS = 32
_GRID_CELLS = 4096


def check_binning(binning: Any, bins: Any) -> None:
    if wanted := unmet(binning, Binning):
        raise InputError(f"binning must be {wanted}, not {binning!r}")
    if unmet(bins, int, least=1) or bins >= MOST_VALUES:
        raise InputError(f"bins must be a whole number from 1 to {MOST_VALUES - 1}, not {bins!r}")


def bin_codes(values: NDArray[Any], cuts: Sequence[float]) -> NDArray[Any]:
    """Each value's bin, or a gap for NaN and for infinities."""
    values = values.astype(np.float64, copy=False)
    if len(cuts) > _FEW_CUTS:
        codes: NDArray[Any] = _searched(values, np.array(cuts))
    else:
        codes = np.zeros(len(values), np.int8)
        for cut in cuts:
            codes += (values > cut).view(np.int8)
    codes[~np.isfinite(values)] = GAP
    return codes


def _searched(values: Floats, cuts: Floats) -> NDArray[Any]:
    """An even grid gives the bin at once, but for the values that share a cell with a cut point."""
    low, span = cuts[0], float(cuts[-1]) - float(cuts[0])
    if len(values) < _GRID_CELLS or not 1e-300 < span < np.inf:
        return np.searchsorted(cuts, values)

    def cells(numbers: Floats) -> Ints:
        with np.errstate(over="ignore"):
            scaled = (numbers - low) * (_GRID_CELLS / span) + 1.5
        return np.fmax(np.fmin(scaled, _GRID_CELLS + 2), 0).astype(np.intp)

    cuts_in = np.bincount(cells(cuts), minlength=_GRID_CELLS + 3)
    codes = np.where(cuts_in, GAP, cuts_in.cumsum()).astype(np.int32).take(cells(values))
    near = np.flatnonzero(codes == GAP)
    codes[near] = np.searchsorted(cuts, values[near])
    return codes


def equal_width_cuts(low: float, high: float, bins: int) -> Floats:
    """The cut points of Weka's unsupervised Discretize."""
    low, high, steps = float(low), float(high), np.arange(1, bins)
    width = (high - low) / bins
    if width == np.inf and np.isfinite([low, high]).all():  # the range itself overflows
        return low * (1 - steps / bins) + high * (steps / bins)
    return low + width * steps if 0 < width < np.inf else np.empty(0)


def mean_of(values: Floats, weights: NDArray[Any] | None) -> float:
    """Right even where the sum would overflow. ``values`` holds no gaps."""
    with np.errstate(over="ignore", invalid="ignore"):
        mean = float(np.average(values, weights=weights))
    if not math.isfinite(mean):
        scale = float(np.abs(values).max())
        mean = scale * float(np.average(values / scale, weights=weights))
    return mean


def cut_points(
    binning: Binning, bins: int, values: Floats, classes: Ints, weights: Floats
) -> Floats:
    """``values`` holds no gaps."""
    if len(values) == 0:
        return np.empty(0)
    if binning == "equal-width":
        return equal_width_cuts(values.min(), values.max(), bins)
    distinct, places = np.unique(values, return_inverse=True)
    if binning == "quantile":
        after = _quantile_splits(np.bincount(places, weights).astype(np.float64), bins)
    else:
        k = int(classes.max()) + 1
        tallies = np.bincount(places * k + classes, weights, len(distinct) * k)
        after = _mdl_splits(tallies.reshape(-1, k).astype(np.float64))
    below, above = distinct[after], distinct[after + 1]
    midway = below / 2 + above / 2
    return np.where(midway < above, midway, below)  # neighbouring floats have nothing between


def _quantile_splits(weights: Floats, bins: int) -> Ints:
    """The distinct values after which to cut: those nearest to each share of the weight."""
    below = np.cumsum(weights)[:-1] / weights.sum()
    if len(below) < bins:
        return np.arange(len(below))
    midway = (below[:-1] + below[1:]) / 2
    return np.unique(np.searchsorted(midway, np.arange(1, bins) / bins - 1e-12))


def _mdl_splits(tallies: Floats) -> Ints:
    """Fayyad and Irani's recursive splits, on the class weights of each distinct value."""
    splits, spans = [], [(0, len(tallies))]
    while spans:
        first, end = spans.pop()
        split = _accepted_split(tallies[first:end])
        if split is not None:
            splits.append(first + split)
            spans += [(first, first + split + 1), (first + split + 1, end)]
    return np.array(sorted(splits), np.int64)


def _accepted_split(tallies: Floats) -> int | None:
    if len(tallies) < 2:
        return None
    whole = tallies.sum(axis=0)
    left = np.cumsum(tallies, axis=0)[:-1]
    remaining = _bits(left) + _bits(whole - left)
    total = whole.sum()
    split = int(np.argmax(remaining <= remaining.min() + 1e-12 * total))
    gain = (_bits(whole) - remaining[split]) / total

    def coding_cost(part: Floats) -> float:
        return np.count_nonzero(part) * float(_bits(part) / part.sum())

    sides = coding_cost(tallies[: split + 1].sum(axis=0)) + coding_cost(tallies[split + 1 :].sum(0))
    delta = math.log2(3 ** int(np.count_nonzero(whole)) - 2) - (coding_cost(whole) - sides)
    # Weka charges for a choice among all rows but one. Here a weight of 2 is two rows.
    candidates = max(total - 1, len(remaining))
    accepted = gain > 0 and gain > (math.log2(candidates) + delta) / total
    return split if accepted else None


def _bits(tallies: Floats) -> Floats:
    """Weight times class entropy, over the last axis."""

    def n_log_n(n: Floats) -> Floats:
        return n * np.log2(np.where(n > 0, n, 1))

    return n_log_n(tallies.sum(axis=-1)) - n_log_n(tallies).sum(axis=-1)
