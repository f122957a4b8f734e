"""Workbooks, Parquet files and folders."""

import datetime
import subprocess
import sys
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.tables import INPUTS, contents, orders, save_open_document, save_workbook, write_rows
from weka_hnb import InputError
from weka_hnb.io.read import read_table

NEW_YEAR = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC).timestamp() * 1000


def test_workbook_cells(tmp_path):
    rows = [
        ["depot", "sent", "paid", "kg", "late"],
        ["north", datetime.datetime(2024, 1, 1, 0, 0, 1), True, 2, 0],
        [None, datetime.date(2024, 1, 1), False, "2.5", 1],
        ["south", None, True, None, 1],
    ]
    assert contents(read_table(save_workbook(tmp_path / "t.xlsx", merge="A2:A3", data=rows))) == {
        "depot": ["north", "north", "south"],
        "sent": [NEW_YEAR + 1000, NEW_YEAR, None],
        "paid": ["TRUE", "FALSE", "TRUE"],
        "kg": [2, 2.5, None],
        "late": ["0", "1", "1"],
    }


def test_the_first_sheet_with_a_table_is_read(tmp_path, caplog):
    sheets = {"notes": [["Read me"], ["By", "us"]], "spring": orders(20), "autumn": orders(30)}
    assert len(read_table(save_workbook(tmp_path / "t.xlsx", **sheets))) == 20
    assert "reading the sheet 'spring', not 'notes', 'autumn'" in caplog.text


def test_parquet_types(tmp_path, caplog):
    frame = pd.DataFrame(
        {
            "share": pd.array([0.1, None, 0.3], "Float32"),
            "count": pd.array([1, None, 3], "Int64"),
            "grade": pd.Categorical(["1", "2", "1"]),
            "paid": [True, False, True],
            "sent": pd.to_datetime(["2024-01-01 01:00", None, None]).tz_localize("Europe/Oslo"),
            "tags": [["a"], [], ["b"]],
            "late": [0.0, 1.0, None],
        },
        index=[7, 3, 5],
    )
    frame.to_parquet(tmp_path / "t.parquet")
    assert contents(read_table(tmp_path / "t.parquet")) == {
        "share": [0.1, None, 0.3],
        "count": [1, None, 3],
        "grade": ["1", "2", "1"],
        "paid": ["true", "false", "true"],
        "sent": [NEW_YEAR, None, None],
        "late": ["0", "1", None],
    }
    assert "'tags'" in caplog.text


def test_parquet_index_categories_zones_and_decimals(tmp_path):
    frame = pd.DataFrame(
        {
            "^grade$": pd.Categorical([3, 1, 3]),
            "sent": pd.to_datetime(["2024-01-01 05:30+05:30"] * 3),
            "wait": pd.to_timedelta([1, 2, 90], "s"),
            "late": [0, 1, 0],
        },
        index=pd.Index(["a", "b", "c"], name="order"),
    )
    frame.to_parquet(tmp_path / "t[1].parquet")
    table = read_table(tmp_path / "t[1].parquet")
    assert (table.names[0], table.class_name) == ("order", "late")
    assert contents(table) == {
        "order": ["a", "b", "c"],
        "^grade$": ["3", "1", "3"],
        "sent": [NEW_YEAR] * 3,
        "wait": [1, 2, 90],
        "late": ["0", "1", "0"],
    }


@pytest.mark.skipif(pl.__version__.startswith("1."), reason="older polars refuses the file")
def test_parquet_decimals_of_256_bits(tmp_path, caplog):
    amounts = [Decimal("1.125"), None]
    columns = {f"{digits}": pa.array(amounts, pa.decimal256(digits, 3)) for digits in (20, 50)}
    pq.write_table(pa.table({**columns, "late": [0, 1]}), tmp_path / "t.parquet")
    assert contents(read_table(tmp_path / "t.parquet")) == {"20": [1.125, None], "late": ["0", "1"]}
    assert "'50' holds Decimal(precision=50" in caplog.text


def test_an_open_document(tmp_path):
    expected = contents(read_table(write_rows(tmp_path / "t.csv", orders(20))))
    assert contents(read_table(save_open_document(tmp_path / "t.ods", orders(20)))) == expected


def test_a_stored_number_is_never_thousands(tmp_path):
    rows = [["mixed", "stored", "late"], [4.125, 4.125, 0], ["2,5", 2, 1], ["3,5", 3, 1]]
    read = contents(read_table(save_workbook(tmp_path / "t.xlsx", data=rows)))
    assert (read["mixed"], read["stored"]) == ([4.125, 2.5, 3.5], [4.125, 2, 3])


def test_folders_within_a_folder_give_columns(tmp_path):
    for folder in ("year=2023/zone=a%20b", "year=2024/zone=__HIVE_DEFAULT_PARTITION__"):
        (tmp_path / folder).mkdir(parents=True)
        write_rows(tmp_path / folder / "0.csv", [["kg", "late"], [1, "no"], [2, "yes"]])
    read = contents(read_table(tmp_path))
    assert list(read) == ["year", "zone", "kg", "late"]
    assert (read["year"], read["zone"]) == ([2023, 2023, 2024, 2024], ["a b", "a b", None, None])


def test_a_folder_is_its_files_in_order_of_name(tmp_path):
    header, *rows = orders(60)
    parts = tmp_path / "parts"
    parts.mkdir()
    write_rows(parts / "1.csv", [header, *rows[:20]])
    write_rows(parts / "2.tsv", [row[::-1] for row in [header, *rows[20:40]]], delimiter="\t")
    pd.DataFrame(rows[40:], columns=header).to_parquet(parts / "3.parquet")
    (parts / "_SUCCESS").touch()
    whole = read_table(write_rows(tmp_path / "whole.csv", [header, *rows]))
    assert contents(read_table(parts)) == contents(whole)
    write_rows(parts / "4.csv", [row[1:] for row in [header, *rows]])
    with pytest.raises(InputError, match=r"4\.csv and .*1\.csv differ in the column 'id'"):
        read_table(parts)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("t.xlsx", "not a readable workbook"), ("t.parquet", "not a readable"), ("t.pdf", "unknown")],
)
def test_foreign_bytes(name, complaint, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / name)
    (tmp_path / name).write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=complaint):
        read_table(tmp_path / name)


def test_arff_needs_no_library_for_tables():
    script = (
        "import pathlib, sys; from weka_hnb.io.read import read_table;"
        "read_table(pathlib.Path(sys.argv[1]));"
        "assert not {'polars', 'pyarrow', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, INPUTS / "arff/sparse.arff"], check=True)
