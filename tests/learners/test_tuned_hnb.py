import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics import log_loss, roc_auc_score
from threadpoolctl import threadpool_limits

from tests.learners.samples import sample
from weka_hnb.core import threads
from weka_hnb.core.arrays import probabilities
from weka_hnb.learners import tuned_hnb
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.descent import minimise
from weka_hnb.learners.estimates import mutual_information
from weka_hnb.learners.hnb import HNBLearner, parent_weights
from weka_hnb.learners.tuned_hnb import Objective, Penalty, TunedHNBLearner
from weka_hnb.learners.tuned_views import View, draw_sample, looks_ordered, neighbours
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.table.codes import Rows, layout_of

SIZES = (2, 6, 5, 1, 4)
ORDERED = np.array([False, True, False, False, True])
each_view = pytest.mark.parametrize(("width", "class_strength"), [(0, None), (1.2, 2.0)])


def view_of(rows, width, class_strength):
    counts = Counts.of(rows, pairs=True)
    return View(counts, neighbours(counts.layout, ORDERED, width), 3.0, class_strength)


def predict(fitted, rows):
    return probabilities(fitted.log_scores(rows.codes))


def binned_numbers(seed, n, offset=0.0):
    """Six binned normal numbers, and the true probability of class 1, which rests on three."""
    random = np.random.default_rng(seed)
    codes = np.clip(random.normal(5, 1.7, (n, 6)), 0, 9).astype(int)
    truth = 1 / (1 + np.exp(-offset - 0.5 * (codes[:, :3] - 4.5).sum(axis=1)))
    return Rows.of(codes, random.random(n) < truth, [10] * 6, 2), truth


@each_view
def test_estimates_equal_their_plain_loops(width, class_strength):
    rows = sample(1, 50, SIZES, gaps=0.15)
    labelled = [*zip(rows.codes.tolist(), rows.classes.tolist(), strict=True)]

    def near(i, a, b):
        if width and ORDERED[i] and abs(a - b) <= 3:
            return math.exp(-(((a - b) / width) ** 2) / 2)
        return float(a == b)

    def share(i, a, seen):
        return near(i, a, seen) / sum(near(i, other, seen) for other in range(SIZES[i]))

    def alone(i, a, c):
        known = [(share(i, a, row[i]), label) for row, label in labelled if row[i] >= 0]
        of_class = [part for part, label in known if label == c]
        if class_strength is None:
            return (sum(of_class) + 1) / (len(of_class) + SIZES[i])
        overall = (sum(part for part, _ in known) + 1) / (len(known) + SIZES[i])
        return (sum(of_class) + 2 * overall) / (len(of_class) + 2)

    def given(i, a, j, b, c):
        known = [row for row, label in labelled if label == c and min(row[i], row[j]) >= 0]
        joint = sum(share(i, a, row[i]) * near(j, b, row[j]) for row in known)
        return (joint + 3 * alone(i, a, c)) / (sum(near(j, b, row[j]) for row in known) + 3)

    table = view_of(rows, width, class_strength).into_weighted(np.ones((5, 5)))
    for i, j in [(1, 4), (4, 1), (0, 1), (1, 2), (2, 3)]:
        found = layout_of(rows.sizes).pair(table, i, j)
        expected = [given(i, a, j, b, c) for a, b, c in np.ndindex(found.shape)]
        np.testing.assert_allclose(found.ravel(), expected, rtol=1e-12)


@each_view
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_held_out_terms_equal_real_refits(width, class_strength, gaps):
    drawn = draw_sample(sample(2, 30, SIZES, gaps=gaps, weights=np.linspace(0.2, 3, 30)), 30)
    rows = drawn.rows
    weights = parent_weights(mutual_information(Counts.of(rows, pairs=True)))
    held_out = view_of(rows, width, class_strength).held_out(drawn, weights)
    for r in range(len(rows)):
        left = rows.weights.copy()
        left[r] = max(left[r] - 1, 0)
        refit = view_of(replace(rows, weights=left), width, class_strength)
        tables = refit.into_weighted(weights), refit.alone()
        # With no weights, a mixture falls back on P(a_i | c).
        for found, parents in zip(held_out, (0 * weights, weights), strict=True):
            terms = Mixtures(rows.sizes, parents, *tables, np.ones(5)).terms(rows.codes[r : r + 1])
            np.testing.assert_allclose(np.log(found[:, r]), terms[:, 0], atol=1e-12)


@pytest.fixture
def objective():
    rows = sample(3, 40, SIZES, gaps=0.2, weights=np.linspace(0.2, 3, 40))
    terms = np.random.default_rng(3).normal(size=(2, 2, 5, 3, 40)).astype(np.float32)
    near = neighbours(layout_of(rows.sizes), ORDERED, 2.0)
    return Objective(terms, rows, np.log([0.5, 0.3, 0.2]), near, Penalty())


def test_the_gradient_equals_central_differences(objective):
    point = np.random.default_rng(4).normal(size=objective.size)
    differences = [
        (objective(point + step)[0] - objective(point - step)[0]) / 2e-5
        for step in 1e-5 * np.eye(objective.size)
    ]
    np.testing.assert_allclose(objective(point)[1], differences, atol=1e-7)


