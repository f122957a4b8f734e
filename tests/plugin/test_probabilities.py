"""The installed classifiers against the study, fold by fold."""

import csv
import io
from pathlib import Path

import arff
import numpy as np
import pytest

from tests.bureau import JOB, credit_files
from tests.commands import run
from tests.plugin.wekas import weka, write_sample
from weka_hnb.plugin import install

DEFAULTS = {
    "PyAODE": "aode",
    "PyBoostedNB": "boosted-nb",
    "PyHNB": "hnb",
    "PyKDB": "kdb",
    "PyNBTree": "nbtree",
    "PySBC": "sbc",
    "PyTAN": "tan",
    "PyTunedHNB": "tuned-hnb",
}
SKIPPING = {f"{java} -missing skip": f"{name}:missing=skip" for java, name in DEFAULTS.items()}
FLAGGED = {
    "PyAODE -F 1000": "aode:min_frequency=1000",
    "PyBoostedNB -I 3": "boosted-nb:rounds=3",
    "PyHNB -smoothing weka": "hnb:smoothing=weka",
    "PyHNB -weights learned": "hnb:weights=learned",
    "PyKDB -K 0": "kdb:k=0",
    "PyKDB -smoothing m-estimate": "kdb:smoothing=m-estimate",
    "PyAODE -smoothing m-estimate": "aode:smoothing=m-estimate",
    "PySBC -stop worse": "sbc:stop=worse",
    "PyTAN -smoothing friedman": "tan:smoothing=friedman",
}
RAW = {
    "PyLearner -L weighted_nb.WeightedNB": "weighted_nb.WeightedNB",
    "PyLearner -L aode:binning=mdl,missing=skip": "aode:binning=mdl,missing=skip",
    **{f"PyLearner -L {name}": name for name in ("waode", "a2de", "wanbia", "cfw", "skdb")},
    "PyHNB -binning quantile -B 3": "hnb:binning=quantile,bins=3",
    "PyScorecard": "scorecard",
    "PyScorecard -lines 12 -points-to-double 5": "scorecard:lines=12,points_to_double=5",
    "PyScorecard -pairs 1 -cuts amount=0,1.5": 'scorecard:pairs=1,cuts={"amount":[0,1.5]}',
}


@pytest.fixture
def assert_equal_to_study(home, drivers, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "docs/examples")

    def check(data, learners, *study_options):
        specs = (f"weka.classifiers.bayes.{spec}" for spec in learners)
        printed = weka(home, "wekahnb.drivers.CrossValidation", data, *specs, jars=[drivers]).stdout
        lines = np.loadtxt(io.StringIO(printed), delimiter=",")
        in_weka = lines[np.lexsort((lines[:, 1], lines[:, 0])), 2:]

        named = (word for learner in learners.values() for word in ("-l", learner))
        options = ("--runs", 1, "--jobs", 1, "--save-predictions", "--no-report", *study_options)
        run("experiment", data, *named, *options, "--out", tmp_path / "study")
        with (tmp_path / "study" / "predictions" / f"{data.stem}.csv").open() as file:
            _, *rows = csv.reader(file)
        order = list(dict.fromkeys(row[0] for row in rows))
        rows.sort(key=lambda row: (order.index(row[0]), int(row[3])))
        in_study = np.array([row[5:] for row in rows], float)
        np.testing.assert_allclose(in_weka, in_study, rtol=0, atol=1e-9)

    return check


def test_every_classifier_is_compared():
    compared = {spec.split()[0] for spec in DEFAULTS | RAW}
    assert {name.rpartition(".")[2] for name in install.classifiers()} == compared


def test_nominal_rows(assert_equal_to_study, tmp_path):
    assert_equal_to_study(write_sample(tmp_path / "nominal.arff"), DEFAULTS | FLAGGED)


def test_numbers_gaps_and_weights(assert_equal_to_study, tmp_path):
    data = write_sample(tmp_path / "mixed.arff", gaps=True)
    assert_equal_to_study(data, DEFAULTS | SKIPPING | RAW, "--filters", "none")


@pytest.mark.slow
def test_benchmark_set(assert_equal_to_study, uci):
    assert_equal_to_study(uci / "kr-vs-kp.arff", DEFAULTS)


@pytest.mark.slow
def test_a_card_with_codes_and_a_marker(assert_equal_to_study, tmp_path):
    rows = credit_files(500, 0).drop(columns=["opened", JOB])
    kinds = {"home": ["own", "rent", "part-share"], "outcome": ["good", "bad"]}
    content = {
        "relation": "credit",
        "attributes": [(name, kinds.get(name, "NUMERIC")) for name in rows],
        "data": rows.astype(object).where(rows.notna(), None).to_numpy().tolist(),
    }
    (tmp_path / "credit.arff").write_text(arff.dumps(content))
    java = "PyScorecard -special bureau=9998,9999 -missing -1;boat -monotone auto"
    python = 'scorecard:special={"bureau":[9998,9999]},missing=["-1","boat"],monotone=auto'
    learners = {java: python, f"{java} -lines 20": f"{python},lines=20"}
    assert_equal_to_study(tmp_path / "credit.arff", learners, "--filters", "none")
