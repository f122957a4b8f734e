# ruff: noqa
# mypy: ignore-errors
"""The learner: its options, its encoding, and how a fit becomes tables that read as reasons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from weka_hnb.arrays import GAP, Floats, Ints
from weka_hnb.counts.counts import Counts
from weka_hnb.counts.layout import layout_of
from weka_hnb.counts.rows import Rows
from weka_hnb.errors import InputError, suggest
from weka_hnb.forms import Lookups, Pairs, Product
from weka_hnb.forms.fitted import Fitted
from weka_hnb.learners.learner import Learner
from weka_hnb.learners.scorecard.axes import Scale
from weka_hnb.learners.scorecard.bins import fine_cuts
from weka_hnb.learners.scorecard.knobs import K
from weka_hnb.learners.scorecard.search import search
from weka_hnb.learners.scorecard.tables import centre, for_classes, pair_weights, purify
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.table import Column, Table

_DAY = 86_400_000
_MOST_CUTS = 255
_COPIES = 40  # of the tables, which the optimiser keeps
_UNSEEN_CLASS = 0.5  # in rows
_CASES_TO_JUDGE_COPIES = 100
_SHARE_OF_ONE_CLASS = 0.97


@dataclass(frozen=True, kw_only=True)
class Scorecard(Learner):
    name = "scorecard"

    # The most tables for pairs; by default it follows from the number of columns.
    pairs: int | None = field(default=None, metadata={"least": 0})
    # By column: 1 if the odds of the second class may only rise with it, or -1 if only fall.
    monotone: Mapping[str, Literal[-1, 0, 1]] | None = None
    cuts: Mapping[str, Sequence[float]] | None = None  # by column, in place of its own

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, cuts in (self.cuts or {}).items():
            if len(cuts) > _MOST_CUTS or not np.isfinite(cuts).all():
                raise InputError(f"cuts: give {name!r} at most {_MOST_CUTS} finite numbers")

    def schema(self, table: Table, left_out: dict[str, str] | None = None) -> Schema:
        left_out, fixed = left_out or {}, self.cuts or {}
        columns = {each.name: each for each in table.attributes if each.name not in left_out}
        self._check_names(columns, len(table.target.labels))
        attributes = tuple(
            _labelled(column)
            if column.has_labels
            else _binned(column, table.weights, fixed.get(name))
            for name, column in columns.items()
        )
        return Schema(attributes, table.target.name, tuple(table.target.labels), left_out)

    def fit_encoded(self, rows: Rows, schema: Schema) -> Fitted:
        layout, k = layout_of(rows.sizes), rows.n_classes
        by_value = [
            np.bincount(codes * np.intp(k) + rows.classes, rows.weights, size * k).reshape(size, k)
            for codes, size in zip(rows.codes.T, rows.sizes, strict=True)
        ]
        by_class = np.bincount(rows.classes, rows.weights, k)
        columns, classes = _canonical_order(by_value, by_class, schema)
        weights = [table.sum(axis=1) for table in by_value]
        constant = np.log(
            np.where(by_class > 0, by_class, _UNSEEN_CLASS * min(1, by_class.sum() / len(rows)))
        )
        singles = [np.zeros((size, k)) for size in rows.sizes]
        groups = [np.zeros(size, np.int64) for size in rows.sizes]
        members, cells = [], [np.empty((0, k))]
        if len(classes) > 1 and columns:
            rising = 1 if classes[0] < classes[1] else -1
            scales = [
                Scale(
                    place,
                    schema.attributes[i],
                    weights[i],
                    rising * (self.monotone or {}).get(schema.attributes[i].name, 0),
                )
                for place, i in enumerate(columns)
            ]
            for axes, table in search(_cases(rows, columns, classes), scales, self.pairs):
                own, wide = (
                    [columns[axis.attribute] for axis in axes],
                    for_classes(table, classes, k),
                )
                if len(own) == 2:
                    groups[own[0]], groups[own[1]] = (axis.places for axis in axes)
                    members.append(own)
                    cells.append(wide.reshape(-1, k))
                elif own:
                    singles[own[0]] = wide[:, 0]
                else:
                    constant += wide[0, 0]
        flat_groups = np.concatenate([np.empty(0, np.int64), *groups])
        pairs = Pairs(
            rows.sizes,
            flat_groups,
            np.array(members, np.int64).reshape(-1, 2),
            np.concatenate(cells),
        )
        seen_in_pairs = pair_weights(pairs, rows)
        purify(pairs, seen_in_pairs, singles)
        centre(singles, weights, constant)
        lookups = Lookups.without_parents(layout, np.concatenate([np.empty((0, k)), *singles]))
        form = Product(constant - np.logaddexp.reduce(constant), (lookups, pairs))
        no_fill = np.full(len(layout), GAP, np.int16)
        return Fitted(rows.sizes, no_fill, form, {"pair_weights": seen_in_pairs})

    def table_mb(self, sizes: Ints, n_classes: int) -> float:
        return _COPIES * super().table_mb(sizes, n_classes)

    def _check_names(self, columns: dict[str, Column], n_classes: int) -> None:
        for option, given in (("monotone", self.monotone), ("cuts", self.cuts)):
            for name in given or ():
                if name not in columns:
                    raise InputError(
                        f"{option}: {name!r} is no predictor; {suggest(name, columns)}"
                    )
                if columns[name].has_labels and not (
                    option == "monotone" and columns[name].ordered
                ):
                    raise InputError(f"{option}: {name!r} holds labels; name a column of numbers")
        if n_classes > 2 and any((self.monotone or {}).values()):
            raise InputError(f"monotone needs two classes, but there are {n_classes}; leave it out")


def _canonical_order(
    by_value: list[Floats], by_class: Floats, schema: Schema
) -> tuple[list[int], Ints]:
    """The columns that vary and the classes that have rows, in an order set by their counts.

    So the order in which they came changes neither a tie nor a rounding.
    """
    squares = sum(((table**2).sum(axis=0) for table in by_value), np.zeros(len(by_class)))
    keys = np.column_stack((by_class, squares)) / by_class.sum() ** np.array([1, 2])
    classes = sorted(
        np.flatnonzero(by_class),
        key=lambda c: (*keys[c].astype(np.float32), schema.class_labels[c]),
    )

    def signature(i: int) -> tuple[bytes, str]:
        shares = by_value[i][:, classes] / by_class.sum()
        return shares.astype(np.float32).tobytes(), schema.attributes[i].name

    varied = [i for i, table in enumerate(by_value) if np.count_nonzero(table.sum(axis=1)) > 1]
    return sorted(varied, key=signature), np.array(classes)


def _cases(rows: Rows, columns: list[int], classes: Ints) -> Rows:
    """The distinct rows in canonical order, so that a weight of 2 is exactly a repeated row."""
    places = np.zeros(rows.n_classes, np.int64)
    places[classes] = np.arange(len(classes))
    codes = rows.codes.T[columns].T
    cases = Rows(
        codes, places[rows.classes], rows.weights, rows.sizes[columns], len(classes)
    ).distinct()
    typical = np.median(cases.weights)
    if typical == 1 or len(cases) < _CASES_TO_JUDGE_COPIES:
        return cases
    # Rows that recur by chance recur with other classes too. Those that do not are copies or carry
    # survey weights, and would pass for overwhelming evidence.
    patterns = replace(cases, classes=np.zeros_like(cases.classes)).distinct()
    are_copies = typical < 1 or len(patterns) >= _SHARE_OF_ONE_CLASS * len(cases)
    return replace(cases, weights=cases.weights / typical) if are_copies else cases


def _labelled(column: Column) -> Attribute:
    """Only labels that training saw have a place, so that the others have no effect."""
    gaps, *seen = np.bincount(
        np.add(column.values, 1, dtype=np.intp), minlength=len(column.labels) + 1
    )
    labels = [label for label, rows in zip(column.labels, seen, strict=True) if rows]
    labels = labels if column.ordered else sorted(labels)
    return Attribute(
        column.name, "nominal", tuple(labels), ordered=column.ordered, gap_is_value=bool(gaps)
    )


def _binned(column: Column, weights: Floats | None, fixed: Sequence[float] | None) -> Attribute:
    known = np.isfinite(column.values)
    if not known.any():
        return Attribute(column.name, column.kind, gap_is_value=True)
    if fixed is None:
        if weights is None:
            values, totals = np.unique(column.values[known], return_counts=True)
        else:
            values, places = np.unique(column.values[known], return_inverse=True)
            totals = np.bincount(places, weights[known])
        unit = _DAY if column.kind == "date" and not (values % _DAY).any() else 1
        fixed = (fine_cuts(values / unit, totals.astype(np.float64)) * unit).tolist()
    return Attribute(
        column.name,
        column.kind,
        cuts=tuple(sorted(set(map(float, fixed)))),
        gap_is_value=not known.all(),
    )
