"""The type that a column is given, and the warnings about it."""

import pytest

from tests.tables import cells, read_text, write_rows
from weka_hnb import InputError
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import read_table

DAY = 86_400_000
NUMBERS = [str(number * 7 % 23) for number in range(1, 15)]


@pytest.fixture
def read_column(tmp_path):
    def read(texts, beside=None, **dialect):
        rows = [[text, beside or "x", "ab"[at % 2]] for at, text in enumerate(texts)]
        path = write_rows(tmp_path / "t.csv", [["value", "other", "class"], *rows], **dialect)
        return read_table(path).column("value")

    return read


@pytest.mark.parametrize(
    ("texts", "kind", "values"),
    [
        (["1", "n/a", "NaN", "2"], "numeric", [1, None, None, 2]),
        (["NA", "EU", "NA", "?"], "nominal", ["NA", "EU", "NA", None]),
        (["07", "NA", "7", "7"], "nominal", ["07", None, "7", "7"]),
        (["1", "2", "None", "2"], "nominal", ["1", "2", "None", "2"]),
        (["1,250", "12,5", "3"], "numeric", [1.25, 12.5, 3]),
        (["1,250", "1,250,000", "3"], "numeric", [1250, 1250000, 3]),
        (["1.5", "2,5"], "numeric", [1.5, 2.5]),
        (["1.250", "2.125"], "numeric", [1.25, 2.125]),
        (["é", "e\u0301", "a\u00a0b", "a b\0"], "nominal", ["é", "é", "a b", "a b"]),
        (["2/1/1970", "13/1/1970", "NA"], "date", [DAY, 12 * DAY, None]),
        (["1/2/1970", "1/13/1970"], "date", [DAY, 12 * DAY]),
        (["u", "v", "w", ""], "string", ["u", "v", "w", None]),
        (["1", "1.0", "02", "NULL"], "nominal", ["1", "1", "02", None]),
        (["$1,250", "£3,500"], "numeric", [1250, 3500]),
        (["08:30", "17:00:30"], "numeric", [30_600, 61_230]),
        (["<30", ">30", "<30", "30"], "nominal", ["<30", ">30", "<30", "30"]),
        (["", "?"], "nominal", [None, None]),
    ],
)
def test_clear_columns(texts, kind, values, read_column, caplog):
    column = read_column(texts)
    assert (column.kind, cells(column), caplog.messages) == (kind, values, [])


@pytest.mark.parametrize(
    ("texts", "kind", "mentions"),
    [
        ([*NUMBERS, "about 5"], "numeric", ["'about 5'", "missing"]),
        (["1", "2", "#DIV/0!"], "numeric", ["'#DIV/0!'"]),
        (["0", "1", "2"] * 4 + ["3+"], "nominal", ["'3+'", "labels"]),
        ([*NUMBERS, "few", "few", "many"], "nominal", ["'few'", "'many'", "labels"]),
        (["Yes", "yes", "no", "no"], "nominal", ["'Yes' and 'yes'"]),
        (["it's", "it’s", "no", "no"], "nominal", ["it's", "it’s"]),
        ([*NUMBERS, "<1"], "numeric", ["'<1'", "limit itself"]),
        (["1.5", "2,5", "1.250"], "numeric", ["'1.250'", "decimal fraction"]),
        (["13/1/2024", "1/13/2024", "1/2/2024"], "date", ["'1/2/2024'", "day first"]),
        (["1,250", "3,500"], "numeric", ["'1,250'", "thousands"]),
        (["01/02/2024", "10/11/2024"], "date", ["'01/02/2024'", "day first"]),
        (["1/2/2024", "10/11/2024"], "date", ["'1/2/2024'", "month first"]),
    ],
)
def test_doubtful_columns(texts, kind, mentions, read_column, caplog):
    assert read_column(texts).kind == kind
    (message,) = caplog.messages
    assert all(mention in message for mention in ["'value'", *mentions])


def test_other_columns_settle_the_decimal_mark(read_column, caplog):
    assert cells(read_column(["1.250", "17"], beside="0,5", delimiter=";")) == [1250, 17]
    assert cells(read_column(["1.250", "17"], beside="0.5", delimiter=";")) == [1.25, 17]
    assert not caplog.messages


def test_na_is_a_gap_in_a_class_of_numbers(tmp_path):
    assert cells(read_text(tmp_path, "x,y\na,1\nb,NA\na,0\n").target) == ["1", None, "0"]
    assert cells(read_text(tmp_path, "x,y\na,EU\nb,NA\na,EU\n").target) == ["EU", "NA", "EU"]


def classes(folder, labels):
    return cells(read_text(folder, "x,y\n" + "".join(f"1,{label}\n" for label in labels)).target)


@pytest.mark.parametrize("pair", [("yes", "no"), ("TRUE", "FALSE"), ("Y", "N"), ("1", "2.5")])
def test_a_marker_beside_yes_and_no_or_numbers_is_no_class(pair, tmp_path, caplog):
    assert classes(tmp_path, [*pair, "NA", "NULL"]) == [*pair, None, None]
    assert not caplog.messages


def test_spellings_of_one_class_are_merged(tmp_path, caplog):
    caplog.set_level("INFO")
    assert classes(tmp_path, ["Yes", "yes", "yes", "no.", "no", "no"]) == ["yes"] * 3 + ["no"] * 3
    assert "'Yes' as 'yes'" in caplog.text
    assert classes(tmp_path, ["a", "A", "b"]) == ["a", "A", "b"]


@pytest.mark.parametrize(("stray", "rows"), [("yse", 1), ("NULL", 15)])
def test_a_doubtful_class_is_warned_of(stray, rows, tmp_path, caplog):
    assert stray in classes(tmp_path, ["won", "lost"] * 20 + [stray] * rows)
    (message,) = caplog.messages
    assert f"the class 'y' is {stray!r} in" in message


def test_na_among_words_is_a_gap_only_where_the_file_writes_its_gaps_so(tmp_path):
    def zones(others, gap):
        text = f"zone,kg,y\n{others},1,p\nNA,{gap},q\n{others},NA,p\n"
        return cells(read_text(tmp_path, text).column("zone"))

    assert zones("north", "2") == ["north", None, "north"]
    assert zones("north", "") == ["north", "NA", "north"]
    assert zones("EU", "2") == ["EU", "NA", "EU"]


def test_a_measurement_is_no_class(tmp_path):
    rows = [["size", "price"], *([["s", "m"][at % 2], at * 1.5] for at in range(30))]
    path = write_rows(tmp_path / "t.csv", rows)
    with pytest.raises(InputError, match=r"'price' has 30 values.*class_name="):
        read_table(path)
    assert read_table(path, ReadOptions(class_name="SIZE")).class_name == "size"
    with pytest.raises(InputError, match="did you mean 'size'"):
        read_table(path, ReadOptions(class_name="sizes"))
