"""The tables that test learners against each other: one against the rest, and every pair."""

from itertools import product

from weka_hnb.evaluation import significance
from weka_hnb.evaluation.significance import (
    FEWEST_DATASETS,
    LEVEL,
    PairedDifference,
    Posterior,
    Verdict,
)
from weka_hnb.render.document import LOSS_MARK, WIN_MARK, Entry, Grid, Heading, Row, grid
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import (
    DATASET,
    LEARNER,
    MARKS,
    absent,
    counted,
    coverage,
    labels,
    tally_entry,
    too_few,
    validity_note,
)

_SMALLEST_P = 0.0001
_INTERVAL = f"{1 - LEVEL:.0%} interval"
_MARKS = f"{WIN_MARK} and {LOSS_MARK}"
_CHANCES = "better/same/worse (%)"
_RIVAL = Heading("rival", "name")


def _p_entry(verdict: Verdict | None) -> Entry:
    if verdict is None:
        return absent("-")
    text = f"<{_SMALLEST_P}" if verdict.p < _SMALLEST_P else f"{verdict.p:.4f}"
    return Entry(text, mark=MARKS[verdict.outcome])


def _difference(scores: Scores, gain: float) -> str:
    return f"{scores.sign * scores.scale * gain:+z.{scores.decimals}f}"


def _interval(scores: Scores, difference: PairedDifference | None) -> Entry | str:
    if difference is None:
        return absent("none")
    low, high = (_difference(scores, end) for end in difference.interval()[:: scores.sign])
    return f"[{low}, {high}]"


def _percentages(posterior: Posterior) -> str:
    return "/".join(f"{100 * chance:.0f}" for chance in posterior)


def _key(scores: Scores, focus: str, test: str) -> str:
    label = scores.labels[focus]
    return (
        f"A difference is {label} minus its rival, and {_MARKS} mark where {label} wins or loses. "
        f"The Bayesian {test} gives the chances that it is better, practically the same (within "
        f"{scores.scale * scores.choices.rope:g}) or worse."
    )


def focus_table(scores: Scores, focus: str) -> Grid | None:
    """One learner against each rival, across the data sets."""
    if not can_rank(scores):
        return None
    verdicts, gains = scores.verdicts(focus), scores.gains

    def row(rival: str) -> Row:
        leads = gains[focus] - gains[rival]
        return [
            scores.labels[rival],
            _difference(scores, leads.mean()),
            _interval(scores, PairedDifference.of(gains[focus], gains[rival])),
            tally_entry(scores.tally(focus, rival), len(scores.datasets)),
            _p_entry(verdicts.get((focus, rival))),
            _percentages(significance.bayesian_signed_rank(leads, scores.choices.rope)),
        ]

    return grid(
        f"{scores.labels[focus]} against each rival, on {scores.metric.title}",
        [_RIVAL, "difference", _INTERVAL, "win/tie/loss", "p", _CHANCES],
        [row(name) for name in scores.scored if name != focus],
        f"Means over {coverage(scores)}, with Student's interval.",
        _key(scores, focus, "signed-rank test"),
        _wilcoxon_note(scores, focus),
        focus != scores.named_focus
        and "It was picked for coming first. Only p allows for that; the other figures flatter it.",
    )


def _wilcoxon_note(scores: Scores, learner: str | None = None) -> str:
    return too_few(scores, learner) or (
        "The p-values are of Wilcoxon's signed-rank test, with Holm's correction for "
        f"{counted(len(scores.pairs(learner)), 'pair')}."
    )


def differences_table(scores: Scores, focus: str) -> Grid | None:
    """One learner against each rival, over the folds of each data set."""
    rows = []
    for dataset, rival in product(scores.datasets, scores.learners):
        if difference := scores.difference(dataset, focus, rival):
            corrected = scores.difference(dataset, focus, rival, "corrected") or difference
            figures = (
                _difference(scores, difference.mean),
                _interval(scores, difference),
                _p_entry(difference.t_test()),
                _percentages(corrected.posterior(scores.choices.rope)),
            )
            rows.append([dataset, scores.labels[rival], *figures])
    by_dataset = " by data set" if can_rank(scores) else ""
    return grid(
        f"{scores.labels[focus]} against each rival, on {scores.metric.title}{by_dataset}",
        [DATASET, _RIVAL, "difference", _INTERVAL, "p", _CHANCES],
        rows,
        _key(scores, focus, "correlated t-test"),
        f"The intervals and p are by the {scores.test_title}, with no correction for the number "
        "of tests.",
        validity_note(scores),
    )


def win_tie_loss_table(scores: Scores) -> Grid | None:
    learners, count = scores.learners, len(scores.datasets)

    def row(learner: str) -> Row:
        tallies = {name: tally_entry(scores.tally(learner, name), count) for name in learners}
        return [scores.labels[learner], *(tallies | {learner: absent("-")}).values()]

    return grid(
        f"Win/tie/loss on {scores.metric.title}, row against column",
        [LEARNER, *labels(scores, learners)],
        map(row, learners if scores.testable else []),
        f"Counts of data sets, out of {count} unless stated ({scores.test_title}).",
        validity_note(scores),
    )


def can_rank(scores: Scores) -> bool:
    return len(scores.scored) > 1 and len(scores.shared) >= FEWEST_DATASETS


def friedman_finding(scores: Scores) -> str:
    test = scores.friedman
    return (
        f"Friedman's test has chi-squared = {test.statistic:.2f}, df = {len(scores.scored) - 1} "
        f"and p = {test.p:.2g}, which is rough below 10 data sets."
    )


def rank_table(scores: Scores) -> Grid | None:
    if not can_rank(scores):
        return None
    verdicts = scores.verdicts()
    tested = list(scores.ranks) if verdicts else []
    return grid(
        f"Mean ranks on {scores.metric.title}",
        [LEARNER, "mean rank", *labels(scores, tested)],
        [
            [scores.labels[row], f"{rank:.2f}", *(_p_entry(verdicts.get((row, n))) for n in tested)]
            for row, rank in scores.ranks.items()
        ],
        f"Ranks over {coverage(scores)}; 1 is the best. "
        f"{friedman_finding(scores)} Nemenyi's critical difference is "
        f"{scores.friedman.critical_difference:.2f}.",
        _wilcoxon_note(scores),
        tested and f"{_MARKS} mark where the row wins or loses.",
    )
