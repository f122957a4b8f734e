"""The examples on the pages about studies run as a reader would run them."""

import shlex

import pytest

from tests.commands import run
from tests.test_tutorial import assert_python_examples_hold, blocks

pytestmark = pytest.mark.slow


def experiment(line, *more, **options):
    return run(*shlex.split(line)[3:], *more, module="weka_hnb.experiment", **options).stdout


def test_the_studies_page_runs_and_its_first_study_fits_a_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain, named, selecting = blocks("studies.md", "sh")
    assert len(experiment(plain, "--runs", 1, env={"COLUMNS": 80}).splitlines()) <= 50
    assert "J48" in experiment(named, "--no-report")
    assert "jmi" in experiment(selecting, "--no-report")
    assert (tmp_path / "study-results" / "selected.csv").is_file()
    assert_python_examples_hold("studies.md")


def test_the_papers_commands_run_on_one_of_their_sets(tmp_path, uci):
    for line in blocks("results/papers.md", "sh"):
        brief = ["vote", "--data-dir", uci, "--runs", 1, "--folds", 2, "--no-report"]
        assert "vote" in experiment(line, *brief, cwd=tmp_path)
