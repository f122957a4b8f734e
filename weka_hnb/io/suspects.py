"""Tests for what only looks like evidence: identifiers, copies of the class and copied rows.

Each looks at all the columns at once, so that its cost grows with the cells.
"""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.scoring.model import stray_classes
from weka_hnb.table.codes import hashed_rows
from weka_hnb.table.labels import label_counts
from weka_hnb.table.table import Column, Table, as_matrix

_MOST_ROWS, _GLANCE, _MOST_CELLS = 20_000, 200, 2_000_000
_LEAST_ROWS, _LEAST_VALUES = 10, 20  # fewer make no pattern
_MOST_RUNS = 3  # more columns that number the rows are ranks
_MOST_ROWS_AN_IDENTIFIER = 10
_LONG_CODE = 1e6
_FIRST_DAY, _LAST_DAY = 1900_01_01, 2100_01_01
_ROWS_BEYOND_DOUBT = 200
_WIDE = 500  # columns; in so many, rows are not equal by chance
_TELLING_COLUMNS = 6  # so few tell the rows of most tables apart
_LEAST_COPIED, _SELDOM = 5, 0.05

# What a column may turn out to be.
DATE, IDENTIFIER, REPEATED = "a date", "a row number or an identifier", "an identifier that repeats"

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SERIAL = re.compile(r"(\D+)\d+")
_ENTITY = (
    "(account|applicant|borrower|client|customer|household|member|patient|person|subject|user)"
)
_IDENTIFYING = re.compile(
    rf"\b(id|uuid|key)$|^id |\b{_ENTITY} (no|nr|num|number|ref|code)$|^{_ENTITY}(id)?$"
)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def identifiers(columns: Sequence[Column], classes: Ints) -> dict[str, str]:
    """The columns that name rows or days, and measure nothing. Each has what it is."""
    found = {
        column.name: REPEATED if label_counts(column).max() > 1 else IDENTIFIER
        for column in columns
        if len(column.labels) >= _LEAST_VALUES and _labels_identify(column, classes)
    }
    numbers = [column for column in columns if column.kind == "numeric"]
    if not numbers or len(classes) < _LEAST_ROWS:
        return found
    values = as_matrix(numbers, slice(_rows_to_look_at(numbers)))
    whole = np.flatnonzero(~(values > np.floor(values)).any(axis=1))
    values = values[whole]
    ordered, known = np.sort(values), (~np.isnan(values)).sum(axis=1)
    steps = np.diff(ordered)
    ties = (steps == 0).sum(axis=1)
    is_run = _are_runs(values, ordered, known, ties)
    is_day = _are_days(values)
    is_stepped = ~((steps > 0) & (steps < np.fmax.reduce(steps, axis=1)[:, None])).any(axis=1)
    are_ranks = is_run.sum() > _MOST_RUNS
    for at in np.flatnonzero(known - ties >= _LEAST_ROWS):
        column, is_varied = numbers[whole[at]], known[at] - ties[at] >= _LEAST_VALUES
        if is_day[at]:
            found[column.name] = DATE
        elif (is_varied and _is_named_like_an_identifier(column.name)) or (
            is_run[at] and not are_ranks
        ):
            found[column.name] = REPEATED if ties[at] > 0.1 * known[at] else IDENTIFIER
        elif is_varied and is_stepped[at] and _shares_the_class(column, classes):
            found[column.name] = REPEATED
    return found


