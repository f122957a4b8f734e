"""New rows set against a model's training profile: what has shifted by more than chance."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.analyst.assessment import share_of
from weka_hnb.core.arrays import GAP, Codes, Floats, Ints, Mask
from weka_hnb.core.notices import note, warn
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.profile import (
    APART,
    BANDS,
    GAPS,
    ROUNDING,
    LabelProfile,
    NumberCounter,
    NumberProfile,
    TrainingProfile,
    padded,
    without_codes,
)
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.table.codes import layout_of
from weka_hnb.table.labels import POOLED, label_rows
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Column, Table

# The customary readings of a stability index: no shift, and a large one.
STABLE_BELOW, LARGE_FROM = 0.1, 0.25
_FALSE_ALARMS = 0.001  # a file, for each kind of check, however many columns it has
_FAR = 10  # times larger or smaller than anything in training
_FEW_UNSEEN, _MANY_OUTSIDE = 0.01, 0.1  # shares of the rows
_MOST_SHOWN = 5

_Fault = tuple[Mask, Callable[[int], str]]  # which columns have it, and its words for one of them


class Stability(NamedTuple):
    """One column, or the score, as ``evaluate --json`` has it. Counts are of new rows."""

    name: str
    psi: float | None  # None where the model does not record the training spread
    missing: int
    training_missing_share: float | None
    unseen: int
    out_of_range: int
    warning: str | None  # what has shifted, if by more than chance; it follows the name


def stability_index(training: Floats, new: Floats) -> Floats:
    """The population stability index, along the last axis. An empty side gets half a row."""
    old_rows = training.sum(axis=-1, keepdims=True)
    new_rows = new.sum(axis=-1, keepdims=True)
    with np.errstate(all="ignore"):
        old, now = training / old_rows, new / new_rows
        old, now = (
            np.where(old > 0, old, np.minimum(0.5 / old_rows, now)),
            np.where(now > 0, now, np.minimum(0.5 / new_rows, old)),
        )
        return np.where(old == now, 0, (now - old) * np.log(now / old)).sum(axis=-1)


def chance_of_one_source(training: Floats, new: Floats) -> Floats:
    """The p-value of the G-test, by Wilson and Hilferty's formula: scipy is slow to import."""
    counts = np.array([training, new])
    by_band = counts.sum(axis=0)
    by_side = counts.sum(axis=-1, keepdims=True)
    freedom = np.count_nonzero(by_band, axis=-1) - 1
    with np.errstate(all="ignore"):
        expected = by_side * by_band / by_side.sum(axis=0)
        g = 2 * np.where(counts > 0, counts * np.log(counts / expected), 0).sum(axis=(0, -1))
        variance = 2 / (9 * freedom)
        z = (np.cbrt(g / freedom) - 1 + variance) / np.sqrt(variance)
    chances = np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2
    return np.where((freedom > 0) & by_side.all(axis=(0, -1)), chances, 1.0)


def _two_bands(some: Floats | Ints, rows: Floats | float) -> Floats:
    return np.column_stack([some, rows - some])


