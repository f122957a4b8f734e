"""A model that takes its rows batch by batch, and equals one fitted on them all at once."""

from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.arrays import GAP, Floats, Ints
from weka_hnb.counts.layout import layout_of
from weka_hnb.counts.tally import Tally
from weka_hnb.learners.learner import CountLearner
from weka_hnb.model.model import Model, fit_schema, model_of_tally, provenance, training_rows
from weka_hnb.table.schema import Attribute, Schema, match
from weka_hnb.table.table import Column, Table


@dataclass(frozen=True, eq=False)
class Running:
    """The first batch fixes the columns, their bins and the classes. Labels may be added later.

    A batch has the attributes in the schema's order, and only rows with a class and a weight.
    """

    learner: CountLearner
    model: Model
    tally: Tally
    sums: Floats  # of each numeric attribute, for the mean that fills its gaps

    @classmethod
    def start(cls, table: Table, learner: CountLearner) -> "Running":
        schema = fit_schema(table, learner, None)
        tally = learner.tally(training_rows(table, schema))
        history = provenance(table.source, len(table))
        return cls(learner, model_of_tally(learner, schema, tally, history), tally, _sums(table))

    def plus(self, table: Table) -> "Running":
        schema, history = self.model.schema, self.model.provenance
        grown = tuple(map(_with_new_labels, schema.attributes, table.attributes))
        schema = replace(schema, attributes=grown)
        self.learner.check_size(schema.sizes, len(schema.class_labels), schema.names)
        tally = _widened(self.tally, schema.sizes) + self.learner.tally(
            training_rows(table, schema)
        )
        sums = self.sums + _sums(table)
        rows = history["rows"] + len(table)
        history = provenance(table.source, rows)
        model = model_of_tally(self.learner, _refilled(schema, tally, sums), tally, history)
        return Running(self.learner, model, tally, sums)


def _sums(table: Table) -> Floats:
    def total(column: Column) -> float:
        weighted = column.values if table.weights is None else column.values * table.weights
        plain = weighted.sum()  # far quicker than nansum, which copies
        return np.nansum(weighted) if np.isnan(plain) else plain

    with np.errstate(over="ignore", invalid="ignore"):
        return np.array([0.0 if c.has_labels else total(c) for c in table.attributes])


def _with_new_labels(attribute: Attribute, column: Column) -> Attribute:
    places = match(column.labels, attribute.labels)
    new = [label for label, place in zip(column.labels, places, strict=True) if place == GAP]
    return replace(attribute, labels=(*attribute.labels, *new))


def _widened(tally: Tally, sizes: Ints) -> Tally:
    """The same counts, with room for more values at the end of each attribute."""
    counts = tally.with_gaps
    old, new = counts.layout, layout_of(sizes + 1)
    if old.values == new.values:
        return tally
    places = np.arange(old.values) + (new.offsets - old.offsets)[old.owners]
    singles = np.zeros((new.values, len(counts.classes)))
    singles[places] = counts.singles
    pairs = np.zeros((new.pair_cells if counts.pairs.size else 0, len(counts.classes)))
    for i in range(len(old) if pairs.size else 0):
        others = (places - new.sizes[i] * (old.owners > i))[old.owners != i]
        new.block(pairs, i)[: old.sizes[i], others] = old.block(counts.pairs, i)
    return Tally(replace(counts, layout=new, singles=singles, pairs=pairs))


def _refilled(schema: Schema, tally: Tally, sums: Floats) -> Schema:
    def refilled(place: int, old: Attribute) -> Attribute:
        weights = tally.value_weights(place)
        if old.kind == "nominal":
            return Attribute.nominal(old.name, old.labels, weights[: len(old.labels)])
        mean = sums[place] / (weights.sum() or 1.0)
        return Attribute.binned(old.name, old.kind, np.array(old.cuts), mean)

    return replace(schema, attributes=tuple(map(refilled, range(len(sums)), schema.attributes)))
