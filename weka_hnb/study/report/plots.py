"""How a study's plots are drawn. They take plain arrays, and know nothing of studies."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.render.figures import COLOURS, FAINT, INK, MARKERS, MUTED, new_figure

_MOST_COLUMNS = 4
_PANEL_INCHES = 2.6
_NARROWEST_INCHES = 3.6  # room for a legend above a single panel
# Ties come first, so that wins and losses are drawn over them.
_KINDS = ((0, "tie", MUTED, "o"), (1, "win", COLOURS[0], "^"), (-1, "loss", COLOURS[1], "v"))
# The vertical axis of a critical-difference diagram counts lines of text downwards.
_LINE_INCHES = 0.24
_BAR_LINES = 0.4
_RULER_LINE = -1.7
_SCALE_INCHES = 5.0
_CHARACTER_INCHES = 0.085
_MOST_TICKS = 20
_SHORTEST_SECONDS = 1e-6  # a log scale has no place for 0


@contextmanager
def _new_panels(count: int, aspect: float = 1.0) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure with ``count`` panels in rows of equal length; ``aspect`` is height over width."""
    rows = math.ceil(count / _MOST_COLUMNS)
    columns = math.ceil(count / rows)
    width = max(columns * _PANEL_INCHES, _NARROWEST_INCHES)
    with new_figure(width, rows * aspect * width / columns + 0.4) as figure:
        grid = figure.add_gridspec(rows, columns, wspace=0.06, hspace=0.06)
        yield figure, [figure.add_subplot(grid[divmod(at, columns)]) for at in range(count)]


class Pairing(NamedTuple):
    label: str
    baseline: Floats
    scores: Floats
    outcomes: Ints  # 1 for a significant win, -1 for a loss, else 0


def scatter_figure(pairings: Sequence[Pairing], baseline: str, metric: str) -> Figure:
    values = np.concatenate([part for pair in pairings for part in (pair.baseline, pair.scores)])
    margin = 0.06 * (np.ptp(values) or 1.0)
    limits = (values.min() - margin, values.max() + margin)
    with _new_panels(len(pairings)) as (figure, panels):
        for axes, pair in zip(panels, pairings, strict=True):
            axes.plot(limits, limits, color=MUTED, linewidth=0.6, zorder=1)
            for outcome, name, colour, marker in _KINDS:
                chosen = pair.outcomes == outcome
                axes.scatter(
                    pair.baseline[chosen],
                    pair.scores[chosen],
                    s=26 if outcome else 16,
                    color=colour,
                    marker=marker,
                    alpha=0.85 if outcome else 0.55,
                    linewidths=0,
                    label=name,
                )
            axes.set(xlim=limits, ylim=limits, xlabel=baseline, ylabel=pair.label)
            axes.locator_params(nbins=5)
            axes.grid()
        handles, names = panels[0].get_legend_handles_labels()
        figure.legend(handles, names, loc="outside upper center", ncols=3, title=metric)
    return figure


def critical_difference_figure(
    labels: Sequence[str],
    mean_ranks: Floats,
    critical_difference: float,
    groups: Sequence[Sequence[int]],
) -> Figure:
    """Learners on a scale of mean ranks, best on the left. A bar joins each of the ``groups``."""
    count = len(labels)
    order = np.argsort(mean_ranks, kind="stable")
    left, right = order[: math.ceil(count / 2)], order[math.ceil(count / 2) :][::-1]
    first_line = _BAR_LINES * len(groups) + 1
    top, bottom = _RULER_LINE - 1.1, first_line + len(left) - 0.3
    # With few data sets the critical difference is longer than the whole scale.
    end = max(count, 1 + critical_difference)
    ranks_per_inch = (end - 1) / _SCALE_INCHES
    margin = 0.9 + _CHARACTER_INCHES * max(map(len, labels))
    with new_figure(_SCALE_INCHES + 2 * margin, _LINE_INCHES * (bottom - top)) as figure:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.set_xlim(1 - margin * ranks_per_inch, end + margin * ranks_per_inch)
        axes.set_ylim(bottom, top)
        _draw_scale(axes, count, critical_difference)
        reach = 0.2 * ranks_per_inch
        for side, edge, align in ((left, 1 - reach, "right"), (right, count + reach, "left")):
            for line, learner in enumerate(side):
                rank, height = mean_ranks[learner], first_line + line
                axes.plot([rank, rank, edge], [0, height, height], color=MUTED, linewidth=0.8)
                offset = -reach / 3 if align == "right" else reach / 3
                text = f"{labels[learner]} ({rank:.2f})"
                axes.text(edge + offset, height, text, ha=align, va="center")
        for line, group in enumerate(groups, 1):
            ranks = mean_ranks[list(group)]
            axes.plot(
                [ranks.min() - reach / 5, ranks.max() + reach / 5],
                [_BAR_LINES * line] * 2,
                color=COLOURS[0],
                linewidth=3,
                solid_capstyle="round",
            )
    return figure


