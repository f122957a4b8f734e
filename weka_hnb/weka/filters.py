"""Weka's own filters, and its attribute evaluators with its Ranker."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.table.table import Column, Table
from weka_hnb.weka import lookup
from weka_hnb.weka.instances import from_java, to_java
from weka_hnb.weka.jvm import interruptible, java_class, translated
from weka_hnb.weka.libraries import Classes
from weka_hnb.weka.schemes import BUNDLED, Scheme

RANKERS = {
    "ig": "InfoGain",
    "gr": "GainRatio",
    "su": "SymmetricalUncert",
    "cs": "ChiSquared",
    "or": "OneR",
    "rf": "ReliefF",
}


def remove(table: Table, names: Collection[str]) -> Table:
    """What Weka's Remove leaves of the table, with the class last."""
    places = [at for at, column in enumerate(table.attributes) if column.name in names]

    def run() -> list[Column]:
        sent = to_java(table, BUNDLED.loaded())
        return from_java(java_class("wekahnb.bridge.Filters").remove(sent, places))[0]

    # Weka's header has no place for a column's order or spelling, so those are kept from ours.
    ours = {column.name: column for column in table.columns}
    kept = (replace(ours[each.name], values=each.values) for each in interruptible(run))
    return replace(table, columns=tuple(kept), class_name=table.target.name)


class Filters:
    """ReplaceMissingValues and Discretize, for any rows of a table that crosses to Java once."""

    def __init__(self, table: Table) -> None:
        with translated():
            self._filters = java_class("wekahnb.bridge.Filters")(to_java(table, BUNDLED.loaded()))

    def fit(self, rows: Ints, places: Ints, bins: int | None) -> tuple[Floats, Ints, Floats]:
        """These attributes' fills, the number of cut points of each, and all those points."""
        from jpype import JArray, JInt

        with translated():
            sent = (JArray(JInt)(each.astype(np.int32)) for each in (rows, places))
            found = np.array(self._filters.fit(*sent, bins or 0))
        fills, counts, points = np.split(found, [len(places), 2 * len(places)])
        return fills, counts.astype(np.int64), points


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
