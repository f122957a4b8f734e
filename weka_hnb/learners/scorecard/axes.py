# ruff: noqa
# mypy: ignore-errors
"""What a table is expected to look like along one column, as a few independent shapes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import Floats, Ints
from weka_hnb.learners.scorecard.bins import are_common
from weka_hnb.learners.scorecard.knobs import K
from weka_hnb.table.schema import Attribute

_MOST_CENTRED_LABELS = 32


@dataclass(frozen=True, eq=False)
class Axis:
    """A table along this axis is ``shapes @ coefficients``, and the coefficients are independent."""

    attribute: int
    places: Ints  # each value's place on the axis
    shapes: Floats | None  # (places, shapes); None gives each place a shape of its own
    variances: Floats

    @property
    def length(self) -> int:
        return len(self.variances if self.shapes is None else self.shapes)


NO_AXIS = Axis(-1, np.zeros(1, np.int64), None, np.ones(1))


class Scale:
    """An attribute's values: the ordered ones first, then labels or the gap."""

    def __init__(self, place: int, attribute: Attribute, weights: Floats, direction: int) -> None:
        self.direction = direction
        self._place = place
        self.shares = np.maximum(weights / weights.sum(), 1e-7)
        has_order = attribute.kind != "nominal" or attribute.ordered
        self.ordered = n = attribute.size - attribute.gap_is_value if has_order else 0
        shares = self.shares[:n] / self.shares[:n].sum()
        self._apart = np.ones(attribute.size) * K["lab"]
        if n:
            self._apart[:n] = K["spike"] * are_common(shares)
        softened = shares**0.75
        softened /= softened.sum()
        self._ranks = np.cumsum(softened) - softened / 2
        self._line = _line(np.array(attribute.cuts), shares) if n > 2 else self._ranks * 2
        if n > 2 and K["val"]:
            self._ranks = (1 - K["val"]) * self._ranks + K["val"] * (self._line - self._line[0]) / (
                np.ptp(self._line) or 1
            )

    def fine(self, effects: Floats | None = None) -> Axis:
        size = len(self.shares)
        if not self.ordered and size > _MOST_CENTRED_LABELS:
            return Axis(self._place, np.arange(size), None, self._apart)
        covariance = np.diag(self._apart)
        n = self.ordered
        covariance[:n, :n] += _along(
            self._positions(effects), self._line, K["lin"], K["sm"], K["ex"]
        )
        covariance += np.eye(size) * K["white"] * (np.arange(size) < n)
        return _axis(self._place, np.arange(size), covariance, self.shares, size)

    def coarse(self, effects: Floats) -> Axis:
        n, most, shares = self.ordered, K["G"], self.shares
        positions = self._positions(effects)
        if n:
            keys = np.arange(len(shares)) + 2 * most
            if n > most:
                keys[:n] = np.floor(positions * most)
                keys[:n] = np.cumsum(
                    (np.diff(keys[:n], prepend=0) > 0)
                    | (self._apart[:n] > 0)
                    | (np.roll(self._apart[:n], 1) > 0)
                )
                keys[n:] += n
        else:
            keys = np.arange(len(shares))
            if len(shares) > 2 * most:
                rare = shares <= np.sort(shares)[-2 * most] * (1 + 1e-9)
                keys[rare] = len(shares)
        _, groups = np.unique(keys, return_inverse=True)
        weights = np.bincount(groups, shares)

        def means(values: Floats) -> Floats:
            own = groups[: len(values)]
            return np.bincount(own, values * shares[: len(values)]) / weights[: own.max() + 1]

        covariance = np.diag(means(self._apart)) * K["plab"] / K["lab"]
        if n:
            g = groups[n - 1] + 1
            covariance[:g, :g] += _along(
                means(positions), means(self._line), K["plin"], K["psm"], K["pex"]
            )
        alike = np.column_stack([means(column) for column in effects.T])
        alike -= weights @ alike
        spread = weights @ (alike**2).sum(axis=1)
        covariance += K["eff"] * 0.3 * (alike @ alike.T) / (spread + 0.05)
        return _axis(self._place, groups, covariance, weights, K["prank"] if n else 2 * most)

    def _positions(self, effects: Floats | None) -> Floats:
        """From 0 to 1, by rank, but stretched where the column's effect changes quickly."""
        if effects is None or self.ordered < 3:
            return self._ranks
        jumps = np.sqrt((np.diff(effects[: self.ordered], axis=0) ** 2).sum(axis=1))
        stretch = K["warp"] * np.append(0, jumps.cumsum()) / (jumps.sum() + 0.5)
        return (self._ranks * (1 - K["warp"]) + stretch) / (1 - K["warp"] + stretch[-1])


def _line(cuts: Floats, shares: Floats) -> Floats:
    """Each bin's standard score, with outliers drawn in."""
    if len(cuts):
        cuts = cuts / (np.abs(cuts).max() or 1)
        edges = np.concatenate(([2 * cuts[0] - cuts[1]], cuts, [2 * cuts[-1] - cuts[-2]]))
        middles = (edges[:-1] + edges[1:]) / 2
    else:
        middles = np.arange(len(shares), dtype=np.float64)
    for _ in range(3):
        middles = middles - shares @ middles
        middles = np.clip(middles / (np.sqrt(shares @ middles**2) or 1), -3, 3)
    return middles


def _along(positions: Floats, line: Floats, lin, sm, ex) -> Floats:
    distances = np.abs(positions[:, None] - positions)
    smooth = np.exp(-0.5 * (distances / K["sml"]) ** 2)
    return sm * smooth + ex * np.exp(-distances / K["exl"]) + lin * np.outer(line, line)


def _axis(attribute: int, places: Ints, covariance: Floats, shares: Floats, most: int) -> Axis:
    """The main shapes of a table with this covariance, each of mean 0 over the training rows."""
    shares = shares / shares.sum()
    means = covariance @ shares
    centred = covariance - means[:, None] - means + shares @ means
    roots = np.sqrt(shares)
    variances, vectors = np.linalg.eigh(centred * roots[:, None] * roots)
    kept = np.flatnonzero(variances > 1e-12)[::-1][:most]
    return Axis(attribute, places, vectors[:, kept] / roots[:, None], variances[kept])
