"""The sentences that open a report: who is best, whether that is significant, and where not."""

from itertools import chain

from weka_hnb.evaluation.significance import Finding, WinTieLoss
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import counted, coverage, labels, listed, too_few
from weka_hnb.study.result import TRAIN_SIZE

_STANDINGS = {
    Finding.WIN: "significantly better than {}",
    Finding.LOSS: "significantly worse than {}",
    Finding.TIE: "not significantly different from {}",
}


def summary(scores: Scores) -> list[str]:
    """A paragraph on the best learner, and one on the learner in focus if that is another."""
    if not scores.shared:
        is_undefined = scores.values and not scores.means
        advice = f"No test fold defines {scores.metric.title}; choose accuracy or log_loss instead."
        return [advice] if is_undefined else []
    best = next(iter(scores.ranks))
    paragraphs = [f"{scores.labels[best]} has {_figure(scores, best)}."]
    if scores.focus:
        paragraphs = [
            " ".join(
                filter(None, [part(scores, name) for part in (_place, _significance, _losses)])
            )
            for name in dict.fromkeys([best, scores.focus])
        ]
    if set(scores.options) - {TRAIN_SIZE} and not scores.choices.learners:
        paragraphs.append(
            "A sweep counts by its last step, since the test folds would flatter the best. To have "
            "each training fold choose a step, write the steps as choices, such as 1|2|5."
        )
    return paragraphs


def _figure(scores: Scores, learner: str) -> str:
    title, shared = scores.metric.title, scores.shared
    value = scores.format(scores.mean_over(shared, learner)) + "%" * scores.metric.percent
    if len(shared) == 1:
        return f"{title} {value} on {shared[0]}"
    return f"mean {title} {value} over {coverage(scores)}"


def _place(scores: Scores, learner: str) -> str:
    ranks, rank = scores.ranks, scores.ranks[learner]
    place = 1 + list(ranks.values()).index(rank)
    text = f"{scores.labels[learner]} is {'the best' if place == 1 else f'number {place}'}"
    text += f" of {len(ranks)}"
    if len(scores.shared) > 1:
        text += f" by mean rank ({rank:.2f})"
    if level := [name for name in scores.scored if name != learner and ranks[name] == rank]:
        text += f", level with {listed(labels(scores, level))}"
    text += f", with {_figure(scores, learner)}"
    return f"{text}."


def _significance(scores: Scores, learner: str) -> str:
    is_single = len(scores.shared) == 1
    tests = scores.verdicts(learner)
    # The learner in focus is judged once, by its own tests.
    verdicts = {
        rival: verdict
        for rival in scores.scored
        if rival != scores.focus and (verdict := tests.get((learner, rival)))
    }
    if not verdicts:
        return too_few(scores, learner) if learner == scores.focus and not is_single else ""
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
    if len(scores.testable) < 2:
        return ""
    outcomes = {
        dataset: [scores.outcome(dataset, learner, rival) for rival in scores.learners]
        for dataset in scores.testable
    }
    tally = WinTieLoss.of(chain(*outcomes.values()))
    lost = [dataset for dataset, each in outcomes.items() if Finding.LOSS in each]
    return (
        f"On single sets it wins {tally.wins} of {counted(sum(tally), 't-test')} against its "
        f"rivals, and loses {'on ' + listed(lost) if lost else 'none'}."
    )
