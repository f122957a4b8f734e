"""The folds that Weka's Experimenter makes."""

import numpy as np

from weka_hnb.arrays import Ints
from weka_hnb.bridge.jvm import java_class, translated


class Folds:
    """Row numbers for each fold of a run, in Weka's order, on which some learners depend."""

    def __init__(self, classes: Ints, n_classes: int, folds: int) -> None:
        with translated():
            from jpype import JArray, JInt

            coded = JArray(JInt)(classes.astype(np.int32))
            self._folds = java_class("wekahnb.bridge.Folds")(coded, n_classes, folds)
            self._test_ends = np.cumsum(self._folds.testSizes())[:-1]

    def test(self, seed: int) -> list[Ints]:
        with translated():
            return np.split(np.array(self._folds.test(seed), np.int64), self._test_ends)

    def train(self, seed: int) -> list[Ints]:
        with translated():
            return [np.array(rows, np.int64) for rows in self._folds.train(seed)]