def _draw_scale(axes: Axes, count: int, critical_difference: float) -> None:
    axes.plot([1, count], [0, 0], color=INK, linewidth=1)
    for rank in range(1, count + 1, math.ceil(count / _MOST_TICKS)):
        axes.plot([rank, rank], [0, -0.25], color=INK, linewidth=1)
        axes.text(rank, -0.35, str(rank), ha="center", va="bottom")
    axes.plot([1, 1 + critical_difference], [_RULER_LINE] * 2, color=INK, linewidth=1, marker="|")
    text = f"critical difference {critical_difference:.2f}"
    axes.text(1, _RULER_LINE - 0.25, text, ha="left", va="bottom", color=MUTED)


class Curve(NamedTuple):
    label: str
    steps: Floats
    scores: Floats
    level: float | None = None  # a score to compare with


def curves_figure(datasets: Mapping[str, Sequence[Curve]], across: str, metric: str) -> Figure:
    """A panel for each data set. Curves with the same label look the same in every panel."""
    labels = list(dict.fromkeys(curve.label for curves in datasets.values() for curve in curves))
    handles = {}
    with _new_panels(len(datasets), aspect=0.8) as (figure, panels):
        for axes, (dataset, curves) in zip(panels, datasets.items(), strict=True):
            for curve in curves:
                at = labels.index(curve.label)
                colour, marker = COLOURS[at % len(COLOURS)], MARKERS[at % len(MARKERS)]
                order = np.argsort(curve.steps, kind="stable")
                (handles[curve.label],) = axes.plot(
                    curve.steps[order], curve.scores[order], color=colour, marker=marker, ms=4
                )
                if curve.level is not None:
                    shared = sum(other.level == curve.level for other in curves) > 1
                    shade = MUTED if shared else colour
                    axes.axhline(curve.level, color=shade, linestyle="--", linewidth=0.8)
            axes.set_title(dataset)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            axes.grid()
        figure.supxlabel(across, fontsize="medium")
        figure.supylabel(metric, fontsize="medium")
        columns = min(len(labels), max(2, len(panels)), 4)
        figure.legend(handles.values(), handles, loc="outside upper center", ncols=columns)
    return figure


class Reliability(NamedTuple):
    """One learner's bins, without the empty ones."""

    label: str
    confidence: Floats
    accuracy: Floats
    share: Floats


def calibration_figure(learners: Sequence[Reliability], bins: int) -> Figure:
    """A panel for each learner, over ``bins`` bins of equal width."""
    with _new_panels(len(learners)) as (figure, panels):
        for axes, learner in zip(panels, learners, strict=True):
            centres = (np.minimum(np.floor(learner.confidence * bins), bins - 1) + 0.5) / bins
            axes.bar(centres, learner.share, width=0.9 / bins, color=FAINT)
            axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6)
            axes.plot(
                learner.confidence, learner.accuracy, "o-", color=COLOURS[0], ms=4, clip_on=False
            )
            axes.set(xlim=(0, 1), ylim=(0, 1), title=learner.label)
        figure.supxlabel("probability of the predicted class", fontsize="medium")
        figure.supylabel("share predicted rightly", fontsize="medium")
    return figure


def error_parts_figure(labels: Sequence[str], bias: Floats, variance: Floats) -> Figure:
    """A stacked bar for each learner, with the least error at the top."""
    order, lines = np.argsort(bias + variance, kind="stable"), np.arange(len(labels))
    with new_figure(7.5, 1.1 + 0.28 * len(labels)) as figure:
        axes = figure.add_subplot()
        axes.barh(lines, bias[order], 0.65, color=COLOURS[0], label="bias")
        axes.barh(
            lines, variance[order], 0.65, left=bias[order], color=COLOURS[4], label="variance"
        )
        axes.set_yticks(lines, [labels[at] for at in order])
        axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel="error (%)")
        axes.grid(axis="x")
        figure.legend(loc="outside upper center", ncols=2)
    return figure


def timing_figure(labels: Sequence[str], fit: Floats, predict: Floats) -> Figure:
    """Seconds on a log scale, with the quickest learner at the top."""
    order = np.argsort(fit + predict, kind="stable")
    lines = np.arange(len(labels))
    times = np.maximum([fit[order], predict[order]], _SHORTEST_SECONDS)
    with new_figure(7.5, 1.1 + 0.28 * len(labels)) as figure:
        axes = figure.add_subplot()
        for at, name in enumerate(("fit", "predict")):
            axes.plot(times[at], lines, MARKERS[at], color=COLOURS[at], alpha=0.85, label=name)
        axes.set_xscale("log")
        decades = np.log10(times)
        axes.set_xlim(10 ** np.floor(decades.min() - 0.05), 10 ** np.ceil(decades.max() + 0.05))
        # The default labels of a log scale are mathtext, which the shared style turns off.
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_yticks(lines, [labels[at] for at in order])
        axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel="seconds")
        axes.grid()
        figure.legend(loc="outside upper center", ncols=2)
    return figure
