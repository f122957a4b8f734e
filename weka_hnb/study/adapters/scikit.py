"""Any scikit-learn classifier in a study, the user's own included."""

import importlib.util
import inspect
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline

from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.estimators.base import Classifier
from weka_hnb.estimators.features import CodesOf
from weka_hnb.study.adapters import libraries
from weka_hnb.study.adapters.method import Input, Method, Trial, numbers, sizes
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.table.table import Column, Table

# Models that weigh or measure their columns, and would take the codes of labels for amounts.
_GEOMETRIC = (
    *("linear_model", "svm", "neighbors", "gaussian_process", "neural_network"),
    *("semi_supervised", "discriminant_analysis.Linear"),
)
# Steps of a pipeline that know nothing of labels or of the columns' places.
_NUMERIC_STEPS = (
    *("preprocessing._data", "preprocessing._polynomial", "impute", "decomposition"),
    *("kernel_approximation", "feature_selection"),
)


@dataclass(frozen=True, eq=False)
class Scikit(Method):
    input: Input = "codes"
    needs_only_codes: bool = False  # no part of it is told anything more of the table

    @classmethod
    def of(cls, estimator: Any, name: str, input: Input | None, bins: int | None) -> "Scikit":
        """``bins`` is the study's number, for our estimators that were given none."""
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
        input = input or ("onehot" if _is_geometric(estimator) else "codes")
        if input not in get_args(Input):
            raise InputError(f"learner {name!r}: input must be codes, onehot or frame")
        if input == "frame" and importlib.util.find_spec("pandas") is None:
            raise InputError(f"learner {name!r}: input=frame needs pandas; pip install pandas")
        for part in _ours(estimator):
            if bins and getattr(part, "bins", 0) is None and part.binning != "mdl":
                part.set_params(bins=bins)
        shipped = Shipped.of(estimator, f"learner {name!r}")
        parameters = _parameters(estimator)
        needs_more = (
            input != "codes"
            or _fit_argument(estimator, "classes")
            or any(module.startswith("weka_hnb") for module in shipped.modules)
            or any(key.endswith(("__min_categories", "refit")) for key in parameters)
        )
        # The content's hash passes over text that looks like one of cloudpickle's tags.
        texts = repr([value for value in parameters.values() if isinstance(value, str)])
        fingerprint = repr((shipped.content_hash, texts, shipped.source_hash))
        fingerprint += "" if input == "codes" else f" on {input}s"
        return cls(shipped, fingerprint, input=input, needs_only_codes=not needs_more)

    def warm_up(self) -> None:
        importlib.import_module("pandas" if self.input == "frame" else "sklearn.model_selection")
        self.code.open()

    def trial(self, train: Table, test: Table, seed: int) -> Trial:
        return _Trial(self.code.open(), train, test, seed % 2**32, self.input)


class _Trial:
    def __init__(self, estimator: Any, train: Table, test: Table, seed: int, input: Input) -> None:
        self.estimator, self._target = estimator, test.target
        self._arguments: dict[str, Any] = {}
        declared = np.arange(len(test.target.labels))
        classes = train.target.values.astype(np.int64)
        # Most classifiers want classes with no numbers skipped.
        self._present, self._classes = np.unique(classes, return_inverse=True)
        last, _ = _last(estimator)
        if (key := _fit_argument(estimator, "classes")) or isinstance(last, Classifier):
            # Directions speak of the last class, which must not depend on the declared order.
            has_directions = isinstance(last, Classifier) and getattr(last, "monotone", None)
            self._present = np.argsort(test.target.labels) if has_directions else declared
            self._classes = np.argsort(self._present)[classes]
            self._arguments = {key: declared} if key else {}
        is_weighted = (train.row_weights != 1).any()
        if is_weighted and (key := _fit_argument(estimator, "sample_weight")):
            self._arguments[key] = train.weights

        receivers = list(_receivers(estimator))
        if input == "onehot":
            train, test = _one_hot(train), _one_hot(test)
        if input == "frame":
            self._rows, self._test_rows = libraries.frames(receivers, train, test)
        else:
            self._rows, self._test_rows = self._arrays(receivers, train, test)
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
        for part in _ours(self.estimator):
            classes = np.arange(len(self._present)) if part is _last(self.estimator)[0] else None
            codes = CodesOf(header, part not in receivers, classes, part.categorical_features)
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
        notes = {
            "chosen": _chosen(estimator),
            "absent_classes": [self._target.labels[code] for code in absent],
        }
        self.notes = {key: note for key, note in notes.items() if note}
        return everyone


