"""A trained model, and how one is trained on a table in memory."""

import platform
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import numpy as np

from weka_hnb._version import __version__
from weka_hnb.arrays import Floats
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.layout import layout_of
from weka_hnb.counts.rows import Rows, check_weights
from weka_hnb.counts.tally import Tally
from weka_hnb.errors import InputError
from weka_hnb.forms.fitted import Fitted
from weka_hnb.learners.learner import CountLearner, Learner
from weka_hnb.options import LearnerSpec
from weka_hnb.table.binning import bin_codes
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Table

_ROWS_INSPECTED = 4_000
_LEAST_MERGED_ROWS = 10
_LEAST_MERGED_SHARE = 0.02
_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Model:
    """Score a table with ``model.fitted.log_scores(model.schema.encode(table))``."""

    learner: LearnerSpec
    schema: Schema
    fitted: Fitted
    class_weights: Floats  # the training weight of each class
    provenance: dict[str, Any]  # JSON values only
    # For people to read: the training weight by (value, class), as ``Layout`` places them.
    value_weights: Floats | None = None
    # What an estimator needs to be itself again, such as the type of its classes. JSON values only.
    estimator: dict[str, Any] = field(default_factory=dict)
    # What ``train`` found out and was told, for judging the model later. JSON values only.
    training_profile: dict[str, Any] | None = None
    estimate: dict[str, Any] | None = None
    positive: str | None = None


def provenance(source: str, rows: int) -> dict[str, Any]:
    return {
        "source": PurePath(source).name or source,  # models get shared; their folders should not
        "rows": rows,
        "trained": datetime.now(UTC).isoformat(timespec="seconds"),
        "weka_hnb": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
    }


def training_rows(table: Table, schema: Schema) -> Rows:
    """``table`` encoded for a learner. Every row has a class."""
    codes, classes = schema.encode(table), schema.encode_classes(table)
    return Rows.of(codes, classes, schema.sizes, len(schema.class_labels), table.weights)


def usable_rows(table: Table) -> Table:
    """The rows that have a class and a weight above zero."""
    usable = ~table.target.gaps
    if table.weights is not None:
        usable &= table.weights > 0
    return table if usable.all() else table.take(usable)


def fit_model(table: Table, learner: Learner, left_out: dict[str, str] | None = None) -> Model:
    table = usable_rows(table)
    schema = fit_schema(table, learner, left_out)
    rows = training_rows(table, schema)
    fitted, seen = learner.fit_encoded(rows, schema), Counts.of(rows, pairs=False)
    history = provenance(table.source, len(table))
    return Model(learner.spec(), schema, fitted, seen.classes, history, seen.singles)


def fit_schema(table: Table, learner: Learner, left_out: dict[str, str] | None) -> Schema:
    """The schema of usable rows, once it is known that the learner has room for it."""
    if not len(table):
        raise InputError(f"{table.source}: no row has both a class and a weight above zero")
    if table.weights is not None:  # binning reads them before the rows are encoded
        check_weights(table.weights, f"{table.source}: row weights")
    schema = learner.schema(table, left_out)
    learner.check_size(schema.sizes, len(schema.class_labels), schema.names)
    return schema


def model_of_tally(
    learner: CountLearner, schema: Schema, tally: Tally, history: dict[str, Any]
) -> Model:
    fitted = learner.fit_tally(tally, schema.fill)
    return Model(learner.spec(), schema, fitted, tally.with_gaps.classes, history, tally.singles())


def crowded_bins(model: Model, table: Table) -> str | None:
    """The start of a warning, if bins of equal width put most rows of a column together.

    A bin that is full of one common value loses nothing, and so does not count.
    """
    if model.learner.options.get("binning") != "equal-width" or model.value_weights is None:
        return None
    layout, shares = layout_of(model.schema.sizes), {}
    weights = model.value_weights.sum(axis=1)
    for place, attribute in enumerate(model.schema.attributes):
        by_bin = weights[layout.span(place)]
        most = np.clip(3 / len(by_bin), 0.5, 0.9)  # of a few bins, one is bound to hold much
        if attribute.cuts and by_bin.max() > most * by_bin.sum():
            values = table.column(attribute.name).values[:: 1 + len(table) // _ROWS_INSPECTED]
            inside = values[bin_codes(values, attribute.cuts) == by_bin.argmax()]
            merged = len(inside) - np.unique(inside, return_counts=True)[1].max(initial=0)
            if merged >= max(_LEAST_MERGED_ROWS, _LEAST_MERGED_SHARE * len(values)):
                shares[attribute.name] = by_bin.max() / by_bin.sum()
    worst = sorted(shares, key=shares.__getitem__, reverse=True)
    listed = ", ".join(f"{name!r} ({int(100 * shares[name])}%)" for name in worst[:_MOST_NAMED])
    more = f" and {len(worst) - _MOST_NAMED} more" if len(worst) > _MOST_NAMED else ""
    return (
        f"most rows fall in one bin of {listed}{more}, which hides how they differ"
        if worst
        else None
    )
