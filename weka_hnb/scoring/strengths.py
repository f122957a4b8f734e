"""How much each column and pair of a model says, and which columns lean on which."""

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.terms import Term, strongest_first


def strengths_of(model: TrainedModel) -> Floats:
    """Each column's strength, with half of that of each of its pairs: (columns, classes)."""
    by_class = np.array([term.strengths for term in model.columns])
    for pair in model.pairs:
        by_class[pair.columns] += pair.strengths / 2
    return by_class


def strongest_columns(model: TrainedModel, positive: int) -> list[tuple[Term, float]]:
    strengths = strengths_of(model)[:, positive]
    return [(model.columns[at], strengths[at]) for at in strongest_first(strengths)]


def strongest(terms: list[Term], positive: int) -> list[Term]:
    """The same terms, strongest first."""
    return [terms[at] for at in strongest_first([term.strengths[positive] for term in terms])]


def importances(model: TrainedModel) -> Floats:
    """Each column's share of all the strength, with the classes weighted as in training."""
    strengths = strengths_of(model) @ model.class_weights
    return strengths / (strengths.sum() or 1.0)


def parent_matrix(model: TrainedModel) -> Floats:
    """Row i holds the weights of i's hidden parents, or else of its partners in pairs."""
    if model.fitted.structure.parent_weights is not None:
        return model.fitted.structure.parent_weights
    strengths = np.zeros((len(model.fitted.sizes),) * 2)
    for pair in model.pairs:
        strengths[pair.columns, pair.columns[::-1]] += pair.strengths @ model.class_weights
    totals = strengths.sum(axis=1, keepdims=True)
    return strengths / np.where(totals > 0, totals, 1)


def parent_weights(model: TrainedModel) -> dict[str, dict[str, float]]:
    """For each attribute, the weight of every other, heaviest first."""
    names, weights = model.schema.names, parent_matrix(model)
    return {
        names[child]: {names[j]: float(row[j]) for j in np.argsort(-row, stable=True) if j != child}
        for child, row in enumerate(weights)
    }


def parents(model: TrainedModel) -> dict[str, list[str]]:
    names, families = model.schema.names, model.fitted.structure.parents
    assert families is not None
    return {names[child]: [names[j] for j in row if j >= 0] for child, row in enumerate(families)}


def subset(model: TrainedModel) -> list[str]:
    names, places = model.schema.names, model.fitted.structure.subset
    assert places is not None
    return [names[place] for place in places]


def heaviest_parents(model: TrainedModel, digits: str) -> dict[str, list[str]]:
    """Each column's first few hidden parents, with their weights in this format."""
    names, weights = model.schema.names, parent_matrix(model)
    return {
        name: [
            f"{names[j]} ({row[j]:{digits}})"
            for j in np.argsort(-row, stable=True)[:3]
            if row[j] > 0
        ]
        for name, row in zip(names, weights, strict=True)
    }
