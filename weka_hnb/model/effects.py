"""What each value of each attribute says about a class, with no rows to score."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from weka_hnb.arrays import GAP, Floats
from weka_hnb.counts.layout import layout_of
from weka_hnb.forms import Average, Form, Product, Vote
from weka_hnb.model.model import Model
from weka_hnb.model.reasons import log_odds
from weka_hnb.table.schema import Attribute

_CODES_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Value:
    text: str
    evidence: float  # the change in log-odds when this is all that is known of a row
    weight: float | None  # in training, if the model records it


@dataclass(frozen=True)
class Profile:
    name: str
    is_binned: bool
    values: list[Value]  # those seen in training, in the attribute's order

    @property
    def strength(self) -> float:
        """The mean size of the evidence, over the training rows."""
        sizes = [abs(value.evidence) for value in self.values]
        weights = [value.weight or 1.0 for value in self.values]
        return float(np.average(sizes, weights=weights)) if sizes else 0.0


def profiles(model: Model, positive: int) -> list[Profile]:
    """One for each attribute, strongest first."""
    layout, evidence = layout_of(model.schema.sizes), _evidence(model, positive)
    seen = model.value_weights
    weights = [None] * layout.values if seen is None else seen.sum(axis=1).tolist()
    found = []
    for place, attribute in enumerate(model.schema.attributes):
        span = layout.span(place)
        values = map(Value, value_names(attribute), evidence[span].tolist(), weights[span])
        used = [value for value in values if value.weight != 0]
        found.append(Profile(attribute.name, attribute.kind != "nominal", used))
    return sorted(found, key=lambda profile: -round(profile.strength, 9))


def value_names(attribute: Attribute) -> list[str]:
    if attribute.kind == "nominal":
        return list(attribute.labels)
    cuts = _cut_names(attribute)
    if not cuts:
        return ["any value"]
    between = (f"{low} to {high}" for low, high in pairwise(cuts))
    beyond = "after" if attribute.kind == "date" else "above"
    return [f"up to {cuts[0]}", *between, f"{beyond} {cuts[-1]}"]


def _cut_names(attribute: Attribute) -> list[str]:
    """As short as keeps the cuts apart."""
    cuts = attribute.cuts
    if attribute.kind == "date":
        moments = np.array(cuts).astype("datetime64[ms]")
        spellings = (moments.astype(f"datetime64[{unit}]").astype(str) for unit in ("D", "m", "ms"))
    else:
        spellings = (np.array([_rounded(cut, digits) for cut in cuts]) for digits in range(4, 18))
    for names in spellings:
        if len(set(names)) == len(set(cuts)):
            break
    return names.tolist()


def _rounded(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):,}".removesuffix(".0")


def _evidence(model: Model, positive: int) -> Floats:
    layout, fitted = layout_of(model.schema.sizes), model.fitted
    nothing = np.full_like(fitted.fill, GAP)
    alone = replace(fitted, fill=nothing, form=_naive_member(fitted.form))
    odds = []
    blocks = 1 + layout.values * len(layout) // _CODES_AT_ONCE
    for values in np.array_split(np.arange(layout.values), blocks):
        owners = layout.owners[values]
        codes = np.full((len(values), len(layout)), GAP, np.int16, order="F")
        codes[np.arange(len(values)), owners] = values - layout.offsets[owners]
        odds.append(log_odds(alone.log_scores(codes), positive))
    return np.concatenate(odds) - log_odds(alone.log_scores(nothing[None]), positive)


def _naive_member(form: Form) -> Product:
    """Members have no terms in common, so the naive Bayes among them speaks for a single value."""
    if isinstance(form, Vote):
        return form.members[0]
    return form.fallback if isinstance(form, Average) else form
