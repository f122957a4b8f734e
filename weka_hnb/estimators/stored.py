"""Between estimators and what lies behind them: model files, and a study's learners."""

import copy
from os import PathLike
from pathlib import Path
from typing import Any

from weka_hnb import estimators
from weka_hnb.core.errors import InputError
from weka_hnb.estimators.base import Classifier
from weka_hnb.estimators.own_learners import LearnerClassifier
from weka_hnb.estimators.scorecard import Scorecard
from weka_hnb.io.outputs import MODEL, check_output
from weka_hnb.learners.learner import Learner
from weka_hnb.scoring.file import read_model, write_model
from weka_hnb.scoring.model import TrainedModel, named_class

_BY_LEARNER: dict[str, type[Classifier]] = {
    kind._learner_name: kind
    for kind in (getattr(estimators, name) for name in estimators.__all__)
    if kind is not LearnerClassifier
}


def save_model(estimator: Any, path: str | PathLike[str], *, force: bool = False) -> None:
    """Write a fitted estimator of this package to a file that ``rank`` and ``explain`` can use.

    The file holds arrays and JSON, with no pickle. If saving fails, an older file stays whole.
    Only an earlier model is replaced, unless ``force`` is given.
    """
    check_output(path, MODEL, force=force)
    if not isinstance(estimator, Classifier):
        raise InputError(
            f"a model file holds one of weka_hnb's own estimators, not a {type(estimator).__name__}"
            "; for a search, save its best_estimator_"
        )
    write_model(estimator._fitted_model(), Path(path))


def load_model(path: str | PathLike[str]) -> Any:
    """The fitted estimator in a file that ``save_model`` or the ``train`` command wrote.

    That of a user's learner comes as a LearnerClassifier. Nothing that the file names is imported.
    Raises InputError for a damaged or foreign file, or one from a newer version of the format.
    """
    model = read_model(Path(path))
    spec, categorical = model.learner, _categorical_features(model)
    kind = _BY_LEARNER.get(spec.name)
    options = copy.deepcopy(spec.options)
    positive = options.pop("positive", None)  # a Scorecard's is always classes_[1]
    if kind is None or not set(options) <= set(kind().get_params()):
        return LearnerClassifier(str(spec), categorical_features=categorical)._adopt(model)
    if kind is Scorecard:
        options["missing"] = model.schema.missing
    estimator = kind(categorical_features=categorical, **options)._adopt(model)
    name, labels = model.schema.class_name, model.schema.class_labels
    meant = 1 if positive is None else named_class(positive, name, labels)
    is_swapped = len(labels) == 2 and estimator._class_order[1] != meant
    if is_swapped and "base_odds" in options:
        estimator.set_params(base_odds=1 / options["base_odds"])
    if is_swapped and isinstance(options.get("monotone"), dict):
        estimator.set_params(monotone={name: -sign for name, sign in options["monotone"].items()})
    return estimator


def _categorical_features(model: TrainedModel) -> list[str] | list[int] | None:
    places = model.estimator.get("categorical_features")
    names = model.estimator.get("features", model.schema.names)
    return [names[place] for place in places] if places and model.estimator["by_name"] else places


def native_learner(estimator: Any) -> Learner | None:
    """The learner behind one of our own estimators. A subclass may do more, so it has none."""
    is_ours = type(estimator) in (*_BY_LEARNER.values(), LearnerClassifier)
    return estimator._learner() if is_ours else None
