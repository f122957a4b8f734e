"""The tables that test learners against each other: one against the rest, and every pair."""

from weka_hnb.evaluation import significance
from weka_hnb.evaluation.significance import FEWEST_DATASETS, LEVEL, Chances, Lead, Verdict
from weka_hnb.render.document import LOSS_MARK, WIN_MARK, Entry, Grid, GridRow, Heading
from weka_hnb.study.report.analysis import Analysis
from weka_hnb.study.report.phrases import (
    DATASET,
    LEARNER,
    MARKS,
    absent,
    counted,
    coverage,
    signed,
    tally_entry,
    testable,
    validity_note,
)
from weka_hnb.study.report.scores import Scores, SharedScores

_ENOUGH_DATASETS = 10
_SMALLEST_P = 0.0001
_INTERVAL = f"{1 - LEVEL:.0%} interval"
_CHANCES = "better/same/worse (%)"


def _p_entry(verdict: Verdict) -> Entry:
    text = f"<{_SMALLEST_P}" if verdict.p < _SMALLEST_P else f"{verdict.p:.4f}"
    return Entry(text, mark=MARKS[verdict.outcome])


def _difference(scores: Scores, gain: float) -> str:
    return signed(scores.sign * scores.scale * gain, scores.decimals)


def _interval_entry(scores: Scores, lead: Lead | None) -> Entry:
    if lead is None:
        return absent("none")
    low, high = (_difference(scores, end) for end in lead.interval()[:: scores.sign])
    return Entry(f"[{low}, {high}]")


def _chances_entry(chances: Chances | None) -> Entry:
    return Entry("/".join(f"{100 * c:.0f}" for c in chances)) if chances else absent("none")


def _correlated_t_test(analysis: Analysis, dataset: str, focus: str, rival: str) -> Chances | None:
    lead = analysis.scores().lead(dataset, focus, rival, "corrected")
    return lead.chances(analysis.rope) if lead else None


def _difference_note(analysis: Analysis, focus: str) -> str:
    metric, label = analysis.scores().metric, analysis.labels[focus]
    unit = ", in points" if metric.percent else ""
    side = "negative" if metric.lower_is_better else "positive"
    return f"A difference is {label} minus its rival{unit}; a {side} one favours {label}."


def _chances_note(analysis: Analysis, focus: str, test: str) -> str:
    scores = analysis.scores()
    return (
        f"The Bayesian {test} gives the chances that {analysis.labels[focus]} is better, "
        f"practically the same (within {scores.scale * analysis.rope:g}) or worse."
    )


def too_few(datasets: int, pairs: int) -> str:
    return (
        f"The {datasets} data sets are too few for any difference across them to be significant "
        f"by Wilcoxon's test, which needs {significance.datasets_needed(pairs)} for "
        f"{counted(pairs, 'comparison')}."
    )


def focus_table(analysis: Analysis, focus: str) -> Grid:
    """One learner against each rival: across the data sets, or over the folds of the only one."""
    scores, shared, label = analysis.scores(), analysis.scores().shared, analysis.labels[focus]
    rivals = [name for name in shared.learners if name != focus]
    gains = {name: shared.of(focus) - shared.of(name) for name in rivals}
    columns = {"difference": [Entry(_difference(scores, gains[name].mean())) for name in rivals]}
    notes = [_difference_note(analysis, focus)]
    chances: list[Chances | None] = []
    if len(shared.datasets) == 1:
        (dataset,) = shared.datasets
        leads = [scores.lead(dataset, focus, name) for name in rivals]
        chances = [_correlated_t_test(analysis, dataset, focus, name) for name in rivals]
        test, bayesian = analysis.test_title, "correlated t-test"
        notes.append(f"It is the mean over the folds of {dataset}.")
    else:
        leads = [Lead.of(shared.of(focus), shared.of(name)) for name in rivals]
        if len(shared.datasets) >= FEWEST_DATASETS:
            chances = [significance.bayesian_signed_rank(gains[n], analysis.rope) for n in rivals]
        test, bayesian = "Wilcoxon signed-rank test, two-tailed", "signed-rank test"
        notes.append(
            f"It is the mean over {coverage(analysis, shared.learners, shared.datasets)}, with "
            "Student's interval. Tests across data sets are valid for any split."
        )
    if any(leads):
        columns[_INTERVAL] = [_interval_entry(scores, lead) for lead in leads]
    if len(analysis.datasets) > 1 and testable(analysis):
        tallies = (scores.tally(focus, name) for name in rivals)
        columns["win/tie/loss"] = [tally_entry(t, len(analysis.datasets)) for t in tallies]
        notes.append(f"Wins and losses are {label}'s, on single sets ({analysis.test_title}).")
    if verdicts := analysis.against_the_rest(focus):
        columns["p"] = [_p_entry(verdicts[n]) if n in verdicts else absent("none") for n in rivals]
        pairs = "these pairs only"
        if focus != analysis.named_focus:
            pairs = f"all pairs of learners, since {label} was picked for coming first"
        notes.append(
            f"p is from the {test}, with Holm's correction over {pairs}; "
            f"{WIN_MARK} and {LOSS_MARK} mark where {label} wins or loses."
        )
    elif len(shared.datasets) > 1:
        notes.append(too_few(len(shared.datasets), len(analysis.pairs_tested(focus))))
    if len(shared.datasets) == 1:
        notes.append(validity_note(analysis))
    if any(chances):
        columns[_CHANCES] = [_chances_entry(each) for each in chances]
        notes.append(_chances_note(analysis, focus, bayesian))
    if verdicts and focus != analysis.named_focus and len(rivals) > 1:
        notes.append("Only p allows for the choice of the best; the other figures flatter it.")
    return Grid(
        title=f"{label} against each rival, on {scores.title}",
        columns=[Heading("rival", "name"), *map(Heading, columns)],
        rows=[
            [Entry(analysis.labels[name]), *(column[at] for column in columns.values())]
            for at, name in enumerate(rivals)
        ],
        notes=notes,
    )


