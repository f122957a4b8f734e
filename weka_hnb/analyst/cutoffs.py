"""The probability from which to act on a row, given the costs of mistakes or a capacity."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, checked
from weka_hnb.scoring.card import Card

# Probabilities closer than this, relative to their size, may differ by rounding alone.
_APART = 1e-11
_MOST_COST = 1e15


def points_at(card: Card, threshold: float) -> int | None:
    """The safest total that reaches this probability."""
    if not 0 < threshold < 1:
        return None
    points = (math.log(threshold / (1 - threshold)) - card.log_odds_at(0)) / card.whole.point
    return math.ceil(points) if card.whole.point > 0 else math.floor(points)


@dataclass(frozen=True, kw_only=True)
class CutoffGoal:
    """The arguments of ``evaluate`` that lead to a cut-off."""

    cost_false_alarm: float | None = None
    cost_miss: float | None = None
    capacity: float | None = None
    capacity_percent: float | None = None
    threshold: float | None = None
    points: int | None = None

    @classmethod
    def of(
        cls, cost_false_alarm: Any, cost_miss: Any, capacity: Any, threshold: Any, points: Any
    ) -> "CutoffGoal":
        """From the arguments as a user gave them."""
        costs = {"cost_false_alarm": cost_false_alarm, "cost_miss": cost_miss}
        for name, cost in costs.items():
            if checked(name, cost, float | None, least=0, most=_MOST_COST) == 0:
                raise InputError(f"{argument(name)} must be above 0")
        if (cost_false_alarm is None) != (cost_miss is None):
            raise InputError(f"give both {' and '.join(map(argument, costs))}, in any one unit")
        ways = {"threshold": threshold, "points": points, "capacity": capacity}
        given = [argument(name) for name, value in ways.items() if value is not None]
        if len(given) > 1:
            raise InputError(f"{given[0]} fixes the cut-off, so {given[1]} cannot; keep one")
        threshold = checked("threshold", threshold, float | None, least=0, most=1)
        return cls(
            **costs,
            **_capacity(capacity),
            threshold=threshold and float(threshold),
            points=checked("points", points, int | None),
        )

    def on(self, card: Card | None) -> "CutoffGoal":
        """With a cut-off in points turned into the threshold that flags the same rows."""
        if self.points is None:
            return self
        if card is None:
            raise InputError(
                f"{argument('points')} is for a card of two classes; give {argument('threshold')}"
            )
        # A probability that this total reaches, and the next one on the safe side does not.
        log_odds = card.log_odds_at(self.points) - np.array([abs(card.whole.point), 0])
        missed, reached = np.exp(-np.logaddexp(0, -log_odds))
        if missed == reached:
            raise InputError(f"{argument('points', self.points)} is far off the card's scale")
        return replace(self, threshold=_shortest_between(missed, reached))

    def cost(self, false_alarms: Floats | float, misses: Floats | float) -> Any:
        if self.cost_false_alarm is None or self.cost_miss is None:
            return None
        return self.cost_false_alarm * false_alarms + self.cost_miss * misses

    def most_rows(self, rows: float) -> float | None:
        """Of so many rows, or of so much weight."""
        if self.capacity_percent is None:
            return self.capacity
        share = rows * self.capacity_percent / 100
        return math.floor(round(share, 6)) if isinstance(rows, int) else share


def _capacity(given: Any) -> dict[str, float]:
    if given is None:
        return {}
    text = str(given).strip()
    with suppress(ValueError):
        if text.endswith("%") and 0 < float(text[:-1]) <= 100:
            return {"capacity_percent": float(text[:-1])}
    if text.isdecimal() and int(text):
        return {"capacity": int(text)}
    raise InputError(
        f"{argument('capacity', given)}: give a number of rows or a percentage, like 2000 or 5%"
    )


def choose_threshold(
    goal: CutoffGoal, chances: Floats, outcomes: Floats, weights: Floats | None = None
) -> float | None:
    """The cheapest cut-off within the capacity, or with no costs the widest within it.

    ``outcomes`` is 1 for a positive row, 0 for another and NaN where the class is unknown. If
    none is known, the chances stand in for them. Rows that tie are flagged together or not
    at all, so the result is just what ``chances >= threshold`` gives.
    """
    most = goal.most_rows(len(chances) if weights is None else float(weights.sum()))
    if goal.threshold is not None or (most is None and goal.cost_miss is None):
        return goal.threshold
    order = np.argsort(-chances, stable=True)
    each = np.broadcast_to(1.0, len(order)) if weights is None else weights[order]
    # Flagging the best n rows takes a threshold between edges[n + 1] and edges[n].
    edges = np.concatenate(([1.0], chances[order], [0.0]))
    possible = np.append(edges[:-2] - edges[1:-1] > _APART * edges[:-2], True)
    if most is not None:
        possible[1:] &= each.cumsum() <= most * (1 + _APART)
    flagged = np.flatnonzero(possible)
    if not len(flagged):
        raise InputError(
            f"more than {most or 0:,.0f} rows have a probability of all but 1, so no cut-off meets "
            f"the capacity; rank with {argument('top')} still tells them apart"
        )
    hits = (chances if np.isnan(outcomes).all() else outcomes)[order]
    caught = np.append(0, np.nancumsum(hits * each))
    false_alarms = np.append(0, np.nancumsum((1 - hits) * each))
    costs = goal.cost(false_alarms[flagged], caught[-1] - caught[flagged])
    best = flagged[-1 if costs is None else np.argmin(costs)]
    return 0.0 if best == len(chances) else _shortest_between(edges[best + 1], edges[best])


def _shortest_between(low: float, high: float) -> float:
    """A decimal of few digits, clear of both ends."""
    middle, clear = float(low + high) / 2, 0.49 * (high - low)
    roundings = (round(middle, digits) for digits in count(1))
    return next(each for each in roundings if abs(each - middle) <= clear)
