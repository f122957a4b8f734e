"""Signs in a training table that a model will do worse on new rows than its estimate says."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.notices import argument
from weka_hnb.evaluation.discrimination import Hits, auc
from weka_hnb.evaluation.splitters import times_of
from weka_hnb.table.table import Column, Table
from weka_hnb.table.values import label_text

_LEAKING_AUC, _SURELY_LEAKING_AUC = 0.95, 0.99
_LEAST_ROWS, _LEAST_VALUES = 10, 20  # fewer make no pattern
# Every check looks at a bounded part of the table.
_ROWS_A_SIDE, _FIRST_ROWS, _GLANCE = 3000, 20_000, 200
_MOST_NAMED = 5

_PERIOD = re.compile(r"(19|20)\d\d\D{1,2}\d\d?")
_CODE = re.compile(r"-[1-9]|-?(9{1,14}[5-9]|8{2,15}|7{2,15})|-9{1,14}[0-9]")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ENTITIES = {"account", "applicant", "borrower", "client", "customer", "household", "member"}
_ENTITIES |= {"patient", "person", "subject", "user"}
_TIMES = {"date", "month", "period", "quarter", "time", "timestamp", "vintage", "week", "year"}


def leak_warnings(
    table: Table, left_out: Collection[str], positive: int, special: Mapping[str, Sequence[float]]
) -> Iterator[str]:
    """``table`` is in the order of its file, and every row has a class."""
    predictors = [column for column in table.attributes if column.name not in left_out]
    hits = table.target.values == positive
    yield from identifier_warnings(predictors)
    for column in predictors:
        if codes := _likely_codes(column, special.get(column.name, ())):
            special_flag = argument("special", {column.name: list(map(int, codes))})
            yield (
                f"column {column.name!r} often holds {' and '.join(codes)}, far from its other "
                f"values; if that is a code, give {special_flag}, or "
                f"{argument('missing', codes[0])} if it only marks a gap"
            )
    leaks = _leaks(predictors, table.target.values, positive)
    for name, area in leaks[:_MOST_NAMED]:
        yield (
            f"column {name!r} alone nearly gives the class (AUC {area:.3f}); if it would not be "
            f"known in time for a new case, leave it out with {argument('drop', name)}"
        )
    if others := leaks[_MOST_NAMED:]:
        yield f"so do {len(others):,} more columns: {', '.join(repr(name) for name, _ in others)}"
    if table.aside:  # the user has chosen how to split
        return
    if group := _repeated_identifier(table.attributes, hits):
        yield (
            f"column {group!r} looks like an identifier that repeats; rows that share one flatter "
            f"the estimate, so keep them in one fold with {argument('group', group)}"
        )
    if time := next((column.name for column in table.attributes if _orders_the_rows(column)), None):
        yield (
            f"the rows are in order of {time!r}; if the model is for later cases, test it on "
            f"later rows with {argument('time', time)}"
        )


def identifier_warnings(predictors: Iterable[Column]) -> Iterator[str]:
    for column in filter(_looks_like_an_identifier, predictors):
        yield (
            f"column {column.name!r} looks like an identifier, but is a predictor; "
            f"if it is one, leave it out with {argument('drop', column.name)}"
        )


def _likely_codes(column: Column, declared: Sequence[float]) -> list[str]:
    """Common values such as 9999 or -1, which stand apart at an end of a column of amounts."""
    if column.kind != "numeric":
        return []
    some = column.values[:: 1 + len(column.values) // _FIRST_ROWS]
    values, rows = np.unique(some[np.isfinite(some) & ~np.isin(some, declared)], return_counts=True)
    if len(values) < _LEAST_ROWS:
        return []
    is_code = np.zeros(len(values), np.bool_)
    for at in (0, 1, 2, -3, -2, -1):
        is_code[at] = bool(_CODE.fullmatch(label_text(values[at])))
    rest = values[~is_code]
    reach = (rest[-1] - rest[0]) / 2
    is_apart = (values > rest[-1] + reach) | (values < rest[0] - reach)
    is_apart |= (values < 0) & (rest[0] >= 0) & (values >= -9) & (rest[-1] > 20)
    is_common = rows >= max(5, 0.005 * len(some))
    return [label_text(value) for value in values[is_code & is_apart & is_common]]


def _leaks(predictors: list[Column], classes: Ints, positive: int) -> list[tuple[str, float]]:
    """The columns that give the class away, with their AUC, worst first."""
    found = dict(_telling(predictors, classes == positive))
    rows = np.bincount(classes)
    rows[positive] = 0
    if found and np.count_nonzero(rows) > 1:
        # Among several classes, one may be plain to see for honest reasons. A leak gives more.
        suspects = [column for column in predictors if column.name in found]
        also = dict(_telling(suspects, classes == rows.argmax()))
        found = {k: area for k, area in found.items() if k in also or area >= _SURELY_LEAKING_AUC}
    return sorted(found.items(), key=lambda leak: -leak[1])


def _telling(predictors: list[Column], hits: Hits) -> Iterator[tuple[str, float]]:
    generator = np.random.default_rng(1)
    sides = [np.flatnonzero(side) for side in (hits, ~hits)]
    if min(map(len, sides)) < _LEAST_ROWS:
        return
    rows = np.concatenate(
        [generator.choice(side, min(len(side), _ROWS_A_SIDE), replace=False) for side in sides]
    )
    for column in predictors:
        if (area := _auc_alone(column, column.values[rows], hits[rows])) >= _LEAKING_AUC:
            yield column.name, area


def _auc_alone(column: Column, values: NDArray[np.generic], hits: Hits) -> float:
    """That of the class's rate in the row's band, taken from the other four fifths of the rows."""
    plain = 0.5
    if column.has_labels:
        bands = np.unique(values, return_inverse=True)[1]
    else:
        numbers = values.astype(np.float64)
        gaps = np.isnan(numbers)
        cuts = np.unique(np.sort(numbers[~gaps])[:: max(5, len(numbers) // 100)])
        # A value that is a cut has a band of its own, since it may be a common one, such as 0.
        bands = np.searchsorted(cuts, numbers) + np.searchsorted(cuts, numbers, "right")
        bands[gaps] = 2 * len(cuts) + 1
        if not gaps.any():
            plain = auc(numbers, hits)
    cells = bands * 5 + np.arange(len(hits)) % 5
    size = 5 * (bands.max() + 1)
    rows, found = (np.bincount(cells, w, size).reshape(-1, 5) for w in (None, hits))
    rows, found = (each.sum(axis=1, keepdims=True) - each for each in (rows, found))
    rates = ((found + hits.mean()) / (rows + 1)).ravel()[cells]
    return max(auc(rates, hits), plain, 1 - plain)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _is_named_like_an_identifier(name: str) -> bool:
    *before, last = _words(name) or [""]
    if last in ("id", "uuid", "key") or before[:1] == ["id"]:
        return True
    if last in ("no", "nr", "num", "number", "ref", "code"):
        return bool(before) and before[-1] in _ENTITIES
    return not before and last.removesuffix("id") in _ENTITIES


def _whole_numbers(column: Column) -> Floats | None:
    """The column's first known values, if all of them are whole numbers."""
    if column.kind != "numeric":
        return None
    for most in (_GLANCE, _FIRST_ROWS):
        values = column.values[:most]
        values = values[np.isfinite(values)]
        if (values != np.floor(values)).any():
            return None
    return values if len(values) >= _LEAST_ROWS and np.abs(values).max() < 2**63 else None


