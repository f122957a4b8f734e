"""Reliability diagrams: how often a learner is right, against how sure it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from weka_hnb.report.figures import COLOURS, FAINT, MUTED
from weka_hnb.report.study.plots.panels import new_panels


class Reliability(NamedTuple):
    """One learner's bins, without the empty ones."""

    label: str
    confidence: NDArray[np.float64]
    accuracy: NDArray[np.float64]
    share: NDArray[np.float64]


def calibration_figure(learners: Sequence[Reliability], bins: int) -> Figure:
    """A panel for each learner, over ``bins`` bins of equal width."""
    with new_panels(len(learners)) as (figure, panels):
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
