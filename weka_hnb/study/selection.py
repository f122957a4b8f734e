"""Attribute selection inside a training fold, which works before any learner."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.options import unmet
from weka_hnb.table.table import Table
from weka_hnb.weka import filters as rankers
from weka_hnb.weka.libraries import Classes
from weka_hnb.weka.schemes import Scheme

OPTIONS = ("select", "select_threshold", "select_top")
_DEFAULT_THRESHOLD = 0.1


@dataclass(frozen=True)
class Selection:
    ranker: str
    threshold: float | None
    top: int | None
    evaluator: Scheme = field(repr=False)

    @classmethod
    def of(cls, options: dict[str, Any], learner: str, classpath: Classes) -> "Selection | None":
        ranker, threshold, top = (options.get(key) for key in OPTIONS)
        if ranker is None and threshold is None and top is None:
            return None
        about = f"learner {learner!r}"
        if ranker is None:
            raise InputError(f"{about}: select= must name a ranker, such as select=ig")
        if top is not None and threshold is not None:
            raise InputError(f"{about}: give select_threshold or select_top, not both")
        if top is not None and (wanted := unmet(top, int)):
            raise InputError(f"{about}: select_top must be {wanted}, or a range such as 1..5")
        if threshold is not None and unmet(threshold, float, least=-np.inf):
            raise InputError(f"{about}: select_threshold must be a number")
        if top is None:
            threshold = float(_DEFAULT_THRESHOLD if threshold is None else threshold)
        return cls(str(ranker), threshold, top, rankers.evaluator(str(ranker), classpath))

    @property
    def fingerprint(self) -> str:
        return repr((self, self.evaluator.added_code))

    def guess_seconds(self, cells: int, rows: int) -> float:
        # ReliefF looks for each row's neighbours among all the others.
        return cells * (rows * 5e-9 if self.ranker == "rf" else 5e-7)

    def kept(self, attributes: Ints, merits: Floats) -> Ints:
        """Best first, the order in which Weka's AttributeSelectedClassifier hands them on."""
        if self.threshold is None:
            return attributes[: self.top]
        return attributes[merits > self.threshold]


@dataclass
class Prior:
    """The trial of any learner that is left with no attribute."""

    train: Table
    test: Table

    def fit(self) -> None:
        target = self.train.target
        self._counts = np.bincount(target.values, self.train.weights, len(target.labels)) + 1

    def predict(self) -> Floats:
        return np.tile(self._counts / self._counts.sum(), (len(self.test), 1))
