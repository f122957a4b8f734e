"""The scorecard's fit: its bins, its pairs, its constraints and what must not change it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from weka_hnb.core import threads
from weka_hnb.core.arrays import probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.learners.training import fit_model
from weka_hnb.scorecard import ScorecardLearner
from weka_hnb.scorecard.axes import NO_AXIS, Axis
from weka_hnb.scorecard.fitting import Fit
from weka_hnb.scoring.file import write_model
from weka_hnb.table.codes import Rows
from weka_hnb.table.table import Column, Table


def column(name, values):
    values = np.asarray(values)
    if values.dtype.kind in "if":
        return Column(name, "numeric", values.astype(float))
    labels, codes = np.unique(values.astype(str), return_inverse=True)
    return Column(name, "nominal", codes, tuple(labels.tolist()))


def table(y=None, weights=None, **columns):
    target = [] if y is None else [column("y", np.asarray(y).astype(str))]
    return Table("t", (*(column(*each) for each in columns.items()), *target), weights=weights)


def predict(model, rows):
    return probabilities(model.fitted.log_scores(model.schema.encode(rows)))


def loans(rows, seed=0, classes=2):
    random = np.random.default_rng(seed)
    age, debt = random.integers(18, 80, rows), random.lognormal(size=rows).round(2)
    job = random.choice(list("abcdef"), rows)
    risk = np.sin(age / 8) + (job < "c") * np.log(debt + 0.1) * 2 + random.logistic(size=rows)
    debt[random.random(rows) < expit(risk - 3)] = np.nan
    y = np.searchsorted(np.linspace(-3, 3, classes + 1)[1:-1], risk)
    return table(y, age=age, debt=debt, job=job, noise=random.normal(size=rows))


def cuts_of(values, **options):
    rows = table(np.arange(len(values)) % 2, x=values)
    return np.array(ScorecardLearner(**options).schema(rows).attributes[0].cuts)


@pytest.mark.parametrize("classes", [2, 3])
def test_at_fixed_prior_scales_the_fit_is_penalised_logistic_regression(classes):
    random = np.random.default_rng(1)
    codes = random.integers(0, 4, (400, 2))
    y = np.arange(400) % classes
    codes[:, 0] = np.where(random.random(400) < 0.4, y, codes[:, 0])
    shapes = random.normal(size=(4, 2))
    first = Axis(0, np.arange(4), None, np.ones(4))
    second = Axis(1, np.arange(4), shapes, np.ones(2))
    tables = [((first, NO_AXIS), 0.0, 0.7), ((first, second), 0.0, 0.7)]
    rows = Rows.of(codes[:396], y[:396], [4, 4], classes)  # equal classes, so no offset
    fit = Fit(rows, tables)
    for _ in range(10):
        fit.finish()
    one_hot = np.eye(4)[rows.codes[:, 0]]
    crossed = (one_hot[:, :, None] * shapes[rows.codes[:, 1], None]).reshape(len(rows), -1)
    features = np.hstack((one_hot, crossed))
    peer = LogisticRegression(C=0.7, fit_intercept=False, tol=1e-10, max_iter=1000)
    expected = peer.fit(features, rows.classes).decision_function(features)
    scores = fit.design.scores(fit.design.cells_of(fit.coefficients), slice(0, len(rows)))
    assert_allclose(scores.reshape(expected.shape), expected, atol=0.01)


def test_cuts_are_whole_for_whole_numbers_and_short_for_others():
    random = np.random.default_rng(0)
    whole, decimal = cuts_of(random.integers(0, 10**6, 3000)), cuts_of(random.normal(size=3000))
    assert len(whole) > 50
    assert_array_equal(whole % 100, 0)
    assert max(len(repr(abs(cut))) for cut in decimal.tolist()) <= len("0.123")


@pytest.mark.parametrize("code", [0, -999, 999])
def test_a_common_value_has_a_bin_to_itself(code):
    values = np.random.default_rng(0).normal(size=2000)
    values[:200] = code
    bins = np.searchsorted(cuts_of(values), values)
    assert not np.isin(bins[200:], bins[0]).any()


def test_given_cuts_are_kept_even_where_a_bin_is_empty():
    rows = loans(400)
    model = fit_model(rows, ScorecardLearner(cuts={"age": [65, 25, 200]}))
    assert model.schema.attributes[0].cuts == (25, 65, 200)
    old = table(age=[70, 300], debt=[1.0, 1.0], job=["a", "a"], noise=[0.0, 0.0])
    assert np.ptp(predict(model, old)[:, 0]) < 0.3


def test_late_once_is_not_merged_with_never_late():
    rows = table(["no"] * 80 + ["yes"] * 20, late=[0] * 80 + [1] * 19 + [15])
    risk = predict(fit_model(rows, ScorecardLearner()), table(late=[0, 1, 15]))[:, 1]
    assert risk[0] < 0.05 < 0.9 < risk[1:].min()


def test_a_gap_is_evidence():
    random = np.random.default_rng(0)
    gap = np.arange(3000) < 600
    y = random.random(3000) < np.where(gap, 0.66, 0.2)
    model = fit_model(
        table(y, x=np.where(gap, np.nan, random.normal(size=3000))), ScorecardLearner()
    )
    assert_allclose(predict(model, table(x=[np.nan, 0]))[:, 1], [0.66, 0.2], atol=0.05)


def test_what_training_never_saw_has_no_effect_and_far_numbers_score_as_the_ends():
    model = fit_model(loans(1500), ScorecardLearner())
    new = table(age=[np.nan, -5, 18, 79, 1e9], debt=[1.0] * 5, job=["new"] * 5, noise=[0.0] * 5)
    terms = model.fitted.terms(model.schema.encode(new))
    assert not terms[0, 0].any()
    assert not terms[:, 2].any()
    assert_array_equal(terms[[1, 4]], terms[[2, 3]])


def test_a_label_of_one_row_is_shrunk():
    random = np.random.default_rng(0)
    labels = np.append(random.choice(["a", "b", "c"], 1000), "rare")
    y = np.append(random.random(1000) < np.where(labels[:-1] == "a", 0.3, 0.1), True)
    assert predict(fit_model(table(y, x=labels), ScorecardLearner()), table(x=["rare"]))[0, 1] < 0.4


@pytest.mark.parametrize(("pairs", "auc"), [(0, 0.5), (1, 1), (None, 1)])
def test_a_pair_is_found_though_neither_column_says_anything_alone(pairs, auc):
    a, b, c = np.random.default_rng(0).normal(size=(3, 3000))
    rows = table(a * b > 0, a=a, b=b, c=c)
    model = fit_model(rows.take(slice(2000)), ScorecardLearner(pairs=pairs))
    risk = predict(model, rows.take(slice(2000, None)))[:, 1]
    assert roc_auc_score((a * b > 0)[2000:], risk) == pytest.approx(auc, abs=0.05)
    assert pairs is None or len(model.fitted.pairs) == pairs


@pytest.mark.parametrize("classes", [2, 4])
def test_tables_are_centred_and_a_pair_says_nothing_about_one_column(classes):
    rows = loans(2000, classes=classes)
    model = fit_model(rows, ScorecardLearner())
    codes = model.schema.encode(rows)
    assert_allclose(model.fitted.form.terms(codes).mean(axis=1), 0, atol=1e-9)
    assert model.fitted.pairs
    for pair in model.fitted.pairs:
        terms = pair.at(codes)
        for bands in pair.axes:
            groups = bands.groups[codes[:, bands.column]]
            for group in np.unique(groups):
                assert_allclose(terms[groups == group].mean(axis=0), 0, atol=1e-9)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("flipped", [False, True])
def test_monotone_holds_for_the_whole_score(direction, flipped):
    rows = loans(2000)
    if flipped:
        target = replace(rows.target, values=1 - rows.target.values)
        rows = replace(rows, columns=(*rows.attributes, target))
    model = fit_model(rows, ScorecardLearner(monotone={"debt": direction, "age": direction}))
    age, debt, job = np.meshgrid(
        np.arange(10, 90), np.linspace(0, 9, 60), list("ae"), indexing="ij"
    )
    grid = table(age=age.ravel(), debt=debt.ravel(), job=job.ravel(), noise=0.0 * age.ravel())
    risk = predict(model, grid)[:, 1].reshape(age.shape) * direction
    assert min(np.diff(risk, axis=0).min(), np.diff(risk, axis=1).min()) >= -1e-12
    assert np.ptp(risk) > 0.1


@pytest.mark.parametrize("classes", [2, 3])
def test_the_order_of_rows_columns_labels_and_classes_changes_nothing(classes):
    rows = loans(600, classes=classes)

    def backwards(each):
        if not each.has_labels:
            return each
        return replace(each, values=len(each.labels) - 1 - each.values, labels=each.labels[::-1])

    columns = (*rows.attributes[::-1], rows.target)
    other = replace(rows, columns=tuple(map(backwards, columns))).take(slice(None, None, -1))
    assert_allclose(
        predict(fit_model(other, ScorecardLearner()), rows)[:, ::-1],
        predict(fit_model(rows, ScorecardLearner()), rows),
        atol=1e-12,
    )


def test_survey_weights_do_not_pass_for_more_rows():
    rows, new = loans(1000), loans(3000, seed=1)
    weights = np.random.default_rng(0).uniform(500, 3000, 1000)
    plain, weighted = (
        log_loss(new.target.values, predict(fit_model(each, ScorecardLearner()), new))
        for each in (rows, replace(rows, weights=weights))
    )
    assert weighted < plain + 0.03


def test_weights_that_count_rows_are_believed():
    x = np.repeat(np.arange(100), 2)
    rates = np.random.default_rng(0).uniform(0.1, 0.9, 100)
    weights = np.column_stack((1 - rates, rates)).ravel() * 5000
    model = fit_model(table([False, True] * 100, weights, x=x), ScorecardLearner())
    assert_allclose(predict(model, table(x=np.arange(100)))[:, 1], rates, atol=0.01)


@pytest.mark.parametrize("classes", [2, 5])
def test_noise_leaves_about_the_prior(classes):
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.normal(size=3000) for i in range(12)}
    rows = table(
        np.arange(3000) % classes, **columns, job=random.integers(0, 200, 3000).astype(str)
    )
    model, new = fit_model(rows.take(slice(600)), ScorecardLearner()), rows.take(slice(600, None))
    assert log_loss(new.target.values, predict(model, new)) < np.log(classes) + 0.02


def test_threads_change_no_bit():
    rows = loans(20_000)
    rows = replace(rows, columns=(*rows.attributes[:3], rows.target))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "_THREADED_STEPS", 1)
        scores = []
        for count in (1, 3):
            with threads.at_most(count):
                scores.append(predict(fit_model(rows, ScorecardLearner()), rows))
    assert_array_equal(*scores)


@pytest.mark.parametrize(
    "values",
    [
        [np.nan] * 40,
        [5.0] * 40,
        [-1e308, 1e308] * 20,
        np.tile([-1.7e308, 1.7e308], 20) * np.linspace(0.5, 1, 40),
        np.tile([-1e-310, 1e-310], 20) * np.linspace(0.5, 1, 40),
    ],
)
def test_extreme_columns_give_finite_scores(values):
    rows = table([0, 1] * 20, x=values)
    risk = predict(fit_model(rows, ScorecardLearner()), rows)[:, 1]
    assert roc_auc_score(rows.target.values, risk) == (1 if np.ptp(np.sign(values)) > 0 else 0.5)


def test_a_class_with_no_rows_is_possible_but_unlikely():
    rows = loans(300)
    target = replace(rows.target, labels=("0", "1", "never"))
    chances = predict(
        fit_model(replace(rows, columns=(*rows.attributes, target)), ScorecardLearner()), rows
    )
    assert 0 < chances[:, 2].min() <= chances[:, 2].max() < 0.01


def test_four_thousand_labels_make_a_small_file(tmp_path):
    rows = loans(12_000)
    titles = column("title", (np.arange(12_000) % 4000).astype(str))
    write_model(
        fit_model(replace(rows, columns=(titles, *rows.columns)), ScorecardLearner()),
        tmp_path / "m",
    )
    assert (tmp_path / "m").stat().st_size < 1_000_000


@pytest.mark.parametrize(
    ("options", "classes", "complaint"),
    [
        ({"monotone": {"agee": 1}}, 2, "did you mean 'age'"),
        ({"monotone": {"job": 1}}, 3, "needs two classes"),
        ({"monotone": {"age": 1}}, 3, "needs two classes"),
        ({"monotone": {"age": 2}}, 2, "monotone must be"),
        ({"cuts": {"job": [1]}}, 2, "'job' holds labels"),
        ({"cuts": {"age": [np.inf]}}, 2, "cuts"),
        ({"pairs": -1}, 2, "at least 0"),
    ],
)
def test_bad_options_are_named(options, classes, complaint):
    with pytest.raises(InputError, match=complaint):
        fit_model(loans(60, classes=classes), ScorecardLearner(**options))
