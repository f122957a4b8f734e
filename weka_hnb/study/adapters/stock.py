"""Weka's classifiers in a study: its own, those of its packages, and the user's."""

from collections.abc import Iterator
from itertools import pairwise

from weka_hnb.core.imports import importing_from
from weka_hnb.study.adapters.method import Method, Trial
from weka_hnb.study.adapters.sources import source_hash
from weka_hnb.table.table import Table
from weka_hnb.weka import lookup, schemes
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


class Stock(Method):
    may_abstain = True

    @classmethod
    def of(cls, name: str, flags: str = "", classpath: Classes = None) -> "Stock":
        class_name = SHORT_NAMES.get(name, name)
        scheme = lookup.find(class_name, flags, classpath, pinned=name in SHORT_NAMES)
        # The wording is that of study folders of version 1, whose results it finds.
        fingerprint = (
            f"Stock(classifier=StockClassifier(class_name={scheme.class_name!r}, "
            f"options={scheme.options!r}), weka_version={scheme.edition.version!r})"
        )
        if scheme.added_code:
            runs_python = _PY_LEARNER in f"{class_name} {flags}"
            fingerprint += (
                f"{scheme.edition}{_python_source(scheme.options) if runs_python else ''}"
            )
        return cls(scheme, fingerprint)

    def warm_up(self) -> None:
        self.code.make()

    def trial(self, train: Table, test: Table, seed: int) -> Trial:
        return schemes.StockTrial(self.code, train, test)


def _python_source(options: tuple[str, ...]) -> str:
    """The hash of what PyLearner would import."""
    pairs = list(pairwise(_flat(options)))
    modules = [value.partition(":")[0].rpartition(".")[0] for flag, value in pairs if flag == "-L"]
    with importing_from(*(value for flag, value in pairs if flag == "-folder"), first=True):
        return source_hash(filter(None, modules))


def _flat(options: tuple[str, ...]) -> Iterator[str]:
    """With the quoted command lines of a meta-classifier opened."""
    for option in options:
        if f"{_PY_LEARNER} " in option:
            yield from _flat(schemes.split_options(option))
        else:
            yield option
