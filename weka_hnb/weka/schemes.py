"""Weka's classifiers and evaluators at work, each in the edition of Weka that has its code.

The editions share the JVM: the bundled Weka, 3.6.14, and either with the user's code added.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.table.table import Table
from weka_hnb.weka import jars
from weka_hnb.weka.instances import to_java
from weka_hnb.weka.jvm import java_class, own_weka_home, translated
from weka_hnb.weka.libraries import copy_of, weka_home


@dataclass(frozen=True)
class Edition:
    """Added jars go by their SHA-256, so an edition means the same code on every machine."""

    is_classic: bool = False
    before: tuple[str, ...] = ()  # on the class path, ahead of Weka's own jars
    after: tuple[str, ...] = ()
    packages: tuple[tuple[str, ...], ...] = ()

    @property
    def version(self) -> str:
        return jars.CLASSIC.version if self.is_classic else jars.bundled_version()

    @property
    def added_code(self) -> tuple[str, ...]:
        return (*self.before, *self.after, *(jar for own in self.packages for jar in own))

    def loaded(self) -> Any:
        """Its ``wekahnb.bridge.Edition``."""
        return _load(self)


BUNDLED, CLASSIC = Edition(), Edition(is_classic=True)


@cache
def _load(edition: Edition) -> Any:
    helper = java_class("wekahnb.bridge.Edition")
    if edition == BUNDLED:
        return helper.modern()
    from jpype import JArray, JString

    weka = [jars.CLASSIC.find()] if edition.is_classic else jars.weka_jars()
    groups = [[*map(copy_of, edition.before), *weka, *map(copy_of, edition.after)]]
    groups += [list(map(copy_of, own)) for own in edition.packages]
    loaded = helper.apart(JArray(JString, 2)([list(map(str, group)) for group in groups]))
    if not edition.is_classic:
        loaded.settleIn(str(weka_home() if weka_home().is_dir() else own_weka_home()))
    return loaded


@dataclass(frozen=True)
class Scheme:
    """Weka's word for a classifier or an evaluator with its options."""

    class_name: str
    options: tuple[str, ...]
    edition: Edition
    origin: str = field(default="", compare=False, repr=False)  # of each class that it names

    @property
    def added_code(self) -> tuple[str, ...]:
        return self.edition.added_code

    @translated()
    def make(self) -> Any:
        return self.edition.loaded().make(self.class_name, self.options)


def split_options(flags: str) -> tuple[str, ...]:
    """By Weka's rules for quotes."""
    with translated():
        return tuple(map(str, java_class("weka.core.Utils").splitOptions(flags)))


class StockTrial:
    """One fit and one prediction. The rows cross to Java beforehand, so that timing is fair."""

    @translated()
    def __init__(self, scheme: Scheme, train: Table, test: Table) -> None:
        self._edition = scheme.edition.loaded()
        self._classifier = scheme.make()
        self._train = to_java(train, self._edition)
        self._test = to_java(test, self._edition, with_classes=False)
        self._n_rows = len(test)

    @translated()
    def fit(self) -> None:
        self._edition.fit(self._classifier, self._train)

    @translated()
    def predict(self) -> Floats:
        flat = self._edition.predict(self._classifier, self._test)
        return np.array(flat).reshape(self._n_rows, -1)
