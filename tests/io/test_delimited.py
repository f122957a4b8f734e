import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables import contents, orders, read_text, write_rows
from weka_hnb import InputError
from weka_hnb.io import delimited
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.parts import Parts
from weka_hnb.io.read import read_table, read_training

HEADER = "wrap,kg,late\n"
BODY = "air,1.5,no\nfoam,2,yes\nair,3,no\nfoam,4.25,yes\nair,5,yes\n"
TEXT = HEADER + BODY
CLEAN = {
    "wrap": ["air", "foam", "air", "foam", "air"],
    "kg": [1.5, 2, 3, 4.25, 5],
    "late": ["no", "yes", "no", "yes", "yes"],
}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)


SPELLINGS = {
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "bars": TEXT.replace(",", "|"),
    "separator line": "\ufeffsep=;\n" + TEXT.replace(",", ";"),
    "spaces before quotes": TEXT.replace(",no", ', "no"'),
    "blank lines": HEADER + "\n  \n,,\n" + BODY + "\n\n",
    "comma after each row of data": HEADER + BODY.replace("\n", ",\n"),
    "comma after the header": HEADER.replace("\n", ",\n") + BODY,
    "comments above": "# Exported: today\n# By: us, them\n" + TEXT,
    "details as wide as the table": "From,North,Depot\nTo,South,Shop\n\n" + TEXT,
    "export details": "From,North\nTo,South\n\n" + TEXT,
    "group names above": "Parcel,,Result\n" + TEXT,
    "empty first column": "".join(f",{line}\n" for line in TEXT.splitlines()),
    "aligned with spaces": TEXT.replace(",", "   ").replace("\n", " \n"),
    "spaces and decimal commas": TEXT.replace(",", " ").replace(".", ","),
    "R's row names": '"wrap" "kg" "late"\n'
    + "".join(f'"{at}" {line}\n' for at, line in enumerate(BODY.replace(",", " ").splitlines())),
    "row numbers saved twice": "Unnamed: 0,"
    + HEADER
    + "".join(f"{number},{line}\n" for number, line in enumerate(BODY.splitlines())),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_the_same_table_with_no_warning(name, tmp_path, caplog):
    assert contents(read_text(tmp_path, SPELLINGS[name])) == CLEAN
    assert not caplog.messages


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (HEADER + ",(kg),\n" + BODY, "line 2 holds units"),
        (TEXT + "Total,15.75,\n", "'Total' are totals"),
        (TEXT + "\nSource: the depot,,\n", "'Source: the depot' at the end"),
        (
            TEXT + ",,\nSigned,by,Anna\n,on,Monday\n",
            "rows from 'Signed' at the end are totals or notes",
        ),
        (TEXT.replace("air,3", "air Total,1.5,\nair,3"), "'air Total' are totals"),
        (TEXT.replace("air,3", "air Count,1,-\nair,3"), "'air Count' are totals"),
        (TEXT.replace("air,3", "TOTAL:,3.5,\nair,3"), "'TOTAL:' are totals"),
        (
            TEXT.replace("air,3", "Subtotal,3.5,\nair,3") + "Grand total,9,\n",
            "'Subtotal' are totals",
        ),
        (TEXT + "\nSource: the depot, 2024\n", "line 8: 'Source: the depot' and anything below"),
        ("```csv\n" + TEXT + "```\n", "line 8: '```'"),
        (TEXT.replace("air,3", HEADER + "air,3"), "column names are repeated"),
        (TEXT.replace("\n", ",\n").replace("3,no,", "3,no,check"), "'check' in it is ignored"),
    ],
)
def test_what_is_no_data_is_skipped_with_one_warning(text, warning, tmp_path, caplog):
    assert contents(read_text(tmp_path, text)) == CLEAN
    (message,) = caplog.messages
    assert warning in message


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (BODY, "line 1 holds data where the column names belong"),
        ("air,,no\n" + BODY, "line 1 holds data .*no_header=True"),
        (TEXT + "air,6", "line 7: the number of cells is 2, but line 1 has 3"),
        (TEXT + "air\nair,6,no\n", "line 7: the number of cells is 1"),
        (HEADER + '"a\nb",1,no\n' + BODY + "air,6,5,no\n", "line 9: the number of cells is 4"),
        (HEADER + BODY.replace("\n", ",7\n"), "line 2: the number of cells is 4"),
        (HEADER + 'air,1,"no\n' + BODY, "line 2: a quote"),
        (TEXT + 'air,1,"no\n', "line 7: a quote"),
        pytest.param(TEXT + "a" * 140_000 + ",1,no", "line 7: a cell has more", id="long cell"),
        (TEXT.replace(",", ":"), "only one column"),
        ("\n \n", "empty"),
    ],
)
def test_refusals(text, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        read_text(tmp_path, text)


def test_rows_that_only_resemble_totals_stay(tmp_path):
    table = read_text(tmp_path, "film,stars,hit\nUp,4,1\nJaws,3,0\nMean Girls,2,1\n")
    assert len(table) == 3
    assert len(read_text(tmp_path, "fuel,litres,hit\nTotal,4,1\nEsso,3,0\nTotal,2,1\n")) == 3


def test_a_label_that_says_total_stays_when_its_class_is_missing(tmp_path):
    assert len(read_text(tmp_path, TEXT + "Total,4,\nTotal,2,no\nair,1,no\n")) == 8


def test_data_after_an_empty_row_stay(tmp_path):
    assert len(read_text(tmp_path, TEXT + "\nwool,7,no\n\nair,,yes\n")) == 7


def test_names_may_be_numbers_or_values_of_their_columns(tmp_path):
    years = read_text(tmp_path, "2020,2021,trend\n5,6,up\n7,3,down\n1,2,up\n")
    letters = read_text(tmp_path, "a,b,c,class\na,b,c,x\nb,b,a,y\na,c,c,x\n")
    assert (years.names, letters.names) == (["2020", "2021", "trend"], ["a", "b", "c", "class"])


def test_a_column_with_no_name_is_given_one(tmp_path, caplog):
    assert read_text(tmp_path, "wrap,,late\n" + BODY).names == ["wrap", "column 2", "late"]
    assert "'column 2'" in caplog.text


def test_gzip(tmp_path):
    path, packed = tmp_path / "TABLE.CSV.GZ", gzip.compress(TEXT.encode())
    path.write_bytes(packed)
    assert contents(read_table(path)) == CLEAN
    path.write_bytes(packed[:-12])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_table(path)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(encoding, tmp_path):
    path = tmp_path / "table.txt"
    path.write_text(TEXT, encoding=encoding)
    assert contents(read_table(path, ReadOptions(encoding=encoding))) == CLEAN
    with pytest.raises(InputError, match=r"line 1.*encoding="):
        read_table(path)
    with pytest.raises(InputError, match="unknown encoding='klingon'"):
        read_table(path, ReadOptions(encoding="klingon"))


def test_blocks_give_what_one_block_gives(tmp_path, request):
    path = write_rows(tmp_path / "orders.csv", [*orders(150), ["Total", "", "", "9", "9", ""]])
    whole = contents(read_table(path))
    request.getfixturevalue("small_blocks")
    assert contents(read_table(path)) == whole
    assert len(whole["id"]) == 150


@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        ("7", "007", "7"),
        ("7", "seven", "7"),
        ("1.250", "0,5", 1250),
        ("2/1/1970", "1/13/1970", 31 * 86_400_000),
        ("45", "50%", 0.45),
        ("NA", "3", None),
    ],
)
def test_late_cells_overturn_an_early_type(early, late, expected, tmp_path, small_blocks):
    rows = [[cell, "pq"[at % 2]] for at, cell in enumerate([early] * 150 + [late] * 160)]
    table = read_table(write_rows(tmp_path / "t.csv", [["v", "y"], *rows]))
    assert contents(table)["v"][:150] == [expected] * 150


