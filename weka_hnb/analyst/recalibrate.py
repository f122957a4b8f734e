"""Fitting only the map from score to probability, on rows of a new period or base rate."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from weka_hnb.analyst.evaluate import outcomes_of, weigh
from weka_hnb.analyst.scored import ScoringPass
from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import note
from weka_hnb.evaluation.discrimination import Hits
from weka_hnb.io.formats import ReadOptions
from weka_hnb.learners.descent import minimise
from weka_hnb.scoring.adjusting import check_adjustable, rescaled
from weka_hnb.scoring.model import TrainedModel

_LEAST_ROWS_A_SIDE = 5
_LEAST_SLOPE = 0.01


def recalibrate(
    model: TrainedModel, source: Any, reading: ReadOptions, positive: int, weight: str | None
) -> TrainedModel:
    check_adjustable(model)
    scoring = ScoringPass(model, positive, source, reading)
    file = scoring.file
    weigh(file, model, weight)
    rows = outcomes_of(scoring)[0]
    rows = rows.take(np.flatnonzero(rows.is_known))
    hits, label = rows.is_positive, rows.labels[positive]
    weights = rows.row_weights
    if len(weights):  # a weight of 2 is two rows, but shares that sum to 1 are not one row
        weights = weights / min(1.0, weights.mean())
    if min(weights[hits].sum(), weights[~hits].sum()) < _LEAST_ROWS_A_SIDE:
        raise InputError(
            f"{file.source}: it takes {_LEAST_ROWS_A_SIDE} rows whose {model.schema.class_name!r} "
            f"is {label!r}, and {_LEAST_ROWS_A_SIDE} of another class; add rows with a known class"
        )
    # With more classes a slope would reorder the rows, since their rivals differ.
    slope, shift = _logistic_map(rows.odds, hits, weights, has_slope=len(rows.labels) == 2)
    if slope < _LEAST_SLOPE:
        raise InputError(
            f"{file.source}: higher scores are no likelier to be {label!r} in these rows, so no "
            "map that keeps their order fits; train again"
        )
    note(f"the new log-odds of {label!r} are {slope:.3f} times the old, {shift:+.3f}")
    done = {"source": PurePath(file.source).name, "rows": len(hits)}
    return replace(
        rescaled(model, positive, slope, shift),
        provenance=model.provenance | {"recalibrated": done},
        training_profile=_profile(model, positive, slope, shift),
    )


def _logistic_map(
    odds: Floats, hits: Hits, weights: Floats, has_slope: bool
) -> tuple[float, float]:
    """Platt's scaling. A weak prior at the present slope keeps it finite if the classes part."""
    mean = np.average(odds, weights=weights)
    features = np.array([(odds - mean) * has_slope, np.ones(len(odds))])
    pulls = np.array([1.0, 1e-6])

    def loss(change: Floats) -> tuple[float, Floats]:
        scores = odds + change @ features
        softplus = np.logaddexp(0, scores)
        value = weights @ (softplus - hits * scores) + pulls @ change**2 / 2
        return value, features @ (weights * (np.exp(scores - softplus) - hits)) + pulls * change

    steeper, shift = minimise(loss, 2, 1e-13, 200)
    return 1 + steeper, shift - steeper * mean


def _profile(
    model: TrainedModel, positive: int, slope: float, shift: float
) -> dict[str, Any] | None:
    """The bands of the score move with it, so that the new map is not taken for drift."""
    if (profile := model.training_profile) is None:
        return None
    if profile["scored_class"] != positive:
        shift = -shift if len(model.class_weights) == 2 else 0.0
    cuts = [slope * cut + shift for cut in profile["score"]["cuts"]]
    return profile | {"score": profile["score"] | {"cuts": cuts}}
