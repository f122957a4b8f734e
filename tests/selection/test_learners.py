"""Selection before a learner: its curves, and a model that needs only the columns kept."""

import sqlite3
from dataclasses import replace

import numpy as np
import onnx
import pandas as pd
import pytest

import weka_hnb
from tests.selection.samples import copied_truths, mixed
from weka_hnb.core.arrays import probabilities
from weka_hnb.learners.curves import curve
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner


@pytest.mark.parametrize("name", ["nb", "hnb", "hnb:missing=skip", "scorecard"])
def test_a_curve_is_that_of_a_fit_for_each_size(name):
    learner, table, sizes = parse_learner(name), mixed(0, gaps=0.2, weighted=True), [1, 2, 3, 16]
    train, test = table.take(slice(100)), table.take(slice(100, None))
    for size, scores in zip(sizes, curve(learner, train, test, sizes), strict=True):
        model = fit_model(replace(train, columns=(*train.columns[:size], train.target)), learner)
        expected = model.fitted.log_scores(model.schema.encode(test))
        assert probabilities(scores) == pytest.approx(probabilities(expected), abs=1e-12)


@pytest.fixture(scope="module")
def frame():
    X, y = copied_truths(0, rows=300, width=30)
    columns = {f"x{at}": each for at, each in enumerate(np.delete(X, range(5, 10), axis=1).T)}
    return pd.DataFrame(columns | {"y": np.where(y, "yes", "no")})


@pytest.mark.parametrize(
    "learner", ["hnb:select=cmim,select_top=3", "nb:select=ig", "scorecard:select_top=3", "sbc"]
)
def test_a_model_needs_only_the_columns_kept(learner, frame, tmp_path):
    weka_hnb.train(frame, learner=learner).save(tmp_path / "model.hnb")
    model = weka_hnb.Model.load(tmp_path / "model.hnb")
    kept = list(weka_hnb.load_model(tmp_path / "model.hnb").cut_points_)
    assert len(set(kept) & set(frame.columns[:5])) >= 3
    assert len(kept) <= (3 if "top" in learner else 15)
    expected = model.rank(frame).to_frame().sort_values("row").score
    assert model.rank(frame[kept]).to_frame().sort_values("row").score.equals(expected)
    if learner.startswith("hnb"):
        model.export(tmp_path / "model.onnx")
        inputs = onnx.load(tmp_path / "model.onnx").graph.input
        assert [each.name for each in inputs] == kept
        return
    with sqlite3.connect(":memory:") as database:
        frame[kept].to_sql("rows", database, index=False)
        scored = pd.read_sql(model.to_sql("sqlite", table="rows"), database)
    assert scored.score.to_numpy() == pytest.approx(expected.to_numpy())


def test_the_estimate_of_train_selects_inside_its_folds():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(100, 400))).add_prefix("x").assign(y=["a", "b"] * 50)
    assert weka_hnb.train(noise, learner="nb", select_top=10).estimate["auc"] < 0.65


def test_a_table_that_is_too_large_is_told_of_selection(frame):
    with pytest.raises(weka_hnb.InputError, match="hnb:select=auto"):
        weka_hnb.train(frame, learner="hnb:max_table_mb=0.05")
    assert weka_hnb.train(frame, learner="hnb:max_table_mb=0.05,select=auto").estimate["auc"] > 0.8


@pytest.mark.parametrize(
    ("learner", "complaint"),
    [("nb:select=cmin", "did you mean 'cmim'"), ("nb:select_threshold=9", "no column's merit")],
)
def test_a_wrong_selection_is_refused(learner, complaint, frame):
    with pytest.raises(weka_hnb.InputError, match=complaint):
        weka_hnb.train(frame, learner=learner)
