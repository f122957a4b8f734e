"""Faults of the kinds that users have reported of other tools."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.conftest import SHARED
from weka_hnb import InputError, train
from weka_hnb.evaluation.splitters import times_of
from weka_hnb.io.read import read_table
from weka_hnb.table.matching import LOOKALIKES, match
from weka_hnb.table.table import Column

ROWS = pd.DataFrame({"n": range(3, 33), "kg": np.arange(30) % 7 + 0.5, "y": list("ab") * 15})


@pytest.mark.slow
@pytest.mark.parametrize("check", sorted(SHARED.glob("inputs/checks/*.py")), ids=lambda p: p.stem)
def test_the_shared_checks(check):
    done = subprocess.run([sys.executable, check], capture_output=True, text=True, check=False)
    assert done.stdout.startswith("ok"), done.stdout + done.stderr


@pytest.mark.parametrize(("odd", "plain"), LOOKALIKES.items())
def test_a_lookalike_is_its_plain_character_in_labels_times_and_dates(odd, plain, tmp_path):
    assert match([f"part{odd}time"], ["full", f"part{plain}time"]) == [1]
    cells = {" ": ["9:30 PM", "3 Mar 2020"], "-": ["-4.5", "2020-03-03"], "": ["1.5", "2020-03-03"]}
    tables = []
    for character in (plain, odd):
        row = [x.replace(plain, character, 2) for x in cells[plain]]
        (tmp_path / "t.csv").write_text(
            "x,day,y\n" + "".join(f"{','.join(row)},{y}\n" for y in "abab"), "utf-8"
        )
        tables.append([(c.kind, c.values.tolist()) for c in read_table(tmp_path / "t.csv").columns])
    assert tables[0] == tables[1]
    assert [kind for kind, _ in tables[1]] == ["numeric", "date", "nominal"]


@pytest.mark.parametrize("form", ["%b-%Y", "%B %Y", "%b-%y", "%m/%Y", "%Y %b", "%b. %Y"])
def test_months_are_in_calendar_order(form):
    labels = tuple(pd.date_range("1998-10-01", periods=40, freq="MS").strftime(form))
    assert (np.diff(times_of(Column("month", "nominal", np.arange(40), labels))) > 0).all()


def test_days_of_a_month_are_not_taken_for_years():
    labels = tuple(pd.date_range("2020-01-01", periods=60).strftime("%b-%d"))
    assert times_of(Column("day", "nominal", np.arange(60), labels)) is None


def test_a_column_that_is_there_twice_is_read_once_unless_the_two_differ(tmp_path):
    twice = pd.concat([ROWS] * 20)[["n", "kg", "n", "y"]]
    twice.to_csv(tmp_path / "t.csv", index=False)
    for source in (tmp_path / "t.csv", twice):
        assert train(source, learner="nb", keep="n").columns == ["n", "kg"]
    twice.iloc[500, 2] = 0
    twice.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="line 502: two columns are named 'n'"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("last", "rows"), [("525,100,", 30), ("17.5,3.33,\n32,6.5,", 30), ("9,2.5,", 31)]
)
def test_rows_of_sums_with_no_title_are_no_cases(last, rows, tmp_path, caplog):
    (tmp_path / "t.csv").write_text(f"{ROWS.to_csv(index=False)}{last}\n")
    assert len(read_table(tmp_path / "t.csv")) == rows
    assert ("at the end are totals" in caplog.text) == (rows == 30)


@pytest.mark.parametrize("marker", ["unbekannt", "-999"])
def test_a_tables_own_marker_is_a_gap(marker, tmp_path):
    scores = []
    for cell, options in (("", {}), (marker, {"missing": marker})):
        rows = ROWS.assign(kg=ROWS.kg.astype(str).where(ROWS.y == "a", cell)).drop(columns="n")
        rows.to_csv(tmp_path / "t.csv", index=False)
        model = train(tmp_path / "t.csv", output=tmp_path / "m.hnb", **options)
        ranking = model.load(tmp_path / "m.hnb").rank(tmp_path / "t.csv")
        assert not ranking.warnings
        scores.append(ranking.to_frame().score.tolist())
    assert scores[0] == scores[1]
    assert marker in set(ranking.to_frame().kg.astype(str).str.removesuffix(".0"))
