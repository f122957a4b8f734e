"""What ``evaluate`` found, as plots."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from weka_hnb.analyst import assessment_text as words
from weka_hnb.analyst.assessment import Assessment, Rate, Segments
from weka_hnb.analyst.cutoffs import CutoffGoal
from weka_hnb.render.figures import COLOURS, FAINT, MUTED, Illustration, new_figure
from weka_hnb.render.term_plots import axis_label

_BLUE, _RED = COLOURS[:2]
_MOST_SEGMENTS = 20
_CLEARED = {"color": "white", "pad": 0}  # behind a label that a line may cross


def illustrations(
    overall: Assessment, goal: CutoffGoal, segments: Segments
) -> Iterator[Illustration]:
    if overall.auc is not None:
        yield drawn(words.RANKING, gains, overall)
    yield drawn(words.RANKING, rates, overall)
    if overall.rows_with_class:
        yield drawn(
            words.PROBABILITIES,
            calibration,
            [each.calibration for each in overall.gains],
            overall.positive,
        )
    if overall.cutoff and overall.cutoff.cost is not None and overall.auc is not None:
        yield drawn(words.DECISIONS, costs, overall, goal)
    if any(each.auc is not None for each in segments.values()):
        yield drawn(words.SEGMENTS, segment_areas, overall, segments)


def drawn(section: str, draw: Callable[..., str], *subject: Any) -> Illustration:
    """``draw`` takes the axes and the ``subject``, and returns the caption."""
    with new_figure(5.4, 3.5) as figure:
        caption = draw(figure.subplots(), *subject)
    return Illustration(draw.__name__, section, "", caption, figure)


def _as_percent(*sides: Any) -> None:
    for side in sides:
        side.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")


def _down_the_ranking(overall: Assessment) -> tuple[Any, Any, int | None]:
    """Rows and positives so far at each tenth and at the cut-off, and the cut-off's place."""
    steps = [(0.0, 0.0), *((each.rows, each.positives or 0.0) for each in overall.gains)]
    points = np.cumsum(steps, axis=0)
    if (cutoff := overall.cutoff) is None:
        return points[:, 0], points[:, 1], None
    rows = cutoff.caught + cutoff.false_alarms
    place = int(np.searchsorted(points[:, 0], rows))
    points = np.insert(points, place, [rows, cutoff.caught], axis=0)
    return points[:, 0], points[:, 1], place


def gains(axes: Any, overall: Assessment) -> str:
    (rows, found, cut) = _down_the_ranking(overall)
    label = repr(axis_label(overall.positive))
    best = [0, found[-1] / rows[-1], 1], [0, 1, 1]
    axes.plot(*best, color=FAINT, label="a perfect model")
    axes.plot(rows / rows[-1], found / found[-1], color=_BLUE, marker="o", ms=3, label="this model")
    axes.plot([0, 1], [0, 1], color=MUTED, ls="--", lw=1, label="guessing")
    if cut is not None:
        axes.plot(
            rows[cut] / rows[-1], found[cut] / found[-1], "D", color=_RED, label="the cut-off"
        )
    axes.set(xlabel="rows handled, highest score first", ylabel=f"{label} found")
    axes.legend(loc="lower right")
    _as_percent(axes.xaxis, axes.yaxis)
    return f"Working down the ranking finds {label} this fast. The higher the curve, the better."


def rates(axes: Any, overall: Assessment) -> str:
    label = repr(axis_label(overall.positive))
    known = overall.rows_with_class
    stretches = overall.bands or overall.gains
    shares = [each.mean_probability if each.rate is None else each.rate for each in stretches]
    places = range(1, len(shares) + 1)
    bars = axes.bar(places, shares, color=_BLUE)
    texts = [f"{share:.{int(max(shares) < 0.2)}%}" for share in shares]
    axes.bar_label(bars, texts, padding=3, bbox=_CLEARED)
    mean = overall.observed_rate if known else overall.mean_probability
    axes.axhline(mean, color=MUTED, ls="--", lw=1, label="all rows", zorder=0.5)
    which = f"share that is {label}" if known else f"share expected to be {label}"
    unit = "band of points" if overall.bands else "tenth of the rows"
    starts = [each.points[0] for each in stretches if each.points]
    axes.set_xticks(places, starts or places)
    axes.set(xlabel=f"{unit}, {'by its lowest' if starts else 'highest score first'}", ylabel=which)
    axes.set_ylim(bottom=0)
    axes.legend(loc="upper right")
    _as_percent(axes.yaxis)
    advice = " It should fall from left to right." if known else ""
    return f"The {which} in each {unit}.{advice}"


def calibration(axes: Any, tenths: list[list[float]], label: str) -> str:
    said, seen, _ = np.transpose(tenths)
    lows, highs = np.transpose([Rate(rate, rows).interval for _, rate, rows in tenths])
    top = min(1.02, 1.05 * max(said.max(), highs.max()))
    axes.plot([0, top], [0, top], color=MUTED, ls="--", lw=1, label="exactly right")
    axes.vlines(said, lows, highs, color=_BLUE, alpha=0.4)
    axes.plot(said, seen, "o", color=_BLUE, ms=4, label="a tenth of the rows")
    axes.set(xlabel=f"predicted chance of {axis_label(label)!r}", ylabel="observed share")
    axes.legend(loc="upper left")
    _as_percent(axes.xaxis, axes.yaxis)
    return (
        "Above the line the model says too little, and below it too much. Bars are 95% intervals."
    )


def costs(axes: Any, overall: Assessment, goal: CutoffGoal) -> str:
    rows, found, cut = _down_the_ranking(overall)
    totals = np.asarray(goal.cost(rows - found, found[-1] - found))
    axes.plot(rows / rows[-1], totals, color=_BLUE, marker="o", ms=3)
    axes.plot(rows[cut] / rows[-1], totals[cut], "D", color=_RED, label="the cut-off")
    axes.set(xlabel="rows flagged, highest score first", ylabel="cost of the mistakes")
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.legend(loc="lower right")
    _as_percent(axes.xaxis)
    return "Flag too few and the misses cost more; flag too many and the false alarms do."


def segment_areas(axes: Any, overall: Assessment, segments: Segments) -> str:
    largest = sorted(segments, key=lambda name: -segments[name].rows)[:_MOST_SEGMENTS]
    for at, each in enumerate(map(segments.__getitem__, largest)):
        if each.auc_interval:
            axes.hlines(at, *each.auc_interval, color=_BLUE, alpha=0.4)
            axes.plot(each.auc, at, "o", color=_BLUE, ms=4)
    axes.axvline(overall.auc, color=MUTED, ls="--", lw=1)
    axes.set_yticks(range(len(largest)), [axis_label(name or words.MISSING) for name in largest])
    axes.set(xlabel="AUC", ylim=(len(largest) - 0.5, -0.5))
    return "How well it ranks in the largest segments, with 95% intervals. The line is all rows."
