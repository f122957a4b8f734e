"""Demšar's critical-difference diagram."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weka_hnb.core.arrays import Floats
from weka_hnb.render.figures import COLOURS, INK, MUTED, new_figure

# The vertical axis counts lines of text downwards.
_LINE_INCHES = 0.24
_BAR_LINES = 0.4
_RULER_LINE = -1.7
_SCALE_INCHES = 5.0
_CHARACTER_INCHES = 0.085
_MOST_TICKS = 20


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
