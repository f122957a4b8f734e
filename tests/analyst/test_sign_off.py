"""Groups, weights and a challenger, against peers and on data whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from scipy.special import expit
from scipy.stats import norm
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from weka_hnb import InputError, train
from weka_hnb.analyst.assessment import Outcomes, Rate, assess, challenge, disparities
from weka_hnb.analyst.cutoffs import CutoffGoal

PEERS = {
    "selection_rate": fair.selection_rate,
    "true_positive_rate": fair.true_positive_rate,
    "false_positive_rate": fair.false_positive_rate,
    "precision": metrics.precision_score,
}


def cases(rows, seed):
    random = np.random.default_rng(seed)
    group = random.choice(["a", "b", "c"], rows, p=[0.5, 0.3, 0.2])
    debt, tenure = random.normal(size=(2, rows)).round(1)
    debt += group == "c"
    bad = random.random(rows) < expit(-1.5 + debt - 0.7 * tenure)
    weight = random.integers(1, 4, rows)
    return pd.DataFrame(
        {"group": group, "w": weight, "debt": debt, "tenure": tenure, "bad": bad * 1}
    )


def fitted(rows, *drop, **options):
    return train(
        rows, learner="nb", binning="quantile", positive=1, drop=["group", *drop], **options
    )


def outcomes(odds, hits, weights=None):
    return Outcomes(np.column_stack([0 * odds, odds]), hits * 1, ["no", "yes"], 1, weights)


@pytest.fixture(scope="module")
def model():
    return fitted(cases(2000, 0), "w")


@pytest.fixture(scope="module")
def recent():
    return cases(1500, 1)


@pytest.mark.parametrize("weight", [None, "w"])
def test_each_groups_rates_are_fairlearns(model, recent, weight):
    found = model.evaluate(recent, by="group", threshold=0.3, weight=weight)
    ranked = model.rank(recent, threshold=0.3).to_frame()
    weights = {"sample_weight": ranked.w} if weight else {}
    peer = fair.MetricFrame(
        metrics=PEERS,
        y_true=ranked.bad,
        y_pred=ranked.predicted.astype(int),
        sensitive_features=ranked.group,
        sample_params=dict.fromkeys(PEERS, weights),
    )
    ours = found.to_frame().set_index("segment")[list(PEERS)]
    assert ours.to_numpy() == pytest.approx(peer.by_group.to_numpy())
    gap = found.disparities["selection_rate"]
    assert gap["ratio"] == pytest.approx(peer.ratio()["selection_rate"])
    assert (gap["higher"], gap["is_real"]) == ("c", True)
    assert "times that in 'c': a real difference" in " ".join(str(found).split())


def test_a_rates_interval_is_wilsons(model, recent):
    for each in model.evaluate(recent, by="group", capacity="20%").segments:
        expected = proportion_confint(each["cutoff"]["flagged"], each["rows"], method="wilson")
        assert each["selection_rate_interval"] == pytest.approx(expected)


def test_equal_groups_seldom_have_a_real_gap():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        segments = {}
        for rows in (5, 20, 50, 200, 200, 1000):
            odds = random.normal(-1, 1, rows)
            segments[str(len(segments))] = assess(
                outcomes(odds, random.random(rows) < expit(odds)), CutoffGoal(), 0.4
            )
        alarms += any(gap.is_real for gap in disparities(segments).values())
    assert alarms <= 5


def test_weighted_figures_are_scikit_learns(model, recent):
    recent = recent.assign(w=recent.w / 7)
    found, ranked = model.evaluate(recent, weight="w"), model.rank(recent).to_frame()
    y, weights = ranked.bad, {"sample_weight": ranked.w}
    false_rates, true_rates, _ = metrics.roc_curve(y, ranked.score, **weights)
    assert found.auc == pytest.approx(metrics.roc_auc_score(y, ranked.score, **weights))
    assert found.ks == pytest.approx(np.abs(true_rates - false_rates).max())
    assert found.log_loss == pytest.approx(metrics.log_loss(y, ranked.p_1, **weights))
    assert found.brier == pytest.approx(metrics.brier_score_loss(y, ranked.p_1, **weights))
    confusion = metrics.confusion_matrix(y, ranked.predicted.astype(int), **weights)
    assert np.array(found.confusion) == pytest.approx(confusion)
    assert found.accuracy == pytest.approx(confusion.trace() / confusion.sum())


def test_a_weight_gives_the_figures_of_repeated_rows_and_a_wider_interval(model, recent):
    recent = recent.assign(w=recent.w.mask(recent.index % 50 == 0, 0))
    goal = {"capacity": "30%", "cost_false_alarm": 1, "cost_miss": 3}
    weighted = model.evaluate(recent, weight="w", **goal)
    repeated = model.evaluate(recent.loc[recent.index.repeat(recent.w)], **goal)
    assert weighted.cutoff == pytest.approx(repeated.cutoff)
    for ours, theirs in zip(weighted.gains, repeated.gains, strict=True):
        del ours["effective_rows"], theirs["effective_rows"]
        assert ours == pytest.approx(theirs)
    assert np.ptp(weighted.auc_interval) > 1.3 * np.ptp(repeated.auc_interval)


def test_intervals_cover_the_truth_when_good_cases_are_sampled():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        hits = np.arange(500) < 200  # and each of the others stands for ten
        rows = outcomes(random.normal(hits * 1.0), hits, np.where(hits, 1.0, 10.0))
        found = assess(rows, CutoffGoal(), expit(0.5))
        caught, alarms = 200 * norm.sf(-0.5), 3000 * norm.sf(0.5)
        truths = norm.cdf(0.5**0.5), norm.sf(0.5), caught / (caught + alarms)
        rates = found.rates["false_positive_rate"], found.rates["precision"]
        intervals = found.auc_interval, *(rate.interval for rate in rates)
        covered.append([a <= truth <= b for truth, (a, b) in zip(truths, intervals, strict=True)])
    assert np.mean(covered, axis=0).min() >= 0.92
    assert Rate.of(np.zeros(4, bool), np.full(4, 10.0)).effective_rows == pytest.approx(4)


def test_the_weights_of_training_are_used_or_their_lack_is_told(caplog):
    def sampled(seed):
        rows = cases(12_000, seed).assign(w=lambda rows: np.where(rows.bad, 1, 10))
        return rows[(rows.bad == 1) | (rows.index % 10 == 0)]

    model, recent = fitted(sampled(2), weight="w"), sampled(3)
    assert model.evaluate(recent).weight_column == "w"
    assert "too low" not in " ".join(str(model.evaluate(recent)).split())
    with caplog.at_level("INFO", "weka_hnb"):
        assert "too low" in " ".join(str(model.evaluate(recent.drop(columns="w"))).split())
    assert "trained with the weights in 'w', which" in caplog.text


def test_the_paired_test_is_delongs_in_plain_loops(model, recent):
    other, recent = fitted(cases(2000, 0), "w", "tenure"), recent[:300]
    found = model.evaluate(recent, against=other, capacity="20%")
    beats = []
    for each in (model, other):
        ranked = each.rank(recent).to_frame().sort_values("row")
        bad, good = (ranked.score[ranked.bad == label] for label in (1, 0))
        beats.append(np.array([[(b > g) + (b == g) / 2 for g in good] for b in bad]))
    gain = beats[0] - beats[1]
    by_bad, by_good = gain.mean(axis=1), gain.mean(axis=0)
    error = np.sqrt(by_bad.var(ddof=1) / len(by_bad) + by_good.var(ddof=1) / len(by_good))
    assert found.against["auc_difference"] == pytest.approx(gain.mean())
    assert found.against["auc_difference_interval"] == pytest.approx(
        norm.interval(0.95, gain.mean(), error)
    )

    here, there = (
        set(each.rank(recent, threshold=cut).to_frame().query("predicted == '1'").row)
        for each, cut in ((model, found.threshold), (other, found.against["threshold"]))
    )
    swaps = found.against["swaps"]
    assert (swaps["only_this"]["rows"], swaps["both"]["rows"]) == (
        len(here - there),
        len(here & there),
    )
    assert swaps["only_other"]["first_rows"] == sorted(there - here)[:5]
    assert "swapped out" in str(found)


def test_equal_models_seldom_differ():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        hits = random.random(300) < 0.3
        first, second = random.normal(hits * 1.0) + random.normal(0, 0.5, (2, 300))
        found = challenge(outcomes(first, hits), outcomes(second, hits), None, np.arange(300))
        alarms += found.p_value < 0.05
    assert 6 <= alarms <= 24


def test_a_model_of_another_class_is_no_challenger(model, recent):
    other = train(recent, class_name="group", learner="nb")
    with pytest.raises(InputError, match="has no class '1'"):
        model.evaluate(recent, against=other)
