"""The learner: its options, its encoding, and how a fit becomes tables that read as reasons."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from weka_hnb.core import threads
from weka_hnb.core.arrays import Ints
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.notices import argument, checked
from weka_hnb.learners.learner import NOT_SELECTED, Learned, Learner, flag
from weka_hnb.scorecard.assembly import Assembly, Order
from weka_hnb.scorecard.axes import Ruler
from weka_hnb.scorecard.bins import binned, labelled
from weka_hnb.scorecard.card import fit_card
from weka_hnb.scorecard.card_search import Search
from weka_hnb.scorecard.evidence import Evidence, WeightsAre, evidence_of
from weka_hnb.scorecard.fitting import Fit
from weka_hnb.scorecard.search import search
from weka_hnb.scorecard.settings import MOST_LINES, RANGES, Settings, unfit
from weka_hnb.scoring.card import HigherIs, Scale
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.model import named_class
from weka_hnb.table.codes import Rows
from weka_hnb.table.labels import without_markers
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Column, Table

_BINS = (32, 128)
_FEWEST_BINS = 16
_MOST_CUTS = 255
_PAIRS_A_COLUMN = 3
_MOST_PAIRS = 60
_SIZES_COMPARED = (5, 10, 20, 30, 45, 60, 90)
# These keep a fit quick where there are very many columns or classes.
_MOST_COEFFICIENTS = 100_000  # bins times columns times classes
_MOST_PAIR_TABLES = 1600  # pairs times classes
_WIDE = 200  # columns, past which only some are kept
_ROWS_A_COLUMN, _COLUMNS_OF_A_WIDE_TABLE = 40, (50, 400)

_BESIDE_SETTINGS = ("settings", "positive", "weights_are", "max_table_mb")
_COPIES = 40  # of the tables, which the optimiser keeps


@dataclass(frozen=True, kw_only=True)
class ScorecardLearner(Learner):
    name = "scorecard"

    pairs: int | None = flag(
        None, "The most tables for pairs of columns; 0 gives a classic scorecard.", least=0
    )
    # By column: 1 if the odds of the positive class may only rise with it, or -1 if only fall.
    monotone: Mapping[str, Literal[-1, 0, 1]] | Literal["auto"] | None = flag(
        None,
        "As this column rises, the positive class may only get likelier (up), or only less "
        "likely (down). May be repeated. auto gives a direction wherever the data support one.",
        metavar="NAME=up|down",
    )
    cuts: Mapping[str, Sequence[float]] | None = flag(
        None,
        "Fix a number's bands in a scorecard. A cut belongs to the band below. May be repeated.",
        metavar="NAME=X,Y,...",
    )

    special: Mapping[str, Sequence[float]] | None = flag(
        None,
        "Numbers that are codes, such as 9999 for no record. Each gets a band of its own, outside "
        "the column's order. May be repeated.",
        metavar="NAME=X,Y,...",
    )
    weights_are: WeightsAre | None = flag(
        None,
        "Whether weights and equal rows count cases, or come from sampling and add no evidence.  "
        "[default: judged from the rows]",
    )
    lines: int | None = flag(
        None, "Make a card of whole points with at most so many lines: 45 fill a page.", least=2
    )
    settings: str | None = flag(
        None,
        "Fit a card's points under the choices in this file, which export writes.",
        metavar="CARD.toml",
    )
    base_score: int = flag(600, "The points of a card at the base odds.")
    base_odds: float = flag(1.0, "The odds of the positive class at the base score.", metavar="X")
    points_to_double: float = flag(20.0, "The points of a card that double the odds.")
    higher_is: HigherIs = flag(
        "riskier",
        "Which way a card's points run. With safer they fall as the positive class, the bad "
        "outcome, gets likelier; the reasons stay those of that class.",
        added=True,
    )
    missing: Sequence[str] = ()  # the table's own markers for a gap
    # The class that directions and odds speak of, if not the second.
    positive: str | None = field(default=None, metadata={"added": True})

    def __post_init__(self) -> None:
        super().__post_init__()
        for option, given in (("cuts", self.cuts), ("special", self.special)):
            for name, numbers in (given or {}).items():
                if len(numbers) > _MOST_CUTS or not np.isfinite(numbers).all():
                    raise InputError(f"{option}: give {name!r} at most {_MOST_CUTS} finite numbers")
        if (unsound := unfit(self._scale)) is not None:
            raise InputError(f"{argument(unsound)} {RANGES[unsound][2]}")
        checked("lines", self.lines, int | None, least=2, most=MOST_LINES)
        changed = [name for name, value in self.options().items() if value != self.defaults()[name]]
        for name in changed:
            if self.settings and name not in _BESIDE_SETTINGS:
                raise InputError(
                    f"{argument('settings')} holds every choice; leave out {argument(name)}"
                )
            if not self.lines and name in Scale._fields:
                raise InputError(f"{argument(name)} is for a card; give {argument('lines')} too")

    @property
    def _scale(self) -> Scale:
        return Scale(self.base_score, self.base_odds, self.points_to_double, self.higher_is)

    @property
    def _directions(self) -> Mapping[str, int]:
        return self.monotone if isinstance(self.monotone, Mapping) else {}

    def _positive(self, class_name: str, labels: Sequence[str]) -> int:
        if self.positive is None:
            return len(labels) - 1
        return named_class(self.positive, class_name, labels)

    def identifying_options(self) -> dict[str, Any]:
        text = self.settings and Settings.read(Path(self.settings)).text
        # Stored folds of cards and of directions from before release 2.0 have other figures.
        edition = {"edition": 2} if self.lines or self.settings or self.monotone else {}
        return super().identifying_options() | {"settings": text} | edition

    def fits(self, table: Table, left_out: dict[str, str] | None) -> Iterator[Learned]:
        """A card of ``lines`` is followed by the full scorecard, and by cards of other sizes."""
        if not (self.lines or self.settings):
            yield from super().fits(table, left_out)
            return
        evidence, rows = evidence_in_table(table, left_out, self.weights_are)
        observed = evidence.observed(rows)
        positive = self._positive(table.target.name, table.target.labels)
        if self.settings:
            settings = Settings.read(Path(self.settings))
            yield fit_card(settings, table, left_out or {}, observed, positive, trends={})
            return
        full = next(super().fits(table, left_out))
        most_rules = MOST_LINES if self.pairs is None else self.pairs
        search = Search(full, table, observed, most_rules, self.cuts or (), self._scale, positive)

        def card(lines: int) -> Learned:
            settings = search.settings(lines)
            return fit_card(settings, table, left_out or {}, observed, positive, search.trends)

        assert self.lines
        yield card(self.lines)
        yield full
        for lines in _SIZES_COMPARED:
            if lines != self.lines and lines <= max(30, 1.5 * self.lines):
                yield card(lines)

    def checked_schema(self, table: Table, left_out: dict[str, str] | None) -> Schema:
        """Of a wide table, only the columns that tell most, alone or in pairs."""
        most = int(np.clip(len(table) / _ROWS_A_COLUMN, *_COLUMNS_OF_A_WIDE_TABLE))
        width = len(table.predictors(left_out or ()))
        if self.selects or width <= max(_WIDE, most):
            return super().checked_schema(table, left_out)
        return replace(self, select_top=most).checked_schema(table, left_out)

    def schema(self, table: Table, left_out: dict[str, str] | None = None) -> Schema:
        left_out = left_out or {}
        offered = [c for c in table.attributes if left_out.get(c.name) in (None, NOT_SELECTED)]
        self._check_names({each.name: each for each in offered}, len(table.target.labels))
        columns = [without_markers(c, self.missing) for c in offered if c.name not in left_out]
        weight = table.row_weights.sum()
        affordable = _MOST_COEFFICIENTS // max(1, len(columns) * len(table.target.labels))
        bins = max(_FEWEST_BINS, min(affordable, int(np.clip(1.5 * weight**0.5 + 1e-6, *_BINS))))
        cuts, special = self.cuts or {}, self.special or {}
        attributes = tuple(
            labelled(c, bool(self._directions.get(c.name)))
            if c.has_labels
            else binned(c, table.weights, bins, cuts.get(c.name), special.get(c.name, ()))
            for c in columns
        )
        schema = Schema(attributes, table.target.name, tuple(table.target.labels), left_out)
        return schema.with_missing(self.missing)

    @threads.one_blas_thread()
    def fit_encoded(self, rows: Rows, schema: Schema) -> Fitted:
        order, fit = Order.of(rows, schema), None
        if len(order.classes) > 1 and order.columns:
            evidence = evidence_of(order.applied_to(rows), self.weights_are)
            fit = self._searched(evidence.observations, order, schema)
        tables = Assembly(rows, schema, order, fit)
        tables.purify()
        tables.centre()
        return tables.fitted(tables.constant - np.logaddexp.reduce(tables.constant))

    def _searched(self, cases: Rows, order: Order, schema: Schema) -> Fit:
        sign = order.sign * (1 if self._positive(schema.class_name, schema.class_labels) else -1)
        rulers = []
        for place, i in enumerate(order.columns):
            attribute = schema.attributes[i]
            weights = np.bincount(cases.codes[:, place], cases.weights, attribute.size)
            direction = sign * self._directions.get(attribute.name, 0)
            rulers.append(Ruler(place, attribute, weights.astype(np.float64), direction))
        usual = min(
            _MOST_PAIRS, _PAIRS_A_COLUMN * len(rulers), _MOST_PAIR_TABLES // cases.n_classes
        )
        pairs = usual if self.pairs is None else self.pairs
        return search(cases, rulers, pairs, self.monotone == "auto" and cases.n_classes == 2)

    def table_mb(self, sizes: Ints, n_classes: int) -> float:
        return _COPIES * super().table_mb(sizes, n_classes)

    def _check_names(self, columns: dict[str, Column], n_classes: int) -> None:
        for option, given in (
            ("monotone", self._directions),
            ("cuts", self.cuts),
            ("special", self.special),
        ):
            for name in given or ():
                if name not in columns:
                    raise InputError(
                        f"{option}: {name!r} is no predictor; {suggest(name, columns)}"
                    )
                column = columns[name]
                if column.has_labels and option != "monotone":
                    raise InputError(f"{option}: {name!r} holds labels; name a column of numbers")
                if option == "special" and column.kind == "date":
                    raise InputError(f"special: {name!r} holds dates; name a column of numbers")
        if n_classes > 2 and (self.monotone == "auto" or any(self._directions.values())):
            raise InputError(f"monotone needs two classes, but there are {n_classes}; leave it out")


def evidence_in_table(
    table: Table, left_out: dict[str, str] | None, weights_are: WeightsAre | None
) -> tuple[Evidence, Rows]:
    """On the usual bins, so that no other option changes what counts as a copy."""
    rows = ScorecardLearner(max_table_mb=math.inf).checked_schema(table, left_out).rows_of(table)
    return evidence_of(rows, weights_are), rows
