"""Weka's own filters."""

from dataclasses import replace

from weka_hnb.bridge.instances import from_java, to_java
from weka_hnb.bridge.jvm import interruptible, java_class
from weka_hnb.bridge.schemes import BUNDLED
from weka_hnb.table.table import Column, Table


def discretize(bins: int | None, fitted_on: Table, *others: Table) -> list[Table]:
    """ReplaceMissingValues, then Discretize: into equal-width bins, or by MDL for ``None``.

    A column of numbers or dates comes back nominal and ordered, with Weka's labels for its bins.
    """
    tables = [fitted_on, *others]
    with_gaps = {c.name for table in tables for c in table.attributes if c.gaps.any()}
    # Both filters take one column at a time, so those that they would only copy stay here.
    changing = with_gaps | {c.name for c in fitted_on.attributes if not c.has_labels}
    if not changing:
        return tables

    def run() -> list[Table]:
        sent = [to_java(_only(table, changing), BUNDLED.loaded()) for table in tables]
        filtered = java_class("wekahnb.bridge.Filters").discretize(sent, bool(with_gaps), bins or 0)
        return [
            _updated(table, from_java(fetched)[0][:-1])
            for table, fetched in zip(tables, filtered, strict=True)
        ]

    return interruptible(run)


def _only(table: Table, names: set[str]) -> Table:
    chosen = (column for column in table.attributes if column.name in names)
    return replace(table, columns=(*chosen, table.target))


def _updated(table: Table, filtered: list[Column]) -> Table:
    by_name = {column.name: column for column in filtered}
    columns = (
        replace(by_name[old.name], ordered=old.ordered or not old.has_labels)
        if old.name in by_name
        else old
        for old in table.columns
    )
    return replace(table, columns=tuple(columns))
