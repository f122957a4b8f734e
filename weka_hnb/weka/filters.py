"""Weka's own filters."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.table.table import Table
from weka_hnb.weka.instances import from_java, java_ints, to_java
from weka_hnb.weka.jvm import java_class, translated
from weka_hnb.weka.schemes import BUNDLED


@translated()
def remove(table: Table, names: Collection[str]) -> Table:
    """What Weka's Remove leaves of a table whose class is last."""
    places = [at for at, column in enumerate(table.attributes) if column.name in names]

    sent = to_java(table, BUNDLED.loaded())
    left, _ = from_java(java_class("wekahnb.bridge.Filters").remove(sent, places))
    # Weka's header has no place for a column's order or spelling, so those are kept from ours.
    kept = (replace(table.column(each.name), values=each.values) for each in left)
    return replace(table, columns=tuple(kept))


class Filters:
    """ReplaceMissingValues and Discretize, for any rows of a table that crosses to Java once."""

    def __init__(self, table: Table) -> None:
        with translated():
            self._filters = java_class("wekahnb.bridge.Filters")(to_java(table, BUNDLED.loaded()))

    @translated()
    def fit(self, rows: Ints, places: Ints, bins: int | None) -> tuple[Floats, Ints, Floats]:
        """These attributes' fills, the number of cut points of each, and all those points."""
        found = np.array(self._filters.fit(java_ints(rows), java_ints(places), bins or 0))
        fills, counts, points = np.split(found, [len(places), 2 * len(places)])
        return fills, counts.astype(np.int64), points
