"""Between estimators and the models that files hold."""

import copy
from typing import Any

from weka_hnb import estimators
from weka_hnb.errors import InputError
from weka_hnb.estimators.base import Classifier
from weka_hnb.estimators.classifiers import LearnerClassifier
from weka_hnb.learners.learner import Learner
from weka_hnb.model.model import Model

_BY_LEARNER: dict[str, type[Classifier]] = {
    kind._learner_name: kind
    for kind in (getattr(estimators, name) for name in estimators.__all__)
    if kind is not LearnerClassifier
}


def native_learner(estimator: Any) -> Learner | None:
    """The learner behind one of our own estimators. A subclass may do more, so it has none."""
    is_ours = type(estimator) in (*_BY_LEARNER.values(), LearnerClassifier)
    return estimator._learner() if is_ours else None


def takes_declared_classes(estimator: Any) -> bool:
    """Whether one of ours gives the probabilities, so that they may cover absent classes too."""
    from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
    from sklearn.pipeline import Pipeline

    while isinstance(estimator, Pipeline | GridSearchCV | RandomizedSearchCV):
        estimator = estimator[-1] if isinstance(estimator, Pipeline) else estimator.estimator
    return isinstance(estimator, Classifier)


def model_of(estimator: Any) -> Model:
    if not isinstance(estimator, Classifier):
        raise InputError(
            f"a model file holds one of weka_hnb's own estimators, not a {type(estimator).__name__}"
            "; for a search, save its best_estimator_"
        )
    return estimator._fitted_model()


def estimator_of(model: Model) -> Classifier:
    """A fitted estimator, with the parameters that would fit the model again."""
    spec, categorical = model.learner, _categorical_features(model)
    kind = _BY_LEARNER.get(spec.name)
    if kind is None or not set(spec.options) <= set(kind().get_params()):
        return LearnerClassifier(str(spec), categorical_features=categorical)._adopt(model)
    options = copy.deepcopy(spec.options)
    estimator = kind(categorical_features=categorical, **options)._adopt(model)
    if options.get("monotone") and estimator._class_order[0]:  # sorting has swapped the classes
        estimator.set_params(monotone={name: -sign for name, sign in options["monotone"].items()})
    return estimator


def _categorical_features(model: Model) -> list[str] | list[int] | None:
    places, names = model.estimator.get("categorical_features"), model.schema.names
    return [names[place] for place in places] if places and model.estimator["by_name"] else places
