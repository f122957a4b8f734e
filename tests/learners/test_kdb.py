import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.learners.definitions import Frequencies
from tests.learners.samples import sample
from weka_hnb.core.arrays import probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.learners.kdb import KDBLearner
from weka_hnb.learners.naive_bayes import NaiveBayesLearner
from weka_hnb.learners.skdb import SKDBLearner
from weka_hnb.table.codes import Rows


def ranked(attributes, strength):
    left, order = sorted(attributes), []
    while left:
        most = max(map(strength, left))
        order.append(next(i for i in left if strength(i) > most - 1e-12))
        left.remove(order[-1])
    return order


def network(rows, classes, sizes, n_classes, k):
    seen, labelled = (
        Frequencies(rows, classes, sizes, n_classes),
        [*zip(rows, classes, strict=True)],
    )

    def relevance(i):
        known = [(row[i], c) for row, c in labelled if row[i] >= 0]
        values, labels, t = Counter(a for a, _ in known), Counter(c for _, c in known), len(known)
        return sum(
            n / t * math.log(n * t / (values[a] * labels[c]))
            for (a, c), n in Counter(known).items()
        )

    order = ranked(range(len(sizes)), relevance)
    parents = {
        i: ranked(order[:place], lambda j, i=i: seen.information(i, j))[:k]
        for place, i in enumerate(order)
    }

    return order, parents


def plain_kdb(labelled, sizes, n_classes, parents, smoothing):
    """On the attributes that ``parents`` has."""

    def estimate(count, total, outcomes):
        added = 1 if smoothing == "laplace" else 1 / outcomes
        return (count + added) / (total + added * outcomes)

    def factor(row, i, c):
        known = [j for j in parents[i] if row[j] >= 0]
        alike = [
            other[i]
            for other, label in labelled
            if label == c and other[i] >= 0 and all(other[j] == row[j] for j in known)
        ]
        return estimate(alike.count(row[i]), len(alike), sizes[i])

    def predict(row):
        scores = [
            estimate(sum(label == c for _, label in labelled), len(labelled), n_classes)
            * math.prod(factor(row, i, c) for i in parents if row[i] >= 0)
            for c in range(n_classes)
        ]
        return [score / sum(scores) for score in scores]

    return predict


@given(
    seed=st.integers(0, 10**6),
    n=st.integers(1, 60),
    sizes=st.lists(st.integers(1, 4), min_size=1, max_size=6),
    n_classes=st.integers(2, 4),
    gaps=st.sampled_from([0, 0.1, 0.6]),
    k=st.integers(0, 4),
    smoothing=st.sampled_from(["laplace", "m-estimate"]),
)
def test_kdb_equals_its_plain_loops(seed, n, sizes, n_classes, gaps, k, smoothing):
    train, test = sample(seed, n, sizes, n_classes, gaps), sample(1, 12, sizes, n_classes, gaps)
    fitted = KDBLearner(k=k, missing="skip", smoothing=smoothing).fit(train)
    rows, classes = train.codes.tolist(), train.classes.tolist()
    _, parents = network(rows, classes, sizes, n_classes, k)
    plain = plain_kdb([*zip(rows, classes, strict=True)], sizes, n_classes, parents, smoothing)
    if k and len(sizes) > 1:
        found = [row[row >= 0].tolist() for row in fitted.structure.parents]
        assert found == [parents[i] for i in range(len(sizes))]
    expected = [plain(row) for row in test.codes.tolist()]
    np.testing.assert_allclose(probabilities(fitted.log_scores(test.codes)), expected, atol=1e-9)


@pytest.mark.parametrize("smoothing", ["laplace", "m-estimate"])
@pytest.mark.parametrize(("seed", "gaps"), [(0, 0), (1, 0), (2, 0), (3, 0.2), (4, 0.2)])
def test_skdb_chooses_as_really_leaving_each_row_out_does(seed, gaps, smoothing):
    sizes = (2, 3, 2, 2, 3)
    train = sample(seed, 50, sizes, 2, gaps)
    rows, classes = train.codes.tolist(), train.classes.tolist()
    labelled, (order, parents) = (
        [*zip(rows, classes, strict=True)],
        network(rows, classes, sizes, 2, 2),
    )

    def model(labelled, n, k):
        return plain_kdb(labelled, sizes, 2, {i: parents[i][:k] for i in order[:n]}, smoothing)

    def error(choice):
        return sum(
            (1 - model(labelled[:r] + labelled[r + 1 :], *choice)(row)[c]) ** 2
            for r, (row, c) in enumerate(labelled)
        )

    best = model(labelled, *min(product(range(1, 6), range(3)), key=error))
    fitted = SKDBLearner(k=2, missing="skip", smoothing=smoothing).fit(train)
    found = probabilities(fitted.log_scores(train.codes))
    np.testing.assert_allclose(found, list(map(best, rows)), atol=1e-9)


def test_skdb_finds_an_exclusive_or_and_leaves_out_most_noise():
    random = np.random.default_rng(0)
    codes = (random.random((2000, 8)) < 0.3).astype(int)
    classes = codes[:, 3] ^ codes[:, 5] ^ (random.random(2000) < 0.1)
    fitted = SKDBLearner().fit(Rows.of(codes, classes, [2] * 8, 2))
    used = set(np.flatnonzero(fitted.terms(codes).any(axis=(0, 2))))
    assert used >= {3, 5}
    assert len(used) <= 4
    assert (fitted.log_scores(codes).argmax(axis=1) == codes[:, 3] ^ codes[:, 5]).all()


def test_without_parents_it_is_naive_bayes():
    rows = sample(1)
    np.testing.assert_allclose(
        KDBLearner(k=0).fit(rows).log_scores(rows.codes),
        NaiveBayesLearner().fit(rows).log_scores(rows.codes),
    )


@pytest.mark.parametrize(("k", "learned"), [(1, False), (2, True)])
def test_the_parity_of_three_needs_two_parents(k, learned):
    codes = np.tile(np.indices((2, 2, 2)).reshape(3, -1).T, (5, 1))
    rows = Rows.of(codes, codes.sum(axis=1) % 2, [2, 2, 2], 2)
    predicted = KDBLearner(k=k).fit(rows).log_scores(codes).argmax(axis=1)
    assert (predicted == rows.classes).all() == learned


def test_tables_too_large_even_to_count_are_refused():
    with pytest.raises(InputError, match="at k=29, past the limit of 1024; lower k"):
        KDBLearner(k=29).fit(sample(1, sizes=[10] * 30))
