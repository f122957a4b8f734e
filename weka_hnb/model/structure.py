"""What a learner found, by column name."""

import numpy as np

from weka_hnb.model.model import Model


def parent_weights(model: Model) -> dict[str, dict[str, float]]:
    """For each attribute, the weight of every other in its hidden parent, heaviest first."""
    names, weights = model.schema.names, model.fitted.structure["parent_weights"]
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
