"""Showing how a file is read."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.analyst.leaks import identifier_warnings
from weka_hnb.core.notices import warn
from weka_hnb.io.checks import warn_of_columns
from weka_hnb.io.formats import ReadOptions, is_arff
from weka_hnb.io.read import read_table
from weka_hnb.table.labels import left_out
from weka_hnb.table.table import Column, Table

_MOST_LABELS_SHOWN = 6


def inspect(path: Path, reading: ReadOptions, as_json: bool) -> str:
    table = read_table(path, reading)
    if is_arff(path):  # the reader takes declared types at their word
        warn_of_columns(table)
    unused = left_out(table, reading.use_dates)
    for warning in identifier_warnings([c for c in table.attributes if c.name not in unused]):
        warn(f"{path}: {warning}")
    return _as_json(table) if as_json else _as_text(table, unused)


def _as_json(table: Table) -> str:
    def attribute(column: Column) -> dict[str, Any]:
        values = {"values": list(column.labels)} if column.kind == "nominal" else {}
        return {"name": column.name, "type": column.kind, **values, "missing": _missing(column)}

    attributes = [attribute(column) for column in table.columns]
    document = {"rows": len(table), "class": table.target.name, "attributes": attributes}
    return json.dumps(document, indent=2, ensure_ascii=False)


def _as_text(table: Table, unused: dict[str, str]) -> str:
    width = max(map(len, [*table.names, "column"]))
    lines = [
        f"{len(table):,} rows, {len(table.columns):,} columns; the class is {table.target.name!r}.",
        "",
        f"{'column':{width}}  type     missing  values",
        *(f"{c.name:{width}}  {c.kind:7}  {_missing(c):7,}  {_values(c)}" for c in table.columns),
    ]
    if unused:
        lines += ["", "Not predictors:", *(f"  {name}: {why}" for name, why in unused.items())]
    return "\n".join(lines)


def _missing(column: Column) -> int:
    return int(np.count_nonzero(column.gaps))


def _values(column: Column) -> str:
    if column.gaps.all():
        return "none"
    if column.has_labels:
        shown = column.labels[: _MOST_LABELS_SHOWN if column.kind == "nominal" else 1]
        more = len(column.labels) - len(shown)
        return ", ".join(map(repr, shown)) + (f" and {more:,} more" if more else "")
    ends = np.nanmin(column.values), np.nanmax(column.values)
    if column.kind == "date":
        return " to ".join(str(np.datetime64(int(end), "ms").astype("M8[D]")) for end in ends)
    return " to ".join(f"{end:.10g}" for end in ends)