def _rows_to_look_at(columns: Sequence[Column]) -> int:
    return min(_MOST_ROWS, _GLANCE + _MOST_CELLS // len(columns))


def _are_runs(values: Floats, ordered: Floats, known: Ints, ties: Ints) -> NDArray[np.bool_]:
    """Whether whole numbers were handed out one to a case."""
    # Measurements that so often lie next to each other would more often coincide.
    neighbours = (np.diff(ordered) == 1).sum(axis=1)
    never_coincide = neighbours >= np.minimum(_LEAST_VALUES + 10 * ties, known - 1)
    # Most amounts thin out towards their ends, which serial numbers and random codes do not.
    low, high, rows = ordered[:, 0], ordered[:, -1], values.shape[1]
    bulge = np.abs(ordered - np.linspace(low, high, rows, axis=1)).max(axis=1)
    is_even = bulge <= (high - low) * (0.05 + rows**-0.5)
    is_in_order = np.abs(np.sign(np.diff(values)).sum(axis=1)) == rows - 1
    is_long_code = (ties == 0) & (rows >= _LEAST_VALUES) & (low >= _LONG_CODE)
    return never_coincide | (is_even & (is_in_order | is_long_code))


def _are_days(values: Floats) -> Any:
    """Whether whole numbers are dates that were written like 20240331."""
    is_no_day = (values < _FIRST_DAY) | (values > _LAST_DAY)
    return ~(is_no_day | (values % 100 > 31) | (values % 10_000 > 12_31)).any(axis=1)


def _is_named_like_an_identifier(name: str) -> bool:
    return bool(_IDENTIFYING.search(" ".join(words_of(name))))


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
    known = np.flatnonzero(~column.gaps[:_MOST_ROWS])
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


def class_copies(columns: Sequence[Column], classes: Ints) -> list[str]:
    """The columns that have one value for each class, and so are the class under other labels.

    Among more such coarse columns than a small table has rows, a true marker may match as well.
    """
    class_rows = np.bincount(classes)
    rarer = len(classes) - class_rows.max()
    if not columns or len(classes) < _LEAST_VALUES or rarer < _LEAST_COPIED:
        return []
    rows = np.flatnonzero(~stray_classes(class_rows)[classes])
    rows = rows[:: 1 + len(rows) // _rows_to_look_at(columns)]
    values = as_matrix(columns, rows)
    (present, own) = np.unique(classes[rows], return_inverse=True)
    is_coarse = (np.diff(np.sort(values)) > 0).sum(axis=1) <= len(present)
    if len(classes) < min(is_coarse.sum(), _ROWS_BEYOND_DOUBT) or len(present) < 2:
        return []
    values[np.isnan(values)] = -np.inf
    by_class = np.transpose([values[:, own == at].max(axis=1) for at in range(len(present))])
    ordered, differs = np.sort(by_class), values != by_class[:, own]
    is_copy = (ordered[:, 1:] > ordered[:, :-1]).all(axis=1)
    is_copy &= ~(differs & np.isfinite(values)).any(axis=1)
    # Some cells may be empty, unless a blank is what stands for one of the classes.
    is_copy &= differs.mean(axis=1) <= np.where(np.isfinite(ordered[:, 0]), 0.5, 0)
    return [column.name for column in compress(columns, is_copy)]


def copied_rows(table: Table) -> Ints | None:
    """A number for each row, which only its copies share, if enough rows are copies to matter.

    Rows that are equal by chance lie where there are many that are nearly equal. Copying also
    repeats the rows that stand alone.
    """
    glance = np.sort(_keys(table.columns[:_TELLING_COLUMNS], slice(None)))
    if np.diff(glance).all():
        return None
    keys = _keys(table.columns, slice(None))
    _, firsts, cases, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    probed = slice(None, None, 1 + len(firsts) // _MOST_ROWS)
    is_alone = _equals_by_chance(table, firsts, probed) < _SELDOM
    classes, repeats = table.target.values[firsts[probed]][is_alone], sizes[probed][is_alone]
    alone = np.bincount(classes)
    repeated = np.bincount(classes, repeats > 1)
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

    expected = np.zeros(len(distinct[probed]))
    places = range(len(table.columns))
    if len(places) < _WIDE:
        whole = reduce(np.add, map(salted, places))
        for own in (salted(at) for at in places if table.columns[at] is not table.target):
            alike = matches(own)
            neighbours = matches(whole - own) - 1
            expected = np.maximum(expected, neighbours * alike / np.maximum(len(own) - alike, 1))
    return expected


def _keys(columns: Sequence[Column], rows: Ints | slice) -> NDArray[np.uint64]:
    cells = (np.add(column.values[rows], 0.0, dtype=np.float64) for column in columns)
    return hashed_rows((each.view(np.int64) for each in cells), len(columns[0].values[rows]))
