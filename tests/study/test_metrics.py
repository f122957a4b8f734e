from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from weka_hnb.evaluation.metrics import score


def tied_probabilities(seed, n, k):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 4, (n, k))
    return counts / counts.sum(axis=1, keepdims=True), random


@given(seed=st.integers(0, 10**6), n=st.integers(8, 60), k=st.integers(3, 6))
def test_metrics_equal_scikit_learns(seed, n, k):
    p, random = tied_probabilities(seed, n, k)
    classes = random.permutation(np.arange(n) % k)
    ours = score(p, classes)
    assert ours.auc == pytest.approx(metrics.roc_auc_score(classes, p, multi_class="ovo"))
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(classes, p.argmax(axis=1)))
    assert ours.log_loss == pytest.approx(metrics.log_loss(classes, p))
    assert ours.brier == pytest.approx(metrics.brier_score_loss(classes, p, scale_by_half=False))


@given(seed=st.integers(0, 10**6), n=st.integers(1, 12), k=st.integers(2, 6))
def test_both_aucs_equal_their_definitions_when_classes_are_absent(seed, n, k):
    p, random = tied_probabilities(seed, n, k)
    classes = random.integers(k, size=n)

    def chance(i, j):
        return np.mean(
            [np.sign(a - b) / 2 + 0.5 for a in p[classes == i, i] for b in p[classes == j, i]]
        )

    def as_in_paper(i, j):
        if np.isin(classes, (i, j)).sum() < 2:
            return 0.5
        return chance(i, j) if i in classes and j in classes else 1

    ours = score(p, classes)
    pairs = [chance(i, j) for i in set(classes) for j in set(classes) if i != j]
    assert ours.auc == pytest.approx(np.mean(pairs) if pairs else np.nan, nan_ok=True)
    assert ours.auc_paper == pytest.approx(
        np.mean([as_in_paper(*x) for x in combinations(range(k), 2)])
    )


def test_a_sure_mistake_has_a_finite_log_loss():
    assert score(np.array([[1.0, 0.0]]), np.array([1])).log_loss == pytest.approx(-np.log(1e-15))


def test_calibration_bins_hold_rows_confidence_and_hits():
    p = np.array([[1.0, 0.0], [0.05, 0.95], [0.55, 0.45]])
    calibration = score(p, np.array([0, 0, 0])).calibration
    np.testing.assert_allclose(calibration[:, [5, 9]], [[1, 2], [0.55, 1.95], [1, 1]])
    assert calibration[0].sum() == 3
