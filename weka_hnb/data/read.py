"""The one way in for users' files. Libraries are imported once the format is known."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from weka_hnb.data.arff import read_arff
from weka_hnb.data.doubts import check_class
from weka_hnb.data.formats import FORMATS, is_arff
from weka_hnb.data.names import find_class, find_column
from weka_hnb.data.options import ReadOptions
from weka_hnb.table.frames import table_of_frame
from weka_hnb.table.predictors import left_out
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Table

log = logging.getLogger(__name__)

SUFFIXES = tuple(FORMATS)


@dataclass(frozen=True)
class TrainingRows:
    """The rows of a file that have a class and a weight: all of them, or else a sample."""

    table: Table
    rows: int  # in the file
    left_out: dict[str, str]  # the columns that are no predictors, with the reasons
    remainder: Any = None  # the way to all the rows, when ``table`` is a sample


def read_training(path: Path, options: ReadOptions, most_rows: int | None = None) -> TrainingRows:
    from weka_hnb.data.sample import read_sample

    sample = read_sample(path, options.class_name, options.encoding, most_rows)
    if sample.unusable_rows:
        lack = "no class" if sample.table.weights is None else "no class or no weight"
        log.info("%s: rows with %s are left out: %s", path, lack, f"{sample.unusable_rows:,}")
    table = _arranged(sample.table, options)
    reasons = left_out(table, options.use_dates)
    for column in table.attributes:
        extent = sample.remainder and sample.remainder.extents[column.name]
        if column.gaps.all() and not (extent and extent.known):
            reasons[column.name] = "it has no values"
    return TrainingRows(table, sample.rows, reasons, sample.remainder)


def read_table(
    source: Any,
    options: ReadOptions | str | None = None,
    name: str | None = None,
    *,
    class_name: str | None = None,
    encoding: str | None = None,
) -> Table:
    if not isinstance(options, ReadOptions):
        options = ReadOptions(class_name=options or class_name, encoding=name or encoding)
    if isinstance(source, Path):
        return _arranged(_read(source, options.class_name, options.encoding), options)
    if isinstance(source, Table):
        table = replace(source, class_name=find_class(name or "", options.class_name, source.names))
    else:
        table = table_of_frame(source, name or "", options.class_name)
    check_class(table)
    return _arranged(table, options)


def _arranged(table: Table, options: ReadOptions) -> Table:
    aside = {
        flag: table.column(find_column(table.source, flag, given, table.names))
        for flag, given in options.aside.items()
    }
    columns = tuple(column for column in table.columns if column not in aside.values())
    return replace(table, columns=columns, aside=aside)


def _read(path: Path, class_name: str | None, encoding: str | None) -> Table:
    """A table to learn from. Its class is nominal, with two or more values, and may have gaps."""
    if is_arff(path):
        table = read_arff(path, encoding)
        table = replace(table, class_name=find_class(table.source, class_name, table.names))
        check_class(table)
        return table
    from weka_hnb.data.training import TrainingFile

    file = TrainingFile(path, class_name, encoding)
    return file.gather(file.chunks("reading"))


def read_new_rows(path: Path, schema: Schema, encoding: str | None = None) -> Table:
    """Rows to score, with the names and types of the training table.

    The class is among the columns only if the file has it. Other columns come as strings.
    """
    from weka_hnb.data.new_rows import NewRows

    return NewRows(path, schema, encoding).table()
