"""The tables that describe a study: its scores, learners and data."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from weka_hnb.render.document import LOSS_MARK, WIN_MARK, Entry, Grid, Heading, Row, grid
from weka_hnb.study.report import diagnostics
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import (
    DATASET,
    LEARNER,
    MARKS,
    absent,
    coverage,
    crossed_means,
    grouped,
    heading,
    labels,
    mean_entry,
    score_entry,
    tally_entry,
    title_by,
    validity_note,
    with_best,
)
from weka_hnb.study.result import TRAIN_SIZE, Pairing

_MOST_CHOICES = 4
_ECHOES = ("auc_paper", "zero_one_loss")  # metrics that add little beside AUC and accuracy


def noted(scores: Scores, column: str) -> dict[Pairing, list[str]]:
    """The column's values, for each learner in the report that has any on a data set."""
    each = scores.each(pl.col(column).drop_nulls())
    return {at: values for at, values in each.items() if values and at[1] in scores.shown}


def incomplete(scores: Scores) -> list[Pairing]:
    return [at for at in scores.design.keys if at[1] in scores.shown and at not in scores.complete]


def score_table(scores: Scores) -> Grid | None:
    learners, baseline, datasets = scores.learners, scores.baseline, list(scores.datasets)
    failed = noted(scores, "failed")
    is_tested = len(learners) > 1 and scores.testable

    def row(dataset: str) -> Iterator[Entry | str]:
        yield dataset
        entries = with_best([score_entry(scores, dataset, name) for name in learners], scores.sign)
        for entry, name in zip(entries, learners, strict=True):
            text = f"*{entry.text}" if (dataset, name) in failed else entry.text
            yield replace(entry, text=text, mark=MARKS[scores.outcome(dataset, name, baseline)])

    footer: list[Row] = []
    if len(datasets) > 1 and scores.shared:
        means = with_best([mean_entry(scores, scores.shared, n) for n in learners], scores.sign)
        title = "mean" if scores.shared == datasets else f"mean of {len(scores.shared)} shared"
        footer.append([title, *means])
    if is_tested:
        tallies = {n: tally_entry(scores.tally(n, baseline), len(datasets)) for n in learners}
        footer.append(["win/tie/loss", *(tallies | {baseline: absent("baseline")}).values()])
    undefined = {d: np.isnan(v).sum() for (d, _), v in scores.values.items() if np.isnan(v).any()}
    return grid(
        title_by(scores, "data set"),
        [DATASET, *labels(scores, learners)],
        map(row, datasets),
        not scores.design.imported
        and f"{'Pooled over' if scores.pooled else 'Mean of'} the folds ± standard deviation.",
        scores.metric.note,
        is_tested
        and f"{WIN_MARK} and {LOSS_MARK} mark a significant win or loss against "
        f"{scores.labels[baseline]} ({scores.test_title}).",
        validity_note(scores),
        undefined
        and f"Folds with no {scores.metric.title}, as when they hold one class, are left out: "
        + ", ".join(f"{count} in {dataset}" for dataset, count in undefined.items())
        + ".",
        failed and "* The learner failed on some folds, which score as the class prior does.",
        footer=footer,
    )


def step_table(scores: Scores, option: str) -> Grid | None:
    """A row for each learning curve, or for each sweep of that option."""
    families = scores.curves(option)
    values = sorted({value for steps in families.values() for value in steps})
    what, headings = option, {value: f"{value:g}" for value in values}
    note = (
        "The other tables show the last step. The best step here flatters: the test folds chose it."
    )
    if option == TRAIN_SIZE:
        what = "share of the training rows"
        headings = {value: f"{100 * value:g}%" for value in values}
        note = "Every size has the same test rows. The other tables show the largest size."
    return crossed_means(scores, title_by(scores, what), LEARNER, families, headings, note)


def tuning_table(scores: Scores) -> Grid | None:
    rows = []
    for (dataset, learner), chosen in noted(scores, "chosen").items():
        parts = [
            ", ".join(f"{key}={value}" for key, value in json.loads(choice).items()) + f" ({count})"
            for choice, count in Counter(chosen).most_common(_MOST_CHOICES)
        ]
        rows.append([dataset, scores.labels[learner], "; ".join(parts)])
    headings = [DATASET, LEARNER, Heading("chosen most often (in so many folds)", "prose")]
    return grid("What tuning chose", headings, rows, "Each fold chose on its training rows alone.")


