import pytest

from tests.tables import contents, read_text
from weka_hnb import InputError
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.table.schema import Schema

TRAINING = "Pack_Type,depot,kg,late\nBox,03,1,0\nCrate,10,2,1\nBox,10,3,0\n"


@pytest.fixture
def read_new(tmp_path):
    schema = Schema.fit(read_text(tmp_path, TRAINING))

    def read(text, name="new.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return NewRows(tmp_path / name, schema, ReadOptions()).table()

    return read


def test_rows_take_the_names_types_and_spellings_of_training(read_new):
    table = read_new("KG;late;pack type;depot;ref\n2,5;1.0;BOX;10.0;1\n007;0.0;bag;10;2\n")
    assert contents(table) == {
        "Pack_Type": ["Box", "bag"],
        "depot": ["10", "10"],
        "kg": [2.5, 7],
        "late": ["1", "0"],
    }
    assert table.class_name == "late"


def test_one_row_with_a_word_for_a_number(read_new, caplog):
    table = read_new("Pack_Type,depot,kg\nBox,10,heavy\n")
    assert (contents(table)["kg"], table.class_name) == ([None], None)
    assert "'kg' holds numbers, so cells such as 'heavy' (1 in all)" in caplog.text


def test_an_ambiguous_name_is_not_guessed(read_new):
    with pytest.raises(InputError, match=r"lacks 'kg'.*rename one of 'KG', 'Kg'"):
        read_new("Pack_Type,depot,KG,Kg\nBox,10,1,2\n")


def test_codes_that_an_arff_file_declares_as_numbers(read_new):
    header = "@relation r\n@attribute Pack_Type string\n@attribute depot real\n@attribute kg real\n"
    table = read_new(header + "@data\nBox,10,4\n?,?,?\n", "new.arff")
    assert contents(table) == {"Pack_Type": ["Box", None], "depot": ["10", None], "kg": [4, None]}