def _looks_like_an_identifier(column: Column) -> bool:
    if (values := _whole_numbers(column)) is None:
        return False
    distinct = np.unique(values)
    if _is_named_like_an_identifier(column.name) and len(distinct) >= _LEAST_VALUES:
        return True
    if len(distinct) < len(values):
        return False
    steps, neighbours = np.diff(values), np.count_nonzero(np.diff(distinct) == 1)
    # Measurements that so often lie next to each other would sometimes coincide.
    never_coincide = neighbours >= min(_LEAST_VALUES, len(values) - 1)
    digits = {len(f"{end:.0f}") for end in distinct[[0, -1]]}
    is_a_long_code = len(values) >= _LEAST_VALUES and len(digits) == 1 and distinct[0] >= 1e6
    return bool(never_coincide or is_a_long_code or (steps > 0).all() or (steps < 0).all())


def _repeated_identifier(columns: tuple[Column, ...], hits: Hits) -> str | None:
    many = [c for c in columns if len(c.labels) >= _LEAST_VALUES or _whole_numbers(c) is not None]
    for column in many:
        if _is_named_like_an_identifier(column.name) or _has_serial_labels(column):
            known = column.values[~column.gaps]
            if _LEAST_VALUES <= len(np.unique(known)) <= 0.9 * len(known):
                return column.name
    return next((column.name for column in many if _shares_the_class(column, hits)), None)


def _has_serial_labels(column: Column) -> bool:
    """Labels such as C00123: one prefix, and a number."""
    found = [re.fullmatch(r"(\D+)\d+", label) for label in column.labels[:_GLANCE]]
    prefixes = {match and match[1] for match in found}
    is_fine = 50 * len(column.labels) >= len(column.values)
    return is_fine and len(prefixes) == 1 and None not in prefixes


def _shares_the_class(column: Column, hits: Hits) -> bool:
    """Whether rows with one value agree on the class far more than those with the next value."""
    known = np.flatnonzero(~column.gaps[:_FIRST_ROWS])
    # Shuffled, since in a file that is sorted by class, neighbours would agree for that reason.
    known = np.random.default_rng(1).permutation(known)
    rows = known[np.argsort(column.values[known], kind="stable")]
    is_same = np.diff(column.values[rows]) == 0
    if not 0.05 * len(rows) < np.count_nonzero(~is_same) < 0.9 * len(rows):
        return False
    differs = np.diff(hits[rows])
    within, between = differs[is_same], differs[~is_same]
    by_chance = between.mean() * len(within)
    is_enough = min(between.sum(), by_chance) >= _LEAST_VALUES
    return bool(is_enough and within.sum() < by_chance / 3)


def _orders_the_rows(column: Column) -> bool:
    is_a_period = any(map(_PERIOD.fullmatch, column.labels[:1]))
    if not (column.kind == "date" or is_a_period or _TIMES & set(_words(column.name)[-1:])):
        return False
    some = column.values[:: 1 + len(column.values) // _FIRST_ROWS]
    if (times := times_of(replace(column, values=some))) is None:
        return False
    steps = np.diff(times[~np.isnan(times)])
    back, forward = sorted(map(np.count_nonzero, (steps < 0, steps > 0)))
    # A few rows may be out of place. Months that go round the year are not in order.
    most_back = 0.02 * len(steps) if column.kind == "date" else 0
    return bool(len(steps) >= _LEAST_ROWS and forward >= 2 and back <= min(most_back, forward / 5))
