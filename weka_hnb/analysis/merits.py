"""Several evaluators' merits for each column, side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.render.document import Entry, Grid, Heading, Section

_TIED = 1e-10


def merits_section(names: Sequence[str], merits: Mapping[str, Floats]) -> Section:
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
