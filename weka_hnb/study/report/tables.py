"""The tables that describe a study: its scores, learners and data."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from weka_hnb.papers.presets import PAPERS
from weka_hnb.render.document import LOSS_MARK, WIN_MARK, Entry, Grid, GridRow, Heading
from weka_hnb.study.report.analysis import Analysis
from weka_hnb.study.report.phrases import (
    DATASET,
    LEARNER,
    MARKS,
    absent,
    coverage,
    listed,
    own_filters,
    score_entry,
    tally_entry,
    testable,
    validity_note,
)
from weka_hnb.study.report.scores import Scores

_MOST_CHOICES = 4


def _headings(analysis: Analysis, learners: Sequence[str]) -> list[Heading]:
    return [Heading(analysis.labels[learner]) for learner in learners]


def _capitalised(scores: Scores) -> str:
    """The heading as the start of a title. A metric's name as users type it stays as it is."""
    heading = scores.heading
    return heading if "_" in heading else heading[0].upper() + heading[1:]


def score_table(analysis: Analysis, scores: Scores) -> Grid:
    learners, baseline = analysis.learners, analysis.baseline
    footer = _mean_rows(analysis, scores)
    if len(learners) > 1 and testable(analysis):
        tallies = [
            absent("baseline")
            if learner == baseline
            else tally_entry(scores.tally(learner, baseline), len(analysis.datasets))
            for learner in learners
        ]
        footer.append([Entry("win/tie/loss"), *tallies])

    def starred(entry: Entry, dataset: str, learner: str) -> Entry:
        has_failed = (dataset, learner) in analysis.failed_folds
        return replace(entry, text=f"*{entry.text}") if has_failed else entry

    def row(dataset: str) -> GridRow:
        marks = (MARKS[scores.outcome(dataset, learner, baseline)] for learner in learners)
        entries = (score_entry(scores, dataset, learner) for learner in learners)
        marked = [replace(entry, mark=mark) for entry, mark in zip(entries, marks, strict=True)]
        best = zip(_with_best(marked, scores.sign), learners, strict=True)
        return [Entry(dataset), *(starred(entry, dataset, learner) for entry, learner in best)]

    return Grid(
        title=f"{_capitalised(scores)} by data set",
        columns=[DATASET, *_headings(analysis, learners)],
        rows=[row(dataset) for dataset in analysis.datasets],
        footer=footer,
        notes=_score_notes(analysis, scores),
    )


def _with_best(entries: Sequence[Entry], sign: int) -> list[Entry]:
    """Pick out the best figure as printed, unless all are equal."""
    figures = {entry.text for entry in entries if entry.style != "absent"}
    if len(figures) < 2:
        return list(entries)
    best = max(figures, key=lambda figure: sign * float(figure))
    return [replace(entry, style="best") if entry.text == best else entry for entry in entries]


def _mean(scores: Scores, datasets: Sequence[str], learner: str) -> Entry:
    reasons = {scores.why_not(d, learner) for d in datasets if not scores.has(d, learner)}
    if not reasons:
        return Entry(scores.format(scores.mean_over(datasets, learner)), spread="")
    return absent(min(reasons) if reasons <= {"undefined", "not stored"} else "incomplete")


def _mean_rows(analysis: Analysis, scores: Scores) -> list[GridRow]:
    """The mean over all data sets and, if some cells have no score, over the sets that all have."""
    over = {"mean": analysis.datasets} if len(analysis.datasets) > 1 else {}
    if 0 < len(shared := scores.shared.datasets) < len(analysis.datasets):
        over[f"mean of {len(shared)} shared"] = shared
    return [
        [
            Entry(title),
            *_with_best([_mean(scores, sets, n) for n in analysis.learners], scores.sign),
        ]
        for title, sets in over.items()
    ]


