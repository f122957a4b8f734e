"""The result of a comparison, as users hold it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from weka_hnb.evaluation.significance import Finding, WinTieLoss
from weka_hnb.render.document import Document
from weka_hnb.render.terminal import to_text
from weka_hnb.study.report.analysis import Analysis, ReportChoices
from weka_hnb.study.report.folder import ARFF, LATEX, MARKDOWN, PAGE, REPORT, RESULTS, StudyFolder
from weka_hnb.study.report.outline import outline
from weka_hnb.study.report.results_files import result_rows, results_arff, results_csv
from weka_hnb.study.result import StudyResult

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration


class Comparison:
    """Learners compared on the same folds.

    Print it for the summary and the main table, or leave it as the last line of a notebook cell
    for all tables. A cell is one learner on one data set; one that failed or is unfinished enters
    no mean and no test.

    Parameters
    ----------
    result : StudyResult
        The study's folds.
    metric : str, optional
        One of the metrics in ``results``.
    test : {"corrected", "plain"}, optional
        The paired t-test that decides wins and losses on each data set.
    baseline : str, optional
        The learner that the others are marked against.

    Each of the last three defaults to what the study was run with.
    """

    # Formats and plots are imported on use, so that a study without a report never loads them.

    def __init__(
        self,
        result: StudyResult,
        metric: str | None = None,
        test: str | None = None,
        baseline: str | None = None,
    ) -> None:
        self._result = result
        self._choose(ReportChoices(metric, test, baseline))

    def _choose(self, choices: ReportChoices) -> None:
        self._choices, self._analysis = choices, Analysis(self._result, choices)

    @property
    def metric(self) -> str:
        return self._analysis.metric

    @property
    def test(self) -> str:
        return self._analysis.test

    @property
    def baseline(self) -> str:
        return self._analysis.baseline

    @property
    def results(self) -> list[dict[str, Any]]:
        """The rows of ``results.csv``, one for each finished fold; ready for a data frame."""
        return result_rows(self._result)

    @property
    def means(self) -> dict[str, dict[str, float | None]]:
        """``means[learner][dataset]``: the metric's mean, or None where the cell has no score."""
        scores = self._analysis.scores()
        return {
            learner: {
                dataset: scores.mean(dataset, learner) if scores.has(dataset, learner) else None
                for dataset in self._analysis.datasets
            }
            for learner in self._analysis.summaries
        }

    @property
    def win_tie_loss(self) -> dict[str, dict[str, WinTieLoss]]:
        """``win_tie_loss[learner][against]``: a named tuple of ``wins``, ``ties``, ``losses``."""
        scores, learners = self._analysis.scores(), self._analysis.learners
        return {
            learner: {other: scores.tally(learner, other) for other in learners if other != learner}
            for learner in learners
        }

    @property
    def beaten(self) -> list[str]:
        """The rivals that the headline says the best learner is significantly better than."""
        if self._analysis.focus is None:
            return []
        verdicts = self._analysis.against_the_rest(self._analysis.scores().shared.best_first[0])
        return [name for name, verdict in verdicts.items() if verdict.outcome is Finding.WIN]

    @property
    def failures(self) -> dict[tuple[str, str], str]:
        """``failures[dataset, learner]``: why that cell failed."""
        return dict(self._result.failures)

    def using(
        self,
        *,
        metric: str | None = None,
        test: str | None = None,
        baseline: str | None = None,
        focus: str | None = None,
        rope: float | None = None,
        learners: Sequence[str] | None = None,
        rename: Mapping[str, str] | None = None,
        full: bool | None = None,
    ) -> "Comparison":
        """The same folds under other choices, which are the flags of ``weka-hnb report``.

        ``learners`` picks and orders those in the tables, and ``rename`` maps them to the names to
        show there; ``results`` stays whole. With ``full``, printing gives every table. Nothing is
        fitted again.
        """
        given: dict[str, Any] = {
            "metric": metric,
            "test": test,
            "baseline": baseline,
            "focus": focus,
            "rope": rope,
            "learners": [learners] if isinstance(learners, str) else learners,
            "rename": rename,
            "full": full,
        }
        other = Comparison.__new__(Comparison)
        other._result = self._result
        other._choose(replace(self._choices, **{k: v for k, v in given.items() if v is not None}))
        return other

    def to_markdown(self) -> str:
        """The text of ``tables.md``."""
        from weka_hnb.render.markdown import to_markdown

        return to_markdown(self._document)

    def to_latex(self) -> str:
        """The text of ``tables.tex``: a whole document of booktabs tables."""
        from weka_hnb.render.latex import to_latex

        return to_latex(self._document)

    def to_html(self) -> str:
        """The text of ``report.html``: one self-contained page, plots included."""
        return self._page(self._illustrations())

    def save(self, folder: str | os.PathLike[str], report: bool = True) -> None:
        """Write ``results.csv`` and, if ``report``, the page, tables, plots and ``results.arff``.

        Each file is replaced whole or not at all. What an earlier report left in the folder is
        removed if it no longer matches the results. If a file that no study made is in the way,
        or one that was edited since, nothing is written and ``InputError`` is raised.
        """
        files = StudyFolder(Path(folder))
        files.check([RESULTS, *(REPORT if report else ())])
        results = results_csv(self._result).encode()
        if files.holds_other(RESULTS, results):
            files.remove(REPORT)
        files.write({RESULTS: results})
        if report:
            contents = self._report_files()
            files.remove(name for name in REPORT if name not in contents)
            files.write(contents)

    def __repr__(self) -> str:
        return to_text(self._document if self._analysis.full else outline(self._analysis, False))

    def _repr_html_(self) -> str:
        from weka_hnb.render.webpage import to_notebook

        return to_notebook(self._document)

    @cached_property
    def _document(self) -> Document:
        return outline(self._analysis)

    def _illustrations(self) -> list["Illustration"]:
        from weka_hnb.study.report.illustrations import illustrate

        return illustrate(self._analysis)

    def _page(self, illustrations: list["Illustration"]) -> str:
        from weka_hnb.render.webpage import to_page

        return to_page(self._document, illustrations)

    def _report_files(self) -> dict[str, bytes]:
        illustrations = self._illustrations()
        texts = {
            **({} if self._result.imported else {ARFF: results_arff(self._result)}),
            MARKDOWN: self.to_markdown(),
            LATEX: self.to_latex(),
            PAGE: self._page(illustrations),
            **{f"plots/{plot.name}.svg": plot.svg for plot in illustrations},
        }
        return {
            **{name: text.encode() for name, text in texts.items()},
            **{f"plots/{plot.name}.pdf": plot.pdf for plot in illustrations},
        }
