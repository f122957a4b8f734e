"""A model from a learner and a table: all at once, or batch by batch with the same result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.learners.counts import Counts, Tally
from weka_hnb.learners.learner import CountLearner, Learner
from weka_hnb.scoring.model import TrainedModel, provenance
from weka_hnb.table.limits import check_weights
from weka_hnb.table.matching import match
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.summary import Summary
from weka_hnb.table.table import Column, Table

# The share of all rows that may be unlike the first batch. A short one is allowed more.
_LEAST_ALLOWED, _MOST_ALLOWED, _CHANCE_ROWS = 0.05, 0.45, 12


def usable_rows(table: Table) -> Table:
    """The rows that have a class and a weight above zero."""
    usable = ~table.target.gaps
    if table.weights is not None:
        usable &= table.weights > 0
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
        seen, history = Counts.of(rows, pairs=False), provenance(table.source, len(table))
        yield TrainedModel(learner.spec(), schema, fitted, seen.classes, history, seen.singles)


def _check_rows(table: Table) -> None:
    if not len(table):
        raise InputError(f"{table.source}: no row has both a class and a weight above zero")
    if table.weights is not None:  # binning reads them before the rows are encoded
        check_weights(table.weights, lambda row: f"{table.source}: the weight of row {row + 1}")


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
    lows: Floats  # of each attribute; labels have no limits
    highs: Floats
    classes: list[int]  # those that the bins were chosen to tell apart
    beyond: Ints  # later rows outside each attribute's limits, and then those of other classes

    @classmethod
    def of(cls, table: Table, learner: CountLearner) -> "FirstBatch":
        limits = [
            (-np.inf, np.inf)
            if column.has_labels
            else (np.fmin.reduce(column.values), np.fmax.reduce(column.values))
            for column in table.attributes
        ]
        lows, highs = np.array(limits, np.float64).T
        classes = np.arange(len(table.target.labels))
        if learner.binning_rule in ("auto", "mdl") and np.isfinite(lows).any():
            classes = np.flatnonzero(np.bincount(table.target.values))
        return cls(len(table), lows, highs, classes.tolist(), np.zeros(len(lows) + 1, np.int64))

    def followed_by(self, table: Table, classes: Ints, rows_so_far: int) -> "FirstBatch":
        """Refuses rows that were sorted, on which ``fit`` would find other bins."""
        beyond = [
            np.count_nonzero(~(column.gaps | (column.values >= low) & (column.values <= high)))
            for column, low, high in zip(table.attributes, self.lows, self.highs, strict=True)
        ]
        beyond.append(np.count_nonzero(~np.isin(classes, self.classes)))
        totals = self.beyond + beyond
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
        means = [0 if c.has_labels else Summary.of(c, table.weights).mean for c in table.attributes]
        batches = cls(tally, np.array(means, np.float64), FirstBatch.of(table, learner))
        return model_of_tally(learner, schema, tally, history), batches

    def plus(
        self, table: Table, learner: CountLearner, model: TrainedModel
    ) -> tuple[TrainedModel, "Batches"]:
        before, first = model.schema.attributes, self.first_batch
        had_gaps = self.tally.known_weights() < model.class_weights.sum() * (1 - 1e-9)
        were_constant = first.lows == first.highs if first else np.zeros(len(before), np.bool_)
        grown = tuple(map(_grown, before, table.attributes, had_gaps, were_constant))
        schema = replace(model.schema, attributes=grown)
        learner.check_size(schema.sizes, len(schema.class_labels), schema.names)
        rows, rows_so_far = schema.rows_of(table), model.provenance["rows"] + len(table)
        first = first and first.followed_by(table, rows.classes, rows_so_far)
        changes = np.array(
            [a.gap_is_value - b.gap_is_value for a, b in zip(grown, before, strict=True)]
        )
        ticked, unticked = (np.flatnonzero(changes == change).tolist() for change in (1, -1))
        earlier = self.tally.widened(schema.sizes, ticked, unticked)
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
