"""Significance tests: two learners on one data set, and several learners across data sets.

A higher score is better throughout, so callers negate a loss. SciPy is imported where it is used,
since a study of one learner tests nothing and should not wait for it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from weka_hnb.core.arrays import Floats

LEVEL = 0.05
FEWEST_DATASETS = 3  # with two, no test across data sets can tell learners apart
# Means that differ only in the order of their sums must tie when they are ranked.
_RANKED_DECIMALS = 12
_ROUNDING = 1e-9
_PRIOR_STRENGTH = 0.5
_DRAWS = 50_000

Key = TypeVar("Key")


class Finding(Enum):
    WIN = "win"
    TIE = "tie"
    LOSS = "loss"


class Verdict(NamedTuple):
    """A two-tailed p-value, and what it means for the first learner of the pair."""

    p: float
    outcome: Finding


class WinTieLoss(NamedTuple):
    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, outcomes: Iterable[Finding | None]) -> "WinTieLoss":
        seen = Counter(outcomes)
        return cls(seen[Finding.WIN], seen[Finding.TIE], seen[Finding.LOSS])


class Posterior(NamedTuple):
    """The posterior probabilities that the first learner is better, as good, and worse."""

    better: float
    equivalent: float
    worse: float


def _verdict(p: float, lead: float) -> Verdict:
    if p > LEVEL:
        return Verdict(p, Finding.TIE)
    return Verdict(p, Finding.WIN if lead > 0 else Finding.LOSS)


@dataclass(frozen=True)
class PairedDifference:
    """The mean difference of paired scores, with Student's distribution around it."""

    mean: float
    error: float
    degrees: int

    @classmethod
    def of(
        cls, first: Floats, second: Floats, test_train_ratio: float = 0.0
    ) -> "PairedDifference | None":
        """With Nadeau and Bengio's correction for overlapping folds; a ratio of 0 makes none.

        Pairs with a NaN are left out. With fewer than two left there is no estimate.
        """
        # Two programs for one algorithm differ by rounding, which is no lead however steady.
        differences = np.where(np.isclose(first, second, _ROUNDING, 0), 0, first - second)
        differences = differences[~np.isnan(differences)]
        n = len(differences)
        if n < 2:
            return None
        variance = (1 / n + test_train_ratio) * float(differences.var(ddof=1))
        return cls(float(differences.mean()), math.sqrt(variance), n - 1)

    def t_test(self) -> Verdict:
        # As in Weka, the same lead on every fold is significant however small it is.
        p = 2 * self._chance_beyond(-abs(self.mean)) if self.mean else 1.0
        return _verdict(p, self.mean)

    def interval(self) -> tuple[float, float]:
        from scipy.special import stdtrit

        reach = float(stdtrit(self.degrees, 1 - LEVEL / 2)) * self.error
        return self.mean - reach, self.mean + reach

    def posterior(self, rope: float) -> Posterior:
        """Corani and Benavoli's Bayesian correlated t-test. Up to ``rope``, a lead is none."""
        better, worse = (self._chance_beyond(lead - rope) for lead in (self.mean, -self.mean))
        return Posterior(better, max(0.0, 1 - better - worse), worse)

    def _chance_beyond(self, margin: float) -> float:
        if self.error == 0:
            return float(margin > 0)

        from scipy.special import stdtr

        return float(stdtr(self.degrees, margin / self.error))


@dataclass(frozen=True, eq=False)
class MeanRanks:
    """Friedman's test with Nemenyi's critical difference. Rank 1 is the best."""

    mean_ranks: Floats
    statistic: float
    datasets: int

    @property
    def p(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(len(self.mean_ranks) - 1, self.statistic))

    @cached_property
    def critical_difference(self) -> float:
        from scipy.stats import studentized_range

        k = len(self.mean_ranks)
        q = float(studentized_range.ppf(1 - LEVEL, k, np.inf))
        return q * math.sqrt(k * (k + 1) / (12 * self.datasets))

    def groups(self) -> list[list[int]]:
        """The largest runs of learners, best first, that lie within the critical difference."""
        order = np.argsort(self.mean_ranks, kind="stable")
        ranks = self.mean_ranks[order]
        ends = np.searchsorted(ranks, ranks + self.critical_difference)
        return [
            order[start:end].tolist()
            for start, end in enumerate(ends)
            if end - start > 1 and (start == 0 or end > ends[start - 1])
        ]


def _ranks(values: Floats) -> Floats:
    """From 1 for the least; ties share their mean rank. SciPy's takes a second to import."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2


def friedman(scores: Floats) -> MeanRanks:
    """Rank the learners of ``scores``, shape (data sets, learners), allowing for tied ranks."""
    n, k = scores.shape
    ranks = np.array([_ranks(row) for row in -scores.round(_RANKED_DECIMALS)])
    centred = ranks - (k + 1) / 2
    spread = float((centred**2).sum())
    statistic = (k - 1) * float((centred.sum(axis=0) ** 2).sum()) / spread if spread else 0.0
    return MeanRanks(ranks.mean(axis=0), statistic, n)


def datasets_needed(pairs: int) -> int:
    """The fewest with which Wilcoxon's test, after Holm's, can tell any of the pairs apart."""
    return math.ceil(math.log2(2 * pairs / LEVEL))


def signed_rank_test(differences: Floats) -> Verdict:
    """Wilcoxon's, with the exact p-value. Zero differences are dropped.

    SciPy's exact method does not allow for tied ranks, and its permutation method takes a second
    for each pair on a dozen data sets.
    """
    differences = differences.round(_RANKED_DECIMALS)
    differences = differences[differences != 0]
    # Doubled, since tied ranks end in a half.
    ranks = (2 * _ranks(np.abs(differences))).astype(int)
    positive = int(ranks[differences > 0].sum())
    negative = int(ranks[differences < 0].sum())
    # chances[s] is the chance that the ranks so far, each counted on a coin toss, sum to s.
    chances = np.zeros(min(positive, negative) + 1)
    chances[0] = 1.0
    for rank in ranks:
        chances[rank:] += chances[:-rank]
        chances /= 2
    return _verdict(min(1.0, 2 * float(chances.sum())), positive - negative)


def bayesian_signed_rank(differences: Floats, rope: float) -> Posterior:
    """Benavoli and others' test on the data sets' differences, by seeded sampling."""
    points = np.append(0.0, differences)  # the prior is one observation of no difference
    midpoints = np.add.outer(points, points) / 2
    sides = [np.heaviside(side * midpoints - rope, 0.5) for side in (1, -1)]
    strengths = np.append(_PRIOR_STRENGTH, np.ones(len(differences)))
    weights = np.random.default_rng(0).dirichlet(strengths, _DRAWS)
    better, worse = (np.vecdot(weights @ side, weights) for side in sides)
    shares = np.array([better, 1 - better - worse, worse])
    is_first = shares == shares.max(axis=0)
    return Posterior(*(is_first / is_first.sum(axis=0)).mean(axis=1).tolist())


def holm(tests: Mapping[tuple[Key, Key], Verdict]) -> dict[tuple[Key, Key], Verdict]:
    """The pairs' tests after Holm's step-down adjustment, each both ways round."""
    adjusted, p = {}, 0.0
    for done, ((first, second), test) in enumerate(sorted(tests.items(), key=lambda t: t[1].p)):
        p = max(p, min(1.0, test.p * (len(tests) - done)))
        lead = 1 if test.outcome is Finding.WIN else -1
        adjusted[first, second] = _verdict(p, lead)
        adjusted[second, first] = _verdict(p, -lead)
    return adjusted
