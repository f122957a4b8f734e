"""A trained model as plain data, and the class that it ranks rows by."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb._version import __version__
from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.notices import argument, note
from weka_hnb.core.options import LearnerSpec
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.table.matching import is_marker, match
from weka_hnb.table.schema import Schema

_HANDFUL, _MOST_STRAY_ROWS = 5, 30
_PLACEHOLDERS = {"tbd", "tbc", "tba", "todo", "pending", "unknown", "unlabeled", "unlabelled", "-"}


@dataclass(frozen=True, eq=False)
class TrainedModel:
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


def stray_classes(class_rows: ArrayLike) -> NDArray[np.bool_]:
    """Which classes have so few rows, beside two real ones, that they are likely slips.

    A handful is judged against the second largest class, so that a small table has no strays
    merely for being small, and a large one may have strays of more than five rows.
    """
    rows = np.asarray(class_rows, np.float64)
    second = np.sort(rows)[-2] if len(rows) > 1 else 0.0
    in_a_large_table = max(second / 500, min(_MOST_STRAY_ROWS, second / 25))
    in_a_usual_table = min(_HANDFUL, second / 4)
    in_a_tiny_table = min(1, second / 2)
    handful = max(in_a_large_table, in_a_usual_table, in_a_tiny_table)
    return (rows > 0) & (rows <= handful)


def rarest_class(class_rows: ArrayLike, labels: Sequence[str]) -> int:
    """The rarest class that has rows and is no stray. A tie goes to the last label by its text."""
    rows = np.asarray(class_rows, np.float64)
    real = (rows > 0) & ~stray_classes(rows)
    means_none = [is_marker(label) or label.lower() in _PLACEHOLDERS for label in labels]
    named = real & ~np.array(means_none)
    rows = np.where(named if named.sum() >= 2 else real, rows, np.inf)
    return max(np.flatnonzero(rows == rows.min()).tolist(), key=labels.__getitem__)


def named_class(given: str, class_name: str, labels: Sequence[str]) -> int:
    (position,) = match([given], labels)
    if position == GAP:
        asked = argument("positive", given)
        raise InputError(f"{asked} is no value of {class_name!r}; {suggest(given, labels)}")
    return position


def default_positive(model: TrainedModel) -> int:
    """The class that training was given, or else the rarest."""
    labels, weights = model.schema.class_labels, model.class_weights
    if model.positive is not None:
        return labels.index(model.positive)
    return rarest_class(np.round(weights / weights.sum() * model.provenance["rows"], 6), labels)


def positive_class(model: TrainedModel, given: str | None) -> int:
    """The class that ``given`` names, if any. A note says which, if the user never chose."""
    name, labels = model.schema.class_name, model.schema.class_labels
    if len(labels) < 2:
        raise InputError("the model knows one class only; train it on two or more")
    if given is not None:
        return named_class(given, name, labels)
    positive = default_positive(model)
    if model.positive is None:
        weights = model.class_weights
        has_rarer = ((weights > 0) & (weights < weights[positive])).any()
        why = "the rarest class but for stray labels" if has_rarer else "the rarest class"
        remedy = f"{argument('positive')} picks another"
        note(f"ranking by {name} = {labels[positive]!r}, {why}; {remedy}")
    return positive
