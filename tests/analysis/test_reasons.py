"""A scorecard's reasons, page and points are read as a person would, and must be true."""

import math
import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.tables import read_rows, write_rows
from weka_hnb import InputError
from weka_hnb.analysis.explain import explain
from weka_hnb.analysis.export import export
from weka_hnb.analysis.page import illustrations
from weka_hnb.analysis.rank import rank
from weka_hnb.learners.registry import parse_learner
from weka_hnb.learners.training import fit_model
from weka_hnb.scoring.file import read_model, write_model
from weka_hnb.scoring.tables import Terms
from weka_hnb.table.frames import table_of_frame

SCORECARD = 'scorecard:cuts={"late":[0,2,3]}'


def applicants(rows, seed, classes=("no", "yes")):
    """A gap in the ratio is a bad sign, and age counts one way or the other by the job."""
    random = np.random.default_rng(seed)
    late, age = random.poisson(1.2, rows), random.integers(18, 70, rows)
    ratio = np.where(random.random(rows) < 0.15, np.nan, random.random(rows).round(3))
    job = (random.random(rows) ** 3 * 60).astype(int)
    risk = late + np.nan_to_num(ratio, nan=3) + (age - 44) / 6 * np.where(job == 0, 1, -0.3)
    y = pd.qcut(risk + random.logistic(0, 0.7, rows), len(classes), classes).astype(str)
    jobs = np.where(random.random(rows) < 0.05, None, np.char.add("=job", job.astype(str)))
    return pd.DataFrame({"late": late, "ratio": ratio, "age": age, "job": jobs, "y": y})


def trained(folder, learner, classes=("no", "yes")):
    table = table_of_frame(applicants(2000, 0, classes), "past")
    write_model(fit_model(table, parse_learner(learner)), folder / "m.hnb")
    return folder / "m.hnb"


@pytest.fixture(scope="module")
def scorecard(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("scorecard"), SCORECARD)


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    rows = applicants(80, 1).drop(columns="y").astype({"age": object})
    rows.loc[0, "job"], rows.loc[1, "age"] = "astronaut", None
    rows.to_csv(path := tmp_path_factory.mktemp("new") / "new.csv", index=False)
    return path


def ranked(model, path, **options):
    rank(model, path, path.with_name("out.csv"), **{"positive": "yes", **options})
    rows = read_rows(path.with_name("out.csv"))
    return [{name: cell.removeprefix("'") for name, cell in row.items()} for row in rows]


def holds(band, cell):
    """Whether a band's name is true of a number."""
    value, numbers = float(cell), [float(x) for x in re.findall(r"-?\d[\d.]*", band)]
    match re.sub(r"-?\d[\d.]*", "N", band):
        case "up to N":
            return value <= numbers[0]
        case "above N":
            return value > numbers[0]
        case "N or more":
            return value >= numbers[0]
        case "above N, up to N":
            return numbers[0] < value <= numbers[1]
        case shape:
            return shape in ("N", "N to N") and numbers[0] <= value <= numbers[-1]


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
                    r"(\w+) (?:missing|= (.*?)(?:, in (.*))?)", part
                ).groups()
                assert row[name] == (cell or "")
                assert not band or holds(band, cell), reason
    for pattern in [
        r"ratio missing \(\+",
        r"late = 1, in 1 to 2 \(",
        r"late = 3 \(\+",
        r"age = \d+, in .* & job = =job0 \(|job = =job0 & age = \d+, in ",
    ]:
        assert any(re.match(pattern, reason) for reason in reasons), pattern


def test_a_fraction_is_not_said_to_lie_among_whole_numbers(scorecard, tmp_path):
    rows = [["late", "ratio", "age", "job"], ["0.5", "", "", "x"], ["3.5", "", "", "x"]]
    text = explain(scorecard, write_rows(tmp_path / "new.csv", rows))
    assert "late = 0.5, in 0 to 2\n" in text
    assert "late = 3.5, in above 3\n" in text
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
    numbers, _ = illustrations(Terms(model), 1, ["late", "job"])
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
    assert "by a guess: AUC 0.875" in page
    assert "12 of 61 labels" in page


def band_among(bands, cell, groups=()):
    """The one band that a person would pick for this cell."""
    is_number = re.fullmatch(r"[\d.]+", cell)
    found = [
        band
        for band in bands
        if (holds(band, cell) if is_number else (cell or "missing") in band.split(" or "))
    ]
    found = found or [band for band in bands if band in groups]
    (band,) = found or [band for band in bands if band.startswith("any other")]
    return band


