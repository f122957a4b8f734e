"""Any scikit-learn classifier in a study, the user's own included."""

import hashlib
import importlib
import io
import pickle
import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle
import numpy as np

from weka_hnb.arrays import Floats, probabilities
from weka_hnb.bridge.matrix import Matrix
from weka_hnb.errors import InputError
from weka_hnb.study.adapters import sources
from weka_hnb.study.adapters.method import Method, Setting, Trial

# cloudpickle gives a class from a script or a notebook a new random tag in each process.
_CLASS_TAG = re.compile(rb"\x8c [0-9a-f]{32}")


@dataclass(frozen=True)
class Scikit(Method):
    pickled: bytes
    parameters: str
    modules: tuple[str, ...]  # those that the pickle names
    source_hash: str
    by_value: bool = False  # the pickle carries the user's own modules

    @classmethod
    def of(cls, estimator: Any, name: str) -> "Scikit":
        from sklearn.base import clone, is_regressor

        try:
            if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
                raise TypeError("it lacks fit or predict")
            if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
                raise TypeError("it is a regressor")
            estimator = clone(estimator, safe=False)
            # scikit-learn's own estimators can check their values without any data.
            if hasattr(estimator, "_parameter_constraints") and _is_sklearn(estimator):
                estimator._validate_params()
            pickled, modules = _pickle(estimator)
        except Exception as error:
            raise InputError(f"learner {name!r} cannot run as a classifier: {error}") from error
        texts = [value for value in _parameters(estimator).values() if isinstance(value, str)]
        with _own_folder():
            return cls(pickled, repr(texts), modules, sources.source_hash(modules))

    @property
    def fingerprint(self) -> str:
        content = hashlib.sha256(_CLASS_TAG.sub(b"", self.pickled)).hexdigest()
        return repr((content, self.parameters, self.source_hash))

    def portable(self) -> "Scikit":
        """The same learner for a worker that cannot see the user's folder."""
        with _own_folder():
            own = [
                sys.modules[name]
                for name in sources.own_modules(self.modules)
                if name in sys.modules
            ]
            for module in own:
                cloudpickle.register_pickle_by_value(module)
            try:
                pickled = cloudpickle.dumps(pickle.loads(self.pickled))
            finally:
                for module in own:
                    cloudpickle.unregister_pickle_by_value(module)
        return replace(self, pickled=pickled, by_value=True)

    def guess_seconds(self, matrix: Matrix) -> float:
        return 2e-2 + matrix.values.size * 3e-6

    def warm_up(self) -> None:
        is_first_use = not self.by_value and self.source_hash not in _checked_sources
        if is_first_use and sources.source_hash(self.modules) != self.source_hash:
            raise InputError("its source changed while the study ran; run the command again")
        _checked_sources.add(self.source_hash)
        importlib.import_module("sklearn.utils.validation")
        pickle.loads(self.pickled)

    def trial(self, train: Matrix, test: Matrix, setting: Setting) -> Trial:
        return _Trial(pickle.loads(self.pickled), train, test, setting.seed % 2**32)


_checked_sources: set[str] = set()


def imported(path: str, options: dict[str, Any]) -> Any:
    """An object of the class ``package.module.Class``, which may lie in the current folder."""
    module, _, name = path.rpartition(".")
    try:
        with _own_folder():
            return getattr(importlib.import_module(module), name)(**options)
    except Exception as error:
        raise InputError(
            f"learner {path!r} cannot be made ({type(error).__name__}: {error}); "
            "check its module, class and options"
        ) from error


class _Trial:
    def __init__(self, estimator: Any, train: Matrix, test: Matrix, seed: int) -> None:
        self._estimator, self._train = estimator, train
        self._rows, self._test_rows = train.values, test.values
        is_coded = train.sizes.all() and not (
            np.isnan(self._rows).any() or np.isnan(test.values).any()
        )
        if is_coded:
            self._rows, self._test_rows = self._rows.astype(np.int64), test.values.astype(np.int64)
        # Some classifiers want classes with no numbers skipped.
        self._present, self._classes = np.unique(train.classes, return_inverse=True)
        # Left unset, these would make results differ between runs, or trip on a rare value.
        unset = {"random_state": seed, "min_categories": train.sizes if is_coded else None}
        for key, value in _parameters(estimator).items():
            if value is None and key.rpartition("__")[2] in unset and "__min_" not in key:
                estimator.set_params(**{key: unset[key.rpartition("__")[2]]})
        np.random.seed(seed)
        random.seed(seed)

    def fit(self) -> None:
        from sklearn.utils.validation import has_fit_parameter

        weights = self._train.weights
        weighted = (weights != 1).any() and has_fit_parameter(self._estimator, "sample_weight")
        options = {"sample_weight": weights} if weighted else {}
        self._estimator.fit(self._rows, self._classes, **options)

    def predict(self) -> Floats:
        estimator, rows = self._estimator, self._test_rows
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
        everyone = np.zeros((len(rows), self._train.n_classes))
        everyone[:, self._present[classes]] = predicted
        return everyone


def _is_sklearn(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("sklearn.")


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _pickle(estimator: Any) -> tuple[bytes, tuple[str, ...]]:
    modules: set[str] = set()

    class Recorder(cloudpickle.Pickler):
        def reducer_override(self, item: Any) -> Any:
            if isinstance(item, type | FunctionType):
                modules.add(item.__module__ or "builtins")
            elif isinstance(item, type(sys)):
                modules.add(item.__name__)
            return super().reducer_override(item)

    stream = io.BytesIO()
    Recorder(stream).dump(estimator)
    return stream.getvalue(), tuple(sorted(modules))


@contextmanager
def _own_folder() -> Iterator[None]:
    """Make the current folder importable, as ``python -m`` does and a console script does not."""
    folder = str(Path.cwd())
    sys.path.append(folder)
    try:
        yield
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(folder)]
