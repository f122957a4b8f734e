"""A model's tables as figures: step curves, bars and heat maps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.render.figures import COLOURS, FAINT, INK, MUTED, new_figure
from weka_hnb.scoring.bands import MISSING, Bands, cut_names
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.terms import Term

MOST_LABELS_SHOWN = 12
ACROSS = 3
FOR, AGAINST, _RATE = COLOURS[1], COLOURS[0], COLOURS[2]
_PALE = 0.3
_Z = 1.96
_SPACE, _STEP_APART = 0.07, 0.12  # in lengths of the curve
_LONGEST_LABEL = 34
_TICK_CHARACTERS = 30
_MOST_RATES = 25
MOST_GROUPS_SHOWN = 14
_MOST_NAMED = 60
_LETTER_INCHES = 0.07
_HEAT_MAP_TICK_CHARACTERS = 70
_EFFECTS = LinearSegmentedColormap.from_list("effects", [AGAINST, "white", FOR])


def axis_label(text: str) -> str:
    """On one line, and cut in the middle, since long names tend to differ at their ends."""
    text = "".join(each if each.isprintable() else " " for each in text)
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def numbers_figure(model: TrainedModel, shown: Sequence[Term], positive: int) -> Figure:
    """A panel for each number: its effect above, and its training rows below. All share a scale."""
    across, down = min(ACROSS, len(shown)), -(-len(shown) // ACROSS)
    reach = _reach(model, shown, positive)
    heights = [2] if model.value_weights is None else [2, 1]
    with new_figure(0.4 + 3.8 * across, (0.9 + 0.65 * sum(heights)) * down) as figure:
        grid = figure.add_gridspec(down * len(heights), across, height_ratios=heights * down)
        for at, term in enumerate(shown):
            line, place = divmod(at, across)
            axes = figure.add_subplot(grid[line * len(heights), place])
            _draw_steps(axes, model, term, positive)
            axes.set(ylim=(-reach, reach), ylabel="" if place else "effect")
            if heights[1:]:
                axes.tick_params(labelbottom=False)
                below = figure.add_subplot(grid[line * 2 + 1, place], sharex=axes)
                below.set_ylabel("" if place else "rows")
                _draw_rows(below, term, positive, model.solid_rows)
    return figure


def labels_figure(model: TrainedModel, shown: Sequence[Term], positive: int) -> Figure:
    """A panel for each column and a bar for each of its commonest labels, all on one scale."""
    kept = [_commonest(term, positive) for term in shown]
    names = [_bar_labels(term, places, positive) for term, places in zip(shown, kept, strict=True)]
    wide = 2.3 + 0.06 * max(len(name) for each in names for name in each)
    across = min(ACROSS - (wide > 4.2), len(shown))
    reach = _reach(model, shown, positive)
    lines = [max(2, *map(len, kept[at : at + across])) for at in range(0, len(kept), across)]
    with new_figure(0.3 + wide * across, sum(0.75 + 0.2 * count for count in lines)) as figure:
        grid = figure.add_gridspec(len(lines), across, height_ratios=lines)
        for at, (term, places) in enumerate(zip(shown, kept, strict=True)):
            axes, effects = figure.add_subplot(grid[at]), term.effects(positive)[places]
            shades = np.where(term.rows[places] >= model.solid_rows, 1.0, _PALE)
            colours = list(zip(np.where(effects > 0, FOR, AGAINST), shades, strict=True))
            axes.barh(range(len(places)), effects, 0.72, color=colours)
            reaches = _Z * term.standard_errors(positive)[places]
            axes.errorbar(
                effects, range(len(places)), xerr=reaches, fmt="none", color=MUTED, lw=0.9
            )
            axes.axvline(0, color=MUTED, linewidth=0.7)
            axes.set_yticks(range(len(places)), names[at])
            axes.set(xlim=(-reach, reach), ylim=(lines[at // across] - 0.5, -0.5))
            axes.set_title(axis_label(term.name), weight="bold")
            if (seen := len(_seen(term))) > len(places):
                axes.set_xlabel(f"{len(places)} of {seen:,} labels", color=MUTED)
            axes.tick_params(axis="y", length=0, labelsize=8)
            axes.spines["left"].set_visible(False)
            axes.grid(axis="x")
    return figure


def cut_ticks(bands: Bands, characters: int) -> tuple[list[float], list[str]]:
    """Places and names along an axis on which band i runs from i to i + 1.

    A few whole numbers stand under their own bands; otherwise the cuts between bands are named.
    """
    runs = bands.runs
    names = [bands.names[band] for band, _, _ in runs]
    places = [at + 0.5 for at in range(len(runs))]
    if len(runs) > 1 and (max(map(len, names)) + 1) * len(runs) > characters:
        edges = cut_names(bands.attribute)
        names = [edges[last] for _, _, last in runs[:-1]]
        places = list(range(1, len(runs)))
        if bands.is_whole:  # the cut is then the last value of its band
            places = [place - 0.5 for place in places]
    step = -(-len(names) * (max(map(len, names)) + 2) // characters)
    return places[step // 2 :: step], names[step // 2 :: step]


def _seen(term: Term) -> Ints:
    return np.flatnonzero(term.rows) if term.rows.any() else np.arange(len(term.axes[0]) - 1)


def _reach(model: TrainedModel, shown: Sequence[Term], positive: int) -> float:
    """Thin bands are noise, and do not set the scale."""
    pooled = [term.pooled(model.solid_rows) for term in shown]
    effects = [term.effects(positive)[term.rows >= model.solid_rows] for term in pooled]
    return 1.2 * np.abs(np.concatenate(effects)).max(initial=0) or 1.0


class _Steps:
    """A number's bands along an axis: its bins, and beside them its codes and any gap."""

    def __init__(self, term: Term) -> None:
        (bands,) = term.axes
        bins = len(bands.runs)
        apart = [band for band in range(bins, len(bands)) if term.rows[band]]
        self._order = [*range(bins), *(each for band in apart for each in (len(bands), band))]
        widths = [0, *[1] * bins, *[_SPACE * bins, _STEP_APART * bins] * len(apart)]
        self.edges = np.cumsum(widths)
        places, names = cut_ticks(bands, _TICK_CHARACTERS)
        self.places = [*places, *self.edges[bins + 1 :: 2] + _STEP_APART * bins / 2]
        self.names = [
            *names,
            *(
                MISSING if at == bands.gap else bands.names[at].removeprefix("code ")
                for at in apart
            ),
        ]

    def of(self, by_band: Floats) -> Floats:
        """With NaN in the spaces."""
        return np.append(by_band, np.nan)[self._order]


