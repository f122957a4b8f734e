"""The guide to writing a learner, run as a reader would."""

import doctest
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from sklearn.datasets import load_iris

from tests.commands import run
from tests.plugin.wekas import settings, weka

DOCS = Path(__file__).parents[2] / "docs"
PAGE = DOCS / "own-learner.md"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE.read_text("utf-8"), re.M | re.S)


@pytest.fixture(autouse=True)
def beside_the_example(tmp_path, monkeypatch):
    shutil.copy(DOCS / "examples/weighted_nb.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("weighted_nb", None)


def test_the_python_is_the_examples_and_prints_what_it_shows():
    (shown,) = blocks("python")
    assert shown in Path("weighted_nb.py").read_text()
    outcome = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.slow
def test_the_commands_print_what_they_show():
    _, *steps = re.split(r"^\$ ", "".join(blocks("console")), flags=re.M)
    for command, shown in (step.split("\n", 1) for step in steps):
        program, *arguments = shlex.split(command)
        if program == "python":
            runpy.run_path(str(DOCS / "examples" / arguments[0]), run_name="__main__")
            continue
        if arguments[0] == "rank":
            Path("weighted_nb.py").unlink()
        printed = run(*arguments, env={"COLUMNS": 160}).stdout
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert not Path("weighted_nb.py").exists()


@pytest.mark.slow
def test_weka_trains_it_and_scores_without_it(tmp_path):
    X, y = load_iris(return_X_y=True)
    header = "".join(f"@attribute a{i} numeric\n" for i in range(4)) + "@attribute c {0,1,2}\n"
    rows = "".join(
        ",".join(map(str, [*row, label])) + "\n" for row, label in zip(X, y, strict=True)
    )
    Path("iris.arff").write_text(f"@relation iris\n{header}@data\n{rows}")
    home = tmp_path / "home"
    run("plugin", "install", env=settings(home))
    (command,) = map(shlex.split, blocks("sh"))
    trained = weka(home, *command[command.index("weka.Run") :]).stdout
    Path("weighted_nb.py").unlink()
    scored = weka(home, "weka.Run", "PyLearner", "-l", "weighted.model", "-T", "iris.arff").stdout
    right = [
        int(re.search(r"Correctly Classified Instances +(\d+)", t)[1]) for t in (trained, scored)
    ]
    assert right[0] == right[1] > 135
