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
from weka_hnb.weka.jvm import interruptible, java_class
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
    kept = (replace(table.column(each.name), values=each.values) for each in interruptible(run))
    return replace(table, columns=tuple(kept), class_name=table.target.name)


def discretize(bins: int | None, fitted_on: Table, *others: Table) -> list[Table]:
    """ReplaceMissingValues, then Discretize: into equal-width bins, or by MDL for ``None``.

    A column of numbers or dates comes back nominal and ordered, with Weka's labels for its bins.
    """
    tables = [fitted_on, *others]
    with_gaps = {c.name for table in tables for c in table.attributes if c.gaps.any()}
    # Both filters take one column at a time, so those that they would only copy stay here.
    changing = with_gaps | {c.name for c in fitted_on.attributes if not c.has_labels}
    if not changing:
        return tables

    def run() -> list[Table]:
        sent = [to_java(_only(table, changing), BUNDLED.loaded()) for table in tables]
        filtered = java_class("wekahnb.bridge.Filters").discretize(sent, bool(with_gaps), bins or 0)
        return [
            _updated(table, from_java(fetched)[0][:-1])
            for table, fetched in zip(tables, filtered, strict=True)
        ]

    return interruptible(run)


def _only(table: Table, names: set[str]) -> Table:
    chosen = (column for column in table.attributes if column.name in names)
    return replace(table, columns=(*chosen, table.target))


def _updated(table: Table, filtered: list[Column]) -> Table:
    by_name = {column.name: column for column in filtered}
    columns = (
        replace(by_name[old.name], ordered=old.ordered or not old.has_labels)
        if old.name in by_name
        else old
        for old in table.columns
    )
    return replace(table, columns=tuple(columns))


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
