"""A study's array of codes, as our estimators and other libraries see it."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tests.learners.samples import sample
from weka_hnb import HNB
from weka_hnb.core.arrays import probabilities
from weka_hnb.estimators.declared import DeclaredArray
from weka_hnb.estimators.stored import takes_declared_classes
from weka_hnb.registry import parse_learner
from weka_hnb.table.codes import Rows
from weka_hnb.table.table import Column, Table

SEEN = sample(0, sizes=(14, 3, 5))
PRESENT = np.array([0, 2, 3])
# One value of each attribute, and the second class, are declared but never met.
ROWS = Rows.of(SEEN.codes, PRESENT[SEEN.classes], SEEN.sizes + 1, 4)
TABLE = Table(
    "rows",
    tuple(
        Column(f"a{i}", "nominal", values, tuple(map(str, range(size))))
        for i, (values, size) in enumerate(
            zip([*ROWS.codes.T, ROWS.classes], [*ROWS.sizes, 4], strict=True)
        )
    ),
)
X = DeclaredArray.of(ROWS.codes.astype(np.int64), TABLE, PRESENT)


@pytest.mark.parametrize(
    "estimator",
    [HNB(), make_pipeline(HNB()), GridSearchCV(HNB(), {"bins": [2]}, scoring="neg_log_loss")],
)
@pytest.mark.filterwarnings("error")
def test_it_gives_the_learner_its_declared_labels_and_classes(estimator):
    expected = probabilities(parse_learner("hnb").fit(ROWS).log_scores(ROWS.codes))
    assert takes_declared_classes(estimator)
    estimator.fit(pickle.loads(pickle.dumps(X)), SEEN.classes)
    assert_allclose(estimator.predict_proba(X), expected[:, [0, 2, 3, 1]], rtol=1e-12)


def test_batches_keep_to_the_declared_classes():
    whole = HNB().fit(X, SEEN.classes, np.full(len(X), 2))
    twice = HNB().fit(X, SEEN.classes).partial_fit(X, SEEN.classes)
    assert_allclose(twice.predict_proba(X), whole.predict_proba(X))


def test_categorical_features_overrule_a_declared_number():
    values = SEEN.codes[:, :1].astype(float)
    table = Table("rows", (Column("a", "numeric", values[:, 0]), TABLE.target))
    declared, model = DeclaredArray.of(values, table), HNB(categorical_features=[0])
    expected = model.fit(values, SEEN.classes).predict_proba(values)
    assert_allclose(model.fit(declared, SEEN.classes).predict_proba(declared), expected)


def test_other_wrappers_get_no_absent_classes():
    assert not takes_declared_classes(VotingClassifier([("hnb", HNB())]))


def test_only_taking_rows_keeps_the_header():
    assert all(rows.header is not None for rows in (X[:5], X[[1, 2], ...], X[X[:, 0] > 0, :]))
    for changed in (X[:, ::-1], X + 1, X.T, X[0], X.copy(), np.hstack((X, X))):
        assert getattr(changed, "header", None) is None
    assert type(X.max()) is np.int64
