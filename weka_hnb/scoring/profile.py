"""How the training rows were spread over each column and over the score, as a model keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import TIE, Floats
from weka_hnb.scoring.model import TrainedModel, default_positive
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.table.binning import binning_rule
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


@dataclass(frozen=True)
class LabelProfile:
    common: list[int]  # the codes with a band each; the other labels share the last
    counts: list[float] = field(default_factory=list)
    # The share of rows whose label was met once: Good and Turing's chance of an unseen label.
    lone_share: float = 0.0


class NumberCounter:
    """Counts many columns at once. Every array has a row for each, padded to one length."""

    def __init__(self, profiles: Sequence[NumberProfile]) -> None:
        cuts = padded([each.cuts for each in profiles], np.inf)
        self._edges = cuts + ROUNDING * np.abs(cuts)
        self._with_zeros = np.flatnonzero([each.least is not None for each in profiles])
        self._band_of_zero = BANDS.start + (cuts[self._with_zeros] < 0).sum(axis=1)

    def count(self, values: Floats, weights: Floats | None = None) -> Floats:
        def total(chosen: NDArray[np.bool_]) -> Floats:
            return chosen.sum(axis=1, dtype=np.int32) if weights is None else chosen @ weights

        rows = values.shape[1] if weights is None else weights.sum()
        above = [total(values > edge[:, None]) for edge in self._edges.T]
        known = total(~np.isnan(values))
        bands = -np.diff([known, *above, 0 * known], axis=0)
        counts = np.vstack([rows - known, 0.0 * known, bands]).T
        zeros = total(values == 0)[self._with_zeros]
        counts[self._with_zeros, APART] = zeros
        counts[self._with_zeros, self._band_of_zero] -= zeros
        return np.where(counts > 1e-12 * rows, counts, 0)  # weights leave rounding behind


def label_bands(profile: LabelProfile, by_label: NDArray[Any], gaps: Any, rows: Any) -> Floats:
    """The counts of one column. The rows that are neither gaps nor known labels are apart."""
    known, common = by_label.sum(), by_label[profile.common]
    counts = np.array([gaps, rows - known - gaps, *common, known - common.sum()], np.float64)
    return np.where(counts > 1e-12 * rows, counts, 0)


def padded(rows: Sequence[Sequence[float]], filling: float) -> Floats:
    return np.array(list(zip_longest(*rows, fillvalue=filling)), np.float64).T.reshape(
        len(rows), -1
    )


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
    numeric = []
    columns: dict[int, NumberProfile | LabelProfile] = {}
    for at, place in enumerate(schema.locate(table.names, table.source)):
        attribute = schema.attributes[at]
        if attribute.kind == "nominal":
            columns[at] = _labels(attribute, sample.columns[place], codes[:, at], weights)
        else:
            numeric.append((at, attribute, sample.columns[place], table.columns[place]))
    if numeric:
        places, attributes, sampled, whole = zip(*numeric, strict=True)
        columns |= zip(places, _numbers(attributes, sampled, whole, weights), strict=True)
    scored = slice(None, None, 1 + len(sample) * len(schema.class_labels) // _MOST_SCORES)
    odds = log_odds(model.fitted.log_scores(codes[scored]), positive)[None]
    score = NumberProfile([cut + TIE for cut in _deciles(odds)[0]])
    counter = NumberCounter([score])
    (counts,) = counter.count(odds, None if weights is None else weights[scored])
    return {
        "columns": [vars(columns[at]) for at in sorted(columns)],
        "score": vars(replace(score, counts=counts.tolist())),
        "scored_class": positive,
        "held_out": None
        if held_out is None
        else counter.count(held_out[None], _as_rows(table.weights))[0].tolist(),
    }


def _as_rows(weights: Floats | None) -> Floats | None:
    """Weights that add up to the number of equal rows that would tell as much (Kish's)."""
    if weights is None:
        return None
    weights = weights / weights.max()
    return weights * (weights.sum() / np.square(weights).sum())


def _deciles(values: Floats) -> list[list[float]]:
    """The distinct ones of each row's finite values."""
    ordered = np.sort(np.where(np.isfinite(values), values, np.nan))
    sizes = np.isfinite(ordered).sum(axis=1)
    places = (np.outer(sizes, np.arange(1, _BANDS)) - 1) // _BANDS
    deciles = np.take_along_axis(ordered, places, axis=1).tolist()
    return [sorted(set(each)) if size else [] for each, size in zip(deciles, sizes, strict=True)]


def _numbers(
    attributes: Sequence[Attribute],
    sampled: Sequence[Column],
    whole: Sequence[Column],
    weights: Floats | None,
) -> list[NumberProfile]:
    """A special code has a band to itself, and is no part of the range."""
    values = np.array(
        [without_markers(c, a.missing).values for a, c in zip(attributes, sampled, strict=True)]
    )
    ordinary = without_codes(values, attributes)
    has_zeros = (ordinary == 0).any(axis=1)
    others = np.where(ordinary == 0, np.nan, ordinary)
    least = np.nan_to_num(np.fmin.reduce(np.abs(others), axis=1)).tolist()
    profiles = []
    for at, (attribute, deciles) in enumerate(zip(attributes, _deciles(others), strict=True)):
        around = [
            cut for code in attribute.special for cut in (code - 1e-6 * (abs(code) + 1), code)
        ]
        every = without_markers(whole[at], attribute.missing).values
        every = without_codes(every[None], [attribute])[0]
        every = every[np.isfinite(every)]
        low, high = (float(every.min()), float(every.max())) if len(every) else (None, None)
        cuts = sorted({*deciles, *around})
        profiles.append(NumberProfile(cuts, [], low, high, least[at] if has_zeros[at] else None))
    counts = NumberCounter(profiles).count(values, weights).tolist()
    return [
        replace(profile, counts=own[: BANDS.start + len(profile.cuts) + 1])
        for profile, own in zip(profiles, counts, strict=True)
    ]


def without_codes(values: Floats, attributes: Sequence[Attribute]) -> Floats:
    """A row for each attribute, with NaN in place of its special codes."""
    if not any(attribute.special for attribute in attributes):
        return values
    codes = padded([attribute.special for attribute in attributes], np.nan)
    return np.where((values[..., None] == codes[:, None]).any(axis=2), np.nan, values)


def _labels(
    attribute: Attribute, column: Column, codes: NDArray[Any], weights: Floats | None
) -> LabelProfile:
    size = len(attribute.labels)
    places = np.add(codes, 1, dtype=np.intp)
    profile = _common_labels(np.bincount(places, minlength=size + 1)[1 : size + 1])
    by_code = np.bincount(places, weights, size + 1)
    gaps = np.count_nonzero(column.gaps) if weights is None else weights[column.gaps].sum()
    counts = label_bands(profile, by_code[1 : size + 1], gaps, by_code.sum())
    return replace(profile, counts=counts.tolist())


def _common_labels(rows: NDArray[Any]) -> LabelProfile:
    common = np.argsort(-rows, kind="stable")[: min(_COMMON_LABELS, np.count_nonzero(rows))]
    lone = np.count_nonzero((rows > 0) & (rows < 1.5))
    return LabelProfile(common.tolist(), lone_share=float(lone / max(1, rows.sum())))


def _from_the_counts(model: TrainedModel) -> TrainingProfile:
    """What a model without a profile still knows: its rows in each bin, and perhaps the ranges."""
    options = model.learner.options
    binning, _ = binning_rule(options.get("binning", "auto"), options.get("bins"))
    has_ranges = binning == "equal-width"
    columns: list[NumberProfile | LabelProfile] = []
    for term in model.columns:
        attribute = term.axes[0].attribute
        rows = term.rows / model.class_weights.sum() * model.provenance["rows"]
        known = rows[: len(attribute.labels) if attribute.kind == "nominal" else attribute.bins]
        gaps = rows[len(known) :].sum()
        if attribute.kind == "nominal":
            labels = _common_labels(known)
            counts = label_bands(labels, known, gaps, rows.sum())
            columns.append(replace(labels, counts=counts.tolist()))
        else:
            columns.append(_from_bins(np.array(attribute.cuts), known, gaps, has_ranges))
    lacking = "the score" if has_ranges else "the score and the numbers' ranges"
    if model.value_weights is None:
        lacking = "the score and the spread of each column"
    return TrainingProfile(columns, lacks=lacking)


def _from_bins(cuts: Floats, rows: Floats, gaps: float, equal_width: bool) -> NumberProfile:
    profile = NumberProfile(cuts.tolist(), [gaps, 0.0, *rows.tolist()])
    if not equal_width or len(cuts) < 2:
        return profile
    width = cuts[1] - cuts[0]
    digits = 9 - int(np.floor(np.log10(width)))  # drops the rounding of the subtraction
    low, high = (round(float(end), digits) for end in (cuts[0] - width, cuts[-1] + width))
    return replace(profile, low=low, high=high)
