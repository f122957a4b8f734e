"""A scorecard's reasons and page are read as a person would, and must be true."""

import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from tests.applicants import SCORECARD, applicants, explain, holds, new_rows, rank, ranked, trained
from tests.tables import write_rows
from weka_hnb import InputError, Model
from weka_hnb.analyst.summary import illustrations
from weka_hnb.scoring.file import read_model, write_model


@pytest.fixture(scope="module")
def scorecard(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("scorecard"), SCORECARD)


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    return new_rows(tmp_path_factory.mktemp("new"))


def steps_of(account):
    lines = (line.strip().split("  ", 1) for line in account.splitlines()[1:])
    return [(text, float(size)) for size, text in lines]


def test_reasons_are_true_of_their_rows(scorecard, new):
    reasons = set()
    for row in ranked(scorecard, new):
        for reason in filter(None, (row[f"reason_{at}"] for at in (1, 2, 3))):
            reasons.add(reason)
            for part in reason.rpartition(" (")[0].split(" & "):
                name, cell, band = re.fullmatch(
                    r"(\w+) (?:missing|= (.*?)(?:, (?:in )?(.*))?)", part
                ).groups()
                assert row[name] == (cell or "")
                assert not band or holds(re.sub("at least (.*)", r"\1 or more", band), cell), reason
    for pattern in [
        r"ratio missing \(\+",
        r"late = 1, in 1 to 2 \(",
        r"late = 3 \(\+",
        r"age = \d+, .* & job = =job0 \(|job = =job0 & age = \d+, ",
    ]:
        assert any(re.match(pattern, reason) for reason in reasons), pattern


def test_a_fraction_is_not_said_to_lie_among_whole_numbers(scorecard, tmp_path):
    rows = [["late", "ratio", "age", "job"], ["0.5", "", "", "x"], ["3.5", "", "", "x"]]
    text = explain(scorecard, write_rows(tmp_path / "new.csv", rows))
    assert "late = 0.5, in 0 to 2\n" in text
    assert "late = 3.5, above 3\n" in text
    assert "+0.00  job unknown\n" in text


@pytest.mark.parametrize("reasons", ["both", "for"])
def test_rank_gives_the_weightiest_of_the_steps_that_add_up(scorecard, new, reasons):
    accounts = explain(scorecard, new, positive="yes").split("\n\n")
    for row, account in zip(ranked(scorecard, new, reasons=reasons), accounts, strict=True):
        prior, *steps, _ = steps_of(account)
        assert prior[1] + sum(size for _, size in steps) == pytest.approx(
            float(row["score"]), abs=0.05
        )
        kept = [(text, size) for text, size in steps if size > 0 or (size and reasons == "both")]
        expected = [f"{text} ({size:+.2f})" for text, size in kept if "other col" not in text]
        assert [row[f"reason_{at}"] for at in (1, 2, 3)] == [*expected, "", "", ""][:3]


def test_the_plotted_steps_are_what_the_scores_move_by(tmp_path):
    model = read_model(trained(tmp_path, SCORECARD + ",pairs=0"))
    numbers, _ = illustrations(model, 1, ["late", "job"])
    above, below, _ = numbers.figure.axes
    codes = np.array([[code, -1, -1, -1] for code in (-1, 0, 1, 2, 3)])
    odds = np.diff(model.fitted.log_scores(codes))[:, 0]
    assert above.patches[3].get_data().values == pytest.approx(odds[1:] - odds[0])
    late = applicants(2000, 0).late
    assert (
        below.patches[0].get_data().values.tolist()
        == np.bincount(np.digitize(late, [1, 3, 4])).tolist()
    )


def test_the_page_has_every_kind_of_plot_and_the_estimate(scorecard, tmp_path):
    estimate = {"method": "a guess", "rows": 9, "positive": "yes", "auc": 0.875, "latest_auc": None}
    estimate |= {"auc_interval": [0.8, 0.9], "accuracy": 0.7, "majority_share": 0.5, "log_loss": 1}
    write_model(replace(read_model(scorecard), estimate=estimate), tmp_path / "m.hnb")
    explain(tmp_path / "m.hnb", output=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert re.findall(r'<figure id="(\w+)"', page) == ["numbers", "labels", "pairs"]
    assert re.search(r"by a guess:.*AUC 0\.875", page, re.DOTALL)
    assert "12 of 61 labels" in page


def test_a_model_that_did_not_record_its_rows_shows_none(tmp_path):
    path = trained(tmp_path, "nb")
    write_model(replace(read_model(path), value_weights=None), path)
    assert "strength" in explain(path, output=tmp_path / "p.html")
    assert Model.load(path).tables().rows.isna().all()


def test_a_ranking_as_a_workbook(scorecard, tmp_path):
    rows = [
        ["id", "n", "long", "paid", "on", "=note", "late", "ratio", "age", "job"],
        ["007", "12", "1" * 17, "$4,500", "2024-02-29", "=1+1", "5", "", "60", "=job0"],
        ["008", "13", "2" * 17, "$12.50", "1850-01-01", "<r>&</r>", "0", "0.25", "old", "=job1"],
    ]
    path = write_rows(tmp_path / "new.csv", rows)
    rank(scorecard, path, tmp_path / "ranked.xlsx", positive="yes")
    sheet = openpyxl.load_workbook(tmp_path / "ranked.xlsx").active
    heading, first, second = sheet.values
    reasons = ["reason_1", "reason_2", "reason_3"]
    assert list(heading) == [
        "rank",
        "score",
        "p_yes",
        "predicted",
        *rows[0],
        *reasons,
        "p_no",
        "row",
    ]
    assert first[4:14] == (
        "007",
        12,
        "1" * 17,
        "$4,500",
        "2024-02-29",
        "=1+1",
        5,
        None,
        60,
        "=job0",
    )
    assert second[7:13] == ("$12.50", "1850-01-01", "<r>&</r>", 0, 0.25, "old")
    best = ranked(scorecard, path)[0]
    assert first[:3] == pytest.approx((1, float(best["score"]), float(best["p_yes"])))
    assert first[14] == best["reason_1"]
    assert sheet.freeze_panes == "A2"
    assert all(cell.data_type != "f" for line in sheet.rows for cell in line)


def test_what_a_sheet_cannot_hold_is_refused(scorecard, new, tmp_path, monkeypatch):
    output = tmp_path / "ranked.xlsx"
    monkeypatch.setattr("weka_hnb.render.sheets.MOST_SHEET_ROWS", 80)
    with pytest.raises(InputError, match=r"holds 79 rows .* top="):
        rank(scorecard, new, output)
    assert not output.exists()
    rank(scorecard, new, output, top=79)
    assert openpyxl.load_workbook(output).active.max_row == 80
