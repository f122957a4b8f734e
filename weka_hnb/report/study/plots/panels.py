"""Figures made of several small panels."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weka_hnb.report.figures import new_figure

_MOST_COLUMNS = 4
_PANEL_INCHES = 2.6
_NARROWEST_INCHES = 3.6  # room for a legend above a single panel


@contextmanager
def new_panels(count: int, aspect: float = 1.0) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure with ``count`` panels in rows of equal length; ``aspect`` is height over width."""
    rows = math.ceil(count / _MOST_COLUMNS)
    columns = math.ceil(count / rows)
    width = max(columns * _PANEL_INCHES, _NARROWEST_INCHES)
    with new_figure(width, rows * aspect * width / columns + 0.4) as figure:
        grid = figure.add_gridspec(rows, columns, wspace=0.06, hspace=0.06)
        yield figure, [figure.add_subplot(grid[divmod(at, columns)]) for at in range(count)]
