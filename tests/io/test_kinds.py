"""Numbers, labels and sources that were once misread give the right value, or are refused."""

import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.tables import cells, contents, orders, read_text, save_open_document, write_rows
from weka_hnb import InputError, NaiveBayes, load_model, train
from weka_hnb.evaluation.splitters import times_of
from weka_hnb.io import delimited
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.read import read_table
from weka_hnb.table.schema import Schema

NUMBERS = list(range(1, 13))
SINGLES = [repr(float(np.float32(each))) for each in (0.1, 0.3, 1234.56)]


@pytest.fixture
def write(tmp_path):
    def write(texts, name="t.csv", **dialect):
        rows = [[text, "pq"[at % 2]] for at, text in enumerate(texts)]
        return write_rows(tmp_path / name, [["v", "y"], *rows], **dialect)

    return write


def new_cells(old, new):
    return cells(NewRows(new, Schema.fit(read_table(old)), ReadOptions()).table().column("v"))


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        *(([f"{n}{unit}" for n in NUMBERS], NUMBERS) for unit in (" km", "kg", " °C", " l/100km")),
        (["1 year", *(f"{n} years" for n in NUMBERS[1:]), "0", "NA"], [*NUMBERS, 0, None]),
        ([f"-{n},5 m²" for n in NUMBERS], [-n - 0.5 for n in NUMBERS]),
        ([" $-   ", " $  1,200.50 ", " $ (3.00)", "- €", "£ –"], [0, 1200.5, -3, 0, 0]),
        (["'-42.5", "'+3", "7", "'-1e-05", "'-$4"], [-42.5, 3, 7, -1e-5, -4]),
        (["'-12.5%", "3%"], [-0.125, 0.03]),
        ([*SINGLES, "0.3000000119"], [0.1, 0.3, 1234.56, 0.3000000119]),
        (["1700000000000000000", "1800000000000000000"], [1.7e18, 1.8e18]),
    ],
)
def test_numbers_in_training_in_new_rows_and_in_a_frame(texts, values, write, caplog):
    path = write(texts)
    assert cells(read_table(path).column("v")) == new_cells(path, path) == values
    if not texts[0].isdigit():
        frame = pd.read_csv(path, dtype=str)
        assert cells(read_table(frame).column("v")) == new_cells(path, frame) == values
    assert not caplog.messages


@pytest.mark.parametrize(
    "texts",
    [
        [f"{n} {'km' if n % 2 else 'mi'}" for n in NUMBERS],
        [f"{n}k" if n % 2 else str(n) for n in NUMBERS],
        ["36 months", "60 months"],
    ],
)
def test_several_units_or_few_values_stay_labels(texts, write):
    assert cells(read_table(write(texts * 2)).column("v")) == texts * 2


def test_new_rows_may_drop_the_unit_but_not_change_it(write, caplog):
    old = write([f"{n} km" for n in NUMBERS])
    assert new_cells(old, write(["3km", "4", "5 mi"], "new.csv")) == [3, 4, None]
    assert "'5 mi'" in caplog.text


@pytest.mark.parametrize(
    ("separator", "repeats", "first"), [(";", 1, 2900), ("\t", 40, 2900), (",", 40, 2.9)]
)
def test_a_dot_before_three_digits_beside_whole_numbers(separator, repeats, first, write, caplog):
    path = write(["2.900", "950"] * repeats, delimiter=separator)
    assert cells(read_table(path).column("v"))[:2] == [first, 950]
    assert not caplog.messages


def test_percentages_that_lost_their_signs_share_one_scale(write, monkeypatch):
    old, bare = write(["0.5%", "80%"]), [0.5, 1.2, 40, 0]
    for new in (write(bare, "new.csv"), pd.DataFrame({"v": bare})):
        assert new_cells(old, new) == [0.005, 0.012, 0.4, 0]
    assert new_cells(old, write([0.5] * 200 + [1.9], "new.csv"))[-2:] == [0.5, 1.9]
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
    with pytest.raises(InputError, match="'v' had percent signs"):
        new_cells(old, write([0.5] * 200 + [40] * 200, "new.csv"))


