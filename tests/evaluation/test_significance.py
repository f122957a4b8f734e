from itertools import combinations

import numpy as np
import pytest
import scikit_posthocs
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.report.experimenter import weka_class
from weka_hnb.evaluation.significance import (
    Finding,
    MeanRanks,
    PairedDifference,
    Verdict,
    WinTieLoss,
    bayesian_signed_rank,
    datasets_needed,
    friedman,
    holm,
    signed_rank_test,
)

SIGNS = {Finding.WIN: 1, Finding.TIE: 0, Finding.LOSS: -1}


def noisy_pair(lead, folds=100):
    random = np.random.default_rng(folds)
    return random.normal(0.8 + lead, 0.03, folds), random.normal(0.8, 0.03, folds)


def scores_by_dataset(datasets, learners):
    noise = np.random.default_rng(datasets).normal(0, 0.02, (datasets, learners))
    return 0.8 + 0.01 * np.arange(learners) + noise


PAIRS = {
    "level": noisy_pair(0),
    "slightly ahead": noisy_pair(0.02),
    "far behind": noisy_pair(-0.05),
    "two folds": noisy_pair(0.1, folds=2),
    "identical": (np.linspace(0.5, 1, 10), np.linspace(0.5, 1, 10)),
    "constant lead": (np.full(10, 0.75), np.full(10, 0.5)),
    "constant lag that rounds": (np.linspace(0.1, 0.8, 10), np.linspace(0.1, 0.8, 10) + 0.1),
    "tiny constant lead": (np.full(10, 0.5 + 1e-9), np.full(10, 0.5)),
    "one fold differs": (np.r_[np.ones(9), 0.9], np.ones(10)),
}


@pytest.mark.parametrize("ratio", [0.0, 1 / 9, 1.0])
@pytest.mark.parametrize("case", PAIRS)
def test_t_test_equals_wekas(case, ratio):
    first, second = PAIRS[case]
    if ratio:
        weka = weka_class("weka.experiment.PairedStatsCorrected")(0.05, ratio)
    else:
        weka = weka_class("weka.experiment.PairedStats")(0.05)
    for pair in zip(first.tolist(), second.tolist(), strict=True):
        weka.add(*pair)
    weka.calculateDerived()

    p, outcome = PairedDifference.of(first, second, ratio).t_test()

    assert p == pytest.approx(weka.differencesProbability, abs=1e-10)
    assert SIGNS[outcome] == weka.differencesSignificance


def test_plain_t_test_leaves_out_undefined_folds_as_scipy_does():
    first, second = noisy_pair(0.01)
    first[3] = second[3] = second[40] = np.nan
    expected, ours = (
        stats.ttest_rel(first, second, nan_policy="omit"),
        PairedDifference.of(first, second),
    )
    assert ours.t_test().p == pytest.approx(expected.pvalue)
    assert ours.interval() == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.parametrize("first", [[np.nan, np.nan], [0.9, np.nan]])
def test_fewer_than_two_folds_give_no_verdict(first):
    assert PairedDifference.of(np.array(first), np.array([0.5, 0.5]), 1 / 9) is None


def wilcoxon_holm(scores, control=None):
    pairs = [pair for pair in combinations(range(scores.shape[1]), 2) if control in (None, *pair)]
    return holm({(i, j): signed_rank_test(scores[:, i] - scores[:, j]) for i, j in pairs})


def test_tally_counts_outcomes():
    assert WinTieLoss.of([Finding.LOSS, Finding.WIN, Finding.LOSS]) == (1, 0, 2)


@pytest.mark.parametrize("decimals", [2, 10], ids=["tied ranks", "no ties"])
def test_friedman_equals_scipys(decimals):
    scores = scores_by_dataset(15, 5).round(decimals)
    ranking = friedman(scores)
    assert (ranking.statistic, ranking.p) == pytest.approx(
        tuple(stats.friedmanchisquare(*scores.T))
    )


def test_rank_one_is_the_highest_score_and_rounding_noise_ties():
    scores = np.array([[0.9, 0.1 + 0.2, 0.3], [0.8, 0.7, 0.6], [0.5, 0.4, 0.6]])
    assert friedman(scores).mean_ranks == pytest.approx([4 / 3, 7.5 / 3, 6.5 / 3])


def test_friedman_on_two_learners_is_the_sign_test_by_chi_squared():
    scores = np.array([[1.0, 0.0]] * 9 + [[0.0, 1.0]] * 3)
    assert friedman(scores).p == pytest.approx(stats.chisquare([9, 3]).pvalue)


def test_identical_learners_do_not_differ():
    scores = np.tile([[0.7], [0.8], [0.9]], 3)
    assert friedman(scores).p == 1
    assert set(wilcoxon_holm(scores).values()) == {(1.0, Finding.TIE)}


