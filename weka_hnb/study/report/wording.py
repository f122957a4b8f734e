"""The entries and phrases that a report's tables share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from weka_hnb.evaluation.significance import Finding, WinTieLoss, datasets_needed
from weka_hnb.render.document import LOSS_MARK, WIN_MARK, Entry, Grid, Heading, grid
from weka_hnb.study.report.scores import Scores

DATASET = Heading("data set", "name")
LEARNER = Heading("learner", "name")
MARKS = {Finding.WIN: WIN_MARK, Finding.LOSS: LOSS_MARK, Finding.TIE: "", None: ""}
_MOST_LISTED = 8


def grouped(groups: Iterable[str], *titles: str) -> list[Heading]:
    return [Heading(title, group=group) for group in groups for title in titles]


def absent(reason: str) -> Entry:
    return Entry(reason, style="absent")


def with_best(entries: Sequence[Entry], sign: int) -> list[Entry]:
    """Pick out the best figure as printed, unless all are equal."""
    figures = {entry.text for entry in entries if entry.style != "absent"}
    best = max(figures, key=lambda figure: sign * float(figure)) if len(figures) > 1 else None
    return [replace(entry, style="best") if entry.text == best else entry for entry in entries]


def score_entry(scores: Scores, dataset: str, learner: str) -> Entry:
    """A mean and its deviation, or why there is none."""
    entry = mean_entry(scores, [dataset], learner)
    if entry.style == "absent" or (deviation := scores.deviation(dataset, learner)) is None:
        return entry
    return replace(entry, spread=scores.format(deviation))


def mean_entry(scores: Scores, datasets: Collection[str], learner: str) -> Entry:
    for dataset in datasets:
        if (dataset, learner) not in scores.means:
            return absent(scores.why_not(dataset, learner))
    return Entry(scores.format(scores.mean_over(datasets, learner)), spread="")


def crossed_means(
    scores: Scores,
    title: str,
    corner: Heading,
    rows: Mapping[str, Mapping[Any, str]],
    columns: Mapping[Any, str],
    note: str = "",
) -> Grid | None:
    """Each row names a learner for some of the ``columns``, which map to their headings."""

    def entry(learner: str | None) -> Entry:
        return mean_entry(scores, scores.datasets, learner) if learner else absent("not run")

    means = [
        with_best([entry(row.get(at)) for row in rows.values()], scores.sign) for at in columns
    ]
    over = f"Means over {counted(len(scores.datasets), 'data set')}."
    return grid(title, [corner, *columns.values()], zip(rows, *means, strict=True), over, note)


def tally_entry(tally: WinTieLoss, datasets: int) -> Entry:
    """Wins/ties/losses, which say so if they cover fewer than all ``datasets``."""
    if not (tested := sum(tally)):
        return absent("not tested")
    return Entry("/".join(map(str, tally)) + (f" of {tested}" if tested < datasets else ""))


def labels(scores: Scores, learners: Iterable[str]) -> list[str]:
    return [scores.labels[learner] for learner in learners]


def heading(scores: Scores) -> str:
    """The metric with its unit or direction, for an axis."""
    if scores.metric.percent:
        return f"{scores.metric.title} (%)"
    return f"{scores.metric.title} ({'lower' if scores.sign < 0 else 'higher'} is better)"


def title_by(scores: Scores, what: str) -> str:
    """A metric's name as users type it gets no capital."""
    text = heading(scores)
    return f"{text if '_' in text else text[0].upper() + text[1:]} by {what}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def listed(items: Iterable[str], last: str = "and") -> str:
    names = list(items)
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 1 :] = [f"{len(names) - _MOST_LISTED + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def coverage(scores: Scores) -> str:
    """Which part of the study a summary rests on."""
    if len(scores.shared) < len(scores.datasets):
        return f"the {len(scores.shared)} of {len(scores.datasets)} data sets that all finished"
    return counted(len(scores.shared), "data set")


def too_few(scores: Scores, learner: str | None = None) -> str:
    """Empty if there are enough data sets."""
    pairs = len(scores.pairs(learner))
    if len(scores.shared) >= datasets_needed(pairs):
        return ""
    return (
        f"Wilcoxon's test needs {datasets_needed(pairs)} data sets to judge "
        f"{counted(pairs, 'comparison')} across them, and there are {len(scores.shared)}."
    )


def validity_note(scores: Scores) -> str:
    """Where the study's t-test does not hold."""
    if others := [name for name in scores.datasets if name not in scores.testable]:
        return f"No t-test is valid on {listed(others)}, for want of interchangeable folds."
    if scores.choices.test == "plain":
        return "The plain test finds too many differences, since training folds overlap."
    return ""
