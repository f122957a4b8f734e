"""What each value of the strongest attributes says about a class."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from weka_hnb.model.effects import Profile, Value
from weka_hnb.report.figures import COLOURS, MUTED, new_figure
from weka_hnb.report.model.plots.labels import axis_label

MOST_VALUES_SHOWN = 12
_ACROSS = 3
_FOR, _AGAINST = COLOURS[1], COLOURS[0]


def evidence_figure(profiles: Sequence[Profile]) -> Figure:
    """A panel for each attribute and a bar for each value, all on one scale."""
    shown = [_shown(profile) for profile in profiles]
    across = min(_ACROSS, len(profiles))
    lines = [max(2, *map(len, shown[at : at + across])) for at in range(0, len(shown), across)]
    reach = 1.05 * max((abs(v.evidence) for values in shown for v in values), default=0) or 1
    with new_figure(0.6 + 3.7 * across, sum(0.75 + 0.2 * count for count in lines)) as figure:
        grid = figure.add_gridspec(len(lines), across, height_ratios=lines)
        for at, (profile, values) in enumerate(zip(profiles, shown, strict=True)):
            axes, places = figure.add_subplot(grid[at]), range(len(values))
            colours = [_FOR if value.evidence > 0 else _AGAINST for value in values]
            axes.barh(places, [value.evidence for value in values], 0.72, color=colours)
            axes.axvline(0, color=MUTED, linewidth=0.7)
            axes.set_yticks(places, [_label(value) for value in values])
            axes.set(xlim=(-reach, reach), ylim=(lines[at // across] - 0.5, -0.5))
            axes.set_title(axis_label(profile.name), weight="bold")
            axes.tick_params(axis="y", length=0, labelsize=8)
            axes.spines["left"].set_visible(False)
            axes.grid(axis="x")
    return figure


def _shown(profile: Profile) -> list[Value]:
    """The commonest values: bins in their own order, and labels by their evidence."""
    values = profile.values
    commonest = sorted(range(len(values)), key=lambda at: -(values[at].weight or 0))
    kept = [values[at] for at in sorted(commonest[:MOST_VALUES_SHOWN])]
    return kept if profile.is_binned else sorted(kept, key=lambda value: -value.evidence)


def _label(value: Value) -> str:
    rows = "" if value.weight is None else f"  ({round(value.weight, 1):,})".replace(".0)", ")")
    return axis_label(value.text) + rows
