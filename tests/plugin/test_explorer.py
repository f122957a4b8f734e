import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.commands import command_line, refusal
from tests.plugin.wekas import EXAMPLE, QUICK_JAVA, settings, weka, write_sample
from weka_hnb.plugin import install
from weka_hnb.weka import jars

needs_xvfb = pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")


def explore(home, drivers, data, *classifiers):
    """What the Explorer showed for each classifier."""
    agent = f"-javaagent:{drivers}={','.join([str(data.parent), *classifiers])}"
    subprocess.run(
        ["xvfb-run", "-a", "-s", "-screen 0 1280x1024x24", *command_line("explorer", data)],
        env={**os.environ, **settings(home, WEKA_HNB_JAVA_OPTIONS=f"{QUICK_JAVA} {agent}")},
        cwd=data.parent,
        timeout=600,
        check=True,
    )
    assert data.with_name("graph.png").exists()
    outputs = (data.with_name(f"{re.split('[.:]', name)[1]}.txt") for name in classifiers)
    return [output.read_text(encoding="utf-8") for output in outputs]


def summary(output):
    return re.search(r"Correctly Classified.*?Root mean squared error +[\d.]+", output, re.S)[0]


@pytest.mark.slow
@pytest.mark.stock_weka
@needs_xvfb
def test_a_user_chooses_the_installed_classifiers_and_reads_the_results(home, drivers, tmp_path):
    data = write_sample(tmp_path / "mes données.arff", gaps=True)
    shutil.copy(EXAMPLE, tmp_path)
    edited = ("bayes.PyScorecard:-1:0", "bayes.PyLearner:nb:weighted_nb.WeightedNB")
    hnb, card, own = explore(home, drivers, data, "bayes.PyHNB", *edited)
    lines = ("PyHNB", "PyScorecard -pairs 0", "PyLearner -L weighted_nb.WeightedNB")
    for shown, line in zip((hnb, card, own), lines, strict=True):
        printed = weka(home, "weka.Run", *line.split(), "-t", data, "-v", cwd=tmp_path).stdout
        name, _, flag = line.partition(" ")
        assert re.search(rf"Scheme: .*{name} .*{flag}", shown)
        assert summary(shown) == summary(printed)
    assert "strongest hidden parents" in hnb
    ranked = data.with_name("PyAttributeEval.txt").read_text(encoding="utf-8")
    assert re.search(r"Ranked attributes:\n +1 +\d a", ranked)
    assert re.search(r"\n  missing +\d+ +[+-]", card)


@pytest.mark.slow
@pytest.mark.stock_weka
@needs_xvfb
def test_with_nothing_installed_it_has_ours_and_the_papers_classifiers(drivers, tmp_path):
    data = write_sample(tmp_path / "rows.arff")
    classifiers = ("bayes.PyHNB", "bayes.HNB", "trees.NBTree")
    for output in explore(tmp_path / "home", drivers, data, *classifiers):
        assert float(summary(output).split()[4]) > 50  # of three classes


@pytest.mark.slow
@pytest.mark.stock_weka
def test_its_jars_hold_the_chi_squared_evaluator(tmp_path):
    data = write_sample(tmp_path / "rows.arff")
    evaluator = "weka.attributeSelection.ChiSquaredAttributeEval"
    done = weka(tmp_path, evaluator, "-i", data, jars=install.explorer_jars())
    assert "Ranked attributes" in done.stdout


def test_jars_that_cannot_be_had_cost_only_a_note(tmp_path, monkeypatch, caplog):
    def unreachable(jar):
        raise jars.JarMissing(f"{jar.name} could not be fetched")

    monkeypatch.setenv("WEKA_HNB_CACHE", str(tmp_path))
    monkeypatch.setattr(jars.PinnedJar, "find", unreachable)
    with caplog.at_level("INFO", "weka_hnb"):
        assert [jar.name for jar in install.explorer_jars()] == ["weka_hnb.jar"]
    assert "may lack NBTree" in caplog.text


def test_a_missing_file_is_refused(tmp_path):
    assert "does not exist" in refusal("explorer", tmp_path / "absent.arff")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_missing_display_is_refused():
    assert "DISPLAY is not set" in refusal("explorer", env={"DISPLAY": ""})
