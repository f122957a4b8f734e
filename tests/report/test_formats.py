import re
import subprocess
from collections import defaultdict
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from tests.programs import chromium, program
from tests.report.studies import (
    AWKWARD_NAMES,
    dataset,
    opened,
    protocol,
    study,
    with_cells,
)
from weka_hnb.papers.presets import RANKING

REASON = r"ValueError: </table><script>document.write('ran')</script> costs $5 & 100% of \x"
FIGURE = re.compile(r"\d+\.\d\d+|\d+/\d+/\d+")


class Page(HTMLParser):
    """The text of each element of a few kinds, and every attribute that could fetch something."""

    def __init__(self, markup):
        super().__init__()
        self.texts, self.tags, self.links, self._open = defaultdict(list), set(), [], []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]
        if tag in ("th", "td", "text", "table"):
            self._open.append(tag)
            self.texts[tag].append("")

    def handle_endtag(self, tag):
        if tag in self._open:
            self._open.remove(tag)
            self.handle_data(" " if tag in ("th", "td") else "", only="table")

    def handle_data(self, data, only=None):
        for tag in self._open:
            if only in (None, tag):
                self.texts[tag][-1] += data


@pytest.fixture(scope="module")
def awkward():
    datasets = [*AWKWARD_NAMES, dataset("zoo", catalogue_name="zoo")]
    result = study(datasets, [*AWKWARD_NAMES[:6], "hnb"], paper="ranking")
    return opened(with_cells(result, {("50%", "$x$"): ()}, {("50%", "$x$"): REASON}))


@pytest.fixture(scope="module")
def awkward_page(awkward):
    return awkward.to_html()


def from_markdown(comparison):
    return Page(MarkdownIt().enable(["table", "strikethrough"]).render(comparison.to_markdown()))


def compiled(comparison, folder):
    """pdfLaTeX's log, and the text of its pages."""
    (folder / "tables.tex").write_text(comparison.to_latex(), encoding="utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "tables.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout
    command = [program("pdftotext"), "-layout", "tables.pdf", "-"]
    return done.stdout, subprocess.check_output(command, cwd=folder, encoding="utf-8")


def test_every_format_has_the_same_figures(monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    datasets = [dataset(name, catalogue_name=name) for name in ("zoo", "vote", "iris")]
    comparison = opened(study(datasets, ["nb", "hnb"], paper="ranking", full=True))
    grids = [block for block in str(comparison).split("\n\n") if "\n---" in block]
    tabulars = re.findall(r"\\toprule(.*?)\\bottomrule", comparison.to_latex(), re.DOTALL)
    expected = [FIGURE.findall(grid) for grid in grids]

    assert len(expected) == 16
    assert [FIGURE.findall(re.sub(r"\\phantom{.*?}", "", t)) for t in tabulars] == expected
    for page in (from_markdown(comparison), Page(comparison._repr_html_())):
        assert [FIGURE.findall(table) for table in page.texts["table"]] == expected


def test_a_page_states_the_protocol_once_and_latex_under_each_labelled_table(awkward):
    for text in (str(awkward.using(full=True)), awkward.to_markdown(), awkward._repr_html_()):
        assert " ".join(text.split()).count("2 x 10-fold stratified") == 1
    tables = awkward.to_latex().split(r"\begin{table}")[1:]
    labels = [re.search(r"\\label{(tab:[-a-z\d:]+)}", table)[1] for table in tables]
    assert all("Protocol: 2 x 10-fold stratified" in table for table in tables)
    assert len(set(labels)) == len(tables) > 10
    assert "tab:auc-by-data-set" in labels


@pytest.mark.parametrize("width", [20, 60, 80])
def test_a_narrow_terminal_loses_no_figure(monkeypatch, width):
    datasets = [dataset(name, catalogue_name=name) for name in ("zoo", "vote", "iris")]
    comparison = opened(study(datasets, RANKING.learners, paper="ranking", full=True))
    monkeypatch.setenv("COLUMNS", "1000")
    whole = str(comparison)
    monkeypatch.setenv("COLUMNS", str(width))
    narrow = str(comparison)

    score = re.compile(r"\d+\.\d\d ± +\d+\.\d\d(?: [WL])?")
    assert sorted(score.findall(narrow)) == sorted(score.findall(whole))
    assert sorted(FIGURE.findall(narrow)) == sorted(FIGURE.findall(whole))
    assert max(map(cell_len, narrow.splitlines())) <= max(width, 64)


def test_terminal_shows_names_as_they_are_and_spells_out_control_characters():
    text = str(opened(study([*AWKWARD_NAMES, "a\x1b[2J\nb"], ["a"])))
    grid = text[text.index("data set  ") :].splitlines()[2 : len(AWKWARD_NAMES) + 3]
    assert [line.split("  ")[0] for line in grid] == [*AWKWARD_NAMES, r"a\x1b[2J\nb"]
    assert len(set(map(cell_len, grid))) == 1


def test_markdown_keeps_names_as_text(awkward):
    page = from_markdown(awkward)
    assert {*AWKWARD_NAMES, REASON} <= set(page.texts["td"])
    assert not page.tags & {"c", "script", "a", "code", "s"}


def test_latex_compiles_and_keeps_names_as_text(awkward, tmp_path):
    log, text = compiled(awkward, tmp_path)
    assert "Overfull" not in log
    for name in ("a_b & <c>", "50%", "=1+1", "a|b", "[red]", "$x$", "naïve [U+65E5][U+672C]"):
        assert name in text


@pytest.mark.slow
def test_latex_fits_a_large_study_on_its_pages(tmp_path):
    datasets = [dataset(name, catalogue_name=name) for name in RANKING.datasets]
    datasets += [f"set-{number}" for number in range(80)]
    learners = [*RANKING.learners, *(f"mine-{number}" for number in range(8))]
    result = study(datasets, learners, protocol(runs=1), paper="ranking")
    failed = {cell: () for cell in result.cells if cell[1] == "mine-0"}
    result = with_cells(result, failed, dict.fromkeys(failed, "a long story " * 200))
    log, text = compiled(opened(result), tmp_path)
    assert "Overfull" not in log
    assert "too large" not in log
    assert "set-79" in text


def test_page_is_self_contained(awkward_page):
    page = Page(awkward_page)
    assert "svg" in page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert not re.search(r"url\((?!#)|@import", awkward_page)


def test_chromium_shows_names_as_text(awkward_page, tmp_path):
    (tmp_path / "report.html").write_text(awkward_page, encoding="utf-8")
    page = Page(chromium(tmp_path / "report.html", "dump-dom"))

    assert set(AWKWARD_NAMES) <= set(page.texts["th"])
    assert set(AWKWARD_NAMES[:6]) <= set(page.texts["text"])
    assert REASON in page.texts["td"]
    assert not page.tags & {"c", "script"}
