"""Estimators to and from the model files that the commands use."""

from os import PathLike
from pathlib import Path
from typing import Any

from weka_hnb.estimators.stored import estimator_of, model_of
from weka_hnb.model.file import read_model, write_model


def save_model(estimator: Any, path: str | PathLike[str]) -> None:
    """Write a fitted estimator of this package to a file that ``rank`` and ``explain`` can use.

    The file holds arrays and JSON, with no pickle. If saving fails, an older file stays whole.
    """
    write_model(model_of(estimator), Path(path))


def load_model(path: str | PathLike[str]) -> Any:
    """The fitted estimator in a file that ``save_model`` or the ``train`` command wrote.

    Raises InputError for a damaged or foreign file, or one from a newer version of the format.
    """
    return estimator_of(read_model(Path(path)))
