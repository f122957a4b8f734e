"""Which lines a card has: stepwise selection of bands and two-column rules, under one budget.

The card is fitted to the full scorecard's probabilities and not to the classes (distillation), so
its lines follow what that model found, and not the noise of single rows. The budget is a ceiling:
a column or a rule enters only on a chi-squared that allows for all the others that were tried.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints, probabilities
from weka_hnb.scorecard.settings import Mask, count_lines

# A line rests on this many rows, or on a tenth of a small table.
_LEAST_ROWS, _LEAST_SHARE = 20, 0.1
HANDFUL = 0.5  # of those: too few to say which band a gap, a code or a label is like
_RIDGE = 0.1
_RIDGE_OF_A_RULE = 1.0  # so that an effect which bands can carry is left to them
_LEAST_GAIN = 1.0  # in chi-squared, for one more band of a column that has some
_FALSE_COLUMNS = 0.025  # the false discovery rate
_FALSE_RULE = 0.1  # the chance that the best of all pairs passes, if the full scorecard let it in
# A line's gain over the chi-squared of one plain test. The full scorecard has shrunk each effect,
# and one cut takes only a part of it; but a screen leaves it only columns that look real.
_GAIN_RATIO, _GAIN_RATIO_IF_SCREENED = 0.7, 1.2
_LONGEST_STEP = 8.0  # in log-odds
_MOVES_A_ROUND, _LEAST_SHARE_OF_THE_BEST = 5, 1 / 6
_LEAST_NARROWING = 0.1
_TINY = 1e-12
# In lines. Each rule is dearer than the last, since rules are harder to read than bands.
_DEARER_A_RULE = 0.1


@dataclass(frozen=True, eq=False)
class Pieces:
    """The smallest sets of one column's values that a card may tell apart."""

    of_row: Ints
    support: Floats  # of each piece, as support_of gives it
    ordered: int  # so many come first and have an order; a band takes a run of those
    trend: int  # 1 or -1 if the effect may only rise or only fall along that order

    @property
    def count(self) -> int:
        return len(self.support)

    @cached_property
    def conditions(self) -> Mask:
        """What a rule may ask: one side of a cut or one label, or all but that; a gap or code."""
        places = np.arange(self.count)
        below = places <= places[: self.ordered, None][:-1]
        above = ~below & (places < self.ordered)
        alone = places == places[self.ordered :, None]
        sides = np.vstack([below, above]) if self.ordered else alone
        return np.unique(np.vstack([sides, ~sides, alone]), axis=0)

    def sums(self, values: Floats) -> Floats:
        """From (outputs, rows) to (pieces, outputs)."""
        return np.array([np.bincount(self.of_row, each, self.count) for each in values], float).T


class Sample(NamedTuple):
    """The rows on which a card is searched for."""

    chances: Floats  # (classes, rows), by the full scorecard
    weights: Floats
    support: Floats  # as in Pieces


class Entry(NamedTuple):
    """The least gain with which a line may enter, when so many columns were ``tried``."""

    tried: int
    was_screened: bool

    def of_a_column(self, bands: list[Ints]) -> float:
        """Benjamini and Gavrilov's: each column that has entered makes one more the likelier."""
        entered = sum(each.any() for each in bands)
        return self._critical_value(_FALSE_COLUMNS * (entered + 1) / max(1, self.tried - entered))

    def of_a_rule(self) -> float:
        return self._critical_value(_FALSE_RULE / max(1, math.comb(self.tried, 2)))

    def _critical_value(self, chance: float) -> float:
        ratio = _GAIN_RATIO_IF_SCREENED if self.was_screened else _GAIN_RATIO
        return ratio * NormalDist().inv_cdf(min(chance, 1) / 2) ** 2


class Rule(NamedTuple):
    """One line, for the rows that meet a condition on each of two columns."""

    columns: tuple[int, int]
    conditions: tuple[Mask, Mask]


