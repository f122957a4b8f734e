"""The researcher's pages are run as a reader would run them."""

import doctest
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.commands import run
from tests.conftest import SHARED

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = "guides/experiments-section.md"
CATALOGUE_SETS = re.compile(r"(?<=experiment )[-a-z ]+?(?= +-l)")

pytestmark = pytest.mark.slow


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def commands(page):
    return "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_guide_takes_a_new_learner_to_its_tables():
    shutil.copy(DOCS / "examples/weighted_aode.py", ".")
    has_sets = (SHARED / "uci").is_dir()
    # Nothing is downloaded: the sets are read from a folder, or built-in ones take their place.
    data = rf"\g<0> --data-dir '{(SHARED / 'uci').as_posix()}'" if has_sets else "monks-1 monks-2"
    printed = [
        run(*shlex.split(CATALOGUE_SETS.sub(data, line))[1:]).stdout for line in commands(GUIDE)
    ]

    if has_sets:
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        shown = f"...{blocks(GUIDE, 'text')[0]}..."
        assert doctest.OutputChecker().check_output(shown, printed[0], flags), printed[0]
    assert re.search(r"WAODE +AODE +HNB +plain HNB +J48", printed[2])
    assert Path("paper/plots/bias-variance.pdf").is_file()
    latex = Path("paper/tables.tex").read_text(encoding="utf-8")
    labels = re.findall(r"`(tab:[-a-z]+)`", (DOCS / GUIDE).read_text(encoding="utf-8"))
    assert len(labels) == 4
    assert all(rf"\label{{{label}}}" in latex for label in labels)
    if pdflatex := shutil.which("pdflatex"):
        command = [pdflatex, "-interaction=batchmode", "-halt-on-error", "tables.tex"]
        subprocess.run(command, cwd="paper", check=True, capture_output=True)


def test_the_first_page_runs_and_its_first_study_fits_a_screen(capsys):
    plain, named = (shlex.split(line)[3:] for line in commands("researcher.md"))
    module, env = "weka_hnb.experiment", {"COLUMNS": 80}
    assert len(run(*plain, module=module, env=env).stdout.splitlines()) <= 50
    assert "J48" in run(*named, "--no-report", module=module).stdout
    exec(blocks("researcher.md", "python")[0], {})
    assert "is the best of 2" in capsys.readouterr().out
