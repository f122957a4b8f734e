"""Whether the parts of a stored model fit together, so that no later step need doubt them."""

from typing import Any

import numpy as np

from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.profile import BANDS, LabelProfile, NumberProfile, TrainingProfile
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.tables import Terms
from weka_hnb.scoring.terms import Pairs
from weka_hnb.table.codes import layout_of
from weka_hnb.table.schema import Attribute

_MOST_CLASS_BYTES = 16 << 20


def is_sound(model: TrainedModel) -> bool:
    """Raises LookupError, TypeError or ValueError for some of the faults."""
    checks = _tables_fit, _structure_fits, _is_described, _notes_fit, _profile_fits, _estimate_fits
    return all(check(model) for check in checks)


def _tables_fit(model: TrainedModel) -> bool:
    schema, sizes, k = model.schema, model.fitted.sizes, model.fitted.form.n_classes
    seen = np.zeros((sizes.sum(), k)) if model.value_weights is None else model.value_weights
    return (
        len(sizes) > 0
        and np.array_equal(schema.sizes, sizes)
        and model.class_weights.shape == (len(schema.class_labels),) == (k,)
        and seen.shape == (sizes.sum(), k)
        and all(np.isfinite(w).all() and (w >= 0).all() for w in (seen, model.class_weights))
        and bool(model.class_weights.any())
    )


def _structure_fits(model: TrainedModel) -> bool:
    found, form, layout = model.fitted.structure, model.fitted.form, layout_of(model.fitted.sizes)
    parts = form.parts if isinstance(form, Product) else ()
    pairs, k = [part for part in parts if isinstance(part, Pairs)], form.n_classes
    in_pairs = (sum(len(part.log_values) for part in pairs), k)
    shapes = {
        "pair_weights": in_pairs,
        "pair_errors": in_pairs,
        "errors": (layout.values, k),
        "directions": (len(layout),),
        "bands": (layout.values,),
        "scale": (2,),
        "origin": (k,),
        "worst_for": (1,),
    }
    if any(found[key].shape != shape for key, shape in shapes.items() if key in found):
        return False
    if "scale" not in found:
        return True
    bands = [found["bands"][span] for span in layout.spans]
    return (
        Terms(model).is_scorecard
        and {"origin", "directions"} <= found.keys()
        and model.value_weights is not None
        and found["scale"][1] > 0
        and model.fitted.fill.min() >= 0
        and all(np.array_equal(np.unique(each), np.arange(len(set(each)))) for each in bands)
        and found["bands"].dtype.kind == "i"
        and all((part.group_counts[part.members] == 2).all() for part in pairs)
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
