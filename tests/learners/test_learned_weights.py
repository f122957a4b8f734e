"""HNB's learned weights, the terms that they are learned on, and averages of tables."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn.metrics import log_loss

from weka_hnb import HNB, InputError, LearnerClassifier, compare
from weka_hnb.extend import Frequencies, FromCounts, Tables, WeightedAverage
from weka_hnb.learners import hnb
from weka_hnb.learners.counts import Counts
from weka_hnb.table.codes import Rows


def rows_with_a_decoy(count, seed):
    """Columns 0 and 1 give the class together. Column 2 nearly repeats 0, and adds nothing."""
    random = np.random.default_rng(seed)
    X = random.integers(0, 3, (count, 4))
    X[:, 2] = np.where(random.random(count) < 0.9, X[:, 0], X[:, 2])
    return X, ((X[:, 0] == X[:, 1]) ^ (random.random(count) < 0.1)).astype(int)


def refitted_without_each(X, y):
    """P(a_i | a_j, c) as (rows, i, j, classes), by plain counting."""
    terms = np.empty((len(X), 4, 4, 2))
    for r, i, j, c in np.ndindex(terms.shape):
        given = (np.arange(len(X)) != r) & (y == c) & ((X[:, j] == X[r, j]) | (i == j))
        terms[r, i, j, c] = ((X[given, i] == X[r, i]).sum() + 1) / (given.sum() + 3)
    return terms


def test_left_out_terms_are_those_of_counting_again():
    X, y = rows_with_a_decoy(40, 0)
    counts = Frequencies(Counts.of(Rows.of(X, y, [3] * 4, 2), pairs=True))
    ours = np.array([counts.left_out(X, y, np.ones(40), i) for i in range(4)])
    assert_allclose(ours.transpose(2, 0, 1, 3), refitted_without_each(X, y))


def test_the_weights_are_the_optimum_that_scipy_finds():
    X, y = rows_with_a_decoy(80, 1)
    papers, learned = (
        HNB(weights=kind, categorical_features=range(4))
        .fit(X, y)
        ._model.fitted.structure.parent_weights
        for kind in ("information", "learned")
    )
    terms, centre = refitted_without_each(X, y), (papers + hnb._EVEN_SHARE / 4) * (1 - np.eye(4))

    def weights_at(logs):
        weights = centre * np.exp(
            logs[:4] * hnb._PARENT_DEVIATION + logs[4:].reshape(4, 4) * hnb._DEVIATION
        )
        return weights / weights.sum(axis=1, keepdims=True)

    def loss(logs):
        scores = np.einsum("ij,rijc->ric", weights_at(logs), terms).prod(axis=1) * (
            np.bincount(y) + 1
        )
        fit = log_loss(y, scores / scores.sum(axis=1, keepdims=True), normalize=False)
        return fit + logs @ logs / 2

    assert_allclose(learned, weights_at(optimize.minimize(loss, np.zeros(20)).x), atol=0.02)
    assert abs(learned - papers).max() > 0.2


def test_learned_weights_predict_better_and_need_the_rows():
    train, test = rows_with_a_decoy(600, 2), rows_with_a_decoy(3000, 3)
    models = [HNB(weights=kind).fit(*train) for kind in ("information", "learned")]
    papers, learned = (log_loss(test[1], model.predict_proba(test[0])) for model in models)
    assert learned < papers - 0.005
    assert [hasattr(model, "partial_fit") for model in models] == [True, False]


def test_an_average_is_the_weighted_sum_of_its_members():
    class Both(FromCounts):
        def tables(self, counts):
            hidden = counts.given_hidden_parent(hnb.parent_weights(counts.information()))
            return WeightedAverage([Tables(counts.prior(), hidden)] * 2, [1, 3])

    class Broken(FromCounts):
        def tables(self, counts):
            return WeightedAverage([Tables(counts.prior(), counts.given_class())], [-1])

    X, y = rows_with_a_decoy(100, 4)
    assert_allclose(
        LearnerClassifier(Both()).fit(X, y).predict_proba(X), HNB().fit(X, y).predict_proba(X)
    )
    with pytest.raises(InputError, match="weights that are negative"):
        LearnerClassifier(Broken()).fit(X, y)


@pytest.mark.parametrize(
    ("ours", "wekas"),
    [
        ("waode", "weka.classifiers.bayes.WAODE"),
        ("aode:smoothing=m-estimate", "weka.classifiers.bayes.AODE -M"),
        ("nbtree", "weka-nbtree"),
    ],
)
def test_each_fold_has_the_log_loss_of_wekas(ours, wekas):
    data = ["monks-1", "monks-2", "sklearn-iris"]
    rows = compare(data, {"ours": ours, "wekas": wekas}, runs=1, folds=4).results
    first, second = ([r["log_loss"] for r in rows if r["learner"] == n] for n in ("ours", "wekas"))
    assert len(first) == 12
    assert_allclose(first, second, atol=1e-9)