def _score_notes(analysis: Analysis, scores: Scores) -> list[str]:
    counts = sorted({analysis.result.folds_wanted(dataset) for dataset in analysis.datasets})
    folds = f"{counts[0]} folds" if len(counts) == 1 else f"{counts[0]} to {counts[-1]} folds"
    if counts == [1] and analysis.result.imported:
        notes = ["Each figure is as it was given."]
    elif counts == [1]:
        notes = ["Each figure is from one test set."]
    elif scores.pooled:
        notes = [f"Pooled over {folds} ± the standard deviation between them."]
    else:
        notes = [f"Mean ± standard deviation over {folds}."]
    notes.append(scores.metric.note)
    if len(analysis.learners) > 1:
        if testable(analysis):
            notes.append(
                f"{WIN_MARK} and {LOSS_MARK} mark a significant win or loss against "
                f"{analysis.labels[analysis.baseline]} ({analysis.test_title})."
            )
        notes.append(validity_note(analysis))
    if undefined := scores.undefined_folds():
        where = ", ".join(f"{count} in {dataset}" for dataset, count in undefined.items())
        notes.append(
            f"Folds with no {scores.title}, as when they hold one class, are left out: {where}."
        )
    if analysis.result.paper and any(d in analysis.datasets for d, _ in analysis.result.skipped):
        notes.append("Cells not run are slow ones that the paper leaves out; -l runs them.")
    if analysis.incomplete:
        notes.append("Failed and incomplete cells enter no mean and no test.")
    if analysis.failed_folds:
        notes.append("* The learner failed on some folds, which score as the class prior does.")
    return [note for note in notes if note]


def curve_table(analysis: Analysis) -> Grid | None:
    scores, curves = analysis.scores(), analysis.curves
    sizes = sorted({size for curve in curves.values() for size in curve})
    if len(sizes) < 2:
        return None
    columns = [
        _with_best(
            [
                _mean(scores, analysis.datasets, curve[size])
                if size in curve
                else absent("not run")
                for curve in curves.values()
            ],
            scores.sign,
        )
        for size in sizes
    ]
    return Grid(
        title=f"{_capitalised(scores)} by share of the training rows",
        columns=[LEARNER, *(Heading(f"{100 * size:g}%") for size in sizes)],
        rows=[
            [Entry(analysis.labels[learner]), *(column[at] for column in columns)]
            for at, learner in enumerate(curves)
        ],
        notes=[
            f"Means over {coverage(analysis, analysis.learners, analysis.datasets)}. Every size "
            "has the same test rows. The other tables show the largest size."
        ],
    )


def tuning_table(analysis: Analysis) -> Grid | None:
    def spelt(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    rows = []
    for dataset, learner in analysis.cells:
        choices = Counter(
            ", ".join(f"{option}={spelt(value)}" for option, value in fold.notes["chosen"].items())
            for fold in analysis.result.folds(dataset, learner)
            if fold.notes.get("chosen")
        )
        if choices and learner in analysis.learners:
            parts = [f"{choice} ({count})" for choice, count in choices.most_common(_MOST_CHOICES)]
            parts += [f"{more} more"] if (more := len(choices) - len(parts)) else []
            rows.append([Entry(dataset), Entry(analysis.labels[learner]), Entry("; ".join(parts))])
    columns = [DATASET, LEARNER, Heading("chosen (in so many folds)", "prose")]
    note = "Each fold chose on its training rows alone."
    return Grid("What tuning chose", columns, rows, notes=[note]) if rows else None


def attributes_kept_table(analysis: Analysis, learners: Sequence[str]) -> Grid:
    def entry(dataset: str, learner: str) -> Entry:
        if not analysis.result.is_complete(dataset, learner):
            return absent(analysis.scores().why_not(dataset, learner))
        return Entry(f"{analysis.attributes_kept(dataset, learner):.1f}")

    return Grid(
        title="Attributes kept",
        columns=[DATASET, Heading("offered"), *_headings(analysis, learners)],
        rows=[
            [
                Entry(dataset.name),
                Entry(str(dataset.attributes - len(dataset.removed))),
                *(entry(dataset.name, learner) for learner in learners),
            ]
            for dataset in analysis.result.datasets
        ],
        notes=["Attributes are selected inside each training fold; this is the mean over folds."],
    )


def overview_table(analysis: Analysis) -> Grid | None:
    """Each learner's means and times on the data sets that all finished."""
    learners, datasets = analysis.finished
    if not datasets:
        return None
    hidden = {*analysis.lacking, *(name for paper in PAPERS.values() for name in paper.own_metrics)}
    metrics = [analysis.scores(name) for name in analysis.metrics if name not in hidden]
    means = [_with_best([_mean(s, datasets, name) for name in learners], s.sign) for s in metrics]
    errors = [Entry(f"{100 * analysis.calibration_error(name):.2f}") for name in learners]
    means.append(_with_best(errors, sign=-1))
    titles = [scores.heading if scores.metric.percent else scores.title for scores in metrics]
    losses = ", ".join(scores.title for scores in metrics if scores.metric.lower_is_better)
    return Grid(
        title="All metrics, and time",
        columns=[LEARNER, *map(Heading, [*titles, "ECE (%)", "fit (s)", "predict (s)"])],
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
            f"Lower is better for {losses} and ECE, the expected calibration error of the "
            "predicted class.",
        ],
    )