def added_by_hand(book, row, total):
    heading, start, *lines = book["Points"].iter_rows(min_row=5, values_only=True)
    at = heading.index(total)
    points, groups = [start[at]], {}
    for name in dict.fromkeys(line[0] for line in lines):
        own = {line[1]: line for line in lines if line[0] == name}
        line = own[band_among(own, row[name])]
        points.append(line[at])
        groups[name] = line[-1:]
    cells = book["Combinations"].values if "Combinations" in book else ()
    lines = [[cell for cell in line if cell is not None] for line in cells] + [[]]
    while lines[0:1] and lines[0]:
        end = lines.index([])
        ((title,), (across,), heading, *body), lines = lines[:end], lines[end + 1 :]
        if title.endswith(f": {total}"):
            for side, name in enumerate(heading[: title.count(" & ")]):
                band = band_among({line[side] for line in body}, row[name], groups.get(name, ()))
                body = [line for line in body if line[side] == band]
            tops = heading[title.count(" & ") :]
            band = band_among(tops, row[across], groups.get(across, ()))
            points.append(body[0][heading.index(band, title.count(" & "))])
    assert all(isinstance(each, int) for each in points)
    return sum(points), len(points) / 2


def card(model, folder, **options):
    export(model, folder / "card.xlsx", "yes", **options)
    return openpyxl.load_workbook(folder / "card.xlsx")


@pytest.mark.parametrize("learner", [SCORECARD, "nb", "kdb:bins=3"])
def test_points_add_up_to_the_score(learner, new, tmp_path):
    model = trained(tmp_path, learner)
    book = card(model, tmp_path, base_score=500, points_to_double=200)
    assert ("Combinations" in book) == (learner != "nb")
    assert all(cell.data_type != "f" for sheet in book for line in sheet.rows for cell in line)
    for row in sorted(ranked(model, new), key=lambda row: int(row["row"]))[:20]:
        total, rounding = added_by_hand(book, row, "points")
        assert abs(total - 500 - 200 * float(row["score"]) / math.log(2)) <= rounding


def test_each_of_three_classes_has_its_points(new, tmp_path):
    model = trained(tmp_path, "nb", ("no", "maybe", "yes"))
    book = card(model, tmp_path)
    for row in ranked(model, new)[::10]:
        (yes, rounding), (no, _) = (
            added_by_hand(book, row, f"points for {x}") for x in ("yes", "no")
        )
        assert (
            abs(yes - no - 20 * math.log2(float(row["p_yes"]) / float(row["p_no"]))) <= 2 * rounding
        )


def test_a_card_gives_the_training_rows_and_rates(scorecard, tmp_path):
    past, lines = applicants(2000, 0), card(scorecard, tmp_path)["Points"].values
    found = {line[:2]: line[3:5] for line in lines}
    for key, rows in {
        ("late", "1 to 2"): past[past.late.between(1, 2)],
        ("ratio", "missing"): past[past.ratio.isna()],
    }.items():
        assert found[key] == pytest.approx((len(rows), (rows.y == "yes").mean()))


def test_a_model_that_did_not_record_its_rows_says_so(tmp_path):
    path = trained(tmp_path, "nb")
    write_model(replace(read_model(path), value_weights=None), path)
    assert "does not record how many rows" in " ".join(
        explain(path, output=tmp_path / "p.html").split()
    )
    assert any("does not record" in str(line) for line in card(path, tmp_path)["Scale"].values)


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
        4500,
        datetime(2024, 2, 29),
        "=1+1",
        5,
        None,
        60,
        "=job0",
    )
    assert second[7:13] == (12.5, "1850-01-01", "<r>&</r>", 0, 0.25, "old")
    best = ranked(scorecard, path)[0]
    assert first[:3] == pytest.approx((1, float(best["score"]), float(best["p_yes"])))
    assert first[14] == best["reason_1"]
    assert sheet.freeze_panes == "A2"
    assert all(cell.data_type != "f" for line in sheet.rows for cell in line)


def test_what_a_sheet_cannot_hold_is_refused(scorecard, new, tmp_path, monkeypatch):
    output = tmp_path / "ranked.xlsx"
    rows = [["note", "late", "ratio", "age", "job"], ["x" * 40_000, "0", "0.5", "30", "=job0"]]
    with pytest.raises(InputError, match="has 40,000 characters"):
        rank(scorecard, write_rows(tmp_path / "long.csv", rows), output)
    monkeypatch.setattr("weka_hnb.analysis.ranking_workbook.MOST_SHEET_ROWS", 80)
    with pytest.raises(InputError, match=r"holds 79 rows .* --top"):
        rank(scorecard, new, output)
    assert not output.exists()
    rank(scorecard, new, output, top=79)
    assert openpyxl.load_workbook(output).active.max_row == 80
