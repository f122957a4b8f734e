"""The researcher's pages are run as a reader would run them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.test_tutorial import assert_commands_print_what_is_shown, assert_python_examples_hold

DOCS = Path(__file__).parents[2] / "docs"

pytestmark = pytest.mark.slow


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def commands(page):
    return "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_reports_page_prints_what_it_shows():
    assert_commands_print_what_is_shown("reports.md")
    assert_python_examples_hold("reports.md")
    assert Path("paper/plots/bias-variance.pdf").is_file()
    assert r"\label{tab:auc-by-data-set}" in Path("main/tables.tex").read_text(encoding="utf-8")
    if pdflatex := shutil.which("pdflatex"):
        command = [pdflatex, "-interaction=batchmode", "-halt-on-error", "tables.tex"]
        subprocess.run(command, cwd="paper", check=True, capture_output=True)
