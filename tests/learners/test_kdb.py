import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.learners.definitions import Frequencies
from tests.learners.samples import sample
from weka_hnb.core.arrays import probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.learners.augmented import KDBLearner
from weka_hnb.learners.naive_bayes import NaiveBayesLearner
from weka_hnb.table.codes import Rows


def ranked(attributes, strength):
    left, order = sorted(attributes), []
    while left:
        most = max(map(strength, left))
        order.append(next(i for i in left if strength(i) > most - 1e-12))
        left.remove(order[-1])
    return order


def plain_kdb(rows, classes, sizes, n_classes, k):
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

    def factor(row, i, c):
        known = [j for j in parents[i] if row[j] >= 0]
        alike = [
            other[i]
            for other, label in labelled
            if label == c and other[i] >= 0 and all(other[j] == row[j] for j in known)
        ]
        return (alike.count(row[i]) + 1) / (len(alike) + sizes[i])

    def predict(row):
        scores = [
            seen.prior(c) * math.prod(factor(row, i, c) for i in order if row[i] >= 0)
            for c in range(n_classes)
        ]
        return [score / sum(scores) for score in scores]

    return [parents[i] for i in range(len(sizes))], predict


@given(
    seed=st.integers(0, 10**6),
    n=st.integers(1, 60),
    sizes=st.lists(st.integers(1, 4), min_size=1, max_size=6),
    n_classes=st.integers(2, 4),
    gaps=st.sampled_from([0, 0.1, 0.6]),
    k=st.integers(0, 4),
)
def test_kdb_equals_its_plain_loops(seed, n, sizes, n_classes, gaps, k):
    train, test = sample(seed, n, sizes, n_classes, gaps), sample(1, 12, sizes, n_classes, gaps)
    fitted = KDBLearner(k=k, missing="skip").fit(train)
    parents, plain = plain_kdb(train.codes.tolist(), train.classes.tolist(), sizes, n_classes, k)
    assert [row[row >= 0].tolist() for row in fitted.structure.parents] == parents
    expected = [plain(row) for row in test.codes.tolist()]
    np.testing.assert_allclose(probabilities(fitted.log_scores(test.codes)), expected, atol=1e-9)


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