def _one_hot(table: Table) -> Table:
    """A column of 0 and 1 for each declared label. A gap is 0 in all of them."""
    columns: list[Column] = []
    for column in table.attributes:
        ones = column.values == np.arange(len(column.labels))[:, None]
        each = (Column(column.name, "numeric", row.astype(np.float64)) for row in ones)
        columns += each if column.has_labels else [column]
    return table.with_attributes(columns)


def _is_geometric(estimator: Any) -> bool:
    """Whether it is one of scikit-learn's linear, kernel or distance models, or wraps only such."""

    def comes_from(part: Any, places: tuple[str, ...]) -> bool:
        name = f"{type(part).__module__}.{type(part).__name__}"
        return _is_sklearn(part) and name.removeprefix("sklearn.").startswith(places)

    if steps := [step for _, step in _steps(estimator)]:
        is_numeric = all(comes_from(step, _NUMERIC_STEPS) for step in steps[:-1])
        return is_numeric and _is_geometric(steps[-1])
    members = _members(estimator)
    return all(map(_is_geometric, members)) if members else comes_from(estimator, _GEOMETRIC)


def _members(estimator: Any) -> list[Any]:
    """Those of scikit-learn's searches, ensembles and other wrappers."""
    members = [member for _, member in getattr(estimator, "estimators", ())]
    members.append(getattr(estimator, "estimator", None))
    return [member for member in members if member is not None and _is_sklearn(estimator)]


def _is_sklearn(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("sklearn.")


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _steps(estimator: Any) -> list[tuple[str, Any]]:
    """Those of a pipeline that do something."""
    steps = estimator.steps if isinstance(estimator, Pipeline) else []
    return [(name, step) for name, step in steps if step not in (None, "passthrough")]


def _last(estimator: Any, prefix: str = "") -> tuple[Any, str]:
    """The classifier at the end of any pipelines and searches, and what its keywords begin with."""
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):
        return _last(estimator.estimator, prefix)
    if steps := _steps(estimator):
        name, step = steps[-1]
        return _last(step, f"{prefix}{name}__")
    return estimator, prefix


def _receivers(estimator: Any) -> Iterator[Any]:
    """The estimator, and those inside it that get its columns as they are."""
    yield estimator
    inner = [step for _, step in _steps(estimator)[:1]]
    inner += [] if hasattr(estimator, "max_features") else _members(estimator)
    for each in inner:
        yield from _receivers(each)


def _fit_argument(estimator: Any, name: str) -> str | None:
    """The keyword by which ``fit`` hands this on to the classifier, if that takes it."""
    last, prefix = _last(estimator)
    # The first two are the rows and their classes, whatever they are called.
    return prefix + name if name in list(inspect.signature(last.fit).parameters)[2:] else None


def _ours(estimator: Any) -> list[Any]:
    parts = (estimator, *_parameters(estimator).values())
    return [part for part in parts if isinstance(part, Classifier)]


def our_options(estimator: Any) -> list[tuple[str, Any]]:
    """The options of our estimators inside it, and those that a search over it would try."""
    options = [option for part in _ours(estimator) for option in part.get_params().items()]
    for key, grid in _parameters(estimator).items():
        if options and key.endswith(("param_grid", "param_distributions")):
            grids = grid if isinstance(grid, list) else [grid]
            options += [(name.rpartition("__")[2], "tried") for each in grids for name in each]
    return options


def _chosen(estimator: Any) -> dict[str, Any]:
    """What a search found, as JSON values."""
    if steps := _steps(estimator):
        return _chosen(steps[-1][1])
    return json.loads(json.dumps(getattr(estimator, "best_params_", {}), default=_plain))


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else repr(value)
