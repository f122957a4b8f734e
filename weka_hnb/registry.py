"""Learners by name. The study, the commands, the estimators and the Weka plugin all start here."""

import importlib
import inspect
import sys
from collections.abc import Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.options import split_options
from weka_hnb.learners.augmented import AODELearner, KDBLearner, TANLearner
from weka_hnb.learners.hnb import HNBLearner
from weka_hnb.learners.learner import Learner, fault_in
from weka_hnb.learners.naive_bayes import BoostedNBLearner, NaiveBayesLearner, SBCLearner
from weka_hnb.learners.nbtree import NBTreeLearner
from weka_hnb.learners.tuned_hnb import TunedHNBLearner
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
    )
}


def parse_learner(text: str, folder: Path | None = None) -> Learner:
    """A learner from text such as ``hnb:smoothing=weka`` or ``module.Class:power=2``."""
    return make_learner(*split_options(text), folder)


def make_learner(name: str, options: Mapping[str, Any], folder: Path | None = None) -> Learner:
    return with_options(learner_class(name, folder), options)


def learner_class(name: str, folder: Path | None = None) -> type[Learner]:
    """One of ours, or a user's ``module.Class``."""
    if name in LEARNERS:
        return LEARNERS[name]
    if "." not in name:
        raise InputError(f"unknown learner {name!r}; {suggest(name, LEARNERS)}")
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


def import_class(path: str, folder: Path | None = None) -> Any:
    """What ``module.Class`` names. The module is installed, or in ``folder`` or the current one."""
    module, _, name = path.rpartition(".")
    if not all(part.isidentifier() for part in path.split(".")):
        raise InputError(f"learner {path!r} is no name of a class; write it as module.Class")
    if folder is not None and not folder.is_dir():
        raise InputError(f"learner {path!r}: there is no folder {folder}; correct its name")
    # A console script, unlike ``python -m``, does not import from the current folder.
    place = str((folder or Path.cwd()).resolve())
    before = sys.path
    sys.path = [*before, place] if folder is None else [place, *before]
    importlib.invalidate_caches()
    try:
        found = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise InputError(
                f"learner {path!r}: no module {error.name!r} is installed or in {place}; "
                "check its name and folder"
            ) from error
        raise InputError(f"learner {path!r} cannot be imported: {fault_in(error)}") from error
    finally:
        before[:] = [entry for entry in sys.path if entry != place or entry in before]
        sys.path = before
    if not hasattr(found, name):
        classes = [key for key, value in vars(found).items() if isinstance(value, type)]
        hint = suggest(name, classes) if classes else "it defines none"
        raise InputError(f"learner {path!r}: {module} has no class {name!r}; {hint}")
    return getattr(found, name)
