"""The forms of X, y and sample_weight that people pass."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import CategoricalNB

from tests.estimators.cases import ESTIMATORS, cases
from weka_hnb import HNB, InputError, NaiveBayes


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64", "float32", "O", "U1"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_coded_arrays_give_scikit_learns_naive_bayes(dtype, order):
    random = np.random.default_rng(0)
    y = random.integers(3, size=30_000)
    codes = (random.integers(3, size=(len(y), 4)) + y[:, None] * [0, 1, 2, 3]) % 7
    peer = CategoricalNB(class_prior=(np.bincount(y) + 1) / (len(y) + 3)).fit(codes, y)
    X = codes.astype(dtype, order=order)
    ours = NaiveBayes(categorical_features="all").fit(X, y)
    assert_allclose(ours.predict_log_proba(X), peer.predict_log_proba(codes), atol=1e-10)


@pytest.mark.parametrize("binning", ["auto", "equal-width", "mdl", "quantile"])
@pytest.mark.parametrize("high", [127, 128, 40_000, 2**40])
def test_integers_are_binned_as_the_same_floats_are(binning, high):
    X = np.random.default_rng(0).integers(-high, high + 1, size=(300, 3))
    X[:2] = [[-high], [high]]
    y = X[:, 0] + X[:, 1] > 0
    as_integers, as_floats = (HNB(binning=binning).fit(each, y) for each in (X, X.astype(float)))
    assert_array_equal(as_integers.decision_function(X), as_floats.decision_function(X * 1.0))


FORMS = {
    "polars": pl.from_pandas,
    "nullable": lambda X: X.convert_dtypes(),
    "arrow": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "categorical": lambda X: X.astype({"plan": "category", "autopay": "category"}),
    "32-bit": lambda X: X.astype({"fee": "float32"}),
    "objects": lambda X: X.astype(object),
    "array": lambda X: X.to_numpy(),
    "None": lambda X: X.to_numpy(na_value=None),
    "masked": lambda X: np.ma.masked_array(np.where(X.isna(), 7, X), X.isna()),
    "lists": lambda X: X.to_numpy().tolist(),
    "dicts": lambda X: X.to_dict("records"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_table_scores_alike(form):
    X, y = cases(0, gaps=0.1)
    weights = np.arange(len(y)) % 3
    model = HNB().fit(X, y, weights)
    expected = model.decision_function(X)
    assert_array_equal(model.decision_function(form(X)), expected)
    assert_array_equal(HNB().fit(form(X), y, weights).decision_function(X), expected)


@pytest.mark.parametrize("kind", ESTIMATORS)
@pytest.mark.parametrize("missing", ["impute", "skip"])
def test_a_dict_scores_as_its_row_of_a_frame(kind, missing):
    X, y = cases(0, gaps=0.2, labels="abc")
    model = kind(missing=missing).fit(X, y)
    records = X[X.columns[::-1]][:10].to_dict("records")
    assert_array_equal(
        np.vstack(list(map(model.predict_proba, records))), model.predict_proba(X[:10])
    )


def test_dicts_go_by_name_even_if_training_had_none():
    model = HNB().fit([[1, 5], [2, 6]], [0, 1])
    assert model.predict([{"x1": 6, "x0": 2}, {"x0": 1, "x1": 5}]).tolist() == [1, 0]
    with pytest.raises(InputError, match="lacks 'x0', 'x1'"):
        model.predict({"a": 1, "b": 5})


SPELLINGS = [[0, 1], [0.0, 1.0], ["0", "1"], ["0.0", "1.0"], [False, True], ["FALSE", "TRUE"]]


@pytest.mark.parametrize("trained", SPELLINGS, ids=str)
def test_equal_values_match_whatever_their_text(trained):
    model = NaiveBayes(categorical_features=[0], missing="skip")
    model.fit(np.array(trained)[:, None], ["no", "yes"])
    for given in SPELLINGS:
        assert_allclose(model.decision_function(np.array(given)[:, None]), np.log([0.5, 2]))


def test_labels_that_differ_in_training_stay_apart():
    X = [["007"], ["7"], ["Yes"], ["yes"]]
    model = NaiveBayes(missing="skip").fit(X, [0, 1, 0, 1])
    assert_allclose(model.decision_function([*X, ["YES"], [7]]), np.log([0.5, 2, 0.5, 2, 1, 2]))


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", "?"], ids=repr)
def test_impute_puts_in_the_mode_and_the_mean(gap):
    X, y = cases(0)
    model = HNB().fit(X, y)
    gaps = X[:5].assign(plan=gap, age=gap)
    filled = X[:5].assign(plan=X.plan.mode()[0], age=X.age.mean())
    assert_array_equal(model.decision_function(gaps), model.decision_function(filled))


def test_a_skipped_gap_scores_as_if_the_column_were_not_there():
    X, y = cases(0)
    without = NaiveBayes().fit(X.drop(columns="plan"), y).decision_function(X)
    assert_allclose(
        NaiveBayes(missing="skip").fit(X, y).decision_function(X.assign(plan=None)), without
    )


@pytest.mark.parametrize("kind", ESTIMATORS)
@pytest.mark.parametrize("missing", ["impute", "skip"])
def test_unseen_labels_and_infinities_are_gaps(kind, missing):
    X, y = cases(0, gaps=0.1)
    model = kind(missing=missing).fit(X, y)
    expected = model.predict_log_proba(X.assign(plan=None, age=np.nan))
    assert np.isfinite(expected).all()
    assert_array_equal(model.predict_log_proba(X.assign(plan="new", age=-np.inf)), expected)
    with_infinities = kind(missing=missing).fit(X.fillna({"age": np.inf}), y)
    assert_array_equal(with_infinities.predict_proba(X), model.predict_proba(X))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("binning", ["auto", "equal-width", "mdl", "quantile"])
def test_empty_constant_and_huge_columns_do_no_harm(binning):
    X, y = cases(0, gaps=0.1)
    odd = X.assign(empty=np.nan, blank=None, constant=3.0, huge=np.sign(X.age - 40) * 1.7e308)
    model = NaiveBayes(binning=binning).fit(odd, y)
    assert not model.explain(odd).evidence[:, -4:-1].any()
    assert np.isfinite(model.decision_function(odd)).all()


def test_dates_are_binned_in_any_type():
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=40)})
    model = NaiveBayes(bins=2).fit(days, np.arange(40) >= 20)
    for form in (days, days.astype(str), pl.from_pandas(days).cast(pl.Date), days.to_numpy()):
        assert_array_equal(model.predict(form), np.arange(40) >= 20)


def test_columns_go_by_name_and_others_are_ignored():
    X, y = cases(0)
    model = HNB().fit(X, y)
    other = X[X.columns[::-1]].rename(columns=str.upper).assign(tags=[[1]] * len(X))
    assert_array_equal(model.decision_function(other), model.decision_function(X))
    with pytest.raises(InputError, match="X: lacks 'age'"):
        model.predict(X.drop(columns="age"))


def test_refitting_on_an_array_forgets_the_names():
    X, y = cases(0)
    model = HNB().fit(X, y)
    assert list(model.feature_names_in_) == list(X.columns)
    assert not hasattr(model.fit(X.to_numpy(), y), "feature_names_in_")
    assert list(model.cut_points_) == ["x1", "x2"]


@pytest.mark.parametrize(
    "chosen", [["age"], [1], (-4,), np.array([False, True, False, False, False]), pd.Index(["age"])]
)
def test_categorical_features_by_name_position_or_mask(chosen):
    X, y = cases(0)
    model = HNB(categorical_features=chosen).fit(X, y)
    assert set(model.categories_["age"]) == {str(int(age)) for age in X.age}
    assert list(model.cut_points_) == ["fee"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"categorical_features": ["agee"]}, "did you mean 'age'"),
        ({"categorical_features": [5]}, "5 is no column"),
        ({"categorical_features": [True]}, "1 booleans, but X has 5"),
        ({"categorical_features": "age"}, "a list of names"),
        ({"binning": "even"}, "equal-width or mdl or quantile"),
        ({"bins": 2.5}, "bins must be a whole number"),
        ({"bins": 10**9}, "bins must be a whole number"),
        ({"missing": "drop"}, "impute or skip"),
        ({"categorical_features": ["fee"], "max_table_mb": 0.05}, "drop 'fee'"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(InputError, match=message):
        HNB(**parameters).fit(*cases(0))


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        (["a", None], None, "rows with no class"),
        (["a", np.nan], None, "rows with no class"),
        (pd.Series([1, None], dtype="Int64"), None, "rows with no class"),
        (["a", 1], None, "Unknown label type"),
        ([0.5, 1], None, "continuous"),
        ([0, 1, 1], None, "X has 2 rows, but y has 3"),
        ([0, 1], [1, -1], "sample_weight holds -1, but a weight must be a number from 0"),
        ([0, 1], [1, np.nan], "sample_weight holds nan"),
        ([0, 1], [1, 1e200], "divide all the weights"),
    ],
)
def test_bad_classes_and_weights_are_refused(y, weights, message):
    with pytest.raises(InputError, match=message):
        HNB().fit([[1], [2]], y, weights)


def test_a_failed_fit_leaves_the_model_as_it_was():
    X, y = cases(0)
    model = HNB().fit(X, y)
    before = model.decision_function(X)
    with pytest.raises(InputError):
        model.set_params(max_table_mb=0).fit(X[["age", "fee"]], y == "stays")
    assert_array_equal(model.decision_function(X), before)
    assert list(model.classes_) == ["leaves", "stays"]