def test_a_sample_has_every_class_and_is_the_same_for_any_blocks(tmp_path, request):
    rows = orders(400)
    rows[333][-1] = "lost"
    path = write_rows(tmp_path / "orders.csv", rows)
    sample = read_training(path, ReadOptions(), 50)
    request.getfixturevalue("small_blocks")
    ids = contents(read_training(path, ReadOptions(), 50).table)["id"]
    assert contents(sample.table)["id"] == ids == sorted(ids)
    assert (45 <= len(ids) <= 50, ids[-1] > "A000350", "A000332" in ids) == (True, True, True)
    assert sample.rows == sum(bool(row[-1]) for row in rows[1:])


def test_a_late_fault_is_placed_on_its_line(tmp_path, small_blocks):
    rows = orders(300)
    rows[20][2] = "two\nlines"
    rows[280].append("extra")
    with pytest.raises(InputError, match="line 282: "):
        read_table(write_rows(tmp_path / "orders.csv", rows))


@given(st.lists(st.text('ab,"\n; é', max_size=6), min_size=1, max_size=40), st.integers(10, 200))
def test_any_text_survives_any_block_size(tmp_path_factory, notes, block):
    rows = [[str(number), f"x{note}"] for number, note in enumerate(notes)]
    path = write_rows(tmp_path_factory.mktemp("blocks") / "t.csv", [["n", "note"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", block)
        chunks = list(Parts(path, ReadOptions()).chunks("reading"))
    assert [list(row) for chunk in chunks for row in chunk.cells.rows()] == rows
