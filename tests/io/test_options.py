"""--no-header, --sheet, --nominal, --weight, and the columns that are set aside."""

import numpy as np
import pandas as pd
import pytest

from tests.tables import cells, contents, orders, read_text, save_workbook, write_rows
from weka_hnb import InputError
from weka_hnb.io import delimited
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.read import read_table, read_training
from weka_hnb.learners.counting import fit_by_counting
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.table.schema import Schema

TEXT = "zone,kg,late,n\n10,1.5,no,2\n20,2,yes,1\n10,3,yes,\n"
ARFF = (
    "@relation r\n@attribute zone real\n@attribute kg real\n@attribute late {no,yes}\n"
    "@attribute n real\n@data\n10,1.5,no,2\n20,2,yes,1\n10,3,yes,?\n"
)


@pytest.mark.parametrize("form", ["csv", "arff", "frame"])
def test_nominal_weight_and_aside(form, tmp_path):
    path = tmp_path / ("t.arff" if form == "arff" else "t.csv")
    path.write_text(ARFF if form == "arff" else TEXT)
    options = ReadOptions(nominal=("Zone",), weight="N", aside={"time": "kg"})
    table = read_table(pd.read_csv(path) if form == "frame" else path, options)
    assert contents(table) == {"zone": ["10", "20", "10"], "late": ["no", "yes", "yes"]}
    assert (table.class_name, table.weights.tolist()) == ("late", [2, 1, 0])
    assert cells(table.take(np.array([2, 0])).aside["time"]) == [3, 1.5]


@pytest.mark.parametrize("most_rows", [None, 40])
def test_a_weight_counts_as_that_many_rows(most_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 1500)
    header, *rows = (row[1:] for row in orders(120))
    weighted = [[*header, "n"], *([*row, at % 3] for at, row in enumerate(rows))]
    repeated = [header, *(row for at, row in enumerate(rows) for _ in range(at % 3))]
    learner = parse_learner("nb:bins=10" if most_rows else "nb")  # other bins are the sample's
    read = read_training(
        write_rows(tmp_path / "w.csv", weighted), ReadOptions(weight="n"), most_rows
    )
    ours = fit_by_counting(read.table, learner, read.left_out, read.remainder, None)
    plain = fit_model(read_table(write_rows(tmp_path / "r.csv", repeated)), learner)
    assert (read.remainder is None, read.left_out) == (not most_rows, {"n": "the weight column"})
    assert ours.schema.attributes == plain.schema.attributes
    np.testing.assert_allclose(ours.value_weights, plain.value_weights)


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (TEXT.replace(",1\n", ",-1\n"), {"weight": "n"}, "csv: weight='n' holds -1"),
        (TEXT.replace(",1\n", ",one\n"), {"weight": "n"}, "holds 'one', which is no number"),
        (TEXT.replace(",1\n", ",1e200\n"), {"weight": "n"}, r"'n' holds 1e\+200, but a weight"),
        (TEXT, {"weight": "n", "class_name": "n"}, "'n' is also the class"),
        (TEXT, {"nominal": ("zones",)}, "nominal='zones' is no column; did you mean 'zone'"),
        ("late,n\nno,1\nyes,2\n", {"weight": "n"}, "only one column to use"),
    ],
)
def test_refusals(text, options, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        read_text(tmp_path, text, **options)


def test_a_sheet_by_name_and_with_no_header(tmp_path, caplog):
    path = save_workbook(tmp_path / "t.xlsx", spring=orders(20), autumn=orders(30)[1:])
    table = read_table(path, ReadOptions(sheet="Autumn", no_header=True))
    assert (len(table), table.names[-1], caplog.messages) == (30, "column 6", [])
    with pytest.raises(InputError, match="did you mean 'autumn'"):
        read_table(path, ReadOptions(sheet="autum"))


def test_no_header_on_a_file_that_has_one_is_warned_of(tmp_path, caplog):
    read_table(write_rows(tmp_path / "t.csv", orders(20)), ReadOptions(no_header=True))
    assert "line 1 seems to hold names" in caplog.text


def test_new_rows_with_no_header_go_by_place_only_if_they_fit(tmp_path, caplog):
    schema = Schema.fit(read_text(tmp_path, "wrap,kg,late\nair,1,no\nair,2,yes\n"))
    path, options = tmp_path / "new.csv", ReadOptions(no_header=True)
    path.write_text("air,5\n")
    assert contents(NewRows(path, schema, options).table()) == {"wrap": ["air"], "kg": [5]}
    assert "in order, 'wrap', 'kg'" in caplog.text
    path.write_text("A1,air,5,no\n")
    with pytest.raises(InputError, match="its 4 columns cannot be matched"):
        NewRows(path, schema, options)
