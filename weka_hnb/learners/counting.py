"""Fitting a learner that needs only counts, a chunk at a time: here, or on a cluster."""

import operator
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from weka_hnb.core.arrays import MOST_VALUES, Floats
from weka_hnb.core.cluster import submit, while_connected
from weka_hnb.core.errors import InputError
from weka_hnb.learners.counts import Tally
from weka_hnb.learners.learner import CountLearner
from weka_hnb.learners.training import model_of_tally
from weka_hnb.scoring.model import TrainedModel, provenance
from weka_hnb.table.binning import binning_rule, equal_width_cuts, mean_of
from weka_hnb.table.codes import Rows
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Column, Table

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
        totals = {name: _Totals() for name in schema.names}
        for chunk in all_rows("measuring"):
            rows += len(chunk)
            for column in chunk.columns:
                if column.name in totals:
                    totals[column.name].add(column, chunk.weights)
        binning, bins = binning_rule(learner.binning, learner.bins)
        widths = bins if binning == "equal-width" else None
        attributes = tuple(totals[each.name].attribute(each, widths) for each in schema.attributes)
        chunks = filter(len, all_rows("counting"))
        schema = replace(schema, attributes=attributes)
    learner.check_size(schema.sizes, len(schema.class_labels), schema.names)
    pieces = map(schema.rows_of, chunks)
    tallies = map(learner.tally, pieces) if client is None else _on_workers(client, learner, pieces)
    tally = reduce(operator.add, tallies)
    return model_of_tally(learner, schema, tally, provenance(table.source, rows))


class _Totals:
    """What a schema needs to know of a column that is too long to hold."""

    def __init__(self) -> None:
        self._labels: Counter[str] = Counter()
        self._low, self._high = np.inf, -np.inf
        self._means: list[float] = []  # of each chunk, since a sum could overflow
        self._weights: list[float] = []

    def add(self, column: Column, weights: Floats | None) -> None:
        known = ~column.gaps
        values, weights = column.values[known], None if weights is None else weights[known]
        if column.has_labels and len(self._labels) < MOST_VALUES:  # past that, none takes it
            tally = np.bincount(values, weights, len(column.labels)).tolist()
            self._labels.update(dict(zip(column.labels, tally, strict=True)))
        elif len(values) and not column.has_labels:
            self._low, self._high = values.min(initial=self._low), values.max(initial=self._high)
            self._means.append(mean_of(values, weights))
            self._weights.append(len(values) if weights is None else float(weights.sum()))

    def attribute(self, sampled: Attribute, equal_bins: int | None) -> Attribute:
        """Labels, ranges and means come from every row. Other kinds of bin are the sample's."""
        if sampled.kind == "nominal":
            labels = sorted(self._labels)
            weights = np.array([self._labels[label] for label in labels], np.float64)
            is_ticked = sampled.gap_is_value and len(labels) == 1
            return replace(Attribute.nominal(sampled.name, labels, weights), gap_is_value=is_ticked)
        if not self._means:
            return sampled
        cuts = np.array(sampled.cuts)
        if equal_bins is not None:
            cuts = equal_width_cuts(self._low, self._high, equal_bins)
        mean = mean_of(np.array(self._means), np.array(self._weights))
        binned = Attribute.binned(sampled.name, sampled.kind, cuts, mean)
        return replace(sampled, cuts=binned.cuts, fill=binned.fill)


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
