"""Cut points for numeric columns. A value equal to a cut point falls in the lower bin."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.core.compiled import Kernel

Binning = Literal["auto", "equal-width", "mdl", "quantile"]
USUAL_BINS = 10

# Up to here, comparing with every cut point is quicker than a binary search.
_FEW_CUTS = 32
_GRID_CELLS = 4096
_FEW_VALUES = 10  # "auto" gives each of so few a bin
_MOST_CODES = 1000  # and each of up to so many whole numbers, if they behave as labels
_MOST_AUTOCORRELATION = 0.4
_QUINTILES = 5
_NEAR_SHARE = 0.1  # of the weight, between a quintile and a cut that makes it needless
_ROWS_FOR_AUTO = 30_000
_LEAST_ROWS_OF_A_CLASS = 500
_SEED = 74_113_905  # no usual one, whose stream may have made a generated column too


def binning_rule(binning: Binning, bins: int | None) -> tuple[Binning, int]:
    """What the two options come to. A number of bins alone asks for equal widths."""
    if bins is None:
        return binning, USUAL_BINS
    return "equal-width" if binning == "auto" else binning, bins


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


def rows_for_auto(classes: Ints) -> Ints | slice:
    """The rows from which "auto" finds its cuts: of a long table, a sample of each class."""
    if len(classes) <= _ROWS_FOR_AUTO:
        return slice(None)
    sizes = np.bincount(classes)
    wanted = np.maximum(sizes * _ROWS_FOR_AUTO / len(classes), _LEAST_ROWS_OF_A_CLASS)
    chances = wanted / np.maximum(sizes, 1)
    return np.flatnonzero(np.random.default_rng(_SEED).random(len(classes)) < chances[classes])


def cut_points(
    binning: Binning, bins: int, values: Floats, classes: Ints, weights: Floats
) -> Floats:
    """``values`` holds no gaps."""
    if len(values) == 0:
        return np.empty(0)
    if binning == "equal-width":
        return equal_width_cuts(values.min(), values.max(), bins)
    if binning == "mdl":
        return mdl_cuts(values, classes, weights)
    distinct, tallies = _tallies(values, classes, weights, values.argsort())
    if binning == "quantile":
        return _midway(distinct, _quantile_splits(tallies.sum(axis=1), bins))
    return _midway(distinct, _auto_splits(distinct, tallies))


def mdl_cuts(values: Floats, classes: Ints, weights: Floats, order: Ints | None = None) -> Floats:
    """The cut points of Weka's supervised Discretize. ``order`` sorts the rows to be used."""
    order = values.argsort() if order is None else order
    distinct, tallies = _tallies(values, classes, weights, order)
    return _midway(distinct, _filters_splits(tallies))


def _tallies(values: Floats, classes: Ints, weights: Floats, order: Ints) -> tuple[Floats, Floats]:
    """The distinct values, in order, and the weight of each class at each."""
    ordered, n_classes = values[order], int(classes.max()) + 1
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    distinct, places = ordered[is_first], is_first.cumsum() - 1
    cells = places * n_classes + classes[order]
    tallies: Any = np.bincount(cells, weights[order], len(distinct) * n_classes)
    return distinct, tallies.reshape(-1, n_classes)


def _midway(distinct: Floats, splits: Ints) -> Floats:
    """A split is the place of the last distinct value below a cut."""
    below, above = distinct[splits], distinct[splits + 1]
    midway = below / 2 + above / 2
    return np.where(midway < above, midway, below)  # neighbouring floats have nothing between


def _quantile_splits(weights: Floats, bins: int) -> Ints:
    """The splits that are nearest to each share of the weight."""
    below = np.cumsum(weights)[:-1] / weights.sum()
    if len(below) < bins:
        return np.arange(len(below))
    midway = (below[:-1] + below[1:]) / 2
    return np.unique(np.searchsorted(midway, np.arange(1, bins) / bins - 1e-12))


def _auto_splits(distinct: Floats, tallies: Floats) -> Ints:
    """MDL's splits, and each quintile that is not near one of them.

    MDL finds where the class changes. The quintiles keep what a column says together with others.
    The codes of labels, as from an OrdinalEncoder, have no order, so each keeps a bin of its own.
    """
    if len(distinct) <= _FEW_VALUES or _are_codes(distinct, tallies):
        return np.arange(len(distinct) - 1)
    splits = _filters_splits(tallies)
    weights = tallies.sum(axis=1)
    below = weights.cumsum() / weights.sum()
    quintiles = _quantile_splits(weights, _QUINTILES)
    distances = np.abs(below[quintiles, None] - below[splits]).min(axis=1, initial=1)
    return np.union1d(splits, quintiles[distances > _NEAR_SHARE + 1e-12])


