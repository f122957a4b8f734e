"""Results from elsewhere, and a headline that allows for having picked the best."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.loans import invoke
from tests.report.studies import beaten, table_lines
from weka_hnb import InputError, compare, load_study


def results(scores):
    """From an array of (data sets, learners)."""
    cells = [(f"set {d}", f"learner {k}", x) for (d, k), x in np.ndenumerate(scores)]
    return pd.DataFrame(cells, columns=["dataset", "learner", "auc"])


def folds_of_one_set(scores):
    rows = results(scores).assign(dataset="set", n_train=10**6, n_test=1)  # so that folds are draws
    return rows.assign(fold=np.arange(len(rows)) // scores.shape[1])


@pytest.mark.parametrize(("table", "learners"), [(results, 4), (results, 8), (folds_of_one_set, 6)])
@pytest.mark.slow
def test_among_equal_learners_it_claims_a_win_at_most_one_time_in_twenty(table, learners):
    random = np.random.default_rng(learners)
    studies = [load_study(table(random.normal(0.8, 0.02, (25, learners)))) for _ in range(400)]
    assert np.mean([bool(beaten(study)) for study in studies]) <= 0.055
    as_if_named = [
        s.using(focus=re.search(r"(learner \d) is the best", str(s))[1]) for s in studies
    ]
    assert np.mean([bool(beaten(study)) for study in as_if_named]) > 0.07


def test_it_finds_a_real_lead_and_the_file_gives_the_tests_across_sets(tmp_path):
    scores = np.random.default_rng(1).normal(0.8, 0.02, (20, 3)) + np.array([0, 0.05, 0.05])
    in_percent = results(100 * scores).rename(columns={"dataset": "Dataset", "auc": "AUC"})
    in_percent.to_csv(tmp_path / "theirs.csv", index=False, sep=";", decimal=",")
    study = load_study(tmp_path / "theirs.csv")
    assert beaten(study) == ["learner 0"]
    assert study.means["learner 1"]["set 3"] == pytest.approx(scores[3, 1])
    printed = invoke("report", tmp_path / "theirs.csv", "--full", "--out", tmp_path / "out").stdout
    assert f"chi-squared = {stats.friedmanchisquare(*scores.T).statistic:.2f}" in " ".join(
        printed.split()
    )
    assert "No t-test is valid on set 0" in " ".join(printed.split())
    assert "made elsewhere" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_folder_and_its_results_file_give_the_same_study(tmp_path):
    ran = compare(["monks-1", "monks-2"], ["nb", "hnb"], runs=2, out=tmp_path, report=False)
    for source in (tmp_path, tmp_path / "results.csv", pd.DataFrame(ran.results)):
        assert (load_study(source).means, load_study(source).win_tie_loss) == (
            ran.means,
            ran.win_tie_loss,
        )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("dataset,learner,score\na,x,0.5", "one of .*auc"),
        ("dataset,learner,auc\na,x,0.5\na,x,0.6", "line 3: x is on a a second time"),
        ("dataset,learner,auc\na,x,0.5\nb,x,0.6 ± 0.1", "line 3: auc is '0.6 ± 0.1'"),
        ("dataset,learner,auc\na,x,0.5\nb,y,0.4\nb,,0.6\nc,x,0.1", "line 4: no learner"),
    ],
)
def test_doubtful_results_are_refused(text, complaint, tmp_path):
    (tmp_path / "r.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=complaint):
        load_study(tmp_path / "r.csv")


def test_bias_and_variance_are_kohavi_and_wolperts(tmp_path):
    study = compare("sklearn-wine", ["tan"], runs=4, out=tmp_path, save_predictions=True)
    rows = pd.read_csv(tmp_path / "predictions/sklearn-wine.csv", dtype={"actual": str})
    rows["predicted"] = rows.filter(like="p_").idxmax(axis=1).str.removeprefix("p_")
    biases = []
    for _, own in rows.groupby("row"):
        shares = {label: (own.predicted == label).mean() for label in rows.actual.unique()}
        actual = own.actual.iloc[0]
        biases.append(
            sum(((c == actual) - p) ** 2 - p * (1 - p) / 3 for c, p in shares.items()) / 2
        )
    error = (rows.predicted != rows.actual).mean()
    _, *found = table_lines(str(study.using(full=True)), "Bias and variance of")[2]
    assert found == [f"{100 * part:.2f}" for part in (np.mean(biases), error - np.mean(biases))]
    assert min(map(float, found)) > 0
    assert (tmp_path / "plots/bias-variance.pdf").exists()
