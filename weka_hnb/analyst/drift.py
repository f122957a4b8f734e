"""New rows set against a model's training profile: what has shifted by more than chance."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import Codes, Floats
from weka_hnb.core.notices import note, warn
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.profile import (
    APART,
    BANDS,
    GAPS,
    ROUNDING,
    LabelProfile,
    NumberProfile,
    TrainingProfile,
)
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.table.codes import layout_of
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Column, Table

# The customary readings of a stability index: no shift, and a large one.
STABLE_BELOW, LARGE_FROM = 0.1, 0.25
_FALSE_ALARMS = 0.001  # a file, for each kind of check, however many columns it has
_FAR = 10  # times larger or smaller than anything in training
_FEW_UNSEEN, _MANY_OUTSIDE = 0.01, 0.1  # shares of the rows
_MOST_SHOWN = 5


@dataclass(frozen=True)
class Stability:
    """One column, or the score. Counts are of new rows."""

    name: str
    index: float | None  # None where the model does not record the training spread
    warning: str | None  # what has shifted, if by more than chance; it follows the name
    training: Floats  # the counts, as the profile places them
    new: Floats
    unseen: int = 0
    out_of_range: int = 0


def stability_index(training: Floats, new: Floats) -> float:
    """The population stability index. A band that is empty on one side gets half a row there."""
    used = (training > 0) | (new > 0)
    old, now = training[used] / training.sum(), new[used] / new.sum()
    old, now = (
        np.where(old > 0, old, np.minimum(0.5 / training.sum(), now)),
        np.where(now > 0, now, np.minimum(0.5 / new.sum(), old)),
    )
    return float(((now - old) * np.log(now / old)).sum())


def chance_of_one_source(training: Floats, new: Floats) -> float:
    """The p-value of the G-test, by Wilson and Hilferty's formula: scipy is slow to import."""
    counts = np.array([training, new])[:, (training > 0) | (new > 0)]
    freedom = counts.shape[1] - 1
    if freedom < 1 or not counts.any(axis=1).all():
        return 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    seen = counts > 0
    g = max(0.0, 2 * float((counts[seen] * np.log(counts[seen] / expected[seen])).sum()))
    variance = 2 / (9 * freedom)
    return NormalDist(variance - 1, math.sqrt(variance)).cdf(-((g / freedom) ** (1 / 3)))


class _ColumnWatch:
    """Counts the rows of one column, and judges them at the significance ``level``."""

    def __init__(self, name: str, training: list[float], level: float) -> None:
        self.name, self.level = name, level
        self.training, self.new = np.array(training), np.zeros(len(training))
        self.unseen = self.out_of_range = 0

    @property
    def rows(self) -> int:
        return int(self.new.sum())

    def stability(self) -> Stability:
        is_comparable = self.rows and self.training.any()
        index = stability_index(self.training, self.new) if is_comparable else None
        warning = (self._gaps() or self._own_fault() or self._shift()) if self.rows else None
        return Stability(
            self.name, index, warning, self.training, self.new, self.unseen, self.out_of_range
        )

    def _differs(self, training: Floats, new: Floats, least: float = STABLE_BELOW) -> bool:
        is_real = chance_of_one_source(training, new) < self.level
        return is_real and stability_index(training, new) >= least

    def _share_differs(self, training: float, new: float, least: float = STABLE_BELOW) -> bool:
        """For one kind of row against all the others."""
        before = np.array([training, self.training.sum() - training])
        return self._differs(before, np.array([new, self.rows - new]), least)

    def _gaps(self) -> str | None:
        before, now = self.training[GAPS], int(self.new[GAPS])
        if not self.training.any():
            return f"is empty in all {self.rows:,} rows" if now == self.rows > 1 else None
        share = before / self.training.sum()
        if now == self.rows and (
            share**now < self.level or self._share_differs(before, now, least=0)
        ):
            return f"is empty in {_of(now, self.rows)}, against {share:.0%} in training"
        if self._share_differs(before, now):
            return f"is empty in {_of(now, self.rows)}, against {share:.1%} in training"
        return None

    def _own_fault(self) -> str | None:
        return None

    def _shift(self) -> str | None:
        if self._differs(self.training, self.new):
            index = stability_index(self.training, self.new)
            return f"has shifted since training: stability index {index:.2f} on {self.rows:,} rows"
        # A column that is mostly gaps or zeros can change all its other values unnoticed.
        training, new = self.training[BANDS], self.new[BANDS]
        if self._differs(training, new, least=LARGE_FROM):
            return (
                f"has shifted since training: stability index {stability_index(training, new):.2f}"
                f" on the {new.sum():,.0f} rows where it is not {self._set_aside()}"
            )
        return None

    def _set_aside(self) -> str:
        return "empty"


