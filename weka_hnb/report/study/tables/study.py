"""The tables of any study, whichever paper it follows, if any."""

from collections.abc import Sequence
from dataclasses import replace

from weka_hnb.report.document import LOSS_MARK, WIN_MARK, Entry, Grid, GridRow, Heading
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.scores import Scores
from weka_hnb.report.study.tables.cells import (
    DATASET,
    LEARNER,
    MARKS,
    absent,
    capitalised,
    counted,
    label_key,
    mean_and_deviation,
    tally_cell,
    without_score,
)

_DEFINITIONS = {
    "auc": "AUC is Hand and Till's M.",
    "auc_paper": "The metric auc_paper is the variant of AUC that matches the ranking paper's "
    "figures; use it only to compare with them.",
}


def score_table(analysis: Analysis, scores: Scores) -> Grid:
    learners, baseline = analysis.learners, analysis.baseline
    footer = _mean_rows(analysis, scores)
    if len(learners) > 1:
        tallies = [
            absent("baseline")
            if learner == baseline
            else tally_cell(scores.tally(learner, baseline), len(analysis.datasets))
            for learner in learners
        ]
        footer.append([Entry("win/tie/loss"), *tallies])
    return Grid(
        title=f"{capitalised(scores.heading)} by data set",
        columns=[DATASET, *(Heading(analysis.labels[learner]) for learner in learners)],
        rows=[_score_row(analysis, scores, dataset) for dataset in analysis.datasets],
        footer=footer,
        notes=_score_notes(analysis, scores),
    )


def _score_row(analysis: Analysis, scores: Scores, dataset: str) -> GridRow:
    cells = [
        replace(
            mean_and_deviation(scores, dataset, learner),
            mark=MARKS[scores.outcome(dataset, learner, analysis.baseline)],
        )
        if scores.has(dataset, learner)
        else without_score(analysis, dataset, learner)
        for learner in analysis.learners
    ]
    return [Entry(dataset), *_with_best(cells, scores.sign)]


def _with_best(cells: Sequence[Entry], sign: int) -> list[Entry]:
    """Pick out the best figure as printed, unless all are equal."""
    figures = {cell.text for cell in cells if cell.style != "absent"}
    if len(figures) < 2:
        return list(cells)
    best = max(figures, key=lambda figure: sign * float(figure))
    return [replace(cell, style="best") if cell.text == best else cell for cell in cells]


def _mean_rows(analysis: Analysis, scores: Scores) -> list[GridRow]:
    """The mean over all data sets and, if some cells have no score, over the sets that all have."""

    def row(title: str, datasets: Sequence[str]) -> GridRow:
        cells = []
        for learner in analysis.learners:
            lacking = [dataset for dataset in datasets if not scores.has(dataset, learner)]
            if not lacking:
                cells.append(Entry(scores.format(scores.mean_over(datasets, learner)), spread=""))
            elif all(analysis.result.is_complete(dataset, learner) for dataset in lacking):
                cells.append(absent("undefined"))
            else:
                cells.append(absent("incomplete"))
        return [Entry(title), *_with_best(cells, scores.sign)]

    if len(analysis.datasets) == 1:
        return []
    rows = [row("mean", analysis.datasets)]
    shared = scores.shared_datasets(scores.scored_learners())
    if 0 < len(shared) < len(analysis.datasets):
        rows.append(row(f"mean of {len(shared)} shared", shared))
    return rows


def _score_notes(analysis: Analysis, scores: Scores) -> list[str]:
    folds = analysis.result.protocol.runs * analysis.result.protocol.folds
    notes = [
        f"Accuracy pooled over {folds} folds ± its standard deviation between them."
        if scores.pooled
        else f"Mean ± standard deviation over {folds} folds."
    ]
    if scores.metric in _DEFINITIONS:
        notes.append(_DEFINITIONS[scores.metric])
    if len(analysis.learners) > 1:
        notes.append(
            f"{WIN_MARK} and {LOSS_MARK} mark a significant win or loss against "
            f"{analysis.labels[analysis.baseline]} ({analysis.test_title})."
        )
    if undefined := scores.undefined_folds():
        where = ", ".join(f"{count} in {dataset}" for dataset, count in undefined.items())
        notes.append(f"Folds that hold one class have no {scores.title} and are left out: {where}.")
    if any(dataset in analysis.datasets for dataset, _ in analysis.result.skipped):
        notes.append("Cells not run are slow ones that the paper leaves out; -l runs them.")
    if analysis.incomplete:
        notes.append("Failed and incomplete cells enter no mean and no test.")
    return notes + label_key(analysis, analysis.learners)


def win_tie_loss_table(analysis: Analysis) -> Grid:
    scores, learners, datasets = analysis.scores(), analysis.learners, len(analysis.datasets)

    def cell(learner: str, against: str) -> Entry:
        if learner == against:
            return absent("-")
        return tally_cell(scores.tally(learner, against), datasets)

    return Grid(
        title=f"Win/tie/loss on {scores.title}, row against column",
        columns=[LEARNER, *(Heading(analysis.labels[learner]) for learner in learners)],
        rows=[
            [Entry(analysis.labels[learner]), *(cell(learner, against) for against in learners)]
            for learner in learners
        ],
        notes=[
            f"Counts of data sets, out of {datasets} unless stated ({analysis.test_title}).",
            *label_key(analysis, learners),
        ],
    )


