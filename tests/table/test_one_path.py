"""A cell means the same in a file, a frame and a dict, whatever the rows beside it."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.tables import cells, read_text, write_rows
from weka_hnb import InputError
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.read import read_table
from weka_hnb.table.as_trained import columns_as_trained
from weka_hnb.table.frames import series_by_name
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Spelling, Table

NEW_YEAR = date(2024, 1, 1)
SWAPPED_MARKS = str.maketrans(".,", ",.")


def day(number):
    return NEW_YEAR + timedelta(number % 365)


# Ways to write a whole number below 9,000, by the kind of column in which they may be mixed.
STYLES = {
    "amount": [
        str,
        lambda n: f"{n / 1000:.3f}",
        lambda n: f"${n:,}",
        lambda n: f"{n:,} €".translate(SWAPPED_MARKS),
        lambda n: f"{n / 4:,.2f}".translate(SWAPPED_MARKS),
        lambda n: f" {n:,} ",
    ],
    "share": [lambda n: f"{n / 100}%", lambda n: str(n / 10_000)],
    "time": [lambda n: str(timedelta(seconds=n)), lambda n: f"{n // 60}:{n % 60:02}", str],
    "when": [lambda n, form=form: day(n).strftime(form) for form in ("%F", "%d/%m/%Y", "%m/%d/%Y")],
    "label": [
        lambda n: ["North", "Süd", "a b"][n % 3],
        lambda n: [" north", "SU\u0308D", "a\u00a0b", "west"][n % 4],
    ],
    "flag": [lambda n, pair=pair: pair[n % 2] for pair in ("01", ("no", "yes"), ("FALSE", "TRUE"))],
}


def invented(random, rows, mixed):
    """With one style for each column, or else any style and some slips in any cell."""
    styles = {name: random.choice(choices) for name, choices in STYLES.items()}

    def cell(name):
        if random.random() < 0.1:
            return random.choice(["", "?", "NA", "oops"] if mixed else [""])
        return (random.choice(STYLES[name]) if mixed else styles[name])(int(random.integers(9000)))

    return [[*STYLES, "y"], *([*map(cell, STYLES), "pq"[row % 2]] for row in range(rows))]


def file_codes(schema, path):
    return schema.encode(NewRows(path, schema, ReadOptions()).table()).tolist()


def frame_codes(schema, frame):
    named = series_by_name(frame, "X")
    series = [named[name] for name in schema.names]
    return schema.encode(Table("X", columns_as_trained(schema.attributes, series))).tolist()


@pytest.mark.filterwarnings("ignore:X. column")
@pytest.mark.parametrize("recorded", [True, False], ids=["spelling recorded", "version 1"])
@pytest.mark.parametrize("seed", range(4))
def test_file_frame_and_record_agree_alone_and_among_others(seed, recorded, tmp_path):
    random = np.random.default_rng(seed)
    trained = read_table(write_rows(tmp_path / "old.csv", invented(random, 60, mixed=False)))
    stored = Schema.fit(trained, binning="quantile", bins=30).to_plain()
    for attribute in stored["attributes"]:
        attribute["gap_is_value"] = bool(seed % 2)
        if not recorded:
            del attribute["spelling"]
    schema = Schema.from_plain(stored)
    header, *rows = invented(random, 12, mixed=True)
    path = write_rows(tmp_path / "new.csv", [header, *rows])
    expected = file_codes(schema, path)
    assert len({code for row in expected for code in row}) > 8
    assert frame_codes(schema, pd.read_csv(path)) == expected
    assert frame_codes(schema, pl.read_csv(path, infer_schema=False)) == expected
    assert [schema.encode_record(dict(zip(header, row, strict=True))) for row in rows] == expected
    for row, codes in list(zip(rows, expected, strict=True))[:4]:
        assert file_codes(schema, write_rows(path, [header, row])) == [codes]


@pytest.mark.filterwarnings("ignore:X. column")
def test_a_record_of_any_values_is_encoded_as_a_frame_of_them(tmp_path):
    text = "n,share,code,y\n1,10%,03,p\n5,20%,1,q\n9,90%,7,p\n"
    schema = Schema.fit(read_text(tmp_path, text), bins=4)
    values = [3, 3.0, 7, 0.5, 45, True, None, np.nan, np.inf, 10**400, np.float32(3), "3", "?"]
    for value in values:
        record = {"N": value, "share": value, "code": value}
        frame = [{"n": value, "share": value, "code": value}]
        assert [schema.encode_record(record)] == frame_codes(schema, frame), value


@pytest.fixture
def as_trained(tmp_path):
    def read(old, new, spelling=None, separator=","):
        rows = [["v", "y"], *([cell, "pq"[at % 2]] for at, cell in enumerate(old))]
        schema = Schema.fit(read_table(write_rows(tmp_path / "old.csv", rows)))
        if spelling:
            schema = replace(schema, attributes=(replace(schema.attributes[0], spelling=spelling),))
        rows = [["v", "y"], *([cell, "p"] for cell in new)]
        path = write_rows(tmp_path / "new.csv", rows, delimiter=separator)
        return cells(NewRows(path, schema, ReadOptions()).table().column("v"))

    return read


@pytest.mark.parametrize(
    ("old", "new", "values", "warning"),
    [
        (["1.234,5", "7"], ["4.500", "200,50"], [4500, 200.5], None),
        (["1,234.5", "7"], ["4.500", "4,500"], [4.5, 4500], None),
        (["1,234.5", "7"], ["4.500", "200,50"], [4.5, 200.5], "'4.500', which is read as a dec"),
        (["1.234,5", "7"], ["4.500", "0.25"], [4500, 0.25], "'4.500', which is read as thousands"),
        (["1/13/1970", "1/1/1970"], ["1/2/1970"], [86_400_000], None),
        (["1/13/1970", "1/1/1970"], ["1/2/1970", "13/1/1970"], [864e5, 12 * 864e5], "month first"),
        (["1970-01-13", "1970-01-01"], ["2/1/1970"], [86_400_000], "day first"),
        (["10%", "90%"], ["0.45", "45%"], [0.45, 0.45], None),
        (["10%", "90%"], ["45", "0.45", "3%"], [0.45, 0.0045, 0.03], "lost the percent signs"),
        (["10", "90"], ["45%"], [0.45], "has percent signs"),
        (["59:30", "1:02:03"], ["7:27"], [447], None),
        (["0", "1"], ["TRUE", "no", "Y"], [1, 0, 1], None),
        (["0", "100"], ["yes"], [None], "'yes'"),
        (["no", "yes", "no"], ["TRUE", "0", "Y", "NULL"], ["yes", "no", "yes", None], None),
        (["02", "a b", "02"], ['="02"', "'02", "'a b'", "2"], ["02", "02", "a b", "02"], None),
        (["N", "S", "N"], ["0", "s."], ["0", "S"], None),
    ],
)
def test_new_cells_follow_the_spelling_of_training(old, new, values, warning, as_trained, caplog):
    assert as_trained(old, new) == values
    assert [warning in message for message in caplog.messages] == [True] * bool(warning)


def test_a_dot_that_may_part_thousands_among_semicolons(as_trained, caplog):
    assert as_trained(["0.5", "9000"], ["2.900", "2.5"], separator=";") == [2.9, 2.5]
    assert as_trained(["0.5", "9"], ["2.900"], separator=";") == [2.9]
    assert not caplog.messages
    with pytest.raises(InputError, match=r"'v' has '2\.900', where the dot may part thousands"):
        as_trained(["0.5", "9000"], ["2.900", "950"], separator=";")


def test_with_no_spelling_on_record_the_training_range_decides(as_trained):
    none, two_way = Spelling(), ["1.250", "1,250"]
    assert as_trained(["0.5", "9.5"], two_way, none) == [1.25, 1.25]
    assert as_trained(["0.5", "9000"], two_way, none) == [1.25, 1250]
    assert as_trained(["0.5", "9000"], two_way, none, ";") == [1250, 1250]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["$4,500", "$12", " "], "numeric"),
        (["1,5", "2,25", "NA"], "numeric"),
        (["31.01.2024", "01.02.2024", ""], "date"),
        (["10", "20", "10"], "nominal"),
        (["0.5", "low", "low"], "nominal"),
    ],
)
def test_text_in_a_frame_is_typed_as_in_a_file_but_for_whole_numbers(texts, kind):
    frame = pd.DataFrame({"v": texts, "y": list("pqp")})
    assert read_table(frame).column("v").kind == kind
    assert read_table(frame, ReadOptions(nominal=("v",))).column("v").kind == "nominal"
