"""What a model knows of its training table, and how it turns rows into codes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from weka_hnb.errors import InputError
from weka_hnb.learners.arrays import GAP, Codes, Floats, Ints
from weka_hnb.table.binning import Binning, cut_points
from weka_hnb.table.table import Column, Kind, Table

# Told of a column's name and of those labels in it that the schema lacks.
OnUnseen = Callable[[str, list[str]], None]


@dataclass(frozen=True)
class Attribute:
    """A predictor: nominal, with labels, or else numeric or a date, with cut points."""

    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    fill: int = 0  # the code of the training mode or mean

    @classmethod
    def nominal(cls, name: str, labels: Sequence[str], label_weights: Floats) -> "Attribute":
        # Tied modes go by their text, so that the order of declaration changes no score.
        heaviest = np.flatnonzero(label_weights >= label_weights.max(initial=0) * (1 - 1e-12))
        mode = min(heaviest.tolist(), key=labels.__getitem__) if len(labels) else 0
        return cls(name, "nominal", labels=tuple(labels), fill=mode)

    @classmethod
    def binned(cls, name: str, kind: Kind, cuts: Floats, mean: float) -> "Attribute":
        # A mean that lies on a cut point must not change bins with the order of summation.
        rounding = 1e-13 * np.abs(cuts).max(initial=0)
        fill = int(np.searchsorted(cuts, mean - rounding))
        return cls(name, kind, cuts=tuple(cuts.tolist()), fill=fill)

    @property
    def size(self) -> int:
        return max(1, len(self.labels)) if self.kind == "nominal" else len(self.cuts) + 1

    def encode(self, column: Column, on_unseen: OnUnseen | None = None) -> Ints:
        if self.kind == "nominal":
            return encode_labels(column, self.labels, on_unseen)
        return np.where(np.isnan(column.values), GAP, np.searchsorted(self.cuts, column.values))


@dataclass(frozen=True)
class Schema:
    attributes: tuple[Attribute, ...]
    class_name: str
    class_labels: tuple[str, ...]
    left_out: dict[str, str] = field(default_factory=dict)  # other columns, with the reasons

    @classmethod
    def fit(
        cls,
        table: Table,
        left_out: dict[str, str] | None = None,
        binning: Binning = "equal-width",
        bins: int = 10,
        impute: bool = True,
    ) -> "Schema":
        """From a table in which every row has a class and a weight above zero."""
        target, left_out = table.target, left_out or {}
        weights = np.ones(len(table)) if table.weights is None else table.weights

        def attribute(column: Column) -> Attribute:
            known = ~column.gaps
            values, heft = column.values[known], weights[known]
            if column.has_labels:
                label_weights = np.bincount(values, heft, len(column.labels)).astype(np.float64)
                return Attribute.nominal(column.name, column.labels, label_weights)
            mean = float((values * heft).sum() / heft.sum()) if len(values) else 0.0
            if impute and binning != "equal-width":  # Weka fills the gaps before it bins
                values = np.where(known, column.values, mean)
                cuts = cut_points(binning, bins, values, target.values, weights)
            else:
                cuts = cut_points(binning, bins, values, target.values[known], heft)
            return Attribute.binned(column.name, column.kind, cuts, mean)

        attributes = tuple(attribute(c) for c in table.attributes if c.name not in left_out)
        return cls(attributes, target.name, tuple(target.labels), left_out)

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def sizes(self) -> Ints:
        return np.array([attribute.size for attribute in self.attributes], np.int64)

    @property
    def fill(self) -> Codes:
        return np.array([attribute.fill for attribute in self.attributes], np.int16)

    def encode(self, table: Table, on_unseen: OnUnseen | None = None) -> Codes:
        """Columns are matched by name and labels by text. An unseen label becomes a gap."""
        codes = np.empty((len(table), len(self.attributes)), np.int16, order="F")
        places = match(self.names, table.names)
        if absent := [name for name, place in zip(self.names, places, strict=True) if place == GAP]:
            listed = ", ".join(map(repr, absent))
            raise InputError(f"{table.source}: lacks {listed}, which the model needs; add it")
        for i, attribute in enumerate(self.attributes):
            column = table.columns[places[i]]
            if column.gaps.all():
                codes[:, i] = GAP
            elif column.has_labels == (attribute.kind == "nominal"):
                codes[:, i] = attribute.encode(column, on_unseen)
            else:
                raise InputError(
                    f"{table.source}: column {column.name!r} is {column.kind}, but was "
                    f"{attribute.kind} in training; give it the same type"
                )
        return codes

    def encode_classes(self, table: Table, on_unseen: OnUnseen | None = None) -> Ints:
        """Each row's class, or a gap where it has none or the table has no such column."""
        place = match([self.class_name], table.names)[0]
        if place == GAP or not table.columns[place].has_labels:
            return np.full(len(table), GAP)
        return encode_labels(table.columns[place], self.class_labels, on_unseen)


def match(wanted: Iterable[str], offered: Sequence[str]) -> list[int]:
    """The place of each wanted text among those offered, or GAP.

    Text that differs in letter case alone matches, if just one such text is offered.
    """
    exact = {text: place for place, text in enumerate(offered)}
    folded: dict[str, int] = {}
    for place, text in enumerate(offered):
        folded[text.casefold()] = GAP if text.casefold() in folded else place
    return [exact.get(text, folded.get(text.casefold(), GAP)) for text in wanted]


def encode_labels(column: Column, labels: Sequence[str], on_unseen: OnUnseen | None = None) -> Ints:
    places = np.array([*match(column.labels, labels), GAP])
    codes = places[column.values]
    if on_unseen and (places[:-1] == GAP).any():
        unseen = np.unique(column.values[(codes == GAP) & (column.values != GAP)])
        if len(unseen):
            on_unseen(column.name, [column.labels[place] for place in unseen])
    return codes
