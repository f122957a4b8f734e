"""Showing how a table is read, and what the screen makes of it."""

from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.core.notices import gathered_warnings
from weka_hnb.io.checks import warn_of_columns
from weka_hnb.io.formats import ReadOptions, is_arff
from weka_hnb.io.read import read_table
from weka_hnb.io.screen import screen
from weka_hnb.learners.training import usable_rows
from weka_hnb.render.document import Document, Heading, Section, grid
from weka_hnb.render.result import Result
from weka_hnb.table.matching import listed
from weka_hnb.table.table import Column

_MOST_LABELS_SHOWN = 6


class Inspection(Result):
    def __init__(self, path: Path, reading: ReadOptions) -> None:
        with gathered_warnings() as self.warnings:
            self._table = table = read_table(path, reading)
            if declared := is_arff(path):  # the reader takes declared types at their word
                warn_of_columns(table)
            screened = screen(usable_rows(table), reading, declared=declared, needs_predictor=False)
        self._left_out = screened.left_out

    def to_dict(self) -> dict[str, Any]:
        def attribute(column: Column) -> dict[str, Any]:
            values = {"values": list(column.labels)} if column.kind == "nominal" else {}
            return {"name": column.name, "type": column.kind, **values, "missing": _gaps(column)}

        table = self._table
        attributes = [attribute(column) for column in table.columns]
        return {"rows": len(table), "class": table.target.name, "attributes": attributes}

    def _document(self) -> Document:
        table = self._table
        headings = (
            Heading("column", "name"),
            Heading("type", "name"),
            "missing",
            Heading("values", "prose"),
        )
        rows = ([each.name, each.kind, f"{_gaps(each):,}", _values(each)] for each in table.columns)
        size = f"{len(table):,} rows, {len(table.columns):,} columns"
        facts = [("Size", size), ("Class", table.target.name)]
        if unused := "; ".join(f"{name} ({why})" for name, why in self._left_out.items()):
            facts.append(("Left out", unused))
        return Document(
            f"How {table.source} is read", facts, [], [Section("", [grid("", headings, rows)])]
        )


def _gaps(column: Column) -> int:
    return int(np.count_nonzero(column.gaps))


def _values(column: Column) -> str:
    if column.gaps.all():
        return "none"
    if column.has_labels:
        return listed(column.labels, _MOST_LABELS_SHOWN if column.kind == "nominal" else 1)
    ends = np.nanmin(column.values), np.nanmax(column.values)
    if column.kind == "date":
        return " to ".join(str(np.datetime64(int(end), "ms").astype("M8[D]")) for end in ends)
    return " to ".join(f"{end:.10g}" for end in ends)
