"""Whether the parts of a stored model fit together, so that no later step need doubt them."""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec
import numpy as np

from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.packing import require
from weka_hnb.scoring.profile import BANDS, LabelProfile, NumberProfile, TrainingProfile

_MOST_CLASS_BYTES = 16 << 20
_Place = Annotated[int, msgspec.Meta(ge=0)]


class _Provenance(TypedDict):
    source: str
    trained: str
    rows: int


class _Compared(TypedDict):
    lines: int | None
    auc: float
    log_loss: float


class _Cutoff(TypedDict):
    threshold: float
    sensitivity: float
    specificity: float
    precision: float


class _Estimate(TypedDict):
    method: str
    positive: str
    auc: float
    auc_interval: tuple[float, float]
    latest_auc: float | None
    accuracy: float
    majority_share: float
    log_loss: float
    compared: NotRequired[list[_Compared]]
    tenths: NotRequired[list[tuple[float, float, float]]]
    cutoffs: NotRequired[list[_Cutoff]]


class _EstimatorNotes(TypedDict):
    classes: list[Any]
    class_dtype: str
    by_name: bool
    categorical_features: list[_Place] | None
    features: NotRequired[list[str]]


def check_soundness(model: TrainedModel) -> None:
    """Raises LookupError, TypeError or ValueError."""
    labels, by_class = model.schema.class_labels, model.class_weights
    msgspec.convert(model.provenance, _Provenance)
    require(by_class.shape == (len(labels),), by_class >= 0, 0 < by_class.sum() < np.inf)
    require(model.value_weights is None or model.value_weights >= 0)
    require(model.positive in (None, *labels))
    if model.estimate is not None:
        require(msgspec.convert(model.estimate, _Estimate)["positive"] in labels)
    if model.fitted.card:
        require(model.fitted.card.point, model.fitted.fill >= 0)
        require(model.fitted.scorecard is not None, model.value_weights is not None)
        for bands in model.bands:  # numbered from 0, with none left out
            require(bands.groups >= 0, len(np.unique(bands.places)) == len(bands))
        require([len(bands) == 3 for rule in model.fitted.pairs for bands in rule.axes])
    if msgspec.convert(model.estimator, dict):
        _check_notes(msgspec.convert(model.estimator, _EstimatorNotes), model)
    if model.training_profile is not None:
        _check_profile(TrainingProfile.of(model), model)


def _check_notes(notes: _EstimatorNotes, model: TrainedModel) -> None:
    dtype = np.dtype(notes["class_dtype"])
    features = notes.get("features", model.schema.names)
    require(dtype.kind in "biufUO", dtype.itemsize * len(notes["classes"]) <= _MOST_CLASS_BYTES)
    require(
        np.sort(np.array(notes["classes"], dtype)).shape == model.class_weights.shape,
        set(model.schema.names) <= set(features),
        max(notes["categorical_features"] or [0]) < len(features),
    )


def _check_profile(profile: TrainingProfile, model: TrainedModel) -> None:
    for column, attribute in zip(profile.columns, model.schema.attributes, strict=True):
        if attribute.kind == "nominal":
            labels = msgspec.convert(vars(column), LabelProfile)
            require(set(labels.common) <= set(range(len(attribute.labels))))
            _check_counts(labels.counts, labels.common)
        else:
            _check_numbers(column)
    score = _check_numbers(profile.score)
    _check_counts(profile.held_out or score.counts, score.cuts)
    require(profile.scored_class in range(len(model.class_weights)))


def _check_numbers(stored: Any) -> NumberProfile:
    numbers = msgspec.convert(vars(stored), NumberProfile)
    require((numbers.low is None) == (numbers.high is None))
    _check_counts(numbers.counts, numbers.cuts)
    return numbers


def _check_counts(counts: list[float], bounds: list[Any]) -> None:
    require(len(counts) == BANDS.start + len(bounds) + 1, min(counts) >= 0, sum(counts) < np.inf)
