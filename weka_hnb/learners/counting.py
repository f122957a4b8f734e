"""Fitting a learner that needs only counts, a chunk at a time: here, or on a cluster."""

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from weka_hnb.core.cluster import submit, while_connected
from weka_hnb.core.errors import InputError
from weka_hnb.learners.counts import Tally
from weka_hnb.learners.learner import CountLearner
from weka_hnb.learners.training import model_of_tally
from weka_hnb.scoring.model import TrainedModel, provenance
from weka_hnb.table.binning import binning_rule, equal_width_cuts
from weka_hnb.table.codes import Rows
from weka_hnb.table.schema import Attribute
from weka_hnb.table.summary import Summary
from weka_hnb.table.table import Table

PARTITION_ROWS = 250_000  # fewer would be counted in smaller groups of attributes, which is slower
# Enough to keep each thread busy while the next partition travels, and no more.
_PARTITIONS_A_THREAD = 2


def fit_by_counting(
    table: Table,
    learner: CountLearner,
    left_out: dict[str, str],
    all_rows: Callable[[str], Iterator[Table]] | None,
    client: Any | None,
) -> TrainedModel:
    """If ``table`` is a sample, ``all_rows`` gives every row in chunks, as often as it is called.

    ``client`` is that of a Dask cluster, or None to count in this process.
    """
    schema = learner.schema(table, left_out)
    if all_rows is None:
        chunks, rows = _partitions(table), len(table)
    else:
        rows = 0
        summaries = dict.fromkeys(schema.names, Summary())
        for chunk in all_rows("measuring"):
            rows += len(chunk)
            for name in summaries:
                summaries[name] += Summary.of(chunk.column(name), chunk.weights)
        binning, bins = binning_rule(learner.binning, learner.bins)
        widths = bins if binning == "equal-width" else None
        attributes = tuple(
            _of_all_rows(each, summaries[each.name], widths) for each in schema.attributes
        )
        chunks = filter(len, all_rows("counting"))
        schema = replace(schema, attributes=attributes)
    learner.check_size(schema.sizes, len(schema.class_labels), schema.names)
    pieces = map(schema.rows_of, chunks)
    tallies = map(learner.tally, pieces) if client is None else _on_workers(client, learner, pieces)
    tally = reduce(operator.add, tallies)
    return model_of_tally(learner, schema, tally, provenance(table.source, rows))


def _of_all_rows(sampled: Attribute, summary: Summary, equal_bins: int | None) -> Attribute:
    """Labels, ranges and means come from every row. Other kinds of bin are the sample's."""
    if equal_bins is not None and summary.weight:
        cuts = equal_width_cuts(summary.low, summary.high, equal_bins)
        sampled = replace(sampled, cuts=tuple(cuts.tolist()))
    has_one_value = len(summary.by_label) == 1 or summary.low == summary.high
    return replace(
        sampled,
        labels=sampled.labels if sampled.ordered else (),
        gap_is_value=sampled.gap_is_value and bool(has_one_value),
    ).filled(summary)


def _partitions(table: Table) -> Iterator[Table]:
    for first in range(0, len(table), PARTITION_ROWS):
        yield table.take(slice(first, first + PARTITION_ROWS))


def _on_workers(client: Any, learner: CountLearner, pieces: Iterable[Rows]) -> Iterator[Tally]:
    """Each task carries its own rows, so the scheduler can hand it on if a worker dies."""
    pending: deque[Any] = deque()
    with while_connected(client):
        most_pending = _PARTITIONS_A_THREAD * max(1, sum(client.nthreads().values()))
    for rows in pieces:
        with while_connected(client):
            pending.append(submit(client, Tally.of, rows, learner.uses_pairs))
        if len(pending) >= most_pending:
            yield _counted(client, pending.popleft())
    while pending:
        yield _counted(client, pending.popleft())


def _counted(client: Any, future: Any) -> Tally:
    from distributed import KilledWorker

    try:
        with while_connected(client):
            return future.result()
    except KilledWorker:
        raise InputError("each worker that tried to count died; give them more memory") from None
