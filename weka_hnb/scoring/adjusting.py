"""Rescaling a trained model's scores, which leaves what it learned in place."""

from dataclasses import replace
from typing import Any

import numpy as np

from weka_hnb.core.errors import InputError
from weka_hnb.scoring.card import summable
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.shapes import Product


def check_adjustable(model: TrainedModel) -> None:
    if not model.fitted.is_additive:
        raise InputError(
            f"{model.learner.name} combines several models, so its scores cannot be rescaled; "
            "train it again on the new rows"
        )


def rescaled(model: TrainedModel, positive: int, slope: float, shift: float) -> TrainedModel:
    """Every log score times ``slope``, plus ``shift`` for one class. A card keeps its points."""
    fitted, card, scorecard = model.fitted, model.fitted.card, model.fitted.scorecard
    shifts = summable(shift * (np.arange(len(fitted.log_prior)) == positive))
    prior = slope * fitted.log_prior + shifts

    def times(values: Any) -> Any:
        return (
            slope * values if card is None else values / card.point * summable(slope * card.point)
        )

    def with_errors(part: Any) -> Any:
        return part if part.errors is None else replace(part, errors=slope * part.errors)

    if card:
        origin = summable(slope * card.origin) + shifts
        prior = origin + times(fitted.log_prior - card.origin)
        fitted = replace(fitted, card=replace(card, point=float(times(card.point)), origin=origin))
    parts = tuple(
        replace(part, exponents=slope * part.exponents)
        if isinstance(part, Mixtures)
        else replace(part, log_values=times(part.log_values))
        for part in fitted.form.naive.parts
    )
    fitted = replace(
        fitted,
        form=Product(prior, parts),
        pairs=tuple(with_errors(replace(x, log_values=times(x.log_values))) for x in fitted.pairs),
        scorecard=scorecard and with_errors(scorecard),
    )
    return replace(model, fitted=fitted)
