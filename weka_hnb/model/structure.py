"""What a learner found, by column name."""

import numpy as np

from weka_hnb.arrays import Floats
from weka_hnb.model.model import Model
from weka_hnb.model.terms import Terms


def parent_matrix(model: Model) -> Floats:
    """Row i holds the weights of i's hidden parents, or else of its partners in pairs."""
    if "parent_weights" in model.fitted.structure:
        return model.fitted.structure["parent_weights"]
    strengths = np.zeros((len(model.fitted.sizes),) * 2)
    for pair in Terms(model).pairs:
        strengths[pair.columns, pair.columns[::-1]] += pair.strengths @ model.class_weights
    totals = strengths.sum(axis=1, keepdims=True)
    return strengths / np.where(totals > 0, totals, 1)


def parent_weights(model: Model) -> dict[str, dict[str, float]]:
    """For each attribute, the weight of every other, heaviest first."""
    names, weights = model.schema.names, parent_matrix(model)
    return {
        names[child]: {names[j]: float(row[j]) for j in np.argsort(-row, stable=True) if j != child}
        for child, row in enumerate(weights)
    }


def parents(model: Model) -> dict[str, list[str]]:
    names, families = model.schema.names, model.fitted.structure["parents"]
    return {names[child]: [names[j] for j in row if j >= 0] for child, row in enumerate(families)}


def subset(model: Model) -> list[str]:
    names = model.schema.names
    return [names[place] for place in model.fitted.structure["subset"]]
