"""Whether the parts of a stored model fit together, so that no later step need doubt them."""

from typing import Any

import numpy as np

from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.profile import BANDS, LabelProfile, NumberProfile, TrainingProfile
from weka_hnb.table.schema import Attribute

_MOST_CLASS_BYTES = 16 << 20


def is_sound(model: TrainedModel) -> bool:
    """Raises LookupError, TypeError or ValueError for some of the faults."""
    checks = _weights_fit, _card_fits, _is_described, _notes_fit, _profile_fits, _estimate_fits
    return all(check(model) for check in checks)


def _weights_fit(model: TrainedModel) -> bool:
    by_class, by_value = model.class_weights, model.value_weights
    return bool(
        by_class.shape == model.fitted.log_prior.shape
        and by_class.min() >= 0
        and 0 < by_class.sum() < np.inf
        and (by_value is None or by_value.min() >= 0)
    )


def _card_fits(model: TrainedModel) -> bool:
    fitted = model.fitted
    if fitted.card is None:
        return True
    return (
        fitted.scorecard is not None
        and model.value_weights is not None
        and fitted.card.point > 0
        and fitted.fill.min() >= 0
        and all(set(bands.groups) == set(range(len(set(bands.groups)))) for bands in model.bands)
        and all(len(bands) == 3 for rule in fitted.pairs for bands in rule.axes)
    )


def _is_described(model: TrainedModel) -> bool:
    schema, learner, history = model.schema, model.learner, model.provenance
    texts = learner.name, learner.text, history["source"], history["trained"]
    return (
        all(isinstance(text, str) for text in texts)
        and isinstance(learner.options, dict)
        and isinstance(history["rows"], int)
        and model.positive in (None, *schema.class_labels)
    )


def _notes_fit(model: TrainedModel) -> bool:
    if not (notes := model.estimator):
        return True
    dtype, places = np.dtype(notes["class_dtype"]), notes["categorical_features"] or ()
    if dtype.kind not in "biufUO" or dtype.itemsize * len(notes["classes"]) > _MOST_CLASS_BYTES:
        return False
    classes = np.sort(np.array(notes["classes"], dtype))
    return (
        classes.shape == model.class_weights.shape
        and isinstance(notes["by_name"], bool)
        and set(model.schema.names) <= set(features := notes.get("features", model.schema.names))
        and _are_places(places, len(features))
    )


def _profile_fits(model: TrainedModel) -> bool:
    if model.training_profile is None:
        return True
    profile, attributes = TrainingProfile.of(model), model.schema.attributes
    score, held_out = profile.score, profile.held_out
    return (
        len(profile.columns) == len(attributes)
        and all(map(_column_fits, profile.columns, attributes))
        and score is not None
        and _numbers_fit(score)
        and (held_out is None or _are_counts(held_out, len(score.cuts)))
        and _are_places([profile.scored_class], len(model.class_weights))
    )


def _column_fits(column: NumberProfile | LabelProfile, attribute: Attribute) -> bool:
    if isinstance(column, NumberProfile):
        return attribute.kind != "nominal" and _numbers_fit(column)
    return (
        attribute.kind == "nominal"
        and _are_places(column.common, len(attribute.labels))
        and _are_counts(column.counts, len(column.common))
        and 0 <= column.lone_share <= 1
    )


def _numbers_fit(numbers: NumberProfile) -> bool:
    ends = [end for end in (numbers.low, numbers.high, numbers.least) if end is not None]
    return (
        _are_numbers(numbers.cuts + ends)
        and not np.isnan(numbers.cuts).any()
        and (numbers.low is None) == (numbers.high is None)
        and _are_counts(numbers.counts, len(numbers.cuts))
    )


def _estimate_fits(model: TrainedModel) -> bool:
    if (estimate := model.estimate) is None:
        return True
    (low, high), latest = estimate["auc_interval"], estimate["latest_auc"]
    figures = [estimate[key] for key in ("auc", "accuracy", "majority_share")]
    for other in estimate.get("compared", ()):
        figures += [other["lines"] or 0, other["auc"], other["log_loss"], estimate["log_loss"]]
    return (
        _are_numbers([*figures, low, high, 0 if latest is None else latest])
        and isinstance(estimate["method"], str)
        and estimate["positive"] in model.schema.class_labels
    )


def _are_counts(counts: Any, bounds: int) -> bool:
    in_range = all(0 <= each < np.inf for each in counts)
    return _are_numbers(counts) and in_range and len(counts) == BANDS.start + bounds + 1


def _are_numbers(values: list[Any]) -> bool:
    return all(
        isinstance(each, float) or (type(each) is int and abs(each) < 2**63) for each in values
    )


def _are_places(values: Any, among: int) -> bool:
    return all(type(each) is int and 0 <= each < among for each in values)
