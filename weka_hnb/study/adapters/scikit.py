"""Any scikit-learn classifier in a study, the user's own included."""

import importlib
import inspect
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.estimators.base import Classifier
from weka_hnb.estimators.features import CodesOf
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.study.adapters import libraries
from weka_hnb.study.adapters.method import Method, Setting, Trial, numbers, sizes
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.table.table import Table


@dataclass(frozen=True)
class Scikit(Method):
    shipped: Shipped
    texts: str  # its parameters that are text, some of which may look like cloudpickle's tags
    takes_frame: bool
    has_binning: bool
    needs_only_codes: bool  # no part of it is told anything more of the table

    @classmethod
    def of(cls, estimator: Any, name: str, takes_frame: bool = False) -> "Scikit":
        try:
            if not (callable(getattr(estimator, "fit", None)) and hasattr(estimator, "predict")):
                raise TypeError("it lacks fit or predict")
            if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
                raise TypeError("it is a regressor")
            estimator = clone(estimator, safe=False)
            # scikit-learn's own estimators can check their values without any data.
            if hasattr(estimator, "_parameter_constraints") and _is_sklearn(estimator):
                estimator._validate_params()
        except Exception as error:
            raise InputError(f"learner {name!r} cannot run as a classifier: {error}") from error
        shipped = Shipped.of(estimator, f"learner {name!r}")
        if takes_frame:
            libraries.require_pandas(name)
        parameters = _parameters(estimator)
        needs_more = (
            takes_frame
            or _fit_argument(estimator, "classes")
            or any(module.startswith("weka_hnb") for module in shipped.modules)
            or any(key.endswith(("__min_categories", "refit")) for key in parameters)
        )
        texts = [value for value in parameters.values() if isinstance(value, str)]
        return cls(shipped, repr(texts), takes_frame, _sets_binning(estimator), not needs_more)

    @property
    def fingerprint(self) -> str:
        parts = (self.shipped.content_hash, self.texts, self.shipped.source_hash)
        return f"{parts!r} on frames" if self.takes_frame else repr(parts)

    @property
    def sets_binning(self) -> bool:
        return self.has_binning

    @property
    def origin(self) -> str | None:
        return self.shipped.origin

    @property
    def is_users(self) -> bool:
        return self.shipped.is_users

    def portable(self) -> Method:
        return replace(self, shipped=self.shipped.portable())

    def guess_seconds(self, cells: int) -> float:
        return 2e-2 + cells * 3e-6

    def warm_up(self) -> None:
        importlib.import_module("pandas" if self.takes_frame else "sklearn.model_selection")
        self.shipped.open()

    def trial(self, train: Table, test: Table, setting: Setting) -> Trial:
        return _Trial(self.shipped.open(), train, test, setting, self.takes_frame)

    def notes(self, trial: "_Trial") -> dict[str, Any]:
        notes = {"chosen": _chosen(trial.estimator), "absent_classes": trial.absent_classes}
        return {key: note for key, note in notes.items() if note}