def test_critical_difference_separates_the_pairs_that_nemenyis_test_does():
    scores = scores_by_dataset(20, 6)
    ranking = friedman(scores)
    expected = scikit_posthocs.posthoc_nemenyi_friedman(scores).to_numpy() < 0.05
    gaps = np.abs(ranking.mean_ranks[:, None] - ranking.mean_ranks)
    joined = np.eye(6, dtype=bool)
    for group in ranking.groups():
        joined[np.ix_(group, group)] = True

    assert expected.any()
    np.testing.assert_array_equal(gaps > ranking.critical_difference, expected)
    np.testing.assert_array_equal(~joined, expected)


def test_groups_are_maximal_and_leave_out_lone_learners():
    ranking = MeanRanks(np.array([2.8, 1.0, 5.0, 1.5, 2.2]), 0.0, datasets=24)
    assert ranking.critical_difference == pytest.approx(1.25, abs=0.01)
    assert ranking.groups() == [[1, 3, 4], [4, 0]]


def test_wilcoxon_with_holm_equals_scikit_posthocs():
    scores = scores_by_dataset(25, 4)
    expected = scikit_posthocs.posthoc_wilcoxon(scores.T.tolist(), p_adjust="holm").to_numpy()
    verdicts = wilcoxon_holm(scores)

    assert len(verdicts) == 12
    for pair, verdict in verdicts.items():
        assert verdict.p == pytest.approx(expected[pair])
    assert (verdicts[3, 0].outcome, verdicts[0, 3].outcome) == (Finding.WIN, Finding.LOSS)


def test_wilcoxon_is_exact_with_ties_and_zeros():
    differences = np.array([0, 1, 1, -1, 2, 3, 3, -4, 5.0])
    expected = stats.wilcoxon(differences, method=stats.PermutationMethod()).pvalue
    assert wilcoxon_holm(np.c_[differences, np.zeros(9)])[0, 1].p == pytest.approx(expected)


def test_holm_equals_statsmodels():
    p_values = [0.04, 0.001, 0.03, 0.03, 0.9, 0.011]
    adjusted = holm({(at, -1): Verdict(p, Finding.WIN) for at, p in enumerate(p_values)})
    assert [adjusted[at, -1].p for at in range(6)] == pytest.approx(
        multipletests(p_values, method="holm")[1]
    )


def test_one_against_the_rest_is_corrected_for_its_own_pairs_only():
    scores = scores_by_dataset(25, 4)
    raw = [stats.wilcoxon(scores[:, 2], scores[:, other]).pvalue for other in (0, 1, 3)]
    verdicts = wilcoxon_holm(scores, control=2)
    assert len(verdicts) == 6
    assert [verdicts[2, other].p for other in (0, 1, 3)] == pytest.approx(
        multipletests(raw, method="holm")[1]
    )


@pytest.mark.parametrize("rivals", [1, 2, 5, 15])
def test_a_learner_that_always_wins_is_significant_from_the_stated_number_of_sets(rivals):
    def outcome(datasets):
        scores = np.arange(1.0, datasets + 1)[:, None] * -np.arange(rivals + 1)
        return wilcoxon_holm(scores, control=0)[0, 1].outcome

    needed = datasets_needed(rivals)
    assert (outcome(needed - 1), outcome(needed)) == (Finding.TIE, Finding.WIN)


@pytest.mark.slow
@pytest.mark.parametrize("case", ["level", "slightly ahead", "identical", "constant lead"])
def test_the_bayesian_t_test_equals_baycomps(case):
    import baycomp

    first, second = PAIRS[case]
    expected = baycomp.two_on_single(first, second, rope=0.01, runs=len(first) // 10)
    assert PairedDifference.of(first, second, 1 / 9).posterior(0.01) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("rope", [0, 0.01])
def test_the_bayesian_signed_rank_test_equals_baycomps(rope):
    import baycomp

    first, second = scores_by_dataset(12, 2).T
    expected = baycomp.SignedRankTest.probs(first, second, rope, random_state=1)
    better, same, worse = bayesian_signed_rank(first - second, rope)
    assert ((better, same, worse) if rope else (better, worse)) == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
def test_ranks_and_bayesian_chances_equal_autoranks():
    import pandas as pd
    from autorank import autorank

    scores = scores_by_dataset(14, 3)
    frame = pd.DataFrame(scores, columns=["a", "b", "c"])
    theirs, ours = autorank(frame, force_mode="nonparametric"), friedman(scores)
    assert ours.mean_ranks == pytest.approx(theirs.rankdf.meanrank[frame.columns])
    assert (ours.p, ours.critical_difference) == pytest.approx((theirs.pvalue, theirs.cd), abs=1e-3)

    theirs = autorank(frame, approach="bayesian", rope=0.01, rope_mode="absolute", nsamples=20_000)
    best, second = theirs.rankdf.index[:2]
    assert bayesian_signed_rank((frame[best] - frame[second]).to_numpy(), 0.01) == pytest.approx(
        theirs.posterior_matrix.loc[best, second], abs=0.02
    )
