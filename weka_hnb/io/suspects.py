"""Tests for what only looks like evidence: identifiers, copies of the class and copied rows.

Each looks at a block of columns at once, so that its cost grows with the cells.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.scoring.model import stray_classes
from weka_hnb.table.codes import hashed_rows
from weka_hnb.table.labels import is_ticked_or_blank, label_counts
from weka_hnb.table.table import Column, Table

_FIRST_ROWS, _GLANCE, _BLOCK_CELLS = 20_000, 200, 500_000
_LEAST_ROWS, _LEAST_VALUES = 10, 20  # fewer make no pattern
_MOST_RUNS = 3  # more columns that number the rows are ranks
_MOST_ROWS_AN_IDENTIFIER = 10
_LONG_CODE = 1e6
_FIRST_DAY, _LAST_DAY = 1900_01_01, 2100_01_01
_ROWS_BEYOND_DOUBT = 200
_WIDE = 500  # columns; in so many, rows are not equal by chance
_LEAST_COPIED, _SELDOM = 5, 0.05

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SERIAL = re.compile(r"(\D+)\d+")
_ENTITIES = {"account", "applicant", "borrower", "client", "customer", "household", "member"}
_ENTITIES |= {"patient", "person", "subject", "user"}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def identifiers(columns: Sequence[Column], classes: Ints) -> Iterator[tuple[Column, bool]]:
    """The columns that name rows and measure nothing, each with whether its values repeat."""
    if len(classes) < _LEAST_ROWS:
        return
    runs = []
    for block, values in _blocks([each for each in columns if each.kind == "numeric"], _FIRST_ROWS):
        is_whole = ((values == np.floor(values)) | np.isnan(values)).all(axis=1)
        whole = [block[at] for at in np.flatnonzero(is_whole)]
        for column, shape in zip(whole, _shapes(values[is_whole]), strict=True):
            distinct, repeats, is_run, is_stepped = shape
            is_varied = distinct >= _LEAST_VALUES
            if is_varied and _is_named_like_an_identifier(column.name):
                yield column, repeats
            elif is_run:
                runs.append(column)
            elif is_varied and is_stepped and _shares_the_class(column, classes):
                yield column, True
    if len(runs) <= _MOST_RUNS:
        yield from ((column, False) for column in runs)
    for column in columns:
        if len(column.labels) >= _LEAST_VALUES and _labels_identify(column, classes):
            yield column, bool(label_counts(column).max() > 1)


def _blocks(columns: Sequence[Column], rows: int) -> Iterator[tuple[Sequence[Column], Floats]]:
    """Some columns at a time, with their first values as the rows of a matrix. NaN is a gap."""
    size = 1 + _BLOCK_CELLS // max((len(each.values[:rows]) for each in columns[:1]), default=1)
    for first in range(0, len(columns), size):
        block = columns[first : first + size]
        values = np.array([column.values[:rows] for column in block], np.float64)
        has_labels = np.array([[column.has_labels] for column in block])
        yield block, np.where(np.isinf(values) | (has_labels & (values < 0)), np.nan, values)


def _shapes(values: Floats) -> Iterator[tuple[int, bool, bool, bool]]:
    """Of each row of whole numbers: how many are distinct, whether they often repeat, whether
    they were handed out one to a case, and whether they go up in equal steps."""
    ordered = np.sort(values)
    steps, known = np.diff(ordered), np.count_nonzero(~np.isnan(values), axis=1)
    ties, neighbours = (steps == 0).sum(axis=1), (steps == 1).sum(axis=1)
    # Measurements that so often lie next to each other would more often coincide.
    never_coincide = neighbours >= np.minimum(_LEAST_VALUES + 10 * ties, known - 1)

    low, high = ordered[:, :1], np.fmax.reduce(values, axis=1, keepdims=True)
    evenly = low + (high - low) * np.linspace(0, 1, values.shape[1])
    leeway = (high - low) * (0.05 + 1 / np.sqrt(values.shape[1]))
    is_even = (np.abs(ordered - evenly) <= leeway).all(axis=1)  # unlike most amounts
    moves = np.diff(values)
    is_in_order = (moves > 0).all(axis=1) | (moves < 0).all(axis=1)
    is_long_code = (ties == 0) & (known >= _LEAST_VALUES) & (low[:, 0] >= _LONG_CODE)
    is_run = (known >= _LEAST_ROWS) & (never_coincide | (is_even & (is_in_order | is_long_code)))

    is_stepped = ~((steps > 0) & (steps < np.fmax.reduce(steps, axis=1, keepdims=True))).any(axis=1)
    return zip(known - ties, ties > 0.1 * known, is_run, is_stepped, strict=True)


def _is_named_like_an_identifier(name: str) -> bool:
    *before, last = words_of(name) or [""]
    if last in ("id", "uuid", "key") or before[:1] == ["id"]:
        return True
    if last in ("no", "nr", "num", "number", "ref", "code"):
        return bool(before) and before[-1] in _ENTITIES
    return not before and last.removesuffix("id") in _ENTITIES


def _labels_identify(column: Column, classes: Ints) -> bool:
    if _is_named_like_an_identifier(column.name):
        return True
    if _MOST_ROWS_AN_IDENTIFIER * len(column.labels) < len(classes):
        return False
    serials = map(_SERIAL.fullmatch, column.labels[:_GLANCE])  # such as C00123
    prefixes = {serial and serial[1] for serial in serials}
    return (len(prefixes) == 1 and None not in prefixes) or _shares_the_class(column, classes)


def _shares_the_class(column: Column, classes: Ints) -> bool:
    """Whether rows with one value agree on the class far more than those with the next value."""
    known = np.flatnonzero(~column.gaps[:_FIRST_ROWS])
    # Shuffled, since in a file that is sorted by class, neighbours would agree for that reason.
    known = np.random.default_rng(1).permutation(known)
    rows = known[np.argsort(column.values[known], kind="stable")]
    is_same = np.diff(column.values[rows]) == 0
    if not 0.05 * len(rows) < np.count_nonzero(~is_same) < 0.9 * len(rows):
        return False
    differs = np.diff(classes[rows]) != 0
    within, between = differs[is_same], differs[~is_same]
    by_chance = between.mean() * len(within)
    is_enough = min(between.sum(), by_chance) >= _LEAST_VALUES
    return bool(is_enough and within.sum() < by_chance / 3)


def holds_days(column: Column) -> bool:
    """Whether its numbers are dates that were written like 20240331."""
    if column.kind != "numeric" or np.fmin.reduce(column.values[:_GLANCE]) < _FIRST_DAY:
        return False
    days = np.unique(column.values[:_FIRST_ROWS])
    days = days[~np.isnan(days)]
    is_a_day = np.isin(days % 100, range(1, 32)) & np.isin(days // 100 % 100, range(1, 13))
    return len(days) >= _LEAST_ROWS and bool((is_a_day & (days < _LAST_DAY)).all())


def class_copies(columns: Sequence[Column], classes: Ints) -> list[Column]:
    """The columns that have one value for each class, and so are the class under other labels.

    Among more such coarse columns than a small table has rows, a true marker may match as well.
    """
    class_rows = np.bincount(classes)
    is_real = ~stray_classes(class_rows)
    if len(classes) < _LEAST_VALUES or len(classes) - class_rows.max() < _LEAST_ROWS / 2:
        return []
    coarse: list[Column] = []
    for block, values in _blocks(columns, _GLANCE):
        changes = (np.diff(np.sort(values)) > 0).sum(axis=1)
        coarse += [block[at] for at in np.flatnonzero(changes <= len(class_rows))]
    if len(classes) < min(len(coarse), _ROWS_BEYOND_DOUBT):
        return []
    rows = np.flatnonzero(is_real[classes])
    some = rows[:: 1 + len(rows) // _GLANCE]
    return [
        column
        for column in coarse
        if _follows(column, classes, some) and _follows(column, classes, rows, every_class=True)
    ]


def _follows(column: Column, classes: Ints, rows: Ints, every_class: bool = False) -> bool:
    """Whether, in these rows, each class has a value of its own. A few cells may be empty."""
    column = replace(column, values=column.values[rows])
    values, classes, known = np.nan_to_num(column.values, nan=-np.inf), classes[rows], ~column.gaps
    present = len(np.unique(classes))
    if not is_ticked_or_blank(column) and 2 * known.sum() > len(rows):
        values, classes = values[known], classes[known]
    by_class = np.zeros(classes.max() + 1)
    by_class[classes] = values
    if (values != by_class[classes]).any():
        return False
    return not every_class or len(np.unique(values)) == len(np.unique(classes)) == present > 1


def copied_rows(table: Table) -> Ints | None:
    """A number for each row, which only its copies share, if enough rows are copies to matter.

    Rows that are equal by chance lie where there are many that are nearly equal. Copying also
    repeats the rows that stand alone.
    """
    if not _has_equal_rows(table):
        return None
    keys = _keys(table.columns, slice(None))
    _, firsts, cases, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    probed = slice(None, None, 1 + len(firsts) // _FIRST_ROWS)
    is_alone = _equals_by_chance(table, firsts, probed) < _SELDOM
    classes, repeats = table.target.values[firsts[probed]][is_alone], sizes[probed][is_alone]
    alone, repeated = np.bincount(classes), np.bincount(classes, repeats > 1)
    if not (repeated >= _LEAST_COPIED + _SELDOM * alone).any():
        return None
    # A row that is far commoner than copying explains, such as one of zeros, goes to every fold.
    is_common = sizes > _LEAST_COPIED * np.median(repeats[repeats > 1])
    own = len(sizes) + np.arange(len(table))
    return np.unique(np.where(is_common[cases], own, cases), return_inverse=True)[1]


def _equals_by_chance(table: Table, distinct: Ints, probed: slice) -> Floats:
    """How many equals to expect of some ``distinct`` rows, by those that differ in one column."""

    def matches(keys: NDArray[np.uint64]) -> Ints:
        ordered, wanted = np.sort(keys), keys[probed]
        return np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted)

    def salted(at: int) -> NDArray[np.uint64]:
        return _keys([table.columns[at]], distinct) * np.uint64(2 * at + 1)

    expected, places = np.zeros(len(distinct[probed])), range(len(table.columns))
    if len(places) < _WIDE:
        whole = reduce(np.add, map(salted, places))
        for own in (salted(at) for at in places if table.columns[at] is not table.target):
            alike, neighbours = matches(own), matches(whole - own) - 1
            expected = np.maximum(expected, neighbours * alike / np.maximum(len(own) - alike, 1))
    return expected


def _has_equal_rows(table: Table) -> bool:
    """A few columns tell most rows apart, and then the others need no look."""
    rows, columns = np.arange(len(table)), 4
    while True:
        keys = _keys(table.columns[:columns], rows)
        ordered = np.sort(keys)
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        if not len(repeated) or columns >= len(table.columns):
            return len(repeated) > 0
        rows, columns = rows[np.isin(keys, repeated)], 4 * columns


def _keys(columns: Sequence[Column], rows: Ints | slice) -> NDArray[np.uint64]:
    cells = (np.add(column.values[rows], 0.0, dtype=np.float64) for column in columns)
    return hashed_rows((each.view(np.int64) for each in cells), len(columns[0].values[rows]))
