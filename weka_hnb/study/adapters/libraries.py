"""Typed frames for ``input=frame``, and what the boosting libraries need to be at their best."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from weka_hnb.table.table import Column, Table

# What a library refuses in the name of a column.
_BARRED = {"lightgbm": re.compile(r'[][{}":,\s]'), "xgboost": re.compile(r"[][<]")}
# Settings that change no figure: no chatter, no files, and one thread, as a fold has one core.
_QUIET: dict[str, dict[str, Any]] = {
    "lightgbm": {"verbose": -1},
    "catboost": {"verbose": False, "allow_writing_files": False, "thread_count": 1},
}
_CHATTER = {"verbose", "verbosity", "silent", "logging_level"}


def frames(receivers: Sequence[Any], *tables: Table) -> list[Any]:
    """A pandas frame of each table's attributes. The estimators are told to use its categories."""
    import pandas as pd

    attributes, libraries = tables[0].attributes, set(map(_library, receivers))
    names = [column.name for column in attributes]
    for barred in (_BARRED[library] for library in sorted(libraries & set(_BARRED))):
        if any(map(barred.search, names)):
            names = [f"{barred.sub('_', name)}_{place}" for place, name in enumerate(names)]
    nominal = tuple(n for n, column in zip(names, attributes, strict=True) if column.has_labels)
    for receiver in receivers:
        if _library(receiver) == "xgboost":
            receiver.set_params(enable_categorical=True)
        elif _library(receiver) == "catboost" and "cat_features" not in receiver.get_params():
            receiver.set_params(cat_features=nominal)

    def series(column: Column) -> Any:
        if not column.has_labels:
            return column.values
        codes, labels = column.values, list(column.labels)
        if "catboost" in libraries:  # it refuses a gap among categories, so that is one more
            codes = np.where(column.gaps, len(labels), codes)
            labels.append("?" * (1 + max(map(len, labels), default=0)) if "?" in labels else "?")
        return pd.Categorical.from_codes(codes, labels, ordered=column.ordered)

    return [pd.DataFrame(dict(zip(names, map(series, t.attributes), strict=True))) for t in tables]


def quieten(estimator: Any) -> None:
    """Leaves alone whatever the user has set."""
    if settings := _QUIET.get(_library(estimator)):
        given = set(estimator.get_params())
        given |= _CHATTER if given & _CHATTER else set()
        estimator.set_params(**{key: value for key, value in settings.items() if key not in given})


def _library(estimator: Any) -> str:
    """The boosting library that an estimator or a subclass comes from, if any."""
    packages = (kind.__module__.partition(".")[0] for kind in type(estimator).__mro__)
    found = next((name for name in packages if name in {*_BARRED, *_QUIET}), "")
    return found if hasattr(estimator, "set_params") else ""
