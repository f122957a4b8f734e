"""Rows to score: matched to a model's training table by name, and read as that table was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from weka_hnb.core.arrays import GAP
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.checks import weights_of
from weka_hnb.io.formats import ReadOptions, is_arff
from weka_hnb.io.parts import Parts
from weka_hnb.io.read import read_arff
from weka_hnb.table.as_trained import TrainedReader
from weka_hnb.table.cells import cells_of, labels_of
from weka_hnb.table.labels import joined, marked, renamed, without_markers
from weka_hnb.table.matching import LabelMatcher, find_column, first_few, is_marker, listed
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.table import Column, Table

# Whoever scores a chunk holds a few numbers for each row and class.
_MOST_SCORES_A_CHUNK = 2_000_000


class NewRows:
    """``in_file`` maps the model's names, that of the class included, to those of the file."""

    def __init__(self, source: Any, schema: Schema, options: ReadOptions) -> None:
        self._schema, options = schema, replace(options, missing=schema.missing)
        self._file = read_arff(Path(source), options) if is_arff(source) else Parts(source, options)
        self.source, self.names = self._file.source, self._file.names
        self._aside = {
            role: find_column(self.source, role, name, self.names)
            for role, name in options.aside.items()
        }
        self.in_file = self._by_place() if options.no_header else {}
        self.in_file = self.in_file or schema.match_columns(self.names, self.source)
        self._class_name = schema.class_name if schema.class_name in self.in_file else None
        target = Attribute(schema.class_name, "nominal", schema.class_labels)
        self._trained = [each for each in (*schema.attributes, target) if each.name in self.in_file]
        self._weight: str | None = None
        self._has_warned = False

    def weigh_by(self, given: str) -> str:
        """Chunks will have this column as their weights. The result is the file's name for it."""
        self._weight = find_column(self.source, "weight", given, self.names)
        return self._weight

    def chunks(self, activity: str) -> Iterator[tuple[Table, pl.DataFrame]]:
        """The columns that the model knows, beside all the cells of the same rows as typed."""
        separator = self._file.separator if isinstance(self._file, Parts) else None
        readers = [
            TrainedReader(each, f"{self.source}: column {self.in_file[each.name]!r}", separator)
            for each in self._trained
        ]
        step = max(1, _MOST_SCORES_A_CHUNK // len(self._schema.class_labels))
        for parsed, typed in self._cells(activity):
            for first in range(0, len(typed), step):
                series = parsed.slice(first, step).to_dict()
                table = self._as_trained(series, readers)
                if self._weight is not None:
                    scales = TrainedReader(
                        Attribute(self._weight, "numeric"), self.source, separator
                    )
                    (cells,) = cells_of({"": series[self._weight]}, self._schema.missing).values()
                    weights = weights_of(scales.read(cells), self.source, scales.census)
                    table = replace(table, weights=weights)
                yield table, typed.slice(first, step)
        if not self._has_warned:
            for doubt in first_few(doubt for reader in readers for doubt in reader.doubts()):
                warn(doubt)
        self._has_warned = True

    def table(self) -> Table:
        """All the rows. Columns that the model does not know come first, as strings."""
        matched = {*self.in_file, *self.in_file.values()}
        others = [name for name in self.names if name not in matched]
        chunks = [
            (
                *(replace(labels_of(name, cells[name]), kind="string") for name in others),
                *known.columns,
                *known.aside.values(),
            )
            for known, cells in self.chunks("reading")
        ]
        columns = [joined(parts) for parts in zip(*chunks, strict=True)]
        own = len(columns) - len(self._aside)
        aside = dict(zip(self._aside, columns[own:], strict=True))
        return Table(self.source, tuple(columns[:own]), self._class_name, aside=aside)

    def _cells(self, activity: str) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """The cells to parse, and to show. They differ for an ARFF file."""
        if isinstance(self._file, Parts):
            return ((chunk.cells, chunk.cells) for chunk in self._file.chunks(activity))
        typed = {column.name: _spelled_out(column) for column in self._file.columns}
        numbers = {
            column.name: pl.Series(column.values, nan_to_null=True)
            for column in self._file.columns
            if column.kind == "numeric"
        }
        return iter([(pl.DataFrame(typed | numbers), pl.DataFrame(typed))])

    def _as_trained(self, series: dict[str, pl.Series], readers: list[TrainedReader]) -> Table:
        markers = self._schema.missing
        labels = {each.name for each in self._trained if each.kind == "nominal"}
        cells = cells_of({name: series[own] for name, own in self.in_file.items()}, markers, labels)
        columns = []
        for trained, reader in zip(self._trained, readers, strict=True):
            column = reader.read(cells[trained.name])
            if column.has_labels:
                column = _respelled(column, trained.matcher, markers)
            columns.append(column)
        aside = {
            role: without_markers(labels_of(name, series[name]), markers)
            for role, name in self._aside.items()
        }
        return Table(self.source, tuple(columns), self._class_name, aside=aside)

    def _by_place(self) -> dict[str, str]:
        """For a file with no names, if the model's come from a file that had them."""
        schema = self._schema
        if isinstance(self._file, Table) or all(n.startswith("column ") for n in schema.names):
            return {}
        trained = [*schema.names, schema.class_name]
        if len(self.names) not in (len(trained) - 1, len(trained)) or (
            schema.left_out and len(self.names) == len(trained)
        ):
            raise InputError(
                f"{self.source}: with {argument('no_header', True)}, its {len(self.names):,} "
                f"columns cannot be matched to the model's predictors, {listed(schema.names)}; "
                "add a row of names"
            )
        trained = trained[: len(self.names)]
        warn(f"{self.source}: the columns are taken to be, in order, {listed(trained)}")
        return dict(zip(trained, self.names, strict=True))


def _respelled(column: Column, matcher: LabelMatcher, markers: Sequence[str]) -> Column:
    """Each label as training spelled it. A marker is a gap, unless training had it as a label."""
    renames: dict[str, str | None] = {}
    for label, is_marked in zip(column.labels, marked(column.labels, markers), strict=True):
        place = matcher.place(label)
        if place == GAP and (is_marked or is_marker(label)):
            renames[label] = None
        elif place != GAP and matcher.labels[place] != label:
            renames[label] = matcher.labels[place]
    return renamed(column, renames)


def _spelled_out(column: Column) -> pl.Series:
    """A column of an ARFF file, as text again."""
    if column.has_labels:
        places = column.values.astype(np.int64) % (len(column.labels) + 1)
        return pl.Series([*column.labels, ""], dtype=pl.String).gather(places)
    values = pl.Series(column.values, nan_to_null=True)
    if column.kind == "date":
        text = values.cast(pl.Int64).cast(pl.Datetime("ms")).dt.to_string("%F %T%.f")
        return text.str.strip_suffix(" 00:00:00").fill_null("")
    return values.cast(pl.String).str.strip_suffix(".0").fill_null("")
