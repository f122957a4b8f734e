"""The learner: its options, its encoding, and how a fit becomes tables that read as reasons."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core import threads
from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.learners.learner import Learner, flag
from weka_hnb.learners.scorecard.axes import NO_AXIS, Scale
from weka_hnb.learners.scorecard.bins import binned, labelled
from weka_hnb.learners.scorecard.search import search
from weka_hnb.learners.scorecard.tables import centre, for_classes, pair_weights, purify
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups, Pairs
from weka_hnb.table.codes import Rows, layout_of
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Column, Table

_BINS = (32, 128)
_FEWEST_BINS = 16
_MOST_CUTS = 255
_PAIRS_A_COLUMN = 3
_MOST_PAIRS = 60
# These keep a fit quick where there are very many columns or classes.
_MOST_BIN_CELLS = 100_000  # bins times columns times classes
_MOST_PAIR_TABLES = 1600  # pairs times classes

_COPIES = 40  # of the tables, which the optimiser keeps
_UNSEEN_CLASS = 0.5  # in rows
_CASES_TO_JUDGE_COPIES = 100
_SHARE_OF_ONE_CLASS = 0.97


@dataclass(frozen=True, kw_only=True)
class ScorecardLearner(Learner):
    name = "scorecard"

    pairs: int | None = flag(
        None, "The most tables for pairs of columns; 0 gives a classic scorecard.", least=0
    )
    # By column: 1 if the odds of the second class may only rise with it, or -1 if only fall.
    monotone: Mapping[str, Literal[-1, 0, 1]] | None = flag(
        None,
        "As this column rises, the positive class may only get likelier (up), or only less "
        "likely (down). May be repeated.",
        metavar="NAME=up|down",
    )
    cuts: Mapping[str, Sequence[float]] | None = flag(
        None,
        "Fix a number's bands in a scorecard. A cut belongs to the band below. May be repeated.",
        metavar="NAME=X,Y,...",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, cuts in (self.cuts or {}).items():
            if len(cuts) > _MOST_CUTS or not np.isfinite(cuts).all():
                raise InputError(f"cuts: give {name!r} at most {_MOST_CUTS} finite numbers")

    def schema(self, table: Table, left_out: dict[str, str] | None = None) -> Schema:
        left_out, fixed = left_out or {}, self.cuts or {}
        columns = {each.name: each for each in table.attributes if each.name not in left_out}
        self._check_names(columns, len(table.target.labels))
        weight = len(table) if table.weights is None else table.weights.sum()
        affordable = _MOST_BIN_CELLS // max(1, len(columns) * len(table.target.labels))
        bins = max(_FEWEST_BINS, min(affordable, int(np.clip(1.5 * weight**0.5 + 1e-6, *_BINS))))
        attributes = tuple(
            labelled(column)
            if column.has_labels
            else binned(column, table.weights, bins, fixed.get(name))
            for name, column in columns.items()
        )
        return Schema(attributes, table.target.name, tuple(table.target.labels), left_out)

    def fit_encoded(self, rows: Rows, schema: Schema) -> Fitted:
        k = rows.n_classes
        by_class = np.bincount(rows.classes, rows.weights, k).astype(np.float64)
        by_value: list[NDArray[Any]] = [
            np.bincount(codes * np.intp(k) + rows.classes, rows.weights, size * k).reshape(size, k)
            for codes, size in zip(rows.codes.T, rows.sizes, strict=True)
        ]
        constant = np.log(np.where(by_class, by_class, _UNSEEN_CLASS * min(1, rows.weights.max())))
        singles = [np.zeros((size, k)) for size in rows.sizes]
        groups = [np.zeros(size, np.int64) for size in rows.sizes]
        members, cells = np.empty((0, 2), np.int64), np.empty((0, k))
        with threads.one_blas_thread():
            for places, table in self._tables(rows, schema, by_value, by_class):
                if len(places) == 2:
                    for i, own in places.items():
                        groups[i] = own
                    members = np.vstack((members, list(places)))
                    cells = np.vstack((cells, table.reshape(-1, k)))
                elif places:
                    singles[next(iter(places))] = table[:, 0]
                else:
                    constant += table[0, 0]
            pairs = Pairs(rows.sizes, np.concatenate([members[:0, 0], *groups]), members, cells)
            seen_in_pairs = pair_weights(pairs, rows)
            purify(pairs, seen_in_pairs, singles)
        centre(singles, [table.sum(axis=1) for table in by_value], constant)
        lookups = Lookups.without_parents(layout_of(rows.sizes), np.vstack([cells[:0], *singles]))
        form = Product(constant - np.logaddexp.reduce(constant), (lookups, pairs))
        no_fill = np.full(len(singles), GAP, np.int16)
        return Fitted(rows.sizes, no_fill, form, {"pair_weights": seen_in_pairs})

    def _tables(
        self, rows: Rows, schema: Schema, by_value: list[Floats], by_class: Floats
    ) -> Iterator[tuple[dict[int, Ints], Floats]]:
        """Each table, after the attributes that it reads with their values' places on its axes."""
        columns, classes = _canonical_order(by_value, by_class, schema)
        if len(classes) < 2 or not columns:
            return
        scales, sign = [], 1 if classes[0] < classes[1] else -1
        for place, i in enumerate(columns):
            attribute = schema.attributes[i]
            direction = sign * (self.monotone or {}).get(attribute.name, 0)
            scales.append(Scale(place, attribute, by_value[i].sum(axis=1), direction))
        usual = min(_MOST_PAIRS, _PAIRS_A_COLUMN * len(columns), _MOST_PAIR_TABLES // len(classes))
        pairs = usual if self.pairs is None else self.pairs
        for axes, table in search(_cases(rows, columns, classes), scales, pairs):
            places = {columns[axis.attribute]: axis.places for axis in axes if axis is not NO_AXIS}
            yield places, for_classes(table, classes, rows.n_classes)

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
