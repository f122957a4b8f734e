"""What release 1.1.0 stored opens whole, and gives what it gave then."""

import json
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.loans import invoke
from weka_hnb import Model, compare

RELEASED = Path(__file__).with_name("release_1_1")
OURS = ["hnb", "nb", "tan", "sbc", "boosted-nb", "aode", "kdb", "tuned-hnb"]
STUDIES = {
    "plain": {"learners": [*OURS, "weka-nb", "weka.classifiers.trees.RandomTree -K 2"]},
    "options": {
        "learners": [
            *("hnb:smoothing=weka,filters=none", "kdb:k=0|1", "boosted-nb:rounds=2..3"),
            *("nb:select=ig,select_top=2", "nb:select=rf,select_top=2"),
        ],
        "metric": "log_loss",
        "paper": "ranking",  # which still selects among the bins, by Weka's evaluators
    },
    "in-fold": {"learners": ["hnb", "weka-j48"], "bins": None},
    "groups": {"learners": ["hnb", "weka-nb"], "group": "region"},
    "curves": {"learners": ["hnb", "weka-nb"], "train_sizes": [0.5, 1]},
}


def study(name, out):
    protocol = {"class_name": "defaulted", "runs": 1, "folds": 2, "report": False, "jobs": 1}
    protocol |= {"bins": 10}  # that release's default
    return compare(RELEASED / "past.csv", out=out, **protocol | STUDIES[name])


@pytest.mark.parametrize("name", ["scorecard", "scorecard-3-classes", *OURS])
def test_a_model_file_ranks_and_reasons_as_it_did(name, tmp_path):
    invoke("rank", RELEASED / f"{name}.model", RELEASED / "new.csv", "-o", tmp_path / "now.csv")
    then, now = pd.read_csv(RELEASED / f"{name}.csv"), pd.read_csv(tmp_path / "now.csv")
    reasons = then.filter(like="reason_").columns
    if name == "scorecard-3-classes":  # reasons were then for the positive class, in every row
        same = then.predicted == Model.load(RELEASED / f"{name}.model").positive
        then.loc[~same, reasons] = now.loc[~same, reasons]
    reworded = {r", in (up to|above)": r", \1", r", in (\S+) or more": r", at least \1"}
    then[reasons] = then[reasons].replace(reworded, regex=True)
    pd.testing.assert_frame_equal(now, then, rtol=1e-9)


def test_pickled_estimators_score_and_go_on_learning_as_they_did():
    estimators = pickle.loads((RELEASED / "estimators.pickle").read_bytes())
    scores = json.loads((RELEASED / "pickled_scores.json").read_text(encoding="utf-8"))
    new = pd.read_csv(RELEASED / "new.csv").drop(columns="defaulted")
    for name, estimator in estimators.items():
        assert estimator.predict_proba(new)[:, 1] == pytest.approx(scores[name], rel=1e-9), name

    rest = pd.read_csv(RELEASED / "past.csv")[200:]
    continued = estimators["partial"].partial_fit(rest.drop(columns="defaulted"), rest.defaulted)
    assert continued.predict_proba(new)[:, 1] == pytest.approx(scores["partial, continued"])


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_resumes_with_no_fold_run_again(name, tmp_path, caplog):
    shutil.copy(RELEASED / "study.sqlite", tmp_path)
    with caplog.at_level("INFO", "weka_hnb"):
        folds = len(study(name, tmp_path).results)
    assert f"{folds} of {folds} folds are already" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_the_stored_figures_are_those_of_today(name, tmp_path):
    shutil.copy(RELEASED / "study.sqlite", tmp_path)
    stored, fresh = (study(name, out).results for out in (tmp_path, None))
    for then, now in zip(stored, fresh, strict=True):
        # Another optimiser stops at a slightly different place.
        tolerance = 0.002 if then["learner"] == "tuned-hnb" else 0
        assert then["log_loss"] == pytest.approx(now["log_loss"], rel=1e-9, abs=tolerance)
