"""Cells and phrases that several tables share."""

from collections.abc import Iterable

from weka_hnb.evaluation.significance import Finding, WinTieLoss
from weka_hnb.report.document import LOSS_MARK, WIN_MARK, Entry, Heading
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.scores import Scores

DATASET = Heading("data set", "name")
LEARNER = Heading("learner", "name")
MARKS = {Finding.WIN: WIN_MARK, Finding.LOSS: LOSS_MARK, Finding.TIE: "", None: ""}


def absent(reason: str) -> Entry:
    return Entry(reason, style="absent")


def without_score(analysis: Analysis, dataset: str, learner: str) -> Entry:
    """Why a cell has no figure."""
    if analysis.result.is_complete(dataset, learner):
        return absent("undefined")
    if (dataset, learner) in analysis.result.skipped:
        return absent("not run")
    return absent("failed" if (dataset, learner) in analysis.result.failures else "incomplete")


def mean_and_deviation(scores: Scores, dataset: str, learner: str) -> Entry:
    deviation = scores.deviation(dataset, learner)
    spread = "" if deviation is None else scores.format(deviation)
    return Entry(scores.format(scores.mean(dataset, learner)), spread)


def tally_cell(tally: WinTieLoss, datasets: int) -> Entry:
    """Wins/ties/losses, which say so if they cover fewer than all ``datasets``."""
    tested = sum(tally)
    if not tested:
        return absent("not tested")
    return Entry("/".join(map(str, tally)) + (f" of {tested}" if tested < datasets else ""))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def capitalised(text: str) -> str:
    """``text`` as the start of a title. A metric's name as users type it stays as it is."""
    return text if "_" in text else text[0].upper() + text[1:]


def label_key(analysis: Analysis, learners: Iterable[str]) -> list[str]:
    """A note giving the full name of each of these learners whose label is shortened."""
    labels = analysis.labels
    key = "; ".join(f"{labels[name]} is {name}" for name in learners if labels[name] != name)
    return [f"In full: {key}."] if key else []