def attributes_kept_table(analysis: Analysis, learners: Sequence[str]) -> Grid:
    def cell(dataset: str, learner: str) -> Entry:
        if not analysis.result.is_complete(dataset, learner):
            return without_score(analysis, dataset, learner)
        return Entry(f"{analysis.attributes_kept(dataset, learner):.1f}")

    return Grid(
        title="Attributes kept",
        columns=[
            DATASET,
            Heading("offered"),
            *(Heading(analysis.labels[name]) for name in learners),
        ],
        rows=[
            [
                Entry(dataset.name),
                Entry(str(dataset.attributes - len(dataset.removed))),
                *(cell(dataset.name, learner) for learner in learners),
            ]
            for dataset in analysis.result.datasets
        ],
        notes=[
            "Attributes are selected inside each training fold; this is the mean over folds.",
            *label_key(analysis, learners),
        ],
    )


def overview_table(analysis: Analysis) -> Grid:
    """Each learner's means and times on the data sets that all finished."""
    learners, datasets = analysis.finished
    metrics = [analysis.scores(metric) for metric in ("accuracy", "auc", "log_loss", "brier")]

    def mean(scores: Scores, learner: str) -> Entry:
        if all(scores.has(dataset, learner) for dataset in datasets):
            return Entry(scores.format(scores.mean_over(datasets, learner)))
        return absent("undefined")

    means = [_with_best([mean(s, name) for name in learners], s.sign) for s in metrics]
    errors = [Entry(f"{100 * analysis.calibration_error(name):.2f}") for name in learners]
    means.append(_with_best(errors, sign=-1))
    titles = [scores.title if scores.lower_is_better else scores.heading for scores in metrics]
    titles += ["ECE (%)", "fit (s)", "predict (s)"]
    return Grid(
        title="Quality of the probabilities, and time",
        columns=[LEARNER, *map(Heading, titles)],
        rows=[
            [
                Entry(analysis.labels[learner]),
                *(column[at] for column in means),
                Entry(f"{analysis.seconds(learner, 'fit_seconds'):.3f}"),
                Entry(f"{analysis.seconds(learner, 'predict_seconds'):.3f}"),
            ]
            for at, learner in enumerate(learners)
        ],
        notes=[
            f"Mean scores and total times over {coverage(analysis, learners, datasets)}.",
            "Lower is better for log loss, the Brier score and ECE, the expected calibration "
            "error of the predicted class.",
            *label_key(analysis, learners),
        ],
    )


def coverage(analysis: Analysis, learners: Sequence[str], datasets: Sequence[str]) -> str:
    """Which part of the study a summary rests on."""
    phrase = counted(len(datasets), "data set")
    if len(datasets) < len(analysis.datasets):
        phrase += f" of {len(analysis.datasets)}, those on which each of these learners has a score"
    if left_out := [analysis.labels[name] for name in analysis.learners if name not in learners]:
        phrase += f" (left out for want of any score: {', '.join(left_out)})"
    return phrase


def dataset_table(analysis: Analysis) -> Grid:
    datasets = analysis.result.datasets
    titles = ("classes", "rows", "attributes", "missing (%)", "majority (%)")
    removed = "; ".join(f"{', '.join(d.removed)} from {d.name}" for d in datasets if d.removed)
    return Grid(
        title="Data sets as read",
        columns=[DATASET, Heading("class", "name"), *map(Heading, titles)],
        rows=[
            [
                Entry(dataset.name),
                Entry(dataset.class_name),
                Entry(str(len(dataset.class_labels))),
                Entry(str(dataset.rows)),
                Entry(str(dataset.attributes)),
                Entry(f"{100 * dataset.missing_share:.1f}"),
                Entry(f"{100 * dataset.majority_share:.1f}"),
            ]
            for dataset in datasets
        ],
        notes=[
            "Attributes are counted without the class.",
            *([f"Removed as identifiers: {removed}."] if removed else []),
        ],
    )


def incomplete_table(analysis: Analysis) -> Grid:
    result = analysis.result
    wanted = result.protocol.runs * result.protocol.folds
    return Grid(
        title="Failed and incomplete cells",
        columns=[DATASET, LEARNER, Heading("folds done"), Heading("reason", "prose")],
        rows=[
            [
                Entry(dataset),
                Entry(analysis.labels[learner]),
                Entry(f"{len(result.folds(dataset, learner))}/{wanted}"),
                Entry(" ".join(result.failures.get((dataset, learner), "not finished").split())),
            ]
            for dataset, learner in analysis.incomplete
        ],
        notes=label_key(analysis, dict.fromkeys(learner for _, learner in analysis.incomplete)),
    )
