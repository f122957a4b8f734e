import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import bootstrap, ks_2samp, norm
from sklearn.metrics import roc_auc_score

from weka_hnb.analyst.cutoffs import CutoffGoal, choose_threshold
from weka_hnb.core.errors import InputError
from weka_hnb.evaluation.discrimination import auc, auc_influence, auc_interval, ks, lift


def auc_variance(*rows, groups=None):
    influence = auc_influence(*rows)
    return np.square(influence if groups is None else np.bincount(groups, influence)).sum()


def scored(rows, seed=0, digits=1):
    """Scores with many ties."""
    generator = np.random.default_rng(seed)
    hits = np.arange(rows) % 4 == 0
    return generator.normal(hits, 1).round(digits), hits


@pytest.mark.parametrize("sign", [1, -1])
def test_auc_and_ks_equal_those_of_scikit_learn_and_scipy(sign):
    scores, hits = scored(300)
    scores, weights = sign * scores, np.arange(300) % 7 + 0.5
    assert auc(scores, hits) == pytest.approx(roc_auc_score(hits, scores), abs=1e-12)
    expected = roc_auc_score(hits, scores, sample_weight=weights)
    assert auc(scores, hits, weights * 1e300) == pytest.approx(expected, abs=1e-12)
    assert ks(scores, hits) == pytest.approx(ks_2samp(scores[hits], scores[~hits]).statistic)


def test_the_interval_is_delongs():
    scores, hits = scored(200)
    wins = np.heaviside(scores[hits, None] - scores[~hits], 0.5)
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    assert auc_variance(scores, hits) == pytest.approx(variance)
    area = wins.mean()
    ends = expit(norm.interval(0.95, logit(area), np.sqrt(variance) / (area * (1 - area))))
    assert auc_interval(area, variance, hits) == pytest.approx(ends)
    resampled = bootstrap(
        (scores[hits], scores[~hits]),
        lambda high, low: np.heaviside(high[:, None] - low, 0.5).mean(),
        n_resamples=600,
        random_state=np.random.default_rng(0),
    )
    assert ends == pytest.approx(resampled.confidence_interval, abs=0.015)


def test_copies_of_a_row_in_one_group_do_not_narrow_the_interval():
    scores, hits = scored(200)
    copies = np.tile(scores, 5), np.tile(hits, 5)
    once = auc_variance(scores, hits)
    assert auc_variance(*copies) < once / 4
    assert auc_variance(*copies, groups=np.arange(1000) % 200) == pytest.approx(once, rel=0.03)


def test_a_perfect_order_of_few_rows_is_no_certainty():
    low, high = auc_interval(1.0, 0.0, np.arange(20) < 5)
    assert (low**5, high) == pytest.approx((0.025, 1))


def test_rows_that_tie_share_the_lift():
    scores, hits = np.array([3.0, 2, 2, 1]), np.array([True, True, False, False])
    assert lift(scores, hits, 2) == pytest.approx(1.5 / 2 / 0.5)


@given(st.integers(0, 999), st.integers(1, 70), st.sampled_from([None, 0.2, 3.0, 100.0]))
def test_no_threshold_within_the_capacity_is_better(seed, capacity, cost_miss):
    scores, hits = scored(60, seed)
    chances, costs = expit(scores), {"cost_false_alarm": cost_miss and 1.0, "cost_miss": cost_miss}

    def badness(threshold):
        flagged = chances >= threshold
        if flagged.sum() > capacity:
            return np.inf
        if cost_miss is None:
            return -flagged.sum()
        return (flagged & ~hits).sum() + cost_miss * (hits & ~flagged).sum()

    chosen = choose_threshold(CutoffGoal(capacity=capacity, **costs), chances, hits.astype(float))
    assert badness(chosen) == pytest.approx(min(map(badness, [*chances, 1])))
    assert len(repr(chosen)) <= 5


def test_with_no_classes_the_costs_alone_give_the_cut_off():
    chances, goal = np.linspace(0.005, 0.995, 100), CutoffGoal(cost_false_alarm=1, cost_miss=4)
    assert choose_threshold(goal, chances, np.full(100, np.nan)) == 0.2


def test_certainties_that_overfill_the_capacity_are_refused():
    with pytest.raises(InputError, match="rank with top="):
        choose_threshold(CutoffGoal(capacity=2), np.array([1, 1, 1, 0.5]), np.ones(4))