class _Watch(ABC):
    """Counts some columns, a row of each array for each, and judges them at the ``level``."""

    def __init__(self, names: Sequence[str], training: Sequence[list[float]], level: float) -> None:
        self.names, self.level, self.rows = names, level, 0
        self.training = padded(training, 0)
        self.new = np.zeros_like(self.training)
        self.unseen, self.out_of_range = np.zeros((2, len(names)), np.int64)

    def stabilities(self) -> list[Stability]:
        warnings: dict[int, str] = {}
        for is_faulty, wording in self._faults() if self.rows else ():
            for at in np.flatnonzero(is_faulty).tolist():
                warnings.setdefault(at, wording(at))
        indices = stability_index(self.training, self.new).tolist()
        return [
            Stability(
                name,
                indices[at] if self.rows and self.training[at].any() else None,
                int(self.new[at, GAPS]),
                share_of(self.training[at, GAPS], self.training[at].sum()),
                int(self.unseen[at]),
                int(self.out_of_range[at]),
                warnings.get(at),
            )
            for at, name in enumerate(self.names)
        ]

    @abstractmethod
    def _faults(self) -> Iterator[_Fault]:
        """A column's warning is the first that fits it."""

    def _differs(self, training: Floats, new: Floats, least: float = STABLE_BELOW) -> Mask:
        is_real = chance_of_one_source(training, new) < self.level
        return is_real & (stability_index(training, new) >= least)

    def _share_differs(
        self, training: Floats, new: Floats | Ints, least: float = STABLE_BELOW
    ) -> Mask:
        """For one kind of row against all the others."""
        before = _two_bands(training, self.training.sum(axis=1))
        return self._differs(before, _two_bands(new, self.rows), least)

    def _against_training(self, state: str, place: int, at: int) -> str:
        text = f"is {state} in {_of(int(self.new[at, place]), self.rows)}"
        if not (trained := self.training[at].sum()):
            return text
        return f"{text}, against {self.training[at, place] / trained:.1%} in training"

    def _emptied(self) -> _Fault:
        before, now, trained = self.training[:, GAPS], self.new[:, GAPS], self.training.sum(axis=1)
        share = before / np.where(trained > 0, trained, np.nan)
        is_odd = (share**self.rows < self.level) | self._share_differs(before, now, least=0)
        is_odd |= (trained == 0) & (self.rows > 1)
        has_changed = (is_odd & (now == self.rows)) | self._share_differs(before, now)
        return has_changed, partial(self._against_training, "empty", GAPS)

    def _shifts(self, may_have: Mask | bool, has_zeros: Mask | bool = False) -> Iterator[_Fault]:
        def wording(part: slice, at: int) -> str:
            training, new = self.training[at, part], self.new[at, part]
            text = (
                f"has shifted since training: stability index {stability_index(training, new):.2f}"
            )
            if part != BANDS:
                return f"{text} on {self.rows:,} rows"
            aside = "empty or 0" if np.broadcast_to(has_zeros, len(self.names))[at] else "empty"
            return f"{text} on the {new.sum():,.0f} rows where it is not {aside}"

        yield may_have & self._differs(self.training, self.new), partial(wording, slice(None))
        # A column that is mostly gaps or zeros can change all its other values unnoticed.
        in_bands = self._differs(self.training[:, BANDS], self.new[:, BANDS], LARGE_FROM)
        yield may_have & in_bands, partial(wording, BANDS)


class _NumberWatch(_Watch):
    def __init__(
        self, attributes: Sequence[Attribute], profiles: Sequence[NumberProfile], level: float
    ) -> None:
        super().__init__([each.name for each in attributes], [p.counts for p in profiles], level)
        self._attributes, self._counter = attributes, NumberCounter(profiles)
        ends = np.array([(each.low, each.high, each.least) for each in profiles], np.float64)
        self._low, self._high, self._least = ends.T[..., None]  # NaN for none
        self._small, self._far = np.zeros((2, len(profiles)), np.int64)

    def see(self, columns: Sequence[Column], _: Codes) -> None:
        # A column with no values at all may come as labels.
        values = np.array([np.nan * c.values if c.has_labels else c.values for c in columns])
        self.rows += values.shape[1]
        self.new += self._counter.count(values)
        values = without_codes(values, self._attributes)
        sizes = np.abs(values)
        largest = np.maximum(-self._low, self._high)
        slack = ROUNDING * largest
        is_outside = (values < self._low - slack) | (values > self._high + slack)
        is_small = (sizes > slack) & (sizes < self._least - slack)
        self.out_of_range += is_outside.sum(axis=1, dtype=np.int32)
        self._small += is_small.sum(axis=1, dtype=np.int32)
        is_far = is_outside & (sizes >= _FAR * largest) | is_small & (sizes <= self._least / _FAR)
        self._far += is_far.sum(axis=1, dtype=np.int32)

    def _faults(self) -> Iterator[_Fault]:
        yield self._emptied()
        before = self.training[:, BANDS].sum(axis=1)
        now = self.new[:, BANDS].sum(axis=1)
        is_zeroed = (self.new[:, APART] > 0) & (now == 0) & self._share_differs(before, now, 0)
        yield is_zeroed, partial(self._against_training, "0", APART)
        strays = np.maximum(self.out_of_range, self._small)
        # Even from one source, a new value is the least or the greatest now and then.
        by_chance = _two_bands(np.full(len(now), 2), np.maximum(3, before + 1))
        is_real = self._differs(by_chance, _two_bands(strays, now), least=0)
        is_real = np.where(self.training.any(axis=1), is_real, 2 * strays > now)
        yield (strays > _MANY_OUTSIDE * now) & (is_real | (2 * self._far > now)), self._strayed
        yield from self._shifts(True, has_zeros=~np.isnan(self._least[:, 0]))

    def _strayed(self, at: int) -> str:
        low, high, least = self._low[at, 0], self._high[at, 0], self._least[at, 0]
        rows = _of(max(self.out_of_range[at], self._small[at]), self.rows)
        if self._attributes[at].kind == "date":
            ends = np.array([low, high]).astype("datetime64[ms]").astype("M8[D]")
            return f"is outside its training range, {ends[0]} to {ends[1]}, in {rows}"
        fault = f"outside its training range, {low:,.6g} to {high:,.6g},"
        if self._small[at] > self.out_of_range[at]:
            fault = f"nearer 0 than {least:,.6g}, the least in training but for 0 itself,"
        return f"is {fault} in {rows}; check its unit"


