"""The folds that Weka's Experimenter makes."""

from typing import Any

import numpy as np

from weka_hnb.bridge.jvm import java_class, translated
from weka_hnb.learners.arrays import Ints


class Folds:
    """Row numbers for each fold of a run, in Weka's order, on which some learners depend."""

    def __init__(self, classes: Ints, n_classes: int, folds: int) -> None:
        with translated():
            from jpype import JArray, JInt

            coded = JArray(JInt)(classes.astype(np.int32))
            self._folds = java_class("wekahnb.bridge.Folds")(coded, n_classes, folds)

    def test(self, seed: int) -> list[Ints]:
        with translated():
            return _arrays(self._folds.test(seed))

    def train(self, seed: int) -> list[Ints]:
        with translated():
            return _arrays(self._folds.train(seed))


def _arrays(parts: Any) -> list[Ints]:
    return [np.array(part, np.int64) for part in parts]