def differences_table(analysis: Analysis, focus: str) -> Grid | None:
    scores, rivals = analysis.scores(), [name for name in analysis.learners if name != focus]
    if len(analysis.datasets) == 1 or not testable(analysis):
        return None

    def entries(dataset: str, rival: str) -> GridRow:
        if not (scores.has(dataset, focus) and scores.has(dataset, rival)):
            return [absent("none"), Entry(), Entry()]
        lead = scores.lead(dataset, focus, rival)
        gain = scores.sign * (scores.mean(dataset, focus) - scores.mean(dataset, rival))
        mark = MARKS[scores.outcome(dataset, focus, rival)]
        return [
            Entry(_difference(scores, lead.mean if lead else gain), mark=mark),
            _interval_entry(scores, lead),
            _chances_entry(_correlated_t_test(analysis, dataset, focus, rival)),
        ]

    titles = ("difference", _INTERVAL, "b/s/w (%)")
    label = analysis.labels[focus]
    return Grid(
        title=f"{label} against each rival, on {scores.title} by data set",
        columns=[DATASET, *(Heading(t, group=analysis.labels[n]) for n in rivals for t in titles)],
        rows=[
            [Entry(dataset), *(entry for rival in rivals for entry in entries(dataset, rival))]
            for dataset in analysis.datasets
        ],
        notes=[
            _difference_note(analysis, focus),
            f"The intervals, and {WIN_MARK} and {LOSS_MARK} for {label}'s wins and losses, are by "
            f"the {analysis.test_title}, with no correction for the number of tests.",
            validity_note(analysis),
            "b/s/w: "
            + _chances_note(analysis, focus, "correlated t-test").replace("The", "the", 1),
        ],
    )


def win_tie_loss_table(analysis: Analysis) -> Grid | None:
    scores, learners, datasets = analysis.scores(), analysis.learners, len(analysis.datasets)
    if not testable(analysis):
        return None

    def entry(learner: str, against: str) -> Entry:
        if learner == against:
            return absent("-")
        return tally_entry(scores.tally(learner, against), datasets)

    return Grid(
        title=f"Win/tie/loss on {scores.title}, row against column",
        columns=[LEARNER, *(Heading(analysis.labels[learner]) for learner in learners)],
        rows=[
            [Entry(analysis.labels[learner]), *(entry(learner, against) for against in learners)]
            for learner in learners
        ],
        notes=[
            f"Counts of data sets, out of {datasets} unless stated ({analysis.test_title}).",
            validity_note(analysis),
        ],
    )


def can_rank(shared: SharedScores) -> bool:
    return len(shared.learners) > 1 and len(shared.datasets) >= FEWEST_DATASETS


def friedman_finding(shared: SharedScores) -> str:
    ranking = shared.ranking
    p = f"p < {_SMALLEST_P}" if ranking.p < _SMALLEST_P else f"p = {ranking.p:.4f}"
    finding = "the learners differ" if ranking.p <= LEVEL else "no significant difference"
    return (
        f"Friedman's test: {finding} (chi-squared = {ranking.statistic:.2f}, "
        f"df = {len(shared.learners) - 1}, {p})."
    )


def rank_table(analysis: Analysis) -> Grid | None:
    shared = analysis.scores().shared
    if not can_rank(shared):
        return None
    count, order, at = len(shared.datasets), shared.best_first, shared.learners.index
    pairs = len(order) * (len(order) - 1) // 2
    tested = order if count >= significance.datasets_needed(pairs) else []
    verdicts = significance.wilcoxon_holm(shared.gains) if tested else {}
    notes = [
        f"Ranks over {coverage(analysis, shared.learners, shared.datasets)}; 1 is the best.",
        "Tests across data sets are valid for any split.",
        friedman_finding(shared),
        f"Nemenyi's critical difference is {shared.ranking.critical_difference:.2f}.",
        "The other columns hold p-values of Wilcoxon's signed-rank test with Holm's correction "
        f"over all pairs; {WIN_MARK} and {LOSS_MARK} mark where the row wins or loses at "
        f"{1 - LEVEL:.0%}."
        if tested
        else too_few(count, pairs),
    ]
    if count < _ENOUGH_DATASETS:
        notes.append(f"Below {_ENOUGH_DATASETS} data sets, Friedman's p-value is rough.")
    return Grid(
        title=f"Mean ranks on {analysis.scores().title}"
        + (", and pairwise tests" if tested else ""),
        columns=[LEARNER, Heading("mean rank"), *(Heading(analysis.labels[n]) for n in tested)],
        rows=[
            [
                Entry(analysis.labels[row]),
                Entry(f"{shared.rank(row):.2f}"),
                *(absent("-") if n == row else _p_entry(verdicts[at(row), at(n)]) for n in tested),
            ]
            for row in order
        ],
        notes=notes,
    )