class _LabelWatch(_Watch):
    def __init__(
        self,
        attributes: Sequence[Attribute],
        profiles: Sequence[LabelProfile],
        level: float,
        trained: Floats,
    ) -> None:
        """``trained`` has each value's share of the training rows, or NaN if that is unknown."""
        super().__init__([each.name for each in attributes], [p.counts for p in profiles], level)
        self._attributes, self._trained = attributes, trained
        self._lone_shares = np.array([each.lone_share for each in profiles])
        self._rare_band = np.array([BANDS.start + len(each.common) for each in profiles])
        self._layout = layout = layout_of(np.array([each.size for each in attributes]))
        self._bands = self._rare_band[layout.owners]  # each value's place in its column's counts
        for span, attribute, profile in zip(layout.spans, attributes, profiles, strict=True):
            self._bands[span][profile.common] = BANDS.start + np.arange(len(profile.common))
            self._bands[span][len(attribute.labels) :] = APART
        self._by_value = np.zeros(layout.values)
        self._examples: dict[int, list[str]] = {}

    def see(self, columns: Sequence[Column], codes: Codes) -> None:
        layout, unseen_before = self._layout, self.unseen
        for at, attribute in enumerate(self._attributes):
            if POOLED in attribute.labels:
                is_unnamed = (codes[:, at] == GAP) & ~columns[at].gaps
                codes[is_unnamed, at] = attribute.labels.index(POOLED)
        places = np.where(codes == GAP, layout.values, codes + layout.offsets[:-1])
        self._by_value += np.bincount(places.ravel("K"), minlength=layout.values + 1)[:-1]
        self.rows += len(codes)
        gaps = self.new[:, GAPS] + [np.count_nonzero(column.gaps) for column in columns]
        self.new = np.zeros_like(self.new)
        np.add.at(self.new, (layout.owners, self._bands), self._by_value)
        self.unseen = (self.rows - gaps - self.new[:, BANDS].sum(axis=1)).astype(np.int64)
        self.new[:, GAPS], self.new[:, APART] = gaps, self.unseen
        for at in np.flatnonzero(self.unseen > unseen_before).tolist():
            column, own = columns[at], codes[:, at]
            is_unknown = (own == GAP) | (own >= len(self._attributes[at].labels))
            found = np.unique(column.values[is_unknown & ~column.gaps])[: _MOST_SHOWN + 1]
            labels = {*self._examples.get(at, ()), *(column.labels[each] for each in found)}
            self._examples[at] = sorted(labels)[: _MOST_SHOWN + 1]

    def unseen_text(self, at: int) -> str:
        return (
            f"has values that were not in training, in {_of(self.unseen[at], self.rows)}, "
            f"and the model cannot use them: {_listed(self._examples[at])}"
        )

    def _faults(self) -> Iterator[_Fault]:
        yield self._emptied()
        # A column such as a job title keeps bringing new labels, and that is no shift.
        expected = self.training[:, APART] + self._lone_shares * self.training[:, BANDS].sum(axis=1)
        usual = 2 * expected / np.maximum(1, self.training.sum(axis=1))
        is_more = self.unseen / self.rows > np.maximum(_FEW_UNSEEN, usual)
        is_real = (expected == 0) | self._share_differs(expected, self.unseen, least=0)
        yield is_more & is_real, self.unseen_text
        # From here on unseen labels join the rare ones, as they would have in training.
        training, new = self.training.copy(), self.new.copy()
        for counts in (training, new):
            counts[np.arange(len(counts)), self._rare_band] += counts[:, APART]
            counts[:, APART] = 0
        in_bands = self._differs(training[:, BANDS], new[:, BANDS])
        yield from self._shifts(self._differs(training, new) | in_bands)
        yield self._rare_label_grown()

    def _rare_label_grown(self) -> _Fault:
        """The rare labels share one band, in which one of them may have taken over."""
        layout = self._layout
        is_rare = self._bands == self._rare_band[layout.owners]
        by_rare = np.where(is_rare, self._by_value, 0)
        commonest = np.lexsort((-by_rare, layout.owners))[layout.offsets[:-1]]
        shares, now, trained = (
            self._trained[commonest],
            by_rare[commonest],
            self.training.sum(axis=1),
        )
        sides = _two_bands(shares * trained, trained), _two_bands(now, self.rows)
        is_real = chance_of_one_source(*sides) * layout.totals(is_rare * 1.0) <= self.level

        def wording(at: int) -> str:
            label = self._attributes[at].labels[commonest[at] - layout.offsets[at]]
            rows = _of(int(now[at]), self.rows)
            return f"is {label!r} in {rows}, against {shares[at]:.1%} in training"

        return (now > 0) & is_real & self._differs(*sides), wording


