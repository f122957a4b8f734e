from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from tests.report.experimenter import weka_class
from weka_hnb import InputError
from weka_hnb.core.compiled import Kernel
from weka_hnb.evaluation.metrics import METRICS, Predicted, metric_of


def score(p, classes, own=(), ends=None):
    rows = Predicted(p, classes, ends=ends)
    figures = {metric.name: metric.value(rows) for metric in (*METRICS.values(), *own)}
    return figures | {"calibration": rows.calibration}


def tied_probabilities(seed, n, k):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 4, (n, k))
    return counts / counts.sum(axis=1, keepdims=True), random


@settings(max_examples=20)
@given(seed=st.integers(0, 10**6), n=st.integers(8, 60), k=st.integers(3, 6), weigh=st.booleans())
def test_metrics_equal_scikit_learns(seed, n, k, weigh):
    p, random = tied_probabilities(seed, n, k)
    classes = random.permutation(np.arange(n) % k)
    weights = random.integers(1, 4 if weigh else 2, n)
    rows = Predicted(p, classes, 1e200 * weights if weigh else None)
    p, classes = p.repeat(weights, axis=0), classes.repeat(weights)
    chosen = p.argmax(axis=1)
    expected = {
        "auc": metrics.roc_auc_score(classes, p, multi_class="ovo"),
        "accuracy": metrics.accuracy_score(classes, chosen),
        "log_loss": metrics.log_loss(classes, p),
        "brier": k * metrics.mean_squared_error(np.eye(k)[classes], p),
        "zero_one_loss": metrics.zero_one_loss(classes, chosen),
        "kappa": metrics.cohen_kappa_score(classes, chosen),
        "mcc": metrics.matthews_corrcoef(classes, chosen),
        "f1": metrics.f1_score(classes, chosen, average="macro"),
        "pr_auc": metrics.average_precision_score(np.eye(k)[classes], p),
    }
    assert {name: float(METRICS[name].value(rows)) for name in expected} == pytest.approx(expected)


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
    assert ours["auc"] == pytest.approx(np.mean(pairs) if pairs else np.nan, nan_ok=True)
    assert ours["auc_paper"] == pytest.approx(
        np.mean([as_in_paper(*x) for x in combinations(range(k), 2)])
    )


def test_means_over_classes_leave_out_those_that_a_fold_never_meets():
    p, random = tied_probabilities(1, 30, 4)
    p[:, 3] = 0
    classes = random.integers(2, size=30)
    ours = score(p, classes)
    assert ours["f1"] == pytest.approx(metrics.f1_score(classes, p.argmax(1), average="macro"))
    precision = metrics.average_precision_score(np.eye(2)[classes], p[:, :2])
    assert ours["pr_auc"] == pytest.approx(precision)


def test_rmse_and_kappa_equal_wekas():
    p, random = tied_probabilities(4, 50, 3)
    classes = random.integers(2, size=50)
    text = "@relation r\n@attribute c {a,b,c}\n@data\n" + "\n".join("abc"[c] for c in classes)
    rows = weka_class("weka.core.Instances")(weka_class("java.io.StringReader")(text))
    rows.setClassIndex(0)
    weka = weka_class("weka.classifiers.Evaluation")(rows)
    for at, probabilities in enumerate(p):
        weka.evaluationForSingleInstance(probabilities, rows.instance(at), False)
    ours = score(p, classes)
    assert (ours["rmse"], ours["kappa"]) == pytest.approx(
        (weka.rootMeanSquaredError(), weka.kappa())
    )


def test_a_fold_of_one_class():
    ours = score(np.array([[0.9, 0.1]] * 3), np.zeros(3, int))
    assert ours["accuracy"] == 1
    assert np.isnan([ours[name] for name in ("auc", "pr_auc", "kappa", "mcc", "f1")]).all()


def test_folds_scored_together_have_the_figures_that_they_have_alone():
    p, random = tied_probabilities(2, 60, 3)
    classes, own = random.integers(3, size=60), [metric_of(lambda y, p: p[0, y[0]], 3)]
    parts = (slice(0, 25), slice(25, 26), slice(26, 60))
    together = score(p, classes, own, [25, 26, 60])
    for fold, at in enumerate(parts):
        figures = {name: values[fold] for name, values in together.items()}
        np.testing.assert_equal(figures, score(p[at], classes[at], own))


def test_compiled_and_interpreted_figures_are_equal(monkeypatch):
    p, random = tied_probabilities(3, 200, 5)
    classes, figures = random.integers(4, size=200), []
    for way in (lambda kernel, _: kernel, lambda kernel, _: kernel._function):
        monkeypatch.setattr(Kernel, "for_steps", way)
        figures.append(score(p, classes, ends=[120, 200]))
    np.testing.assert_equal(*figures)


def test_a_sure_mistake_has_a_finite_log_loss():
    assert Predicted(np.array([[1.0, 0.0]]), [1]).log_loss == pytest.approx(-np.log(1e-15))


def test_calibration_bins_hold_rows_confidence_and_hits():
    p = np.array([[1.0, 0.0], [0.05, 0.95], [0.55, 0.45]])
    calibration = score(p, np.array([0, 0, 0]))["calibration"]
    np.testing.assert_allclose(calibration[:, [5, 9]], [[1, 2], [0.55, 1.95], [1, 1]])
    assert calibration[0].sum() == 3


def test_a_users_function_shows_its_direction_or_is_refused():
    def mean_probability(classes, p):
        return p[np.arange(len(p)), classes].mean()

    def sharpness(classes, p):
        return p.max()

    loss, gain = metric_of(metrics.log_loss, 3), metric_of(mean_probability)
    assert (loss.name, loss.lower_is_better) == ("own_log_loss", True)
    assert (gain.name, gain.lower_is_better) == ("mean_probability", False)
    with pytest.raises(InputError, match="must return a number for the class codes"):
        metric_of(metrics.f1_score)
    with pytest.raises(InputError, match="setting the function's attribute lower_is_better"):
        metric_of(sharpness)
    sharpness.lower_is_better = True
    assert metric_of(sharpness).lower_is_better
