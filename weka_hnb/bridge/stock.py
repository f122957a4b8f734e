"""Weka's own classifiers, named by their command lines."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from weka_hnb.arrays import Floats
from weka_hnb.bridge import classic
from weka_hnb.bridge.editions import edition_with, modern
from weka_hnb.bridge.instances import to_java
from weka_hnb.bridge.jvm import WekaError, java_class, translated, weka_jars, weka_version
from weka_hnb.bridge.matrix import Matrix, typed
from weka_hnb.errors import InputError
from weka_hnb.table.table import Table

_CLASS_NAME = re.compile(r"\bweka(?:\.\w+)+")


@dataclass(frozen=True)
class StockClassifier:
    class_name: str
    options: tuple[str, ...] = ()

    @classmethod
    def parse(cls, class_name: str, flags: str = "") -> "StockClassifier":
        """Raises InputError unless one of the two Wekas has the class and takes the flags."""
        try:
            with translated():
                options = java_class("weka.core.Utils").splitOptions(flags) if flags else ()
                stock = cls(class_name, tuple(map(str, options)))
                edition = stock.edition()
                if not (edition.has(class_name) and edition.isClassifier(class_name)):
                    raise InputError(
                        f"{class_name} is a classifier in neither Weka; check its spelling"
                    )
                edition.make(class_name, stock.options)
        except WekaError as error:
            raise InputError(f"{class_name} refuses {flags!r}: {error}") from None
        except classic.ClassicJarMissing as error:
            raise classic.ClassicJarMissing(
                f"{class_name} is not in the bundled Weka, and {error}"
            ) from None
        return stock

    @property
    def weka_version(self) -> str:
        return weka_version(weka_jars()[0]) if self.edition() is modern() else classic.VERSION

    def edition(self) -> Any:
        # A meta-classifier and the classifiers inside it must come from the same Weka.
        return edition_with(self.class_name, *_CLASS_NAME.findall(" ".join(self.options)))


class Trial:
    """One fit and one prediction. The rows cross to Java beforehand, so that timing is fair."""

    def __init__(self, stock: StockClassifier, train: Table | Matrix, test: Table | Matrix) -> None:
        train, test = typed(train), typed(test)
        with translated():
            self._edition = stock.edition()
            self._classifier = self._edition.make(stock.class_name, stock.options)
            self._train = to_java(train, self._edition)
            self._test = to_java(test, self._edition, with_classes=False)
        self._n_classes = len(train.target.labels)

    def fit(self) -> None:
        with translated():
            self._edition.fit(self._classifier, self._train)

    def predict(self) -> Floats:
        with translated():
            flat = self._edition.predict(self._classifier, self._test)
        return np.array(flat).reshape(-1, self._n_classes)
