"""The summary, the tests that a split allows, and the tables of tuning, curves and sweeps."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.report.studies import (
    beaten,
    dataset,
    folds,
    learner,
    opened,
    plots,
    printed,
    protocol,
    study,
    table_lines,
    with_cells,
)
from weka_hnb import InputError, compare

WOBBLE = np.tile([-0.01, 0.01], 10)
SETS = [f"d{number}" for number in range(8)]


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")


def scored(datasets, learners, score, **fields):
    result = study(datasets, learners, **fields)
    return with_cells(result, {cell: folds(result.protocol, score(*cell)) for cell in result.cells})


def three_learners(datasets=SETS, learners=("weak", "near", "top"), **fields):
    """top beats weak everywhere, and near by a little, but for d0, where near is far ahead."""

    def score(name, who):
        if who == "top":
            return 0.8 + WOBBLE
        return (0.6 if who == "weak" else 0.9 if name == "d0" else 0.799) - WOBBLE

    return scored(datasets, learners, score, **fields)


def sentences(result, **choices):
    return " ".join(str(opened(result).using(**choices)).split())


def noted(result, cell, *notes):
    marked = [
        fold | {"notes": notes[at % len(notes)]} for at, fold in enumerate(result.cells[cell])
    ]
    return with_cells(result, {cell: marked})


def test_the_summary_names_the_best_its_significant_rivals_and_its_losses():
    assert sentences(three_learners()).startswith(
        "3 learners on 8 data sets top is the best of 3 by mean rank (1.12), with mean AUC 80.00% "
        "over 8 data sets. Across them it is significantly better than "
        "weak, and not significantly different from near (Wilcoxon's test with Holm's correction "
        "over all pairs, since it was picked for coming first). "
        "On single sets it wins 8 of 16 t-tests against its rivals, and loses on d0. "
        "Folds:"
    )


def test_a_loss_turns_the_summary_round():
    assert "weak is the best of 3" in sentences(three_learners(), metric="brier")


def test_the_users_own_learner_is_in_focus_unless_another_is_named():
    result = three_learners(learners=["top", learner("weak", own=True), "near"])
    assert "weak is number 3 of 3" in sentences(result)
    assert "significantly worse than top and near" in sentences(result)
    assert table_lines(printed(result), "weak against each")[1][:2] == ["top", "-20.00"]
    assert "near is number 2 of 3" in sentences(result, focus="near")


def test_too_few_data_sets_get_a_sentence_and_no_p_values():
    text = " ".join(printed(three_learners(SETS[:5])).split())
    assert "needs 7 data sets to judge 3 comparisons across them, and there are 5" in text
    assert "Holm" not in text
    assert "correction for 3 pairs" in printed(three_learners())


def test_a_difference_on_one_data_set_has_the_corrected_interval():
    result = study(["d"], ["a", "b"])
    first, second = (result.scores("d", name) for name in "ab")
    differences, ratio = first - second, 105 / (10 * 105 - 105)
    error = math.sqrt((1 / 20 + ratio) * differences.var(ddof=1))
    posterior = stats.t(19, differences.mean(), error)
    low, high = posterior.interval(0.95)
    chances = np.diff([0, posterior.cdf(-0.05), posterior.cdf(0.05), 1])

    row = table_lines(printed(result, metric="log_loss", focus="a", rope=0.05), "a against each")[1]

    assert row[1:5] == ["b", f"{differences.mean():+.4f}", f"[{low:+.4f},", f"{high:+.4f}]"]
    assert row[-1] == "/".join(f"{100 * chance:.0f}" for chance in chances)


@pytest.mark.parametrize("datasets", [SETS[:1], SETS])
def test_a_split_that_allows_no_t_test_shows_none(datasets):
    result = three_learners([dataset(name, resampled=False) for name in datasets])
    text = " ".join(printed(result).split())
    assert "No t-test is valid on d0" in text
    assert not any(word in text for word in ("Win/tie/loss", "correlated"))
    assert "W" not in table_lines(printed(result), "AUC (%) by data set")[1]
    assert opened(result).win_tie_loss["top"]["weak"] == (0, 0, 0)
    assert ("significantly better than weak" in text) == (len(datasets) > 1)


def test_data_sets_may_have_their_own_number_of_folds():
    result = study([dataset("once", folds=1), "d"], ["a", "b"], protocol(runs=1))
    result = with_cells(result, {c: f[:1] for c, f in result.cells.items() if c[0] == "once"})
    text = sentences(result)
    assert "incomplete" not in text
    assert "No t-test is valid on once," in text
    assert sum(opened(result).win_tie_loss["a"]["b"]) == 1


def test_learners_can_be_picked_ordered_and_renamed():
    comparison = opened(three_learners()).using(learners=["Ours", "weak"], rename={"top": "Ours"})
    assert table_lines(str(comparison), "AUC (%) by")[0] == ["data", "set", "Ours", "weak"]
    assert "Ours is the best of 2" in str(comparison)
    assert {row["learner"] for row in comparison.results} == {"weak", "near", "top"}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"learners": ["tpo"]}, "unknown learner 'tpo'"),
        ({"rename": {"top": "near"}}, "'near' tells no learner apart"),
        ({"learners": ["top"], "focus": "near"}, "unknown focus 'near'"),
        ({"rope": math.nan}, "rope= must be"),
    ],
)
def test_impossible_choices_are_refused(choices, message):
    with pytest.raises(InputError, match=message):
        opened(three_learners()).using(**choices)


def test_tuning_and_absent_classes_are_reported():
    result = noted(
        study(["d"], ["a", "b"]), ("d", "a"), *({"chosen": {"k": k}} for k in (2, 2, 2, 0))
    )
    result = noted(result, ("d", "b"), {"absent_classes": ["rare"]}, *[{}] * 9)
    text = printed(result)
    assert " ".join(table_lines(text, "What tuning chose")[1]) == "d a k=2 (15); k=0 (5)"
    assert "raises the log loss of b," in sentences(result)
    assert "On d, a class was absent from some training folds" in sentences(result)
    assert opened(result).results[0]["chosen"] == '{"k": 2}'


def test_a_learners_own_filters_and_origin_are_stated():
    boosted = learner("B", typed="x.Boost:as=B", filters="none", origin="x 4.6")
    text = printed(study(["d"], ["a", boosted]))
    assert "other filters for B" in " ".join(text.split())
    assert "x.Boost:as=B; filters: none; class: x 4.6" in text


def test_learning_curves_and_sweeps_are_drawn_and_tables_keep_the_largest_size():
    levels = {"k0 small": 0.6, "k0": 0.7, "k2 small": 0.5, "k2": 0.9}
    learners = [
        learner(n, sweep=("kdb", "k", int(n[1])), curve=(n[:2], 0.1 if n[2:] else 1.0))
        for n in levels
    ]
    result = scored(["d"], learners, lambda _, name: levels[name])
    text = printed(result)
    drawn = plots(opened(result))

    assert table_lines(text, "AUC (%) by data set")[0] == ["data", "set", "k2"]
    assert table_lines(text, "AUC (%) by share") == [
        ["learner", "10%", "100%"],
        ["k2", "50.00", "90.00"],
    ]
    assert table_lines(text, "AUC (%) by k") == [["learner", "0", "2"], ["kdb", "70.00", "90.00"]]
    np.testing.assert_allclose(drawn["sweeps"].axes[0].lines[0].get_xydata(), [[0, 70], [2, 90]])
    np.testing.assert_allclose(drawn["learning-curves"].axes[0].lines[0].get_ydata(), [50, 90])
    assert set(opened(result).means) == set(levels)


@pytest.mark.parametrize("sets", [5, 9, 12])
def test_the_headline_judges_the_learner_in_focus_once(sets):
    """Its own 9 pairs need 9 data sets, and all 45 pairs need 11."""
    names = [f"L{number}" for number in range(10)]
    result = scored([f"d{at}" for at in range(sets)], names, lambda _, n: 0.9 - 0.02 * int(n[1]))
    comparison = opened(result, focus="L9")
    best, focus = " ".join(str(comparison).split()).split("L9 is number 10")

    assert "L9" not in best
    assert "needs" not in best
    assert ("significantly worse than L0" in focus) == (sets >= 9) == ("needs 9" not in focus)
    assert beaten(comparison) == {5: [], 9: ["L9"], 12: names[1:]}[sets]


def test_a_steady_lead_of_the_size_of_rounding_is_no_win():
    result = scored(["d"], "ab", lambda _, name: (0.5 + WOBBLE) * (1 + 1e-13 * (name == "a")))
    assert opened(result, metric="log_loss").win_tie_loss["a"]["b"] == (0, 1, 0)


def test_folds_of_one_class_in_an_old_folder_have_no_kappa():
    result = study(["d"], ["a"])
    cell = folds(result.protocol, 0.5)[:10] + folds(result.protocol, 1, auc=math.nan)[10:]
    comparison = opened(with_cells(result, {("d", "a"): cell}))
    assert [comparison.using(metric=m).means["a"]["d"] for m in ("kappa", "accuracy")] == [
        0.5,
        0.75,
    ]


def test_leaving_one_out_says_which_metrics_it_has():
    table = pd.DataFrame(
        {"marker": ["low", "high"] * 10, "tissue": ["tumour"] * 5 + ["normal"] * 15}
    )
    comparison = compare(table, "nb", runs=1, folds=20, filters="none", jobs=1)
    assert "No test fold defines AUC; choose accuracy" in str(comparison)
    for metric, mean in {"kappa": None, "mcc": None, "f1": None, "accuracy": 0.75}.items():
        assert list(comparison.using(metric=metric).means["nb"].values()) == [mean]


def test_a_sweep_counts_by_its_last_step_unless_one_is_named():
    levels = {"nb": 0.52, "k0": 0.5, "k1": 0.72, "k2": 0.48}
    steps = [learner(f"k{k}", sweep=("kdb", "k", k)) for k in range(3)]
    result = scored(["d"], ["nb", *steps], lambda _, name: levels[name] + WOBBLE)
    assert "nb is the best of 2, with AUC 52.00%" in sentences(result)
    assert "A sweep counts by its last step" in sentences(result)
    assert "k1 is the best of 3" in sentences(result, focus="k1")
    assert opened(result, baseline="kdb").baseline == "k2"
    assert opened(result).win_tie_loss["k1"]["nb"] == (1, 0, 0)


def test_bias_and_variance_have_wins_ties_and_losses():
    """Rows are coded as 2 * row + predicted. A row that is wrong in both runs is all bias."""
    wrong = {"a": ([1, 3], [1, 3]), "b": ([1], [3]), "c": ([1, 3], [1, 3])}
    result = study(["d1", "d2"], list(wrong))
    for (_, name), cell in result.cells.items():
        for fold in cell:
            fold["notes"] = {"mistakes": wrong[name][fold["run"] - 1] if fold["fold"] == 1 else []}
    *_, tallies = table_lines(printed(result), "Bias and variance of")
    assert tallies[1:] == ["baseline", "baseline", "2/0/0", "0/0/2", "0/2/0", "0/2/0"]