def _draw_steps(axes: Axes, model: TrainedModel, term: Term, positive: int) -> None:
    steps = _Steps(term)
    edges, curve = steps.edges, steps.of(term.effects(positive))
    # A scorecard shrinks its thin bands, so they can be trusted.
    firm = np.where(steps.of(term.rows) >= model.solid_rows, curve, np.nan)
    firm = curve if model.fitted.scorecard else firm
    axes.stairs(np.maximum(firm, 0), edges, fill=True, color=FOR, alpha=_PALE, linewidth=0)
    axes.stairs(np.minimum(firm, 0), edges, fill=True, color=AGAINST, alpha=_PALE, linewidth=0)
    axes.stairs(curve, edges, baseline=None, color=MUTED, linewidth=0.7, linestyle=":")
    axes.stairs(firm, edges, baseline=None, color=INK, linewidth=1.2)
    axes.axhline(0, color=MUTED, linewidth=0.7)
    if term.errors is not None:
        reach = _Z * steps.of(term.standard_errors(positive))
        low, high = np.nan_to_num([curve - reach, curve + reach])
        axes.stairs(high, edges, baseline=low, fill=True, color=MUTED, alpha=0.25, linewidth=0)
    axes.set_xticks(steps.places, steps.names)
    axes.set_xlim(0, edges[-1])
    axes.set_title("\n" + axis_label(term.name), weight="bold")  # apart from the panel above
    axes.tick_params(labelsize=8)
    axes.grid(axis="y")


