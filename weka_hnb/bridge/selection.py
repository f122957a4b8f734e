"""Weka's attribute evaluators, with its Ranker."""

from functools import cache

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.bridge import lookup
from weka_hnb.bridge.instances import to_java
from weka_hnb.bridge.jvm import interruptible
from weka_hnb.bridge.libraries import Classes
from weka_hnb.bridge.schemes import Scheme
from weka_hnb.errors import InputError, suggest
from weka_hnb.table.table import Table

RANKERS = {
    "ig": "InfoGain",
    "gr": "GainRatio",
    "su": "SymmetricalUncert",
    "cs": "ChiSquared",
    "or": "OneR",
    "rf": "ReliefF",
}


def evaluator(ranker: str, classpath: Classes = None) -> Scheme:
    """By its short name, or by the full name of any evaluator's class."""
    if ranker in RANKERS:
        return _pinned(ranker)
    if "." not in ranker and not lookup.is_added(ranker, classpath):
        raise InputError(
            f"select= must name a ranker or an evaluator's class; {suggest(ranker, RANKERS)}"
        )
    return lookup.find(ranker, classpath=classpath, kind=lookup.EVALUATOR)


@cache
def _pinned(ranker: str) -> Scheme:
    name = f"weka.attributeSelection.{RANKERS[ranker]}AttributeEval"
    return lookup.find(name, kind=lookup.EVALUATOR, pinned=True)


def ranking(table: Table, scheme: Scheme) -> tuple[Ints, Floats]:
    """The places of the attributes, best first, and their merits in that order."""

    def rank() -> Floats:
        edition = scheme.edition.loaded()
        pairs = edition.rank(scheme.class_name, to_java(table, edition))
        return np.array([list(pair) for pair in pairs], np.float64).reshape(-1, 2)

    ranked = interruptible(rank)
    return ranked[:, 0].astype(np.int64), ranked[:, 1]


def merits(table: Table, ranker: str) -> Floats:
    """Each attribute's merit, in the table's order."""
    attributes, ranked_merits = ranking(table, evaluator(ranker))
    return ranked_merits[np.argsort(attributes)]
