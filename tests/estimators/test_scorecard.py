"""What the Scorecard estimator shows of its tables. The learner has tests of its own."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from weka_hnb import InputError, Scorecard, load_model, save_model, train
from weka_hnb.io.read import read_table
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.file import write_model

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "plan": RANDOM.choice(["basic", "pro"], 1500),
        "region": RANDOM.choice(["east", "west"], 1500),
        "late": RANDOM.integers(5, size=1500),
        "noise": RANDOM.random(1500).round(2),
    }
)
ODDS = 3 * ((X.plan == "pro") == (X.region == "east")) + X.late - 3.5
Y = np.where(RANDOM.logistic(size=1500) < ODDS, "yes", "no")


@pytest.fixture(scope="module")
def model():
    return Scorecard().fit(X, Y)


def test_a_pair_is_a_term_of_its_own_and_is_shared_by_its_columns(model):
    why = model.explain(X, "yes")
    assert_allclose(why.prior + why.table_terms.sum(axis=1), why.log_scores, atol=1e-12)
    assert_allclose(why.table_evidence.sum(1) + np.diff(why.prior), model.decision_function(X))
    reads = np.array([[c in name.split(" & ") for c in X] for name in why.table_names])
    assert [True, True, False, False] in reads.tolist()
    shared = why.table_evidence @ (reads / reads.sum(axis=1, keepdims=True))
    assert_allclose(why.evidence, shared, atol=1e-12)


def test_the_frame_holds_the_effects_that_score(model):
    cells, why = model.tables(), model.explain(X[:1], "yes")
    own = cells[(cells.column == "plan") & cells.column_2.isna()].set_index("band")
    assert own.effect[X.plan[0]] == pytest.approx(why.table_evidence[0, 0])
    assert own.rows["pro"] == (X.plan == "pro").sum()
    assert own.observed_rate["pro"] == pytest.approx((Y[X.plan == "pro"] == "yes").mean())
    assert_allclose(model.tables("no", library="polars")["effect"], -cells.effect, atol=1e-12)


def test_importances_and_partners_follow_the_rule_that_made_the_rows(model):
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert model.feature_importances_[3] < model.feature_importances_[:3].min()
    partners = model.parent_weights_["plan"]
    assert (next(iter(partners)), len(partners)) == ("region", 3)
    assert sum(partners.values()) == pytest.approx(1)
    assert set(Scorecard(pairs=0).fit(X, Y).parent_weights_["plan"].values()) == {0}


def test_it_plots_its_tables(model):
    assert list(model.plot_tables(columns="plan")) == ["labels", "pairs"]
    assert model.plot_parent_weights().axes[0].images[0].get_array()[0, 1] > 0.9


def test_a_loaded_one_keeps_its_parent_weights_and_its_profile(model, tmp_path):
    save_model(model, tmp_path / "m.model")
    loaded = load_model(tmp_path / "m.model")
    assert type(loaded) is Scorecard
    assert loaded.parent_weights_ == model.parent_weights_
    assert loaded._model.training_profile is not None


def test_columns_go_by_name_or_position():
    numbers = X[["late", "noise"]]
    by_name = Scorecard(cuts={"late": np.array([1, 3])}, monotone={"late": 1}).fit(numbers, Y)
    by_place = Scorecard(cuts={0: (1, 3)}, monotone={0: 1}).fit(numbers.to_numpy(), Y)
    assert by_name.cut_points_["late"].tolist() == by_place.cut_points_["x0"].tolist() == [1, 3]
    with pytest.raises(InputError, match="monotone: 'lat' is no column; did you mean 'late'"):
        Scorecard(monotone={"lat": 1}).fit(X, Y)


def test_a_loaded_direction_refits_alike_though_its_file_declared_the_classes_unsorted(tmp_path):
    table = read_table(X.assign(y=pd.Categorical(Y, ["yes", "no"])), name="rows")
    write_model(fit_model(table, parse_learner('scorecard:monotone={"late":-1}')), tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    assert loaded.monotone == {"late": 1}
    assert_allclose(clone(loaded).fit(X, Y).predict_proba(X), loaded.predict_proba(X), atol=1e-6)


def test_a_loaded_direction_is_that_of_the_second_class_whichever_train_ranked_by(tmp_path):
    train(X.assign(y=Y), positive="no", monotone={"late": "down"}, output=tmp_path / "m")
    assert load_model(tmp_path / "m").monotone == {"late": 1}


def test_one_record_gets_the_very_score_that_it_has_in_a_frame(model):
    new = X[:30].mask(np.random.default_rng(1).random((30, 4)) < 0.2).replace("west", "unseen")
    alone = np.vstack([model.predict_proba(record) for record in new.to_dict("records")])
    assert_array_equal(alone, model.predict_proba(new))
