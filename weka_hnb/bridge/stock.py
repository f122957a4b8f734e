"""Weka's classifiers at work."""

from typing import Any

import numpy as np

from weka_hnb.arrays import Floats
from weka_hnb.bridge import schemes
from weka_hnb.bridge.instances import to_java
from weka_hnb.bridge.jvm import translated
from weka_hnb.bridge.matrix import typed
from weka_hnb.bridge.schemes import Scheme


class StockTrial:
    """One fit and one prediction. The rows cross to Java beforehand, so that timing is fair."""

    def __init__(self, scheme: Scheme, train: Any, test: Any) -> None:
        train, test = typed(train), typed(test)
        with translated():
            self._edition = scheme.edition.loaded()
            self._classifier = scheme.make()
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


Trial = StockTrial


class StockClassifier:
    @staticmethod
    def parse(name: str, flags: str = "") -> Any:
        scheme = schemes.find(name, flags)
        object.__setattr__(scheme, "weka_version", scheme.edition.version)
        return scheme
