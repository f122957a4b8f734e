"""The tables that test learners against each other: one against the rest, and every pair."""

from weka_hnb.evaluation import significance
from weka_hnb.evaluation.significance import (
    FEWEST_DATASETS,
    LEVEL,
    PairedDifference,
    Posterior,
    Verdict,
)
from weka_hnb.render.document import LOSS_MARK, WIN_MARK, Entry, Grid, Heading
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import (
    DATASET,
    LEARNER,
    MARKS,
    Row,
    absent,
    coverage,
    grid,
    grouped,
    labels,
    signed,
    tally_entry,
    too_few,
    validity_note,
)

_ENOUGH_DATASETS = 10
_SMALLEST_P = 0.0001
_INTERVAL = f"{1 - LEVEL:.0%} interval"
_MARKS = f"{WIN_MARK} and {LOSS_MARK}"
_NONE = absent("none")


def _p_entry(verdict: Verdict | None) -> Entry:
    if verdict is None:
        return absent("-")
    text = f"<{_SMALLEST_P}" if verdict.p < _SMALLEST_P else f"{verdict.p:.4f}"
    return Entry(text, mark=MARKS[verdict.outcome])


def _difference(scores: Scores, gain: float) -> str:
    return signed(scores.sign * scores.scale * gain, scores.decimals)


def _interval(scores: Scores, difference: PairedDifference | None) -> Entry | str:
    if difference is None:
        return _NONE
    low, high = (_difference(scores, end) for end in difference.interval()[:: scores.sign])
    return f"[{low}, {high}]"


def _percentages(posterior: Posterior | None) -> Entry | str:
    return "/".join(f"{100 * chance:.0f}" for chance in posterior) if posterior else _NONE


def _correlated_t_test(scores: Scores, dataset: str, focus: str, rival: str) -> Posterior | None:
    difference = scores.difference(dataset, focus, rival, "corrected")
    return difference.posterior(scores.choices.rope) if difference else None


def _difference_note(scores: Scores, label: str) -> str:
    unit = ", in points" if scores.metric.percent else ""
    side = "negative" if scores.sign < 0 else "positive"
    return f"A difference is {label} minus its rival{unit}; a {side} one favours {label}."


def _bayesian(scores: Scores, label: str, test: str) -> str:
    return (
        f"Bayesian {test} gives the chances that {label} is better, practically the same "
        f"(within {scores.scale * scores.choices.rope:g}) or worse."
    )


def focus_table(scores: Scores, focus: str) -> Grid | None:
    """One learner against each rival: across the data sets, or over the folds of the only one."""
    label, gains, first = scores.labels[focus], scores.gains, scores.shared[0]
    rivals = [name for name in scores.scored if name != focus]
    leads = [gains[focus] - gains[name] for name in rivals]
    columns: dict[str, Row] = {"difference": [_difference(scores, lead.mean()) for lead in leads]}
    notes, posteriors = [_difference_note(scores, label)], []
    if is_single := len(scores.shared) == 1:
        differences = [scores.difference(first, focus, name) for name in rivals]
        posteriors = [_correlated_t_test(scores, first, focus, name) for name in rivals]
        test, bayesian = scores.test_title, "correlated t-test"
        notes.append(f"It is the mean over the folds of {first}.")
    else:
        differences = [PairedDifference.of(gains[focus], gains[name]) for name in rivals]
        if len(scores.shared) >= FEWEST_DATASETS:
            posteriors = [significance.bayesian_signed_rank(x, scores.choices.rope) for x in leads]
        test, bayesian = "Wilcoxon signed-rank test, two-tailed", "signed-rank test"
        notes.append(
            f"It is the mean over {coverage(scores)}, with Student's interval. Tests across data "
            "sets are valid for any split."
        )
    if any(differences):
        columns[_INTERVAL] = [_interval(scores, each) for each in differences]
    if (count := len(scores.datasets)) > 1 and scores.testable:
        columns["win/tie/loss"] = [tally_entry(scores.tally(focus, n), count) for n in rivals]
        notes.append(f"Wins and losses are {label}'s, on single sets ({scores.test_title}).")
    was_picked = focus != scores.named_focus
    if verdicts := scores.against_the_rest(focus):
        columns["p"] = [_p_entry(verdicts.get(name)) for name in rivals]
        pairs = f"all pairs of learners, since {label} was picked for coming first"
        notes.append(
            f"p is from the {test}, with Holm's correction over "
            f"{pairs if was_picked else 'these pairs only'}; {_MARKS} mark where {label} wins or "
            "loses."
        )
    elif not is_single:
        notes.append(too_few(scores, focus))
    if any(posteriors):
        columns["better/same/worse (%)"] = map(_percentages, posteriors)
    return grid(
        f"{label} against each rival, on {scores.metric.title}",
        [Heading("rival", "name"), *columns],
        zip(labels(scores, rivals), *columns.values(), strict=True),
        *notes,
        is_single and validity_note(scores),
        any(posteriors) and f"The {_bayesian(scores, label, bayesian)}",
        verdicts
        and was_picked
        and len(rivals) > 1
        and "Only p allows for the choice of the best; the other figures flatter it.",
    )


