"""A ranking and an evaluation by frozen models, as release 1.2.0 gave them."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from weka_hnb import Model

GOLDEN = Path(__file__).with_name("golden")
MODELS = Path(__file__).parents[1] / "scoring/version_3"


@pytest.mark.parametrize("name", ["card", "scorecard"])
def test_a_ranking_is_as_it_was(name, tmp_path):
    Model.load(MODELS / f"{name}.model").rank(
        GOLDEN / "rows.csv", top=25, output=tmp_path / "r.csv"
    )
    found, frozen = pl.read_csv(tmp_path / "r.csv"), pl.read_csv(GOLDEN / f"ranking-{name}.csv")
    assert_frame_equal(found, frozen, check_exact=False)


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, each in items for at, leaf in leaves(each, f"{path}/{key}").items()}


def test_an_evaluation_keeps_every_figure():
    evaluation = Model.load(MODELS / "scorecard.model").evaluate(
        GOLDEN / "rows.csv", by="autopay", capacity="30%", against=MODELS / "card.model"
    )
    frozen = leaves(json.loads((GOLDEN / "evaluation.json").read_text()))
    found = leaves(evaluation.to_dict())
    assert {path: found[path] for path in frozen} == pytest.approx(frozen)
