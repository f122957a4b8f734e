"""A study's plots."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, Final

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from weka_hnb.evaluation.metrics import CALIBRATION_BINS
from weka_hnb.evaluation.significance import FEWEST_DATASETS, LEVEL, Finding
from weka_hnb.render.document import printable
from weka_hnb.render.figures import COLOURS, FAINT, MARKERS, MUTED, Illustration, new_figure
from weka_hnb.study.report import diagnostics
from weka_hnb.study.report.contrasts import can_rank, friedman_finding
from weka_hnb.study.report.critical_difference import critical_difference_figure
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import coverage, heading, labels, validity_note
from weka_hnb.study.result import TRAIN_SIZE

_MOST_COLUMNS = 4
_PANEL_INCHES = 2.6
_NARROWEST_INCHES = 3.6  # room for a legend above a single panel
_CURVES_INCHES = 6.4
# Ties come first, so that wins and losses are drawn over them.
_POINTS: dict[Finding, dict[str, Any]] = {
    Finding.TIE: {"color": MUTED, "marker": "o", "s": 16, "alpha": 0.55},
    Finding.WIN: {"color": COLOURS[0], "marker": "^", "s": 26, "alpha": 0.85},
    Finding.LOSS: {"color": COLOURS[1], "marker": "v", "s": 26, "alpha": 0.85},
}
_SHORTEST_SECONDS = 1e-6  # a log scale has no place for 0
_INTERVALS = "The 95% intervals of the means allow for the overlap of training folds."
_ABOVE: Final = "outside upper center"


def study_plots(scores: Scores) -> list[Illustration]:
    """Every plot that the study has the figures for."""
    others = [option for option in scores.options if option not in (TRAIN_SIZE, "select_top")]
    finished = scores.on("accuracy")  # which every fold defines
    plots = [
        _scatter(scores) if len(scores.datasets) >= FEWEST_DATASETS else _folds(scores),
        _critical_difference(scores),
        _curves(scores, "learning-curves", [TRAIN_SIZE], "training rows", "n_train"),
        _curves(scores, "sweeps", others, " or ".join(others)),
        _curves(scores, "attributes", ["select_top"], "columns kept", "attributes_kept"),
        _error_parts(finished),
        _calibration(finished),
        _timing(finished),
    ]
    return list(filter(None, plots))


@contextmanager
def _panels(
    names: Collection[str],
    aspect: float = 1,
    narrowest: float = _NARROWEST_INCHES,
    top: float = 0.4,
) -> Iterator[tuple[Figure, dict[str, Axes]]]:
    """A panel for each name, in rows of equal length; ``aspect`` is height over width."""
    rows = math.ceil(len(names) / _MOST_COLUMNS)
    columns = math.ceil(len(names) / rows)
    width = max(columns * _PANEL_INCHES, narrowest)
    with new_figure(width, rows * aspect * width / columns + top) as figure:
        places = figure.add_gridspec(rows, columns, wspace=0.06, hspace=0.06)
        yield figure, {name: figure.add_subplot(places[at]) for at, name in enumerate(names)}


@contextmanager
def _line_each(
    scores: Scores, learners: list[str], across: str, panels: int = 1
) -> Iterator[tuple[Figure, list[Axes]]]:
    """Panels with the learners from the top down, at heights counted from 0."""
    with new_figure(7.5, 1.2 + 0.28 * len(learners)) as figure:
        row = list(figure.subplots(1, panels, sharey=True, squeeze=False)[0])
        row[0].set_yticks(range(len(learners)), map(printable, labels(scores, learners)))
        for axes in row:
            axes.set(ylim=(len(learners) - 0.5, -0.5), xlabel=across)
            axes.grid(axis="x")
        yield figure, row
        figure.legend(*row[0].get_legend_handles_labels(), loc=_ABOVE, ncols=3)


def _log_scale(axes: Axes) -> None:
    axes.set_xscale("log")
    # The default labels of a log scale are mathtext, which the shared style turns off.
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def _folds(scores: Scores) -> Illustration | None:
    learners, datasets = scores.scored, scores.shared
    if not datasets:
        return None
    lines = np.arange(len(learners))
    with _line_each(scores, learners, heading(scores), len(datasets)) as (figure, panels):
        for dataset, axes in zip(datasets, panels, strict=True):
            values = scores.scale * np.array([scores.values[dataset, name] for name in learners])
            heights = lines[:, None] + np.linspace(0.15, 0.4, values.shape[1])  # to tell ties apart
            means = [scores.scale * scores.means[dataset, name] for name in learners]
            low, high = np.transpose([scores.interval(dataset, name) for name in learners])
            axes.plot(values.flat, heights.flat, ".", color=MUTED, ms=4, alpha=0.5, label="fold")
            axes.plot(means, lines, "o", color=COLOURS[0], label="mean")
            axes.hlines(lines, low, high, color=COLOURS[0], label="95% interval")
            axes.set_title(printable(dataset))
    caption = f"{_INTERVALS} Two that overlap may still differ, since the tests pair the folds."
    return Illustration("folds", "Scores", "The score on each fold", caption, figure)


def _scatter(scores: Scores) -> Illustration | None:
    baseline = scores.baseline
    rivals = [n for n in scores.learners if n != baseline and scores.shared_by([n, baseline])]
    if not rivals:
        return None
    means = {
        at: scores.scale * mean for at, mean in scores.means.items() if at[1] in scores.learners
    }
    low, high = min(means.values()), max(means.values())
    margin = 0.06 * (high - low or 1.0)
    limits = low - margin, high + margin
    with _panels(rivals) as (figure, panels):
        for rival, axes in panels.items():
            axes.plot(limits, limits, color=MUTED, linewidth=0.6, zorder=1)
            for finding, look in _POINTS.items():
                points = [
                    (means[dataset, baseline], means[dataset, rival])
                    for dataset in scores.shared_by([rival, baseline])
                    if (scores.outcome(dataset, rival, baseline) or Finding.TIE) is finding
                ]
                axes.scatter(*np.reshape(points, (-1, 2)).T, lw=0, label=finding.value, **look)
            across, up = map(printable, labels(scores, [baseline, rival]))
            axes.set(xlim=limits, ylim=limits, xlabel=across, ylabel=up)
            axes.locator_params(nbins=5)
            axes.grid()
        figure.legend(handles=axes.collections, loc=_ABOVE, ncols=3, title=heading(scores))
    tested = f"Wins and losses are by the {scores.test_title}."
    return Illustration(
        "scatter",
        "Scores",
        f"Each learner against {scores.labels[baseline]}",
        f"Each point is a data set's mean {scores.metric.title}. "
        f"{'Below' if scores.sign < 0 else 'Above'} the diagonal, the learner beats the baseline. "
        f"{tested if scores.testable else validity_note(scores)}",
        figure,
    )


def _critical_difference(scores: Scores) -> Illustration | None:
    if not can_rank(scores):
        return None
    test, names = scores.friedman, list(map(printable, labels(scores, scores.scored)))
    # Nemenyi's test follows only once Friedman's has found a difference.
    groups = test.groups() if test.p <= LEVEL else [list(range(len(names)))]
    return Illustration(
        "critical-difference",
        "Every pair",
        "Critical-difference diagram",
        f"Mean ranks on {scores.metric.title} over {coverage(scores)}. {friedman_finding(scores)} "
        f"A bar joins learners that Nemenyi's test cannot tell apart at {1 - LEVEL:.0%}.",
        critical_difference_figure(names, test.mean_ranks, test.critical_difference, groups),
    )


def _curves(
    scores: Scores, name: str, options: list[str], across: str, column: str = ""
) -> Illustration | None:
    """A curve for each family. A step stands at the mean of ``column``, or else at its value."""
    families = {
        label: steps for option in options for label, steps in scores.curves(option).items()
    }
    places = scores.each(pl.mean(column)) if column else {}
    if not families:
        return None
    legend_inches = 0.5 + 0.2 * len(families)
    with _panels(scores.datasets, 0.7, _CURVES_INCHES, legend_inches) as (figure, panels):
        for dataset, axes in panels.items():
            lines = []
            for at, (label, steps) in enumerate(families.items()):
                done = {value: n for value, n in steps.items() if (dataset, n) in scores.means}
                x = [places.get((dataset, learner), value) for value, learner in done.items()]
                y = [scores.scale * scores.means[dataset, learner] for learner in done.values()]
                colour, marker = COLOURS[at % len(COLOURS)], MARKERS[at % len(MARKERS)]
                lines += axes.plot(x, y, color=colour, marker=marker, ms=4, label=printable(label))
                band = np.reshape([scores.interval(dataset, n) for n in done.values()], (-1, 2))
                axes.fill_between(x, *band.T, color=colour, alpha=0.15, linewidth=0)
                last = scores.summaries[steps[max(steps)]]
                if name == "attributes" and (dataset, last.base) in scores.means:
                    level = scores.scale * scores.means[dataset, last.base]
                    axes.axhline(level, color=colour, linestyle="--", linewidth=0.8)
            axes.set_title(printable(dataset))
            if column:
                _log_scale(axes)
                low, high = axes.get_xlim()
                axes.xaxis.set_major_locator(
                    LogLocator(subs=[1, 2, 5] if high < 100 * low else [1])
                )
            else:
                axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            axes.grid()
        figure.supxlabel(printable(across), fontsize="medium")
        figure.supylabel(heading(scores), fontsize="medium")
        figure.legend(handles=lines, loc=_ABOVE)
    return Illustration(
        name,
        "Options and sizes",
        f"Score against {across}",
        f"{_INTERVALS} The best point of a curve flatters, since the test folds chose it."
        + (" A dashed line is the learner with all columns." if name == "attributes" else ""),
        figure,
    )


def _error_parts(scores: Scores) -> Illustration | None:
    if not (parts := diagnostics.bias_and_variance(scores)):
        return None
    learners = sorted(parts, key=lambda name: parts[name].sum())
    bias, variance = 100 * np.array([parts[name].mean(axis=0) for name in learners]).T
    with _line_each(scores, learners, "error (%)") as (figure, [axes]):
        axes.barh(range(len(bias)), bias, 0.65, color=COLOURS[0], label="bias")
        axes.barh(range(len(bias)), variance, 0.65, bias, color=COLOURS[4], label="variance")
    caption = f"Means over {coverage(scores)}."
    return Illustration(
        "bias-variance", "Bias and variance", "The parts of the error", caption, figure
    )


def _calibration(scores: Scores) -> Illustration | None:
    if not (bins := diagnostics.calibration(scores)):
        return None
    centres = (np.arange(CALIBRATION_BINS) + 0.5) / CALIBRATION_BINS
    with _panels(bins) as (figure, panels):
        for learner, axes in panels.items():
            share, *sums = bins[learner].mean(axis=0)
            confidence, accuracy = (each[share > 0] / share[share > 0] for each in sums)
            axes.bar(centres, share, width=0.9 / CALIBRATION_BINS, color=FAINT)
            axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6)
            axes.plot(confidence, accuracy, "o-", color=COLOURS[0], ms=4, clip_on=False)
            axes.set(xlim=(0, 1), ylim=(0, 1), title=printable(scores.labels[learner]))
        figure.supxlabel("probability of the predicted class", fontsize="medium")
        figure.supylabel("share predicted rightly", fontsize="medium")
    return Illustration(
        "calibration",
        "Metrics and time",
        "Calibration",
        "Test rows binned by the probability of their predicted class, with equal weight for each "
        f"of {coverage(scores)}. Below the diagonal a learner is overconfident. Grey bars are the "
        "share of rows in each bin.",
        figure,
    )


def _timing(scores: Scores) -> Illustration | None:
    if not (seconds := diagnostics.seconds(scores)):
        return None
    learners = sorted(seconds, key=lambda name: seconds[name].sum())
    times = np.maximum([seconds[name] for name in learners], _SHORTEST_SECONDS)
    with _line_each(scores, learners, "seconds") as (figure, [axes]):
        for at, name in enumerate(["fit", "predict"]):
            axes.plot(times[:, at], range(len(times)), MARKERS[at], alpha=0.85, label=name)
        _log_scale(axes)
        decades = np.log10(times)
        axes.set_xlim(10 ** np.floor(decades.min() - 0.05), 10 ** np.ceil(decades.max() + 0.05))
    caption = f"Total time on all folds of {coverage(scores)}."
    return Illustration("timing", "Metrics and time", "Time", caption, figure)
