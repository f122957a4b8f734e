"""A model's workbook holds what the model does."""

import math
import re

import openpyxl
import pandas as pd
import pytest

from tests.applicants import SCORECARD, trained
from tests.bureau import credit_files
from weka_hnb import Model, train


@pytest.mark.parametrize("learner", [SCORECARD, "hnb"])
def test_a_model_that_is_no_card_is_one_sheet_of_its_tables(learner, tmp_path):
    model = Model.load(trained(tmp_path, learner))
    model.export(tmp_path / "m.xlsx", positive="yes")
    (sheet,) = pd.read_excel(
        tmp_path / "m.xlsx", sheet_name=None, engine="openpyxl", dtype={"band": str}
    ).values()
    assert sheet.to_csv(float_format="%.9g") == model.tables("yes").to_csv(float_format="%.9g")


@pytest.mark.parametrize("higher_is", ["riskier", "safer"])
def test_a_cards_workbook_says_what_a_total_means_and_where_it_came_from(higher_is, tmp_path):
    credit_files(900, 0).to_csv(tmp_path / "files.csv", index=False)
    card = train(tmp_path / "files.csv", lines=12, base_odds=0.25, higher_is=higher_is)
    card.export(tmp_path / "m.xlsx")
    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    notes = " ".join(str(row[0]) for row in book["Chances"].values)
    assert re.search(r"Trained on 900 rows of files.csv, \d{4}-\d\d-\d\d", notes)
    assert f"AUC {card.estimate['auc']:.3f}" in notes
    heading, *rows = (row for row in book["Chances"].values if row[1])
    assert heading == ("points", "chance of bad")
    ranking = card.rank(tmp_path / "files.csv").to_frame()
    assert ranking.points.between(rows[0][0], rows[-1][0]).all()
    for points, chance in rows:
        doublings = (points - 600) / 20 * (1 if higher_is == "riskier" else -1)
        assert math.log2(chance / (1 - chance) / 0.25) == pytest.approx(doublings)
    assert "chance of bad" in str(card.explain())
