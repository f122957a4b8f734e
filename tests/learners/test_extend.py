"""Learners written on the public module."""

import math
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import GridSearchCV

from tests.estimators.cases import cases
from tests.learners.samples import sample
from weka_hnb import InputError, LearnerClassifier, load_model, save_model
from weka_hnb.core.arrays import probabilities
from weka_hnb.extend import Frequencies, FromCounts, FromRows, Tables
from weka_hnb.learners.counts import Counts
from weka_hnb.registry import parse_learner

EXAMPLE = Path(__file__).parents[2] / "docs/examples/weighted_nb.py"
ROWS = sample(1)


def predicted(learner, rows=ROWS, codes=ROWS.codes):
    return probabilities(learner.fit(rows).log_scores(codes))


def returning(make, **options):
    return type("Mine", (FromCounts,), {"tables": lambda _, c: make(c), "__module__": "lab"})(
        **options
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with the example as the module ``lab``."""
    (tmp_path / "lab.py").write_text(EXAMPLE.read_text())
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    sys.modules.pop("lab", None)


def test_counts_and_information_are_those_of_the_rows():
    counts, columns = Frequencies(Counts.of(ROWS, pairs=True)), ROWS.codes.T
    pair = np.zeros((5, 3, 3))
    np.add.at(pair, (columns[2], columns[1], ROWS.classes), 1)
    assert_array_equal(counts.pair(2, 1), pair)
    assert_array_equal(counts.single(2), pair.sum(axis=1))
    assert_allclose(
        counts.given_parent([-1, 2, 0, 0, 0, 0], 2)[1], (pair + 2) / (pair + 2).sum(1)[:, None]
    )
    assert counts.class_information()[2] == pytest.approx(
        mutual_info_score(columns[2], ROWS.classes)
    )
    assert counts.information(given_class=False)[1, 2] == pytest.approx(
        mutual_info_score(*columns[1:3])
    )
    assert not any(
        a.flags.writeable
        for a in (counts.sizes, counts.classes, counts.single(0), counts.pair(0, 1))
    )


def test_cfw_follows_the_papers_formulas():
    columns, classes, m = ROWS.codes.T, ROWS.classes, len(ROWS.sizes)
    relevance = [mutual_info_score(column, classes) for column in columns]
    shared = {
        (i, j): mutual_info_score(columns[i], columns[j])
        for i in range(m)
        for j in range(m)
        if i != j
    }
    mean_shared = sum(shared.values()) / (m * (m - 1))
    scores = np.tile((np.bincount(classes) + 1 / 3) / (len(classes) + 1), (len(classes), 1))
    for i, column in enumerate(columns):
        redundancy = sum(shared[i, j] / mean_shared for j in range(m) if j != i) / (m - 1)
        weight = 1 / (1 + math.exp(redundancy - relevance[i] / np.mean(relevance)))
        for c in range(3):
            seen = np.bincount(column[classes == c], minlength=ROWS.sizes[i])
            scores[:, c] *= ((seen[column] + 1 / ROWS.sizes[i]) / (seen.sum() + 1)) ** weight
    assert_allclose(predicted(parse_learner("cfw")), scores / scores.sum(1)[:, None])


@dataclass(frozen=True)
class TwoParents(FromRows):
    """Counts for itself, in plain numpy."""

    def tables(self, counts, codes, classes, weights):
        parents, tables = parse_learner("kdb").fit(ROWS).structure.parents, []
        families = [[*row[row >= 0], i] for i, row in enumerate(parents)]
        for family in families:
            table = np.ones((*counts.sizes[family], len(counts.classes)))
            np.add.at(table, (*codes.T[family], classes), weights)
            tables.append(table / table.sum(axis=-2, keepdims=True))
        return Tables(counts.prior(), tables, parents=[family[:-1] for family in families])


def test_a_learner_from_rows_may_give_tables_with_several_parents():
    assert_allclose(predicted(TwoParents()), predicted(parse_learner("kdb")))


def test_a_gap_in_a_parent_averages_ones_own_table_over_its_values():
    rows, table = sample(2, sizes=(2, 3)), np.random.default_rng(0).random((2, 3, 3))
    learner = returning(
        lambda c: Tables([1, 1, 1], [np.ones((2, 3)), table], parents=[[], [0]]), missing="skip"
    )
    shares = Frequencies(Counts.of(rows, pairs=False)).given_class()[0]
    expected = (table[:, 1] * shares).sum(axis=0)
    assert_allclose(
        predicted(learner, rows, [[-1, 1], [0, -1]]), [expected / expected.sum(), [1 / 3] * 3]
    )


def test_hidden_parents_take_weights_too():
    chain = np.eye(6, k=-1)
    hidden = returning(lambda c: Tables(c.prior(), c.given_hidden_parent(chain), weights=range(6)))
    plain = returning(lambda c: Tables(c.prior(), c.given_parent(range(-1, 5)), weights=range(6)))
    assert_allclose(predicted(hidden), predicted(plain))


def test_a_learner_in_our_own_folder_is_checked_and_keeps_one_weight_for_all():
    def inside(make):
        members = {"tables": lambda _, c: make(c), "__module__": "weka_hnb.learners.new"}
        return type("New", (FromCounts,), members)()

    halved = inside(lambda c: Tables(c.prior(), c.given_class(), weights=0.5))
    rooted = returning(lambda c: Tables(c.prior(), [np.sqrt(t) for t in c.given_class()]))
    assert_allclose(predicted(halved), predicted(rooted))
    with pytest.raises(InputError, match="returned estimates with the entry nan"):
        inside(lambda c: Tables(c.prior(), c.given_class(np.nan))).fit(ROWS)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (
            lambda c: 1 / 0,
            r"raised ZeroDivisionError: division by zero \(test_extend.py, line \d+\)",
        ),
        (lambda c: sys.exit("two\nlines"), "raised SystemExit: two lines"),
        (lambda c: c.single(0).fill(0), "raised ValueError: .*read-only"),
        (lambda c: c.pair(0, 6), "raised IndexError: there is no attribute 6"),
        (lambda c: c.given_parent([9] * 6), "raised ValueError: parents must"),
        (lambda c: c.given_parents([[-1]] * 6), "raised ValueError: the rows are not kept"),
        (lambda c: c.given_parents([[0]] * 6), "raised ValueError: parents must"),
        (lambda c: None, "returned NoneType; return"),
        (lambda c: Tables([1, 1], c.given_class()), r"returned a prior of the shape \(2,\)"),
        (lambda c: Tables(np.log(c.prior()), c.given_class()), "returned a prior with the entry -"),
        (lambda c: Tables(c.prior(), c.given_class()[1:]), "returned 5 tables for 6 attributes"),
        (
            lambda c: Tables(c.prior(), [t.T for t in c.given_class()]),
            r"returned a table for attribute 0 of the shape \(3, 2\); .* \(2, 3\)",
        ),
        (
            lambda c: Tables(c.prior(), [t * np.inf for t in c.given_class()]),
            "returned .* entry inf",
        ),
        (
            lambda c: Tables(c.prior(), c.given_class(np.nan)),
            "returned estimates with the entry nan",
        ),
        (
            lambda c: Tables(c.prior(), c.given_class(), weights=np.nan),
            "returned weights that are NaN",
        ),
        (
            lambda c: Tables(c.prior(), c.given_class(), weights=[1]),
            "returned weights of the shape",
        ),
        (
            lambda c: Tables(c.prior(), c.given_class()[:], parents=[[0]] * 6),
            "returned unusable parents",
        ),
        (
            lambda c: Tables(c.prior(), c.given_hidden_parent(c.information())),
            "returned .* no mixture",
        ),
        (lambda c: Tables(c.prior(), c.given_hidden_parent([[0]])), "returned .* of the shape"),
    ],
)
def test_a_faulty_learner_gets_one_line(make, complaint):
    with pytest.raises(InputError, match=rf"^lab\.Mine {complaint}[^\n]*$"):
        returning(make).fit(ROWS)


@pytest.mark.parametrize(
    ("source", "name", "complaint"),
    [
        ("", "absent.Mine", "no module 'absent' is installed or in"),
        ("", ".Mine", "write it as module.Class"),
        ("", "lab.WeightedNb", "did you mean 'WeightedNB'"),
        ("", "lab.Tables", "derive it from FromCounts or FromRows"),
        ("import absent", "lab.WeightedNB", r"No module named 'absent' \(lab.py, line \d+\)"),
        ("def", "lab.WeightedNB", r"SyntaxError: .*lab.py, line \d+"),
        ("class A(WeightedNB):\n def __init__(self): pass", "lab.A", "has no __init__"),
        ("class A(FromCounts): pass", "lab.A", "lacks its method tables"),
        ("class A(WeightedNB): p: int = 1", "lab.A:p=2", "put @dataclass"),
        ("@dataclass(frozen=True)\nclass A(WeightedNB): p: set = None", "lab.A", "type set"),
        ("@dataclass(frozen=True)\nclass A(WeightedNB): fit: int = 1", "lab.A", "rename the"),
        ("", "lab.WeightedNB:redundancy=1", "must be True or False"),
    ],
)
def test_a_learner_that_cannot_be_made_gets_one_line(folder, source, name, complaint):
    (folder / "lab.py").write_text(EXAMPLE.read_text() + source)
    path = list(sys.path)
    with pytest.raises(InputError, match=complaint):
        parse_learner(name)
    assert sys.path == path


def test_it_is_an_estimator_that_can_be_tuned_and_fed_in_batches(folder):
    X, y = cases(0, gaps=0.1)
    estimator = LearnerClassifier(parse_learner("lab.WeightedNB:redundancy=False"))
    search = GridSearchCV(estimator, {"learner__bins": [1, 4]}, scoring="roc_auc", cv=2).fit(X, y)
    assert str(search.best_estimator_.learner) == "lab.WeightedNB:bins=4,redundancy=False"
    estimator.set_params(learner__bins=10)
    doubled = estimator.fit(X, y, np.full(len(y), 2)).predict_proba(X)
    assert_allclose(estimator.fit(X, y).partial_fit(X, y).predict_proba(X), doubled)
    assert not hasattr(LearnerClassifier(TwoParents()), "partial_fit")


def test_its_model_opens_and_explains_without_importing_its_module(folder):
    X, y = cases(0, gaps=0.1)
    model = LearnerClassifier("lab.WeightedNB:bins=4").fit(X, y)
    save_model(model, "m.model")
    del sys.modules["lab"]
    loaded = load_model("m.model")
    assert repr(loaded) == "LearnerClassifier(learner='lab.WeightedNB:bins=4')"
    assert_array_equal(loaded.explain(X).terms, model.explain(X).terms)
    assert not hasattr(loaded, "partial_fit")
    assert "lab" not in sys.modules
