"""The sentences that open a report: who is best, whether that is significant, and where not."""

from weka_hnb.evaluation.significance import Finding
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import counted, labels, listed, too_few
from weka_hnb.study.result import TRAIN_SIZE

_STANDINGS = {
    Finding.WIN: "significantly better than {}",
    Finding.LOSS: "significantly worse than {}",
    Finding.TIE: "not significantly different from {}",
}
_MOST_NAMED = 2  # rivals that win on one data set


def summary(scores: Scores) -> list[str]:
    """A paragraph on the best learner, and one on the learner in focus if that is another."""
    if not scores.shared:
        is_undefined = scores.values and not scores.means
        advice = f"No test fold defines {scores.metric.title}; choose accuracy or log_loss instead."
        return [advice] if is_undefined else []
    best = next(iter(scores.ranks))
    if scores.focus is None:
        return [f"{scores.labels[best]} has {_figure(scores, best)}.", *_on_sweeps(scores)]
    paragraphs = []
    for learner in dict.fromkeys([best, scores.focus]):
        sentences = [
            _place(scores, learner, best),
            _significance(scores, learner),
            _losses(scores, learner) if len(scores.datasets) > 1 else "",
        ]
        paragraphs.append(" ".join(filter(None, sentences)))
    return paragraphs + _on_sweeps(scores)


def _on_sweeps(scores: Scores) -> list[str]:
    return [
        f"A sweep of {option} counts by its last step, since the test folds would flatter the "
        f"best. To have each training fold choose a step, tune it, as in {option}=1|2|5."
        for option in scores.options
        if option != TRAIN_SIZE and scores.curves(option) and not scores.choices.learners
    ]


def _figure(scores: Scores, learner: str) -> str:
    title, shared = scores.metric.title, scores.shared
    value = scores.format(scores.mean_over(shared, learner)) + "%" * scores.metric.percent
    if len(shared) == 1:
        return f"{title} {value} on {shared[0]}"
    of_all = f" of the {len(scores.datasets)}" if len(shared) < len(scores.datasets) else ""
    return f"mean {title} {value} over {len(shared)}{of_all} data sets"


def _place(scores: Scores, learner: str, best: str) -> str:
    ranks, rank = scores.ranks, scores.ranks[learner]
    place = 1 + list(ranks.values()).index(rank)
    text = f"{scores.labels[learner]} is {'the best' if place == 1 else f'number {place}'}"
    text += f" of {len(ranks)}"
    if len(scores.shared) > 1:
        text += f" by mean rank ({rank:.2f})"
    if level := [name for name in scores.scored if name != learner and ranks[name] == rank]:
        text += f", level with {listed(labels(scores, level))}"
    text += f", with {_figure(scores, learner)}"
    top = max(ranks, key=lambda name: scores.gains[name].mean().round(9))
    if learner == best != top:
        text += f"; {scores.labels[top]} has the best mean"
    return f"{text}."


def _significance(scores: Scores, learner: str) -> str:
    is_single = len(scores.shared) == 1
    verdicts = scores.against_the_rest(learner)
    if learner != scores.focus:  # the learner in focus is judged once, by its own tests
        verdicts.pop(scores.focus or "", None)
    if not verdicts:
        if learner != scores.focus:
            return ""
        if is_single:
            return "No significance test is valid for these folds."
        return too_few(scores, learner)
    parts = [
        phrase.format(listed(rivals, "or" if finding is Finding.TIE else "and"))
        for finding, phrase in _STANDINGS.items()
        if (rivals := [scores.labels[n] for n, v in verdicts.items() if v.outcome is finding])
    ]
    test = f"{scores.choices.test} t-test" if is_single else "Wilcoxon's test"
    if len(scores.scored) > 2:
        test += " with Holm's correction"
        if learner != scores.named_focus:
            test += " over all pairs, since it was picked for coming first"
    return f"{'It' if is_single else 'Across them it'} is {', and '.join(parts)} ({test})."


def _losses(scores: Scores, learner: str) -> str:
    def loses(dataset: str, rival: str) -> bool:
        if scores.testable:
            return scores.outcome(dataset, learner, rival) is Finding.LOSS
        ours, theirs = scores.means.get((dataset, learner)), scores.means.get((dataset, rival))
        return ours is not None and theirs is not None and scores.sign * (theirs - ours) > 0

    places = []
    for dataset in scores.datasets:
        if rivals := [scores.labels[name] for name in scores.learners if loses(dataset, name)]:
            named = listed(rivals) if len(rivals) <= _MOST_NAMED else f"{len(rivals)} rivals"
            places.append(f"{dataset} (to {named})" if len(scores.learners) > 2 else dataset)
    if not scores.testable:
        where = listed(places) or "no data set"
        return f"By the scores alone, as no t-test is valid for this split, it loses on {where}."
    tallies = [scores.tally(learner, rival) for rival in scores.learners]
    return (
        f"On single sets it wins {sum(tally.wins for tally in tallies)} of "
        f"{counted(sum(map(sum, tallies)), 't-test')} against its rivals, and loses "
        f"{'on ' + listed(places) if places else 'none'}."
    )
