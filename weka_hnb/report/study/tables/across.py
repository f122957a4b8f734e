"""The tests across data sets: Friedman's, and Wilcoxon's on each pair of learners."""

from weka_hnb.evaluation.significance import LEVEL
from weka_hnb.report.document import LOSS_MARK, WIN_MARK, Entry, Grid, Heading
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.scores import AcrossDatasets
from weka_hnb.report.study.tables.cells import LEARNER, MARKS, absent, label_key
from weka_hnb.report.study.tables.study import coverage

_ENOUGH_DATASETS = 10
_SMALLEST_P = 0.0001


def _p_value(p: float) -> str:
    return f"<{_SMALLEST_P}" if p < _SMALLEST_P else f"{p:.4f}"


def friedman_finding(across: AcrossDatasets) -> str:
    ranking = across.ranking
    p = f"p < {_SMALLEST_P}" if ranking.p < _SMALLEST_P else f"p = {ranking.p:.4f}"
    finding = "the learners differ" if ranking.p <= LEVEL else "no significant difference"
    return (
        f"Friedman's test: {finding} (chi-squared = {ranking.statistic:.2f}, "
        f"df = {len(across.learners) - 1}, {p})."
    )


def rank_table(analysis: Analysis, across: AcrossDatasets) -> Grid:
    ranks = across.ranking.mean_ranks
    order = sorted(range(len(ranks)), key=lambda at: ranks[at])
    labels = [analysis.labels[learner] for learner in across.learners]

    def cell(row: int, column: int) -> Entry:
        if row == column:
            return absent("-")
        p, outcome = across.pairs[row, column]
        return Entry(_p_value(p), mark=MARKS[outcome])

    notes = [
        f"Ranks over {coverage(analysis, across.learners, across.datasets)}; 1 is the best.",
        friedman_finding(across),
        f"Nemenyi's critical difference is {across.ranking.critical_difference:.2f}.",
        "The other columns hold p-values of Wilcoxon's signed-rank test with Holm's correction; "
        f"{WIN_MARK} and {LOSS_MARK} mark where the row wins or loses at {1 - LEVEL:.0%}.",
    ]
    if len(across.datasets) < _ENOUGH_DATASETS:
        notes.append(
            f"With fewer than {_ENOUGH_DATASETS} data sets these tests detect little, and "
            "Friedman's p-value is rough."
        )
    return Grid(
        title=f"Mean ranks on {analysis.scores().title}, and pairwise tests",
        columns=[LEARNER, Heading("mean rank"), *(Heading(labels[at]) for at in order)],
        rows=[
            [Entry(labels[row]), Entry(f"{ranks[row]:.2f}"), *(cell(row, at) for at in order)]
            for row in order
        ],
        notes=notes + label_key(analysis, across.learners),
    )
