"""The probability from which to act on a row, given the costs of mistakes or a capacity."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError

# Probabilities closer than this, relative to their size, may differ by rounding alone.
_APART = 1e-11


@dataclass(frozen=True, kw_only=True)
class CutoffGoal:
    """The flags of ``evaluate`` that lead to a cut-off."""

    cost_false_alarm: float | None = None
    cost_miss: float | None = None
    capacity: int | None = None
    capacity_percent: float | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if (self.cost_false_alarm is None) != (self.cost_miss is None):
            raise InputError("give both --cost-false-alarm and --cost-miss, in any one unit")
        if self.threshold is not None and (self.capacity or self.capacity_percent):
            raise InputError("--threshold fixes the cut-off, so --capacity cannot; keep one")

    def cost(self, false_alarms: Floats | float, misses: Floats | float) -> Floats | float | None:
        if self.cost_false_alarm is None or self.cost_miss is None:
            return None
        return self.cost_false_alarm * false_alarms + self.cost_miss * misses

    def most_rows(self, rows: int) -> int | None:
        if self.capacity_percent is None:
            return self.capacity
        return math.floor(round(rows * self.capacity_percent / 100, 6))


def choose_threshold(goal: CutoffGoal, chances: Floats, outcomes: Floats) -> float | None:
    """The cheapest cut-off within the capacity, or with no costs the widest within it.

    ``outcomes`` is 1 for a positive row, 0 for another and NaN where the class is unknown. If
    none is known, the chances stand in for them. Rows that tie are flagged together or not
    at all, so the result is just what ``chances >= threshold`` gives.
    """
    most = goal.most_rows(len(chances))
    if goal.threshold is not None or (most is None and goal.cost_miss is None):
        return goal.threshold
    order = np.argsort(-chances, stable=True)
    # Flagging the best n rows takes a threshold between edges[n + 1] and edges[n].
    edges = np.concatenate(([1.0], chances[order], [0.0]))
    possible = np.append(edges[:-2] - edges[1:-1] > _APART * edges[:-2], True)
    flagged = np.flatnonzero(possible[: None if most is None else most + 1])
    if not len(flagged):
        raise InputError(
            f"more than {most:,} rows have a probability of all but 1, so no cut-off meets the "
            f"capacity; `rank --top {max(1, most or 0)}` still tells them apart"
        )
    hits = (chances if np.isnan(outcomes).all() else outcomes)[order]
    caught, false_alarms = (np.append(0, np.nancumsum(side))[flagged] for side in (hits, 1 - hits))
    costs = goal.cost(false_alarms, np.nansum(hits) - caught)
    best = flagged[-1 if costs is None else np.argmin(costs)]
    return 0.0 if best == len(chances) else _shortest_between(edges[best + 1], edges[best])


def _shortest_between(low: float, high: float) -> float:
    """A decimal of few digits, clear of both ends."""
    middle, clear = float(low + high) / 2, 0.49 * (high - low)
    roundings = (round(middle, digits) for digits in count(1))
    return next(each for each in roundings if abs(each - middle) <= clear)
