"""A ranking as a workbook shows the user's cells as they were typed."""

import csv
import shutil
import subprocess
from dataclasses import replace
from datetime import datetime, time

import openpyxl
import polars as pl
import pytest

from weka_hnb import InputError
from weka_hnb.analyst.ranking_workbook import check_size, write_workbook
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Spelling

NUMBER, DATE = Attribute("x", "numeric"), Attribute("x", "date")
AS_TEXT = None
# By name: what the model knows of the column, its cells as typed, and their values in the sheet.
COLUMNS = {
    "diagnosis": (None, ["401.10", "401.1", "250"], AS_TEXT),
    "diagnosis as a predictor": (NUMBER, ["401.10", "401.9", "250"], AS_TEXT),
    "lot": (None, ["3E5", "12", "1e-3"], AS_TEXT),
    "zip": (None, ["02139", "10001", "+4930"], AS_TEXT),
    "account": (None, ["1" * 17, "12", "0.1234567890123456789"], AS_TEXT),
    "=note": (None, ["=1+1", "<r>&</r>", " a_x0041_\tb "], AS_TEXT),
    "^.*$": (None, ["TRUE", "1-2", "MAR1"], AS_TEXT),
    "level": (NUMBER, ["<5", "7.25", "NA"], ["<5", 7.25, "NA"]),
    "signs": (NUMBER, ["-0.0", "(12)", "-3"], ["-0.0", "(12)", -3]),
    "count": (None, ["12", None, "N/A"], [12, None, "N/A"]),
    "price": (None, ["12.50", "1,300.00", "-0.25"], [12.5, 1300, -0.25]),
    "floats": (None, ["12.0", "0.125", "123456789012.345"], [12, 0.125, 123456789012.345]),
    "paid": (NUMBER, ["£20", "$20", "-$4,500.10"], [20, 20, -4500.1]),
    "due": (None, ["20 €", "¥ 5", "3.5€"], [20, 5, 3.5]),
    "rate": (None, ["5%", "1.1%", "12.50 %"], [0.05, 0.011, 0.125]),
    "clock": (
        None,
        ["7:45 PM", "07:45 AM", "23:59:01"],
        [time(19, 45), time(7, 45), time(23, 59, 1)],
    ),
    "lap": (NUMBER, ["10:30", "25:00:00", "7:45\u202fPM"], AS_TEXT),
    "day": (
        DATE,
        ["2024-02-29", "1850-01-01", "2024-03-01T08:30:05"],
        [datetime(2024, 2, 29), "1850-01-01", datetime(2024, 3, 1, 8, 30, 5)],
    ),
    "zoned": (DATE, ["2024-03-01 08:30:00+05:30", "2024-03-01 08:30:00.125", "Mar-2020"], AS_TEXT),
    "american": (
        None,
        ["3/4/2024", "12/31/2024 7:45 PM", None],
        [datetime(2024, 3, 4), datetime(2024, 12, 31, 19, 45), None],
    ),
    "either order": (None, ["03/04/2024", "05/06/2024", "01/01/2024"], AS_TEXT),
    "known order": (
        replace(DATE, spelling=Spelling(day_first=True)),
        ["03/04/2024", "05.06.2024 09:15", "?"],
        [datetime(2024, 4, 3), datetime(2024, 6, 5, 9, 15), "?"],
    ),
}
GERMAN = {
    "betrag": (
        replace(NUMBER, spelling=Spelling(decimal_mark=",")),
        ["1.250", "12,5", "1.300,75 €"],
        [1250, 12.5, 1300.75],
    ),
    "menge": (None, ["1.250", "2.000", "7"], [1250, 2000, 7]),
}


def written(folder, columns):
    ours = {
        "rank": [1, 2, 3],
        "row": [3, 1, 2],
        "score": [2.5, 0.0, -1.0],
        "predicted": ["1", "0", "0"],
        "p_0": [0.1, 0.5, 0.7],
        "p_1": [0.9, 0.5, 0.3],
        "reason_1": ["=x = 1 (+2.50)", None, None],
    }
    rows = pl.DataFrame(ours | {name: typed for name, (_, typed, _) in columns.items()})
    own = {name: trained for name, (trained, _, _) in columns.items()}
    write_workbook(folder / "ranked.xlsx", rows, own, "1")
    return folder / "ranked.xlsx"


def by_name(rows):
    return {name: cells for name, *cells in zip(*rows, strict=True)}


@pytest.mark.parametrize("columns", [COLUMNS, GERMAN])
def test_a_cell_is_typed_only_where_nothing_is_lost(columns, tmp_path):
    sheet = openpyxl.load_workbook(written(tmp_path, columns)).active
    found = by_name(sheet.values)
    assert list(found) == ["rank", "score", "p_1", "predicted", *columns, "reason_1", "p_0", "row"]
    for name, (_, typed, values) in columns.items():
        # openpyxl leaves the format's escape of an underscore in place.
        cells = [x.replace("_x005F", "") if isinstance(x, str) else x for x in found[name]]
        assert cells == (values or typed), name
    assert (found["score"], found["predicted"]) == ([2.5, 0, -1], ["1", "0", "0"])
    assert sheet.freeze_panes == "A2"
    assert all(cell.data_type != "f" for line in sheet.rows for cell in line)


def test_a_computed_float_keeps_its_last_bit(tmp_path):
    floats = [0.1 + 0.2, -1234.5678901234567, 2 / 3]
    path = written(tmp_path, {"x": (NUMBER, list(map(repr, floats)), floats)})
    assert by_name(openpyxl.load_workbook(path).active.values)["x"] == floats


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("columns", [COLUMNS, GERMAN])
def test_libreoffice_shows_what_was_typed(columns, tmp_path):
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", as_shown]
    subprocess.run([*command, written(tmp_path, columns)], cwd=tmp_path, check=True)
    with (tmp_path / "ranked.csv").open(encoding="utf-8", newline="") as file:
        shown = by_name(csv.reader(file))
    for name, (_, typed, _) in columns.items():
        assert shown[name] == [cell or "" for cell in typed], name


def test_what_a_sheet_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="has 40,000 characters"):
        written(tmp_path, {"note": (None, ["x" * 40_000, "", ""], AS_TEXT)})
    assert not list(tmp_path.iterdir())
    check_size(1_048_575, 16_384)
    with pytest.raises(InputError, match=r"holds 1,048,575 rows .* top="):
        check_size(1_048_576, 1)
    with pytest.raises(InputError, match="has 16,385 columns"):
        check_size(1, 16_385)
