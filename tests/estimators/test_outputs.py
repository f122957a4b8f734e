"""Scores, explanations and what was learned."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit, softmax
from sklearn.metrics import mutual_info_score

from tests.estimators.cases import ADDITIVE, ESTIMATORS, INCREMENTAL, cases
from weka_hnb import HNB, KDB, SBC, TAN, BoostedNB, InputError, NaiveBayes, Scorecard, TunedHNB


def test_methods_exist_only_where_they_can_work():
    assert [kind for kind in ESTIMATORS if hasattr(kind(), "explain")] == ADDITIVE
    assert [kind for kind in ESTIMATORS if hasattr(kind(), "partial_fit")] == INCREMENTAL


def test_log_odds_order_rows_whose_probabilities_round_to_one():
    width = 2000
    model = NaiveBayes(categorical_features="all").fit([[0] * width, [1] * width], [0, 1])
    X = np.tril(np.ones((3, width), int), width - 3)
    assert_array_equal(model.predict_proba(X)[:, 1], 1)
    odds = np.log(2) * np.array([width - 4, width - 2, width])
    assert_allclose(model.decision_function(X), odds)
    assert_allclose(model.predict_log_proba(X)[:, 0], -odds)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_each_of_several_classes_is_set_against_the_rest(kind):
    X, y = cases(0, labels="abc")
    model = kind(bins=3).fit(X, y)
    assert_allclose(model.decision_function(X), logit(model.predict_proba(X)), atol=1e-8)


@pytest.mark.parametrize("kind", ADDITIVE)
@pytest.mark.parametrize("positive", [None, "c"])
def test_terms_and_prior_add_up_to_the_scores(kind, positive):
    X, y = cases(0, gaps=0.1, labels="abc")
    model = kind(missing="skip").fit(X, y)
    why, shares = model.explain(X[X.columns[::-1]], positive), model.predict_proba(X)
    assert list(why.feature_names) == list(X.columns)
    assert_allclose(why.prior + why.terms.sum(axis=1), why.log_scores, rtol=1e-14)
    assert_allclose(softmax(why.log_scores, axis=1), shares)
    assert_array_equal(why.positive, positive or model.predict(X))
    ours, theirs = (np.searchsorted(model.classes_, side) for side in (why.positive, why.rival))
    best_other = np.where(np.eye(3)[ours], 0, shares).max(axis=1)
    odds = np.log(shares[np.arange(len(X)), ours] / best_other)
    assert_allclose(why.prior[ours] - why.prior[theirs] + why.evidence.sum(1), odds, atol=1e-9)


@pytest.mark.parametrize("kind", [Scorecard, TunedHNB])
@pytest.mark.parametrize("weight", [1e8, 1e15])
def test_vast_counts_of_a_few_rows_give_their_observed_rates(kind, weight):
    X, y = cases(0, rows=400)
    model = kind().fit(X[["plan"]], y, np.full(len(y), weight))
    rates = (y == "stays").groupby(X.plan).transform("mean")
    assert_allclose(model.predict_proba(X)[:, 1], rates, atol=0.01)


def test_an_unknown_positive_class_is_refused():
    X, y = cases(0)
    with pytest.raises(InputError, match="'gone' is not among the classes"):
        HNB().fit(X, y).explain(X, "gone")


def test_parent_weights_are_shares_of_conditional_information():
    X, y = cases(0)
    X = X[["plan", "autopay", "region"]]
    information = {
        other: sum(
            len(part) * mutual_info_score(part.plan, part[other]) for _, part in X.groupby(y)
        )
        for other in ("autopay", "region")
    }
    model = HNB().fit(X, y)
    shares = {name: value / sum(information.values()) for name, value in information.items()}
    assert model.parent_weights_["plan"] == pytest.approx(shares)
    axes = model.plot_parent_weights().axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == list(X.columns)
    assert axes.images[0].get_array()[0, 2] == pytest.approx(shares["region"])


def test_structures_go_by_column_name():
    X, y = cases(0, rows=2000)
    tree = TAN().fit(X, y).tree_
    assert (tree["plan"], tree["fee"]) == (None, "plan")
    parents = KDB(k=1).fit(X, y).parents_
    assert parents["fee"] == ["plan"] or parents["plan"] == ["fee"]
    assert SBC().fit(X.assign(leak=y), y).subset_ == ["leak"]


def test_the_first_round_of_boosting_is_naive_bayes():
    X, y = cases(0)
    model, error = BoostedNB().fit(X, y), 1 - NaiveBayes().fit(X, y).score(X, y)
    assert model.round_errors_[0] == pytest.approx(error)
    assert model.round_votes_[0] == pytest.approx(-logit(error))


@pytest.mark.parametrize("kind", INCREMENTAL)
@pytest.mark.parametrize("missing", ["impute", "skip"])
def test_batches_equal_one_fit_even_when_they_bring_new_labels(kind, missing):
    X, y = cases(0, gaps=0.15)
    X.loc[0, ["age", "fee"]], X.loc[1, ["age", "fee"]] = 0, 100  # the first batch spans the bins
    X.loc[:1, "region"] = None
    weights = np.r_[1, 1, np.random.default_rng(0).integers(4, size=len(y) - 2)]
    weights[10] = 0
    model = kind(bins=10, missing=missing)
    for rows in np.split(np.arange(len(y)), [2, 10, 11, 90]):
        columns = X.columns[:: -1 if rows[0] else 1]
        model.partial_fit(X.loc[rows, columns], y[rows], ["stays", "leaves"], weights[rows])
    whole = kind(bins=10, missing=missing).fit(X, y, weights)
    assert_allclose(model.decision_function(X), whole.decision_function(X), atol=1e-10)


def test_partial_fit_adds_to_fit_and_fit_starts_anew():
    X, y = cases(0)
    twice = HNB(bins=5).fit(X, y).partial_fit(X, y)
    doubled = HNB(bins=5).fit(pd.concat([X, X]), pd.concat([y, y]))
    assert_allclose(twice.decision_function(X), doubled.decision_function(X))
    once = HNB(bins=5).fit(X, y)
    assert_array_equal(twice.fit(X, y).decision_function(X), once.decision_function(X))


def test_the_mean_of_batches_of_huge_numbers_still_fills_a_gap():
    X, y = np.array([[1.0], [1.2], [1.3], [1.7]]) * 1e308, [0, 0, 0, 1]
    model = NaiveBayes(bins=2).fit(X, y).partial_fit(X, y)
    assert_array_equal(model.predict_proba([[np.nan]]), model.predict_proba([[1.3e308]]))


def test_partial_fit_refuses_what_it_cannot_add():
    X, y = cases(0)
    with pytest.raises(InputError, match="classes must be passed"):
        HNB().partial_fit(X, y)
    model = HNB().fit(X, y)
    with pytest.raises(InputError, match="'gone' is not among the classes"):
        model.partial_fit(X[:1], ["gone"])
    with pytest.raises(InputError, match="classes must stay"):
        model.partial_fit(X, y, ["gone", "leaves", "stays"])
    with pytest.raises(InputError, match="parameters have changed"):
        model.set_params(bins=3).partial_fit(X, y)
