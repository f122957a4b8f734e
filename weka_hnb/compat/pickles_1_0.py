"""Release 1.0.0 pickled its private objects. Their names of that time stand here alone."""

import importlib
import sys
from functools import partial
from types import ModuleType
from typing import Any

from weka_hnb.scoring.file import FORMAT, kept_in
from weka_hnb.scoring.packing import describe

_NAMES = {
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
    "model.model": "Model",
    "model.running": "Running",
    "table.schema": "Attribute Schema",
}


def as_plain(state: dict[str, Any]) -> dict[str, Any]:
    """The old objects are read as bags of attributes, whatever their classes have become."""
    model = vars(state.pop("_model"))
    running = state.pop("_running", None)
    schema, seen = vars(model["schema"]), model["value_weights"]
    arrays = [] if seen is None else [seen]
    document = {
        **model,
        "format": FORMAT,
        "version": 1,
        "learner": {"name": _name(model["learner"]), "options": vars(model["learner"])},
        "schema": schema | {"attributes": list(map(vars, schema["attributes"]))},
        "class_weights": model["class_weights"].tolist(),
        "value_weights": None if seen is None else 0,
        "fitted": describe(vars(model["fitted"]), partial(kept_in, arrays)),
    }
    batches = None
    if running is not None:
        counts = vars(running.tally.with_gaps)
        batches = {key: counts[key] for key in ("classes", "singles", "pairs", "whole")}
        batches["sums"] = running.sums
    return {"model": document, "arrays": arrays, "batches": batches}


def _name(learner: Any) -> str:
    kind = type(learner).__name__
    spelled = {"NaiveBayes": "nb", "BoostedNB": "boosted-nb", "TunedHNB": "tuned-hnb"}
    return spelled.get(kind, kind.lower())


def answer_to_old_names() -> None:
    """Give each old class an empty stand-in, in a module of its old name."""
    for path, names in _NAMES.items():
        try:
            module = importlib.import_module(f"weka_hnb.{path}")
        except ModuleNotFoundError:
            module = sys.modules[f"weka_hnb.{path}"] = ModuleType(f"weka_hnb.{path}")
        for name in names.split():
            vars(module).setdefault(name, type(name, (), {}))
