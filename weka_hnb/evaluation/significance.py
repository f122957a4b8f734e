"""Significance tests: two learners on one data set, and several learners across data sets.

A higher score is better throughout, so callers negate a loss. SciPy is imported where it is used,
since a study of one learner tests nothing and should not wait for it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.05
FEWEST_DATASETS = 3  # with two, no test across data sets can tell learners apart
# Means that differ only in the order of their sums must tie when they are ranked.
_RANKED_DECIMALS = 12

Floats = NDArray[np.float64]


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
    def of(cls, outcomes: Iterable[Finding]) -> "WinTieLoss":
        seen = Counter(outcomes)
        return cls(seen[Finding.WIN], seen[Finding.TIE], seen[Finding.LOSS])


@dataclass(frozen=True, eq=False)
class MeanRanks:
    """Friedman's test with Nemenyi's critical difference. Rank 1 is the best."""

    mean_ranks: Floats
    statistic: float
    p: float
    critical_difference: float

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


def _verdict(p: float, lead: float) -> Verdict:
    if p > LEVEL:
        return Verdict(p, Finding.TIE)
    return Verdict(p, Finding.WIN if lead > 0 else Finding.LOSS)


def paired_t_test(first: Floats, second: Floats, test_train_ratio: float = 0.0) -> Verdict | None:
    """Nadeau and Bengio's corrected resampled t-test; a ratio of 0 gives the plain paired test.

    Folds where either score is NaN are left out. With fewer than two left there is no verdict.
    """
    differences = first - second
    differences = differences[~np.isnan(differences)]
    n = len(differences)
    if n < 2:
        return None
    mean, variance = float(differences.mean()), float(differences.var(ddof=1))
    if variance == 0:
        # As in Weka, the same lead on every fold is significant however small it is.
        return _verdict(1.0 if mean == 0 else 0.0, mean)

    from scipy.special import stdtr

    t = mean / math.sqrt((1 / n + test_train_ratio) * variance)
    return _verdict(2 * float(stdtr(n - 1, -abs(t))), mean)


def friedman(scores: Floats) -> MeanRanks:
    """Rank the learners of ``scores``, shape (data sets, learners), allowing for tied ranks."""
    from scipy import stats

    n, k = scores.shape
    ranks = stats.rankdata(-scores.round(_RANKED_DECIMALS), axis=1)
    centred = ranks - (k + 1) / 2
    spread = float((centred**2).sum())
    statistic = (k - 1) * float((centred.sum(axis=0) ** 2).sum()) / spread if spread else 0.0
    q = float(stats.studentized_range.ppf(1 - LEVEL, k, np.inf))
    return MeanRanks(
        mean_ranks=ranks.mean(axis=0),
        statistic=statistic,
        p=float(stats.chi2.sf(statistic, k - 1)),
        critical_difference=q * math.sqrt(k * (k + 1) / (12 * n)),
    )


def wilcoxon_holm(scores: Floats) -> dict[tuple[int, int], Verdict]:
    """Wilcoxon's signed-rank test on each ordered pair of columns, with Holm's adjusted p."""
    pairs = list(combinations(range(scores.shape[1]), 2))
    tests = [_signed_rank_test(scores[:, i] - scores[:, j]) for i, j in pairs]
    verdicts = {}
    for (i, j), (_, lead), p in zip(pairs, tests, holm([p for p, _ in tests]), strict=True):
        verdicts[i, j], verdicts[j, i] = _verdict(p, lead), _verdict(p, -lead)
    return verdicts


def _signed_rank_test(differences: Floats) -> tuple[float, float]:
    """The exact two-tailed p-value and the sum of signed ranks. Zero differences are dropped.

    SciPy's exact method does not allow for tied ranks, and its permutation method takes a second
    for each pair on a dozen data sets.
    """
    from scipy.stats import rankdata

    differences = differences.round(_RANKED_DECIMALS)
    differences = differences[differences != 0]
    # Doubled, since tied ranks end in a half.
    ranks = (2 * rankdata(np.abs(differences))).astype(int)
    positive, negative = int(ranks[differences > 0].sum()), int(ranks[differences < 0].sum())
    # chances[s] is the chance that the ranks so far, each counted on a coin toss, sum to s.
    chances = np.zeros(min(positive, negative) + 1)
    chances[0] = 1.0
    for rank in ranks:
        chances[rank:] += chances[:-rank]
        chances /= 2
    return min(1.0, 2 * float(chances.sum())), (positive - negative) / 2


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return adjusted.tolist()
