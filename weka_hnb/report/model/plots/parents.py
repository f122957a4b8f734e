"""The heat map of hidden-parent weights."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from weka_hnb.report.figures import FAINT, INK, new_figure
from weka_hnb.report.model.plots.labels import axis_label

_MOST_NAMED = 60
_MOST_NUMBERED = 14
_LETTER_INCHES = 0.07


def parent_weights_figure(names: Sequence[str], weights: NDArray[np.float64]) -> Figure:
    """Row i shows how much each other attribute weighs in the hidden parent of attribute i."""
    count = len(names)
    labels = [axis_label(name) for name in names] if count <= _MOST_NAMED else []
    side = max(2.2, 0.42 * count) if count <= _MOST_NUMBERED else np.clip(0.17 * count, 5, 9)
    margin = 0.5 + _LETTER_INCHES * max(map(len, labels), default=3)
    heaviest = weights.max(initial=0) or 1.0
    with new_figure(side + margin + 1, side + margin) as figure:
        axes = figure.add_subplot(facecolor=FAINT)
        shown = np.ma.masked_array(weights, np.eye(count, dtype=bool))
        image = axes.imshow(shown, cmap="Blues", vmin=0, vmax=heaviest, interpolation="none")
        figure.colorbar(image, shrink=0.6, label="weight").outline.set_visible(False)
        if labels:
            axes.set_xticks(range(count), labels, rotation=90)
            axes.set_yticks(range(count), labels)
        by_position = "" if labels else ", by position"
        axes.set(xlabel=f"parent{by_position}", ylabel=f"column{by_position}")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if count <= _MOST_NUMBERED:
            for (row, column), weight in np.ma.ndenumerate(shown):
                colour = "white" if weight > 0.6 * heaviest else INK
                axes.text(column, row, f"{weight:.2f}", ha="center", va="center", c=colour, size=8)
    return figure