class _NumberWatch(_ColumnWatch):
    def __init__(self, attribute: Attribute, profile: NumberProfile, level: float) -> None:
        super().__init__(attribute.name, profile.counts, level)
        self._profile, self._is_date = profile, attribute.kind == "date"
        self._special = attribute.special
        self._small = self._far = 0

    def see(self, values: Floats) -> None:
        profile = self._profile
        self.new += profile.count(values)
        if profile.low is None or profile.high is None:
            return
        slack = ROUNDING * max(abs(profile.low), abs(profile.high))
        outside = values[(values < profile.low - slack) | (values > profile.high + slack)]
        outside = outside[~np.isin(outside, self._special)]
        self.out_of_range += len(outside)
        self._far += int((abs(outside) / _FAR >= max(-profile.low, profile.high)).sum())
        if profile.least:
            small = values[(values > slack - profile.least) & (values < profile.least - slack)]
            small = small[(np.abs(small) > slack) & ~np.isin(small, self._special)]
            self._small += len(small)
            self._far += int((abs(small) <= profile.least / _FAR).sum())

    def _own_fault(self) -> str | None:
        profile, before, now = self._profile, self.training[BANDS].sum(), self.new[BANDS].sum()
        zeros = int(self.new[APART])
        if zeros and not now and self._share_differs(before, 0, least=0):
            share = self.training[APART] / self.training.sum()
            return f"is 0 in {_of(zeros, self.rows)}, against {share:.1%} in training"
        strays = max(self.out_of_range, self._small)
        if profile.low is None or profile.high is None or strays <= _MANY_OUTSIDE * now:
            return None
        # Even from one source, a new value is the least or the greatest now and then.
        by_chance = np.array([2, max(1, before - 1)]), np.array([strays, now - strays])
        is_real = self._differs(*by_chance, least=0) if self.training.any() else 2 * strays > now
        if 2 * self._far <= now and not is_real:
            return None
        rows = _of(strays, self.rows)
        if self._is_date:
            ends = np.array([profile.low, profile.high]).astype("datetime64[ms]").astype("M8[D]")
            return f"is outside its training range, {ends[0]} to {ends[1]}, in {rows}"
        fault = f"outside its training range, {profile.low:,.6g} to {profile.high:,.6g},"
        if self._small > self.out_of_range:
            fault = f"nearer 0 than {profile.least:,.6g}, the least in training but for 0 itself,"
        return f"is {fault} in {rows}; check its unit"

    def _set_aside(self) -> str:
        return "empty" if self._profile.least is None else "empty or 0"


class _LabelWatch(_ColumnWatch):
    def __init__(
        self, attribute: Attribute, profile: LabelProfile, level: float, trained: Floats | None
    ) -> None:
        """``trained`` has each label's share of the training rows, if the model records it."""
        super().__init__(attribute.name, profile.counts, level)
        self._attribute, self._profile = attribute, profile
        self._examples: list[str] = []
        self._trained, self._by_label = trained, np.zeros(len(attribute.labels))

    def see(self, column: Column, codes: NDArray[Any]) -> None:
        counts = self._profile.count(self._attribute, column, codes, None)
        self.new += counts
        self.unseen += int(counts[APART])
        by_code = np.bincount(np.add(codes, 1, dtype=np.intp), minlength=len(self._by_label) + 1)
        self._by_label += by_code[1 : len(self._by_label) + 1]
        if counts[APART] and len(self._examples) <= _MOST_SHOWN:
            unknown = (codes < 0) | (codes >= len(self._attribute.labels))
            found = np.unique(column.values[unknown & ~column.gaps])[: _MOST_SHOWN + 1]
            self._examples = sorted({*self._examples, *(column.labels[at] for at in found)})

    def unseen_text(self) -> str:
        return (
            f"has values that were not in training, in {_of(self.unseen, self.rows)}, "
            f"and the model cannot use them: {_listed(self._examples)}"
        )

    def _own_fault(self) -> str | None:
        """A column such as a job title keeps bringing new labels, and that is no shift."""
        expected = self.training[APART] + self._profile.lone_share * self.training[BANDS].sum()
        if self.unseen <= _FEW_UNSEEN * self.rows:
            return None
        is_more = self.unseen / self.rows > 2 * expected / max(1, self.training.sum())
        is_real = not expected or self._share_differs(expected, self.unseen, least=0)
        return self.unseen_text() if is_more and is_real else None

    def _shift(self) -> str | None:
        """Unseen labels are judged above. Here they join the rare ones, as they would have."""
        training, new = self.training.copy(), self.new.copy()
        for counts in (training, new):
            counts[-1], counts[APART] = counts[-1] + counts[APART], 0
        has_moved = self._differs(training, new) or self._differs(training[BANDS], new[BANDS])
        return super()._shift() if has_moved else self._rare_label_grown()

    def _rare_label_grown(self) -> str | None:
        """The rare labels share one band, in which one of them may have taken over."""
        rare = np.setdiff1d(np.arange(len(self._by_label)), self._profile.common)
        if self._trained is None or not len(rare):
            return None
        at = rare[self._by_label[rare].argmax()]
        before, now = self._trained[at] * self.training.sum(), int(self._by_label[at])
        sides = np.array([before, self.training.sum() - before]), np.array([now, self.rows - now])
        if chance_of_one_source(*sides) > self.level / len(rare) or not self._differs(*sides):
            return None
        label, share = self._attribute.labels[at], self._trained[at]
        return f"is {label!r} in {_of(now, self.rows)}, against {share:.1%} in training"


