import doctest
import pickle

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.estimators.cases import ESTIMATORS, cases
from weka_hnb import HNB, LearnerClassifier, Scorecard, extend
from weka_hnb.registry import LEARNERS

NAMED = [Scorecard, *ESTIMATORS]
UNNAMED = ["waode", "a2de", "wanbia", "cfw", "skdb"]  # these go through LearnerClassifier


@parametrize_with_checks([*(kind() for kind in NAMED), *map(LearnerClassifier, ["nb", *UNNAMED])])
def test_scikit_learn_checks(estimator, check):
    if getattr(check, "func", check).__name__ == "check_sample_weight_equivalence_on_sparse_data":
        pytest.skip("scikit-learn 1.6 runs this even where the tags refuse sparse input")
    check(estimator)


def test_every_learner_has_an_estimator_with_its_options_and_defaults():
    assert {kind._learner_name for kind in NAMED} == LEARNERS.keys() - UNNAMED
    for kind in NAMED:
        options = LEARNERS[kind._learner_name]().options()  # selection is Selector's job
        options.pop("positive", None)  # which scikit-learn fixes at classes_[1]
        assert kind().get_params() == options | {"categorical_features": None}


@pytest.mark.parametrize("kind", NAMED)
def test_docstrings_cover_every_parameter(kind):
    assert all(
        f"\n{name} : " in kind.__doc__.replace("\n    ", "\n") for name in kind().get_params()
    )


@pytest.mark.parametrize("documented", [*NAMED, LearnerClassifier, extend])
def test_docstring_examples_run(documented):
    test = doctest.DocTestParser().get_doctest(documented.__doc__, vars(extend), "", None, 0)
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted
    assert not outcome.failed


def test_a_grid_search_over_a_pipeline_finds_that_bins_matter():
    X, y = cases(0, gaps=0.1)
    only_age = make_column_transformer(("passthrough", ["age"])).set_output(transform="pandas")
    grid = {"hnb__bins": np.array([1, 4])}
    search = GridSearchCV(make_pipeline(only_age, HNB()), grid, scoring="roc_auc").fit(X, y)
    one_bin, four_bins = search.cv_results_["mean_test_score"]
    assert one_bin == 0.5
    assert four_bins > 0.65


def test_calibration_and_pickle_work_on_a_mixed_frame():
    X, y = cases(1, gaps=0.1)
    calibrated = CalibratedClassifierCV(HNB(bins=4), cv=3)
    assert cross_val_score(calibrated, X, y, scoring="roc_auc", cv=3).mean() > 0.8
    restored = pickle.loads(pickle.dumps(calibrated.fit(X, y)))
    assert np.array_equal(restored.predict_proba(X), calibrated.predict_proba(X))