class _ScoreWatch(_Watch):
    def __init__(self, profile: NumberProfile, held_out: list[float] | None, level: float) -> None:
        super().__init__(["score"], [profile.counts], level)
        self._counter = NumberCounter([profile])
        self._references = [np.array([each]) for each in (profile.counts, held_out) if each]

    def see(self, odds: Floats) -> None:
        self.rows += len(odds)
        self.new += self._counter.count(odds[None])
        # New rows score like the held-out ones, and the training file like itself.
        self.training = min(self._references, key=lambda old: stability_index(old, self.new)[0])

    def _faults(self) -> Iterator[_Fault]:
        # With no held-out scores to go by, a small shift may be only the model's overfitting.
        least = STABLE_BELOW if len(self._references) > 1 else LARGE_FROM
        return self._shifts(self._differs(self.training, self.new, least))


class DriftWatch:
    """Show it each chunk of new rows with ``see``, and then have it ``warn``."""

    def __init__(self, model: TrainedModel) -> None:
        self._schema, self.profile = model.schema, TrainingProfile.of(model)
        attributes = model.schema.attributes
        level = _FALSE_ALARMS / (len(attributes) + 1)
        has_labels = np.array([each.kind == "nominal" for each in attributes], np.bool_)

        def described(chosen: Mask) -> tuple[list[Attribute], list[Any]]:
            return list(compress(attributes, chosen)), list(compress(self.profile.columns, chosen))

        self._watches: list[tuple[Mask, _LabelWatch | _NumberWatch]] = []
        if has_labels.any():
            shares = _shares(model)[has_labels.repeat(model.schema.sizes)]
            self._watches.append((has_labels, _LabelWatch(*described(has_labels), level, shares)))
        if not has_labels.all():
            self._watches.append((~has_labels, _NumberWatch(*described(~has_labels), level)))
        score = self.profile.score
        self._score = score and _ScoreWatch(score, self.profile.held_out, level)
        self._other_classes: list[str] = []

    def see(self, table: Table, codes: Codes, log_scores: Floats) -> None:
        """``codes`` and ``log_scores`` are the model's, for the rows of ``table``."""
        columns = [table.columns[at] for at in self._schema.locate(table.names, table.source)]
        for chosen, watch in self._watches:
            watch.see(list(compress(columns, chosen)), codes[:, chosen])
        if self._score:
            self._score.see(log_odds(log_scores, self.profile.scored_class))
        if table.class_name is not None:
            others = label_rows(table.target).keys() - set(self._schema.class_labels)
            self._other_classes = sorted({*self._other_classes, *others})[: _MOST_SHOWN + 1]

    def columns(self) -> list[Stability]:
        by_name = {each.name: each for _, watch in self._watches for each in watch.stabilities()}
        return [by_name[name] for name in self._schema.names]

    def score(self) -> Stability | None:
        return self._score.stabilities()[0] if self._score else None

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
        for _, watch in self._watches:
            if isinstance(watch, _LabelWatch):
                for at in np.flatnonzero(watch.unseen).tolist():
                    text = f"column {watch.names[at]!r} {watch.unseen_text(at)}"
                    if text not in warnings:
                        note(f"{source}: {text}")
        if self.profile.lacks:
            note(
                f"this model has no training profile, so {self.profile.lacks} cannot be checked "
                "for drift; `train` stores one"
            )


def _shares(model: TrainedModel) -> Floats:
    if model.value_weights is None:
        return np.full(model.schema.sizes.sum(), np.nan)
    return model.value_weights.sum(axis=1) / model.class_weights.sum()


def _of(some: int, rows: int) -> str:
    return f"{some:,} of 1 row" if rows == 1 else f"{some:,} of {rows:,} rows"


def _listed(labels: list[str]) -> str:
    more = ", ..." if len(labels) > _MOST_SHOWN else ""
    return ", ".join(map(repr, labels[:_MOST_SHOWN])) + more
