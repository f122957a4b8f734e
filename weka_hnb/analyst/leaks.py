"""Questions about a training table that only its owner can answer, and so the screen cannot."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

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
    generator, hits = np.random.default_rng(1), classes == positive
    sides = [generator.permutation(np.flatnonzero(side))[:_ROWS_A_SIDE] for side in (hits, ~hits)]
    if min(map(len, sides)) < _LEAST_ROWS:
        return []
    rows = np.concatenate(sides)
    areas = [(column.name, _auc_alone(column, rows, hits[rows])) for column in predictors]
    # Among several classes, one may be plain to see for honest reasons.
    least = _LEAKING_AUC if classes.max() < 2 else _SURELY_LEAKING_AUC
    return sorted((each for each in areas if each[1] >= least), key=lambda leak: -leak[1])


def _auc_alone(column: Column, rows: Ints, hits: Hits) -> float:
    """That of the class's rate among the other rows of a row's label or narrow band."""
    values = column.values[rows]
    if not column.has_labels:
        cuts = np.unique(np.sort(values)[:: max(5, len(values) // 100)])
        # A value that is a cut has a band of its own, since it may be a common one, such as 0.
        values = np.searchsorted(cuts, values) + np.searchsorted(cuts, values, "right")
    bands = np.unique(values, return_inverse=True)[1]
    others = np.bincount(bands, hits)[bands] - hits
    return auc((others + hits.mean()) / np.bincount(bands)[bands], hits)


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