class _ScoreWatch(_ColumnWatch):
    def __init__(self, profile: NumberProfile, held_out: list[float] | None, level: float) -> None:
        super().__init__("score", profile.counts, level)
        self._profile = profile
        self._references = [np.array(each) for each in (profile.counts, held_out) if each]

    def see(self, odds: Floats) -> None:
        self.new += self._profile.count(odds)
        if self.rows:  # new rows score like the held-out ones, and the training file like itself
            self.training = min(self._references, key=lambda old: stability_index(old, self.new))

    def _shift(self) -> str | None:
        # With no held-out scores to go by, a small shift may be only the model's overfitting.
        least = STABLE_BELOW if len(self._references) > 1 else LARGE_FROM
        return super()._shift() if self._differs(self.training, self.new, least) else None


class DriftWatch:
    """Show it each chunk of new rows with ``see``, and then have it ``warn``."""

    def __init__(self, model: TrainedModel) -> None:
        self._schema, self.profile = model.schema, TrainingProfile.of(model)
        self.scored_label = model.schema.class_labels[self.profile.scored_class]
        level = _FALSE_ALARMS / (len(model.schema.attributes) + 1)
        self._columns = [
            _LabelWatch(attribute, profile, level, _shares(model, at))
            if isinstance(profile, LabelProfile)
            else _NumberWatch(attribute, profile, level)
            for at, (attribute, profile) in enumerate(
                zip(model.schema.attributes, self.profile.columns, strict=True)
            )
        ]
        score = self.profile.score
        self._score = score and _ScoreWatch(score, self.profile.held_out, level)
        self._other_classes: list[str] = []

    def see(self, table: Table, codes: Codes, log_scores: Floats) -> None:
        """``codes`` and ``log_scores`` are the model's, for the rows of ``table``."""
        places = self._schema.locate(table.names, table.source)
        for at, (watch, place) in enumerate(zip(self._columns, places, strict=True)):
            column = table.columns[place]
            if isinstance(watch, _LabelWatch):
                watch.see(column, codes[:, at])
            else:  # a column with no values at all may come as labels
                watch.see(np.full(len(table), np.nan) if column.has_labels else column.values)
        if self._score:
            self._score.see(log_odds(log_scores, self.profile.scored_class))
        if table.class_name is not None:
            self._schema.encode_classes(table, self._note_classes)

    def columns(self) -> list[Stability]:
        return [watch.stability() for watch in self._columns]

    def score(self) -> Stability | None:
        return self._score.stability() if self._score else None

    def warnings(self) -> list[str]:
        found = [f"column {each.name!r} {each.warning}" for each in self.columns() if each.warning]
        if (score := self.score()) and score.warning:
            found.append(f"the score {score.warning}")
        if self._other_classes:
            found.append(
                f"column {self._schema.class_name!r} has values that were not in training, so "
                f"their rows count as having no class: {_listed(self._other_classes)}"
            )
        return found

    def warn(self, source: str) -> None:
        warnings = self.warnings()
        for warning in warnings:
            warn(f"{source}: {warning}")
        for watch in self._columns:
            if isinstance(watch, _LabelWatch) and watch.unseen:
                text = f"column {watch.name!r} {watch.unseen_text()}"
                if text not in warnings:
                    note(f"{source}: {text}")
        if self.profile.lacks:
            note(
                f"this model has no training profile, so {self.profile.lacks} cannot be checked "
                "for drift; `train` stores one"
            )

    def _note_classes(self, _: str, labels: list[str]) -> None:
        self._other_classes = sorted({*self._other_classes, *labels})[: _MOST_SHOWN + 1]


def _shares(model: TrainedModel, column: int) -> Floats | None:
    if model.value_weights is None:
        return None
    span = layout_of(model.fitted.sizes).span(column)
    return model.value_weights[span].sum(axis=1) / model.class_weights.sum()


def _of(some: int, rows: int) -> str:
    return f"{some:,} of 1 row" if rows == 1 else f"{some:,} of {rows:,} rows"


def _listed(labels: list[str]) -> str:
    more = ", ..." if len(labels) > _MOST_SHOWN else ""
    return ", ".join(map(repr, labels[:_MOST_SHOWN])) + more
