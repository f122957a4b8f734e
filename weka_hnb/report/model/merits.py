"""Several evaluators' merits for each column, side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.report.document import Cell, Column, Section, Table

_TIED = 1e-10


def merits_section(names: Sequence[str], merits: Mapping[str, Floats]) -> Section:
    ranks = {evaluator: _ranks(values) for evaluator, values in merits.items()}
    mean_ranks = np.mean(list(ranks.values()), axis=0)
    columns = [Column("column", "name"), Column("mean rank")]
    for evaluator in merits:
        columns += [Column("rank", group=evaluator), Column("merit", group=evaluator)]
    rows = []
    for at in np.argsort(mean_ranks, stable=True):
        row = [Cell(names[at]), Cell(f"{mean_ranks[at]:.1f}")]
        for evaluator, values in merits.items():
            decimals = 4 if np.abs(values).max() < 10 else 2
            row += [Cell(str(ranks[evaluator][at])), Cell(f"{values[at]:z.{decimals}f}")]
        rows.append(row)
    note = (
        "Each evaluator runs with Weka's defaults. More merit is better, and equal merits share a "
        "rank. Merits can be compared within one evaluator only."
    )
    return Section("Ranks", [Table("Columns, best first", columns, rows, notes=[note])])


def _ranks(merits: Floats) -> Ints:
    """One more than the number of better merits."""
    return 1 + len(merits) - np.searchsorted(np.sort(merits), merits + _TIED).astype(np.int64)
