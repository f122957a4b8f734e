"""What a model knows of its training table, and how it turns rows into codes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import GAP, Codes, Floats, Ints
from weka_hnb.errors import InputError
from weka_hnb.table.binning import Binning, bin_codes, check_binning, cut_points
from weka_hnb.table.table import Column, Kind, Table

# Told of a column's name and of those labels in it that the schema lacks.
OnUnseen = Callable[[str, list[str]], None]

_MOST_NAMED = 8
_TRUTH_VALUES = {"true": "1", "false": "0"}
_NO_FRACTION = re.compile(r"^([+-]?\d+)\.0+$")


@dataclass(frozen=True)
class Attribute:
    """A predictor: nominal, with labels, or else numeric or a date, with cut points."""

    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    fill: int = 0  # the code of the training mode or mean
    ordered: bool = False  # as in Column
    gap_is_value: bool = False  # a gap has a code of its own, the last

    @classmethod
    def nominal(cls, name: str, labels: Sequence[str], label_weights: Floats) -> "Attribute":
        # Tied modes go by their text, so that the order of declaration changes no score.
        heaviest = np.flatnonzero(label_weights >= label_weights.max(initial=0) * (1 - 1e-12))
        mode = min(heaviest.tolist(), key=labels.__getitem__) if len(labels) else 0
        return cls(name, "nominal", labels=tuple(labels), fill=mode)

    @classmethod
    def binned(cls, name: str, kind: Kind, cuts: Floats, mean: float) -> "Attribute":
        # A mean that lies on a cut point must not change bins with the order of summation.
        rounding = 1e-13 * (np.abs(cuts).max(initial=0) or 1.0)
        fill = int(np.searchsorted(cuts, mean - rounding))
        return cls(name, kind, cuts=tuple(cuts.tolist()), fill=fill)

    @property
    def size(self) -> int:
        values = max(1, len(self.labels)) if self.kind == "nominal" else len(self.cuts) + 1
        return values + self.gap_is_value

    @property
    def gap_code(self) -> int:
        return self.size - 1 if self.gap_is_value else GAP

    def encode(self, column: Column, on_unseen: OnUnseen | None = None) -> NDArray[Any]:
        if self.kind == "nominal":
            codes = encode_labels(column, self.labels, on_unseen)
        else:
            codes = bin_codes(column.values, self.cuts)
        return np.where(column.gaps, np.int16(self.gap_code), codes) if self.gap_is_value else codes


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
        check_binning(binning, bins)
        target, left_out = table.target, left_out or {}
        attributes = tuple(
            _nominal(column, table.weights)
            if column.has_labels
            else _binned(column, table, binning, bins, impute)
            for column in table.attributes
            if column.name not in left_out
        )
        return cls(attributes, target.name, tuple(target.labels), left_out)

    def to_plain(self) -> dict[str, Any]:
        """As JSON values."""
        return asdict(self)

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> "Schema":
        attributes = tuple(
            Attribute(
                **{**each, "labels": tuple(each["labels"]), "cuts": tuple(map(float, each["cuts"]))}
            )
            for each in stored["attributes"]
        )
        labels = tuple(stored["class_labels"])
        return cls(attributes, stored["class_name"], labels, dict(stored["left_out"]))

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def sizes(self) -> Ints:
        return np.array([attribute.size for attribute in self.attributes], np.int64)

    @property
    def fill(self) -> Codes:
        return np.array([attribute.fill for attribute in self.attributes], np.int16)

    def locate(self, offered: Sequence[str], source: str) -> list[int]:
        """The place of each attribute among the column names offered."""
        places = self._places(offered)[:-1]
        if absent := [name for name, place in zip(self.names, places, strict=True) if place == GAP]:
            listed = ", ".join(map(repr, absent[:_MOST_NAMED]))
            more = f" and {len(absent) - _MOST_NAMED} more" if len(absent) > _MOST_NAMED else ""
            raise InputError(f"{source}: lacks {listed}{more}, which the model needs; add it")
        return places

    def encode(self, table: Table, on_unseen: OnUnseen | None = None) -> Codes:
        """Columns are matched by name and labels by text. An unseen label becomes a gap."""
        codes = np.empty((len(table), len(self.attributes)), np.int16, order="F")
        places = self.locate(table.names, table.source)
        for i, attribute in enumerate(self.attributes):
            column = table.columns[places[i]]
            if column.has_labels == (attribute.kind == "nominal"):
                codes[:, i] = attribute.encode(column, on_unseen)
            elif column.gaps.all():
                codes[:, i] = attribute.gap_code
            else:
                raise InputError(
                    f"{table.source}: column {column.name!r} is {column.kind}, but was "
                    f"{attribute.kind} in training; give it the same type"
                )
        return codes

    def encode_record(self, record: Mapping[Any, Any]) -> list[int]:
        """The codes of one row, given as a dict of cells by column name."""
        from weka_hnb.table.frames import columns_as_trained, series_by_name

        named = series_by_name(record, "X")
        series = [list(named.values())[place] for place in self.locate(list(named), "X")]
        return self.encode(Table("X", columns_as_trained(self.attributes, series)))[0].tolist()

    def encode_classes(self, table: Table, on_unseen: OnUnseen | None = None) -> Ints:
        """Each row's class, or a gap where it has none or the table has no such column."""
        place = self._places(table.names)[-1]
        if place == GAP or not table.columns[place].has_labels:
            return np.full(len(table), GAP)
        return encode_labels(table.columns[place], self.class_labels, on_unseen).astype(np.int64)

    def _places(self, offered: Sequence[str]) -> list[int]:
        """For the attributes, then the class. No column answers to two names."""
        trained = [*self.names, self.class_name, *self.left_out]
        places = match(trained, offered, str.casefold)
        claims = Counter(places)
        return [
            place if place == GAP or claims[place] == 1 or offered[place] == name else GAP
            for name, place in zip(trained, places, strict=True)
        ][: len(self.attributes) + 1]


