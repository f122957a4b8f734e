"""A frame or a dict is read as the file that it came from."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

from tests.tables import cells, contents, orders, write_rows
from weka_hnb import InputError
from weka_hnb.core.notices import gathered_warnings
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.read import read_training
from weka_hnb.table.schema import Schema

PLAIN = ReadOptions()
FRAMES = {
    "pandas": lambda path: pd.read_csv(path, dtype={"depot": str}),
    "pandas, as text": lambda path: pd.read_csv(path, dtype=str),
    "pandas, indexed": lambda path: pd.read_csv(path, dtype={"depot": str}, index_col="id"),
    "pandas, nullable": lambda path: pd.read_csv(path, dtype={"depot": str}).convert_dtypes(),
    "pandas, dates": lambda path: pd.read_csv(path, dtype={"depot": str}, parse_dates=["sent"]),
    "polars": lambda path: pl.read_csv(path, schema_overrides={"depot": pl.String}),
    "polars, as text": lambda path: pl.read_csv(path, infer_schema=False),
    "dicts": lambda path: pd.read_csv(path, dtype={"depot": str}).to_dict("records"),
}


@pytest.fixture
def path(tmp_path):
    header, *rows = orders(60)
    more = [[f"2024-01-{at % 28 + 1:02}", at % 3 == 0, f"${at}"] for at in range(60)]
    more[7][2] = "ask"
    rows = [[*row[:-1], *extra, row[-1]] for row, extra in zip(rows, more, strict=True)]
    return write_rows(tmp_path / "old.csv", [[*header[:-1], "sent", "rush", " fee", "late"], *rows])


def told(read):
    """What was read, and the warnings without the source's name."""
    with gathered_warnings() as warnings:
        table = read()
    kinds = [column.kind for column in table.columns]
    return contents(table), kinds, [warning.partition(": ")[2] for warning in warnings]


@pytest.mark.parametrize("frame_of", FRAMES.values(), ids=FRAMES)
def test_a_frame_is_read_as_its_file(frame_of, path):
    frame = frame_of(path)
    expected = told(lambda: read_training(str(path), PLAIN).table)
    assert "'ask'" in expected[2][0]
    assert told(lambda: read_training(frame, PLAIN).table) == expected
    rows = read_training(path, PLAIN)
    schema = Schema.fit(rows.table, rows.left_out)
    expected = told(NewRows(path, schema, PLAIN).table)
    assert told(NewRows(frame, schema, PLAIN).table) == expected


def test_categoricals_stay_labels_and_an_order_is_kept():
    grade = pd.Categorical(["high", "low", "mid", "low"], ["low", "mid", "high", "top"], True)
    frame = pd.DataFrame({"zone": pd.Categorical([1, 2, 1, 2]), "grade": grade, "y": list("pqpq")})
    zone, grade, _ = read_training(frame, PLAIN).table.columns
    assert (zone.kind, zone.ordered, cells(zone)) == ("nominal", False, ["1", "2", "1", "2"])
    assert (grade.labels, grade.ordered) == (("low", "mid", "high", "top"), True)
    assert cells(grade) == ["high", "low", "mid", "low"]


def test_the_row_numbers_that_pandas_wrote_are_no_column(tmp_path):
    pd.DataFrame({"x": [1, 2, 1], "y": list("pqp")}).to_csv(tmp_path / "t.csv")
    for library in (pd, pl):
        assert read_training(library.read_csv(tmp_path / "t.csv"), PLAIN).table.names == ["x", "y"]


@pytest.mark.parametrize("form", [list, pl.DataFrame, pd.DataFrame])
def test_the_users_own_columns_keep_their_values(form):
    schema = Schema.fit(read_training(pl.DataFrame({"x": [1, 2], "y": [0, 1]}), PLAIN).table)
    row = {"x": 1.5, "id": 2**60 + 1, "code": " 007", "on": date(2024, 1, 31), "ok": True}
    row |= {"at": datetime(2024, 1, 31, 9), "sum": Decimal("1.10"), "wait": timedelta(hours=1)}
    row |= {"opens": time(9, 30), "note": None}
    ((_, own),) = NewRows(form([row, row]), schema, PLAIN).chunks("reading")
    assert own.to_dicts() == [row | {"wait": 3600}] * 2
    ((known, _),) = NewRows(row, schema, PLAIN).chunks("reading")
    assert contents(known) == {"x": [1.5]}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([[1, 2]], r"not \[\[1, 2"),
        ([], r"not \[\]"),
        (pd.DataFrame({"x": [], "y": []}), "no rows of data"),
        (pd.DataFrame({"x": [1], "x ": [2], "y": [1]}), "two columns are named 'x'"),
    ],
)
def test_what_is_no_table_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_training(source, PLAIN)