def overview_table(scores: Scores) -> Grid | None:
    """Each learner's means and times on the data sets that all finished."""
    if not (seconds := diagnostics.seconds(scores)):
        return None
    hidden = {*scores.lacking, *_ECHOES}
    metrics = [scores.on(name) for name in scores.metrics if name not in hidden]
    means = [with_best([mean_entry(s, scores.shared, n) for n in seconds], s.sign) for s in metrics]
    errors = [
        Entry(f"{100 * np.abs(bins[:, 1] - bins[:, 2]).sum(axis=1).mean():.2f}")
        for bins in diagnostics.calibration(scores).values()
    ]
    times = [[f"{each[at]:.3f}" for each in seconds.values()] for at in (0, 1)]
    titles = [heading(each) if each.metric.percent else each.metric.title for each in metrics]
    return grid(
        "All metrics, and time",
        [LEARNER, *titles, "ECE (%)", "fit (s)", "predict (s)"],
        zip(labels(scores, seconds), *means, with_best(errors, sign=-1), *times, strict=True),
        f"Mean scores and total times over {coverage(scores)}. ECE is the expected calibration "
        "error of the predicted class.",
    )


def error_parts_table(scores: Scores) -> Grid | None:
    if not (parts := diagnostics.bias_and_variance(scores)):
        return None
    table = 100 * np.hstack(list(parts.values()))

    def row(title: str, figures: list[float]) -> Row:
        return [title, *(f"{figure:z.2f}" for figure in figures)]

    footer = [row("mean", table.mean(axis=0))] if len(table) > 1 else []
    is_compared = len(parts) > 1 and scores.baseline in parts
    if is_compared:
        tallies: list[Entry | str] = ["win/tie/loss"]
        for learner, own in parts.items():
            for signs in np.sign(parts[scores.baseline].round(4) - own.round(4)).T.tolist():
                tally = "/".join(str(signs.count(sign)) for sign in (1, 0, -1))
                tallies.append(absent("baseline") if learner == scores.baseline else tally)
        footer.append(tallies)
    return grid(
        "Bias and variance of the error (%)",
        [DATASET, *grouped(labels(scores, parts), "bias", "variance")],
        map(row, scores.shared, table),
        f"Kohavi and Wolpert's decomposition, from each row's {scores.design.protocol.runs} "
        "predictions. The two add up to the error, and the bias includes the noise. Training "
        "sets overlap, so the variance is less than between independent samples.",
        is_compared
        and f"A win is a data set with a lower figure than {scores.labels[scores.baseline]}'s, by "
        "any amount shown; no test is made.",
        footer=footer,
    )


def learner_table(scores: Scores) -> Grid | None:
    """The key to short names, with what else sets a learner apart."""
    rows = []
    for learner in scores.learners:
        summary, label = scores.summaries[learner], scores.labels[learner]
        facts = [
            typed if (typed := summary.typed or learner) != label else None,
            summary.filters and f"filters: {summary.filters}",
            summary.origin and f"class: {summary.origin}",
        ]
        if any(facts):
            rows.append([label, "; ".join(filter(None, facts))])
    return grid("Learners", [LEARNER, Heading("in full", "prose")], rows)


def dataset_table(scores: Scores) -> Grid | None:
    datasets = () if scores.design.imported else scores.design.datasets
    titles = ("classes", "rows", "attributes", "missing (%)", "majority (%)")
    removed = "; ".join(f"{', '.join(d.removed)} from {d.name}" for d in datasets if d.removed)
    rows = [
        [
            dataset.name,
            dataset.class_name,
            *map(str, [len(dataset.class_labels), dataset.rows, dataset.attributes]),
            f"{100 * dataset.missing_share:.1f}",
            f"{100 * dataset.majority_share:.1f}",
        ]
        for dataset in datasets
    ]
    return grid(
        "Data sets as read",
        [DATASET, Heading("class", "name"), *titles],
        rows,
        "Attributes are counted without the class.",
        removed and f"Left out of the predictors: {removed}.",
    )


def failure_table(scores: Scores) -> Grid | None:
    done = scores.each(pl.col("failed").null_count())
    reasons = {at: scores.design.failures.get(at, "not finished") for at in incomplete(scores)}
    for at, failed in noted(scores, "failed").items():
        reasons.setdefault(at, f"the class prior stands in for the rest: {failed[0]}")
    rows = [
        [
            dataset,
            scores.labels[learner],
            f"{done.get((dataset, learner), 0)}/{scores.wanted(dataset)}",
            " ".join(reason.split()),
        ]
        for (dataset, learner), reason in reasons.items()
    ]
    headings: list[Heading | str] = [DATASET, LEARNER, "folds done", Heading("reason", "prose")]
    return grid("What failed or is incomplete", headings, rows)
