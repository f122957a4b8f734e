"""Time spent fitting and predicting."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter
from numpy.typing import NDArray

from weka_hnb.report.figures import COLOURS, MARKERS, new_figure

_SHORTEST_SECONDS = 1e-6  # a log scale has no place for 0


def timing_figure(
    labels: Sequence[str], fit: NDArray[np.float64], predict: NDArray[np.float64]
) -> Figure:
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
