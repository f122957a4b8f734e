"""Questions about a training table that only its owner can answer, and so the screen cannot."""

import re
from collections.abc import Collection, Iterator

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
_LEAST_ROWS, _LEAST_STEPS = 10, 5  # fewer make no pattern
# Every check looks at a bounded part of the table.
_ROWS_A_SIDE, _FIRST_ROWS = 3000, 20_000
_MOST_NAMED = 8

_PERIOD = re.compile(r"(19|20)\d\d\D{1,2}\d\d?")
_CODE = re.compile(r"-[1-9]|-?(9{1,14}[5-9]|8{2,15}|7{2,15})|-9{1,14}[0-9]")
_TIMES = {"date", "month", "period", "quarter", "time", "timestamp", "vintage", "week", "year"}


def leak_warnings(
    table: Table, left_out: Collection[str], positive: int, special: Collection[str]
) -> Iterator[str]:
    """``table`` is in the order of its file, and every row has a class."""
    predictors = table.predictors(left_out)
    if len(predictors) > len(table):  # so wide a table is bound to have such columns
        return
    for column in predictors:
        if column.name not in special and (code := _likely_code(column)):
            yield (
                f"column {column.name!r} often holds {code}, far from its other values; if that "
                f"is a code, give {argument('special')}, or {argument('missing', code)} if it "
                "only marks a gap"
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


def _likely_code(column: Column) -> str | None:
    """A common value such as 9999 or -99, which stands apart at an end of a column of amounts."""
    some = column.values[:: 1 + len(column.values) // _FIRST_ROWS]
    values, rows = np.unique(some[np.isfinite(some)], return_counts=True)
    if column.kind != "numeric" or len(values) < _LEAST_ROWS:
        return None
    low, high = values[[2, -3]]  # since there may be two codes at an end, such as 9998 and 9999
    is_apart = np.abs(values - (low + high) / 2) > high - low
    codes = map(label_text, values[is_apart & (rows >= max(5, 0.005 * len(some)))])
    return next(filter(_CODE.fullmatch, codes), None)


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
    if (times := times_of(column)) is None:
        return False
    steps = np.diff(times)
    back, forward = sorted([(steps < 0).sum(), (steps > 0).sum()])
    return bool(forward >= _LEAST_STEPS and back <= forward / 50)  # a few may be out of place
