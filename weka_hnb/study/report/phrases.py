"""Entries and phrases that several tables share."""

from collections.abc import Iterable, Sequence

from weka_hnb.evaluation.significance import Finding, WinTieLoss
from weka_hnb.render.document import LOSS_MARK, WIN_MARK, Entry, Heading
from weka_hnb.study.report.analysis import Analysis
from weka_hnb.study.report.scores import Scores

DATASET = Heading("data set", "name")
LEARNER = Heading("learner", "name")
MARKS = {Finding.WIN: WIN_MARK, Finding.LOSS: LOSS_MARK, Finding.TIE: "", None: ""}
_MOST_LISTED = 8


def absent(reason: str) -> Entry:
    return Entry(reason, style="absent")


def score_entry(scores: Scores, dataset: str, learner: str, spread: bool = True) -> Entry:
    """A cell's mean and deviation, or why it has none."""
    if not scores.has(dataset, learner):
        return absent(scores.why_not(dataset, learner))
    deviation = scores.deviation(dataset, learner)
    shown = "" if deviation is None else scores.format(deviation)
    return Entry(scores.format(scores.mean(dataset, learner)), shown if spread else None)


def tally_entry(tally: WinTieLoss, datasets: int) -> Entry:
    """Wins/ties/losses, which say so if they cover fewer than all ``datasets``."""
    tested = sum(tally)
    if not tested:
        return absent("not tested")
    return Entry("/".join(map(str, tally)) + (f" of {tested}" if tested < datasets else ""))


def signed(value: float, decimals: int) -> str:
    text = f"{value:+.{decimals}f}"
    return text if float(text) else text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def listed(items: Iterable[str], last: str = "and") -> str:
    names = list(items)
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 1 :] = [f"{len(names) - _MOST_LISTED + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def own_filters(described: str) -> str:
    """A learner's filters, without the remark on other learners that a study's "none" has."""
    return "none" if described.startswith("none") else described


def coverage(analysis: Analysis, learners: Sequence[str], datasets: Sequence[str]) -> str:
    """Which part of the study a summary rests on."""
    phrase = counted(len(datasets), "data set")
    if len(datasets) < len(analysis.datasets):
        phrase += f" of {len(analysis.datasets)}, those on which each of these learners has a score"
    if left_out := [analysis.labels[name] for name in analysis.learners if name not in learners]:
        phrase += f" (left out for want of any score: {', '.join(left_out)})"
    return phrase


def testable(analysis: Analysis) -> list[str]:
    """The data sets whose split allows a t-test over its folds."""
    return [name for name in analysis.datasets if analysis.scores().is_testable(name)]


def validity_note(analysis: Analysis) -> str:
    """Which test holds for the study's split. It follows a note that names the test."""
    valid = testable(analysis)
    others = [name for name in analysis.datasets if name not in valid]
    notes = []
    if valid:
        notes.append(
            "That test is valid for this split."
            if analysis.test == "corrected"
            else "The plain test finds too many differences here, since training folds overlap; "
            "the valid one is the corrected test."
        )
    if others:
        single = all(analysis.result.folds_wanted(name) == 1 for name in others)
        where = f"the split of {listed(others)}" if valid else "this split"
        why = "it has one test set" if single else "its folds are not interchangeable samples"
        if analysis.result.imported:
            where = listed(others) if valid else "a single data set"
            why = "each cell has one figure" if single else "the sizes of the folds are not given"
        notes.append(f"No t-test is valid for {where}, since {why}; so none is shown.")
    return " ".join(notes)
