"""A model's workbook holds what the model does."""

import pandas as pd
import pytest

from tests.applicants import SCORECARD, trained
from weka_hnb import Model


@pytest.mark.parametrize("learner", [SCORECARD, "hnb"])
def test_a_model_that_is_no_card_is_one_sheet_of_its_tables(learner, tmp_path):
    model = Model.load(trained(tmp_path, learner))
    model.export(tmp_path / "m.xlsx", positive="yes")
    (sheet,) = pd.read_excel(
        tmp_path / "m.xlsx", sheet_name=None, engine="openpyxl", dtype={"band": str}
    ).values()
    assert sheet.to_csv(float_format="%.9g") == model.tables("yes").to_csv(float_format="%.9g")
