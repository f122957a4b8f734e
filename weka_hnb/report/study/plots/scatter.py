"""Learners against a baseline, with a point for each data set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from weka_hnb.report.figures import COLOURS, MUTED
from weka_hnb.report.study.plots.panels import new_panels

# Ties come first, so that wins and losses are drawn over them.
_KINDS = ((0, "tie", MUTED, "o"), (1, "win", COLOURS[0], "^"), (-1, "loss", COLOURS[1], "v"))


class Pairing(NamedTuple):
    label: str
    baseline: NDArray[np.float64]
    scores: NDArray[np.float64]
    outcomes: NDArray[np.int_]  # 1 for a significant win, -1 for a loss, else 0


def scatter_figure(pairings: Sequence[Pairing], baseline: str, metric: str) -> Figure:
    values = np.concatenate([part for pair in pairings for part in (pair.baseline, pair.scores)])
    margin = 0.06 * (np.ptp(values) or 1.0)
    limits = (values.min() - margin, values.max() + margin)
    with new_panels(len(pairings)) as (figure, panels):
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
