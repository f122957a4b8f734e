"""The package as pip installs it, run from outside the checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.study.studies import read_csv

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    call(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin" / "python"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_runs_the_first_study(python, tmp_path, route):
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        call(python, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
        (source,) = tmp_path.glob("*.whl")
        with zipfile.ZipFile(source) as wheel:
            jars = [name for name in wheel.namelist() if name.endswith(".jar")]
        assert sorted(jars) == ["weka_hnb/bridge/bridge.jar", "weka_hnb/plugin/weka_hnb.jar"]
    call(python, "-m", "pip", "uninstall", "--yes", "weka_hnb", cwd=tmp_path)
    call(python, "-m", "pip", "install", source, cwd=tmp_path)
    call(python, "-m", "weka_hnb.experiment", cwd=tmp_path)
    assert len(read_csv(tmp_path / "study-results" / "results.csv")) == 7 * 6 * 100
    assert (tmp_path / "study-results" / "report.html").is_file()
    assert "3.9.7" in call(python.with_name("weka-hnb"), "doctor", cwd=tmp_path)
