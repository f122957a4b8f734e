"""What a committee asks of ``evaluate``: points, the present score, and each class."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from sklearn import metrics

from weka_hnb import InputError, train


def loans(rows, seed):
    random = np.random.default_rng(seed)
    debt, tenure = random.normal(size=(2, rows)).round(1)
    is_bad = random.random(rows) < expit(-1.5 + debt - 0.7 * tenure)
    return pd.DataFrame({"debt": debt, "tenure": tenure, "loan": np.where(is_bad, "bad", "good")})


def said(result):
    return " ".join(str(result).split())


@pytest.fixture(scope="module")
def card():
    return train(loans(1500, 0), lines=8)


@pytest.fixture(scope="module")
def recent():
    rows = loans(1000, 1)
    return rows.assign(bureau=(700 - 50 * rows.debt).round())


@pytest.mark.parametrize(("higher_is", "side"), [("riskier", "more"), ("safer", "fewer")])
def test_a_cut_off_in_points_flags_that_total_and_the_riskier(higher_is, side, recent):
    card = train(loans(1500, 0), lines=8, higher_is=higher_is)
    ranked = card.rank(recent).to_frame()
    points = int(ranked.points[200])
    is_flagged = ranked.points >= points if side == "more" else ranked.points <= points
    found = card.evaluate(recent, points=points)
    assert (found.cutoff["points"], found.cutoff["flagged"]) == (points, is_flagged.sum())
    assert f"{points} points or {side}" in said(found)
    again = card.rank(recent, threshold=found.threshold).to_frame()
    assert ((again.predicted == "bad") == is_flagged).all()
    assert sum(band["rows"] for band in found.bands) == len(recent)
    for band in found.bands:
        inside = ranked[ranked.points.between(*band["points"])]
        assert band["rows"] == len(inside)
        assert band["positives"] == pytest.approx((inside.loan == "bad").sum())


def test_points_are_for_a_card_and_fix_the_cut_off(card, recent):
    with pytest.raises(InputError, match="points= is for a card"):
        train(loans(200, 0), learner="nb").evaluate(recent, points=600)
    with pytest.raises(InputError, match="points= fixes the cut-off, so capacity="):
        card.evaluate(recent, points=600, capacity=10)


@pytest.mark.parametrize(("sign", "direction"), [(1, "lower"), (-1, "higher")])
def test_a_present_score_may_run_either_way(card, recent, sign, direction):
    rows = recent.assign(bureau=(sign * recent.bureau).mask(recent.index < 50))
    found = card.evaluate(rows, against_column="bureau", capacity="20%")
    scored = rows.dropna()
    assert found.against["auc"] == pytest.approx(
        metrics.roc_auc_score(scored.loan == "bad", scored.debt)
    )
    assert f"where {direction} is likelier 'bad'" in said(found)
    swaps, edge = found.against["swaps"], found.against["threshold"]
    assert (
        swaps["both"]["rows"] + swaps["only_other"]["rows"]
        == (sign * scored.bureau <= sign * edge).sum()
    )
    with pytest.raises(InputError, match="holds no numbers"):
        card.evaluate(rows, against_column="loan")


def test_each_class_has_scikit_learns_precision_and_recall(recent):
    def graded(rows):
        return rows.assign(loan=rows.loan.mask((rows.tenure > 0.5) & (rows.index % 3 > 0), "prime"))

    model, rows = train(graded(loans(600, 0)), learner="nb"), graded(recent)
    ranked = model.rank(rows).to_frame()
    expected = metrics.precision_recall_fscore_support(ranked.loan, ranked.predicted)[:2]
    found = [
        [each[name] for each in model.evaluate(rows).classes] for name in ("precision", "recall")
    ]
    assert np.array(found) == pytest.approx(np.array(expected))


def test_a_far_auc_on_few_rows_is_not_called_in_line(card):
    few = loans(1000, 2).groupby("loan").head(4).assign(debt=[0, 0.1, 1, -1] * 2, tenure=0)
    found = card.evaluate(few)
    assert abs(found.auc - card.estimate["auc"]) > 0.1
    assert "in line with" not in said(found)


def test_tiny_groups_do_not_lead_the_text(card, recent):
    region = np.where(recent.index < 3, "isle", np.where(recent.index % 2, "east", "west"))
    found = card.evaluate(recent.assign(region=region), by="region", threshold=0.3)
    named = {each[side] for each in found.disparities.values() for side in ("lower", "higher")}
    assert named == {"east", "west"}


def test_rank_gives_no_auc_that_ignores_weights(recent):
    model = train(loans(300, 0).assign(cases=[1, 2, 3] * 100), learner="nb", weight="cases")
    assert "AUC 0." in said(model.rank(recent))
    assert "evaluate gives their AUC" in said(model.rank(recent.assign(cases=2)))


def test_counted_rows_recalibrate_as_the_rows_written_out(card, recent):
    rows = recent.assign(debt=recent.debt.round(), tenure=0.0).drop(columns="bureau")
    counted = rows.value_counts().rename("cases").reset_index()
    by_rows, by_counts = card.recalibrate(rows), card.recalibrate(counted, weight="cases")
    chances = [each.rank(recent).to_frame().p_bad for each in (by_rows, by_counts)]
    assert chances[0].to_numpy() == pytest.approx(chances[1], abs=1e-5)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_ranked_frame_keeps_its_named_index_its_lists_and_its_own_score(card, recent, library):
    rows = recent.assign(tags=[[1]] * len(recent), score=recent.bureau).rename_axis("customer")
    frame = rows if library is pd else pl.from_pandas(rows, include_index=True)
    ranked = card.rank(frame).to_frame()
    assert (ranked["customer"] == ranked["row"] - 1).all()
    assert (ranked["input_score"] == ranked["bureau"]).all()
    assert list(ranked["tags"][0]) == [1]
