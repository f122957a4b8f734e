"""Score against the number of attributes kept."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from weka_hnb.report.figures import COLOURS, MARKERS, MUTED
from weka_hnb.report.study.plots.panels import new_panels


class Curve(NamedTuple):
    label: str
    kept: NDArray[np.float64]
    scores: NDArray[np.float64]
    unselected: float | None  # the score with every attribute


def sweep_figure(datasets: Mapping[str, Sequence[Curve]], metric: str) -> Figure:
    """A panel for each data set. Curves with the same label look the same in every panel."""
    labels = list(dict.fromkeys(curve.label for curves in datasets.values() for curve in curves))
    handles = {}
    with new_panels(len(datasets), aspect=0.8) as (figure, panels):
        for axes, (dataset, curves) in zip(panels, datasets.items(), strict=True):
            for curve in curves:
                at = labels.index(curve.label)
                colour, marker = COLOURS[at % len(COLOURS)], MARKERS[at % len(MARKERS)]
                order = np.argsort(curve.kept, kind="stable")
                (handles[curve.label],) = axes.plot(
                    curve.kept[order], curve.scores[order], color=colour, marker=marker, ms=4
                )
                if curve.unselected is not None:
                    shared = sum(other.unselected == curve.unselected for other in curves) > 1
                    shade = MUTED if shared else colour
                    axes.axhline(curve.unselected, color=shade, linestyle="--", linewidth=0.8)
            axes.set_title(dataset)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            axes.grid()
        figure.supxlabel("attributes kept", fontsize="medium")
        figure.supylabel(metric, fontsize="medium")
        columns = min(len(labels), len(panels), 4)
        figure.legend(handles.values(), handles, loc="outside upper center", ncols=columns)
    return figure
