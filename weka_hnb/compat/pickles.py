"""What a pickle holds of a fitted estimator: the model file's content, and the counts so far.

Release 1.0.0 pickled its private objects instead; see ``pickles_1_0``.
"""

import json
from typing import Any

import numpy as np

from weka_hnb.compat.model_files import with_its_bins
from weka_hnb.learners.training import Batches
from weka_hnb.scoring.file import check_version, from_plain, to_plain
from weka_hnb.scoring.model import TrainedModel

_KEY = "_weka_hnb"
_DERIVED = ("_by_name", "_class_order")


def plain_state(state: dict[str, Any]) -> dict[str, Any]:
    """An estimator's attributes, with our own objects among them as versioned plain data."""
    state = {key: value for key, value in state.items() if key not in _DERIVED}
    if (model := state.pop("_model", None)) is not None:
        document, arrays = to_plain(model)
        batches = state.pop("_batches", None)
        state[_KEY] = {
            "model": document,
            "arrays": arrays,
            "batches": batches and batches.to_plain(),
        }
    return state


def live_state(
    state: dict[str, Any],
) -> tuple[dict[str, Any], tuple[TrainedModel, Batches | None] | None]:
    """The attributes that are the user's, and what was fitted, if anything."""
    state = {key: value for key, value in state.items() if key not in _DERIVED}
    stored = state.pop(_KEY, None)
    if "_model" in state:
        from weka_hnb.compat.pickles_1_0 import as_plain

        stored = as_plain(state)
    if stored is None:
        return state, None
    check_version(stored["model"], "the pickle")
    # As a file would hold them, since a pickle may have numpy's numbers in place of Python's.
    notes = {"estimator": stored["model"]["estimator"]}
    text = json.dumps(stored["model"] | {"estimator": None}, default=np.generic.item)
    model = from_plain(json.loads(text) | notes, stored["arrays"])
    if isinstance(state.get("learner"), str):
        state["learner"] = with_its_bins(state["learner"], model.learner.options)
    return state, (model, stored["batches"] and _batches(stored["batches"], model))


def _batches(stored: dict[str, Any], model: TrainedModel) -> Batches:
    if "sums" not in stored:
        return Batches.from_plain(stored, model)
    tally = Batches.from_plain(stored | {"means": None}, model).tally  # 1.0.0 kept sums instead
    means = stored["sums"] / np.maximum(tally.known_weights(), np.finfo(float).tiny)
    return Batches(tally, means, None)