def _are_codes(distinct: Floats, tallies: Floats) -> bool:
    """Whether small whole numbers differ in their classes, with neighbours no more alike."""
    is_dense = distinct[0] >= 0 and distinct[-1] < min(_MOST_CODES, 2 * len(distinct))
    if not is_dense or (distinct != distinct.round()).any():
        return False
    tallies = tallies[:, tallies.any(axis=0)]
    weights = tallies.sum(axis=1, keepdims=True)
    shares = tallies.sum(axis=0) / tallies.sum()
    # Pearson's residuals, but one very common value, such as 0, counts as an ordinary one.
    capped = np.minimum(weights, np.median(weights))
    residuals = (tallies / weights - shares) * np.sqrt(capped / shares)
    chi_square = (residuals**2).sum()
    freedom = (len(distinct) - 1) * (len(shares) - 1)
    differ = chi_square > max(2 * freedom, freedom + 4 * math.sqrt(2 * freedom))
    neighbours = (residuals[1:] * residuals[:-1]).sum()
    return bool(freedom and differ and neighbours < _MOST_AUTOCORRELATION * chi_square)


def _filters_splits(tallies: Floats) -> Ints:
    return mdl_splits.for_steps(4 * tallies.size)(tallies, np.array([[0, len(tallies)]]), True)


@Kernel
def mdl_splits(tallies: Floats, columns: Ints, among_rows: bool) -> Ints:
    """Fayyad and Irani's recursive splits, on the class weights of each distinct value.

    A span of weight N is split where the class entropy E falls most, if that gain is more than
    (log(N - 1) + log(3^k - 2) - (k E - k1 E1 - k2 E2)) / N, with k the classes present.
    Each row of ``columns`` is a span of ``tallies``. Weka's filter charges for a choice
    ``among_rows``, as here; its evaluators put the number of distinct values for the first N.
    """

    def n_log_n(n: float) -> float:
        return n * math.log(n) if n > 0 else 0.0

    def coding_cost(part: Floats) -> float:
        """k E."""
        weight, present, terms = 0.0, 0, 0.0
        for n in part:
            weight += n
            present += 1 if n > 0 else 0
            terms += n_log_n(n)
        return present * (n_log_n(weight) - terms) / weight

    def class_weights(first: int, end: int) -> Floats:
        sums = np.zeros(tallies.shape[1])
        for value in range(first, end):
            for c in range(len(sums)):
                sums[c] += tallies[value, c]
        return sums

    is_split = np.zeros(len(tallies), np.bool_)
    spans = [(first, end) for first, end in columns]
    while len(spans):
        first, end = spans.pop()
        whole = class_weights(first, end)
        total, present = 0.0, 0
        left, terms = np.zeros(len(whole)), np.zeros(len(whole))
        for c in range(len(whole)):
            total += whole[c]
            present += 1 if whole[c] > 0 else 0
            terms[c] = n_log_n(whole[c])
        if present < 2:
            continue
        before = coding_cost(whole) / present * total
        least, split, left_weight, distinct = before, -1, 0.0, 0
        for value in range(first, end):
            both_sides, weight_before = 0.0, left_weight
            for c in range(len(whole)):
                if tallies[value, c] > 0:
                    left[c] += tallies[value, c]
                    left_weight += tallies[value, c]
                    terms[c] = n_log_n(left[c]) + n_log_n(whole[c] - left[c])
                both_sides += terms[c]
            if left_weight == weight_before:
                continue
            distinct += 1
            remaining = n_log_n(left_weight) + n_log_n(total - left_weight) - both_sides
            if remaining < least - 1e-12 * total:
                least, split = remaining, value
        if split < 0 or not tallies[split + 1 : end].any():
            continue
        sides = coding_cost(class_weights(first, split + 1))
        sides += coding_cost(class_weights(split + 1, end))
        labellings = present * math.log(3.0) + math.log1p(-2.0 * 3.0**-present)
        candidates = max(total * among_rows, distinct) - 1  # a weight of 2 is two rows
        if before - least > math.log(candidates) + labellings - (coding_cost(whole) - sides):
            is_split[split] = True
            spans.append((first, split + 1))
            spans.append((split + 1, end))
    return np.flatnonzero(is_split)
