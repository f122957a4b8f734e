"""The documents' examples are run as a reader would run them."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from tests.commands import run
from weka_hnb.bridge.classic import local_jar

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def assert_python_examples_hold(page):
    outcome = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(tmp_path):
    (setup,) = blocks("guides/tutorial.md", "python")
    exec(setup, {})
    # A setting that names no jar keeps `select` off the network.
    env = {"COLUMNS": 160, "WEKA_HNB_CLASSIC_JAR": local_jar() or tmp_path / "absent.jar"}
    for block in blocks("guides/tutorial.md", "console"):
        command, shown = block.split("\n", 1)
        printed = run(*shlex.split(command.removeprefix("$ weka-hnb ")), env=env).stdout
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert (tmp_path / "cancer.html").is_file()
    assert_python_examples_hold("guides/tutorial.md")


def test_the_readme_compares_a_users_classifier(capsys):
    example = blocks("../README.md", "python")[0]
    exec(example, {"__name__": "__main__"})
    assert len(example.splitlines()) <= 10
    assert "weka-aode" in capsys.readouterr().out
    assert "failed" not in Path("study/tables.md").read_text(encoding="utf-8")


def test_the_estimators_page_prints_what_it_shows():
    assert_python_examples_hold("reference/estimators.md")
