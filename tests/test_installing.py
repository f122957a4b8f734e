"""The package as pip installs it from git. ``.ci/smoke.py`` tries the wheel."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.study.studies import read_csv

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_an_installed_package_runs_the_first_study(tmp_path):
    call(sys.executable, "-m", "venv", "fresh", cwd=tmp_path)
    python = tmp_path / "fresh/bin/python"
    call(python, "-m", "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    jars = sorted(jar.name for jar in tmp_path.glob("fresh/lib/*/*/weka_hnb/**/*.jar"))
    assert jars == ["bridge.jar", "weka_hnb.jar"]
    call(python, "-m", "weka_hnb.experiment", cwd=tmp_path)
    assert len(read_csv(tmp_path / "study-results" / "results.csv")) == 7 * 6 * 100
    assert (tmp_path / "study-results" / "report.html").is_file()
    assert "3.9.7" in call(python.with_name("weka-hnb"), "doctor", cwd=tmp_path)
