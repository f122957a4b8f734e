import copy
import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import weka_hnb
from tests.estimators.cases import ESTIMATORS, cases
from weka_hnb import HNB, SBC, InputError, LearnerClassifier, Scorecard, load_model, save_model

FROZEN = Path(__file__).parents[1] / "scoring"
NEW = pd.DataFrame(json.loads((FROZEN / "version_1/expected.json").read_text())["rows"])
EXPECTED = [
    pytest.param(path.parent, name, scores, id=f"{path.parent.name}-{name}")
    for path in sorted(FROZEN.glob("version_*/pickled_scores.json"))
    for name, scores in json.loads(path.read_text()).items()
]


def thawed(folder, name):
    return pickle.loads((folder / "estimators.pickle").read_bytes())[name]


def in_form_of(name, X):
    return X[["age", "fee"]].to_numpy(float) if "array" in name else X


@pytest.mark.parametrize(("folder", "name", "scores"), EXPECTED)
def test_frozen_pickles_score_as_before_and_can_be_stored_anew(folder, name, scores, tmp_path):
    old = thawed(folder, name)
    save_model(old, tmp_path / "m.model")
    for same in (old, pickle.loads(pickle.dumps(old)), load_model(tmp_path / "m.model")):
        assert type(same).__name__ == name.split()[0]
        assert same.get_params() == old.get_params()
        assert_allclose(same.predict_log_proba(in_form_of(name, NEW)), scores, atol=1e-10)


@pytest.mark.parametrize("folder", sorted(FROZEN.glob("version_?")), ids=lambda path: path.name)
@pytest.mark.parametrize("name", ["HNB frame", "NaiveBayes frame", "TAN frame", "AODE array"])
def test_partial_fit_continues_from_a_frozen_pickle(folder, name):
    X, y = cases(7, rows=90, gaps=0.1, labels="abc")
    X = in_form_of(name, X.drop(columns="region"))
    y = (y == "a").to_numpy(np.int16) if "array" in name else y
    old = thawed(folder, name)
    fresh = clone(old).fit(X, y).partial_fit(X[:40], y[:40])
    assert_allclose(old.partial_fit(X[:40], y[:40]).predict_proba(X), fresh.predict_proba(X))


def test_a_frozen_selector_keeps_its_columns():
    assert list(thawed(FROZEN / "version_4", "Selector").transform(NEW)) == ["age", "fee"]


def test_the_names_of_the_first_release_come_only_with_its_pickles():
    program = (
        "import pickle, sys, weka_hnb; weka_hnb.HNB()\n"
        "assert 'weka_hnb.learners.form' not in sys.modules\n"
        "pickle.load(open(sys.argv[1], 'rb'))['HNB frame'].classes_"
    )
    subprocess.run(
        [sys.executable, "-c", program, FROZEN / "version_1/estimators.pickle"], check=True
    )


def test_old_pickles_keep_extra_attributes_and_gain_new_parameters():
    assert thawed(FROZEN / "version_1", "HNB frame").note == "kept"
    unfitted = thawed(FROZEN / "version_1", "SBC unfitted")
    assert unfitted.get_params() == SBC(binning="equal-width", bins=4).get_params()


@pytest.mark.parametrize("kind", [*ESTIMATORS, Scorecard, lambda: LearnerClassifier("tan")])
def test_a_new_pickle_names_only_public_classes(kind):
    named = set()

    class Watcher(pickle.Unpickler):
        def find_class(self, module, name):
            named.add((module, name))
            return super().find_class(module, name)

    X, y = cases(0, gaps=0.1)
    model = kind().fit(X, y)
    again = Watcher(io.BytesIO(pickle.dumps(model))).load()
    assert_array_equal(again.predict_proba(X), model.predict_proba(X))
    ((module, name),) = (each for each in named if not each[0].startswith("numpy"))
    assert module == "weka_hnb"
    assert name in weka_hnb.__all__


class Coarse(HNB):
    def __init__(self, note="none"):
        super().__init__(bins=2)
        self.note = note


def through_joblib(model, folder):
    joblib.dump(model, folder / "m.joblib")
    return joblib.load(folder / "m.joblib", mmap_mode="r")


@pytest.mark.parametrize("copied", [lambda model, _: copy.deepcopy(model), through_joblib])
def test_a_subclass_and_its_extra_attributes_survive(copied, tmp_path):
    X, y = cases(0)
    model = Coarse(note="mine").fit(X, y)
    model.extra = [1]
    again = copied(model, tmp_path)
    assert (type(again), again.note, again.extra, clone(again).note) == (
        Coarse,
        "mine",
        [1],
        "mine",
    )
    twice = HNB(bins=2).fit(X, y).partial_fit(X, y)
    assert_array_equal(again.partial_fit(X, y).predict_proba(X), twice.predict_proba(X))
    assert_array_equal(model.predict_proba(X), HNB(bins=2).fit(X, y).predict_proba(X))


def test_a_pickle_from_a_later_release_says_so():
    state = HNB().fit(*cases(0)).__getstate__()
    state["_weka_hnb"]["model"]["version"] += 1
    with pytest.raises(InputError, match="upgrade weka_hnb"):
        HNB().__setstate__(state)
