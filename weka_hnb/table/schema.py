"""What a model knows of its training table, and how it turns rows into codes."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.threads import spread
from weka_hnb.table.as_trained import columns_as_trained
from weka_hnb.table.binning import (
    Binning,
    bin_codes,
    cut_points,
    equal_width_cuts,
    mean_of,
    rows_for_auto,
)
from weka_hnb.table.codes import Rows
from weka_hnb.table.labels import POOLED, is_ticked_or_blank, marked, numbers_among
from weka_hnb.table.matching import BLANKS, LabelMatcher, clean, is_marker, listed, match_names
from weka_hnb.table.summary import Summary
from weka_hnb.table.table import UNSPELLED, Column, Kind, Spelling, Table
from weka_hnb.table.values import EXACT_WHOLE_FLOATS, as_typed, is_gap, label_text

_NUMBERS = {float, int, bool, np.float64, np.int64}
_PLAIN = {str, *_NUMBERS}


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
    whole: bool = False  # every training value was a whole number, or a date with no time
    spelling: Spelling = UNSPELLED
    special: tuple[float, ...] = ()  # numbers that are codes; each has a code after the bins
    missing: tuple[str, ...] = ()  # the training table's own markers for a gap

    def filled(self, summary: Summary) -> "Attribute":
        """With the summary's mean or mode to fill gaps, and its new labels after the old."""
        if self.kind != "nominal":
            # A mean that lies on a cut point must not change bins with the order of summation.
            rounding = 1e-13 * (max(map(abs, self.cuts), default=0) or 1.0)
            return replace(self, fill=bisect_left(self.cuts, summary.mean - rounding))
        weights = dict.fromkeys(self.labels, 0.0)
        for label, weight in sorted(summary.by_label.items()):
            place = self.matcher.place(label)
            own = label if place == GAP else self.labels[place]
            weights[own] = weights.get(own, 0) + weight
        heaviest = max(weights.values(), default=0) * (1 - 1e-12)
        # Tied modes go by their text, so that the order of declaration changes no score.
        modes = [POOLED] if POOLED in weights else [x for x in weights if weights[x] >= heaviest]
        labels = tuple(weights)
        return replace(self, labels=labels, fill=labels.index(min(modes)) if modes else 0)

    @property
    def size(self) -> int:
        if self.kind == "nominal":
            return max(1, len(self.labels)) + self.gap_is_value
        return self.bins + len(self.special) + self.gap_is_value

    @property
    def regular_values(self) -> int:
        """How many codes are bins or labels. The special values and the gap follow them."""
        return self.size - self.gap_is_value - len(self.special)

    @property
    def bins(self) -> int:
        return len(self.cuts) + 1

    @cached_property
    def exact_codes(self) -> dict[float, int]:
        """The numbers that do not go by the cuts: special values, and markers for a gap."""
        if self.kind != "numeric":
            return {}
        special = {value: self.bins + at for at, value in enumerate(self.special)}
        return special | dict.fromkeys(numbers_among(self.missing), self.gap_code)

    @property
    def gap_code(self) -> int:
        return self.size - 1 if self.gap_is_value else GAP

    @cached_property
    def matcher(self) -> LabelMatcher:
        return LabelMatcher(self.labels)

    def label_code(self, label: str) -> int:
        """A label that training never saw is GAP, even where a gap has a code of its own.

        NA and the like are gaps wherever training did not have them as labels.
        """
        place = self.matcher.place(label)
        if place == GAP and (is_marker(label) or marked([label], self.missing)[0]):
            return self.gap_code
        return place

    def encode(self, column: Column) -> NDArray[Any]:
        if self.kind == "nominal":
            if not self.gap_is_value and tuple(column.labels) == self.labels:
                return column.values
            places = [*map(self.label_code, column.labels), self.gap_code]
            return np.array(places, np.int32).take(column.values)
        codes = bin_codes(column.values, self.cuts)
        if self.gap_is_value:
            codes = np.where(codes == GAP, np.int16(self.gap_code), codes)
        for value, code in self.exact_codes.items():
            codes[column.values == value] = code
        return codes

    def encode_cell(self, cell: Any) -> int:
        """As ``encode_cells``, but quick for a gap, a label and a truth value."""
        if is_gap(cell):
            return self.gap_code
        if self.kind == "nominal" and isinstance(cell, str | int | float):
            return self.label_code(clean(label_text(cell)))
        return self.encode_cells([cell])[0]

    def encode_cells(self, cells: Sequence[Any]) -> list[int]:
        """The codes of cells as a file or a frame would hold them."""
        (column,) = columns_as_trained([self], [np.fromiter(cells, object, len(cells))])
        return self.encode(column).tolist()

    @cached_property
    def shortcut(self) -> tuple[dict[Any, int], float]:
        """The cells that are looked up, and the size of the largest number that the cuts place."""
        if self.kind == "nominal":
            return {label: at for at, label in enumerate(self.labels) if label not in BLANKS}, -1
        if self.kind == "date":
            return {}, -1
        largest = min(self.spelling.most_without_sign, EXACT_WHOLE_FLOATS - 1)
        # A cut point that passed through single precision may lie just above itself.
        singles = np.array([cut for cut in self.cuts if abs(cut) < largest], np.float32)
        codes = bin_codes(as_typed(singles), self.cuts).tolist()
        return dict(zip(singles.tolist(), codes, strict=True)) | self.exact_codes, largest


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
        columns = table.predictors(left_out)
        sample = rows_for_auto(target.values) if binning == "auto" else slice(None)

        def fit(column: Column) -> Attribute:
            summary = Summary.of(column, table.weights)
            cuts = np.empty(0)
            if summary.weight and binning == "equal-width":
                cuts = equal_width_cuts(summary.low, summary.high, bins)
            elif summary.weight:
                cuts = _cuts(column, table, binning, bins, impute, sample)
            return Attribute(
                column.name,
                "nominal" if column.has_labels else column.kind,
                tuple(column.labels),
                tuple(cuts.tolist()),
                ordered=column.ordered,
                gap_is_value=is_ticked_or_blank(column),
                whole=in_whole_days(column),
                spelling=column.spelling,
            ).filled(summary)

        attributes = tuple(spread(fit, columns, len(table) * len(columns)))
        return cls(attributes, target.name, tuple(target.labels), left_out)

    def to_plain(self) -> dict[str, Any]:
        """As JSON values."""
        return asdict(self)

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> "Schema":
        """From ``to_plain`` of any release. Raises ValueError if it is unsound."""
        schema = msgspec.convert(stored, cls)
        names, labels = [*schema.names, schema.class_name], schema.class_labels
        if (
            _has_repeats(names)
            or _has_repeats(labels)
            or not all(map(_is_sound, schema.attributes, stored["attributes"]))
        ):
            raise ValueError("the columns are not as any release writes them")
        return schema

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def sizes(self) -> Ints:
        return np.array([attribute.size for attribute in self.attributes], np.int64)

    @property
    def fill(self) -> Codes:
        return np.array([attribute.fill for attribute in self.attributes], np.int16)

    @property
    def missing(self) -> tuple[str, ...]:
        """The training table's own markers for a gap."""
        return self.attributes[0].missing if self.attributes else ()

    def with_missing(self, markers: Sequence[str]) -> "Schema":
        marked = (replace(each, missing=tuple(dict.fromkeys(markers))) for each in self.attributes)
        return replace(self, attributes=tuple(marked)) if markers else self

    def match_columns(self, offered: Sequence[str], source: str) -> dict[str, str]:
        """The offered name of each attribute, and of the class if it is there."""
        wanted = [*self.names, self.class_name]
        found = match_names([*wanted, *self.left_out], offered)
        if absent := [name for name in self.names if name not in found]:
            spare = sorted(set(offered).difference(found.values()))
            remedy = f"add it, or rename one of {listed(spare)}" if spare else "add it"
            raise InputError(f"{source}: lacks {listed(absent)}, which the model needs; {remedy}")
        return {name: found[name] for name in wanted if name in found}

    def locate(self, offered: Sequence[str], source: str) -> list[int]:
        """The place of each attribute among the column names offered."""
        found = self.match_columns(offered, source)
        places = {name: place for place, name in enumerate(offered)}
        return [places[found[name]] for name in self.names]

    def encode(self, table: Table) -> Codes:
        """Columns are matched by name and labels by text. An unseen label becomes a gap."""
        codes = np.empty((len(table), len(self.attributes)), np.int16, order="F")
        found = self.match_columns(table.names, table.source)

        def encode(i: int) -> None:
            attribute = self.attributes[i]
            column = table.column(found[attribute.name])
            if column.has_labels == (attribute.kind == "nominal"):
                codes[:, i] = attribute.encode(column)
            elif column.gaps.all():
                codes[:, i] = attribute.gap_code
            else:
                raise InputError(
                    f"{table.source}: column {column.name!r} is {column.kind}, but was "
                    f"{attribute.kind} in training; give it the same type"
                )

        spread(encode, range(len(self.attributes)), codes.size)
        return codes

    def rows_of(self, table: Table) -> Rows:
        """``table`` encoded for a learner. Every row has a class."""
        codes = self.encode(table)
        classes = self.encode_classes(table)
        return Rows.of(codes, classes, self.sizes, len(self.class_labels), table.weights)

    def encode_record(self, record: Mapping[Any, Any]) -> list[int]:
        """The codes of one row, given as a dict of cells by column name.

        A clean number or a known label is looked up in plain Python, which is far quicker than
        numpy for a single cell. Any other cell goes the way of a frame's.
        """
        codes = []
        try:
            for name, cuts, known, largest, attribute in self._shortcuts:
                cell = record[name]
                if type(cell) in _PLAIN and cell in known:
                    codes.append(known[cell])
                elif type(cell) in _NUMBERS and abs(cell) <= largest:
                    codes.append(bisect_left(cuts, cell))
                else:
                    codes.append(attribute.encode_cell(cell))
        except KeyError:
            cells = {str(name): cell for name, cell in record.items()}
            found = self.match_columns(list(cells), "X")
            return self.encode_record({name: cells[given] for name, given in found.items()})
        return codes

    def encode_classes(self, table: Table) -> Ints:
        """Each row's class, or a gap where it has none or the table has no such column."""
        trained = [*self.names, self.class_name, *self.left_out]
        name = match_names(trained, table.names).get(self.class_name)
        if name is None or not (column := table.column(name)).has_labels:
            return np.full(len(table), GAP)
        return Attribute(name, "nominal", self.class_labels).encode(column).astype(np.int64)

    @cached_property
    def _shortcuts(self) -> list[tuple[Any, ...]]:
        return [(each.name, each.cuts, *each.shortcut, each) for each in self.attributes]


