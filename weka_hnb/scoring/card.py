"""A card: a model whose tables are a few lines of whole points."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.scoring.bands import MISSING, Bands, either, special_name
from weka_hnb.scoring.fitted import WholePoints
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.strengths import strongest
from weka_hnb.scoring.terms import Term

ANY_OTHER = "any other"
NO_LINE = "no line in the card"  # why a column is left out
_MOST_LABELS_BESIDE_OTHERS = 3
_STEPS_SHOWN = 9  # each doubles the odds

HigherIs = Literal["riskier", "safer"]


class Scale(NamedTuple):
    """A total of ``base_score`` means ``base_odds``, and ``points_to_double`` doubles them."""

    base_score: int = 600
    base_odds: float = 1.0
    points_to_double: float = 20.0
    higher_is: HigherIs = "riskier"

    @property
    def point(self) -> float:
        """The log-odds of one point, which is negative if higher is safer."""
        size = float(summable(math.log(2) / self.points_to_double))
        return -size if self.higher_is == "safer" else size


def summable(values: Floats | float) -> Floats:
    """On a grid on which sums are exact, so that equal totals are equal scores."""
    return np.round(np.asarray(values, np.float64) * 2.0**40) / 2.0**40


@dataclass(frozen=True, eq=False)
class Line:
    """One band of a column, or one rule on two columns."""

    term: Term
    cell: tuple[int, ...]
    bands: tuple[str, ...]  # a name for each of the term's columns
    points: Ints  # one for each total


@dataclass(frozen=True, eq=False)
class Card:
    """With two classes there is one total, that of ``positive``. With more, each has its own."""

    model: TrainedModel
    positive: int
    whole: WholePoints

    @cached_property
    def totals(self) -> list[str]:
        labels = self.model.schema.class_labels
        return ["points"] if len(labels) == 2 else [f"points_{label}" for label in labels]

    @property
    def own_total(self) -> int:
        return self.positive if len(self.totals) > 1 else 0

    @property
    def named_totals(self) -> dict[str, int]:
        """The place of each total by the name of its output. ``points`` is the positive class's."""
        return {"points": self.own_total} | {name: at for at, name in enumerate(self.totals)}

    @cached_property
    def scale(self) -> Scale:
        point = self.whole.point
        log_odds = self._by_total(self.whole.origin)[self.own_total]
        odds = _short(math.exp(log_odds))
        double = _short(math.log(2) / abs(point))
        return Scale(self.whole.base_score, odds, double, "safer" if point < 0 else "riskier")

    @property
    def start(self) -> Ints:
        return self.points_of(self.model.fitted.log_prior)

    def points_of(self, log_scores: Floats) -> Ints:
        """The totals of rows, from their log scores."""
        return self.whole.base_score + self.points(log_scores - self.whole.origin)

    def log_odds_at(self, total: float) -> float:
        """Those of the positive class, where there are two."""
        return math.log(self.scale.base_odds) + (total - self.whole.base_score) * self.whole.point

    def chances(self) -> list[tuple[int, float]]:
        """Round totals on both sides of the start, each with the positive class's probability.

        With more than two classes: leads of one over another, and its chance between the two.
        """
        step = math.ceil(self.scale.points_to_double)
        if len(self.totals) > 1:
            odds = {lead: lead * self.whole.point for lead in range(0, _STEPS_SHOWN * step, step)}
        else:
            middle = int(self.start[0]) // step
            totals = (step * at for at in range(middle - _STEPS_SHOWN, middle + _STEPS_SHOWN + 1))
            odds = {total: self.log_odds_at(total) for total in totals}
        return [(total, 1 / (1 + math.exp(-each))) for total, each in odds.items()]

    def total(self, at: int, log_values: Floats) -> Ints:
        """What these add to one of the totals."""
        return self.points(log_values)[..., at]

    def points(self, log_values: Floats) -> Ints:
        """The last axis has a place for each class, and gets one for each total."""
        return np.rint(self._by_total(log_values) / self.whole.point).astype(np.int64)

    @cached_property
    def lines(self) -> list[Line]:
        """The bands of the columns that have any, and then the rules; the strongest first."""
        banded = [term for term in self.model.columns if term.axes[0].groups.any()]
        lines = [
            self._line(term, band)
            for term in strongest(banded, self.positive)
            for band in range(len(term.axes[0]) - 1)
        ]
        return lines + [
            self._line(rule, 1, 1) for rule in strongest(self.model.pairs, self.positive)
        ]

    def _line(self, term: Term, *cell: int) -> Line:
        places = zip(term.axes, cell, strict=True)
        names = tuple(self._name(bands, at, len(cell) > 1) for bands, at in places)
        return Line(term, cell, names, self.points(term.log_values[cell]))

    def weights_of_evidence(self, term: Term) -> Floats:
        """For each cell, ln of its share of the positive rows over its share of the others."""
        return np.log(np.divide(*self._shares(term)))

    def information_value(self, term: Term) -> float:
        return float((np.subtract(*self._shares(term)) * self.weights_of_evidence(term)).sum())

    def _shares(self, term: Term) -> tuple[Floats, Floats]:
        """A cell that lacks one side gets half a row there."""
        half = self.model.row_weight / 2
        rows, own = term.rows, term.weights[..., self.positive]
        ours, others = (
            np.where(rows > 0, np.where(side > 0, side, half) / (side.sum() or 1), 1.0)
            for side in (own, rows - own)
        )
        return ours, others

    def _by_total(self, log_values: Floats) -> Floats:
        if len(self.totals) > 1:
            return log_values
        return log_values[..., [self.positive]] - log_values[..., [1 - self.positive]]

    def _name(self, bands: Bands, band: int, is_rule: bool) -> str:
        """In full, and with what training never saw, so that every value has one line."""
        attribute, inside = bands.attribute, bands.groups == band
        takes_unknown = bool(inside[self.model.fitted.fill[bands.column]])
        takes_gap = takes_unknown if attribute.gap_code == GAP else inside[attribute.gap_code]
        gap = [bands.apart(MISSING)] if takes_gap else []
        if bands.is_scale:
            parts = [bands.range_name(*run[1:]) for run in bands.runs if run[0] == band]
            codes = zip(attribute.special, inside[attribute.bins :], strict=False)
            parts += [special_name(value) for value, is_inside in codes if is_inside]
            return ", or ".join(parts + gap)
        parts = [label for label, own in zip(attribute.labels, inside, strict=False) if own]
        others = [label for label in attribute.labels if label not in parts]
        if takes_unknown and is_rule and others:
            kind = "anything" if takes_gap else "any label"
            return f"{kind} but {either(others)}"
        if takes_unknown:
            listed = parts if len(parts) <= _MOST_LABELS_BESIDE_OTHERS else []
            return either([*listed, *gap, bands.apart(ANY_OTHER)])
        return either(parts + gap)


def card_of(model: TrainedModel, positive: int) -> Card | None:
    return Card(model, positive, model.fitted.card) if model.fitted.card else None


def _short(number: float) -> float:
    """Without what ``summable`` left in the last digits."""
    return float(f"{number:.8g}")