class _Move(NamedTuple):
    """A rule, or else some pieces of one band that are to be a band of their own."""

    rule: Rule | None
    rows: Mask
    column: int = -1
    pieces: Mask = np.empty(0, np.bool_)


class Draft:
    """A card in the making. ``bands`` has the band of each piece of each column."""

    def __init__(
        self,
        columns: list[Pieces],
        pairs: list[tuple[int, int]],
        most_rules: int,
        sample: Sample,
        entry: Entry,
    ) -> None:
        self.bands = [np.zeros(each.count, np.int64) for each in columns]
        self.rules: list[Rule] = []
        self._columns, self._pairs, self._most_rules = columns, pairs, most_rules
        self._chances, self._weights, self._support = sample
        self._entry = entry
        logs = np.log(self._chances @ self._weights + _TINY)
        start = logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()
        self._scores = np.repeat(start[:, None], len(self._weights), axis=1)  # (outputs, rows)
        self._refit()

    @property
    def lines(self) -> int:
        return count_lines(self.bands, self.rules)

    @property
    def _price_of_a_rule(self) -> float:
        return 1 + _DEARER_A_RULE * len(self.rules)

    def resized(self, lines: int, rounds: int) -> "Draft":
        """Each round goes past the budget and comes back, which undoes poor early choices."""
        draft = copy.copy(self)
        draft.bands, draft.rules = list(self.bands), list(self.rules)
        for done in range(1, rounds + 1):
            draft._grow(lines + 4 + lines // (2 * done))
            draft._polish()
            draft._split_by_rules()
            draft._prune(lines)
            draft._polish()
        draft._prune(lines)
        draft._grow(lines)
        return draft

    def _features(self) -> Mask:
        """The constant, every band but the first of each column, and the rules."""
        rows = [np.ones((1, len(self._weights)), np.bool_)]
        for column, bands in zip(self._columns, self.bands, strict=True):
            if bands.any():
                rows.append(bands[column.of_row] == np.arange(1, bands.max() + 1)[:, None])
        rows += [self._meets(rule)[None] for rule in self.rules]
        return np.vstack(rows)

    def _meets(self, rule: Rule) -> Mask:
        first, second = (
            condition[self._columns[at].of_row] for at, condition in zip(*rule, strict=True)
        )
        return first & second

    def _reweigh(self) -> None:
        """With many classes, one bound on the curvature serves them all (Böhning)."""
        if len(self._scores) == 1:
            fitted = 1 / (1 + np.exp(-np.clip(self._scores, -30, 30)))
            spread = fitted[0] * (1 - fitted[0])
        else:
            fitted = probabilities(self._scores.T).T
            spread = 2 * (fitted * (1 - fitted)).max(axis=0)
        misses = self._chances[-len(fitted) :] - fitted
        # Where the card is sure and wrong, a whole Newton step would overshoot.
        least = np.abs(misses).max(axis=0) / _LONGEST_STEP + _TINY
        self._curvature = self._weights * np.maximum(spread, least)
        self._residuals = self._weights * misses

    def _refit(self) -> None:
        """One step of reweighted least squares. Drafts differ little, so one is enough."""
        self._reweigh()
        self._roots = np.sqrt(self._curvature)
        self._scaled = self._features() * self._roots
        ridge = np.full(len(self._scaled), _RIDGE)
        ridge[0] = _TINY
        ridge[len(ridge) - len(self.rules) :] = _RIDGE_OF_A_RULE
        self._covariance = np.linalg.inv(self._scaled @ self._scaled.T + np.diag(ridge))
        working = self._scores * self._curvature + self._residuals
        self._coefficients = self._covariance @ (self._scaled @ (working / self._roots).T)
        scores = self._coefficients.T @ self._scaled / self._roots
        self._residuals, self._scores = working - scores * self._curvature, scores

    def _grow(self, most: int) -> None:
        while (before := self.lines) < most:
            self._add_the_best(most)
            if self.lines == before:
                break
            self._refit()

    def _add_the_best(self, most: int) -> None:
        """A few moves, each judged by what it gains once every other line is refitted."""
        moves = list(self._moves())
        if not moves:
            return
        marked = np.array([move.rows for move in moves]) * self._roots
        shared = self._scaled @ marked.T
        curvatures = marked @ marked.T - shared.T @ self._covariance @ shared
        curvatures += _RIDGE * np.eye(len(moves))
        residuals = (self._residuals / self._roots).T
        slopes = marked @ residuals - shared.T @ self._covariance @ (self._scaled @ residuals)
        costs = np.array([1 if m.rule or self.bands[m.column].any() else 2 for m in moves])
        is_rule = np.array([m.rule is not None for m in moves])
        is_open = np.ones(len(moves), bool)
        needed = np.where(costs == 2, self._entry.of_a_column(self.bands), _LEAST_GAIN)
        needed[is_rule], enough = self._entry.of_a_rule(), 0.0
        prices = np.where(is_rule, self._price_of_a_rule, costs)
        for _ in range(_MOVES_A_ROUND):
            is_open &= costs <= most - self.lines
            if len(self.rules) >= self._most_rules:
                is_open &= ~is_rule
            chi_squared = (slopes**2).sum(axis=1) / np.maximum(curvatures.diagonal(), _TINY)
            gains = np.where(is_open & (chi_squared > needed), chi_squared / prices, 0)
            best = int(gains.argmax())
            if gains[best] <= enough:
                break
            self._make(moves[best])
            is_open[best], enough = False, max(enough, gains[best] * _LEAST_SHARE_OF_THE_BEST)
            overlap = curvatures[:, [best]] / curvatures[best, best]
            slopes = slopes - overlap * slopes[best]
            curvatures = curvatures - overlap * curvatures[best]

    def _make(self, move: _Move) -> None:
        if move.rule:
            self.rules.append(move.rule)
        else:
            self._split(move.column, move.pieces)

    def _split(self, column: int, pieces: Mask) -> None:
        self.bands[column] = renumbered(2 * self.bands[column] + pieces)

    def _totals(self, column: Pieces) -> tuple[Floats, Floats]:
        """Each piece's sum of residuals, and its curvature."""
        return column.sums(self._residuals), column.sums(self._curvature[None])[:, 0]

    def _moves(self) -> Iterator[_Move]:
        for at, (column, bands) in enumerate(zip(self._columns, self.bands, strict=True)):
            if (pieces := _best_split(bands, column, *self._totals(column))) is not None:
                yield _Move(None, pieces[column.of_row], at, pieces)
        for pair in self._pairs if len(self.rules) < self._most_rules else ():
            for rule in self._best_rules(pair):
                yield _Move(rule, self._meets(rule))

    def _best_rules(self, pair: tuple[int, int]) -> list[Rule]:
        """The best as the other lines stand; and the best if both its conditions had lines."""
        first, second = (self._columns[at] for at in pair)
        cells = first.of_row * second.count + second.of_row
        size = first.count * second.count
        by_row = (self._curvature, self._support, *self._residuals)
        grid = np.reshape(
            [np.bincount(cells, each, size) for each in by_row], (-1, first.count, second.count)
        )
        both = first.conditions @ grid @ second.conditions.T
        inside, squares, whole = both[0], (both[2:] ** 2).sum(axis=0), grid[0].sum()
        down = (first.conditions @ grid[0].sum(axis=1))[:, None] - inside
        across = second.conditions @ grid[0].sum(axis=0) - inside
        alone = squares / (inside * (1 - inside / whole) + _RIDGE)
        alone *= both[1] >= 1
        # If one condition alone picks nearly the same rows, the other would only mislead.
        alone *= np.minimum(down, across) > _LEAST_NARROWING * inside
        corners = (inside, down, across, whole - inside - down - across)
        beside = np.sqrt(alone * squares * sum(1 / (np.abs(each) + 1) for each in corners))
        places = dict.fromkeys(divmod(x.argmax(), x.shape[1]) for x in (beside, alone) if x.any())
        return [Rule(pair, (first.conditions[i], second.conditions[j])) for i, j in places]

    def _split_by_rules(self) -> None:
        """Give each condition bands, so that pruning drops a rule that only stands in for them."""
        for rule in self.rules:
            for at, condition in zip(*rule, strict=True):
                self._split(at, condition)
        self._refit()

    def _contrasts(self) -> tuple[list[Floats], Floats]:
        """What turns the coefficients into the values of each column's bands, and of the rules."""
        identity, first, by_column = np.eye(len(self._scaled)), 1, []
        for bands in self.bands:
            by_column.append(np.vstack((0 * identity[0], identity[first : first + bands.max()])))
            first += bands.max()
        return by_column, identity[first:]

    def _prune(self, most: int) -> None:
        """Each step takes out the line with the least Wald statistic, and adjusts the rest.

        Lines that should not be there at all go first, and even within the budget.
        """
        coefficients, covariance = self._coefficients, self._covariance
        by_column, of_rules = self._contrasts()
        rules_support = [self._support @ self._meets(rule) for rule in self.rules]
        while self.lines:
            merges, tests = [], []
            limits: list[tuple[Any, ...]] = []
            of_a_column = self._entry.of_a_column(self.bands)
            for at, (column, bands) in enumerate(zip(self._columns, self.bands, strict=True)):
                support = np.bincount(bands, column.support)
                is_last = len(support) == 2
                needed = of_a_column if is_last else _LEAST_GAIN
                for a, b, trend in _mergeable(bands, column):
                    merges.append((at, a, b))
                    tests.append(by_column[at][b] - by_column[at][a])
                    limits.append((1 + is_last, needed, trend, min(support[a], support[b])))
            limits += [
                (self._price_of_a_rule, self._entry.of_a_rule(), 0, each) for each in rules_support
            ]
            prices, least_gains, trends, supports = np.array(limits).T
            contrasts = np.vstack([*tests, of_rules])
            steps = contrasts @ coefficients
            variances = np.maximum((contrasts @ covariance * contrasts).sum(axis=1), _TINY)
            chi_squared = (steps**2).sum(axis=1) / variances
            is_unfit = (chi_squared < least_gains) | (trends * steps[:, 0] < 0) | (supports < 1)
            if self.lines <= most and not is_unfit.any():
                break
            worst = int(np.lexsort((chi_squared / prices, ~is_unfit))[0])
            pull = covariance @ contrasts[worst]
            coefficients = coefficients - np.outer(pull, steps[worst]) / variances[worst]
            covariance = covariance - np.outer(pull, pull) / variances[worst]
            if worst < len(merges):
                at, a, b = merges[worst]
                bands = np.where(self.bands[at] == b, a, self.bands[at])
                self.bands[at] = bands - (bands > b)
                by_column[at] = np.delete(by_column[at], b, 0)
            else:
                del self.rules[worst - len(merges)], rules_support[worst - len(merges)]
                of_rules = np.delete(of_rules, worst - len(merges), 0)
        self._scores = coefficients.T @ self._scaled / self._roots
        self._refit()

    def _polish(self) -> None:
        """Move each border between bands to where it fits best."""
        by_column, _ = self._contrasts()
        working = self._scores * self._curvature + self._residuals
        for at, column in enumerate(self._columns):
            if not (bands := self.bands[at]).any():
                continue
            before = (by_column[at] @ self._coefficients)[bands]
            sums, curvatures = self._totals(column)
            sums += before * curvatures[:, None]
            bands = self.bands[at] = _rearranged(bands, column, sums, curvatures)
            change = _means(bands, sums, curvatures)[bands] - before
            self._residuals = self._residuals - change.T[:, column.of_row] * self._curvature
        self._scores = (working - self._residuals) / self._curvature
        self._refit()


def support_of(weights: Floats) -> Floats:
    """The rows' weights, in units of the least that a line may rest on."""
    return weights / min(_LEAST_ROWS, _LEAST_SHARE * weights.sum())


def renumbered(bands: Ints) -> Ints:
    """From 0, in the order in which they first occur."""
    _, firsts, places = np.unique(bands, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[places]


def _means(bands: Ints, sums: Floats, curvatures: Floats) -> Floats:
    members = bands == np.arange(bands.max() + 1)[:, None]
    return members @ sums / (members @ curvatures + _TINY)[:, None]


def _along_one_line(means: Floats, curvatures: Floats) -> Floats:
    """With many classes, in the direction in which the means differ most."""
    return means @ np.linalg.eigh(means.T * curvatures @ means)[1][:, -1]


def _best_split(
    bands: Ints, column: Pieces, sums: Floats, curvatures: Floats, only: int | None = None
) -> Mask | None:
    """The pieces to take out of one band: the first few, in some order that keeps a run a run."""
    places, ordered = np.arange(len(bands)), column.ordered
    orders: list[NDArray[Any]]
    if ordered:
        orders = [places]
        if ordered < len(bands):  # gaps and codes may go with either end
            orders.append(np.where(places < ordered, places, -places))
    else:
        orders = [_along_one_line(sums / (curvatures + _RIDGE)[:, None], curvatures)]
    best, most = None, -1.0
    is_band = (bands[:, None] == bands) & (True if only is None else bands == only)
    for keys in orders:
        splits = is_band & (keys <= keys[:, None])
        sides = np.array([splits, is_band & ~splits])
        sizes = sides @ curvatures
        difference = np.subtract(*(sides @ sums / (sizes + _RIDGE)[..., None]))
        gains = (difference**2).sum(axis=1) * sizes.prod(axis=0) / (sizes.sum(axis=0) + _TINY)
        cuts_the_order = sides[..., :ordered].any(axis=2).all(axis=0)
        gains[cuts_the_order & (column.trend * difference[:, 0] > 0)] = -1
        gains[(sides @ column.support).min(axis=0) < 1] = -1
        if gains.max() > most:
            best, most = splits[gains.argmax()], gains.max()
    return best


def _mergeable(bands: Ints, column: Pieces) -> Iterator[tuple[int, int, int]]:
    """Two bands that may become one, and the direction in which the second must lie, if any."""
    in_order = bands[: column.ordered].max(initial=-1) + 1
    for a, b in combinations(range(bands.max() + 1), 2):
        if b >= in_order:
            yield a, b, 0
        elif b == a + 1:
            yield a, b, column.trend


def _rearranged(bands: Ints, column: Pieces, sums: Floats, curvatures: Floats) -> Ints:
    """As many bands, with each two neighbours joined and split anew."""
    if ordered := column.ordered:
        order = np.arange(bands[:ordered].max() + 1)
    else:
        sizes = np.bincount(bands, curvatures).astype(np.float64)
        order = np.argsort(_along_one_line(_means(bands, sums, curvatures), sizes))
    for a, b in pairwise(order.tolist()):
        joined = np.where(bands == b, a, bands)
        pieces = _best_split(joined, column, sums, curvatures, only=a)
        if pieces is not None:
            split = np.where((joined == a) & ~pieces, b, joined)
            if not ordered or np.isin([a, b], split[:ordered]).all():
                bands = split
    if ordered:  # gaps and codes go to the band that is most like them
        values = _means(bands, sums, curvatures)
        for piece in range(ordered, len(bands)):
            left_behind = column.support @ (bands == bands[piece]) - column.support[piece]
            if curvatures[piece] and left_behind >= 1:
                distances = ((values - sums[piece] / curvatures[piece]) ** 2).sum(axis=1)
                bands = np.where(np.arange(len(bands)) == piece, distances.argmin(), bands)
    return renumbered(bands)
