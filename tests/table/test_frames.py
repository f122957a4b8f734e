from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from weka_hnb import InputError
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import read_table
from weka_hnb.table.as_trained import columns_as_trained
from weka_hnb.table.schema import Attribute
from weka_hnb.table.typer import typed_columns

DAY = 86_400_000.0
NOON_IN_PARIS = datetime(1970, 1, 2, 13, tzinfo=timezone(timedelta(hours=1)))


def to_fit(series, nominal=False):
    return typed_columns("X", {"c": series}, ["c"] * nominal)[0]


def as_trained(series, kind):
    return columns_as_trained([Attribute("c", kind)], [series])[0]


def cells(column):
    if column.has_labels:
        return [None if place < 0 else column.labels[place] for place in column.values]
    return [None if np.isnan(value) else value for value in column.values]


@pytest.mark.parametrize(
    ("series", "kind", "expected"),
    [
        (pd.Series(["b", None, "a", "", "?"]), "nominal", ["b", None, "a", None, None]),
        (pd.Series(["b", np.nan, pd.NA, 1.0], dtype=object), "nominal", ["b", None, None, "1"]),
        (pd.Series([1, None, 2.5, Decimal(4)], dtype=object), "numeric", [1, None, 2.5, 4]),
        (pd.Series([1, None], dtype="Int64"), "numeric", [1, None]),
        (pd.Series([1, None], dtype="int64[pyarrow]"), "numeric", [1, None]),
        (pd.Series([True, None, False], dtype="boolean"), "nominal", ["True", None, "False"]),
        (pd.Series([True, False]), "nominal", ["True", "False"]),
        (pd.Series([0.1, np.inf, -np.inf, 0], dtype="float32"), "numeric", [0.1, None, None, 0]),
        (pd.Series([2.0, None], dtype="category"), "nominal", ["2", None]),
        (pd.Series([date(1970, 1, 2), None]), "date", [DAY, None]),
        (pd.Series([NOON_IN_PARIS, None]), "date", [1.5 * DAY, None]),
        (pd.Series([date(1970, 1, 2), None], dtype="date32[pyarrow]"), "date", [DAY, None]),
        (pd.Series([timedelta(minutes=1), None]), "numeric", [60, None]),
        (pd.Series([None, None]), "nominal", [None, None]),
        (pl.Series(["b", None, "a"]), "nominal", ["b", None, "a"]),
        (pl.Series(["b", None], dtype=pl.Categorical), "nominal", ["b", None]),
        (pl.Series([None, None], dtype=pl.String), "nominal", [None, None]),
        (pl.Series("^a$", [None, "10", "10"]), "nominal", [None, "10", "10"]),
        (pl.Series([None, None]), "nominal", [None, None]),
        (pl.Series([True, None]), "nominal", ["True", None]),
        (pl.Series([1, None], dtype=pl.Int8), "numeric", [1, None]),
        (pl.Series([1.5, None, np.nan]), "numeric", [1.5, None, None]),
        (pl.Series([Decimal("1.5"), None]), "numeric", [1.5, None]),
        (pl.Series([date(1970, 1, 2), None]), "date", [DAY, None]),
        (pl.Series([NOON_IN_PARIS.astimezone(UTC), None]), "date", [1.5 * DAY, None]),
        (np.array(["b", "a"]), "nominal", ["b", "a"]),
        (np.array([b"b", b"a"]), "nominal", ["b", "a"]),
        (np.array([None, pd.NaT, pd.NA, np.nan, "a"]), "nominal", [None, None, None, None, "a"]),
    ],
)
def test_each_type_gives_its_kind_and_gaps(series, kind, expected):
    column = to_fit(series)
    assert (column.kind, cells(column)) == (kind, expected)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64", "float32", "float64", "O"])
@pytest.mark.parametrize("numbers", [[0, 1, 2, 1], [10, 2, 100, 2]])
def test_whole_numbers_give_the_same_labels_in_every_type(dtype, numbers):
    column = to_fit(np.array(numbers, dtype), nominal=True)
    assert cells(column) == [str(number) for number in numbers]
    assert list(column.labels) == [str(number) for number in sorted(set(numbers))]


def test_text_is_read_as_the_kind_asked_for():
    with pytest.warns(UserWarning, match="'c' holds numbers, so cells such as 'x' .1 in all"):
        assert cells(as_trained(pd.Series(["1.5", "x"]), "numeric")) == [1.5, None]
    assert cells(as_trained(pl.Series(["1970-01-02", ""]), "date")) == [DAY, None]


@pytest.mark.parametrize(
    "series",
    [
        pd.Series(pd.Categorical(["low"], ["low", "mid", "high"])),
        pl.Series(["low"], dtype=pl.Enum(["low", "mid", "high"])),
    ],
)
def test_declared_categories_keep_their_order_even_unused(series):
    assert to_fit(series).labels == ("low", "mid", "high")


@pytest.mark.parametrize("library", [pd, pl])
def test_the_class_is_nominal_and_last_unless_named(library):
    frame = library.DataFrame({"a": [1.0, 0.0, None], "b": [1, 0, 1]})
    last, named = read_table(frame), read_table(frame, ReadOptions(class_name="a"))
    assert [column.kind for column in last.columns] == ["numeric", "nominal"]
    assert (named.target.name, cells(named.target)) == ("a", ["1", "0", None])


@pytest.mark.parametrize(
    ("frame", "class_name", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), None, "two columns are named 'a'"),
        (pd.DataFrame({"a": [1]}), None, "only one column"),
        (pd.DataFrame({"a": [1], "churn": [1]}), "chum", "'chum' is no column"),
        (pd.DataFrame({"a": [1], "b": [1], "c": [[1]]}), None, "last column, 'c', cannot be read"),
        (pl.DataFrame({"a": [1], "b": [1], "c": [[1]]}), None, "last column, 'c', cannot be read"),
        ([[1, 2]], None, r"list of dicts, not \[\[1"),
    ],
)
def test_unusable_frames_are_refused(frame, class_name, message):
    with pytest.raises(InputError, match=message):
        read_table(frame, ReadOptions(class_name=class_name))
