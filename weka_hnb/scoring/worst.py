"""Scoring gaps and unseen labels so that they never lower the risk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups, Term
from weka_hnb.table.codes import layout_of
from weka_hnb.table.schema import Attribute

_GOOD = {"good", "paid", "repaid", "approved", "accepted", "safe", "healthy", "alive", "survived"}
_BAD = {"bad", "default", "defaulted", "fraud", "declined", "dead", "died"}
_USUAL_SHARE = 0.6  # a class with more of the rows is seldom the outcome that one guards against


def check_bad_outcome(label: str, share: float, is_stated: bool) -> None:
    """Refuse a positive class that seems to be the good outcome, by its name or its ``share``.

    ``is_stated`` if the user has said which way the risk runs.
    """
    is_usual = share > _USUAL_SHARE and not is_stated and label.lower() not in _BAD | _GOOD
    if is_usual or label.lower() in _GOOD:
        remedy = f"if it is the bad one, train with {argument('higher_is', 'riskier')}; if not, "
        raise InputError(
            f"{label!r} looks like the good outcome, so {argument('unknown', 'worst')} and the "
            f"points would work backwards; {remedy * is_usual}make the bad outcome the positive "
            f"class, and give {argument('higher_is', 'safer')} for points that rise with safety"
        )


def with_unknown_as_worst(
    model: TrainedModel, positive: int, is_stated: bool = False
) -> TrainedModel:
    """A gap or an unseen label makes ``positive`` at least as likely as any value in its place."""
    if model.terms is None:
        raise InputError(
            f"{model.learner.name} has no value that is worst for every row, so it cannot take "
            f"{argument('unknown', 'worst')}; train with {argument('learner', 'scorecard')}"
        )
    card, share = model.fitted.card, model.class_weights[positive] / model.class_weights.sum()
    is_stated |= model.fitted.worst_for == positive or bool(card and card.point < 0)
    check_bad_outcome(model.schema.class_labels[positive], share, is_stated)
    if card:
        model = _with_gap_codes(model, positive)
    fitted, attributes = model.fitted, model.schema.attributes
    (before,) = fitted.form.naive.parts
    assert isinstance(before, Lookups)
    lookups = replace(before, log_values=before.log_values.copy())
    for at in range(len(attributes)):
        for axis, column in enumerate(lookups.family(at)):
            table = np.moveaxis(lookups.table(at), axis, 0)
            for blank, others in _blanks(attributes[column], is_card=bool(card)):
                gains = _gains_in_pairs(fitted.pairs, column, blank, others, positive)
                table[blank] = _worst(table[others] + gains, 0, positive)
    fitted = replace(fitted, form=Product(fitted.log_prior, (lookups,)), worst_for=positive)
    if card:
        return replace(model, fitted=_with_gaps_in_bands(model, fitted, lookups, positive))
    return replace(model, fitted=replace(fitted, fill=np.full_like(fitted.fill, GAP)))


def _worst(log_values: Floats, axis: int, positive: int) -> Floats:
    """Values with which no class gains on ``positive``, against any that lie along the axis."""
    own = log_values[..., [positive]]
    return own.max(axis) + (log_values - own).min(axis)


def _has_gap_code(attribute: Attribute) -> bool:
    """Where the only other value is a tick, a blank is an answer and no gap."""
    return attribute.gap_is_value and attribute.size > 2


def _blanks(attribute: Attribute, is_card: bool) -> Iterator[tuple[int, Ints]]:
    """Each code that stands for no value, with those that it must be as bad as.

    A card has one such code, that of a gap.
    """
    if not is_card:
        yield GAP, np.arange(attribute.size - _has_gap_code(attribute))
    if _has_gap_code(attribute):
        yield attribute.gap_code, np.arange(0 if is_card else GAP, attribute.size)


def _gains_in_pairs(
    pairs: Sequence[Term], column: int, blank: int, codes: Ints, positive: int
) -> Floats | float:
    """The most that each of the codes can have over the blank, in all of the column's pairs."""
    gains: Floats | float = 0.0
    for pair in (pair for pair in pairs if column in pair.columns):
        side = pair.columns.index(column)
        by_code = np.moveaxis(pair.log_values, side, 0)[pair.axes[side].places]
        gains = gains + _worst(by_code[codes] - by_code[blank], 1, positive)
    return gains


def _with_gap_codes(model: TrainedModel, positive: int) -> TrainedModel:
    """Every column of the card gets a code for a gap, which then meets the rules that add risk."""
    fitted, layout = model.fitted, layout_of(model.fitted.sizes)
    assert fitted.card
    assert fitted.scorecard
    lacking = np.array([not each.gap_is_value for each in model.schema.attributes])
    attributes = tuple(replace(each, gap_is_value=True) for each in model.schema.attributes)
    schema = replace(model.schema, attributes=attributes)

    # Until it is raised, a new code is a copy of the value that stood in for it, but has no rows.
    ends, stand_ins = layout.offsets[1:][lacking], (layout.offsets[:-1] + fitted.fill)[lacking]
    copied = np.insert(np.arange(layout.values), ends, stand_ins)

    def with_gap(bands: Bands, adds_risk: bool) -> Bands:
        groups = np.append(bands.groups, int(adds_risk)) if lacking[bands.column] else bands.groups
        return Bands(bands.column, attributes[bands.column], groups)

    rules = tuple(
        replace(rule, axes=tuple(with_gap(x, rule.effects(positive)[1, 1] > 0) for x in rule.axes))
        for rule in fitted.pairs
    )
    singles = fitted.form.naive.parts[0].alone_terms()[layout.after_gaps[copied]]
    fitted = replace(
        fitted,
        sizes=schema.sizes,
        form=Product(
            fitted.log_prior, (Lookups.without_parents(layout_of(schema.sizes), singles),)
        ),
        pairs=rules,
        scorecard=replace(fitted.scorecard, errors=np.asarray(fitted.scorecard.errors)[copied]),
        card=replace(fitted.card, bands=fitted.card.bands[copied]),
    )
    weights = np.insert(np.asarray(model.value_weights), ends, 0, axis=0)
    return replace(model, schema=schema, fitted=fitted, value_weights=weights)


def _with_gaps_in_bands(
    model: TrainedModel, fitted: Fitted, lookups: Lookups, positive: int
) -> Fitted:
    """A gap joins the first band that has its points, or has its own. Unseen labels go with it."""
    assert fitted.card
    groups, fill = [], fitted.sizes - 1
    for bands in model.bands:
        values, own = lookups.table(bands.column)[:-1], bands.groups.copy()
        if _has_gap_code(bands.attribute):
            alike = own[:-1][(values[:-1] == values[-1]).all(axis=1)]
            own[-1] = alike[0] if len(alike) else own.max() + 1
        else:
            fill[bands.column] = np.argmax(model.columns[bands.column].effects(positive)[own])
        groups.append(np.unique(own, return_inverse=True)[1])
    card = replace(fitted.card, bands=np.concatenate(groups))
    return replace(fitted, card=card, fill=fill.astype(np.int16))
