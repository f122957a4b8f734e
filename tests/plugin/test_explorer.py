import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.commands import command_line, refusal
from tests.plugin.wekas import QUICK_JAVA, settings, weka, write_sample


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
@pytest.mark.parametrize("installed", [False, True])
def test_a_user_chooses_hnb_and_reads_the_result(installed, home, drivers, tmp_path):
    data = write_sample(tmp_path / "mes données.arff", gaps=True)
    agent = f"{QUICK_JAVA} -javaagent:{drivers}={tmp_path}"
    variables = settings(home if installed else tmp_path / "home", WEKA_HNB_JAVA_OPTIONS=agent)
    subprocess.run(
        ["xvfb-run", "-a", "-s", "-screen 0 1280x1024x24", *command_line("explorer", data)],
        env={**os.environ, **variables},
        timeout=600,
        check=True,
    )
    shown = (tmp_path / "output.txt").read_text(encoding="utf-8")
    printed = weka(home, "weka.Run", "weka.classifiers.bayes.PyHNB", "-t", data, "-v").stdout
    summary = re.search(r"Correctly Classified.*?Root mean squared error +[\d.]+", printed, re.S)
    assert summary[0] in shown
    assert "strongest hidden parents" in shown
    assert (tmp_path / "graph.png").exists()


def test_a_missing_file_is_refused(tmp_path):
    assert "does not exist" in refusal("explorer", tmp_path / "absent.arff")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_missing_display_is_refused():
    assert "DISPLAY is not set" in refusal("explorer", env={"DISPLAY": ""})
