"""Users' classifiers in a study, and what happens when they misbehave."""

import textwrap

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import LinearSVC

from tests.study.studies import experiment, figures, predictions, read_csv, write_arff
from weka_hnb import HNB, InputError, compare

MINE = """
import os, time
import numpy as np
from sklearn.dummy import DummyClassifier

class Leaning(DummyClassifier):
    def predict_proba(self, X):
        from parts.settings import LEAN
        return np.tile([LEAN, 1 - LEAN], (len(X), 1))

class Faulty(DummyClassifier):
    def __init__(self, fault=None):
        super().__init__()
        self.fault = fault

    def fit(self, X, y):
        print("chatter")
        if X.shape[1] == 6:
            if self.fault == "throw":
                raise ZeroDivisionError("on purpose")
            if self.fault == "memory":
                np.ones(2**58)
            if self.fault == "crash":
                os._exit(9)
            if self.fault == "hang":
                time.sleep(600)
        return super().fit(X, y)
"""


@pytest.fixture
def own_folder(tmp_path):
    (tmp_path / "mine.py").write_text(textwrap.dedent(MINE))
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "settings.py").write_text("LEAN = 0.25")
    return tmp_path


@pytest.mark.slow
def test_an_edit_to_a_module_that_the_learner_imports_is_seen(own_folder):
    def brier_and_notes():
        study = ["monks-1", "-l", "mine.Leaning", "--runs", 1, "--folds", 2, "--no-report"]
        notes = experiment(*study, cwd=own_folder).stderr
        return float(read_csv(own_folder / "study-results" / "results.csv")[0]["brier"]), notes

    assert brier_and_notes()[0] == pytest.approx(0.625)
    assert "2 of 2 folds are already" in brier_and_notes()[1]
    (own_folder / "parts" / "settings.py").write_text("LEAN = 0.5")
    assert brier_and_notes()[0] == pytest.approx(0.5)


@pytest.mark.slow
def test_a_faulty_learner_fails_its_own_cells_alone(own_folder):
    reasons = {
        "throw": "on purpose",
        "memory": "out of memory",
        "crash": "died",
        "hang": "time limit",
    }
    learners = [part for fault in reasons for part in ("-l", f"mine.Faulty:fault={fault}")]
    study = ["monks-1", write_arff(own_folder / "other.arff"), "-l", "nb", *learners]
    options = ["--runs", 1, "--folds", 2, "--time-limit", 3, "--no-report"]
    done = experiment(*study, *options, cwd=own_folder, status=1)
    shown = " ".join(done.stdout.split())
    assert all(reason in shown for reason in reasons.values())
    assert "chatter" not in shown
    assert "Traceback" not in done.stderr
    cells = [
        (row["dataset"], row["learner"])
        for row in read_csv(own_folder / "study-results/results.csv")
    ]
    assert [learner for dataset, learner in cells if dataset == "monks-1"] == ["nb", "nb"]
    assert sum(dataset == "other" for dataset, _ in cells) == 10


def test_frames_and_objects(tmp_path):
    class CodesOnly(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            assert X.dtype.kind == "i"
            self.classes_ = np.unique(y)
            return self

        def predict(self, X):
            return np.full(len(X), self.classes_[-1])

    random = np.random.default_rng(0)
    frame = pd.DataFrame({"size": random.normal(size=61), "tone": random.choice(["hi", "lo"], 61)})
    frame["kind"] = ["a-rare", *np.where(frame["size"][1:] > 0, "b", "c")]
    learners = {
        "codes": CodesOnly(),
        "bayes": CategoricalNB(),
        "margin": LinearSVC(),
        "forest": RandomForestClassifier(5),
        "object": HNB(smoothing="weka"),
        "name": "hnb:smoothing=weka",
    }
    options = {"runs": 1, "folds": 3, "report": False}
    study = compare({"mine": frame}, learners, out=tmp_path, save_predictions=True, **options)
    assert study.failures == {}
    assert study.means["object"] == study.means["name"]
    assert min(study.means[name]["mine"] for name in ("bayes", "margin", "forest")) > 0.7

    rows = [r for r in read_csv(tmp_path / "predictions" / "mine.csv") if r["learner"] == "bayes"]
    (unseen,) = (row for row in rows if row["actual"] == "a-rare")
    assert float(unseen["p_a-rare"]) == 0
    assert (predictions(tmp_path, "mine", "codes") == [0, 0, 1]).all()

    again = compare({"mine": frame}, {"forest": RandomForestClassifier(5)}, jobs=1, **options)
    assert figures(again.results) == [r for r in figures(study.results) if r["learner"] == "forest"]


def test_a_table_in_the_place_of_the_learners_is_named_and_not_printed():
    frame = pd.DataFrame({"colour": ["red", "blue"] * 20, "class": ["yes", "no"] * 20})
    with pytest.raises(InputError, match=r"^a table is not a learner; call compare\(data, "):
        compare(["hnb"], frame)
