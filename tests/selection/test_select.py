import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import chi2_contingency, entropy
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score

from tests.estimators.cases import cases
from tests.selection.samples import copied_truths, noise
from weka_hnb import InputError, select
from weka_hnb.cli import main


def frame_of(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=np.where(y, "yes", "no"))


@pytest.fixture(scope="module")
def frame():
    return frame_of(*copied_truths(0, rows=400, width=20))


@pytest.fixture(scope="module")
def found(frame):
    return select(frame, top=5)


@pytest.fixture
def path(tmp_path):
    X, y = cases(0)
    frame = X[["region", "plan"]].assign(id=[f"c{row}" for row in X.index], **{"=twin": X.plan})
    frame.assign(outcome=y).to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def run(*arguments):
    return CliRunner().invoke(main, ["select", *map(str, arguments)], env={"COLUMNS": "200"})


def test_it_finds_the_columns_and_their_quality(found):
    places = np.array([int(name[1:]) for name in found.kept])
    assert sorted(np.where(places < 5, places, places - 5)) == [0, 1, 2, 3, 4]
    low, high = found.estimate["auc_interval"]
    assert 0.8 < low < found.estimate["auc"] < high < 0.97  # the best possible is 0.945
    assert found.estimate["curve"][5] == found.estimate["auc"] > found.estimate["curve"][1] + 0.08
    assert found.estimate["learner_all"] == "hnb"
    assert 0.3 < found.stability < 1  # a fold may take either of two copies
    table = found.to_frame()
    assert list(table.column[table.kept]) == found.kept
    assert list(table["rank"]) == list(range(1, 31))
    assert table.share_of_folds.sum() == pytest.approx(5)


@pytest.mark.parametrize("width", [50, pytest.param(2000, marks=pytest.mark.slow)])
def test_on_noise_no_column_helps(width):
    found = select(frame_of(*noise(0, width=width)))
    assert found.kept == []
    assert found.estimate["auc"] == pytest.approx(0.5, abs=0.12)
    assert found.estimate["auc_all"] == pytest.approx(0.5, abs=0.12)
    assert "No column helps" in str(found)


def test_naive_bayes_stands_in_on_all_the_columns_of_a_wide_table():
    X, y = copied_truths(0, rows=200, width=500)
    estimate = select(frame_of(X, y), method="ig", top=2).estimate
    assert estimate["learner_all"] == "nb"
    assert 0.65 < estimate["auc_all"] < 0.9


def test_a_group_stays_in_one_fold():
    X, y = noise(0, rows=40, width=30)
    visits = X.repeat(6, axis=0) + np.random.default_rng(0).normal(0, 0.3, (240, 30))
    frame = frame_of(visits, y.repeat(6))
    assert select(frame, top=20).estimate["auc"] > 0.8
    frame.insert(0, "patient", np.arange(40).repeat(6))
    assert select(frame, top=20, group="patient").estimate["auc"] < 0.7


def test_the_page_has_the_curve(found, tmp_path):
    found.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "Number of columns" in page
    assert found.kept[-1] in page
    assert len(str(found).splitlines()) < 30


def test_the_command_prints_json_and_saves_every_column(path):
    output = path.with_name("ranks.csv")
    for _ in range(2):
        done = run(path, "--top", 2, "--json", "-o", output)
    assert json.loads(done.stdout)["kept"] == ["plan", "region"]
    assert list(pd.read_csv(output).column) == ["plan", "region", "'=twin"]
    assert "left out 'id'" in done.stderr
    assert "would be lost" in run(path, "-o", path).stderr
    assert ".csv for every column" in run(path, "-o", "ranks.txt").stderr


def test_several_methods_stand_side_by_side(path):
    frame = pd.read_csv(path)
    ranks = select(path, method=["ig", "gr", "su", "cs", "cmim"]).to_frame().set_index("column")
    gain = mutual_info_score(frame.plan, frame.outcome) / np.log(2)
    own, classes = (entropy(frame[name].value_counts(), base=2) for name in ("plan", "outcome"))
    chi_squared = chi2_contingency(pd.crosstab(frame.plan, frame.outcome)).statistic
    expected = [gain, gain / own, 2 * gain / (own + classes), chi_squared, gain]
    assert list(ranks.filter(like="merit").loc["plan"]) == pytest.approx(expected)
    assert list(ranks.rank_ig) == [1, 1, 3]
    assert list(ranks.rank_cmim) == [1, 3, 2]
    assert f"{gain:.4f}" in run(path, "--method", "ig,rf").stdout


def test_an_evaluator_that_lacks_rows_is_left_out(path):
    ranks = select(pd.read_csv(path)[:8], method=["ig", "or"])
    assert "rank_or" not in ranks.to_frame()
    assert "or is left out" in ranks.warnings[-1]


def test_a_threshold_above_every_merit_is_refused(frame):
    with pytest.raises(InputError, match="lower threshold="):
        select(frame, method="ig", threshold=1)


def test_too_few_rows_are_refused(frame):
    with pytest.raises(InputError, match="an estimate takes 5 rows"):
        select(frame[:4].assign(y=list("abab")))


def test_a_true_column_is_found_with_a_few_groups_of_one_class_each():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(6), random.integers(10, 60, 6))
    rows = pd.DataFrame(random.normal(size=(len(patient), 6))).add_prefix("x")
    rows = rows.assign(x0=rows.x0 + 4 * (patient % 2), patient=patient, y=patient % 2)
    found = select(rows, group="patient")
    assert found.kept == ["x0"]
    assert found.estimate["auc"] > 0.95


def test_a_learner_that_makes_no_tables_is_refused_with_the_way_to_run_it(frame):
    with pytest.raises(InputError, match=r"a name such as 'hnb'.*LogisticRegression.*compare"):
        select(frame, learner=LogisticRegression())