class _Trial:
    def __init__(
        self, estimator: Any, train: Table, test: Table, setting: Setting, takes_frame: bool
    ) -> None:
        self.estimator, self._target = estimator, test.target
        self.absent_classes: list[str] = []
        self._arguments: dict[str, Any] = {}
        declared, classes = np.arange(len(test.target.labels)), train.target.values.astype(np.int64)
        # Most classifiers want classes with no numbers skipped.
        self._present, self._classes = np.unique(classes, return_inverse=True)
        if key := _fit_argument(estimator, "classes"):
            self._present, self._classes, self._arguments[key] = declared, classes, declared.copy()
        is_weighted = train.weights is not None and (train.weights != 1).any()
        if is_weighted and (key := _fit_argument(estimator, "sample_weight")):
            self._arguments[key] = train.weights

        receivers = list(_receivers(estimator))
        if takes_frame:
            self._rows, self._test_rows = libraries.frames(receivers, train, test)
        else:
            self._rows, self._test_rows = self._arrays(receivers, train, test)
        for receiver in receivers:
            if isinstance(receiver, Classifier) and _bins(receiver) == BayesLearner.bins:
                receiver.set_params(bins=setting.bins)
        seed = setting.seed % 2**32
        for key, value in _parameters(estimator).items():
            if value is None and key.rpartition("__")[2] == "random_state":
                estimator.set_params(**{key: seed})
        for part in (estimator, *_parameters(estimator).values()):
            libraries.quieten(part)
        np.random.seed(seed)
        random.seed(seed)

    def _arrays(self, receivers: list[Any], train: Table, test: Table) -> list[Any]:
        arrays: list[Any] = [numbers(train), numbers(test)]
        if sizes(train).all() and not any(np.isnan(array).any() for array in arrays):
            arrays = [array.astype(np.int64) for array in arrays]
            for receiver in receivers:  # or it trips on a value that its training rows lack
                if _parameters(receiver).get("min_categories", 0) is None:
                    receiver.set_params(min_categories=sizes(train))
        header = train.take(np.arange(0)).attributes
        for part in (self.estimator, *_parameters(self.estimator).values()):
            if isinstance(part, Classifier):
                codes = CodesOf(header, part not in receivers, part.categorical_features)
                part.set_params(categorical_features=codes)
        return arrays

    def fit(self) -> None:
        self.estimator.fit(self._rows, self._classes, **self._arguments)

    def predict(self) -> Floats:
        estimator, rows = self.estimator, self._test_rows
        classes = np.asarray(getattr(estimator, "classes_", range(len(self._present))), np.int64)
        if hasattr(estimator, "predict_proba"):
            predicted = np.asarray(estimator.predict_proba(rows))
        elif hasattr(estimator, "decision_function"):
            scores = np.asarray(estimator.decision_function(rows))
            predicted = probabilities(np.outer(scores, [0, 1]) if scores.ndim == 1 else scores)
        else:
            predicted = np.asarray(estimator.predict(rows))[:, None] == classes
        if predicted.shape != (len(rows), len(classes)):
            raise ValueError(f"it gave scores of shape {predicted.shape}, not a row's per class")
        everyone = np.zeros((len(rows), len(self._target.labels)))
        everyone[:, self._present[classes]] = predicted
        absent = np.setdiff1d(self._target.values, self._present[classes])
        self.absent_classes = [self._target.labels[code] for code in absent]
        return everyone


def _is_sklearn(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("sklearn.")


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _steps(estimator: Any) -> list[tuple[str, Any]]:
    """Those of a pipeline that do something."""
    steps = estimator.steps if isinstance(estimator, Pipeline) else []
    return [(name, step) for name, step in steps if step not in (None, "passthrough")]


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "estimator")


def _receivers(estimator: Any) -> Iterator[Any]:
    """The estimator, and those inside it that get its columns as they are."""
    yield estimator
    inner = [step for _, step in _steps(estimator)[:1]]
    if _is_sklearn(estimator) and not hasattr(estimator, "max_features"):
        inner += [member for _, member in getattr(estimator, "estimators", ())]
        inner += [estimator.estimator] if getattr(estimator, "estimator", None) is not None else []
    for each in inner:
        yield from _receivers(each)


def _fit_argument(estimator: Any, name: str) -> str | None:
    """The keyword by which ``fit`` hands this on to the classifier, if that takes it."""
    if _is_search(estimator):
        return _fit_argument(estimator.estimator, name)
    if steps := _steps(estimator):
        inner = _fit_argument(steps[-1][1], name)
        return inner and f"{steps[-1][0]}__{inner}"
    if not has_fit_parameter(estimator, name):
        return None
    # The first two are the rows and their classes, whatever they are called.
    return None if name in list(inspect.signature(estimator.fit).parameters)[:2] else name


def _bins(estimator: Any) -> Any:
    return getattr(estimator, "bins", None)


def _sets_binning(estimator: Any) -> bool:
    parts = [estimator, *_parameters(estimator).values()]
    ours = [part.get_params() for part in parts if isinstance(part, Classifier)]
    grids = [getattr(p, key, {}) for p in parts for key in ("param_grid", "param_distributions")]
    searched = {
        key.rpartition("__")[2]
        for grid in grids
        for each in (grid if isinstance(grid, list) else [grid])
        for key in each
    }
    return any(
        key in searched or options[key] != getattr(BayesLearner, key)
        for options in ours
        for key in ("bins", "binning")
        if key in options
    )


def _chosen(estimator: Any) -> dict[str, Any]:
    """What a search found, as JSON values."""
    if steps := _steps(estimator):
        return _chosen(steps[-1][1])
    found = getattr(estimator, "best_params_", {})
    plain = {key: v.item() if isinstance(v, np.generic) else v for key, v in found.items()}
    return {
        key: value if isinstance(value, str | int | float | None) else repr(value)
        for key, value in plain.items()
    }