def test_identifiers_of_19_digits_stay_apart(write):
    ids = [8_900_000_000_000_000_001 + at % 3 for at in range(6)]
    nullable = pd.DataFrame({"v": pd.array([*ids, None], "Int64"), "y": list("pqpqpqp")})
    for source in (write(ids), nullable, nullable[:6].astype({"v": int}), pl.from_pandas(nullable)):
        assert cells(read_table(source).column("v"))[:6] == list(map(str, ids))


@pytest.mark.parametrize("months", [["11.2019", "03.2020", "01.2021"], [11.2019, 3.202, 1.2021]])
def test_months_that_look_like_decimals_are_in_their_order(months, write):
    assert (np.diff(times_of(read_table(write(months)).column("v"))) > 0).all()
    assert times_of(read_table(write([11.5, 3.202])).column("v")).tolist() == [11.5, 3.202]


def test_a_value_from_single_precision_stays_on_its_side_of_a_cut():
    model = NaiveBayes(bins=2).fit(pd.DataFrame({"v": [0, 0.6]}), ["low", "high"])
    single = float(np.float32(0.3))
    for new in ({"v": single}, [[single]], np.float32([[0.3]]), pd.DataFrame({"v": [str(single)]})):
        assert model.predict(new).tolist() == ["low"]


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ({"yes": 50, "no": 50, "Yes": 1, "NO": 2}, ["no", "yes"]),
        ({"North": 50, "south": 9, "north.": 1}, ["North", "south"]),
        ({"east": 50, "west": 50, "WEST": 1}, ["east", "west"]),
        ({"yes": 50, "YES": 1, "": 50}, ["yes"]),
        ({"AA": 96, "Aa": 4, "aa": 1}, ["AA", "Aa", "aa"]),
        ({"AA": 50, "Aa": 20, "aa": 2, "BB": 9}, ["AA", "Aa", "BB", "aa"]),
        ({"a": 50, "A": 1, "b": 9}, ["A", "a", "b"]),
    ],
)
def test_only_a_stray_spelling_joins_the_common_one(rows, labels, write):
    path = write([label for label, count in rows.items() for _ in range(count)])
    frame = pd.read_csv(path)
    assert list(read_table(path).column("v").labels) == labels
    assert NaiveBayes().fit(frame[["v"]], frame.y).categories_ == {"v": labels}


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("1,good\n2,NA\n3,bad\n", ("bad", "good")),
        ("1,good\nNULL,NULL\n3,bad\n", ("bad", "good")),
        ("1,good\n2,NA\n3,bad\n4,\n", ("NA", "bad", "good")),
        ("1,EU\nNA,NA\n3,APAC\n", ("APAC", "EU", "NA")),
    ],
)
def test_the_marker_with_which_a_file_writes_its_gaps_is_no_class(rows, labels, tmp_path):
    assert read_text(tmp_path, "x,y\n" + rows).target.labels == labels


def test_a_number_that_marks_gaps_erases_no_truth(tmp_path):
    frame = pd.DataFrame({"smoker": [True] * 40 + [False] * 20, "sugar": [0, 5, 6] * 20})
    frame["ill"] = ["yes"] * 35 + ["no"] * 25
    model = train(frame, learner="nb", missing="0", output=tmp_path / "m.hnb")
    row, loaded = {"smoker": False, "sugar": 0}, load_model(tmp_path / "m.hnb")
    chances = [loaded.predict_proba(each)[0, 1] for each in (row, pd.DataFrame([row]))]
    assert chances == pytest.approx([model.rank(row).to_frame().p_yes[0]] * 2)
    assert chances[0] < 0.1


