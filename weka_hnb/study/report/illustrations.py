"""Which plots a study gets, and what goes into each."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from weka_hnb.evaluation.significance import LEVEL, Finding
from weka_hnb.render.document import printable
from weka_hnb.render.figures import Illustration
from weka_hnb.study.report import outline
from weka_hnb.study.report.analysis import Analysis, short_labels
from weka_hnb.study.report.contrasts import can_rank, friedman_finding
from weka_hnb.study.report.phrases import coverage, testable, validity_note
from weka_hnb.study.report.plots import (
    Curve,
    Pairing,
    Reliability,
    calibration_figure,
    critical_difference_figure,
    curves_figure,
    error_parts_figure,
    scatter_figure,
    timing_figure,
)

_SIGNS = {Finding.WIN: 1, Finding.LOSS: -1, Finding.TIE: 0, None: 0}
_OPTIMISTIC = "The best point of a curve is an optimistic estimate, since the test folds chose it."


def illustrate(analysis: Analysis) -> list[Illustration]:
    """Every plot that the study has the figures for."""
    makers = (
        _scatter,
        _critical_difference,
        _learning_curves,
        _sweeps,
        _attributes,
        _error_parts,
        _calibration,
        _timing,
    )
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
    tested = f"Wins and losses are by the {analysis.test_title}."
    tested = tested if testable(analysis) else validity_note(analysis)
    side = "Below" if scores.metric.lower_is_better else "Above"
    return Illustration(
        "scatter",
        outline.SCORES,
        f"Each learner against {analysis.labels[baseline]}",
        f"Each point is a data set's mean {scores.title}. {side} the diagonal, the learner beats "
        f"the baseline. {tested}",
        scatter_figure(pairings, _label(analysis, baseline), scores.heading),
    )


def _critical_difference(analysis: Analysis) -> Illustration | None:
    across = analysis.scores().shared
    if not can_rank(across):
        return None
    ranking = across.ranking
    labels = [_label(analysis, learner) for learner in across.learners]
    # Nemenyi's test follows only once Friedman's has found a difference.
    groups = ranking.groups() if ranking.p <= LEVEL else [list(range(len(labels)))]
    return Illustration(
        "critical-difference",
        outline.PAIRS,
        "Critical-difference diagram",
        f"Mean ranks on {analysis.scores().title} over "
        f"{coverage(analysis, across.learners, across.datasets)}. {friedman_finding(across)} "
        f"A bar joins learners that Nemenyi's test cannot tell apart at {1 - LEVEL:.0%}.",
        critical_difference_figure(labels, ranking.mean_ranks, ranking.critical_difference, groups),
    )


def _panels(
    analysis: Analysis,
    families: Mapping[str, Sequence[str]],
    step: Callable[[str, str], float],
    levels: Mapping[str, str] | None = None,
) -> dict[str, list[Curve]]:
    """On each data set, a curve for each family of several learners, by its label.

    ``step`` places a cell on the horizontal axis, and ``levels`` names a learner to compare with.
    """
    scores, panels = analysis.scores(), defaultdict(list)
    for dataset in analysis.datasets:
        for label, family in families.items():
            done = [learner for learner in family if scores.has(dataset, learner)]
            if len(family) > 1 and done:
                base = (levels or {}).get(label, "")
                curve = Curve(
                    printable(label),
                    np.array([step(dataset, learner) for learner in done]),
                    scores.scale * np.array([scores.mean(dataset, learner) for learner in done]),
                    scores.scale * scores.mean(dataset, base)
                    if scores.has(dataset, base)
                    else None,
                )
                panels[printable(dataset)].append(curve)
    return panels


def _learning_curves(analysis: Analysis) -> Illustration | None:
    families = {analysis.labels[name]: list(c.values()) for name, c in analysis.curves.items()}
    panels = _panels(
        analysis, families, lambda d, n: analysis.result.values(d, n, "n_train").mean()
    )
    if not panels:
        return None
    return Illustration(
        "learning-curves",
        outline.VARIANTS,
        "Learning curves",
        "Each point is the mean over the folds. Every size has the same test rows.",
        curves_figure(panels, "training rows", analysis.scores().heading),
    )


def _sweeps(analysis: Analysis) -> Illustration | None:
    families, options, steps = defaultdict(list), {}, {}
    for learner in analysis.learners:
        sweep = analysis.summaries[learner].sweep
        if sweep and sweep[1] != "select_top":  # that one is drawn by attributes kept
            family, options[learner], steps[learner] = sweep
            families[family].append(learner)
    labels = short_labels(list(families))
    panels = _panels(analysis, {labels[f]: families[f] for f in families}, lambda _, n: steps[n])
    if not panels:
        return None
    across = printable(" or ".join(dict.fromkeys(options.values())))
    return Illustration(
        "sweeps",
        outline.VARIANTS,
        f"Score against {across}",
        f"One curve for each sweep. {_OPTIMISTIC}",
        curves_figure(panels, across, analysis.scores().heading),
    )


def _attributes(analysis: Analysis) -> Illustration | None:
    families, bases = defaultdict(list), {}
    for learner in (analysis.summaries[name] for name in analysis.learners):
        if learner.select:
            label = f"{analysis.labels.get(learner.base, learner.base)}, {learner.select}"
            families[label].append(learner.name)
            bases[label] = learner.base
    if not (panels := _panels(analysis, families, analysis.attributes_kept, bases)):
        return None
    return Illustration(
        "attributes",
        outline.SELECTION,
        "Score against attributes kept",
        "One curve for each learner and ranker. A dashed line is the learner without selection, "
        f"if the study has it. {_OPTIMISTIC}",
        curves_figure(panels, "attributes kept", analysis.scores().heading),
    )


def _error_parts(analysis: Analysis) -> Illustration | None:
    datasets, parts = analysis.error_parts
    if not datasets:
        return None
    means = 100 * np.array([each.mean(axis=0) for each in parts.values()])
    return Illustration(
        "bias-variance",
        outline.ERROR_PARTS,
        "The parts of the error",
        f"Means over {coverage(analysis, list(parts), datasets)}.",
        error_parts_figure([_label(analysis, learner) for learner in parts], *means.T),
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
        outline.OVERVIEW,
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
        outline.OVERVIEW,
        "Time",
        f"Total time on all folds of {coverage(analysis, learners, datasets)}.",
        timing_figure([_label(analysis, learner) for learner in learners], fit, predict),
    )
