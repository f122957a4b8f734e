"""What the default bins find, in one fit and batch by batch."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from weka_hnb import HNB, InputError, LearnerClassifier, NaiveBayes


def drawn(log_odds, seed=0):
    return np.random.default_rng(seed).logistic(size=len(log_odds)) < log_odds


def skewed(rows, seed=1):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.lognormal(8, 1.5, rows), random.normal(size=rows)])
    return X, drawn(1.2 * (np.log(X[:, 0]) - 8), seed + 100)


def test_a_skewed_column_gives_nearly_all_that_it_holds():
    new, truth = skewed(5000, seed=2)
    found = roc_auc_score(truth, HNB().fit(*skewed(3000)).decision_function(new))
    assert found > roc_auc_score(truth, new[:, 0]) - 0.02


def test_a_rare_class_in_a_narrow_range_of_a_long_table_gets_its_own_bin():
    x = np.random.default_rng(0).random(200_000)
    cuts = NaiveBayes().fit(x[:, None], abs(x - 0.5) < 0.0005).cut_points_["x0"]
    assert cuts[abs(cuts - 0.5) < 0.01] == pytest.approx([0.4995, 0.5005], abs=1e-4)


def test_noise_is_cut_at_its_quintiles_and_few_values_get_a_bin_each():
    random = np.random.default_rng(0)
    X = np.column_stack([random.permutation(500), random.choice([0, 1, 70], 500), np.ones(500)])
    cuts = HNB().fit(X, np.random.default_rng(1).integers(2, size=500)).cut_points_
    assert [each.tolist() for each in cuts.values()] == [
        [99.5, 199.5, 299.5, 399.5],
        [0.5, 35.5],
        [],
    ]


def test_a_number_of_bins_alone_means_equal_widths():
    X, y = np.array([[0.0], [1], [2], [100]]), [0, 0, 1, 1]
    assert HNB(bins=4).fit(X, y).cut_points_["x0"].tolist() == [25, 50, 75]
    assert len(HNB(binning="equal-width").fit(X, y).cut_points_["x0"]) == 9
    with pytest.raises(InputError, match="mdl finds its own number of bins; drop bins"):
        LearnerClassifier("hnb:binning=mdl,bins=4").fit(X, y)


def test_the_codes_of_an_ordinal_encoder_are_not_binned_again():
    random = np.random.default_rng(0)
    shop = random.integers(40, size=1500)
    X, y = np.char.add("s", shop.astype(str))[:, None], drawn(random.normal(size=40)[shop])
    encoded = make_pipeline(OrdinalEncoder(), NaiveBayes()).fit(X, y)
    assert encoded.predict_proba(X) == pytest.approx(NaiveBayes().fit(X, y).predict_proba(X))


def in_batches(model, X, y):
    for rows in np.array_split(np.arange(len(y)), 10):
        model = pickle.loads(pickle.dumps(model.partial_fit(X[rows], y[rows], [False, True])))
    return model


@pytest.mark.parametrize(
    "batches",
    [
        (["x", None, "x"], ["y", "x", None]),
        (["x", "x", "x"], [None, "x", None]),
        ([None, None, None], ["x", "x", None]),
        ([1.0, 1.0, 1.0], [np.nan, 1.0, np.nan]),
    ],
)
def test_batches_agree_with_fit_on_what_is_ticked_or_blank(batches):
    model, y = HNB(), [0, 1, 0, 1, 0, 1]
    X = pd.DataFrame({"a": list("pqqppq"), "mark": batches[0] + batches[1], "b": list("rrssrs")})
    model.partial_fit(X[:3], y[:3], [0, 1]).partial_fit(X[3:], y[3:])
    assert model.predict_proba(X) == pytest.approx(HNB().fit(X, y).predict_proba(X))


def test_shuffled_batches_keep_what_one_fit_finds():
    (X, y), (new, truth) = skewed(3000), skewed(5000, seed=2)
    batched, whole = (
        roc_auc_score(truth, model.decision_function(new))
        for model in (in_batches(HNB(), X, y), HNB().fit(X, y))
    )
    assert batched > whole - 0.02


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (lambda X, y: X[:, 0], "'x0' outside its range"),
        (lambda X, y: -X[:, 1], "'x1' outside its range"),
        (lambda X, y: y, "a class that it lacked"),
    ],
)
def test_sorted_batches_are_refused_and_change_nothing(key, cause):
    X, y = skewed(3000)
    order = np.argsort(key(X, y), kind="stable")
    with pytest.raises(InputError, match=f"{cause}; shuffle the rows"):
        in_batches(HNB(), X[order], y[order])
    model = HNB().partial_fit(X[order[:300]], y[order[:300]], [False, True])
    before = model.predict_proba(X)
    with pytest.raises(InputError):
        model.partial_fit(X[order[300:]], y[order[300:]])
    assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize(
    "model", [HNB(weights="learned"), LearnerClassifier("hnb:weights=learned")]
)
def test_a_learner_that_needs_its_rows_offers_no_partial_fit(model):
    assert not hasattr(model, "partial_fit")
