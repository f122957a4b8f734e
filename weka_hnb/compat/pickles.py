"""What a pickle holds of a fitted estimator: the model file's content, and the counts so far.

Release 1.0.0 pickled its private objects instead. Their names of that time stand here alone.
"""

import importlib
import sys
from types import ModuleType
from typing import Any

import numpy as np

from weka_hnb.compat.model_files import with_its_bins
from weka_hnb.learners.training import Batches
from weka_hnb.scoring.file import FORMAT, check_version, from_plain, to_plain
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.packing import describe

_KEY = "_weka_hnb"
_DERIVED = ("_by_name", "_class_order")

_NAMES_IN_1_0 = {
    "learners.aode": "AODE",
    "learners.boosted": "BoostedNB",
    "learners.counts": "Counts",
    "learners.fitted": "Fitted",
    "learners.form": "",
    "learners.form.average": "Average",
    "learners.form.lookups": "Lookups",
    "learners.form.mixtures": "Mixtures",
    "learners.form.product": "Product Vote",
    "learners.hnb": "HNB",
    "learners.kdb": "KDB",
    "learners.layout": "Layout",
    "learners.naive_bayes": "NaiveBayes",
    "learners.sbc": "SBC",
    "learners.tally": "Tally",
    "learners.tan": "TAN",
    "learners.tuned": "",
    "learners.tuned.tuned_hnb": "TunedHNB",
    "model": "",
    "model.model": "Model",
    "model.running": "Running",
    "table.schema": "Attribute Schema",
}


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
    stored = _from_1_0(state) if "_model" in state else state.pop(_KEY, None)
    if stored is None:
        return state, None
    check_version(stored["model"], "the pickle")
    model = from_plain(stored["model"], stored["arrays"])
    if isinstance(state.get("learner"), str):
        state["learner"] = with_its_bins(state["learner"], model.learner.options)
    return state, (model, stored["batches"] and _batches(stored["batches"], model))


def _batches(stored: dict[str, Any], model: TrainedModel) -> Batches:
    if "sums" not in stored:
        return Batches.from_plain(stored, model)
    tally = Batches.from_plain(stored | {"means": None}, model).tally  # 1.0.0 kept sums instead
    means = stored["sums"] / np.maximum(tally.known_weights(), np.finfo(float).tiny)
    return Batches(tally, means, None)


def _from_1_0(state: dict[str, Any]) -> dict[str, Any]:
    """The old objects are read as bags of attributes, whatever their classes have become."""
    model, running = vars(state.pop("_model")), state.pop("_running", None)
    schema, seen = vars(model["schema"]), model["value_weights"]
    arrays = [] if seen is None else [seen]

    def keep(array: Any) -> int:
        arrays.append(array)
        return len(arrays) - 1

    document = {
        **model,
        "format": FORMAT,
        "version": 1,
        "learner": {"name": _name_in_1_0(model["learner"]), "options": vars(model["learner"])},
        "schema": schema | {"attributes": list(map(vars, schema["attributes"]))},
        "value_weights": None if seen is None else 0,
        "fitted": describe(vars(model["fitted"]), keep),
    }
    batches = None
    if running is not None:
        counts = vars(running.tally.with_gaps)
        batches = {key: counts[key] for key in ("classes", "singles", "pairs", "whole")}
        batches["sums"] = running.sums
    return {"model": document, "arrays": arrays, "batches": batches}


def _name_in_1_0(learner: Any) -> str:
    kind = type(learner).__name__
    spelled = {"NaiveBayes": "nb", "BoostedNB": "boosted-nb", "TunedHNB": "tuned-hnb"}
    return spelled.get(kind, kind.lower())


def _answer_to_old_names() -> None:
    """A pickle names its estimator before the rest, so this has run by the time that they come."""
    for path, names in _NAMES_IN_1_0.items():
        try:
            module = importlib.import_module(f"weka_hnb.{path}")
        except ModuleNotFoundError:
            module = sys.modules[f"weka_hnb.{path}"] = ModuleType(f"weka_hnb.{path}")
        for name in names.split():
            vars(module).setdefault(name, type(name, (), {}))


_answer_to_old_names()
