"""How the training rows were spread over each column and over the score, as a model keeps it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, TIE, Floats
from weka_hnb.scoring.model import TrainedModel, default_positive
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.table.binning import binning_rule
from weka_hnb.table.codes import layout_of
from weka_hnb.table.labels import without_markers
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Column, Table

MOST_ROWS = 20_000
_MOST_SCORES = 2_000_000  # rows times classes
ROUNDING = 1e-12  # 0.1 + 0.2 is the 0.3 of training
_BANDS = 10
_COMMON_LABELS = 19

# The places in a column's counts. ``APART`` is for a number's zeros, which stay what they are
# when its unit changes, and for the labels that the model does not know.
GAPS, APART, BANDS = 0, 1, slice(2, None)


@dataclass(frozen=True)
class NumberProfile:
    cuts: list[float]  # a value on a cut is in the band below
    counts: list[float] = field(default_factory=list)
    low: float | None = None
    high: float | None = None
    least: float | None = None  # the smallest size but zero, if training had zeros

    def count(self, values: Floats, weights: Floats | None = None) -> Floats:
        def total(chosen: NDArray[np.bool_]) -> float:
            return float(np.count_nonzero(chosen) if weights is None else weights[chosen].sum())

        rows = len(values) if weights is None else weights.sum()
        above = np.array(
            [
                total(values >= -np.inf),
                *(total(values > c + ROUNDING * abs(c)) for c in self.cuts),
                0,
            ]
        )
        counts = np.array([rows - above[0], 0, *-np.diff(above)])
        if self.least is not None:
            counts[APART] = total(values == 0)
            counts[BANDS][np.searchsorted(self.cuts, 0)] -= counts[APART]
        return np.where(counts > 1e-12 * rows, counts, 0)  # weights leave rounding behind


@dataclass(frozen=True)
class LabelProfile:
    common: list[int]  # the codes with a band each; the other labels share the last
    counts: list[float] = field(default_factory=list)
    # The share of rows whose label was met once: Good and Turing's chance of an unseen label.
    lone_share: float = 0.0

    def count(
        self, attribute: Attribute, column: Column, codes: NDArray[Any], weights: Floats | None
    ) -> Floats:
        by_code = np.bincount(np.add(codes, 1, dtype=np.intp), weights, attribute.size + 1)
        gaps = np.count_nonzero(column.gaps) if weights is None else weights[column.gaps].sum()
        known = by_code[1 : len(attribute.labels) + 1]
        return self.by_band(known, gaps, by_code.sum() - known.sum() - gaps)

    def by_band(self, by_label: NDArray[Any], gaps: Any, unknown: Any) -> Floats:
        others = np.delete(by_label, self.common).sum()
        counts = np.array([gaps, unknown, *by_label[self.common], others], np.float64)
        return np.where(counts > 1e-12 * counts.sum(), counts, 0)


@dataclass(frozen=True)
class TrainingProfile:
    columns: list[NumberProfile | LabelProfile]  # in the order of the schema's attributes
    score: NumberProfile | None = None
    scored_class: int = 0
    # A model is surer of its own rows than of new ones. These are the score's counts in a
    # cross-validation, if one scored every row.
    held_out: list[float] | None = None
    lacks: str | None = None  # what cannot be compared, for a model that was given no profile

    @classmethod
    def of(cls, model: TrainedModel) -> "TrainingProfile":
        stored = model.training_profile
        if stored is None:
            return _from_the_counts(model)
        columns = [
            LabelProfile(**each) if "common" in each else NumberProfile(**each)
            for each in stored["columns"]
        ]
        score = NumberProfile(**stored["score"])
        return cls(columns, score, stored["scored_class"], stored["held_out"])


def profile_of(model: TrainedModel, table: Table, held_out: Floats | None = None) -> dict[str, Any]:
    """The profile of a model's training rows as JSON values, from at most ``MOST_ROWS`` of them.

    ``held_out`` has the log-odds that each row got in a cross-validation.
    """
    schema, positive = model.schema, default_positive(model)
    sample = table
    if len(table) > MOST_ROWS:
        drawn = np.random.default_rng(1).choice(len(table), MOST_ROWS, replace=False)
        sample = table.take(np.sort(drawn))
    weights, codes = _as_rows(sample.weights), schema.encode(sample)
    places = schema.locate(table.names, table.source)
    columns = [
        _labels(attribute, sample.columns[place], codes[:, at], weights)
        if attribute.kind == "nominal"
        else _numbers(attribute, sample.columns[place], table.columns[place], weights)
        for at, (attribute, place) in enumerate(zip(schema.attributes, places, strict=True))
    ]
    scored = slice(None, None, 1 + len(sample) * len(schema.class_labels) // _MOST_SCORES)
    odds = log_odds(model.fitted.log_scores(codes[scored]), positive)
    score = NumberProfile((_cuts(odds) + TIE).tolist())
    counts = score.count(odds, None if weights is None else weights[scored])
    return {
        "columns": list(map(asdict, columns)),
        "score": asdict(replace(score, counts=counts.tolist())),
        "scored_class": positive,
        "held_out": None
        if held_out is None
        else score.count(held_out, _as_rows(table.weights)).tolist(),
    }


def _as_rows(weights: Floats | None) -> Floats | None:
    """Weights that add up to the number of equal rows that would tell as much (Kish's)."""
    if weights is None:
        return None
    weights = weights / weights.max()
    return weights * (weights.sum() / np.square(weights).sum())


def _cuts(values: Floats) -> Floats:
    ordered = np.sort(values[np.isfinite(values)])
    places = (len(ordered) * np.arange(1, _BANDS) - 1) // _BANDS
    return np.unique(ordered[places]) if len(ordered) else ordered


def _numbers(
    attribute: Attribute, some: Column, whole: Column, weights: Floats | None
) -> NumberProfile:
    """A special code has a band to itself, and is no part of the range."""
    sample, every = (without_markers(each, attribute.missing).values for each in (some, whole))
    known = sample[np.isfinite(sample) & ~np.isin(sample, attribute.special)]
    if attribute.special:
        every = every[~np.isin(every, attribute.special)]
    others = known[known != 0]
    around = [cut for code in attribute.special for cut in (code - 1e-6 * (abs(code) + 1), code)]
    profile = NumberProfile(np.union1d(_cuts(others), around).tolist())
    if len(known):
        ends = np.array([np.fmin.reduce(every), np.fmax.reduce(every)])
        low, high = np.where(np.isfinite(ends), ends, [known.min(), known.max()]).tolist()
        least = float(np.abs(others).min()) if len(others) else 0.0
        profile = replace(
            profile, low=low, high=high, least=least if len(others) < len(known) else None
        )
    return replace(profile, counts=profile.count(sample, weights).tolist())


def _labels(
    attribute: Attribute, column: Column, codes: NDArray[Any], weights: Floats | None
) -> LabelProfile:
    size = len(attribute.labels)
    profile = _common_labels(np.bincount(codes[codes != GAP], minlength=size)[:size])
    return replace(profile, counts=profile.count(attribute, column, codes, weights).tolist())


def _common_labels(rows: NDArray[Any]) -> LabelProfile:
    common = np.argsort(-rows, kind="stable")[: min(_COMMON_LABELS, np.count_nonzero(rows))]
    lone = np.count_nonzero((rows > 0) & (rows < 1.5))
    return LabelProfile(common.tolist(), lone_share=float(lone / max(1, rows.sum())))


def _from_the_counts(model: TrainedModel) -> TrainingProfile:
    """What a model without a profile still knows: its rows in each bin, and perhaps the ranges."""
    rows, layout = model.provenance["rows"], layout_of(model.schema.sizes)
    by_value = np.zeros(layout.values)
    if model.value_weights is not None:
        by_value = model.value_weights.sum(axis=1) / model.class_weights.sum() * rows
    options = model.learner.options
    binning, _ = binning_rule(options.get("binning", "auto"), options.get("bins"))
    has_ranges = binning == "equal-width"
    columns: list[NumberProfile | LabelProfile] = []
    for at, attribute in enumerate(model.schema.attributes):
        known = by_value[layout.span(at)][
            : attribute.size - attribute.gap_is_value - len(attribute.special)
        ]
        gaps = 0.0 if model.value_weights is None else round(rows - known.sum(), 6)
        if attribute.kind == "nominal":
            labels = _common_labels(known[: len(attribute.labels)])
            columns.append(replace(labels, counts=labels.by_band(known, gaps, 0).tolist()))
        else:
            columns.append(_from_bins(np.array(attribute.cuts), known, gaps, has_ranges))
    lacking = "the score" if has_ranges else "the score and the numbers' ranges"
    if model.value_weights is None:
        lacking = "the score and the spread of each column"
    return TrainingProfile(columns, lacks=lacking)


def _from_bins(cuts: Floats, rows: Floats, gaps: float, equal_width: bool) -> NumberProfile:
    below, kept = rows.cumsum(), np.arange(len(cuts))
    if len(cuts) >= _BANDS:
        tenths = below[-1] * np.arange(1, _BANDS) / _BANDS
        kept = np.unique(np.searchsorted(below[:-2], tenths))
    bands = np.diff([0, *below[kept], below[-1]])
    profile = NumberProfile(cuts[kept].tolist(), [gaps, 0.0, *bands.tolist()])
    if not equal_width or len(cuts) < 2:
        return profile
    width = cuts[1] - cuts[0]
    digits = 9 - int(np.floor(np.log10(width)))  # drops the rounding of the subtraction
    low, high = (round(float(end), digits) for end in (cuts[0] - width, cuts[-1] + width))
    return replace(profile, low=low, high=high)
