"""The sentences that open a report: who is best, whether that is significant, and where not."""

from weka_hnb.evaluation.significance import Finding
from weka_hnb.study.report.analysis import Analysis
from weka_hnb.study.report.contrasts import too_few
from weka_hnb.study.report.phrases import counted, listed, testable

_STANDINGS = {
    Finding.WIN: "significantly better than {}",
    Finding.LOSS: "significantly worse than {}",
    Finding.TIE: "not significantly different from {}",
}
_MOST_NAMED = 2  # rivals that win on one data set


def summary(analysis: Analysis) -> list[str]:
    """A paragraph on the best learner, and one on the learner in focus if that is another."""
    shared, focus = analysis.scores().shared, analysis.focus
    if not shared.datasets:
        return []
    best = shared.best_first[0]
    if focus is None:
        return [f"{analysis.labels[best]} has {_figure(analysis, best)}."]
    paragraphs = []
    for learner in dict.fromkeys([best, focus]):
        sentences = [
            _place(analysis, learner),
            _significance(analysis, learner, is_first=learner == best),
            _losses(analysis, learner) if len(analysis.datasets) > 1 else "",
        ]
        paragraphs.append(" ".join(filter(None, sentences)))
    return paragraphs


def _figure(analysis: Analysis, learner: str) -> str:
    scores, datasets = analysis.scores(), analysis.scores().shared.datasets
    value = scores.format(scores.mean_over(datasets, learner)) + (
        "%" if scores.metric.percent else ""
    )
    if len(datasets) == 1:
        return f"{scores.title} {value} on {datasets[0]}"
    of_all = f" of the {len(analysis.datasets)}" if len(datasets) < len(analysis.datasets) else ""
    return f"mean {scores.title} {value} over {len(datasets)}{of_all} data sets"


def _place(analysis: Analysis, learner: str) -> str:
    shared, labels = analysis.scores().shared, analysis.labels
    rank, count = shared.rank(learner), len(shared.learners)
    place = 1 + sum(shared.rank(name) < rank for name in shared.learners)
    level = [labels[n] for n in shared.learners if n != learner and shared.rank(n) == rank]
    text = f"{labels[learner]} is {'the best' if place == 1 else f'number {place}'} of {count}"
    if len(shared.datasets) > 1:
        text += f" by mean rank ({rank:.2f})"
    if level:
        text += f", level with {listed(level)}"
    text += f", with {_figure(analysis, learner)}"
    top = max(shared.learners, key=lambda name: shared.of(name).mean())
    if learner == shared.best_first[0] and shared.of(top).mean() > shared.of(learner).mean() + 1e-9:
        text += f"; {labels[top]} has the best mean"
    return f"{text}."


def _significance(analysis: Analysis, learner: str, is_first: bool) -> str:
    shared = analysis.scores().shared
    is_single = len(shared.datasets) == 1
    if not (verdicts := analysis.against_the_rest(learner)):
        if not is_first:
            return ""
        if is_single:
            return "No significance test is valid for these folds."
        return too_few(len(shared.datasets), len(analysis.pairs_tested(learner)))
    parts = [
        phrase.format(listed(rivals, "or" if finding is Finding.TIE else "and"))
        for finding, phrase in _STANDINGS.items()
        if (rivals := [analysis.labels[n] for n, v in verdicts.items() if v.outcome is finding])
    ]
    test = f"{analysis.test} t-test" if is_single else "Wilcoxon's test"
    if len(verdicts) > 1:
        test += " with Holm's correction"
        if learner != analysis.named_focus:
            test += " over all pairs, since it was picked for coming first"
    return f"{'It' if is_single else 'Across them it'} is {', and '.join(parts)} ({test})."


def _losses(analysis: Analysis, learner: str) -> str:
    scores, valid = analysis.scores(), testable(analysis)

    def loses(dataset: str, rival: str) -> bool:
        if valid:
            return scores.outcome(dataset, learner, rival) is Finding.LOSS
        if not (scores.has(dataset, learner) and scores.has(dataset, rival)):
            return False
        return scores.sign * (scores.mean(dataset, rival) - scores.mean(dataset, learner)) > 0

    places = []
    for dataset in analysis.datasets:
        if rivals := [analysis.labels[n] for n in analysis.learners if loses(dataset, n)]:
            named = listed(rivals) if len(rivals) <= _MOST_NAMED else f"{len(rivals)} rivals"
            places.append(f"{dataset} (to {named})" if analysis.learners[2:] else dataset)
    if not valid:
        where = listed(places) or "no data set"
        return f"By the scores alone, as no t-test is valid for this split, it loses on {where}."
    tallies = [scores.tally(learner, rival) for rival in analysis.learners if rival != learner]
    return (
        f"On single sets it wins {sum(tally.wins for tally in tallies)} of "
        f"{counted(sum(map(sum, tallies)), 't-test')} against its rivals, and loses "
        f"{'on ' + listed(places) if places else 'none'}."
    )
