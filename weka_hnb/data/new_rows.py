"""Rows to score: matched to a model's training table by name, and read with its types."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from weka_hnb.data.arff import read_arff
from weka_hnb.data.cells import Cells
from weka_hnb.data.columns import Reading, to_columns
from weka_hnb.data.formats import is_arff
from weka_hnb.data.labels import join_chunks, respelled
from weka_hnb.data.names import find_column, find_name
from weka_hnb.data.numbers import plain_numbers
from weka_hnb.data.options import ReadOptions
from weka_hnb.data.survey import Survey
from weka_hnb.errors import InputError
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Column, Table

_MOST_NAMES_SHOWN = 8


class NewRows:
    """``in_file`` maps the model's names, that of the class included, to those of the file."""

    def __init__(self, path: Path, schema: Schema, options: ReadOptions | str | None) -> None:
        if not isinstance(options, ReadOptions):
            options = ReadOptions(encoding=options)
        encoding = options.encoding
        self._file = read_arff(path, encoding) if is_arff(path) else Cells(path, encoding)
        self.source, self.names = self._file.source, self._file.names
        self._aside = {
            flag: find_column(self.source, flag, name, self.names)
            for flag, name in options.aside.items()
        }
        self.in_file = _match_names(self.source, schema, self.names)
        self._labels = {a.name: a.labels for a in schema.attributes if a.kind == "nominal"}
        self._labels[schema.class_name] = schema.class_labels
        self._class_name = schema.class_name if schema.class_name in self.in_file else None
        self._readings: dict[str, Reading] = {
            in_file: _reading_of(self._labels.get(name, ()))
            for name, in_file in self.in_file.items()
        }
        measures = {self.in_file[a.name]: a.kind for a in schema.attributes if a.kind != "nominal"}
        if measures and isinstance(self._file, Cells):
            survey = Survey(self._file, measures)
            for name, kind in measures.items():
                self._readings[name] = (survey.as_dates if kind == "date" else survey.as_numbers)(
                    name
                )

    def chunks(self, activity: str) -> Iterator[tuple[Table, pl.DataFrame]]:
        """The columns that the model knows, beside all the cells of the same rows as typed."""
        if isinstance(self._file, Table):
            cells = pl.DataFrame({column.name: _cells_of(column) for column in self._file.columns})
            declared = [self._declared(self._file, cells, name) for name in self.in_file]
            yield self._as_trained(declared, cells), cells
        else:
            for cells in self._file.chunks(activity):
                yield self._as_trained(to_columns(cells, self._readings), cells), cells

    def table(self) -> Table:
        matched = {*self.in_file, *self.in_file.values()}
        others: dict[str, Reading] = {name: "labels" for name in self.names if name not in matched}
        chunks = [
            (*[replace(c, kind="string") for c in to_columns(cells, others)], *known.columns)
            for known, cells in self.chunks("reading")
        ]
        return Table(self.source, join_chunks(chunks), self._class_name)

    def _declared(self, table: Table, cells: pl.DataFrame, name: str) -> Column:
        column = table.column(self.in_file[name])
        if name in self._labels and not column.has_labels:
            return to_columns(cells, {column.name: "labels"})[0]
        return column

    def _as_trained(self, columns: Sequence[Column], cells: pl.DataFrame) -> Table:
        renamed = (replace(c, name=name) for name, c in zip(self.in_file, columns, strict=True))
        respelt = (
            respelled(c, self._labels[c.name]) if c.name in self._labels else c for c in renamed
        )
        aside = {flag: to_columns(cells, {n: "labels"})[0] for flag, n in self._aside.items()}
        return Table(self.source, tuple(respelt), self._class_name, aside=aside)


def _reading_of(labels: Sequence[str]) -> Reading:
    has_words = plain_numbers(pl.Series(labels, dtype=pl.String)).has_nulls()
    return "labels" if has_words else "codes"


def _match_names(source: str, schema: Schema, names: Sequence[str]) -> dict[str, str]:
    wanted = [*schema.names, schema.class_name]
    present, trained = set(names), {*wanted, *schema.left_out}
    spare = [name for name in names if name not in trained]
    matched = {}
    for name in wanted:
        if name in present:
            matched[name] = name
        elif (near := find_name(name, spare)) and find_name(near, list(trained)) == name:
            matched[name] = near
    if absent := [name for name in schema.names if name not in matched]:
        unmatched = [name for name in spare if name not in matched.values()]
        remedy = f"add it, or rename one of {_listed(unmatched)}" if unmatched else "add it"
        raise InputError(f"{source}: no column {_listed(absent)}, which the model needs; {remedy}")
    return matched


def _listed(names: Sequence[str]) -> str:
    more = ", ..." if len(names) > _MOST_NAMES_SHOWN else ""
    return ", ".join(map(repr, names[:_MOST_NAMES_SHOWN])) + more


def _cells_of(column: Column) -> pl.Series:
    """A column of an ARFF file, spelled out again."""
    if column.has_labels:
        return pl.Series([*column.labels, ""], dtype=pl.String).gather(column.values)
    values = pl.Series(column.values, nan_to_null=True)
    if column.kind == "date":
        text = values.cast(pl.Int64).cast(pl.Datetime("ms")).dt.to_string("%F %T%.f")
        return text.str.strip_suffix(" 00:00:00").fill_null("")
    return values.cast(pl.String).str.strip_suffix(".0").fill_null("")
