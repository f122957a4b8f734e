"""Hidden naive Bayes and its relatives.

The names in ``__all__``, here and in ``weka_hnb.extend``, are the public interface. Every other
submodule is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from weka_hnb._version import __version__
from weka_hnb.core.errors import InputError

if TYPE_CHECKING:
    from weka_hnb.analyst.model import Model
    from weka_hnb.analyst.train import train
    from weka_hnb.estimators import (
        AODE,
        HNB,
        KDB,
        SBC,
        TAN,
        BoostedNB,
        LearnerClassifier,
        NaiveBayes,
        NBTree,
        Scorecard,
        TunedHNB,
    )
    from weka_hnb.estimators.selector import Selector
    from weka_hnb.estimators.stored import load_model, save_model
    from weka_hnb.selection.select import select
    from weka_hnb.study.compare import compare
    from weka_hnb.study.entrants import Entrant
    from weka_hnb.study.report.stored import load_study

__all__ = [
    "AODE",
    "HNB",
    "KDB",
    "SBC",
    "TAN",
    "BoostedNB",
    "Entrant",
    "InputError",
    "LearnerClassifier",
    "Model",
    "NBTree",
    "NaiveBayes",
    "Scorecard",
    "Selector",
    "TunedHNB",
    "__version__",
    "compare",
    "load_model",
    "load_study",
    "save_model",
    "select",
    "train",
]

_HOMES = {
    "select": "selection.select",
    "Selector": "estimators.selector",
    "Model": "analyst.model",
    "train": "analyst.train",
    "Entrant": "study.entrants",
    "compare": "study.compare",
    "load_study": "study.report.stored",
    "load_model": "estimators.stored",
    "save_model": "estimators.stored",
}


def __getattr__(name: str) -> Any:
    # On demand, so that importing the package loads no JVM, numba or scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = _HOMES.get(name, "estimators")
    return getattr(importlib.import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return list(__all__)
