"""A fitted filter: what fills each column's gaps, and where its numbers are cut."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.table.binning import bin_codes, mdl_cuts, mean_of
from weka_hnb.table.table import Column, Table, as_matrix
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
        columns = list(table.attributes)
        points = tuple(self.points.tolist())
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
        return table.with_attributes(columns)


class Cutter:
    """Fits the filters on any rows of one table. Columns with nothing to cut or fill are spared."""

    def __init__(self, table: Table) -> None:
        self._table, self._columns = table, table.attributes
        self._gaps = np.array([column.gaps.any() for column in self._columns])
        self._pairs = cache(self._find_pairs)
        self.changing = np.flatnonzero(self._gaps | [not c.has_labels for c in self._columns])

    def by_weka(self, rows: Ints, places: Ints, bins: int | None) -> Cuts:
        """Into so many bins of equal width, or by MDL for ``None``."""
        return Cuts(places, *self._wekas.fit(rows, self.changing.searchsorted(places), bins))

    def natively(self, rows: Ints, places: Ints) -> Cuts:
        """What Weka finds by MDL, for rows with no weights."""
        fills, cuts = zip(*(self._fit(place, rows) for place in places), strict=True)
        return Cuts(places, np.array(fills), np.array(list(map(len, cuts))), np.concatenate(cuts))

    def _fit(self, place: int, rows: Ints) -> tuple[float, Floats]:
        values, classes, pair_of_row = self._pairs(place)
        counts: Any = np.bincount(pair_of_row[rows], minlength=len(values))
        order, fill = np.flatnonzero(counts), np.nan
        has_labels = self._columns[place].has_labels
        if self._gaps[place]:
            known = order[~np.isnan(values[order])]
            if has_labels:
                fill = float(np.bincount(values[known].astype(np.intp), counts[known], 1).argmax())
            else:
                fill = mean_of(values[known], counts[known]) if len(known) else 0.0
            values = np.where(np.isnan(values), fill, values)
            order = order[values[order].argsort(kind="stable")]
        return fill, np.empty(0) if has_labels else mdl_cuts(values, classes, counts, order)

    def _find_pairs(self, place: int) -> tuple[Floats, Ints, Ints]:
        """The distinct pairs of a value and a class, in order, and each row's. Folds share it."""
        column, target = self._columns[place], self._table.target
        distinct, ranks = np.unique(as_matrix([column])[0], return_inverse=True)
        pairs, pair_of_row = np.unique(
            ranks * len(target.labels) + target.values, return_inverse=True
        )
        ranks, classes = np.divmod(pairs, len(target.labels))
        return distinct[ranks], classes, pair_of_row

    @cached_property
    def _wekas(self) -> Filters:
        columns = (self._columns[place] for place in self.changing)
        return Filters(self._table.with_attributes(columns))


def _bin_labels(own_cuts: list[tuple[float, ...]]) -> list[tuple[str, ...]]:
    """As Weka writes them, since some of its learners seed themselves from a row's text."""
    labels = [_ranges(cuts) for cuts in own_cuts]
    if all(len(set(own)) == len(own) for own in labels):
        return labels
    # The rounded ranges clash when values are very close.
    return [
        tuple(f"'B{n + 1}of{len(own)}'" for n in range(len(own))) if len(own) > 1 else own
        for own in labels
    ]


@lru_cache(maxsize=4096)  # folds often find the same cuts
def _ranges(cuts: tuple[float, ...]) -> tuple[str, ...]:
    if not cuts:
        return ("'All'",)
    rounded = (_AS_WEKA_ROUNDS.quantize(Decimal(cut), _SIX_PLACES) for cut in cuts)
    ends = ["-inf", *(f"{end:f}".rstrip("0").rstrip(".") for end in rounded)]
    return (*(f"'({low}-{high}]'" for low, high in pairwise(ends)), f"'({ends[-1]}-inf)'")
