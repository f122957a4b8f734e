"""The ranking paper's tables, its claim about accuracy, and the question that it left open."""

from collections.abc import Mapping

from weka_hnb.evaluation.significance import WinTieLoss
from weka_hnb.report.document import Entry, Grid, GridRow, Heading
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.scores import Scores
from weka_hnb.report.study.tables.cells import LEARNER, absent, label_key, tally_cell
from weka_hnb.report.study.tables.published import (
    DIFFERENCE_NOTE,
    Published,
    PublishedScores,
    compared,
    description_table,
    difference,
    paper_datasets,
)
from weka_hnb.study.papers import RANKING
from weka_hnb.study.result import DatasetSummary

# The paper's text gives boosted NB 9 wins and 5 losses against NB on accuracy.
_ACCURACY_CLAIM = {("BoostNB", "NB"): WinTieLoss(wins=9, ties=22, losses=5)}


def matched_learners(analysis: Analysis) -> dict[str, str]:
    """The study's learners that the paper has, each with its name there."""
    headings = dict(RANKING.learners)
    if "weka-nb" not in analysis.learners:
        headings = {"nb": headings["weka-nb"], **headings}  # the two agree on discretised data
    return {name: heading for name, heading in headings.items() if name in analysis.learners}


def paper_tables(analysis: Analysis) -> list[Grid]:
    groups = ("rows", "attributes with class", "classes", "missing values")
    tables = [description_table(analysis, RANKING, groups, _description)]
    if matched_learners(analysis):
        tables.append(_score_table(analysis))
    table3 = {
        (row["learner"], row["against"]): WinTieLoss(
            *(int(row[count]) for count in WinTieLoss._fields)
        )
        for row in RANKING.table(3)
    }
    tallies = [
        _tally_table(analysis, "The paper's Table 3", analysis.scores(RANKING.metric), table3),
        _tally_table(analysis, "The paper's claim", analysis.scores("accuracy"), _ACCURACY_CLAIM),
    ]
    return tables + [table for table in tallies if table.rows]


def _description(dataset: DatasetSummary, published: Mapping[str, str]) -> list[Entry]:
    missing = "Y" if dataset.missing_share else "N"
    return [
        *compared(dataset.rows, published["rows"]),
        *compared(dataset.attributes + 1, published["attributes_with_class"]),
        *compared(len(dataset.class_labels), published["classes"]),
        Entry(missing),
        Entry(published["missing"]),
        Entry("same" if missing == published["missing"] else "differs"),
    ]


def _score_table(analysis: Analysis) -> Grid:
    figures = {
        (row["dataset"], row["learner"]): Published(float(row["auc"]), float(row["sd"]))
        for row in RANKING.table(2)
    }
    published = PublishedScores(analysis, RANKING, matched_learners(analysis), figures, decimals=2)
    return published.table(
        "The paper's Table 2: auc_paper (%), mean ± standard deviation",
        ["The paper's folds are unknown, so exact agreement is out of reach."],
    )


def _tally_table(
    analysis: Analysis, source: str, scores: Scores, published: Mapping[tuple[str, str], WinTieLoss]
) -> Grid:
    names = {heading: learner for learner, heading in matched_learners(analysis).items()}
    datasets = [dataset.name for dataset, _ in paper_datasets(analysis, RANKING)]
    total = len(RANKING.datasets)

    def row(learner: str, against: str, theirs: WinTieLoss) -> GridRow:
        ours = scores.tally(names[learner], names[against], datasets)
        gap = absent("fewer sets")
        if sum(ours) == total:
            gap = Entry(
                "/".join(difference(a - b, 0).text for a, b in zip(ours, theirs, strict=True))
            )
        return [
            Entry(learner),
            Entry(against),
            tally_cell(ours, total),
            tally_cell(theirs, total),
            gap,
        ]

    return Grid(
        title=f"{source}: win/tie/loss on {scores.title}",
        columns=[LEARNER, Heading("against", "name"), *map(Heading, ("ours", "paper", "diff"))],
        rows=[row(*pair, tally) for pair, tally in published.items() if set(pair) <= set(names)],
        notes=[
            f"Counts of the paper's {total} data sets; ours use the {analysis.test_title}.",
            DIFFERENCE_NOTE,
        ],
    )


def probability_tables(analysis: Analysis) -> list[Grid]:
    """How good HNB's probabilities are, which the paper leaves open."""
    rivals = [learner for learner in analysis.learners if learner != "hnb"]
    if not rivals or "hnb" not in analysis.learners:
        return []
    metrics = [analysis.scores(metric) for metric in ("log_loss", "brier")]
    datasets = len(analysis.datasets)
    table = Grid(
        title="The paper's open question: win/tie/loss of HNB's probabilities",
        columns=[Heading("hnb against", "name"), *(Heading(scores.title) for scores in metrics)],
        rows=[
            [
                Entry(analysis.labels[rival]),
                *(tally_cell(scores.tally("hnb", rival), datasets) for scores in metrics),
            ]
            for rival in rivals
        ],
        notes=[
            f"A win is a data set on which HNB's loss is lower ({analysis.test_title}).",
            *label_key(analysis, rivals),
        ],
    )
    return [table]
