"""A workbook of points is added up as a person would, and must give the score."""

import math
import re
from dataclasses import replace

import openpyxl
import pytest

from tests.applicants import SCORECARD, applicants, holds, new_rows, ranked, trained
from weka_hnb import Model
from weka_hnb.scoring.file import read_model, write_model


@pytest.fixture(scope="module")
def scorecard(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("scorecard"), SCORECARD)


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    return new_rows(tmp_path_factory.mktemp("new"))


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
    Model.load(model).export(folder / "card.xlsx", positive="yes", **options)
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
    assert any("does not record" in str(line) for line in card(path, tmp_path)["Scale"].values)
