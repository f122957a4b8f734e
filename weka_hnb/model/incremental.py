"""A model that takes its rows batch by batch, and equals one fitted on them all at once."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weka_hnb.arrays import GAP, Floats
from weka_hnb.counts.tally import Tally
from weka_hnb.learners.learner import CountLearner
from weka_hnb.model.model import Model, fit_schema, model_of_tally, provenance, training_rows
from weka_hnb.table.binning import mean_of
from weka_hnb.table.matching import match
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.table import Column, Table

_TINY = np.finfo(np.float64).tiny


@dataclass(frozen=True, eq=False)
class Batches:
    """What a model needs, besides itself, to take more rows.

    The first batch fixes the columns, their bins and the classes. Labels may be added later.
    A batch has the attributes in the schema's order, and only rows with a class and a weight.
    """

    tally: Tally
    means: Floats  # of each numeric attribute, to fill its gaps

    @classmethod
    def first(cls, table: Table, learner: CountLearner) -> tuple[Model, "Batches"]:
        schema = fit_schema(table, learner, None)
        tally = learner.tally(training_rows(table, schema))
        history = provenance(table.source, len(table))
        return model_of_tally(learner, schema, tally, history), cls(tally, _means(table))

    def plus(self, table: Table, learner: CountLearner, model: Model) -> tuple[Model, "Batches"]:
        grown = tuple(map(_with_new_labels, model.schema.attributes, table.attributes))
        schema = replace(model.schema, attributes=grown)
        learner.check_size(schema.sizes, len(schema.class_labels), schema.names)
        batch = learner.tally(training_rows(table, schema))
        tally = self.tally.widened(schema.sizes) + batch
        # By shares, since sums could overflow.
        share = batch.known_weights() / np.maximum(tally.known_weights(), _TINY)
        means = self.means * (1 - share) + _means(table) * share
        history = provenance(table.source, model.provenance["rows"] + len(table))
        model = model_of_tally(learner, _refilled(schema, tally, means), tally, history)
        return model, Batches(tally, means)

    def to_plain(self) -> dict[str, Any]:
        """For pickles, which every later release must open."""
        counts = self.tally.with_gaps
        tables = {"classes": counts.classes, "singles": counts.singles, "pairs": counts.pairs}
        return tables | {"whole": counts.whole, "means": self.means}

    @classmethod
    def from_plain(cls, stored: dict[str, Any], model: Model) -> "Batches":
        tables = (stored[key] for key in ("classes", "singles", "pairs"))
        tally = Tally.of_tables(model.schema.sizes, *tables, whole=stored["whole"])
        if "sums" in stored:  # as in release 1.0.0
            return cls(tally, stored["sums"] / np.maximum(tally.known_weights(), _TINY))
        return cls(tally, stored["means"])


def _means(table: Table) -> Floats:
    def mean(column: Column) -> float:
        values, weights = column.values, table.weights
        if not (known := np.isfinite(values)).all():
            values, weights = values[known], None if weights is None else weights[known]
        return mean_of(values, weights) if len(values) else 0.0

    return np.array([0.0 if column.has_labels else mean(column) for column in table.attributes])


def _with_new_labels(attribute: Attribute, column: Column) -> Attribute:
    places = match(column.labels, attribute.labels)
    new = [label for label, place in zip(column.labels, places, strict=True) if place == GAP]
    return replace(attribute, labels=(*attribute.labels, *new))


def _refilled(schema: Schema, tally: Tally, means: Floats) -> Schema:
    def refilled(place: int, old: Attribute) -> Attribute:
        weights = tally.value_weights(place)
        if old.kind == "nominal":
            new = Attribute.nominal(old.name, old.labels, weights[: len(old.labels)])
        else:
            new = Attribute.binned(old.name, old.kind, np.array(old.cuts), means[place])
        return replace(old, fill=new.fill)

    return replace(schema, attributes=tuple(map(refilled, range(len(means)), schema.attributes)))
