"""A training table in a file that declares no types, read in one pass where that can be done.

Each chunk is converted by the types that the cells so far suggest. Only if later cells overturn
one of those is the file read again.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, note, warn
from weka_hnb.core.threads import spread
from weka_hnb.io.checks import (
    WEIGHT,
    check_class,
    check_class_is_no_measure,
    find_roles,
    warn_of_classes,
    warn_of_columns,
)
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.parts import Parts
from weka_hnb.io.rows import CellChunk
from weka_hnb.table.cells import TextCells
from weka_hnb.table.census import Census, agreed_mark
from weka_hnb.table.labels import (
    Renames,
    class_renames,
    code_renames,
    joined,
    label_counts,
    labelled,
    renamed,
    without_unused_labels,
)
from weka_hnb.table.limits import MOST_CLASSES, check_classes, check_weights
from weka_hnb.table.matching import listed
from weka_hnb.table.table import Column, Kind, Spelling, Table

_SEED = 20_050_709  # no seed that a table is likely to have been generated with
# The sample may outgrow its size by this share before it is thinned.
_SLACK = 0.05

_STEPS_A_CELL = 20
_LONGEST_ABBREVIATION = 4


class Reservoir:
    """Every row draws a random key, and those with the lowest keys stay, in their order.

    So does the first row of each class. The sample does not depend on how the file was chunked.
    Numbers are thinned where they lie, since a heap of freed pieces would double the memory.
    """

    def __init__(self, most_rows: int | None) -> None:
        self._most_rows = most_rows or np.inf
        self._generator = np.random.default_rng(_SEED)
        self._keys = np.empty(0)
        self._numbers: dict[str, Floats] = {}  # each with room to spare
        self._labels: dict[str, list[Column]] = {}  # in chunks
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
            if column.has_labels:
                self._labels.setdefault(column.name, []).append(_thinned(column, kept))
            else:
                self._append(column.name, column.values if kept.all() else column.values[kept])
        self._keys = np.append(self._keys, keys[kept])
        if len(self._keys) > self._most_rows * (1 + _SLACK):
            self._thin()

    def columns(self, types: Mapping[str, tuple[Kind, Spelling]]) -> list[Column]:
        if len(self._keys) > self._most_rows:
            self._thin()
        return [
            joined(self._labels[name])
            if kind == "nominal"
            else Column(name, kind, self._numbers[name][: len(self._keys)], spelling=spelling)
            for name, (kind, spelling) in types.items()
        ]

    def _append(self, name: str, values: Floats) -> None:
        start, end = len(self._keys), len(self._keys) + len(values)
        # Chunks from before a column's first value could not know its type, and hold only gaps.
        held = np.full(start, np.nan) if self._labels.pop(name, None) else self._numbers.get(name)
        if held is None or len(held) < end:
            grown = np.empty(4 * end if start else end)  # what is never written takes no memory
            grown[:start] = () if held is None else held[:start]
            held = grown
        held[start:end] = values
        self._numbers[name] = held

    def _thin(self) -> None:
        last = int(self._most_rows) - 1
        self._highest_key = np.partition(self._keys, last)[last]
        kept = self._keys <= self._highest_key
        self._keys = self._keys[kept]
        for values in self._numbers.values():
            values[: len(self._keys)] = values[: len(kept)][kept]
        for parts in self._labels.values():
            ends = np.cumsum([len(part.values) for part in parts])
            parts[:] = map(_thinned, parts, np.split(kept, ends[:-1]))


def _thinned(column: Column, kept: NDArray[np.bool_]) -> Column:
    return (
        column if kept.all() else without_unused_labels(replace(column, values=column.values[kept]))
    )


class TrainingFile:
    """``read`` gives the table. After that, ``chunks`` can go through all the rows again."""

    def __init__(self, source: Any, options: ReadOptions) -> None:
        self._parts = Parts(source, options)
        self.source, self.names = self._parts.source, self._parts.names
        self._roles = roles = find_roles(options, self.source, self.names)
        self._weight = roles.aside.get(WEIGHT)
        self._as_labels = {roles.class_name, *roles.nominal, *self._parts.declared}
        self._may_be_strings = set(self.names) - {roles.class_name, *roles.nominal}
        self._censuses = {name: Census() for name in self.names}
        self._types: dict[str, tuple[Kind, Spelling]] = {}
        self._renames: dict[str, Renames] = {}
        self._first_places: dict[str, str] = {}  # by class
        self.class_rows: Counter[str] = Counter()  # of the rows that have a weight
        self.rows = 0

    def read(self, most_rows: int | None = None) -> Table:
        """All the rows, or a random sample of them, in order. Some may have no class."""
        held, guesses = Reservoir(most_rows), {name: set[object]() for name in self.names}
        for chunk in self._parts.chunks("reading"):
            cells = self._surveyed(chunk)
            table = self._converted(cells)
            for name, (kind, spelling) in self._types.items():
                if self._censuses[name].count["known"]:
                    guesses[name].add(_conversion(kind, spelling))
            self._count_classes(chunk, table)
            if any(len(each) > 1 for each in guesses.values()):
                held = Reservoir(most_rows)  # the rows will be read again, so only survey them
            else:
                held.add(table)
        if any(self._is_overturned(name, guesses[name]) for name in self.names):
            held = Reservoir(most_rows)
            for chunk in self._parts.chunks("reading again"):
                held.add(self._converted(_text_cells(chunk)))
        return self._checked(held.columns(self._types))

    def chunks(self, activity: str) -> Iterator[Table]:
        """Each lists only its own labels, and has no string columns."""
        for chunk in self._parts.chunks(activity):
            columns = self._converted(_text_cells(chunk)).columns
            tidy = tuple(renamed(column, self._renames[column.name]) for column in columns)
            yield self._roles.arrange(Table(self.source, tidy))

    def has_values(self, name: str) -> bool:
        return self._censuses[name].count["known"] > 0

    def _surveyed(self, chunk: CellChunk) -> dict[str, TextCells]:
        cells, censuses = _text_cells(chunk), self._censuses
        steps = _STEPS_A_CELL * len(chunk) * len(cells)
        spread(lambda name: censuses[name].add(cells[name]), self.names, steps)
        beside = agreed_mark(censuses.values())
        for name, census in censuses.items():
            kind = "nominal" if name in self._as_labels else census.kind
            kind = "numeric" if name == self._weight else kind
            self._types[name] = kind, census.spelling(kind, beside, self._parts.separator)
        return cells

    def _converted(self, cells: dict[str, TextCells]) -> Table:
        columns = tuple(cells[name].column(name, *self._types[name]) for name in self.names)
        return Table(self.source, columns, self._roles.class_name)

    def _is_overturned(self, name: str, guesses: set[object]) -> bool:
        kind, spelling = self._types[name]
        wrong = guesses - {_conversion(kind, spelling)}
        return bool(wrong) or (kind == "numeric" and self._censuses[name].mixes_percent)

    def _count_classes(self, chunk: CellChunk, table: Table) -> None:
        target = table.target
        for code, label in enumerate(target.labels[: MOST_CLASSES + 1]):
            if label not in self._first_places:
                self._first_places[label] = chunk.place(int(np.argmax(target.values == code)))
        check_classes(self.source, target.name, len(self._first_places))
        if self._weight is not None:
            weights = table.column(self._weight).values
            self._check_weights(chunk, weights)
            target = replace(target, values=target.values[weights > 0])
        self.class_rows.update(dict(zip(target.labels, label_counts(target).tolist(), strict=True)))
        self.rows += len(chunk)

    def _check_weights(self, chunk: CellChunk, weights: Floats) -> None:
        assert self._weight is not None
        census = self._censuses[self._weight]
        about = f"{argument(WEIGHT, self._weight)} holds"
        if census.count["not numeric"]:
            text = census.example("not numeric")
            raise InputError(f"{self.source}: {about} {text}, which is no number; correct it")
        if (negative := weights < 0).any():
            row = int(negative.argmax())
            raise InputError(
                f"{chunk.place(row)}: {about} {weights[row]:g}, but no weight may be negative"
            )
        largest = int(np.nan_to_num(weights).argmax())
        check_weights(chunk.place(largest), weights[largest : largest + 1])

    def _checked(self, columns: list[Column]) -> Table:
        beside, separator = agreed_mark(self._censuses.values()), self._parts.separator
        for name, census in self._censuses.items():
            if name not in self._as_labels:
                for doubt in census.doubts(*self._types[name], beside, separator):
                    warn(f"{self.source}: column {name!r} {doubt}")
        self._settle_labels(columns)
        tidy = (renamed(column, self._renames[column.name]) for column in columns)
        typed = tuple(
            replace(column, kind="string")
            if column.name in self._may_be_strings and _differs_in_every_row(column)
            else _in_order(column, self._parts.declared.get(column.name, ()))
            for column in tidy
        )
        table = self._roles.arrange(Table(self.source, typed))
        check_class(table)
        check_class_is_no_measure(table)
        renames = self._renames[self._roles.class_name]
        warn_of_classes(table, self.class_rows, self._first_places, renames)
        warn_of_columns(table)
        return table

    def _settle_labels(self, columns: list[Column]) -> None:
        """Decide which labels are gaps, and which are other spellings of one label."""
        target, censuses = self._roles.class_name, self._censuses
        labels = {each.name: [*each.labels, *censuses[each.name].markers] for each in columns}
        self._renames = {name: code_renames(labels[name]) for name in self.names}
        self._renames[target] = renames = class_renames(self.class_rows)
        merged: Counter[str] = Counter()
        for label, rows in self.class_rows.items():
            if rows and (name := renames.get(label, label)) is not None:
                merged[name] += rows
        self.class_rows = merged
        # R and databases write every gap as NA or NULL, and leave no cell empty.
        if any(census.count["empty"] for census in censuses.values()):
            return
        gaps = {
            marker
            for name, (kind, _) in self._types.items()
            for marker in censuses[name].markers
            if kind != "nominal" or marker in self._renames[name]
        }
        for column in columns:
            name = column.name
            found = sorted(gaps & censuses[name].markers - set(self._renames[name]))
            others = set(column.labels) - censuses[name].markers
            if found and column.has_labels and name != target and not _has_abbreviation(others):
                self._renames[name] = {**self._renames[name], **dict.fromkeys(found)}
                note(
                    f"{self.source}: column {name!r} has {listed(found)}, which is read as a gap, "
                    "as it is in other columns"
                )


def _text_cells(chunk: CellChunk) -> dict[str, TextCells]:
    return {cells.name: TextCells(cells) for cells in chunk.cells}


def _conversion(kind: Kind, spelling: Spelling) -> object:
    """Alike for the types that give the same values."""
    return kind, spelling.fraction_marks(), spelling.day_first is False, spelling.minutes_first


def _has_abbreviation(labels: set[str]) -> bool:
    """Beside EU or APAC, NA is a place."""
    return any(
        1 < len(label) <= _LONGEST_ABBREVIATION and label.isalpha() and label.isupper()
        for label in labels
    )


def _in_order(column: Column, order: tuple[str, ...]) -> Column:
    """With the labels of an ordered categorical in their declared order."""
    present = set(column.labels)
    if not order or not present <= set(order):
        return column
    labels = tuple(label for label in order if label in present)
    return replace(labelled(column.name, column.values, column.labels, labels), ordered=True)


def _differs_in_every_row(column: Column) -> bool:
    if 2 * len(column.labels) <= len(column.values):
        return False
    return len(column.labels) == np.count_nonzero(~column.gaps)