def _cuts(
    column: Column, table: Table, binning: Binning, bins: int, impute: bool, sample: Ints | slice
) -> Floats:
    """From the rows of ``sample``."""
    values, classes = column.values[sample], table.target.values[sample]
    weights = np.broadcast_to(1.0, len(values)) if table.weights is None else table.weights[sample]
    known = np.isfinite(values)
    if impute and known.any() and not known.all():
        # Weka fills the gaps before it bins. The mean then stands among the values, so not even
        # its last bit may depend on the order of the rows.
        distinct, places = np.unique(values[known], return_inverse=True)
        values = np.where(known, values, mean_of(distinct, np.bincount(places, weights[known])))
    elif not known.all():
        values, classes, weights = values[known], classes[known], weights[known]
    return cut_points(binning, bins, values, classes, weights)


def in_whole_days(column: Column) -> bool:
    return column.kind == "date" and not (column.values % 86_400_000 > 0).any()


def _is_sound(read: Attribute, stored: dict[str, Any]) -> bool:
    return (
        read.kind != "string"
        and stored.keys() <= vars(read).keys()
        and not (read.cuts if read.kind == "nominal" else read.labels)
        and not _has_repeats(read.labels)
        and (read.kind == "numeric" or not read.special)
        and all(map(math.isfinite, (*read.cuts, *read.special)))
        and all(low <= high for low, high in pairwise(read.cuts))
        and 0 <= read.fill < read.size
        and 0 <= (read.spelling.percent or 0) < math.inf
    )


def _has_repeats(texts: Sequence[str]) -> bool:
    return len(set(texts)) < len(texts)
