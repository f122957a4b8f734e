"""Demšar's critical-difference diagram."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from weka_hnb.core.arrays import Floats
from weka_hnb.render.figures import COLOURS, INK, MUTED, new_figure

# The vertical axis counts lines of text downwards.
_LINE_INCHES = 0.24
_BAR_LINES = 0.4
_RULER_LINE = 0.5
_SCALE_INCHES = 5.0
_CHARACTER_INCHES = 0.085


def critical_difference_figure(
    labels: Sequence[str],
    mean_ranks: Floats,
    critical_difference: float,
    groups: Sequence[Sequence[int]],
) -> Figure:
    """Learners on a scale of mean ranks, best on the left. A bar joins each of the ``groups``."""
    count, order = len(labels), np.argsort(mean_ranks, kind="stable")
    half = math.ceil(count / 2)
    first_line = _BAR_LINES * len(groups) + 1.6
    # With few data sets the critical difference is longer than the whole scale.
    end = max(count, 1 + critical_difference)
    width = _SCALE_INCHES + 2 * (0.9 + _CHARACTER_INCHES * max(map(len, labels)))
    with new_figure(width, 0.7 + _LINE_INCHES * (first_line + half)) as figure:
        axes = figure.add_subplot(xlim=(1, end), ylim=(first_line + half - 0.5, 0), yticks=[])
        axes.set_title(
            f"mean rank; the ruler is the critical difference, {critical_difference:.2f}"
        )
        axes.spines[:].set_visible(False)
        axes.spines["top"].set_visible(True)
        axes.xaxis.tick_top()
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.plot([1, 1 + critical_difference], [_RULER_LINE] * 2, "|-", color=INK, clip_on=False)
        sides = [(order[:half], 1, -6, "right"), (order[half:][::-1], end, 6, "left")]
        for side, edge, shift, align in sides:
            for line, learner in enumerate(side):
                rank, height = mean_ranks[learner], first_line + line
                axes.plot([rank, rank, edge], [0, height, height], c=MUTED, lw=0.8, clip_on=False)
                text, place = f"{labels[learner]} ({rank:.2f})", (edge, height)
                axes.annotate(
                    text, place, (shift, 0), textcoords="offset points", ha=align, va="center"
                )
        for line, group in enumerate(groups, 1):
            ends = mean_ranks[list(group)].min(), mean_ranks[list(group)].max()
            heights = [_RULER_LINE + 0.3 + _BAR_LINES * line] * 2
            axes.plot(ends, heights, "o-", color=COLOURS[0], lw=3, ms=3, clip_on=False)
    return figure
