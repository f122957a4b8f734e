"""Weka's classifiers in a study: its own, those of its packages, and the user's."""

import importlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

from weka_hnb.study.adapters.method import Method, Setting, Trial
from weka_hnb.study.adapters.sources import source_hash
from weka_hnb.table.table import Table
from weka_hnb.weka import lookup, schemes
from weka_hnb.weka.jvm import translated
from weka_hnb.weka.libraries import Classes

SHORT_NAMES = {
    "weka-nb": "weka.classifiers.bayes.NaiveBayes",
    "weka-aode": "weka.classifiers.bayes.AODE",
    "weka-hnb": "weka.classifiers.bayes.HNB",
    "weka-nbtree": "weka.classifiers.trees.NBTree",
    "weka-j48": "weka.classifiers.trees.J48",
    "weka-ib1": "weka.classifiers.lazy.IB1",
    "weka-rbf": "weka.classifiers.functions.RBFNetwork",
}
_PY_LEARNER = "weka.classifiers.bayes.PyLearner"


def is_java(name: str, classpath: Classes) -> bool:
    """Whether a learner's name is meant for Weka. Starts no JVM."""
    is_wekas = name in SHORT_NAMES or name.startswith("weka.")
    return is_wekas or lookup.is_added(name, classpath)


def java_hint(name: str, classpath: Classes) -> str:
    """The end of the message for a dotted name that neither Python nor Java has."""
    return f"; {lookup.hint(name, classpath)}"


@dataclass(frozen=True)
class Stock(Method):
    may_abstain: ClassVar[bool] = True

    scheme: schemes.Scheme
    python_source: str = ""  # the hash of what PyLearner would import

    @classmethod
    def of(cls, name: str, flags: str = "", classpath: Classes = None) -> "Stock":
        class_name = SHORT_NAMES.get(name, name)
        scheme = lookup.find(class_name, flags, classpath, pinned=name in SHORT_NAMES)
        runs_python = _PY_LEARNER in f"{class_name} {flags}"
        return cls(scheme, _python_source(scheme.options) if runs_python else "")

    @property
    def origin(self) -> str:
        return self.scheme.origin

    @property
    def fingerprint(self) -> str:
        scheme = self.scheme
        # The wording is that of study folders of version 1, whose results it finds.
        return (
            f"Stock(classifier=StockClassifier(class_name={scheme.class_name!r}, "
            f"options={scheme.options!r}), weka_version={scheme.edition.version!r})"
        ) + (f"{scheme.edition}{self.python_source}" if scheme.added_code else "")

    def guess_seconds(self, cells: int) -> float:
        is_slow = self.scheme.class_name == SHORT_NAMES["weka-nbtree"]
        return 2e-3 + cells * (1e-4 if is_slow else 5e-7)

    def warm_up(self) -> None:
        with translated():
            self.scheme.make()

    def trial(self, train: Table, test: Table, setting: Setting) -> Trial:
        return schemes.StockTrial(self.scheme, train, test)


def _python_source(options: tuple[str, ...]) -> str:
    pairs = list(pairwise(_flat(options)))
    modules = [value.partition(":")[0].rpartition(".")[0] for flag, value in pairs if flag == "-L"]
    before = sys.path[:]
    sys.path[:0] = [value for flag, value in pairs if flag == "-folder"]
    importlib.invalidate_caches()
    try:
        return source_hash(filter(None, modules))
    finally:
        sys.path[:] = before


def _flat(options: tuple[str, ...]) -> Iterator[str]:
    """With the quoted command lines of a meta-classifier opened."""
    for option in options:
        if f"{_PY_LEARNER} " in option:
            yield from _flat(schemes.split_options(option))
        else:
            yield option
