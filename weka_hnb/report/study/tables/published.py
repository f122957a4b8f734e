"""Setting our figures beside a paper's: what both papers' tables are made from."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from weka_hnb.report.document import Entry, Grid, GridRow, Heading
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.tables.cells import DATASET, absent, mean_and_deviation, without_score
from weka_hnb.study.papers import Paper
from weka_hnb.study.result import DatasetSummary

DIFFERENCE_NOTE = "Each difference is ours minus the paper's."


class Published(NamedTuple):
    """A score in percent, as the paper prints it."""

    value: float
    deviation: float | None = None


def paper_datasets(analysis: Analysis, paper: Paper) -> list[tuple[DatasetSummary, str]]:
    """The study's data sets that are the paper's own, each with its name there."""
    known = set(paper.datasets)
    return [
        (dataset, dataset.catalogue_name)
        for dataset in analysis.result.datasets
        if dataset.catalogue_name in known
    ]


def beside(group: str) -> list[Heading]:
    return [Heading(title, group=group) for title in ("ours", "paper", "diff")]


def difference(value: float, decimals: int) -> Entry:
    text = f"{value:+.{decimals}f}"
    return Entry(text if float(text) else text[1:])


def compared(ours: float, theirs: str, decimals: int = 0) -> list[Entry]:
    """Our figure, the paper's and the difference."""
    return [
        Entry(f"{ours:.{decimals}f}"),
        Entry(f"{float(theirs):.{decimals}f}"),
        difference(round(ours, decimals) - float(theirs), decimals),
    ]


def description_table(
    analysis: Analysis,
    paper: Paper,
    groups: Sequence[str],
    cells: Callable[[DatasetSummary, Mapping[str, str]], list[Entry]],
) -> Grid:
    """A paper's Table 1. ``cells`` sets one data set beside its published row."""
    published = {row["dataset"]: row for row in paper.table(1)}
    return Grid(
        title="The paper's Table 1: data sets",
        columns=[DATASET, *(column for group in groups for column in beside(group))],
        rows=[
            [Entry(dataset.name), *cells(dataset, published[name])]
            for dataset, name in paper_datasets(analysis, paper)
        ],
        notes=[DIFFERENCE_NOTE],
    )


class PublishedScores:
    """One of a paper's tables of scores, narrowed to the study's data sets and learners."""

    def __init__(
        self,
        analysis: Analysis,
        paper: Paper,
        headings: Mapping[str, str],
        figures: Mapping[tuple[str, str], Published],
        decimals: int,
    ) -> None:
        """``headings`` maps our learners to the paper's columns, which key ``figures``."""
        self._analysis = analysis
        self._scores = analysis.scores(paper.metric)
        self._headings = headings
        self._decimals = decimals
        datasets = paper_datasets(analysis, paper)
        self._datasets = [dataset.name for dataset, _ in datasets]
        self._figures = {
            (dataset.name, learner): figures[name, heading]
            for dataset, name in datasets
            for learner, heading in headings.items()
            if (name, heading) in figures
        }
        self._has_deviations = any(figure.deviation is not None for figure in figures.values())
        self.differences = {
            cell: 100 * self._scores.mean(*cell) - figure.value
            for cell, figure in self._figures.items()
            if self._scores.has(*cell)
        }

    def table(self, title: str, notes: Sequence[str]) -> Grid:
        columns = [DATASET]
        for learner, heading in self._headings.items():
            columns += beside(f"{heading} ({self._analysis.labels[learner]})")
        rows = [
            [Entry(dataset), *(c for name in self._headings for c in self._cells(dataset, name))]
            for dataset in self._datasets
        ]
        counts = "The last rows cover the data sets that have both figures."
        return Grid(title, columns, rows, self._footer(), [DIFFERENCE_NOTE, counts, *notes])

    def _cells(self, dataset: str, learner: str) -> list[Entry]:
        cell = (dataset, learner)
        if not self._scores.has(*cell):
            ours = without_score(self._analysis, *cell)
        elif self._has_deviations:
            ours = mean_and_deviation(self._scores, *cell)
        else:
            ours = Entry(self._scores.format(self._scores.mean(*cell)))
        if cell not in self._figures:
            return [ours, absent("none"), Entry()]
        value, deviation = self._figures[cell]
        spread = None if deviation is None else f"{deviation:.{self._decimals}f}"
        gap = difference(self.differences[cell], 2) if cell in self.differences else Entry()
        return [ours, Entry(f"{value:.{self._decimals}f}", spread), gap]

    def _footer(self) -> list[GridRow]:
        means, errors, counts = [Entry("mean")], [Entry("mean abs. error")], [Entry("data sets")]
        room = "" if self._has_deviations else None
        for learner in self._headings:
            gaps = {cell: gap for cell, gap in self.differences.items() if cell[1] == learner}
            counts += [Entry(), Entry(), Entry(str(len(gaps)))]
            if not gaps:
                means += [Entry()] * 3
                errors += [Entry()] * 3
                continue
            means += [
                Entry(self._scores.format(fmean(self._scores.mean(*cell) for cell in gaps)), room),
                Entry(f"{fmean(self._figures[cell].value for cell in gaps):.2f}", room),
                difference(fmean(gaps.values()), 2),
            ]
            errors += [Entry(), Entry(), Entry(f"{fmean(map(abs, gaps.values())):.2f}")]
        return [means, errors, counts]


def paper_remarks(analysis: Analysis, paper: Paper, matched: Sequence[str]) -> list[str]:
    """The source, and each way in which the study departs from it."""
    remarks = [f"Published figures are from {paper.citation}."]
    ours, theirs = analysis.result.protocol, paper.protocol
    if (ours.describe_folds(), ours.describe_filters()) != (
        theirs.describe_folds(),
        theirs.describe_filters(),
    ):
        remarks.append(
            "This study's protocol differs from the paper's, so the figures are not like for like. "
            f"The paper's is {theirs.describe_folds()}; filters: {theirs.describe_filters()}."
        )
    known = {dataset.name for dataset, _ in paper_datasets(analysis, paper)}
    if len(known) < len(paper.datasets):
        remarks.append(
            f"The study has {len(known)} of the paper's {len(paper.datasets)} data sets."
        )
    others = [name for name in analysis.datasets if name not in known]
    others += [analysis.labels[name] for name in analysis.learners if name not in matched]
    if others:
        remarks.append(f"No published figures apply to {', '.join(others)}.")
    return remarks
