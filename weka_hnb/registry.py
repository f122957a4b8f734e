"""Learners by name. The study, the commands, the estimators and the Weka plugin all start here."""

import inspect
from collections.abc import Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError, one_of, suggest
from weka_hnb.core.imports import fault_in, import_class
from weka_hnb.core.options import split_options
from weka_hnb.learners.a2de import A2DELearner
from weka_hnb.learners.aode import AODELearner
from weka_hnb.learners.cfw import CFWLearner
from weka_hnb.learners.hnb import HNBLearner
from weka_hnb.learners.kdb import KDBLearner
from weka_hnb.learners.learner import Learner
from weka_hnb.learners.naive_bayes import BoostedNBLearner, NaiveBayesLearner, SBCLearner
from weka_hnb.learners.nbtree import NBTreeLearner
from weka_hnb.learners.skdb import SKDBLearner
from weka_hnb.learners.tan import TANLearner
from weka_hnb.learners.tuned_hnb import TunedHNBLearner
from weka_hnb.learners.wanbia import WANBIALearner
from weka_hnb.learners.waode import WAODELearner
from weka_hnb.scorecard import ScorecardLearner

LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner
    for learner in (
        ScorecardLearner,
        TunedHNBLearner,
        HNBLearner,
        NaiveBayesLearner,
        TANLearner,
        SBCLearner,
        BoostedNBLearner,
        AODELearner,
        KDBLearner,
        NBTreeLearner,
        WAODELearner,
        A2DELearner,
        WANBIALearner,
        CFWLearner,
        SKDBLearner,
    )
}


def learner_of(given: Any) -> Learner:
    """From its text, its class or itself."""
    if isinstance(given, str):
        return parse_learner(given)
    if isinstance(given, type) and issubclass(given, Learner):
        return with_options(given, {})
    if not isinstance(given, Learner):
        raise InputError(
            "learner must be a name such as 'hnb', or derive from FromCounts or FromRows of "
            f"weka_hnb.extend, unlike {given!r}; weka_hnb.compare takes any classifier"
        )
    return given


def parse_learner(text: str, folder: Path | None = None) -> Learner:
    """A learner from text such as ``hnb:smoothing=weka`` or ``module.Class:power=2``."""
    return make_learner(*split_options(text), folder)


def make_learner(name: str, options: Mapping[str, Any], folder: Path | None = None) -> Learner:
    return with_options(learner_class(name, folder), options)


def learner_class(name: str, folder: Path | None = None) -> type[Learner]:
    """One of ours, or a user's ``module.Class``."""
    if "." not in name:
        return LEARNERS[one_of(LEARNERS, name, "learner")]
    kind = import_class(name, folder)
    if not (isinstance(kind, type) and issubclass(kind, Learner)):
        raise InputError(
            f"learner {name!r} makes no tables; derive it from FromCounts or FromRows of "
            "weka_hnb.extend"
        )
    return kind


def with_options(kind: type[Learner], options: Mapping[str, Any]) -> Learner:
    if inspect.isabstract(kind):
        raise InputError(f"learner {kind.name!r} lacks its method tables; define it")
    known = [option.name for option in fields(kind)]
    for key in options:
        if key not in known:
            hint = suggest(key, known)
            if key in inspect.get_annotations(kind):
                hint = "put @dataclass(frozen=True) on the class"
            raise InputError(f"{kind.name} has no option {key!r}; {hint}")
    for option in fields(kind):
        if option.default is option.default_factory is MISSING and option.name not in options:
            raise InputError(f"{kind.name} needs its option {option.name}; add :{option.name}=...")
    try:
        return kind(**options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{kind.name} cannot be made: {fault_in(error)}") from error
