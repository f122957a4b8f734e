"""The way in for a table to learn from. Libraries are imported once the format is known."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from weka_hnb.core.compiled import load_ahead
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, note
from weka_hnb.io.checks import check_class, find_roles, warn_of_classes, warn_of_columns
from weka_hnb.io.formats import FORMATS, ReadOptions, is_arff, path_of
from weka_hnb.io.screen import Screened, screen
from weka_hnb.learners.training import usable_rows
from weka_hnb.table.cells import labels_of
from weka_hnb.table.labels import label_rows, without_markers, without_unused_labels
from weka_hnb.table.matching import find_name, listed
from weka_hnb.table.table import Column, Table

SUFFIXES = tuple(FORMATS)
CELLS_IN_MEMORY = 33_000_000
_BYTES_THAT_NEED_KERNELS = 5_000_000
_MEKA_TARGETS = re.compile(r":(?:.*\s)?-C\s+(-?[1-9][0-9]*)")


def read_table(
    source: Path | Table | Any, options: ReadOptions | None = None, name: str | None = None
) -> Table:
    """A whole file, frame or table. Its class has two or more labels, and may have gaps.

    ``name`` stands for a frame in messages.
    """
    options = options or ReadOptions()
    if not (isinstance(source, Table) or is_arff(source)):
        from weka_hnb.io.training import TrainingFile

        return TrainingFile(source, options, name).read()
    table = source if isinstance(source, Table) else read_arff(Path(source), options)
    if found := _MEKA_TARGETS.search(table.relation):
        table = _with_one_target(table, int(found[1]), options)
    roles = find_roles(options, table.source, table.names, table.class_name)
    columns = tuple(_as_labels(c) if c.name in roles.nominal else c for c in table.columns)
    table = roles.arrange(replace(table, columns=columns))
    check_class(table)
    return table


def read_training(source: Any, options: ReadOptions, most_rows: int | None = None) -> Screened:
    """Of a path or a frame, hold at most ``most_rows``, drawn at random; but all of ARFF.

    The rows that have a class and a weight are screened.
    """
    remainder = None
    if is_arff(source):
        whole = read_table(source, options)
        table = usable_rows(whole)
        in_file, usable = len(whole), len(table)
        warn_of_classes(table, label_rows(table.target))
        warn_of_columns(table)
    else:
        from weka_hnb.io.training import TrainingFile

        file = TrainingFile(source, options)
        if (path := path_of(source)) and path.stat().st_size > _BYTES_THAT_NEED_KERNELS:
            load_ahead()
        whole = file.read(most_rows or max(1, CELLS_IN_MEMORY // len(file.names)))
        table = _usable(whole)
        in_file, usable = file.rows, file.class_rows.total()
        if len(whole) < in_file:

            def remainder(activity: str) -> Iterator[Table]:
                return map(_usable, file.chunks(activity))

    # A column that is empty in a sample may have values in other rows.
    empty = [each.name for each in table.attributes if remainder is None and each.gaps.all()]
    if usable < in_file:
        lack = "no class" if table.weights is None else "no class or no weight"
        note(f"{table.source}: rows with {lack} are left out: {in_file - usable:,}")
    check_class(table)
    screened = screen(table, options, declared=is_arff(source), empty=empty, all_rows=remainder)
    return replace(screened, rows=usable)


def read_arff(path: Path, options: ReadOptions) -> Table:
    """Weka's loader defines what such a file means."""
    from weka_hnb.weka.instances import load_arff  # brings in the JVM

    table = load_arff(path, options.encoding)
    if not len(table):
        raise InputError(f"{table.source}: there are attributes but no rows of data")
    columns = tuple(without_markers(each, options.missing) for each in table.columns)
    return replace(table, columns=columns)


def _with_one_target(table: Table, count: int, options: ReadOptions) -> Table:
    """MEKA's ``-C 3`` makes the first three attributes targets, and ``-C -3`` the last three."""
    targets = table.names[:count] if count > 0 else table.names[count:]
    if options.class_name is None:
        raise InputError(
            f"{table.source}: its relation has -C {count}, so the targets are {listed(targets)}; "
            f"name the one to predict with {argument('class_name')}"
        )
    chosen = find_name(options.class_name, table.names)
    others = set(targets) - {chosen, *options.keep, *options.drop}
    note(f"{table.source}: of the targets that -C names, only the class is used")
    columns = tuple(column for column in table.columns if column.name not in others)
    return replace(table, columns=columns)


def _as_labels(column: Column) -> Column:
    if column.has_labels:
        return replace(column, kind="nominal")
    cells = column.values.astype("datetime64[ms]") if column.kind == "date" else column.values
    return labels_of(column.name, cells)


def _usable(table: Table) -> Table:
    """Without the labels that only the other rows have, since the file declares none."""
    usable = usable_rows(table)
    if usable is table:
        return table
    return replace(usable, columns=tuple(map(without_unused_labels, usable.columns)))
