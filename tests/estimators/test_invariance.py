"""Changes to a table that must change no score."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.estimators.cases import ESTIMATORS, cases
from weka_hnb import HNB, NaiveBayes, load_model, save_model

SEEDS = st.integers(0, 2**32)
OPTIONS = st.fixed_dictionaries(
    {
        "binning": st.sampled_from(["auto", "equal-width", "mdl", "quantile"]),
        "bins": st.none() | st.integers(2, 12),
        "missing": st.sampled_from(["impute", "skip"]),
    }
)
TABLES = st.builds(
    cases,
    seed=SEEDS,
    rows=st.integers(8, 150),
    gaps=st.sampled_from([0.0, 0.2]),
    labels=st.sampled_from(["ab", "abcd"]),
)


def shuffled(X, seed):
    """The same table, with its rows, columns and declared labels each in another order."""
    random = np.random.default_rng(seed)
    X = X.iloc[random.permutation(len(X)), random.permutation(X.shape[1])]
    orders = {name: random.permutation(X[name].dropna().unique()) for name in ("plan", "region")}
    return X.astype({name: pd.CategoricalDtype(order) for name, order in orders.items()})


@pytest.mark.parametrize("kind", ESTIMATORS)
@settings(max_examples=10)
@given(table=TABLES, options=OPTIONS, seed=SEEDS)
def test_order_in_the_scored_table_and_saving(tmp_path_factory, kind, table, options, seed):
    model, new = kind(**options).fit(*table), cases(seed, rows=40, gaps=0.2)[0]
    scores, other = model.predict_log_proba(new), shuffled(new, seed)
    assert_array_equal(model.predict_log_proba(other), scores[other.index])
    path = tmp_path_factory.getbasetemp() / "invariance.model"
    save_model(model, path)
    assert_array_equal(load_model(path).predict_log_proba(new), scores)


@pytest.mark.parametrize("kind", [HNB, NaiveBayes])
@given(table=TABLES, options=OPTIONS, seed=SEEDS)
def test_order_in_the_training_table(kind, table, options, seed):
    (X, y), new = table, cases(seed, rows=40, gaps=0.2)[0]
    other = shuffled(X, seed)
    reversed_classes = y[other.index].map({"a": 4, "b": 3, "c": 2, "d": 1})
    assert_allclose(
        kind(**options).fit(other, reversed_classes).predict_log_proba(new)[:, ::-1],
        kind(**options).fit(X, y).predict_log_proba(new),
        atol=1e-9,
    )


@pytest.mark.parametrize("kind", ESTIMATORS)
@settings(max_examples=10)
@given(table=TABLES, options=OPTIONS, seed=SEEDS)
def test_a_weight_is_a_count_of_rows(kind, table, options, seed):
    X, y = table
    weights = np.random.default_rng(seed).integers(4, size=len(y))
    weights[~y.duplicated()] = 2  # so that no class vanishes
    repeated = X.index.repeat(weights)
    assert_allclose(
        kind(**options).fit(X, y, weights).predict_log_proba(X),
        kind(**options).fit(X.loc[repeated], y[repeated]).predict_log_proba(X),
        atol=1e-7,
    )
