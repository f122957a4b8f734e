"""Questions about a training table that only its owner can answer, and so the screen cannot."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Ints
from weka_hnb.core.notices import argument
from weka_hnb.evaluation.discrimination import Hits, auc
from weka_hnb.evaluation.splitters import times_of
from weka_hnb.io.checks import WEIGHT
from weka_hnb.io.suspects import words_of
from weka_hnb.table.table import Column, Table
from weka_hnb.table.values import label_text

_LEAKING_AUC, _SURELY_LEAKING_AUC = 0.95, 0.99
_LEAST_ROWS = 10  # fewer make no pattern
# Every check looks at a bounded part of the table.
_ROWS_A_SIDE, _FIRST_ROWS = 3000, 20_000
_MOST_NAMED = 8

_PERIOD = re.compile(r"(19|20)\d\d\D{1,2}\d\d?")
_CODE = re.compile(r"-[1-9]|-?(9{1,14}[5-9]|8{2,15}|7{2,15})|-9{1,14}[0-9]")
_TIMES = {"date", "month", "period", "quarter", "time", "timestamp", "vintage", "week", "year"}


def leak_warnings(
    table: Table, left_out: Collection[str], positive: int, special: Mapping[str, Sequence[float]]
) -> Iterator[str]:
    """``table`` is in the order of its file, and every row has a class."""
    predictors = [column for column in table.attributes if column.name not in left_out]
    if len(predictors) > len(table):  # so wide a table is bound to have such columns
        return
    for column in predictors:
        if codes := _likely_codes(column, special.get(column.name, ())):
            special_flag = argument("special", {column.name: list(map(int, codes))})
            yield (
                f"column {column.name!r} often holds {' and '.join(codes)}, far from its other "
                f"values; if that is a code, give {special_flag}, or "
                f"{argument('missing', codes[0])} if it only marks a gap"
            )
    for name, area in _leaks(predictors, table.target.values, positive)[:_MOST_NAMED]:
        yield (
            f"column {name!r} alone nearly gives the class (AUC {area:.3f}); if it would not be "
            f"known in time for a new case, leave it out with {argument('drop', name)}"
        )
    if table.aside.keys() - {WEIGHT}:  # the user has chosen how to split
        return
    if time := next((column.name for column in table.attributes if _orders_the_rows(column)), None):
        yield (
            f"the rows are in order of {time!r}; if the model is for later cases, test it on "
            f"later rows with {argument('time', time)}"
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


def _orders_the_rows(column: Column) -> bool:
    is_a_period = any(map(_PERIOD.fullmatch, column.labels[:1]))
    if not (column.kind == "date" or is_a_period or _TIMES & set(words_of(column.name)[-1:])):
        return False
    some = column.values[:: 1 + len(column.values) // _FIRST_ROWS]
    if (times := times_of(replace(column, values=some))) is None:
        return False
    steps = np.diff(times[~np.isnan(times)])
    back, forward = sorted(map(np.count_nonzero, (steps < 0, steps > 0)))
    # A few rows may be out of place. Months that go round the year are not in order.
    most_back = 0.02 * len(steps) if column.kind == "date" else 0
    return bool(len(steps) >= _LEAST_ROWS and forward >= 2 and back <= min(most_back, forward / 5))