def test_the_descent_ends_where_scipy_does(objective):
    theirs = minimize(objective, np.zeros(objective.size), jac=True, method="CG", tol=1e-8)
    np.testing.assert_allclose(minimise(objective, objective.size, 1e-15, 200), theirs.x, atol=1e-5)


def test_the_model_scores_rows_as_the_objective_did(monkeypatch):
    """With no row left out, the loss that was minimised is the model's own."""
    losses = []

    def at_random(loss, size, *_):
        point = np.random.default_rng(5).normal(size=size)
        losses.append(loss(point)[0] - (loss._penalties * point**2).sum() / 2)
        return point

    monkeypatch.setattr(tuned_hnb, "minimise", at_random)
    monkeypatch.setattr(TunedHNBLearner, "recipe", tuned_hnb.Recipe(leaves_out=False))
    rows, _ = binned_numbers(5, 200)
    rows.codes[::3, 1] = -1
    fitted = TunedHNBLearner(missing="skip").fit(rows)
    assert losses == [pytest.approx(200 * log_loss(rows.classes, predict(fitted, rows)), rel=1e-6)]


def test_neither_row_order_nor_threads_change_a_bit():
    rows = sample(6, 300, [10] * 12, k=100)  # enough coefficients for BLAS to use its threads
    shuffled = rows.take(np.random.default_rng(6).permutation(300))
    scores = []
    for count, ordering in ((1, rows), (3, shuffled)):
        with threads.at_most(count), threadpool_limits(count):
            scores.append(TunedHNBLearner().fit(ordering).log_scores(rows.codes))
    np.testing.assert_array_equal(*scores)


def test_shuffled_classes_leave_the_prior():
    aucs, excesses = [], []
    for seed in range(5):
        rows = sample(seed, 1500, [2, 3, 5, 10] * 4, k=2)
        rows = replace(rows, classes=np.random.default_rng(seed).permutation(rows.classes))
        train, test = rows.take(np.arange(500)), rows.take(np.arange(500, 1500))
        predicted = predict(TunedHNBLearner().fit(train), test)[:, 1]
        prior = np.full(1000, train.classes.mean())
        aucs.append(roc_auc_score(test.classes, predicted))
        excesses.append(log_loss(test.classes, predicted) - log_loss(test.classes, prior))
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.025)
    assert np.mean(excesses) == pytest.approx(0, abs=0.025)


def test_it_comes_far_closer_to_the_true_probabilities_than_hnb():
    (train, _), (test, truth) = binned_numbers(7, 400), binned_numbers(8, 2000)
    tuned, paper = (
        np.abs(predict(learner.fit(train), test)[:, 1] - truth).mean()
        for learner in (TunedHNBLearner(), HNBLearner())
    )
    assert tuned < 0.6 * paper


def test_copies_of_a_column_share_its_exponent():
    rows, _ = binned_numbers(9, 2000)
    copied = Rows.of(rows.codes[:, [0, 0, 0, 0, 1, 2]], rows.classes, rows.sizes, 2)
    naive = TunedHNBLearner().fit(copied).structure.exponents[:, 0]
    assert naive[:4].max() < 0.6 * naive[4:].min()


def test_bins_look_ordered_and_shuffled_labels_seldom_do():
    rows, _ = binned_numbers(10, 300)
    assert TunedHNBLearner().fit(rows).structure.ordered.tolist() == list(range(6))
    random = np.random.default_rng(10)
    codes = np.column_stack([random.permutation(10)[rows.codes[:, 0]] for _ in range(1000)])
    counts = Counts.of(Rows.of(codes, rows.classes, [10] * 1000, 2), pairs=False)
    assert looks_ordered(counts).mean() == pytest.approx(0.05, abs=0.025)


def test_the_order_of_up_to_three_labels_never_matters():
    rows = sample(11, sizes=[3] * 6)
    relabelled = Rows.of(np.array([1, 2, 0])[rows.codes], rows.classes, rows.sizes, 3)
    np.testing.assert_allclose(
        *(predict(TunedHNBLearner().fit(each), each) for each in (rows, relabelled)), atol=1e-8
    )


def test_a_sample_keeps_rare_classes_whole():
    classes = np.repeat([0, 1, 2], [9000, 980, 20])
    drawn = draw_sample(Rows.of(np.arange(10_000)[:, None], classes, [10_000], 4), 420)
    assert np.bincount(drawn.rows.classes, drawn.rows.weights).tolist() == [200, 200, 20]
    np.testing.assert_allclose(drawn.rates, [200 / 9000, 200 / 980, 1, 1])


def test_probabilities_fitted_on_a_sample_keep_the_true_base_rate(monkeypatch):
    monkeypatch.setattr(tuned_hnb, "_MOST_CELLS", 2000 * 6 * 2)
    rows, truth = binned_numbers(12, 40_000, offset=-4.5)
    predicted = predict(TunedHNBLearner().fit(rows), rows)[:, 1]
    assert predicted.mean() == pytest.approx(truth.mean(), rel=0.1)
    assert np.abs(predicted - truth).mean() < 0.01


@pytest.mark.parametrize(("n", "k", "weight"), [(1, 2, 1), (9, 1, 1), (9, 2, 0), (9, 2, 1e-30)])
def test_next_to_no_data_still_gives_probabilities(n, k, weight):
    rows = sample(13, n, k=k, weights=np.full(n, weight))
    assert np.isfinite(predict(TunedHNBLearner().fit(rows), sample(14, k=k))).all()
