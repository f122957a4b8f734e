"""Which plots a study gets, and what goes into each."""

from collections import defaultdict

import numpy as np

from weka_hnb.evaluation.significance import LEVEL, Finding
from weka_hnb.report.document import printable
from weka_hnb.report.figures import Illustration
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.plots.calibration import Reliability, calibration_figure
from weka_hnb.report.study.plots.critical_difference import critical_difference_figure
from weka_hnb.report.study.plots.scatter import Pairing, scatter_figure
from weka_hnb.report.study.plots.sweep import Curve, sweep_figure
from weka_hnb.report.study.plots.timing import timing_figure
from weka_hnb.report.study.tables import outline
from weka_hnb.report.study.tables.across import friedman_finding
from weka_hnb.report.study.tables.study import coverage

_SIGNS = {Finding.WIN: 1, Finding.LOSS: -1, Finding.TIE: 0, None: 0}


def illustrate(analysis: Analysis) -> list[Illustration]:
    """Every plot that the study has the figures for."""
    makers = (_scatter, _critical_difference, _sweep, _calibration, _timing)
    return [illustration for make in makers if (illustration := make(analysis))]


def _label(analysis: Analysis, learner: str) -> str:
    return printable(analysis.labels[learner])


def _scatter(analysis: Analysis) -> Illustration | None:
    scores, baseline = analysis.scores(), analysis.baseline
    pairings = [
        Pairing(
            label=_label(analysis, learner),
            baseline=scores.scale * np.array([scores.mean(d, baseline) for d in datasets]),
            scores=scores.scale * np.array([scores.mean(d, learner) for d in datasets]),
            outcomes=np.array([_SIGNS[scores.outcome(d, learner, baseline)] for d in datasets]),
        )
        for learner in analysis.learners
        if learner != baseline and (datasets := scores.shared_datasets([learner, baseline]))
    ]
    if not pairings:
        return None
    side = "Below" if scores.lower_is_better else "Above"
    return Illustration(
        "scatter",
        outline.SCORES,
        f"Each learner against {analysis.labels[baseline]}",
        f"Each point is a data set's mean {scores.title}. {side} the diagonal, the learner beats "
        f"the baseline. Wins and losses are by the {analysis.test_title}.",
        scatter_figure(pairings, _label(analysis, baseline), scores.heading),
    )


def _critical_difference(analysis: Analysis) -> Illustration | None:
    across = analysis.scores().across_datasets
    if across is None:
        return None
    ranking = across.ranking
    labels = [_label(analysis, learner) for learner in across.learners]
    # Nemenyi's test follows only once Friedman's has found a difference.
    groups = ranking.groups() if ranking.p <= LEVEL else [list(range(len(labels)))]
    return Illustration(
        "critical-difference",
        outline.ACROSS,
        "Critical-difference diagram",
        f"Mean ranks on {analysis.scores().title} over "
        f"{coverage(analysis, across.learners, across.datasets)}. {friedman_finding(across)} "
        f"A bar joins learners that Nemenyi's test cannot tell apart at {1 - LEVEL:.0%}.",
        critical_difference_figure(labels, ranking.mean_ranks, ranking.critical_difference, groups),
    )


def _sweeps(analysis: Analysis) -> dict[tuple[str, str], list[str]]:
    """Learners that differ only in how many attributes they keep, by base learner and ranker."""
    families = defaultdict(list)
    for learner in analysis.result.learners:
        if learner.select:
            families[learner.base, learner.select].append(learner.name)
    return {family: learners for family, learners in families.items() if len(learners) > 1}


def _sweep(analysis: Analysis) -> Illustration | None:
    scores = analysis.scores()
    panels = defaultdict(list)
    for dataset in analysis.datasets:
        for (base, ranker), family in _sweeps(analysis).items():
            done = [learner for learner in family if scores.has(dataset, learner)]
            if not done:
                continue
            has_all = scores.has(dataset, base)
            curve = Curve(
                label=printable(f"{analysis.labels.get(base, base)}, {ranker}"),
                kept=np.array([analysis.attributes_kept(dataset, learner) for learner in done]),
                scores=scores.scale * np.array([scores.mean(dataset, name) for name in done]),
                unselected=scores.scale * scores.mean(dataset, base) if has_all else None,
            )
            panels[printable(dataset)].append(curve)
    if not panels:
        return None
    return Illustration(
        "attributes",
        outline.SELECTION,
        "Score against attributes kept",
        "One curve for each learner and ranker. A dashed line is the learner without selection, "
        "if the study has it. The best point of a curve is an optimistic estimate, since the test "
        "folds chose it.",
        sweep_figure(panels, scores.heading),
    )


def _calibration(analysis: Analysis) -> Illustration | None:
    learners, datasets = analysis.finished
    if not datasets:
        return None
    panels = []
    for learner in learners:
        bins = analysis.calibration(learner).mean(axis=0)
        share, confidence, correct = bins[:, bins[0] > 0]
        label = _label(analysis, learner)
        panels.append(Reliability(label, confidence / share, correct / share, share))
    return Illustration(
        "calibration",
        outline.PROBABILITIES,
        "Calibration",
        "Test rows binned by the probability of their predicted class, with equal weight for each "
        f"of {coverage(analysis, learners, datasets)}. Below the diagonal a learner is "
        "overconfident. Grey bars are the share of rows in each bin.",
        calibration_figure(panels, bins=len(bins[0])),
    )


def _timing(analysis: Analysis) -> Illustration | None:
    learners, datasets = analysis.finished
    if not datasets:
        return None
    fit, predict = (
        np.array([analysis.seconds(learner, column) for learner in learners])
        for column in ("fit_seconds", "predict_seconds")
    )
    return Illustration(
        "timing",
        outline.PROBABILITIES,
        "Time",
        f"Total time on all folds of {coverage(analysis, learners, datasets)}.",
        timing_figure([_label(analysis, learner) for learner in learners], fit, predict),
    )
