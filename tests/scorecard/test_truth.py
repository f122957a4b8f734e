"""On data whose truth is known, the scorecard finds what is there, and nothing else."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight

from weka_hnb import Scorecard, train

SHAPES = (np.positive, np.sin, np.abs, np.sign, np.tanh)


def additive(rows, columns, seed, base=0.0):
    """Training rows, 4,000 test rows, and the true chances of those."""
    random = np.random.default_rng([2718, seed])
    X = random.normal(size=(rows + 4000, columns))
    X = 0.85 * X + 0.5 * (seed % 2) * random.normal(size=(len(X), 1))
    sizes = random.normal(size=8) * 0.7
    odds = sum(size * SHAPES[at % 5](X[:, at]) for at, size in enumerate(sizes))
    chances = expit(odds - odds.mean() + base)
    y = random.random(len(X)) < chances
    return X[:rows], y[:rows], X[rows:], y[rows:], chances[rows:]


def pairs_of(model):
    cells = model.tables().dropna(subset="column_2")
    return {frozenset(each) for each in zip(cells.column, cells.column_2, strict=True)}


def auc(model, X, y):
    return 100 * roc_auc_score(y, model.decision_function(X))


def loss(model, X, y):
    return log_loss(y, model.predict_proba(X))


def riskiest_tenth(model, X, chances):
    predicted = model.predict_proba(X)[:, 1]
    top = predicted >= np.quantile(predicted, 0.9)
    return predicted[top].mean() / chances[top].mean()


def test_an_additive_truth_gets_no_pairs():
    pairs, lost = [], []
    for seed, size in enumerate([(400, 15), (400, 40), (1500, 25), (6000, 15), (3000, 40)] * 2):
        X, y, *test, _ = additive(*size, seed)
        model = Scorecard().fit(X, y)
        pairs.append(len(pairs_of(model)))
        lost.append(auc(Scorecard(pairs=0).fit(X, y), *test) - auc(model, *test))
    assert np.mean(pairs) <= 1
    assert np.mean(lost) < 0.2


@pytest.mark.slow
def test_pairs_cost_nothing_on_200_rows_of_real_tables(uci):
    lost = []
    for path, seed in product((uci.parent / "tables").glob("*.parquet"), range(77, 82)):
        X = pd.read_parquet(path).drop(columns="split").sample(frac=1, random_state=seed)
        y = X.pop("class")
        y = y == y.mode()[0]
        few, rest = (X[:200], y[:200]), (X[200:], y[200:])
        lost.append(auc(Scorecard(pairs=0).fit(*few), *rest) - auc(Scorecard().fit(*few), *rest))
    assert len(lost) == 14 * 5
    assert np.mean(lost) <= 0.05


def test_one_exclusive_or_is_found_among_120_columns():
    random = np.random.default_rng(314)
    X = random.uniform(size=(7000, 120))
    y = (X[:, 17] > 0.5) ^ (X[:, 93] > 0.5) ^ (random.random(7000) < 0.08)
    model = Scorecard().fit(X[:4000], y[:4000])
    assert auc(model, X[4000:], y[4000:]) > 88
    assert pairs_of(model) == {frozenset({"x17", "x93"})}


def test_a_wide_table_is_screened_within_the_fit():
    random = np.random.default_rng(315)
    X = random.normal(size=(1000, 1500))
    y = ((X[:, 700] > 0) ^ (X[:, 900] > 0)) & (X[:, 1400] > -1)
    model = Scorecard(monotone={3: 1}).fit(X[:600], y[:600])
    assert model.n_features_in_ == 1500
    assert np.count_nonzero(model.feature_importances_) <= 50
    assert auc(model, X[600:], y[600:]) > 90


@pytest.mark.parametrize("base", [-2.3, -3.5])
def test_balanced_weights_move_the_base_rate_and_cost_no_auc(base):
    X, y, *test, _ = additive(2000, 12, 21, base)
    balanced = Scorecard().fit(X, y, compute_sample_weight("balanced", y))
    assert auc(Scorecard().fit(X, y), *test) - auc(balanced, *test) < 0.5
    chances = balanced.predict_proba(test[0])[:, 1]
    weights = compute_sample_weight("balanced", test[1])
    assert np.average(chances, weights=weights) == pytest.approx(0.5, abs=0.05)


def test_one_good_case_in_200():
    X, y, new, _, chances = additive(200_000, 8, 22, base=-6)
    kept = y | (np.random.default_rng(1).random(len(y)) < 1 / 200)
    model = Scorecard().fit(X[kept], y[kept], np.where(y[kept], 1, 200))
    assert riskiest_tenth(model, new, chances) == pytest.approx(1, abs=0.3)


def test_a_class_of_one_in_2000():
    random = np.random.default_rng(1618)
    X = random.integers(0, 11, (500_000, 4))
    chances = np.exp(random.normal(0, 0.6, (11, 4))[X, range(4)].sum(axis=1))
    chances /= 2000 * chances.mean()
    model = Scorecard(categorical_features=[0, 1, 2, 3]).fit(X, random.random(len(X)) < chances)
    assert riskiest_tenth(model, X, chances) == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize("copied", ["a third", "the rare class"])
def test_copies_are_no_evidence_and_equal_a_weight(copied):
    X, y, *test, _ = additive(1200, 10, 23, base=-1)
    random = np.random.default_rng(2)
    times = np.where(random.random(len(y)) < 1 / 3, 5, 1)
    test_weights = np.ones(len(test[1]))
    if copied == "the rare class":
        times, test_weights = 1 + y * random.poisson(3, len(y)), 1 + 3 * test[1]
    repeated = Scorecard().fit(X.repeat(times, axis=0), y.repeat(times))
    weighted = Scorecard().fit(X, y, times)
    np.testing.assert_allclose(repeated.predict_proba(X), weighted.predict_proba(X), atol=1e-9)
    plain = Scorecard().fit(X, y, np.where(y, test_weights.max(), 1))
    believed = Scorecard(weights_are="counts").fit(X, y, times)
    losses = [
        log_loss(test[1], each.predict_proba(test[0]), sample_weight=test_weights)
        for each in (plain, repeated, believed)
    ]
    assert losses[1] < losses[0] + 0.015 < losses[2]


def mostly_zeros(rows, kind, seed):
    """Amounts that are often zero, so that many rows are equal though none is a copy."""
    random = np.random.default_rng([1414, seed])
    if kind == "each column by itself":
        is_used = random.random((rows, 5)) < 0.2
    else:
        is_used = (random.random((rows, 25)) < 0.4) & (random.random((rows, 1)) < 0.5)
    X = pd.DataFrame(is_used * random.random(is_used.shape))
    return X, random.random(rows) < expit(3 * (X[0] > 0) + 3 * X[1] - 3)


@pytest.mark.parametrize("kind", ["each column by itself", "dormant accounts"])
def test_rows_of_zeros_are_not_taken_for_copies(kind):
    (X, y), test = mostly_zeros(3000, kind, 0), mostly_zeros(20_000, kind, 1)
    model = train(X.assign(y=y))
    assert not model.warnings
    believed = Scorecard(weights_are="counts").fit(X, y)
    assert 100 * model.estimate["auc"] == pytest.approx(auc(believed, *test), abs=3)
    plain = loss(believed, *test)
    assert loss(Scorecard().fit(X, y), *test) == pytest.approx(plain)
    times = np.where(np.random.default_rng(2).random(len(y)) < 1 / 3, 5, 1)
    assert loss(Scorecard().fit(X, y, times), *test) < plain + 0.005


def test_weights_that_depend_on_a_column_and_the_class_are_kept():
    X, y, *_ = additive(6000, 8, 24)
    weights = np.where(~y & (X[:, 7] > 0), 8, 1)
    kept = np.random.default_rng(3).random(len(y)) < 1 / weights
    chances = Scorecard().fit(X[kept], y[kept], weights[kept]).predict_proba(X)[:, 1]
    assert chances[X[:, 7] > 0].mean() == pytest.approx(y[X[:, 7] > 0].mean(), abs=0.06)


def test_a_direction_against_the_partial_effect_is_no_worse_than_dropping_the_column():
    random = np.random.default_rng(577)
    X = random.normal(size=(8000, 2)) @ np.array([[1, 0.9], [0, 0.44]])
    y = random.random(8000) < expit(X @ [3, -2])
    held = Scorecard(monotone={0: 1, 1: 1}).fit(X[:3000], y[:3000])
    dropped = Scorecard(monotone={0: 1}).fit(X[:3000, :1], y[:3000])
    assert loss(held, X[3000:], y[3000:]) < loss(dropped, X[3000:, :1], y[3000:]) + 0.001


def test_auto_gives_a_direction_only_where_there_is_one():
    random = np.random.default_rng(4)
    rows = pd.DataFrame(random.normal(size=(4000, 4)), columns=["up", "down", "bowl", "noise"])
    rows["y"] = random.random(4000) < expit(rows.up - np.tanh(rows.down) + rows.bowl**2 - 2)
    told = str(train(rows, positive=True, monotone="auto"))
    assert "Directions: up up, down down\n" in told


@pytest.mark.parametrize("correlation", [0, 0.85])
def test_95_percent_means_about_95_percent(correlation):
    covered = []
    for seed in range(15):
        random = np.random.default_rng([5, seed])
        a, noise = random.normal(size=(2, 2000))
        b, job = correlation * a + (1 - correlation**2) ** 0.5 * noise, random.integers(0, 6, 2000)
        rows = pd.DataFrame({"a": a, "b": b, "job": job})
        truth = pd.DataFrame({"a": np.sin(1.5 * a), "b": 0.6 * b, "job": np.cos(job) / 2})
        y = random.random(2000) < expit(truth.sum(axis=1) - 1)
        model = Scorecard(categorical_features=["job"]).fit(rows, y)
        cells = model.tables().query("rows > 0 and column_2.isna()")
        for name, own in cells.groupby("column"):
            bands = job if name == "job" else np.searchsorted(model.cut_points_[name], rows[name])
            true = (truth[name] - truth[name].mean()).groupby(bands).mean().to_numpy()
            covered.append(np.mean(abs(own.effect - true) <= 1.96 * own.standard_error))
    assert 0.91 < np.mean(covered) < 0.99


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["nb", "scorecard"])
def test_the_interval_of_the_estimate_covers_one_half_on_noise(learner):
    covered = []
    for seed in range(200):
        random = np.random.default_rng([6, seed])
        rows = pd.DataFrame(random.normal(size=(300, 5))).assign(y=random.random(300) < 0.4)
        low, high = train(rows, learner=learner).estimate["auc_interval"]
        covered.append(low <= 0.5 <= high)
    assert 0.92 <= np.mean(covered) < 0.995


def test_train_says_what_it_assumed_of_weights_and_copies(caplog):
    X, y, *_ = additive(600, 8, 25)
    rows = pd.DataFrame(X).assign(w=np.where(y, 1, 10), y=y)
    with caplog.at_level("INFO", "weka_hnb"):
        train(rows, weight="w")
        assert "taken to come from sampling" in caplog.text
        train((rows.iloc[:, :3] > 0).assign(y=y).value_counts().reset_index(), weight="count")
        assert "taken as counts of cases" in caplog.text
    rows = rows.drop(columns="w")
    assert not train(rows).warnings
    with caplog.at_level("INFO", "weka_hnb"):
        train(pd.concat([rows, *[rows[:200]] * 4]))
    assert "800 of 1,400 rows are copies" in caplog.text
    assert "the copies add no evidence" in caplog.text
