"""Every file in tests/inputs gives the answer in expected.json, through the real commands."""

import numpy as np
import pytest

from tests.commands import refusal
from tests.loans import invoke
from tests.tables import EXPECTED, INPUTS, cases, read_rows
from weka_hnb import train
from weka_hnb.analyst.inspect import Inspection
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import read_table


def flags(name):
    args = EXPECTED[name].get("args", [])
    given = dict(zip(args[::2], args[1::2], strict=True))
    return ReadOptions(class_name=given.get("--class"), encoding=given.get("--encoding"))


@pytest.fixture(scope="module")
def model():
    return train(INPUTS / "score/train.csv", learner="hnb")


def ranked(model, name, folder):
    model.rank(INPUTS / name, output=folder / "out.csv")
    return sorted(read_rows(folder / "out.csv"), key=lambda row: int(row["row"]))


def test_every_file_has_an_answer():
    files = {path.relative_to(INPUTS).as_posix() for path in INPUTS.glob("*/*")}
    files = {name for name in files if not name.startswith("twins/")}
    assert files == set(EXPECTED)
    assert len(files) == 43


@pytest.mark.parametrize("name", cases("rows"))
def test_loads(name):
    shown = Inspection(INPUTS / name, flags(name)).to_dict()
    assert shown == {key: EXPECTED[name][key] for key in ("rows", "class", "attributes")}


@pytest.mark.parametrize("name", cases("rows"))
def test_trains_and_ranks_its_own_rows(name, tmp_path):
    class_name, encoding = flags(name).class_name, flags(name).encoding
    model = train(INPUTS / name, learner="hnb", class_name=class_name, encoding=encoding)
    model.rank(INPUTS / name, output=tmp_path / "out.csv", encoding=encoding)
    assert len(read_rows(tmp_path / "out.csv")) == EXPECTED[name]["rows"]


@pytest.mark.parametrize(
    ("name", "column", "total"),
    [
        ("arff/class_first_integer_decimals.arff", "eggs", 113.5),
        ("csv/semicolons_decimal_commas.csv", "Säure", 127.26),
        ("csv/workbook.xlsx", "Germinated", 9.2),
    ],
)
def test_sums_in_the_notes(name, column, total):
    table = read_table(INPUTS / name, flags(name))
    assert np.nansum(table.column(column).values) == pytest.approx(total)


@pytest.mark.parametrize("name", cases("refuse"))
def test_is_refused(name, model, tmp_path):
    model.save(tmp_path / "m.hnb")
    command = ["rank", tmp_path / "m.hnb"] if name.startswith("score") else ["inspect"]
    said = invoke(*command, INPUTS / name, status=2).stderr
    for mention in [name.split("/")[1], *EXPECTED[name]["mentions"]]:
        assert mention.lower() in said.lower()


def test_a_refusal_is_one_line_and_leaves_no_model(tmp_path):
    assert "line 9" in refusal("train", INPUTS / "bad/unquoted_comma.csv", "-o", tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", cases("same_scores_as"))
def test_scores_the_same(name, model, tmp_path):
    ours, reference = (ranked(model, n, tmp_path) for n in (name, EXPECTED[name]["same_scores_as"]))
    assert [row["score"] for row in ours] == [row["score"] for row in reference]


@pytest.mark.parametrize("name", cases("warns"))
def test_warns(name, model, tmp_path, caplog):
    assert len(ranked(model, name, tmp_path)) == 12
    assert len(caplog.messages) == bool(EXPECTED[name]["warns"])
    assert all(word in caplog.text for word in EXPECTED[name]["warns"])


def test_identifiers_come_out_as_typed(model, tmp_path):
    name = "score/ids_leading_zeros.csv"
    typed = [row["order_id"] for row in read_rows(INPUTS / name)]
    assert [row["order_id"] for row in ranked(model, name, tmp_path)] == typed
