"""Rows to score: matched to a model's training table by name, and read as that table was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from weka_hnb.core.arrays import GAP
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.checks import weights_of
from weka_hnb.io.formats import ReadOptions, is_arff
from weka_hnb.io.parts import Parts
from weka_hnb.io.read import read_arff
from weka_hnb.table.as_trained import TrainedReader
from weka_hnb.table.cells import labels_of
from weka_hnb.table.labels import joined, marked, renamed, without_markers
from weka_hnb.table.matching import LabelMatcher, find_column, is_marker, listed, tell_few
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.series import as_text
from weka_hnb.table.table import Column, Table

# Whoever scores a chunk holds a few numbers for each row and class.
_MOST_SCORES_A_CHUNK = 2_000_000


class NewRows:
    """``in_file`` maps the model's names, that of the class included, to those of the file."""

    def __init__(self, source: Any, schema: Schema, options: ReadOptions) -> None:
        self._schema, self._markers = schema, (*schema.missing, *options.missing)
        name, by_place = None, options.no_header
        if is_arff(source):
            table, by_place = read_arff(Path(source), options), False
            name = table.source
            source = pl.DataFrame({c.name: _as_series(c) for c in table.columns})
        self._file = Parts(source, options, name)
        self.source, self.names = self._file.source, self._file.names
        self._aside = {
            role: find_column(self.source, role, name, self.names)
            for role, name in options.aside.items()
        }
        if by_place and not all(each.startswith("column ") for each in schema.names):
            self.in_file = self._by_place()
        else:
            self.in_file = schema.match_columns(self.names, self.source)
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
        separator = self._file.first.separator
        reader = TrainedReader(self.source, self._trained, self._markers, separator)
        step = max(1, _MOST_SCORES_A_CHUNK // len(self._schema.class_labels))
        for chunk in self._file.chunks(activity):
            for typed in chunk.cells.iter_slices(step):
                series = typed.to_dict()
                table = self._as_trained(series, reader)
                if self._weight is not None:
                    weight = Attribute(self._weight, "numeric")
                    scales = TrainedReader(self.source, [weight], self._markers, separator)
                    (column,) = scales.read([series[weight.name]])
                    weights = weights_of(column, self.source, scales.censuses.get(weight.name))
                    table = replace(table, weights=weights)
                yield table, typed
        if not self._has_warned:
            tell_few(warn, reader.doubts())
        self._has_warned = True

    def table(self) -> Table:
        """All the rows, with the columns that the model knows."""
        chunks = [known for known, _ in self.chunks("reading")]
        columns = map(joined, zip(*(chunk.columns for chunk in chunks), strict=True))
        aside = {role: joined([chunk.aside[role] for chunk in chunks]) for role in self._aside}
        return Table(self.source, tuple(columns), self._class_name, aside=aside)

    def _as_trained(self, series: dict[str, pl.Series], reader: TrainedReader) -> Table:
        read = reader.read([series[self.in_file[each.name]] for each in self._trained])
        columns = (
            _respelled(column, trained.matcher, self._markers) if column.has_labels else column
            for column, trained in zip(read, self._trained, strict=True)
        )
        aside = {
            role: without_markers(labels_of(name, series[name]), self._markers)
            for role, name in self._aside.items()
        }
        return Table(self.source, tuple(columns), self._class_name, aside=aside)

    def _by_place(self) -> dict[str, str]:
        """For a file with no names, if the model's come from a file that had them."""
        schema = self._schema
        # Among columns that training left out, the last might be any of them.
        trained = [*schema.names, *([] if schema.left_out else [schema.class_name])]
        if not len(schema.names) <= len(self.names) <= len(trained):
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
        if place != GAP:
            renames[label] = matcher.labels[place]
        elif is_marked or is_marker(label):
            renames[label] = None
    return renamed(column, renames)


def _as_series(column: Column) -> pl.Series:
    """A column of an ARFF file, as a ranking should show it."""
    if column.has_labels:
        return pl.Series([*column.labels, None], dtype=pl.String).gather(column.values)
    values = pl.Series(column.values, nan_to_null=True)
    whole = values.cast(pl.Int64, strict=False)
    if column.kind == "date":
        return as_text(whole.cast(pl.Datetime("ms")))
    return whole if whole.cast(pl.Float64).equals(values) else values
