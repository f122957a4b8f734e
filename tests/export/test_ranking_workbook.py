"""A ranking as a workbook shows the user's cells as they were typed."""

import csv
import shutil
import subprocess

import openpyxl
import pytest

from weka_hnb import InputError, train
from weka_hnb.render.sheets import check_size

AS_TEXT = None
# By name: the cells as typed, and their values in the sheet. Only "level" is a predictor.
COLUMNS = {
    "level": (["<5", "7.25", "NA"], ["<5", 7.25, "NA"]),
    "diagnosis": (["401.10", "401.1", "250"], AS_TEXT),
    "lot": (["3E5", "12", "1e-3"], AS_TEXT),
    "zip": (["02139", "10001", "+4930"], AS_TEXT),
    "account": (["1" * 17, "12", "0.1234567890123456789"], AS_TEXT),
    "=note": (["=1+1", "<r>&</r>", " a_x0041_\tb "], AS_TEXT),
    "^.*$": (["TRUE", "1-2", "MAR1"], AS_TEXT),
    "count": (["12", None, "-3"], [12, None, -3]),
    "floats": (["12", "0.125", "123456.75"], [12, 0.125, 123456.75]),
    "paid": (["£20", "5%", "-$4,500.10"], AS_TEXT),
    "day": (["2024-02-29", "03/04/2024", "7:45 PM"], AS_TEXT),
}
GERMAN = {
    "level": (["1.250", "12,5", "7"], ["1.250", "12,5", 7]),
    "menge": (["1.251", "2.001", "7"], AS_TEXT),
}


def written(folder, columns):
    """The three rows tie, and so keep their order."""
    levels = ["0,5", "1,5"] if columns is GERMAN else ["0.5", "1.5"]
    past = [{"level": level, "ill": ill} for level in levels * 9 for ill in "01"]
    typed = zip(*(cells for cells, _ in columns.values()), strict=True)
    rows = [dict(zip(columns, row, strict=True)) for row in typed]
    train(past, learner="nb", positive="1").rank(rows, output=folder / "ranked.xlsx")
    return folder / "ranked.xlsx"


def by_name(rows):
    return {name: cells for name, *cells in zip(*rows, strict=True)}


@pytest.mark.parametrize("columns", [COLUMNS, GERMAN])
def test_a_cell_is_a_number_only_where_nothing_is_lost(columns, tmp_path):
    sheet = openpyxl.load_workbook(written(tmp_path, columns)).active
    found = by_name(sheet.values)
    assert list(found) == ["rank", "score", "p_1", "predicted", *columns, "reason_1", "p_0", "row"]
    for name, (typed, values) in columns.items():
        # openpyxl leaves the format's escape of an underscore in place.
        cells = [x.replace("_x005F", "") if isinstance(x, str) else x for x in found[name]]
        assert cells == (values or typed), name
    assert (found["p_1"], found["predicted"]) == ([0.5] * 3, ["0"] * 3)
    assert sheet.freeze_panes == "A2"
    assert all(cell.data_type != "f" for line in sheet.rows for cell in line)


def test_a_computed_float_keeps_its_last_bit(tmp_path):
    floats = [0.1 + 0.2, -1234.5678901234567, 2 / 3]
    path = written(tmp_path, {"level": (list(map(repr, floats)), floats)})
    assert by_name(openpyxl.load_workbook(path).active.values)["level"] == floats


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
    for name, (typed, _) in columns.items():
        assert shown[name] == [cell or "" for cell in typed], name


def test_what_a_sheet_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="has 40,000 characters"):
        written(tmp_path, {"level": (["1"], [1]), "note": (["x" * 40_000], AS_TEXT)})
    assert not list(tmp_path.iterdir())
    check_size(1_048_575, 16_384)
    with pytest.raises(InputError, match=r"holds 1,048,575 rows .* top="):
        check_size(1_048_576, 1)
    with pytest.raises(InputError, match="16,384 columns, and this table has more"):
        check_size(1, 16_385)
