"""Each method against Weka, or against its formula in plain loops."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score

from tests.selection.samples import copied_truths, matrix_of, mixed
from weka_hnb import InputError
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.methods import OURS, Method
from weka_hnb.selection.stability import stability
from weka_hnb.weka.jars import CLASSIC

TABLES = [
    *(mixed(seed, classes=2 + seed) for seed in range(3)),
    *(mixed(seed, gaps=0.3) for seed in range(3)),
    *(mixed(seed, gaps=0.2 * seed, weighted=True) for seed in range(3)),
    mixed(0, rows=12),
]


def ranking(method, table):
    return Method.of(method).ranking(Matrix.of(table))


def subset(method, table):
    found = ranking(method, table)
    return sorted(found.first(found.size))


@pytest.mark.parametrize("method", ["ig", "gr", "su", "cs", "rf"])
def test_merits_are_wekas(method):
    if method == "cs" and CLASSIC.local() is None:
        pytest.skip("needs the jar of Weka 3.6.14")
    # The bundled Weka counts weights only if it is told not to look for them first.
    flags = "" if method == "cs" else " -do-not-check-capabilities"
    for table in TABLES:
        if table.weights is not None and method in ("su", "rf"):
            continue  # these two of Weka's ignore weights; see the test of repeated rows
        expected = ranking(f"weka-{method}{flags}", table).merits
        assert expected.any()
        assert ranking(method, table).merits == pytest.approx(expected, abs=1e-9)


def test_relieff_breaks_ties_as_weka_does_in_a_table_of_many_blocks():
    table = mixed(5, rows=700, gaps=0.1)
    tied = replace(table, columns=(*table.columns[1:12:3], table.columns[2], table.target))
    assert ranking("rf", tied).merits == pytest.approx(ranking("weka-rf", tied).merits, abs=1e-9)


def test_cfs_finds_wekas_subset():
    for table in TABLES:
        if table.weights is None:  # Weka's CFS cuts by the weights, and then ignores them
            assert subset("cfs", table) == subset("weka-cfs", table)


@pytest.mark.parametrize("method", OURS)
def test_a_columns_unit_does_not_matter(method):
    X, y = copied_truths(0, rows=90, width=10)
    usual, tiny = (Method.of(method).ranking(matrix_of(X * unit, y)) for unit in (1, 1e-9))
    huge = Method.of(method).ranking(matrix_of(X * (1.7e308 / np.abs(X).max()), y))
    assert list(usual.first(20)) == list(tiny.first(20)) == list(huge.first(20))
    assert sorted(usual.first(99)) == list(range(20))
    assert usual.merits == pytest.approx(tiny.merits)


def information(*sides):
    """I(A; B) in bits, where each side is a list of columns."""
    a, b = (np.unique(side, axis=1, return_inverse=True)[1].ravel() for side in sides)
    return mutual_info_score(a, b) / np.log(2)


FORMULAS = {
    "mrmr": lambda x, taken, y: (
        information([x], [y]) - np.mean([information([x], [s]) for s in taken])
    ),
    "jmi": lambda x, taken, y: np.mean([information([x, s], [y]) for s in taken]),
    "cmim": lambda x, taken, y: min(
        information([x], [y]), *(information([x, s], [y]) - information([s], [y]) for s in taken)
    ),
}


def discrete(rows=120):
    rng = np.random.default_rng(3)
    y = rng.integers(3, size=rows)
    X = np.where(rng.random((rows, 8)) < np.linspace(0.3, 0.7, 8), y[:, None], 3)
    X = np.where(rng.random(X.shape) < 0.3, rng.integers(4, size=X.shape), X)
    X[:, 0] = np.where(rng.random(rows) < 0.9, X[:, 7], 0)
    return X, y


@pytest.mark.parametrize("method", FORMULAS)
def test_the_search_follows_the_formula(method):
    X, y = discrete()
    order, merits = [], []
    for _ in range(5):
        taken = [X[:, at] for at in order]
        scores = {
            at: FORMULAS[method](x, taken, y) if taken else information([x], [y])
            for at, x in enumerate(X.T)
            if at not in order
        }
        order.append(max(scores, key=scores.get))
        merits.append(scores[order[-1]])
    found = Method.of(method).ranking(matrix_of(np.where(X == 3, np.nan, X), y))
    assert list(found.first(2)) == order[:2]
    assert list(found.first(5)) == order
    assert found.merits[order] == pytest.approx(merits, abs=1e-12)


@pytest.mark.parametrize("method", OURS)
def test_a_weight_of_two_is_two_rows(method):
    X, y = copied_truths(1, rows=80, width=6)
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    weighted = Method.of(method).ranking(matrix_of(X, y, counts.astype(float)))
    repeated = Method.of(method).ranking(matrix_of(X.repeat(counts, axis=0), y.repeat(counts)))
    assert list(weighted.first(8)) == list(repeated.first(8))
    assert weighted.merits == pytest.approx(repeated.merits)


def test_fcbf_keeps_the_predominant_columns():
    X, y = discrete()

    def su(a, b):
        return 2 * information([a], [b]) / sum(entropy(np.bincount(v), base=2) for v in (a, b))

    kept = []
    for at in sorted(range(8), key=lambda at: -su(X[:, at], y)):
        if all(su(X[:, at], X[:, other]) < su(X[:, at], y) for other in kept):
            kept.append(at)
    labelled = replace(matrix_of(X, y), labels=dict.fromkeys(range(8), "abcd"))
    found = Method.of("fcbf").ranking(labelled)
    assert 1 < len(kept) < 8
    assert list(found.first(found.size)) == kept


def test_wekas_evaluators_take_options_and_a_search():
    table, relieff = TABLES[0], "weka.attributeSelection.ReliefFAttributeEval"
    usual = ranking("rf", table).merits
    assert ranking(f"{relieff} -K 10", table).merits == pytest.approx(usual)
    assert ranking(f"{relieff} -K 3", table).merits != pytest.approx(usual)
    search = 'weka-cfs -L -s "weka.attributeSelection.GreedyStepwise -P 1,2"'
    assert {0, 1} < set(subset(search, table))
    with pytest.raises(InputError, match="refuses '-Q 1'"):
        Method.of(f"{relieff} -Q 1")


@pytest.mark.parametrize(
    "method",
    [
        f_classif,
        "sklearn.feature_selection.f_classif",
        SelectKBest(k=10),
        RFE(LogisticRegression(), n_features_to_select=10, step=5),
        SelectFromModel(LogisticRegression(C=0.01), max_features=10, threshold=0),
    ],
)
def test_a_users_own_method(method):
    X, y = copied_truths(0, width=10)
    X[::9, 3] = np.nan
    found = Method.of(method).ranking(matrix_of(X, y))
    assert len(set(found.first(found.size or 10)) & set(range(10))) >= 8
    assert found.merits[found.first(1)] == found.merits.max()


def test_a_threshold_keeps_the_merits_above_it():
    found = ranking("ig", TABLES[0])
    assert set(found.above(0.1)) == set(np.flatnonzero(found.merits > 0.1)) != set()
    assert len(found.above(-1)) == 16
    assert len(found.above(9)) == 0


@pytest.mark.parametrize(
    ("method", "complaint"),
    [
        ("jmii", "did you mean 'jmi'"),
        (3, "a name, a scikit"),
        (lambda X, y: [1], "one merit for"),
        (lambda X: 0, "raised TypeError"),
    ],
)
def test_a_wrong_method_is_refused(method, complaint):
    with pytest.raises(InputError, match=complaint):
        ranking(method, TABLES[0])


def test_stability_follows_its_definition():
    rng = np.random.default_rng(0)
    masks = rng.random((6, 30)) < np.linspace(0, 0.9, 30)
    expected = 1 - masks.var(axis=0, ddof=1).mean() / (masks.mean() * (1 - masks.mean()))
    assert stability([np.flatnonzero(each) for each in masks], 30) == pytest.approx(expected)
    assert stability([["a", "b"], ["b", "a"]], 9) == 1
    assert abs(stability([rng.choice(100, 20, False) for _ in range(50)], 100)) < 0.02
