"""A2DE and WANBIA, against plain formulas and peers."""

import math
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from tests.learners import definitions
from tests.learners.samples import sample
from weka_hnb.core.arrays import probabilities
from weka_hnb.registry import parse_learner
from weka_hnb.table.codes import Rows


def predicted(learner, train, codes):
    return probabilities(parse_learner(learner).fit(train).log_scores(codes))


def plain_a2de(train, row, smoothing):
    sizes, k = train.sizes, train.n_classes

    def count(c, *attributes):
        return sum(
            label == c and all(other[i] == row[i] for i in attributes)
            for other, label in zip(train.codes.tolist(), train.classes, strict=True)
        )

    def estimate(n, total, outcomes):
        added = 1 if smoothing == "laplace" else 1 / outcomes
        return (n + added) / (total + added * outcomes)

    def member(c, i, j):
        joint = estimate(count(c, i, j), len(train), k * sizes[i] * sizes[j])
        others = set(range(len(row))) - {i, j}
        return joint * math.prod(
            estimate(count(c, i, j, x), count(c, i, j), sizes[x]) for x in others
        )

    pairs = combinations(range(len(row)), 2)
    seen = [pair for pair in pairs if any(count(c, *pair) for c in range(k))]
    scores = np.array([sum(member(c, *pair) for pair in seen) for c in range(k)])
    return scores / scores.sum()


@pytest.mark.parametrize("smoothing", ["laplace", "m-estimate"])
def test_a2de_equals_a_plain_loop(smoothing):
    train, test = sample(1, n=40), sample(2, n=10)
    expected = [plain_a2de(train, row, smoothing) for row in test.codes.tolist()]
    assert_allclose(predicted(f"a2de:smoothing={smoothing}", train, test.codes), expected)


def test_a2de_is_naive_bayes_where_no_pair_of_values_was_seen():
    rows, classes = [[0, 0, 0], [1, 1, 1], [2, 2, 2], [0, 0, 0]], [0, 1, 1, 0]
    found = predicted("a2de:smoothing=laplace", Rows.of(rows, classes, [3] * 3, 2), [[0, 1, 2]])
    assert_allclose(found, [definitions.nb(rows, classes, [3] * 3, 2)([0, 1, 2])])


def test_a2de_equals_that_of_scikit_bayes():
    skbn = pytest.importorskip("skbn")
    rows = sample(3, n=150, sizes=(2, 3, 5, 4, 3))
    peer = skbn.AnDE(n_dependence=2, categorical_features=list(range(5)))
    expected = peer.fit(rows.codes[:120], rows.classes[:120]).predict_proba(rows.codes)
    assert_allclose(
        predicted("a2de:smoothing=laplace", rows.take(np.arange(120)), rows.codes), expected
    )


def test_wanbia_has_the_exponents_that_scipy_finds_for_the_plain_formula():
    rows = sample(4, n=200, sizes=(2, 3, 5, 4), gaps=0.1)
    logs = np.zeros((4, 200, 3))
    for i, column in enumerate(rows.codes.T):
        for c in range(3):
            seen = np.bincount(column[(rows.classes == c) & (column >= 0)], minlength=rows.sizes[i])
            estimates = (seen + 1 / rows.sizes[i]) / (seen.sum() + 1)
            logs[i, :, c] = np.where(column >= 0, np.log(estimates)[column], 0)

    def posterior(exponents):
        scores = (np.bincount(rows.classes) + 1 / 3) * np.exp(np.tensordot(exponents, logs, 1))
        return scores / scores.sum(axis=1, keepdims=True)

    def loss(exponents):
        return -np.log(posterior(exponents)[np.arange(200), rows.classes]).sum()

    best = minimize(loss, np.full(4, 0.5), method="SLSQP", bounds=[(0, 1)] * 4, tol=1e-12).x
    assert best.min() < 0.95
    assert_allclose(predicted("wanbia:missing=skip", rows, rows.codes), posterior(best), atol=1e-3)


def test_wanbia_is_not_misled_by_copies_of_an_attribute():
    rows = sample(5, n=2000, sizes=(3,))
    copied = Rows.of(np.tile(rows.codes, 6), rows.classes, [3] * 6, 3)
    once = predicted("nb", rows, rows.codes)
    assert_allclose(predicted("wanbia", copied, copied.codes), once, atol=0.01)
