"""How the scorecard encodes a column: fine bins at cuts that a person can read, or its labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.scorecard.grades import in_order_of_grades
from weka_hnb.table.labels import label_rows
from weka_hnb.table.schema import Attribute, in_whole_days
from weka_hnb.table.table import Column

_DAY = 86_400_000
_COMMON_SHARE = 0.02
_TIMES_THE_AVERAGE = 4
_STEPS_IN_THE_SPREAD = 10
_MONTHS_FROM = 120 * _DAY  # of spread


def labelled(column: Column, has_direction: bool = False) -> Attribute:
    """Only labels that training saw have a place, so that the others have no effect."""
    labels = list(label_rows(column))
    if not column.ordered:
        graded = in_order_of_grades(labels)
        if has_direction and not graded:
            raise InputError(
                f"{column.name!r} holds labels of no known order, so it can have no direction; "
                "number them, as in '1 low', or make it an ordered categorical"
            )
        labels = graded or sorted(labels)
    return Attribute(
        column.name,
        "nominal",
        tuple(labels),
        ordered=column.ordered or has_direction,
        gap_is_value=bool(column.gaps.any()),
        spelling=column.spelling,
    )


def binned(
    column: Column,
    weights: Floats | None,
    bins: int,
    cuts: Sequence[float] | None,
    special: Sequence[float] = (),
) -> Attribute:
    """With about ``bins`` bins, unless the ``cuts`` are given."""
    known = np.isfinite(column.values)
    has_gaps = not known.all()
    if special:
        known &= ~np.isin(column.values, special)
    if weights is None:
        values, totals = np.unique(column.values[known], return_counts=True)
    else:
        values, places = np.unique(column.values[known], return_inverse=True)
        totals = np.bincount(places, weights[known])
    values = values.astype(np.float64)
    if cuts is None and len(values):
        unit = _DAY if in_whole_days(column) else 1
        cuts = (_fine_cuts(values / unit, totals / totals.sum(), bins) * unit).tolist()
    return Attribute(
        column.name,
        column.kind,
        cuts=tuple(sorted(set(cuts or ()))),
        gap_is_value=has_gaps,
        special=tuple(sorted(set(map(float, special)))),
        whole=_are_whole(values) if column.kind == "numeric" else in_whole_days(column),
        spelling=column.spelling,
    )


def round_cuts(attribute: Attribute, values: Floats) -> list[float]:
    """For a card: round numbers beside the attribute's cuts, which part the values differently."""
    cuts = np.array(attribute.cuts)
    with np.errstate(all="ignore"):
        low, high = np.percentile(cuts, [25, 75])
        spread = high - low
        if attribute.kind != "date":
            coarsest = spread / _STEPS_IN_THE_SPREAD
            if not low < 0 < high:  # amounts, of which the small ones need finer steps
                coarsest = np.minimum(coarsest, np.abs(cuts) / 3)
            power = 10 ** np.floor(np.log10(coarsest))
            step = np.where(coarsest >= 5 * power, 5 * power, power)
            near = np.array([np.ceil(cuts / step - 1e-9), np.floor(cuts / step + 1e-9)]) * step
            near = np.vectorize(lambda cut: float(f"{cut:.14g}"))(near)
            cuts = np.where(np.isfinite(near), near, cuts).ravel()
        elif spread > _MONTHS_FROM:  # the end of a month
            months = cuts.astype("datetime64[ms]").astype("datetime64[M]")
            cuts = months.astype("datetime64[ms]").astype(np.float64) - _DAY * attribute.whole
        elif spread > _STEPS_IN_THE_SPREAD * _DAY:
            cuts = cuts // _DAY * _DAY
    values = np.sort(values[np.isfinite(values) & ~np.isin(values, attribute.special)])
    below, firsts = np.unique(values.searchsorted(cuts, "right"), return_index=True)
    return cuts[firsts[(below > 0) & (below < len(values))]].tolist()


def has_order(attribute: Attribute) -> bool:
    return attribute.kind != "nominal" or attribute.ordered


def are_common(shares: Floats) -> NDArray[np.bool_]:
    """Which values stand out so far that they may be codes, as 0 or -999 often are."""
    return shares > max(_COMMON_SHARE, _TIMES_THE_AVERAGE / max(1, len(shares))) * (1 + 1e-9)


def _fine_cuts(values: Floats, shares: Floats, bins: int) -> Floats:
    """``values`` are distinct and sorted. A value equal to a cut falls in the lower bin."""
    common = are_common(shares)
    edges = np.ones(len(values), np.bool_)
    if len(values) > bins:
        even = np.linspace(0, 1, bins + 1)
        # Narrower towards the ends, where a skewed column holds its most telling values.
        wanted = (even + (1 - np.cos(np.pi * even)) / 2) / 2
        below = np.cumsum(np.where(common, 0, shares))
        edges[1:-1] = False
        edges[np.searchsorted(below, wanted * below[-1] * (1 - 1e-9))] = True
        edges |= common | np.roll(common, 1) | np.roll(common, -1)
    low, high, common = values[edges][:-1], values[edges][1:], common[edges]
    # A common value keeps its bin to itself, however far away its neighbours are.
    near = high - 1 if _are_whole(values) else 0.9 * high + 0.1 * low
    cuts = _roundest(np.where(common[1:] & (near < high), np.maximum(low, near), low), high)
    return np.where(common[:-1], low, cuts)


def _are_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


def _roundest(low: Floats, high: Floats) -> Floats:
    """From each ``low`` up to but not including ``high``, a number of the fewest digits."""
    with np.errstate(all="ignore"):
        # A multiple of the finest of these steps lies inside, and at most one of the coarsest.
        powers = np.floor(np.log10(high / 2 - low / 2)) + np.array([[2], [1], [0], [-1]])
        up = 10.0 ** np.maximum(powers, 0)
        down = 10.0 ** np.maximum(-powers, 0)
        rounded = np.ceil((low / 2 + high / 2) / up * down - 0.5 - 1e-9) * up / down + 0.0
    inside = (rounded >= low) & (rounded < high)
    return np.where(inside.any(axis=0), rounded[inside.argmax(axis=0), np.arange(len(low))], low)
