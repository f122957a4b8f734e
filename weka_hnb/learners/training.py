"""A model from a learner and a table: all at once, or batch by batch with the same result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.learners.counts import Counts, Tally
from weka_hnb.learners.learner import CountLearner, Learner
from weka_hnb.scoring.model import TrainedModel, provenance
from weka_hnb.table.matching import match
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.summary import Summary
from weka_hnb.table.table import Column, Table

# The share of all rows that may be unlike the first batch. A short one is allowed more.
_LEAST_ALLOWED, _MOST_ALLOWED, _CHANCE_ROWS = 0.05, 0.45, 12


def usable_rows(table: Table) -> Table:
    """The rows that have a class and a weight above zero."""
    usable = ~table.target.gaps & (table.row_weights > 0)
    return table if usable.all() else table.take(usable)


def fit_model(
    table: Table, learner: Learner, left_out: dict[str, str] | None = None
) -> TrainedModel:
    return next(fit_models(table, learner, left_out))


def fit_models(
    table: Table, learner: Learner, left_out: dict[str, str] | None = None
) -> Iterator[TrainedModel]:
    """The model, and then those that the learner sets it against, such as cards of other sizes."""
    table = usable_rows(table)
    _check_rows(table)
    for schema, rows, fitted in learner.fits(table, left_out):
        seen = Counts.of(rows, pairs=False)
        history = provenance(table.source, len(table))
        yield TrainedModel(learner.spec(), schema, fitted, seen.classes, history, seen.singles)


def _check_rows(table: Table) -> None:
    if not len(table):
        raise InputError(f"{table.source}: no row has both a class and a weight above zero")


def model_of_tally(
    learner: CountLearner, schema: Schema, tally: Tally, history: dict[str, Any]
) -> TrainedModel:
    fitted = learner.fit_tally(tally, schema.fill)
    return TrainedModel(
        learner.spec(), schema, fitted, tally.with_gaps.classes, history, tally.singles()
    )


class FirstBatch(NamedTuple):
    """The rows that the bins came from, and how many later ones those bins were not made for."""

    rows: int
    ranges: list[tuple[float, float]]  # of each attribute's numbers
    classes: list[int] | None  # those that the bins were chosen to tell apart
    beyond: Any = 0  # later rows outside each attribute's range, and then those of other classes

    def followed_by(self, table: Table, classes: Ints, rows_so_far: int) -> "FirstBatch":
        """Refuses rows that were sorted, on which ``fit`` would find other bins."""
        beyond = [
            0 if column.has_labels else ((column.values < low) | (column.values > high)).sum()
            for column, (low, high) in zip(table.attributes, self.ranges, strict=True)
        ]
        beyond.append(np.isin(classes, self.classes or classes, invert=True).sum())
        totals = np.add(self.beyond, beyond)
        allowed = min(_LEAST_ALLOWED + _CHANCE_ROWS / self.rows, _MOST_ALLOWED)
        if totals.max() > allowed * rows_so_far:
            lacks = [f"a value of {column.name!r} outside its range" for column in table.attributes]
            lacks.append("a class that it lacked")
            raise InputError(
                f"the first batch fixed the bins, but {totals.max() / rows_so_far:.0%} of the rows "
                f"so far have {lacks[totals.argmax()]}; shuffle the rows, or start with a larger "
                "batch that is drawn from them all"
            )
        return self._replace(beyond=totals)


@dataclass(frozen=True, eq=False)
class Batches:
    """What a model needs, besides itself, to take more rows.

    The first batch fixes the columns, their bins and the classes. Labels may be added later.
    A batch has the attributes in the schema's order, and only rows with a class and a weight.
    """

    tally: Tally
    means: Floats  # of each numeric attribute, to fill its gaps
    first_batch: FirstBatch | None  # an old pickle has none

    @classmethod
    def first(cls, table: Table, learner: CountLearner) -> tuple[TrainedModel, "Batches"]:
        _check_rows(table)
        schema = learner.checked_schema(table, None)
        tally = learner.tally(schema.rows_of(table))
        history = provenance(table.source, len(table))
        numbers = [
            Summary() if each.has_labels else Summary.of(each, table.weights)
            for each in table.attributes
        ]
        by_class = learner.binning_rule in ("auto", "mdl") and any(each.weight for each in numbers)
        first = FirstBatch(
            len(table),
            [(each.low, each.high) for each in numbers],
            np.flatnonzero(tally.with_gaps.classes).tolist() if by_class else None,
        )
        batches = cls(tally, np.array([each.mean for each in numbers]), first)
        return model_of_tally(learner, schema, tally, history), batches

    def plus(
        self, table: Table, learner: CountLearner, model: TrainedModel
    ) -> tuple[TrainedModel, "Batches"]:
        before, first = model.schema.attributes, self.first_batch
        had_gaps = self.tally.known_weights() < model.class_weights.sum() * (1 - 1e-9)
        were_constant = [low == high for low, high in first.ranges] if first else repeat(False)
        grown = tuple(map(_grown, before, table.attributes, had_gaps, were_constant))
        schema = replace(model.schema, attributes=grown)
        learner.check_size(schema.sizes, len(schema.class_labels), schema.names)
        rows = schema.rows_of(table)
        rows_so_far = model.provenance["rows"] + len(table)
        first = first and first.followed_by(table, rows.classes, rows_so_far)
        was, now = (
            {i for i, each in enumerate(group) if each.gap_is_value} for group in (before, grown)
        )
        earlier = self.tally.widened(schema.sizes, now - was, was - now)
        weights, summaries = earlier.known_weights(), []
        for at, (attribute, column) in enumerate(zip(grown, table.attributes, strict=True)):
            by_label = dict(zip(attribute.labels, earlier.value_weights(at), strict=False))
            so_far = Summary(by_label, weights[at], self.means[at])
            summaries.append(so_far + Summary.of(column, table.weights))
        schema = replace(schema, attributes=tuple(map(Attribute.filled, grown, summaries)))
        tally = earlier + learner.tally(rows)
        model = model_of_tally(learner, schema, tally, provenance(table.source, rows_so_far))
        return model, Batches(tally, np.array([each.mean for each in summaries]), first)

    def to_plain(self) -> dict[str, Any]:
        """For pickles, which every later release must open."""
        counts = self.tally.with_gaps
        tables = {"classes": counts.classes, "singles": counts.singles, "pairs": counts.pairs}
        first = self.first_batch and self.first_batch._asdict()
        return tables | {"whole": counts.whole, "means": self.means, "first_batch": first}

    @classmethod
    def from_plain(cls, stored: dict[str, Any], model: TrainedModel) -> "Batches":
        tables = (stored[key] for key in ("classes", "singles", "pairs"))
        tally = Tally.of_tables(model.schema.sizes, *tables, whole=stored["whole"])
        first = stored.get("first_batch")
        return cls(tally, stored["means"], first and FirstBatch(**first))


def _grown(attribute: Attribute, column: Column, had_gaps: bool, was_constant: bool) -> Attribute:
    """With a batch's new labels. It is ticked or blank while it has one value, and gaps."""
    places = match(column.labels, attribute.labels)
    new = [label for label, place in zip(column.labels, places, strict=True) if place == GAP]
    labels = (*attribute.labels, *new)
    has_gaps = attribute.gap_is_value or had_gaps or column.gaps.any()
    is_ticked = has_gaps and (was_constant or len(labels) == 1)
    return replace(attribute, labels=labels, gap_is_value=bool(is_ticked))
