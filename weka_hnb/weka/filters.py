"""Weka's own filters."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.table.table import Column, Table
from weka_hnb.weka.instances import from_java, to_java
from weka_hnb.weka.jvm import interruptible, java_class, translated
from weka_hnb.weka.schemes import BUNDLED


def remove(table: Table, names: Collection[str]) -> Table:
    """What Weka's Remove leaves of the table, with the class last."""
    places = [at for at, column in enumerate(table.attributes) if column.name in names]

    def run() -> list[Column]:
        sent = to_java(table, BUNDLED.loaded())
        return from_java(java_class("wekahnb.bridge.Filters").remove(sent, places))[0]

    # Weka's header has no place for a column's order or spelling, so those are kept from ours.
    ours = {column.name: column for column in table.columns}
    kept = (replace(ours[each.name], values=each.values) for each in interruptible(run))
    return replace(table, columns=tuple(kept), class_name=table.target.name)


class Filters:
    """ReplaceMissingValues and Discretize, for any rows of a table that crosses to Java once."""

    def __init__(self, table: Table) -> None:
        with translated():
            self._filters = java_class("wekahnb.bridge.Filters")(to_java(table, BUNDLED.loaded()))

    def fit(self, rows: Ints, places: Ints, bins: int | None) -> tuple[Floats, Ints, Floats]:
        """These attributes' fills, the number of cut points of each, and all those points."""
        from jpype import JArray, JInt

        with translated():
            sent = (JArray(JInt)(each.astype(np.int32)) for each in (rows, places))
            found = np.array(self._filters.fit(*sent, bins or 0))
        fills, counts, points = np.split(found, [len(places), 2 * len(places)])
        return fills, counts.astype(np.int64), points
