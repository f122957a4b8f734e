"""From a file to its columns, as each of Weka's evaluators ranks them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import read_training
from weka_hnb.render.document import Document, Entry, Grid, Heading, Section
from weka_hnb.render.terminal import to_text
from weka_hnb.table.table import Table
from weka_hnb.weka.filters import RANKERS, merits
from weka_hnb.weka.jars import JarMissing
from weka_hnb.weka.jvm import WekaError

_MOST_ROWS = 50_000
# ReliefF compares every row with every other, in every column.
_MOST_RELIEF_COMPARISONS = 10**9
_SEED = 1
_TIED = 1e-10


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
    section = _merits_section([column.name for column in used], _merits(table, for_relief))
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
            warn(f"{evaluator} is left out: {error}")
    if not found:
        raise InputError("none of Weka's evaluators could judge this table; see the warnings")
    return found


def _merits_section(names: Sequence[str], merits: Mapping[str, Floats]) -> Section:
    ranks = {evaluator: _ranks(values) for evaluator, values in merits.items()}
    mean_ranks = np.mean(list(ranks.values()), axis=0)
    columns = [Heading("column", "name"), Heading("mean rank")]
    for evaluator in merits:
        columns += [Heading("rank", group=evaluator), Heading("merit", group=evaluator)]
    rows = []
    for at in np.argsort(mean_ranks, stable=True):
        row = [Entry(names[at]), Entry(f"{mean_ranks[at]:.1f}")]
        for evaluator, values in merits.items():
            decimals = 4 if np.abs(values).max() < 10 else 2
            row += [Entry(str(ranks[evaluator][at])), Entry(f"{values[at]:z.{decimals}f}")]
        rows.append(row)
    note = (
        "Each evaluator runs with Weka's defaults. More merit is better, and equal merits share a "
        "rank. Merits can be compared within one evaluator only."
    )
    return Section("Ranks", [Grid("Columns, best first", columns, rows, notes=[note])])


def _ranks(merits: Floats) -> Ints:
    """One more than the number of better merits."""
    return 1 + len(merits) - np.searchsorted(np.sort(merits), merits + _TIED).astype(np.int64)
