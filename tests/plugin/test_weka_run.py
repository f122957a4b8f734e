"""The installed plugin on Weka's command line."""

import re

import pytest

from tests.plugin.wekas import weka, write_sample

HNB = ("weka.Run", "-no-scan", "weka.classifiers.bayes.PyHNB")


def test_a_saved_model_predicts_without_python(home, tmp_path):
    data, model = write_sample(tmp_path / "rows.arff", gaps=True), tmp_path / "hnb.model"
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported from the working folder')")
    predict = ("-T", data, "-p", 0, "-distribution")
    trained = weka(home, *HNB, "-t", data, "-d", model, *predict, cwd=tmp_path)
    loaded = weka(home, *HNB, "-l", model, *predict, WEKA_HNB_PYTHON=tmp_path / "absent")
    assert trained.stdout.count("*") == 120, trained.stderr
    assert loaded.stdout == trained.stdout
    assert b"python" not in model.read_bytes().lower()


def test_the_variable_overrides_the_recorded_python(home, tmp_path):
    data, absent = write_sample(tmp_path / "rows.arff"), tmp_path / "no python"
    done = weka(home, *HNB, "-t", data, WEKA_HNB_PYTHON=absent)
    assert f'"{absent}" (named by WEKA_HNB_PYTHON) cannot be run' in done.stderr


@pytest.mark.slow
def test_cross_validates_vote(home, uci):
    printed = weka(home, "weka.Run", HNB[-1], "-t", uci / "vote.arff").stdout
    correct = re.search(r"Stratified cross-validation ===\s+Correctly \D+(\d+)", printed)
    assert int(correct[1]) > 400  # of 435; naive Bayes gets about 392
