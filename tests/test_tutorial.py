"""The documents' examples are run as a reader would run them."""

import doctest
import io
import json
import os
import re
import runpy
import shlex
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.loans import SCRIPT, invoke, warnings_of

DOCS = Path(__file__).parents[1] / "docs"
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def assert_python_examples_hold(page):
    """Returns the names that the examples define."""
    test = doctest.DocTestParser().get_doctest((DOCS / page).read_text("utf-8"), {}, page, page, 0)
    outcome = doctest.DocTestRunner().run(test, clear_globs=False)
    assert outcome.attempted
    assert not outcome.failed
    return SimpleNamespace(**test.globs)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def figures_printed(shown, printed):
    """What was printed in the place of each figure shown, if the words around them agree."""
    parts = (FIGURE.split(" ".join(part.split())) for part in shown.split("..."))
    pattern = ".*?".join(f"({FIGURE.pattern})".join(map(re.escape, words)) for words in parts)
    found = re.fullmatch(pattern, " ".join(printed.split()))
    assert found, f"shown:\n{shown}\nprinted:\n{printed}"
    return found.groups()


def with_figures(shown, figures):
    remaining = iter(figures)
    return FIGURE.sub(lambda _: next(remaining), shown)


@pytest.mark.slow
def test_the_analysts_pages_print_what_they_show(tmp_path):
    """RENEW_TUTORIAL=1 writes the printed figures into the page."""
    runpy.run_path(str(SCRIPT), run_name="__main__")
    for page in ("analyst.md", "card.md"):
        assert_commands_print_what_is_shown(page)
    assert all((tmp_path / name).is_file() for name in ("check.html", "ranked.xlsx"))
    assert_python_equals_the_commands(assert_python_examples_hold("analyst.md"))


@pytest.mark.slow
def test_the_readmes_commands_run(tmp_path):
    runpy.run_path(str(SCRIPT), run_name="__main__")
    pd.read_csv("past.csv").drop(columns="reminders_sent").to_csv("past.csv", index=False)
    assert_commands_print_what_is_shown("../README.md")
    for line in "".join(blocks("../README.md", "sh")).splitlines():
        if line.startswith("weka-hnb "):
            invoke(*shlex.split(line, comments=True)[1:])
    assert all((tmp_path / name).is_file() for name in ("top.hnb", "check.html", "model.pmml"))


def assert_commands_print_what_is_shown(name):
    page = DOCS / name
    for block in blocks(name, "console"):
        command, shown = block.split("\n", 1)
        done = invoke(*shlex.split(command.removeprefix("$ weka-hnb ")))
        figures = figures_printed(shown, "\n".join([*warnings_of(done), done.stdout]))
        if os.environ.get("RENEW_TUTORIAL"):
            renewed = f"{command}\n{with_figures(shown, figures)}"
            page.write_text(page.read_text("utf-8").replace(block, renewed), "utf-8")
        else:
            for now, then in zip(figures, FIGURE.findall(shown), strict=True):
                assert is_as_shown(now, then), f"{name} shows {then} for {now}:\n{done.stdout}"


def is_as_shown(printed, shown):
    """Whole numbers are equal. Another platform may round a fraction's last digit the other way."""
    now, then = (Decimal(figure.replace(",", "")) for figure in (printed, shown))
    last_place = then.as_tuple().exponent
    return abs(now - then) <= (Decimal(10) ** last_place if last_place else 0)


def assert_python_equals_the_commands(python):
    def command(line):
        name, *flags = line.split()
        return invoke(name, "loans.hnb", *flags)

    costs = "--cost-false-alarm 1 --cost-miss 4"
    printed = command(f"evaluate recent.csv --by purpose {costs} --json").stdout
    assert python.found.to_dict() == json.loads(printed)
    written = pd.read_csv(io.StringIO(command("rank new.csv --threshold 0.2 --reasons for").stdout))
    pd.testing.assert_frame_equal(python.ranked.fillna(""), written.fillna(""), check_dtype=False)
    assert f"{python.why}\n" == command("explain new.csv --where loan=L13077").stdout
    assert python.query == command("export --sql postgresql --table applications").stdout
    assert [f"warning: {each}" for each in python.drift] == warnings_of(
        command("evaluate faulty.csv")
    )


@pytest.mark.slow
def test_the_readme_compares_a_users_classifier(capsys):
    example = blocks("../README.md", "python")[0]
    exec(example, {"__name__": "__main__"})
    assert len(example.splitlines()) <= 10
    assert "weka-aode" in capsys.readouterr().out
    assert "failed" not in Path("study/tables.md").read_text(encoding="utf-8")


def test_the_estimators_page_prints_what_it_shows():
    assert_python_examples_hold("estimators.md")


def test_the_page_on_files_prints_what_it_shows():
    Path("orders.csv").write_text(blocks("files.md", "csv")[0], encoding="utf-8")
    _, shown = blocks("files.md", "console")[0].split("\n", 1)
    assert invoke("inspect", "orders.csv").stdout == shown