def error_parts_table(analysis: Analysis) -> Grid | None:
    datasets, parts = analysis.error_parts
    if not datasets:
        return None

    def row(title: str, chosen: slice) -> GridRow:
        means = (x for each in parts.values() for x in each[chosen].mean(axis=0))
        return [Entry(title), *(Entry(f"{100 * mean:z.2f}") for mean in means)]

    groups = [analysis.labels[learner] for learner in parts]
    return Grid(
        title="Bias and variance of the error (%)",
        columns=[DATASET, *(Heading(t, group=g) for g in groups for t in ("bias", "variance"))],
        rows=[row(dataset, slice(at, at + 1)) for at, dataset in enumerate(datasets)],
        footer=[row("mean", slice(None))] if datasets[1:] else [],
        notes=[
            f"Kohavi and Wolpert's decomposition, from each row's {analysis.result.protocol.runs} "
            "predictions. The two add up to the error, and the bias includes the noise. Training "
            "sets overlap, so the variance is less than between independent samples."
        ],
    )


def learner_table(analysis: Analysis) -> Grid | None:
    """The key to short names, with what else sets a learner apart."""
    rows = []
    for learner in analysis.learners:
        summary, label = analysis.summaries[learner], analysis.labels[learner]
        facts = [
            typed if (typed := summary.typed or learner) != label else None,
            summary.filters and f"filters: {own_filters(summary.filters)}",
            summary.origin and f"class: {summary.origin}",
        ]
        if any(facts):
            rows.append([Entry(label), Entry("; ".join(filter(None, facts)))])
    return Grid("Learners", [LEARNER, Heading("in full", "prose")], rows) if rows else None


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
            *([f"Left out of the predictors: {removed}."] if removed else []),
        ],
    )


def absent_classes_table(analysis: Analysis) -> Grid | None:
    rows = []
    for dataset, learner in analysis.cells:
        folds = analysis.result.folds(dataset, learner)
        if lacked := [labels for f in folds if (labels := f.notes.get("absent_classes"))]:
            classes = listed(dict.fromkeys(label for labels in lacked for label in labels))
            texts = (dataset, analysis.labels[learner], f"{len(lacked)}/{len(folds)}", classes)
            rows.append([Entry(text) for text in texts])
    columns = [DATASET, LEARNER, Heading("folds"), Heading("classes", "prose")]
    note = (
        "A learner that was not told of a class gives it probability 0, which raises its log loss."
    )
    return Grid("Classes absent from training", columns, rows, notes=[note]) if rows else None


def incomplete_table(analysis: Analysis) -> Grid | None:
    result = analysis.result
    rows = [
        [
            Entry(dataset),
            Entry(analysis.labels[learner]),
            Entry(f"{len(result.folds(dataset, learner))}/{result.folds_wanted(dataset)}"),
            Entry(" ".join(result.failures.get((dataset, learner), "not finished").split())),
        ]
        for dataset, learner in analysis.incomplete
    ]
    for (dataset, learner), reasons in analysis.failed_folds.items():
        done = (
            f"{len(result.folds(dataset, learner)) - len(reasons)}/{result.folds_wanted(dataset)}"
        )
        reason = f"the class prior stands in for the rest: {' '.join(reasons[0].split())}"
        rows.append(list(map(Entry, (dataset, analysis.labels[learner], done, reason))))
    columns = [DATASET, LEARNER, Heading("folds done"), Heading("reason", "prose")]
    return Grid("Failed and incomplete cells", columns, rows) if rows else None
