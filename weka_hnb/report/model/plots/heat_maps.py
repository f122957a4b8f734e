"""Heat maps: the tables of pairs, and the weights of hidden parents."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from weka_hnb.arrays import Ints
from weka_hnb.model.bands import MISSING
from weka_hnb.model.terms import Term
from weka_hnb.report.figures import FAINT, INK, MUTED, new_figure
from weka_hnb.report.model.plots.columns import ACROSS, AGAINST, FOR, axis_label, cut_ticks

MOST_GROUPS_SHOWN = 14
_MOST_NAMED = 60
_MOST_NUMBERED = 14
_LETTER_INCHES = 0.07
_TICK_CHARACTERS = 70
_EFFECTS = LinearSegmentedColormap.from_list("effects", [AGAINST, "white", FOR])


def pairs_figure(pairs: Sequence[Term], positive: int) -> Figure:
    """A map for each pair, all on one scale. A dot marks a cell with no training rows."""
    pairs = list(map(_labels_down, pairs))
    sides = [[_side(pair, axis) for axis in (0, 1)] for pair in pairs]
    cells = [np.ix_(x[0], y[0]) for x, y in sides]
    maps = [pair.effects(positive)[drawn].T for pair, drawn in zip(pairs, cells, strict=True)]
    reach = max(np.abs(each).max() for each in maps) or 1.0
    below, beside = (
        _LETTER_INCHES * max(len(name) for side in sides for name in side[axis][2])
        for axis in (0, 1)
    )
    across = min(ACROSS - (beside > 1.2), len(pairs))
    down = -(-len(pairs) // across)
    with new_figure(0.9 + (3.1 + beside) * across, (3.1 + 0.7 * below) * down) as figure:
        for at, (pair, effects, (x, y)) in enumerate(zip(pairs, maps, sides, strict=True)):
            axes = figure.add_subplot(down, across, at + 1)
            mesh = axes.pcolormesh(effects, cmap=_EFFECTS, vmin=-reach, vmax=reach)
            if pair.rows is not None:
                empty = np.argwhere(pair.rows[cells[at]] == 0).T + 0.5
                axes.plot(*empty, ".", color=MUTED, markersize=2)
            axes.set_xticks(x[1], x[2], rotation=45, ha="right", rotation_mode="anchor")
            axes.set_yticks(y[1], y[2])
            axes.set_xlabel(axis_label(pair.axes[0].attribute.name), weight="bold")
            axes.set_ylabel(axis_label(pair.axes[1].attribute.name), weight="bold")
            axes.tick_params(labelsize=8, length=2)
            axes.spines[:].set_visible(False)
        bar = figure.colorbar(mesh, ax=figure.axes, shrink=0.7 / down, label="effect")
        bar.outline.set_visible(False)
    return figure


def _labels_down(pair: Term) -> Term:
    """Long names read better beside a map than under it."""
    first, second = (max(map(len, bands.names)) * (not bands.is_scale) for bands in pair.axes)
    if first <= second:
        return pair
    weights = None if pair.weights is None else pair.weights.swapaxes(0, 1)
    return Term(pair.axes[::-1], pair.log_values.swapaxes(0, 1), weights, pair.log_prior)


def _side(pair: Term, axis: int) -> tuple[Ints, list[float], list[str]]:
    """The bands to draw along one axis of a map, and the places and names of its ticks."""
    bands = pair.axes[axis]
    if bands.is_scale:
        drawn = [band for band, _, _ in bands.runs]
        places, names = cut_ticks(bands, _TICK_CHARACTERS)
        if bands.attribute.gap_is_value:
            places, names = [*places, len(drawn) + 0.5], [*names, MISSING]
            drawn.append(bands.gap)
        return np.array(drawn), places, names
    rows = np.ones(len(bands)) if pair.rows is None else pair.rows.sum(axis=1 - axis)
    kept = np.sort(np.argsort(-rows[:-1], stable=True)[:MOST_GROUPS_SHOWN])
    names = [axis_label(bands.names[band]) for band in kept]
    return kept, [at + 0.5 for at in range(len(kept))], names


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
