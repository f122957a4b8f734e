"""A fitted filter: what fills each column's gaps, and where its numbers are cut."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cached_property
from itertools import pairwise

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.table.binning import bin_codes, mdl_cuts, mean_of
from weka_hnb.table.table import Column, Table
from weka_hnb.weka.filters import Filters

_AS_WEKA_ROUNDS = Context(prec=400, rounding=ROUND_HALF_UP)
_SIX_PLACES = Decimal("1e-6")


@dataclass(frozen=True, eq=False)
class Cuts:
    """In flat arrays, since a study keeps one for each fold of a table that may be very wide."""

    places: Ints  # of the attributes that it changes
    fills: Floats  # the mean or the mode's code; NaN where no row has a gap
    counts: Ints  # of each one's cut points
    points: Floats

    @property
    def content(self) -> bytes:
        return b"".join(array.tobytes() for array in vars(self).values())

    def applied(self, table: Table) -> Table:
        """Numbers and dates come back nominal and ordered, with Weka's labels for their bins."""
        columns, points = list(table.attributes), self.points.tolist()
        own_cuts = [points[a:b] for a, b in pairwise([0, *self.counts.cumsum().tolist()])]
        labels = _bin_labels(own_cuts)
        for place, fill, cuts, bins in zip(self.places, self.fills, own_cuts, labels, strict=True):
            column = columns[place]
            values = column.values if np.isnan(fill) else np.where(column.gaps, fill, column.values)
            if column.has_labels:
                codes = values.astype(np.int32)
                columns[place] = replace(column, values=codes, labels=column.labels or ("?",))
            else:
                columns[place] = Column(column.name, "nominal", bin_codes(values, cuts), bins, True)
        return replace(table, columns=(*columns, table.target))


class Cutter:
    """Fits the filters on any rows of one table. Columns with nothing to cut or fill are spared."""

    def __init__(self, table: Table) -> None:
        self._table, self._columns = table, table.attributes
        self._gaps = np.array([column.gaps.any() for column in self._columns])
        self.changing = np.flatnonzero(self._gaps | [not c.has_labels for c in self._columns])

    def by_weka(self, rows: Ints, places: Ints, bins: int | None) -> Cuts:
        """Into so many bins of equal width, or by MDL for ``None``."""
        return Cuts(places, *self._wekas.fit(rows, self.changing.searchsorted(places), bins))

    def natively(self, rows: Ints, places: Ints) -> Cuts:
        """What Weka finds by MDL, for rows with no weights."""
        classes, ones = self._table.target.values, np.ones(len(self._table))
        times = np.bincount(rows, minlength=len(ones))
        fills, cuts = np.full(len(places), np.nan), []
        for at, place in enumerate(places):
            column = self._columns[place]
            values, order = column.values, self._orders.get(place)
            if self._gaps[place]:
                known = values[rows][~column.gaps[rows]]
                if column.has_labels:
                    fills[at] = np.bincount(known, minlength=1).argmax()
                else:
                    fills[at] = mean_of(known, None) if len(known) else 0
                    values = np.where(column.gaps, fills[at], values)
                    order = order[values[order].argsort(kind="stable")]
            if column.has_labels:
                cuts.append(np.empty(0))
            else:
                cuts.append(mdl_cuts(values, classes, ones, order.repeat(times[order])))
        return Cuts(places, fills, np.array(list(map(len, cuts))), np.concatenate(cuts))

    @cached_property
    def _wekas(self) -> Filters:
        columns = (self._columns[place] for place in self.changing)
        return Filters(replace(self._table, columns=(*columns, self._table.target)))

    @cached_property
    def _orders(self) -> dict[int, Ints]:
        return {at: c.values.argsort() for at, c in enumerate(self._columns) if not c.has_labels}


def _bin_labels(own_cuts: list[list[float]]) -> list[tuple[str, ...]]:
    """As Weka writes them, since some of its learners seed themselves from a row's text."""
    labels = [_ranges(cuts) for cuts in own_cuts]
    if all(len(set(own)) == len(own) for own in labels):
        return labels
    # The rounded ranges clash when values are very close.
    return [
        tuple(f"'B{n + 1}of{len(own)}'" for n in range(len(own))) if len(own) > 1 else own
        for own in labels
    ]


def _ranges(cuts: list[float]) -> tuple[str, ...]:
    if not cuts:
        return ("'All'",)
    rounded = (_AS_WEKA_ROUNDS.quantize(Decimal(cut), _SIX_PLACES) for cut in cuts)
    ends = ["-inf", *(f"{end:f}".rstrip("0").rstrip(".") for end in rounded)]
    return (*(f"'({low}-{high}]'" for low, high in pairwise(ends)), f"'({ends[-1]}-inf)'")
