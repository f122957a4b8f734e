"""The result of a comparison, as users hold it."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from weka_hnb.core.errors import one_of
from weka_hnb.evaluation.significance import WinTieLoss
from weka_hnb.render.document import Document
from weka_hnb.render.latex import to_latex
from weka_hnb.render.markdown import to_markdown
from weka_hnb.render.result import PathLike, Result
from weka_hnb.render.terminal import to_text
from weka_hnb.study.frame import in_order
from weka_hnb.study.report.folder import PAGE, REPORT, RESULTS, SELECTED, StudyFolder
from weka_hnb.study.report.outline import outline, warnings_of
from weka_hnb.study.report.results_files import csv_text, results_arff, results_table
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.selected import selected_table
from weka_hnb.study.result import Design


class Comparison(Result):
    """Learners compared on the same folds.

    Print it for the summary and the main table, or leave it as the last line of a notebook cell
    for all tables and plots. A learner that failed on a data set, or did not finish, has no score
    there, and enters no mean and no test.

    Attributes
    ----------
    metric, test, baseline : str
        The metric shown, the t-test that decides wins and losses on each data set, and the learner
        that the others are marked against. ``using`` changes them.
    failures : dict
        ``failures[dataset, learner]``: why that learner failed there.
    """

    def __init__(self, design: Design, folds: pl.DataFrame) -> None:
        self._scores = Scores(design, in_order(design, folds))
        self.metric, self.test = design.choices.metric, design.choices.test
        self.baseline, complete = self._scores.baseline, self._scores.complete
        self.failures = {at: why for at, why in design.failures.items() if at not in complete}
        self.warnings = list(warnings_of(self._scores))

    @property
    def results(self) -> list[dict[str, Any]]:
        """The rows of ``results.csv``, one for each finished fold; ready for a data frame."""
        figures = pl.col(pl.Float64).fill_null(math.nan)
        texts = pl.col(pl.String).fill_null("")
        return results_table(self._scores).with_columns(figures, texts).to_dicts()

    @property
    def means(self) -> dict[str, dict[str, float | None]]:
        """``means[learner][dataset]``: the metric's mean, or None where there is no score."""
        scores = self._scores
        return {
            learner: {dataset: scores.means.get((dataset, learner)) for dataset in scores.datasets}
            for learner in scores.summaries
        }

    @property
    def win_tie_loss(self) -> dict[str, dict[str, WinTieLoss]]:
        """``win_tie_loss[learner][against]``: a named tuple of ``wins``, ``ties``, ``losses``."""
        scores, learners = self._scores, self._scores.shown
        return {
            learner: {other: scores.tally(learner, other) for other in learners if other != learner}
            for learner in learners
        }

    def using(self, **choices: Any) -> "Comparison":
        """The same folds under other choices, which are the flags of ``weka-hnb report``.

        They are ``metric``, ``test``, ``baseline``, ``focus``, ``rope``, ``learners``, ``rename``
        and ``full``. ``learners`` picks and orders those in the tables, and ``rename`` maps them to
        the names to show there; ``results`` stays whole. With ``full``, printing gives every table.
        Nothing is fitted again.
        """
        design, folds = self._scores.design, self._scores.folds
        if isinstance(choices.get("learners"), str):
            choices["learners"] = [choices["learners"]]
        other = Comparison(replace(design, choices=design.choices.but(**choices)), folds)
        other._inputs, scores = self._inputs, other._scores
        for what in ("baseline", "focus"):
            if name := choices.get(what):  # the study's own is passed over where it was not picked
                one_of(scores.learners, scores.named(name, what), what)
        return other

    def to_markdown(self) -> str:
        """The text of ``tables.md``."""
        return to_markdown(self._document())

    def to_latex(self) -> str:
        """The text of ``tables.tex``: a whole document of booktabs tables."""
        return to_latex(self._document())

    def to_html(self) -> str:
        """The text of ``report.html``: one self-contained page, plots included."""
        from weka_hnb.render.webpage import to_page

        return to_page(self._document())

    def save(self, folder: PathLike, report: bool = True, *, force: bool = False) -> None:
        """Write the CSV files and, if ``report``, the page, tables, plots and ``results.arff``.

        Each file is replaced whole or not at all. What an earlier report left in the folder is
        removed if it no longer matches the results. If a file that no study made is in the way,
        or a report that was edited since, nothing is written unless ``force`` is given.
        """
        self._write(StudyFolder(Path(folder), self._inputs, force), report)

    def __str__(self) -> str:
        return to_text(outline(self._scores, self._scores.choices.full))

    def _document(self) -> Document:
        return outline(self._scores, full=True)

    def _write(self, folder: StudyFolder, report: bool) -> None:
        tables = {RESULTS: csv_text(results_table(self._scores))}
        if self._scores.folds["selected"].count():
            tables[SELECTED] = csv_text(selected_table(self._scores))
        folder.check([*tables, *(REPORT if report else ())])
        earlier = folder.path / RESULTS
        if earlier.is_file() and earlier.read_bytes() != tables[RESULTS].encode():
            folder.remove([SELECTED, *REPORT])
        for name, text in tables.items():
            folder.write(name, text)
        if report:
            files = self._report_files()
            folder.remove(set(REPORT) - files.keys())
            for name, content in files.items():
                folder.write(name, content)

    def _report_files(self) -> dict[str, str | bytes]:
        from weka_hnb.render.webpage import to_page

        document = self._document()
        plots = document.illustrate()
        files: dict[str, str | bytes] = {
            "tables.md": to_markdown(document),
            "tables.tex": to_latex(document),
            PAGE: to_page(document, plots),
        }
        if self._scores.complete and not self._scores.design.imported:
            files["results.arff"] = results_arff(self._scores)
        for plot in plots:
            files |= {f"plots/{plot.name}.svg": plot.svg, f"plots/{plot.name}.pdf": plot.pdf}
        return files
