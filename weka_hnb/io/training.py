"""A training table in a file that declares no types, read in one pass where that can be done.

Each chunk is converted by the types that the cells so far suggest. Only if later cells overturn
one of those is the file read again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import warn
from weka_hnb.core.threads import spread
from weka_hnb.io.checks import (
    WEIGHT,
    check_class,
    check_class_is_no_measure,
    choose_class,
    find_roles,
    warn_of_classes,
    warn_of_columns,
    weights_of,
)
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.parts import Parts
from weka_hnb.table.labels import joined, label_rows, without_unused_labels
from weka_hnb.table.limits import check_classes
from weka_hnb.table.matching import tell_few
from weka_hnb.table.table import Column, Table
from weka_hnb.table.typer import Declared, Typer

_SEED = 20_050_709  # no seed that a table is likely to have been generated with
# The sample may outgrow its size by this share before it is thinned.
_SLACK = 0.05


class Reservoir:
    """Every row draws a random key, and those with the lowest keys stay, in their order.

    So does the first row of each class. The sample does not depend on how the file was chunked.
    """

    def __init__(self, most_rows: int | None) -> None:
        self._most_rows = most_rows or np.inf
        self._generator = np.random.default_rng(_SEED)
        self._keys = np.empty(0)
        self._parts: dict[str, list[Column]] = defaultdict(list)  # each column, in chunks
        self._classes: set[str] = set()
        self._highest_key = 1.0

    def add(self, chunk: Table) -> None:
        keys, target = self._generator.random(len(chunk)), chunk.target
        for code, label in enumerate(target.labels):
            if label not in self._classes:
                self._classes.add(label)
                keys[np.argmax(target.values == code)] = 0
        kept = keys <= self._highest_key
        for column in chunk.columns:
            self._parts[column.name].append(_thinned(column, kept))
        self._keys = np.append(self._keys, keys[kept])
        self._thin(_SLACK)

    def columns(self) -> list[Column]:
        self._thin(0)
        cells = len(self._keys) * len(self._parts)
        return spread(lambda name: joined(self._parts.pop(name)), list(self._parts), cells)

    def _thin(self, slack: float) -> None:
        if len(self._keys) <= self._most_rows * (1 + slack):
            return
        last = int(self._most_rows) - 1
        self._highest_key = np.partition(self._keys, last)[last]
        kept = self._keys <= self._highest_key
        self._keys = self._keys[kept]
        for parts in self._parts.values():
            ends = np.cumsum([len(part.values) for part in parts])
            parts[:] = map(_thinned, parts, np.split(kept, ends[:-1]))


def _thinned(column: Column, kept: NDArray[np.bool_]) -> Column:
    return column if kept.all() else without_unused_labels(column.take(kept))


class TrainingFile:
    """``read`` gives the table. After that, ``chunks`` can go through all the rows again."""

    def __init__(self, source: Any, options: ReadOptions, name: str | None = None) -> None:
        self._parts = parts = Parts(source, options, name)
        self.source, self.names = parts.source, parts.names
        if (last := parts.first.skipped_last) and options.class_name is None:
            raise InputError(
                f"{self.source}: the last column, {last!r}, cannot be read and so cannot be the "
                f"class; {choose_class()}"
            )
        self._roles = roles = find_roles(options, self.source, self.names)
        self._weight = roles.aside.get(WEIGHT)
        self._as_labels = dict.fromkeys([roles.class_name, *roles.nominal], Declared())
        declared = {**self._as_labels, **parts.first.declared}
        declared.pop(self._weight or "", None)
        self._typer = Typer(
            self.source, declared, options.missing, parts.first.separator, self._weight
        )
        self.class_rows: Counter[str] = Counter()  # of the rows that have a weight
        self.rows = 0

    def read(self, most_rows: int | None = None) -> Table:
        """All the rows, or a random sample of them, in order. Some may have no class."""
        held = Reservoir(most_rows)
        for chunk in self._parts.chunks("reading"):
            table = self._table(self._typer.survey(chunk.cells.to_dict()))
            self._count(table)
            if not self._typer.is_overturned:
                held.add(table)
        if self._typer.is_overturned:
            held = Reservoir(most_rows)
            for table in self._converted("reading again"):
                held.add(table)
        return self._checked(held.columns())

    def chunks(self, activity: str) -> Iterator[Table]:
        """Each lists only its own labels, and has no string columns."""
        return map(self._roles.arrange, self._converted(activity))

    def _converted(self, activity: str) -> Iterator[Table]:
        for chunk in self._parts.chunks(activity):
            yield self._table(self._typer.convert(chunk.cells.to_dict()))

    def _table(self, columns: list[Column]) -> Table:
        return Table(self.source, tuple(columns), self._roles.class_name)

    def _count(self, table: Table) -> None:
        target = table.target
        if self._weight is not None:
            census = self._typer.censuses.get(self._weight)
            weights = weights_of(table.column(self._weight), self.source, census)
            target = target.take(weights > 0)
        self.class_rows.update(label_rows(target))
        check_classes(self.source, target.name, len(self.class_rows))
        self.rows += len(table)

    def _checked(self, columns: list[Column]) -> Table:
        tell_few(warn, self._typer.doubts())
        columns = [
            replace(column, kind="string")
            if column.name not in self._as_labels and _differs_in_every_row(column)
            else column
            for column in self._typer.settle(columns, self._roles.class_name)
        ]
        renames = self._typer.renames[self._roles.class_name]
        as_spelled, self.class_rows = self.class_rows, Counter()
        for label, rows in as_spelled.items():
            if (name := renames.get(label, label)) is not None:
                self.class_rows[name] += rows
        table = self._roles.arrange(self._table(columns))
        check_class(table)
        check_class_is_no_measure(table)
        warn_of_classes(table, self.class_rows)
        warn_of_columns(table)
        return table


def _differs_in_every_row(column: Column) -> bool:
    return len(column.values) / 2 < len(column.labels) == np.count_nonzero(~column.gaps)
