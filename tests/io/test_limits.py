"""Input past a stated limit is refused before the work grows."""

import gzip
import os
import tracemalloc
import zipfile

import openpyxl
import pytest

from tests.tables import orders, read_text, save_open_document, save_workbook, write_rows
from weka_hnb import InputError
from weka_hnb.io import workbook
from weka_hnb.io.read import read_table
from weka_hnb.table import limits


def test_too_many_columns(tmp_path):
    rows = [[f"c{at}" for at in range(100_001)], *[["1"] * 100_001] * 3]
    with pytest.raises(InputError, match="100,001 columns, and the limit is 100,000"):
        read_table(write_rows(tmp_path / "t.csv", rows))


def test_too_many_classes(tmp_path):
    def text(classes):
        return "x,y\n" + "".join(f"a,class {at}\n" for at in range(classes)) * 3

    assert len(read_text(tmp_path, text(limits.MOST_CLASSES)).target.labels) == 1000
    with pytest.raises(InputError, match="'y' has more than 1,000 values"):
        read_text(tmp_path, text(limits.MOST_CLASSES + 1))


@pytest.mark.parametrize("rows_before", [0, 2000])
def test_a_long_line_is_never_held_whole(rows_before, tmp_path):
    path = tmp_path / "t.csv.gz"
    path.write_bytes(
        gzip.compress(b"x,y\n" + b"a,b\n" * rows_before) + gzip.compress(b"a" * 10**6) * 300
    )
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"line {rows_before + 2}: has more than 4,000,000"):
            read_table(path)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("stray", ["Z1048576", "XFD1048576"])
def test_a_stray_cell_far_from_the_table(stray, tmp_path):
    book = openpyxl.load_workbook(path := save_workbook(tmp_path / "t.xlsx", data=orders(20)))
    book["data"][stray].number_format = "0.0"  # a format alone costs nothing
    book.save(path)
    assert len(read_table(path)) == 20
    book["data"][stray] = "x"
    book.save(path)
    with pytest.raises(InputError, match=f"sheet reaches to {stray}, .*delete the stray"):
        read_table(path)


def test_a_stray_cell_in_an_open_document(tmp_path):
    path = save_open_document(tmp_path / "t.ods", orders(20), empty_rows=1_000_000)
    assert len(read_table(path)) == 20
    save_open_document(path, orders(20), empty_rows=1_000_000, below=[[""] * 25 + ["x"]])
    with pytest.raises(InputError, match="reaches to Z1000022"):
        read_table(path)


def test_a_workbook_that_unpacks_to_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_EXPANDED_BYTES", 2_000_000)
    with zipfile.ZipFile(path := save_workbook(tmp_path / "t.xlsx", data=orders(9)), "a") as book:
        book.writestr("xl/filler", b" " * 3_000_000, zipfile.ZIP_DEFLATED)
    with pytest.raises(InputError, match="unpacks to 3 MB, and the limit is 2"):
        read_table(path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes in the file system")
@pytest.mark.parametrize("name", ["t.csv", "t.arff", "parts/t.csv"])
def test_a_named_pipe_is_refused_unopened(name, tmp_path):
    (tmp_path / "parts").mkdir()
    os.mkfifo(tmp_path / name)
    with pytest.raises(InputError, match="a pipe or a device"):
        read_table(tmp_path / name.partition("/")[0])
