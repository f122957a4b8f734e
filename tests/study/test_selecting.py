"""Feature selection inside a study's folds."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, f_classif

from weka_hnb import Entrant, LearnerClassifier, compare

BRIEF = {"runs": 1, "folds": 3, "report": False}


@pytest.fixture(scope="module")
def genes():
    """Of 40 columns, g0 and g1 tell the class."""
    random = np.random.default_rng(1)
    rows = pd.DataFrame(random.normal(size=(240, 40))).add_prefix("g")
    risk = 3 * rows.g0 + 2 * rows.g1 + random.logistic(size=240)
    return {"genes": rows.assign(ill=np.where(risk > 0, "yes", "no"))}


def kept(folder):
    """Each fold's columns, best first, by learner."""
    rows = pd.read_csv(folder / "selected.csv").sort_values(["run", "fold", "rank"])
    folds = rows.groupby(["learner", "fold"]).column.agg(list)
    return {learner: folds[learner].tolist() for learner in rows.learner.unique()}


def test_every_kind_of_method_selects_and_its_columns_are_stored(genes, tmp_path):
    relief = "weka.attributeSelection.ReliefFAttributeEval -K 5"
    learners = {
        "ours": "hnb:select=cmim,select_top=2",
        "counted": "nb:select=ig",
        "an estimator's": LearnerClassifier("hnb:select=jmi,select_top=2"),
        "weka's": f'weka-nb:select="{relief}",select_top=2 -K',
        "object": Entrant("nb", select=SelectKBest(k=2)),
        "function": Entrant("nb", select=f_classif, select_top=2),
        "tuned": "nb:select=ig,select_top=0|2",
        "sbc": "sbc",
    }
    study = compare(genes, learners, out=tmp_path, jobs=1, **BRIEF)
    assert not study.failures
    columns = kept(tmp_path)
    assert columns.keys() == learners.keys()
    assert all(fold[0] == "g0" for folds in columns.values() for fold in folds)
    for name in ("ours", "an estimator's", "weka's", "object", "function", "tuned"):
        assert columns[name] == [["g0", "g1"]] * 3, name
    assert max(map(len, columns["counted"])) <= 3
    assert min(study.means[name]["genes"] for name in learners.keys() - {"sbc"}) > 0.8


def test_a_sweep_ranks_raw_training_rows_once_a_fold_for_all_learners(genes, tmp_path):
    log = tmp_path / "calls.jsonl"

    def spy(X, y):
        with log.open("a") as lines:
            print(json.dumps([len(X), len(np.unique(X[:, 0]))]), file=lines)
        return np.arange(X.shape[1])

    learners = {name: Entrant(name, select=spy, select_top=[1, 2, 50]) for name in ("nb", "tan")}
    compare(genes, learners, out=tmp_path / "study", jobs=2, **BRIEF)
    assert list(map(json.loads, log.read_text().splitlines())) == [[160, 160]] * 3
    columns = kept(tmp_path / "study")
    assert columns["nb (top 2)"] == columns["tan (top 2)"] == [["g39", "g38"]] * 3
    assert len(columns["nb (top 50)"][0]) == 40


def test_selecting_on_noise_scores_as_chance():
    random = np.random.default_rng(2)
    noise = pd.DataFrame(random.normal(size=(120, 1000))).assign(kind=["a", "b"] * 60)
    study = compare({"noise": noise}, "nb:select=jmi,select_top=10", filters="none", **BRIEF)
    assert study.means["nb:select=jmi,select_top=10"]["noise"] < 0.62


def test_a_selector_that_fails_fails_its_learner_alone(genes):
    learners = {"broken": Entrant("nb", select=lambda X, y: [1.0]), "nb": "nb"}
    study = compare(genes, learners, jobs=1, **BRIEF)
    assert list(study.failures) == [("genes", "broken")]
    assert "one merit for each of the 40 columns" in study.failures["genes", "broken"]
