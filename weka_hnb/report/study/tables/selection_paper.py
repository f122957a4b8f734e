"""The feature-selection paper's tables."""

from collections.abc import Mapping

from weka_hnb.report.document import Entry, Grid
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.tables.published import (
    Published,
    PublishedScores,
    compared,
    description_table,
    paper_datasets,
)
from weka_hnb.study.papers import FEATURE_SELECTION
from weka_hnb.study.result import DatasetSummary

_CLOSE = 0.15
_SCORE_TABLES = {2: "accuracy (%) of four learners", 3: "accuracy (%) of naive Bayes by ranker"}


def matched_learners(analysis: Analysis) -> dict[str, str]:
    """The study's learners that the paper has, each with its name there."""
    headings = FEATURE_SELECTION.learners
    return {name: heading for name, heading in headings.items() if name in analysis.learners}


def paper_tables(analysis: Analysis) -> list[Grid]:
    groups = ("rows", "attributes", "missing (%)", "majority (%)")
    scores = (_score_table(analysis, number) for number in _SCORE_TABLES)
    return [
        description_table(analysis, FEATURE_SELECTION, groups, _description),
        *(table for table in scores if table),
    ]


def _description(dataset: DatasetSummary, published: Mapping[str, str]) -> list[Entry]:
    return [
        *compared(dataset.rows, published["rows"]),
        *compared(dataset.attributes, published["attributes"]),
        *compared(100 * dataset.missing_share, published["percent_missing"], decimals=1),
        *compared(100 * dataset.majority_share, published["majority_accuracy"], decimals=1),
    ]


def _score_table(analysis: Analysis, number: int) -> Grid | None:
    rows = {row.pop("dataset"): row for row in FEATURE_SELECTION.table(number)}
    columns = next(iter(rows.values()))
    # Table 3 calls naive Bayes without selection "full".
    renamed = {"NB": "full"} if "full" in columns else {}
    headings = {
        learner: renamed.get(heading, heading)
        for learner, heading in matched_learners(analysis).items()
        if renamed.get(heading, heading) in columns
    }
    if not headings:
        return None
    figures = {
        (dataset, heading): Published(float(figure))
        for dataset, row in rows.items()
        for heading, figure in row.items()
        if figure
    }
    published = PublishedScores(analysis, FEATURE_SELECTION, headings, figures, decimals=1)
    gaps = published.differences.values()
    notes = [
        "Accuracy is pooled over the folds.",
        f"Within {_CLOSE} of the paper: {sum(abs(gap) <= _CLOSE for gap in gaps)} of {len(gaps)}.",
    ]
    scores = analysis.scores(FEATURE_SELECTION.metric)
    filled = [
        f"{'ReliefF' if heading == 'RF' else heading} on {name}"
        for dataset, name in paper_datasets(analysis, FEATURE_SELECTION)
        for learner, heading in headings.items()
        if (name, heading) not in figures and scores.has(dataset.name, learner)
    ]
    if filled:
        notes.append(f"Ours fill in what the paper left out: {', '.join(filled)}.")
    return published.table(f"The paper's Table {number}: {_SCORE_TABLES[number]}", notes)
