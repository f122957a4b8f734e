"""Changes to a trained model that leave what it learned in place."""

from dataclasses import replace
from typing import Any

import numpy as np

from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.scoring.card import summable
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups, Term


def with_unknown_as_worst(model: TrainedModel, positive: int) -> TrainedModel:
    """A gap or a label that training never saw counts as the value likeliest to be ``positive``.

    In a full scorecard it also gets the highest cell of each of the column's pairs, so that no
    known value could have scored higher.
    """
    fitted = replace(model.fitted, worst_for=positive)
    worst = [_worst_value(own, model.pairs, positive) for own in model.columns]
    if fitted.card or not fitted.scorecard:
        fill = np.array([code for code, _ in worst], np.int16)
        return replace(model, fitted=replace(fitted, fill=fill))
    assert isinstance(fitted.form, Product)
    (lookups,) = fitted.form.parts
    assert isinstance(lookups, Lookups)
    values = lookups.log_values.copy()
    values[lookups.extents.cumsum() - 1] = [total for _, total in worst]
    form = replace(fitted.form, parts=(replace(lookups, log_values=values),))
    return replace(model, fitted=replace(fitted, form=form, fill=np.full_like(fitted.fill, GAP)))


def _worst_value(own: Term, pairs: list[Term], positive: int) -> tuple[int, Floats]:
    """Its code, and its log terms beside the worst partner in each pair."""
    (bands,) = own.axes
    totals = own.log_values[bands.groups]
    for pair in (pair for pair in pairs if bands.column in pair.columns):
        side = pair.columns.index(bands.column)
        groups = pair.axes[side].groups
        partners = np.moveaxis(pair.effects(positive), side, 0)[groups].argmax(axis=1)
        totals = totals + np.moveaxis(pair.log_values, side, 0)[groups, partners]
    code = int(replace(own, log_values=totals).effects(positive).argmax())
    return code, totals[code]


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
