"""The worker's one job: from a request that holds encoded rows to a reply that holds tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from weka_hnb.counts.rows import Rows
from weka_hnb.errors import InputError
from weka_hnb.forms.fitted import Fitted
from weka_hnb.forms.packing import pack
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.learners.registry import parse_learner


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """``{"fitted": ...}``, or ``{"error": text}`` for a fault that the user can put right."""
    try:
        return {"fitted": _with_arrays(*pack(_fit(request)))}
    except InputError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "Python ran out of memory; use fewer rows, attributes or bins"}


def _fit(request: dict[str, Any]) -> Fitted:
    learner = parse_learner(request["learner"])
    assert isinstance(learner, BayesLearner)
    sizes, classes, weights = request["sizes"], request["classes"], request["weights"]
    n_classes = int(request["n_classes"][0])
    # First, so that a refusal names the attributes, and every code is known to fit 16 bits.
    learner.check_size(sizes, n_classes, request["names"])
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("row weights must be finite and not negative")
    codes = np.array(request["columns"], np.int16).reshape(len(sizes), len(classes)).T
    rows = Rows.of(codes, classes, sizes, n_classes, weights)
    return learner.fit(rows, request["fill"].astype(np.int16))


def _with_arrays(node: Any, arrays: Sequence[Any]) -> Any:
    """``pack``'s description with each array in the place of its number."""
    if isinstance(node, int):
        return arrays[node]
    if isinstance(node, list):
        return [_with_arrays(member, arrays) for member in node]
    if isinstance(node, dict):
        return {key: _with_arrays(value, arrays) for key, value in node.items()}
    return node
