"""From a file to its columns, as each of Weka's evaluators ranks them."""

import logging
import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_hnb.analysis.merits import merits_section
from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import read_training
from weka_hnb.render.document import Document
from weka_hnb.render.terminal import to_text
from weka_hnb.table.table import Table
from weka_hnb.weka.filters import RANKERS, merits
from weka_hnb.weka.jars import JarMissing
from weka_hnb.weka.jvm import WekaError

log = logging.getLogger(__name__)

_MOST_ROWS = 50_000
# ReliefF compares every row with every other, in every column.
_MOST_RELIEF_COMPARISONS = 10**9
_SEED = 1


def select(path: Path, reading: ReadOptions) -> str:
    sample = read_training(path, reading, _MOST_ROWS)
    table, unused = sample.table, sample.left_out
    reasons = "; ".join(f"{name} ({why})" for name, why in unused.items())
    used = [column for column in table.attributes if column.name not in unused]
    if not used:
        raise InputError(f"{path}: no column is left to rank: {reasons}")
    table = replace(table, columns=(*used, table.target))
    for_relief = _at_most(table, math.isqrt(_MOST_RELIEF_COMPARISONS // len(used)))
    rows = f"{len(table):,}"
    if len(table) < sample.rows:
        rows = f"a random sample of {rows} of {sample.rows:,}"
    if len(for_relief) < len(table):
        rows += f"; for ReliefF, a random sample of {len(for_relief):,}"
    facts = [("Class", table.target.name), ("Rows", rows)]
    if unused:
        facts.append(("Left out", reasons))
    section = merits_section([column.name for column in used], _merits(table, for_relief))
    document = Document(f"The columns of {path}", facts, [], [section])
    return to_text(document)


def _at_most(table: Table, rows: int) -> Table:
    if len(table) <= rows:
        return table
    return table.take(np.sort(np.random.default_rng(_SEED).choice(len(table), rows, False)))


def _merits(table: Table, for_relief: Table) -> dict[str, Floats]:
    found = {}
    for ranker, evaluator in RANKERS.items():
        try:
            found[evaluator] = merits(for_relief if ranker == "rf" else table, ranker)
        except (JarMissing, WekaError) as error:
            log.warning("%s is left out: %s", evaluator, error)
    if not found:
        raise InputError("none of Weka's evaluators could judge this table; see the warnings")
    return found