def differences_table(scores: Scores, focus: str) -> Grid | None:
    label, rivals = scores.labels[focus], [name for name in scores.learners if name != focus]

    def row(dataset: str) -> Row:
        yield dataset
        for rival in rivals:
            if difference := scores.difference(dataset, focus, rival):
                mark = MARKS[difference.t_test().outcome]
                yield Entry(_difference(scores, difference.mean), mark=mark)
                yield _interval(scores, difference)
                yield _percentages(_correlated_t_test(scores, dataset, focus, rival))
            else:
                yield from (_NONE, "", "")

    return grid(
        f"{label} against each rival, on {scores.metric.title} by data set",
        [DATASET, *grouped(labels(scores, rivals), "difference", _INTERVAL, "b/s/w (%)")],
        map(row, scores.testable if len(scores.datasets) > 1 else []),
        _difference_note(scores, label),
        f"The intervals, and {_MARKS} for {label}'s wins and losses, are by the "
        f"{scores.test_title}, with no correction for the number of tests.",
        validity_note(scores),
        f"b/s/w: the {_bayesian(scores, label, 'correlated t-test')}",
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
    p = f"p < {_SMALLEST_P}" if test.p < _SMALLEST_P else f"p = {test.p:.4f}"
    finding = "the learners differ" if test.p <= LEVEL else "no significant difference"
    return (
        f"Friedman's test: {finding} (chi-squared = {test.statistic:.2f}, "
        f"df = {len(scores.scored) - 1}, {p})."
    )


def rank_table(scores: Scores) -> Grid | None:
    if not can_rank(scores):
        return None
    verdicts = scores.verdicts()
    tested = list(scores.ranks) if verdicts else []
    return grid(
        f"Mean ranks on {scores.metric.title}" + (", and pairwise tests" if tested else ""),
        [LEARNER, "mean rank", *labels(scores, tested)],
        [
            [scores.labels[row], f"{rank:.2f}", *(_p_entry(verdicts.get((row, n))) for n in tested)]
            for row, rank in scores.ranks.items()
        ],
        f"Ranks over {coverage(scores)}; 1 is the best. Tests across data sets are valid for any "
        f"split. {friedman_finding(scores)} Nemenyi's critical difference is "
        f"{scores.friedman.critical_difference:.2f}.",
        "The other columns hold p-values of Wilcoxon's signed-rank test with Holm's correction "
        f"over all pairs; {_MARKS} mark where the row wins or loses at {1 - LEVEL:.0%}."
        if tested
        else too_few(scores),
        len(scores.shared) < _ENOUGH_DATASETS
        and f"Below {_ENOUGH_DATASETS} data sets, Friedman's p-value is rough.",
    )
