"""A user's learner in Weka, and in the worker that outlives the user's edits."""

import os
import shutil
import sys

import numpy as np
import pytest

from tests.plugin.wekas import EXAMPLE, probabilities, sample_frame, weka, write_sample
from weka_hnb import LearnerClassifier
from weka_hnb.plugin.fitting import answer

RUN = ("weka.Run", "-no-scan", "weka.classifiers.bayes.PyLearner")
LEARNER = """
from weka_hnb.extend import FromCounts, Tables

class Mine(FromCounts):
    def tables(self, counts):
        from my_parts import settings
        {}
"""
WORKING = "return Tables(counts.prior(), counts.given_class(), weights={} * settings.POWER)"


def write_learner(folder, line, power=1):
    (folder / "my_parts").mkdir(parents=True, exist_ok=True)
    files = {"my_nb.py": LEARNER.format(line), "my_parts/settings.py": f"POWER = {power}"}
    for name, text in files.items():
        (folder / name).write_text(text)
        os.utime(folder / name, (1e9, 1e9))  # edits that neither size nor time gives away
    return folder


def fit(folder):
    """The worker's reply for two rows, which give the first value a chance of 2/3 in its class."""
    values = np.array([0, 1])
    column = {"index": values[:1], "labels": ["p", "q"], "values": values}
    request = {
        "learner": "my_nb.Mine",
        "options": {"folder": str(folder), "decimals": [2]},
        "columns": [column | {"kind": "nominal", "name": name} for name in ("a", "class")],
        "weights": np.ones(2),
    }
    return answer(request)


def power(reply):
    return reply["model"]["fitted"]["form"]["parts"][0]["log_values"][0, 0] / np.log(2 / 3)


def test_edits_and_other_folders_are_never_served_stale(tmp_path):
    path = list(sys.path)
    assert power(fit(write_learner(tmp_path, WORKING.format(1)))) == pytest.approx(1)
    assert power(fit(write_learner(tmp_path, WORKING.format(2)))) == pytest.approx(2)
    assert power(fit(write_learner(tmp_path, WORKING.format(2), power=3))) == pytest.approx(6)
    assert power(fit(write_learner(tmp_path / "other", WORKING.format(5)))) == pytest.approx(5)
    assert sys.path == path


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero (my_nb.py, line 7)"),
        ("raise SystemExit('no more')", "no more"),
        ("return Tables(counts.prior()[:1], counts.given_class())", "shape"),
        ("return (", "SyntaxError"),
    ],
)
def test_a_faulty_learner_gets_one_line_and_works_once_mended(line, message, tmp_path):
    error = fit(write_learner(tmp_path, line))["error"]
    assert "my_nb.Mine" in error
    assert message in error
    assert "\n" not in error
    assert power(fit(write_learner(tmp_path, WORKING.format(1)))) == pytest.approx(1)


def test_weka_prints_that_line_alone(home, tmp_path):
    data = write_sample(write_learner(tmp_path, "return 1 / 0") / "rows.arff")
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported from the working folder')")
    printed = weka(home, *RUN, "-L", "my_nb.Mine", "-t", data, cwd=tmp_path).stderr
    (line,) = (line for line in printed.splitlines() if "netlib" not in line)  # Weka's own
    assert "ZeroDivisionError" in line


@pytest.mark.slow
def test_the_example_equals_its_estimator_and_scores_once_deleted(home, tmp_path, monkeypatch):
    data, model = write_sample(tmp_path / "rows.arff", gaps=True), tmp_path / "weighted.model"
    folder = tmp_path / "mes modèles"
    folder.mkdir()
    shutil.copy(EXAMPLE, folder)
    learner = ("-L", "weighted_nb.WeightedNB:redundancy=False", "-folder", folder)
    weka(home, *RUN, *learner, "-t", data, "-no-cv", "-d", model)
    (folder / EXAMPLE.name).unlink()
    in_weka = probabilities(home, *RUN, "-l", model, "-T", data, WEKA_HNB_PYTHON=folder / "absent")

    monkeypatch.syspath_prepend(EXAMPLE.parent)
    from weighted_nb import WeightedNB

    X, y, weights = sample_frame(data)
    estimator = LearnerClassifier(WeightedNB(redundancy=False))
    expected = estimator.fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(in_weka, expected, rtol=0, atol=1e-9)
