"""What a table is expected to look like along one column, as independent shapes."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.scorecard.bins import are_common, has_order
from weka_hnb.table.schema import Attribute

# Prior variances, relative to one another. The fit learns their overall size.
_LINE = 0.25
_SMOOTH = 0.4
_ROUGH = 0.15
_ROUGH_IN_PAIRS = 0.6
_APART = 0.3  # of a label, a gap or a common value, which need not be like any other
_APART_IN_PAIRS = 0.9
_EACH_BIN = 0.02
_ROUGH_IN_CARDS, _EACH_BAND = 1.5, 0.1  # where a band that is in no order has 1
# Distances along a column, whose length is 1.
_SMOOTH_REACH = 0.25
_ROUGH_REACH = 0.5

_GROUPS = 16
_SHAPES_IN_PAIRS = 10
_MOST_LABELS = 32  # in a pair; and in any table, those whose shapes are worth centring
_MOST_ORDERED = 300
_LEAST_SHARE = 1e-7


@dataclass(frozen=True, eq=False)
class Axis:
    """Along this axis a table is ``shapes @ coefficients``, of independent coefficients."""

    attribute: int
    places: Ints  # each value's place on the axis
    shapes: Floats | None  # (places, shapes); None gives each place a shape of its own
    variances: Floats
    # For a monotone table: the shares of the rows in its first places, which are those in order.
    direction: int = 0
    ordered_shares: Floats | None = None

    @property
    def length(self) -> int:
        return len(self.variances if self.shapes is None else self.shapes)

    def places_of(self, codes: Codes) -> Ints:
        """Each row's. NO_AXIS has one place, which every row takes."""
        return self.places.take(codes[:, self.attribute], mode="clip")


NO_AXIS = Axis(-1, np.zeros(1, np.int64), None, np.ones(1))


class Ruler:
    """An attribute's values: first those that have an order, then any labels and the gap."""

    def __init__(self, place: int, attribute: Attribute, weights: Floats, direction: int) -> None:
        self._place, self.direction = place, direction
        self.shares = _shares(weights)
        n = attribute.regular_values
        self.ordered = n = n if has_order(attribute) and (n <= _MOST_ORDERED or direction) else 0
        shares = self.shares[:n] / self.shares[:n].sum()
        self._apart = np.full(attribute.size, _APART)
        self._apart[:n] *= are_common(shares)
        # Thin bins count for more than their share, since they lie where values are far apart.
        widths = shares**0.75 / (shares**0.75).sum()
        self._positions = np.cumsum(widths) - widths / 2
        self._line = 2 * self._positions
        if n > 2:
            self._line = _standard_scores(np.array(attribute.cuts), shares)
            by_value = (self._line - self._line[0]) / (np.ptp(self._line) or 1)
            self._positions = (self._positions + by_value) / 2

    def stretch(self, effects: Floats) -> None:
        """Move bins apart where the effect changes quickly, so that a threshold can be sharp."""
        if self.ordered > 2:
            jumps = np.linalg.norm(np.diff(effects[: self.ordered], axis=0), axis=1)
            climbed = np.append(0, jumps.cumsum()) / (jumps.sum() + 0.5)
            self._positions = (self._positions + climbed) / (1 + climbed[-1])

    def fine(self) -> Axis:
        """The axis of the column's own table, with a place for every value."""
        n, places = self.ordered, np.arange(len(self.shares))
        if not n and len(places) > _MOST_LABELS:
            return Axis(self._place, places, None, self._apart)
        covariance = np.diag(self._apart + _EACH_BIN * (places < n))
        covariance[:n, :n] += _along(self._positions, self._line, _ROUGH)
        shapes, variances = _main_shapes(covariance, self.shares, len(places))
        return Axis(self._place, places, shapes, variances, self.direction, self.shares[:n])

    def coarse(self) -> Axis:
        """The column's axis in pairs: runs of bins, or common labels and one place for the rest."""
        n, groups = self.ordered, self._groups()
        weights = np.bincount(groups, self.shares).astype(np.float64)

        def means(values: Floats) -> Floats:
            sums = np.bincount(groups[: len(values)], values * self.shares[: len(values)])
            return sums / weights[: len(sums)]

        positions = means(self._positions)
        covariance = np.diag(means(self._apart) * (_APART_IN_PAIRS / _APART))
        runs = slice(len(positions))
        covariance[runs, runs] += _along(positions, means(self._line), _ROUGH_IN_PAIRS)
        most = _SHAPES_IN_PAIRS if n else _MOST_LABELS
        return Axis(self._place, groups, *_main_shapes(covariance, weights, most))

    def _groups(self) -> Ints:
        n, begins = self.ordered, np.ones(len(self.shares), np.bool_)
        if n > _GROUPS:
            moves_on = np.diff(np.floor(self._positions * _GROUPS)) > 0
            begins[1:n] = moves_on | (self._apart[1:n] > 0) | (self._apart[: n - 1] > 0)
        elif not n and len(begins) > _MOST_LABELS:
            kept = self.shares > np.sort(self.shares)[-_MOST_LABELS] * (1 + 1e-9)
            return np.where(kept, kept.cumsum() - 1, kept.sum())
        return begins.cumsum() - 1


def axis_of_bands(
    place: int, attribute: Attribute, bands: Ints, weights: Floats, direction: int
) -> Axis:
    """A card's column, with the band of each code and the weight of each band."""
    shares = _shares(weights)
    in_order = shares[: bands[: attribute.regular_values].max() + 1]
    covariance = np.eye(len(shares))
    if has_order(attribute):
        n = len(in_order)
        positions = (in_order.cumsum() - in_order / 2) / in_order.sum()
        rough = np.exp(-np.abs(positions[:, None] - positions))
        covariance[:n, :n] = _ROUGH_IN_CARDS * rough + _EACH_BAND * np.eye(n)
    return Axis(place, bands, *_main_shapes(covariance, shares, len(shares)), direction, in_order)


def _shares(weights: Floats) -> Floats:
    shares = np.maximum(weights / weights.sum(), _LEAST_SHARE)
    return shares / shares.sum()


def _standard_scores(cuts: Floats, shares: Floats) -> Floats:
    """Of each bin's middle, with outliers drawn in. Levels have no cuts, and are evenly spaced."""
    middles = np.arange(len(shares), dtype=np.float64)
    if len(cuts):
        edges = np.pad(cuts / np.abs(cuts).max(), 1, "reflect", reflect_type="odd")
        middles = (edges[:-1] + edges[1:]) / 2
    for _ in range(3):
        middles = middles - shares @ middles
        middles = np.clip(middles / (np.sqrt(shares @ middles**2) or 1), -3, 3)
    return middles


def _along(positions: Floats, line: Floats, rough: float) -> Floats:
    """The covariance of a straight line, plus a smooth curve, plus a rough one."""
    distances = np.abs(positions[:, None] - positions)
    return (
        _LINE * np.outer(line, line)
        + _SMOOTH * np.exp(-0.5 * (distances / _SMOOTH_REACH) ** 2)
        + rough * np.exp(-distances / _ROUGH_REACH)
    )


def _main_shapes(covariance: Floats, shares: Floats, most: int) -> tuple[Floats, Floats]:
    """Shapes and their variances. Over the training rows they are centred and uncorrelated."""
    means, roots = covariance @ shares, np.sqrt(shares)
    centred = covariance - means[:, None] - means + shares @ means
    variances, vectors = np.linalg.eigh(centred * roots[:, None] * roots)
    kept = np.flatnonzero(variances > 1e-12)[::-1][:most]
    return vectors[:, kept] / roots[:, None], variances[kept]
