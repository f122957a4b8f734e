"""Learners as users name them, turned into what the runner needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from weka_hnb.bridge.stock import StockClassifier
from weka_hnb.errors import InputError, suggest
from weka_hnb.learners.registry import LEARNERS, make_learner
from weka_hnb.options import join_options, split_options
from weka_hnb.study import selection
from weka_hnb.study.adapters.method import Method
from weka_hnb.study.adapters.native import Native
from weka_hnb.study.adapters.stock import SHORT_NAMES, Stock
from weka_hnb.study.result import LearnerSummary
from weka_hnb.study.selection import Selection

_SWEEP = re.compile(r"(?<=select_top=)(\d+)\.\.(\d+)")
_LONGEST_SWEEP = 1000
_FLAGS = re.compile(r"\s+(?=-)")


@dataclass(frozen=True)
class Contender:
    name: str
    base: str  # the name without its options for selection
    method: Method
    selection: Selection | None = None

    @property
    def fingerprint(self) -> str:
        return repr((self.method.fingerprint, self.selection))

    @property
    def summary(self) -> LearnerSummary:
        if (chosen := self.selection) is None:
            return LearnerSummary(self.name, self.base)
        return LearnerSummary(self.name, self.base, chosen.ranker, chosen.top, chosen.threshold)


def contenders_of(learner: Any, name: str | None = None) -> Iterator[Contender]:
    """One contender, or one for each step of a sweep such as ``select_top=1..5``."""
    if not isinstance(learner, str):
        name = name or " ".join(repr(learner).split()).removesuffix("()")
        yield Contender(name, name, _of_object(learner, name))
    elif sweep := _SWEEP.search(learner):
        steps = range(int(sweep[1]), int(sweep[2]) + 1)
        if not 0 < len(steps) <= _LONGEST_SWEEP:
            raise InputError(f"learner {learner!r}: a sweep rises by 1 to {_LONGEST_SWEEP} steps")
        for top in steps:
            yield _of_text(_SWEEP.sub(str(top), learner), name and f"{name} (top {top})")
    else:
        yield _of_text(learner, name)


def _of_text(text: str, shown: str | None) -> Contender:
    is_weka = text.lstrip().startswith(("weka.classifiers.", "weka-"))
    head, *flags = _FLAGS.split(text.strip(), maxsplit=1) if is_weka else [text]
    name, options = split_options(head)
    chosen = Selection.of(options, text)
    options = {key: value for key, value in options.items() if key not in selection.OPTIONS}
    method: Method
    if name in LEARNERS:
        method = Native(make_learner(name, options))
    elif name in SHORT_NAMES or name.startswith("weka.classifiers."):
        if options:
            raise InputError(
                f"learner {text!r}: has no option {next(iter(options))!r}; after the colon go "
                f"{', '.join(selection.OPTIONS)}, and Weka's own flags follow after a space"
            )
        classifier = StockClassifier.parse(SHORT_NAMES.get(name, name), *flags)
        method = Stock(classifier, classifier.weka_version)
    elif "." in name and not is_weka:
        from weka_hnb.study.adapters.scikit import imported

        method = _of_object(imported(name, options), text)
    else:
        raise InputError(f"unknown learner {name!r}; {suggest(name, [*LEARNERS, *SHORT_NAMES])}")
    base = " ".join([join_options(name, options), *flags]) if chosen else shown or text
    return Contender(shown or text, base, method, chosen)


def _of_object(estimator: Any, name: str) -> Method:
    from weka_hnb.estimators.base import Classifier
    from weka_hnb.study.adapters.scikit import Scikit

    if isinstance(estimator, type):
        raise InputError(f"learner {name!r} is a class; pass {estimator.__name__}() instead")
    if type(estimator).__module__.startswith("weka_hnb.") and isinstance(estimator, Classifier):
        # As an estimator it would take the study's codes for numbers, and bin them again.
        return Native(estimator._learner())
    return Scikit.of(estimator, name)
