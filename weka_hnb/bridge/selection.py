"""Weka's six attribute evaluators, with its Ranker."""

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.bridge.editions import edition_with
from weka_hnb.bridge.instances import to_java
from weka_hnb.bridge.jvm import interruptible
from weka_hnb.bridge.matrix import Matrix, typed
from weka_hnb.table.table import Table

RANKERS = {
    "ig": "InfoGain",
    "gr": "GainRatio",
    "su": "SymmetricalUncert",
    "cs": "ChiSquared",
    "or": "OneR",
    "rf": "ReliefF",
}


def evaluator_class(ranker: str) -> str:
    return f"weka.attributeSelection.{RANKERS[ranker]}AttributeEval"


def require(ranker: str) -> None:
    """Raises ClassicJarMissing now if this ranker could not run later."""
    edition_with(evaluator_class(ranker))


def ranking(table: Table | Matrix, ranker: str) -> tuple[Ints, Floats]:
    """The attributes, best first, and their merits in that order."""
    edition = edition_with(evaluator_class(ranker))

    def rank() -> Floats:
        pairs = edition.rank(evaluator_class(ranker), to_java(typed(table), edition))
        return np.array([list(pair) for pair in pairs], np.float64).reshape(-1, 2)

    ranked = interruptible(rank)
    return ranked[:, 0].astype(np.int64), ranked[:, 1]


def merits(table: Table | Matrix, ranker: str) -> Floats:
    """Each attribute's merit, in the table's order."""
    attributes, ranked_merits = ranking(table, ranker)
    return ranked_merits[np.argsort(attributes)]