def test_train_and_fit_type_a_frame_alike():
    frame = pd.DataFrame(
        {
            "shop": [str(100 + at % 8) for at in range(60)],
            "income": [str(1000 + 7 * at) for at in range(60)],
            "age": ["NA", "1.5", "2.5"] * 20,
            "zone": ["north", "NA", "south"] * 20,
            "grade": pd.Categorical(["low", "high"] * 30, ["low", "mid", "high"]),
            "wait": pd.to_timedelta(range(60), "min"),
            "y": list("pq") * 30,
        }
    )
    expected = {
        "shop": [str(100 + at) for at in range(8)],
        "zone": ["north", "south"],
        "grade": ["low", "mid", "high"],
    }
    read = {c.name: list(c.labels) for c in read_table(frame).attributes if c.has_labels}
    assert read == NaiveBayes().fit(frame.drop(columns="y"), frame.y).categories_ == expected


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        *((name, name) for name in ("feb.csv.zip", "feb.txt", "feb.json", "part-0001")),
        ("_delta_log", "Delta Lake table"),
    ],
)
def test_a_folder_is_never_read_in_part(name, complaint, tmp_path):
    write_rows(tmp_path / "jan.csv", orders(20))
    for note in ("README.txt", "about.md", "_SUCCESS"):
        (tmp_path / note).write_text("Orders")
    assert len(read_table(tmp_path)) == 20
    (tmp_path / name).write_text("more")
    with pytest.raises(InputError, match=complaint):
        read_table(tmp_path)


def test_a_cell_merged_down_a_column_of_an_open_document(tmp_path):
    rows = [["y", "zone"], ["p", "east"], ["q", ""], ["p", "west"], ["q", ""], ["p", ""]]
    with zipfile.ZipFile(save_open_document(tmp_path / "plain.ods", rows)) as plain:
        members = {name: plain.read(name).decode() for name in plain.namelist()}
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        for name, text in members.items():
            span = ' table:number-rows-spanned="2"><text:p>'
            text = text.replace("><text:p>east", span + "east")
            book.writestr(name, text.replace("><text:p>west", span + "west"))
    assert cells(read_table(tmp_path / "t.ods").target) == ["east", "east", "west", "west", None]


def test_parquet_bytes_are_text_and_no_column_stands_in_for_the_last(tmp_path):
    frame = pl.DataFrame({"key": [b"\xff", b"\xfe"], "x": [0, 1], "y": ["é".encode(), b"no"]})
    frame.write_parquet(path := tmp_path / "t.parquet")
    assert contents(read_table(path)) == {"key": ["ff", "fe"], "x": [0, 1], "y": ["é", "no"]}
    frame.with_columns(tags=[1]).write_parquet(path)
    with pytest.raises(InputError, match="last column, 'tags'"):
        read_table(path)


@pytest.mark.parametrize("first", ["x^2", "x\x01", "xڀ"])
def test_a_first_cell_that_starts_as_compressed_data_do(first, write):
    assert cells(read_table(write([first, "log"] * 5)).column("v")) == [first, "log"] * 5


def test_the_targets_that_a_meka_file_names(tmp_path):
    def read(relation, **options):
        attributes = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd")
        text = f"@relation '{relation}'\n{attributes}@data\n0,0,0,0\n1,1,1,1\n"
        table = read_text(tmp_path, text, "t.arff", **options)
        return table.class_name, "".join(column.name for column in table.attributes)

    assert read("birds: -C 1", class_name="a") == ("a", "bcd")
    assert read("birds: -C 2 -split-number 9", class_name="b") == ("b", "cd")
    assert read("birds-weka.filters.MakeIndicator-C1") == ("d", "abc")
    with pytest.raises(InputError, match=r"targets are 'c', 'd'; .* class_name="):
        read("birds: -C -2")


def test_a_wide_table_is_read_as_each_of_its_columns_is_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_MOST_COLUMNS_FOR_POLARS", 100)
    kinds = [["1.5", "NA", "3"], ["AA", "Aa", "AA"], ["07", "7", "7"], ["$1,200", "", "5"]]
    kinds += [["1/2/1970", "1/13/1970", ""], ["4", "5", "6"]]
    values = [[1.5, None, 3], *kinds[1:3], [1200, None, 5], [864e5, 12 * 864e5, None], [4, 5, 6]]
    columns = [[f"c{at}", *kinds[at % 6] * 20] for at in range(1200)] + [["y", *"pq" * 30]]
    table = read_table(write_rows(tmp_path / "t.csv", zip(*columns, strict=True)))
    assert list(map(cells, table.attributes)) == [each * 20 for each in values] * 200
