"""Packages and classes of one's own in whole studies, against Weka's own command line."""

import shutil

import numpy as np
import pytest

from tests import commands
from tests.plugin import wekas
from tests.study.studies import experiment, figures, predictions, write_arff
from tests.weka import added_code as code
from weka_hnb import compare
from weka_hnb.weka.jars import PinnedJar

pytestmark = pytest.mark.slow

ROTATION_FOREST = PinnedJar(
    "rotationForest", "1.0.3", "571bf246a2287724b5beaead9bc7657354e4e5f95e46d9d452347c0f6d9119c1"
)
NB = "weka.classifiers.bayes.NaiveBayes"


def test_added_classifiers_give_the_probabilities_of_wekas_own_cross_validation(tmp_path):
    home, data = tmp_path / "Renée's Weka", write_arff(tmp_path / "plants.arff")
    commands.run("plugin", "install", env=wekas.settings(home))
    shutil.copy(ROTATION_FOREST.find(), code.describe(home, "rotationForest"))
    own = code.jar_of(tmp_path / "my lab.jar", code.tilted(tmp_path / "classes"))
    learners = [
        "weka.classifiers.meta.RotationForest -I 3",
        "weka.classifiers.bayes.PyHNB",
        "org.lab.MyNB",
        "weka.classifiers.meta.Bagging -I 3 -W org.lab.MyNB",
    ]
    options = ["--runs", 1, "--folds", 3, "--filters", "none", "--save-predictions"]
    named = [part for learner in learners for part in ("-l", learner)]
    out = tmp_path / "study"
    experiment(data, *named, *options, "--classpath", own, "--out", out, env={"WEKA_HOME": home})
    for learner in learners:
        name, *flags = learner.split()
        theirs = wekas.probabilities(
            home, "weka.Run", name, "-t", data, "-x", 3, *flags, jars=[own]
        )
        np.testing.assert_allclose(predictions(out, "plants", learner), theirs, atol=1e-11)
    page = (out / "report.html").read_text(encoding="utf-8")
    for origin in ("package rotationForest 1.2.3", "package weka_hnb", "my lab.jar (SHA-256"):
        assert origin in page


def test_a_rebuilt_jar_is_never_served_stale_results(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "home"))
    jar, losses = tmp_path / "lab.jar", []
    for factor in (1, 9, 1):
        code.jar_of(jar, code.tilted(tmp_path / "classes", factor=factor))
        study = compare(
            "monks-1",
            ["org.lab.MyNB", NB],
            classpath=[jar],
            runs=1,
            folds=2,
            metric="log_loss",
            out=tmp_path / "study",
            report=False,
        )
        losses.append(study.means["org.lab.MyNB"]["monks-1"] / study.means[NB]["monks-1"])
    assert losses[0] == losses[2] == pytest.approx(1)
    assert losses[1] > 1.1


def test_jars_and_packages_travel_to_a_cluster(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WEKA_HNB_CACHE", str(tmp_path / "cache"))  # which no worker looks in
    code.install(tmp_path / "home", "three", code.tilted(tmp_path / "three", "OtherNB", 3))
    own = code.compiled(tmp_path / "own", LastIsBest=code.LAST_IS_BEST)
    learners = ["org.lab.OtherNB", "nb:select=org.lab.LastIsBest,select_top=2"]
    options = {"classpath": own, "runs": 1, "folds": 2}
    far = compare("monks-1", learners, scheduler=cluster.address, **options)
    assert len(far.results) == 4, far.failures
    assert figures(far.results) == figures(compare("monks-1", learners, **options).results)
