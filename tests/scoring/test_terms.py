from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.estimators.cases import cases
from weka_hnb import train
from weka_hnb.io.read import read_table
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.listing import listing
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Spelling

HOUR = 3_600_000.0


@pytest.mark.parametrize("learner", ["nb", "hnb", "tan", "kdb", "aode", "boosted-nb"])
def test_a_value_alone_gives_its_likelihood_ratio(learner):
    X, y = cases(0)
    model = fit_model(read_table(X.assign(y=y), name="f"), parse_learner(learner))
    counts = pd.crosstab(X.plan, y)
    shares = (counts + 1) / (counts + 1).sum()
    ratios = np.log(shares.leaves / shares.stays)
    (plan,) = (each for each in model.columns if each.name == "plan")
    effects = dict(zip(plan.axes[0].names, plan.effects(0), strict=True))
    assert effects.pop("unknown") == pytest.approx(ratios[X.plan.mode()[0]])
    assert effects == pytest.approx(dict(ratios))
    assert plan.strengths[0] == pytest.approx(
        X.plan.fillna(X.plan.mode()[0]).map(ratios).abs().mean()
    )


def test_rows_and_rates_are_those_of_the_training_table():
    frame = pd.DataFrame({"x": [0, 0, 9, None, None, None], "y": list("abbaab")})
    model = fit_model(read_table(frame, name="f"), parse_learner("nb:bins=3"))
    cells = pd.DataFrame(listing(model, 0))
    assert cells.band.tolist() == ["up to 3", "3 to 6", "above 6", "unknown"]
    assert cells.rows.tolist() == [2, 0, 1, 3]
    assert cells.observed_rate.tolist() == pytest.approx([0.5, np.nan, 0, 2 / 3], nan_ok=True)
    unrecorded = pd.DataFrame(listing(replace(model, value_weights=None), 0))
    assert unrecorded.effect.equals(cells.effect)
    assert unrecorded.rows.isna().all()


@pytest.mark.parametrize(
    ("kind", "cuts", "names"),
    [
        ("numeric", (), ["any value"]),
        ("numeric", (1 / 3, 25_000), ["up to 0.333333", "0.333333 to 25,000", "above 25,000"]),
        ("numeric", (0.1 + 0.2, 25_013.75), ["up to 0.3", "0.3 to 25,013.75", "above 25,013.75"]),
        ("numeric", (1.00001, 1.00002), ["up to 1.00001", "1.00001 to 1.00002", "above 1.00002"]),
        ("date", (36 * HOUR,), ["up to 1970-01-02 12:00", "after 1970-01-02 12:00"]),
        ("date", (24 * HOUR,), ["up to 1970-01-02 00:00", "after 1970-01-02 00:00"]),
    ],
)
def test_bins_have_short_distinct_names(kind, cuts, names):
    assert Bands.of(0, Attribute("x", kind, cuts=cuts)).names == [*names, "unknown"]


@pytest.mark.parametrize(
    ("cuts", "details", "names"),
    [
        ((0, 2, 3), {"whole": True}, ["up to 0", "1 to 2", "3", "4 or more"]),
        ((1999, 2010), {"whole": True}, ["up to 1999", "2000 to 2010", "2011 or more"]),
        ((1100,), {"whole": True}, ["up to 1,100", "1,101 or more"]),
        ((2000,), {"whole": True}, ["up to 2,000", "2,001 or more"]),
        ((2.5,), {"whole": True}, ["up to 2.5", "above 2.5"]),
        ((0.07,), {"spelling": Spelling(percent=1.0)}, ["up to 7%", "above 7%"]),
        ((1200.5,), {"spelling": Spelling(",")}, ["up to 1.200,5", "above 1.200,5"]),
    ],
)
def test_bands_are_spelt_as_their_column_is(cuts, details, names):
    assert Bands.of(0, Attribute("x", "numeric", cuts=cuts, **details)).names[:-1] == names


@pytest.mark.parametrize("learner", ["scorecard", "nb", "tan", "kdb:missing=skip"])
def test_the_tables_add_up_to_the_scores(learner):
    X, y = cases(0, labels="abc")
    model = fit_model(read_table(X.assign(y=y), name="f"), parse_learner(learner))
    codes = np.random.default_rng(0).integers(-1, model.schema.sizes, (300, X.shape[1]), np.int16)
    cells = (
        term.log_values[tuple(bands.places[codes[:, bands.column]] for bands in term.axes)]
        for term in model.terms
    )
    assert sum(cells, model.fitted.log_prior) == pytest.approx(model.fitted.log_scores(codes))


def test_a_label_is_not_mistaken_for_a_gap():
    attribute = Attribute("x", "nominal", ("missing", "unknown"), gap_is_value=True)
    assert Bands.of(0, attribute).names == ["missing", "unknown", "(missing)", "(unknown)"]


@pytest.mark.parametrize("learner", ["nb", "scorecard"])
@pytest.mark.parametrize("step", ["D", "7h"])
def test_a_cut_names_a_time_unless_the_column_has_only_days(learner, step):
    frame = pd.DataFrame({"at": pd.date_range("2024-01-01", periods=60, freq=step)})
    model = train(
        frame.assign(y=np.repeat(["a", "b"], 30)), learner=learner, use_dates=True, keep="at"
    )
    assert (":" in model.tables().band[0]) == (step != "D")


def test_a_reason_reads_on_from_its_number():
    bands = Bands.of(0, Attribute("x", "numeric", cuts=(0, 2, 3), whole=True))
    assert bands.tails(whole=True) == [", up to 0", ", in 1 to 2", "", ", at least 4"]
    assert bands.tails(whole=False)[3] == ", above 3"


def test_with_three_classes_reasons_are_for_the_class_predicted():
    frame = pd.DataFrame({"x": list("pqr") * 30, "y": list("abc") * 25 + list("bca") * 5})
    model = train(frame, learner="nb", positive="c", keep="x")
    ranking = model.rank(frame[:3], reasons="for").to_frame()
    assert sorted(ranking.predicted) == list("abc")
    assert ranking.reason_1.str.endswith(f"({np.log(26 / 6):+.2f})").all()
    assert "log-odds of 'a' against 'b'" in str(model.explain(frame[:1]))
