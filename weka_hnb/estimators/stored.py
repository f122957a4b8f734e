"""Between estimators and the models that files hold."""

from typing import Any

from weka_hnb import estimators
from weka_hnb.errors import InputError
from weka_hnb.estimators.base import Classifier
from weka_hnb.learners.learner import Learner
from weka_hnb.model.model import Model

_BY_LEARNER: dict[str, type[Classifier]] = {
    kind._learner_name: kind for kind in (getattr(estimators, name) for name in estimators.__all__)
}


def native_learner(estimator: Any) -> Learner | None:
    """The learner behind one of our own estimators. A subclass may do more, so it has none."""
    return estimator._learner() if type(estimator) in _BY_LEARNER.values() else None


def model_of(estimator: Any) -> Model:
    if not isinstance(estimator, Classifier):
        raise InputError(
            f"a model file holds one of weka_hnb's own estimators, not a {type(estimator).__name__}"
            "; for a search, save its best_estimator_"
        )
    return estimator._fitted_model()


def estimator_of(model: Model) -> Classifier:
    """A fitted estimator, with the parameters that would fit the model again."""
    estimator = _BY_LEARNER[model.learner.name](
        categorical_features=_categorical_features(model),
        **model.learner.options,
    )
    return estimator._adopt(model)


def _categorical_features(model: Model) -> list[str] | list[int] | None:
    places, names = model.estimator.get("categorical_features"), model.schema.names
    return [names[place] for place in places] if places and model.estimator["by_name"] else places