def _draw_rows(axes: Axes, term: Term, positive: int, solid_rows: float) -> None:
    steps, rate_axes = _Steps(term), axes.twinx()
    axes.stairs(steps.of(term.rows), steps.edges, fill=True, color=FAINT)
    pooled = term.pooled(max(solid_rows, term.rows.sum() / _MOST_RATES))
    rates = np.empty_like(term.rows)
    rates[term.axes[0].places] = pooled.rates(positive)[pooled.axes[0].places]
    rate_axes.stairs(steps.of(rates), steps.edges, baseline=None, color=_RATE, linewidth=1.2)
    rate_axes.set_ylim(0, 1.15 * np.nanmax([*rates, 0.01]))
    rate_axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.3g}%")
    rate_axes.tick_params(labelsize=8, labelcolor=_RATE, length=0)
    axes.tick_params(labelsize=8)
    for each in (axes, rate_axes):
        each.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))


def _commonest(term: Term, positive: int) -> Ints:
    """In order of their effect."""
    places = _seen(term)
    places = places[np.argsort(-term.rows[places], stable=True)][:MOST_LABELS_SHOWN]
    return places[np.argsort(-term.effects(positive)[places], stable=True)]


def _bar_labels(term: Term, places: Ints, positive: int) -> list[str]:
    names = [axis_label(term.axes[0].names[place]) for place in places]
    if not term.rows.any():
        return names
    figures = zip(names, term.rows[places].round(1), term.rates(positive)[places], strict=True)
    return [f"{name}  ({rows:,.12g}; {rate:.0%})" for name, rows, rate in figures]


def pairs_figure(pairs: Sequence[Term], positive: int) -> Figure:
    """A map for each pair, all on one scale. A dot marks a cell with no training rows."""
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


def _side(pair: Term, axis: int) -> tuple[Ints, list[float], list[str]]:
    """The bands to draw along one axis of a map, and the places and names of its ticks."""
    bands = pair.axes[axis]
    if bands.is_scale:
        drawn = [band for band, _, _ in bands.runs]
        places, names = cut_ticks(bands, _HEAT_MAP_TICK_CHARACTERS)
        for band in sorted(set(bands.groups.tolist()) - set(drawn)):  # special codes, and gaps
            places, names = [*places, len(drawn) + 0.5], [*names, bands.names[band]]
            drawn.append(band)
        return np.array(drawn), places, names
    rows = pair.rows.sum(axis=1 - axis)
    kept = np.sort(np.argsort(-rows[:-1], stable=True)[:MOST_GROUPS_SHOWN])
    names = [axis_label(bands.names[band]) for band in kept]
    return kept, [at + 0.5 for at in range(len(kept))], names


def lines_figure(
    own: Mapping[str, Any], others: Sequence[Mapping[str, Any]], full: Mapping[str, Any]
) -> Figure:
    """The ``auc`` and ``log_loss`` of cards by their ``lines``, and of the full scorecard."""
    cards = sorted([own, *others], key=lambda card: card["lines"] or 0)
    with new_figure(8, 3) as figure:
        for at, (key, title) in enumerate((("auc", "AUC"), ("log_loss", "log loss")), 1):
            axes = figure.add_subplot(1, 2, at)
            axes.axhline(full[key], color=MUTED, linestyle="--", label="full scorecard")
            axes.plot([c["lines"] or 0 for c in cards], [c[key] for c in cards], "o-", markersize=4)
            axes.plot(own["lines"], own[key], "o", color=FOR, markersize=8, label="this card")
            axes.set(xlabel="lines", ylabel=title, xlim=(0, None))
            axes.grid(axis="y")
        axes.legend()
    return figure


def parent_weights_figure(names: Sequence[str], weights: NDArray[np.float64]) -> Figure:
    """Row i shows how much each other attribute weighs in the hidden parent of attribute i."""
    count = len(names)
    labels = [axis_label(name) for name in names] if count <= _MOST_NAMED else []
    side = np.clip(0.25 * count, 2.5, 9)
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
    return figure
