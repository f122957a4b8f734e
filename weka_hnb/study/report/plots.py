"""A study's plots."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Final

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from weka_hnb.core.arrays import Floats
from weka_hnb.evaluation.significance import FEWEST_DATASETS, LEVEL, Finding
from weka_hnb.render.document import printable
from weka_hnb.render.figures import COLOURS, MARKERS, MUTED, Illustration, new_figure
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
_POINTS = {
    Finding.TIE: (MUTED, "."),
    Finding.WIN: (COLOURS[0], "^"),
    Finding.LOSS: (COLOURS[1], "v"),
}
_INTERVALS = "The 95% intervals of the means allow for the overlap of training folds."
_ABOVE: Final = "outside upper center"


def study_plots(scores: Scores) -> list[Illustration]:
    """Every plot that the study has the figures for."""
    others = [option for option in scores.options if option not in (TRAIN_SIZE, "select_top")]
    plots = [
        _scatter(scores) if len(scores.datasets) >= FEWEST_DATASETS else _folds(scores),
        _critical_difference(scores),
        _curves(scores, "learning-curves", [TRAIN_SIZE], "training rows", "n_train"),
        _curves(scores, "sweeps", others, " or ".join(others)),
        _curves(scores, "attributes", ["select_top"], "columns kept", "attributes_kept"),
        *_diagnostics(scores.on("accuracy")),  # which every fold defines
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
        row[0].set_yticks(range(len(learners)), labels(scores, learners))
        for axes in row:
            axes.set(ylim=(len(learners) - 0.5, -0.5), xlabel=across)
            axes.grid(axis="x")
        yield figure, row
        figure.legend(*row[0].get_legend_handles_labels(), loc=_ABOVE, ncols=3)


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
    with _panels(rivals) as (figure, panels):
        for rival, axes in panels.items():
            datasets = scores.shared_by([rival, baseline])
            x, y = (
                scores.scale * np.array([scores.means[d, n] for d in datasets])
                for n in (baseline, rival)
            )
            found = np.array([scores.outcome(d, rival, baseline) or Finding.TIE for d in datasets])
            for finding, (colour, marker) in _POINTS.items():
                chosen = found == finding
                axes.scatter(x[chosen], y[chosen], 20, colour, marker=marker, label=finding.value)
            limits = min(axes.viewLim.min), max(axes.viewLim.max)
            axes.plot(limits, limits, color=MUTED, linewidth=0.6, zorder=1)
            across, up = labels(scores, [baseline, rival])
            axes.set(xlim=limits, ylim=limits, xlabel=across, ylabel=up)
            axes.grid()
        figure.legend(handles=axes.collections, loc=_ABOVE, ncols=3, title=heading(scores))
    return Illustration(
        "scatter",
        "Scores",
        f"Each learner against {scores.labels[baseline]}",
        f"Each point is a data set. Wins and losses are by the {scores.test_title}. "
        + validity_note(scores),
        figure,
    )


def _critical_difference(scores: Scores) -> Illustration | None:
    if not can_rank(scores):
        return None
    test, names = scores.friedman, labels(scores, scores.scored)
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
                axes.set_xscale("log")
                # The default labels of a log scale are mathtext, which the shared style turns off.
                axes.xaxis.set(major_formatter="{x:g}", minor_formatter="")
                axes.xaxis.set_major_locator(LogLocator(subs=[1, 3]))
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


def _stacked(scores: Scores, parts: dict[str, Floats], names: list[str], across: str) -> Figure:
    """A bar of two parts for each learner, with the shortest at the top."""
    learners = sorted(parts, key=lambda name: parts[name].sum())
    first, second = np.transpose([parts[name] for name in learners])
    with _line_each(scores, learners, across) as (figure, [axes]):
        axes.barh(range(len(learners)), first, 0.65, label=names[0])
        axes.barh(range(len(learners)), second, 0.65, first, color=COLOURS[4], label=names[1])
    return figure


def _diagnostics(scores: Scores) -> Iterator[Illustration]:
    over = f"Over {coverage(scores)}."
    if parts := diagnostics.bias_and_variance(scores):
        means = {learner: 100 * each.mean(axis=0) for learner, each in parts.items()}
        figure = _stacked(scores, means, ["bias", "variance"], "mean error (%)")
        yield Illustration(
            "bias-variance", "Bias and variance", "The parts of the error", over, figure
        )
    if seconds := diagnostics.seconds(scores):
        caption = f"{over} Below the diagonal a learner is overconfident."
        yield Illustration(
            "calibration", "Metrics and time", "Calibration", caption, _calibration(scores)
        )
        figure = _stacked(scores, seconds, ["fit", "predict"], "seconds in all")
        yield Illustration("timing", "Metrics and time", "Time", over, figure)


def _calibration(scores: Scores) -> Figure:
    with new_figure(_CURVES_INCHES, 3.6) as figure:
        axes = figure.add_subplot(xlabel="probability of the predicted class", ylabel="accuracy")
        axes.axline((1, 1), slope=1, color=MUTED, linewidth=0.6)
        lines = []
        for marker, (learner, bins) in zip(cycle(MARKERS), diagnostics.calibration(scores).items()):
            share, *sums = bins.mean(axis=0)
            confidence, accuracy = (each[share > 0] / share[share > 0] for each in sums)
            lines += axes.plot(confidence, accuracy, marker=marker, label=scores.labels[learner])
        figure.legend(handles=lines, loc="outside right upper")
    return figure
