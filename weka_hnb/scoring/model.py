"""A trained model as plain data, and the class that it ranks rows by."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb._version import __version__
from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.notices import argument, note
from weka_hnb.core.options import LearnerSpec
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.terms import Lookups, Term
from weka_hnb.table.codes import layout_of
from weka_hnb.table.matching import is_marker, match
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Table

_HANDFUL, _MOST_STRAY_ROWS = 5, 30
_PLACEHOLDERS = {"tbd", "tbc", "tba", "todo", "pending", "unknown", "unlabeled", "unlabelled", "-"}

# A figure that is picked out for the reader rests on this many rows, or a tenth of a small table.
_SOLID_ROWS, _SOLID_SHARE = 30, 0.1


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A fitted learner, with the schema that encodes rows for it."""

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

    def log_scores(self, table: Table) -> Floats:
        return self.fitted.log_scores(self.schema.encode(table))

    @cached_property
    def bands(self) -> list[Bands]:
        """Those of each column: a card's, or else one for each code."""
        attributes, card = self.schema.attributes, self.fitted.card
        if card is None:
            return [Bands.of(*each) for each in enumerate(attributes)]
        groups = np.split(card.bands, self.fitted.sizes.cumsum()[:-1])
        return list(map(Bands, range(len(attributes)), attributes, groups))

    @cached_property
    def columns(self) -> list[Term]:
        """Each column's own term: what a value says when nothing else is known."""
        layout, joint = layout_of(self.fitted.sizes), self.fitted.scorecard
        alone: Any = sum(part.alone_terms() for part in self.fitted.form.naive.parts)
        terms = []
        for bands, span in zip(self.bands, layout.spans, strict=True):
            firsts = np.unique(bands.places, return_index=True)[1]  # a band's codes are all alike
            weights, errors = np.zeros((len(bands), len(self.class_weights))), None
            if self.value_weights is not None:
                np.add.at(weights, bands.groups, self.value_weights[span])
                gaps = self.class_weights - weights.sum(axis=0)
                weights[-1] = np.where(gaps > 1e-9 * self.class_weights, gaps, 0.0)
            if joint and joint.errors is not None:
                errors = np.pad(joint.errors[span], [(0, 1), (0, 0)])[firsts]
            values = alone[span.start + bands.column + firsts]
            terms.append(self._as_scored(Term((bands,), values, weights, errors)))
        return terms

    @cached_property
    def pairs(self) -> list[Term]:
        """With the schema's own attributes, which may have gained markers since the fit."""
        rebound = {
            bands: replace(bands, attribute=self.schema.attributes[bands.column])
            for pair in self.fitted.pairs
            for bands in pair.axes
        }
        return [
            self._as_scored(replace(pair, axes=tuple(rebound[bands] for bands in pair.axes)))
            for pair in self.fitted.pairs
        ]

    @cached_property
    def terms(self) -> list[Term] | None:
        """Those that add up to a row's log scores, with the prior; or None if no tables do."""
        lookups, *others = self.fitted.form.naive.parts
        if others or not self.fitted.is_additive or not isinstance(lookups, Lookups):
            return None
        if (lookups.parents < 0).all():
            return [*self.columns, *self.pairs]
        terms = []
        for at in range(len(self.bands)):
            axes = tuple(self.bands[j] for j in lookups.family(at))
            table = lookups.table(at)
            terms.append(self._as_scored(Term(axes, table, np.zeros_like(table))))
        return terms

    @property
    def addends(self) -> list[tuple[Bands, ...]]:
        """The columns that each of ``Fitted.addends`` is put down to."""
        return [(bands,) for bands in self.bands] + [pair.axes for pair in self.pairs]

    @property
    def row_weight(self) -> float:
        """That of one training row: 1, or less if the weights were smaller."""
        return min(1.0, float(self.class_weights.sum()) / max(1, self.provenance["rows"]))

    @property
    def solid_rows(self) -> float:
        """The least training weight that is more than a handful of rows, if rows are recorded."""
        total = 0.0 if self.value_weights is None else float(self.class_weights.sum())
        return min(_SOLID_ROWS * self.row_weight, _SOLID_SHARE * total)

    def _as_scored(self, term: Term) -> Term:
        """Where the model fills gaps, the last place of an axis scores as the value filled in."""
        values = term.log_values
        for axis, bands in enumerate(term.axes):
            filled = bands.places[self.fitted.fill[bands.column]]
            values = values.take([*range(len(bands) - 1), filled], axis)
        return replace(term, log_values=values, log_prior=self.fitted.log_prior)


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