def fold_label(label: str) -> str:
    """Alike for Yes and yes, and for the equal values 1, 1.0 and True."""
    folded = unicodedata.normalize("NFKC", label).strip().casefold()
    return _TRUTH_VALUES.get(folded) or _NO_FRACTION.sub(r"\1", folded)


def match(
    wanted: Iterable[str], offered: Sequence[str], fold: Callable[[str], str] = fold_label
) -> list[int]:
    """The place of each wanted text among those offered, or GAP.

    Text that is alike only when folded matches, if just one such text is offered.
    """
    wanted, exact = list(wanted), {text: place for place, text in enumerate(offered)}
    near: dict[str, int] = {}
    if not all(text in exact for text in wanted):
        for place, folded in enumerate(map(fold, offered)):
            near[folded] = GAP if folded in near else place
    return [exact[text] if text in exact else near.get(fold(text), GAP) for text in wanted]


def encode_labels(
    column: Column, labels: Sequence[str], on_unseen: OnUnseen | None = None
) -> NDArray[Any]:
    if tuple(column.labels) == tuple(labels):
        return column.values
    places = np.array([*match(column.labels, labels), GAP], np.int32)
    codes = places.take(column.values)
    if on_unseen and (places[:-1] == GAP).any():
        unseen = np.unique(column.values[(codes == GAP) & (column.values != GAP)])
        if len(unseen):
            on_unseen(column.name, [column.labels[place] for place in unseen])
    return codes


def _nominal(column: Column, weights: Floats | None) -> Attribute:
    tally = np.bincount(np.add(column.values, 1, dtype=np.intp), weights, len(column.labels) + 1)
    attribute = Attribute.nominal(column.name, column.labels, tally[1:].astype(np.float64))
    return replace(attribute, ordered=column.ordered)


def _binned(column: Column, table: Table, binning: Binning, bins: int, impute: bool) -> Attribute:
    known = np.isfinite(column.values)
    if not known.any():
        return Attribute(column.name, column.kind)
    rows: Any = slice(None) if known.all() else known
    values, classes = column.values, table.target.values
    weights = np.broadcast_to(1.0, len(table)) if table.weights is None else table.weights
    if impute and binning != "equal-width" and not known.all():
        # Weka fills the gaps before it bins. The mean then stands among the values, so not even
        # its last bit may depend on the order of the rows.
        distinct, places = np.unique(values[known], return_inverse=True)
        mean = _mean(distinct, np.bincount(places, weights[known]))
        values, rows = np.where(known, values, mean), slice(None)
    else:
        mean = _mean(values[rows], None if table.weights is None else weights[rows])
    cuts = cut_points(binning, bins, values[rows], classes[rows], weights[rows])
    return Attribute.binned(column.name, column.kind, cuts, mean)


def _mean(values: Floats, weights: NDArray[Any] | None) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.nan_to_num(np.average(values, weights=weights)))
