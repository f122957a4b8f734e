import pytest

from tests.report.studies import (
    dataset,
    folds,
    opened,
    printed,
    protocol,
    study,
    table_lines,
    with_cells,
)
from weka_hnb.papers.presets import FEATURE_SELECTION, RANKING


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")


def paper_study(paper, datasets, learners, **fields):
    datasets = [dataset(d, catalogue_name=d) if isinstance(d, str) else d for d in datasets]
    fields = {"split": vars(paper.protocol), **fields}
    return study(datasets, learners, paper=paper.name, metric=paper.metric, **fields)


def with_scores(result, scores):
    return with_cells(result, {cell: folds(result.protocol, s) for cell, s in scores.items()})


def words(result, title):
    return [" ".join(line) for line in table_lines(printed(result), title)]


def test_ranking_table_1_stands_beside_ours():
    zoo = dataset("zoo", catalogue_name="zoo", rows=100, attributes=17, missing_share=0.1)
    lines = words(paper_study(RANKING, [zoo], ["hnb"]), "The paper's Table 1")
    assert lines[2] == "zoo 100 101 18 18 2 7 Y N"


def test_ranking_table_2_gives_differences_and_their_mean_size():
    result = paper_study(
        RANKING, ["anneal", "anneal.ORIG", "zoo", dataset("vote")], ["mine", "hnb"]
    )
    ours = {"anneal": 0.9719, "anneal.ORIG": 0.9256, "zoo": 0.8948}
    result = with_scores(result, {(name, "hnb"): score for name, score in ours.items()})
    assert words(result, "The paper's Table 2") == [
        "HNB (hnb)",
        "data set ours paper diff",
        "anneal 97.19 ± 0.00 96.19 ± 1.31 +1.00",
        "anneal.ORIG 92.56 ± 0.00 94.56 ± 4.19 -2.00",
        "zoo 89.48 ± 0.00 89.48 ± 2.37 +0.00",
        "mean 93.08 93.41 -0.33",
        "mean abs. error 1.00",
        "data sets 3",
    ]
    assert "No published figures apply to vote, mine." in opened(result).to_markdown()


def test_ranking_tallies_say_if_they_cover_fewer_sets_than_the_papers():
    result = paper_study(RANKING, RANKING.datasets, ["nb", "boosted-nb"])
    boosted = {name: 0.9 if at < 10 else 0.8 for at, name in enumerate(RANKING.datasets)}
    scores = {(d, name): boosted[d] if name == "boosted-nb" else 0.8 for d, name in result.cells}
    result = with_scores(result, scores)

    assert words(result, "The paper's Table 3")[1:] == ["BoostNB NB 10/26/0 3/21/12"]
    assert words(result, "The paper's claim")[1:] == ["BoostNB NB 10/26/0 9/22/5"]
    unfinished = with_cells(result, {("zoo", "nb"): ()})
    assert words(unfinished, "The paper's Table 3")[1:] == ["BoostNB NB 10/25/0 of 35 3/21/12"]


def test_ranking_adds_the_true_auc_and_hnbs_probabilities():
    result = paper_study(RANKING, ["zoo"], ["tan", "hnb"])
    cells = {
        ("zoo", "tan"): folds(result.protocol, 0.5),
        ("zoo", "hnb"): folds(result.protocol, 0.5, auc=0.99, log_loss=0.25),
    }
    result = with_cells(result, cells)
    assert words(result, "AUC (%) by data set")[1] == "zoo 50.00 ± 0.00 99.00 ± 0.00 W"
    assert words(result, "Win/tie/loss on log loss")[2] == "hnb 1/0/0 -"
    assert words(result, "Win/tie/loss on Brier score")[2] == "hnb 0/1/0 -"


def test_a_different_protocol_is_pointed_out():
    same = paper_study(RANKING, ["zoo"], ["hnb"])
    other = paper_study(RANKING, ["zoo"], ["hnb"], split=protocol(runs=10, bins=5))
    assert "protocol differs" not in opened(same).to_markdown()
    assert "protocol differs" in opened(other).to_markdown()


@pytest.mark.parametrize("paper", [RANKING, FEATURE_SELECTION])
def test_other_data_get_no_published_figures(paper):
    text = str(opened(paper_study(paper, [dataset("vote")], paper.learners)))
    assert "The paper's Table" not in text


def test_feature_selection_pools_accuracy_over_folds():
    result = paper_study(FEATURE_SELECTION, ["vote"], ["weka-nb"])
    result = with_scores(result, {("vote", "weka-nb"): [0.4] + [1.0] * 9})
    right, rows = 6 + 90, 105
    assert opened(result).means["weka-nb"]["vote"] == pytest.approx(right / rows)
    assert words(result, "The paper's Table 2")[2] == "vote 91.43 ± 18.97 90.1 +1.33"


def test_feature_selection_fills_in_relieff_on_mushroom():
    relief = "weka-nb:select=rf"
    result = paper_study(FEATURE_SELECTION, ["mushroom", "vote"], ["weka-nb", relief])
    scores = {
        ("mushroom", "weka-nb"): 0.958,
        ("vote", "weka-nb"): 0.902,
        ("mushroom", relief): 0.96,
        ("vote", relief): 0.92,
    }
    result = with_scores(result, scores)
    assert words(result, "The paper's Table 3")[2:4] == [
        "mushroom 95.80 ± 0.00 95.8 +0.00 96.00 ± 0.00 none",
        "vote 90.20 ± 0.00 90.1 +0.10 92.00 ± 0.00 91.7 +0.30",
    ]
    notes = "of the paper: 2 of 3."
    assert notes in opened(result).to_markdown()


def test_feature_selection_counts_the_sets_where_a_ranker_keeps_the_accuracy():
    learners = ["weka-nb", *(name for name in FEATURE_SELECTION.learners if ":" in name)]
    result = paper_study(FEATURE_SELECTION, FEATURE_SELECTION.datasets, learners)
    scores = {
        (d, name): 0.7 if (d, name) == ("vote", learners[1]) else 0.8 for d, name in result.cells
    }
    assert words(with_scores(result, scores), "The paper's Table 3")[-1] == (
        "kept or improved 10 of 11 5 of 11 +5 11 of 11 4 of 11 +7 11 of 11 4 of 11 +7 "
        "11 of 11 10 of 11 +1 11 of 11 11 of 11 +0 10 of 10 5 of 10 +5"
    )


def test_the_terminal_shows_the_papers_tables_first():
    text = str(opened(paper_study(RANKING, ["zoo"], ["nb", "hnb"])))
    assert text.index("is the best") < text.index("The paper's Table 3") < text.index("by data set")
