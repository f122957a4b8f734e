"""The worker's one job: from a request that holds rows to a model, or to the columns' merits.

The learner chooses the encoding, and the reply's ``columns`` tell Java how to apply it.
"""

import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from weka_hnb.core.errors import InputError
from weka_hnb.core.options import split_options
from weka_hnb.learners.learner import Learner
from weka_hnb.learners.training import fit_model, usable_rows
from weka_hnb.plugin.text import code_names, model_text
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.model import named_class
from weka_hnb.scoring.packing import pack
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.worst import with_unknown_as_worst
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.methods import Method
from weka_hnb.selection.ranking import best_first
from weka_hnb.table.limits import check_weights
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Column, Table

_JUDGED_ALONE = ("ig", "gr", "su", "cs", "rf")

Message = dict[str, Any]


def answer(request: Message) -> Message:
    """The reply, which is ``{"error": text}`` for a fault that the user can put right."""
    start = time.process_time()
    try:
        weights = request["weights"].astype(np.float64)
        check_weights(weights, lambda row: f"the weight of row {row + 1}")
        columns = tuple(map(_column, request["columns"]))
        table = usable_rows(
            Table("the data", columns, weights=None if (weights == 1).all() else weights)
        )
        if "method" in request:
            return _merits(table, request)
        named = request["options"].get("folder")
        folder = Path(named) if named else None
        with _fresh_imports(split_options(request["learner"])[0], folder):
            model = _model(table, parse_learner(request["learner"], folder), request)
        return {"model": model, "seconds": np.array([time.process_time() - start])}
    except InputError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "Python ran out of memory; use fewer rows, attributes or bins"}


def _column(sent: Message) -> Column:
    values = sent["values"].astype(np.int32 if sent["kind"] == "nominal" else np.float64)
    return Column(sent["name"], sent["kind"], values, tuple(sent.get("labels", ())))


def _model(table: Table, learner: Learner, request: Message) -> Message:
    if not (len(table) and table.attributes):  # as Weka's meta-classifiers may hand on
        counts = table.class_weights + 1
        nothing = np.empty(0, np.int16)
        prior = Fitted(np.empty(0, np.int64), nothing, Product(np.log(counts / counts.sum()), ()))
        text = "With no rows or no attributes, the classes have their prior probabilities.\n"
        return {"learner": str(learner), "fitted": pack(prior), "columns": [], "text": text}
    model = fit_model(table, learner)
    positive = len(table.target.labels) - 1
    if label := learner.options().get("positive"):
        positive = named_class(label, table.target.name, table.target.labels)
    if request["options"].get("unknown") == "worst":
        model = with_unknown_as_worst(model, positive, "higher_is" in request["learner"])
    sent = {each["name"]: each for each in request["columns"]}
    return {
        "learner": str(learner),
        "fitted": pack(model.fitted),
        "columns": [_encoding(each, sent[each.name]) for each in model.schema.attributes],
        "text": model_text(model, positive, request["options"]["decimals"][0]),
    }


def _encoding(attribute: Attribute, sent: Message) -> Message:
    """Java is told the codes that Python gives, so that it needs no rule for rare cases."""

    def codes(values: Any) -> Any:
        return attribute.encode(_column({**sent, "values": np.array(values)}))

    encoding = {
        "name": sent["name"],
        "index": sent["index"],
        "labels": code_names(Bands.of(0, attribute)),
    }
    if sent["kind"] == "nominal":
        encoding["label_codes"] = codes(range(len(sent["labels"])))
        encoding["special_codes"] = codes([-1])
    else:
        encoding["cuts"] = np.array(attribute.cuts, np.float64)
        encoding["special_codes"] = codes([np.nan, -np.inf, np.inf])
        encoding["exact_values"] = np.array(list(attribute.exact_codes), np.float64)
        encoding["exact_codes"] = np.array(list(attribute.exact_codes.values()), np.int64)
    return encoding


def _merits(table: Table, request: Message) -> Message:
    """Weka's Ranker sorts by merit, so a search's merits are made to fall along its order."""
    method = Method.of(request["method"])
    merits = np.zeros(len(table.attributes))
    if len(table) and table.attributes:
        ranking = method.ranking(Matrix.of(table))
        if method.name in _JUDGED_ALONE:
            merits = ranking.merits
        else:
            taken = ranking.first(request["searched"][0] if ranking.size is None else ranking.size)
            merits[best_first(ranking.merits)] = np.linspace(0, -1, len(merits))
            merits[taken] = np.linspace(1, 0, len(taken), endpoint=False)
    indices = [each["index"][0] for each in request["columns"][:-1]]
    return {"indices": np.array(indices, np.int64), "merits": merits}


@contextmanager
def _fresh_imports(name: str, folder: Path | None) -> Iterator[None]:
    """A worker outlives the user's edits, so each fit reads the user's modules anew."""
    package, is_imported, _ = name.partition(".")
    if not is_imported:
        yield
        return
    known, path, bytecode = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    sys.path.append(str((folder or Path.cwd()).resolve()))  # for imports inside its methods
    # Python takes cached bytecode for current if an edit kept the file's size and second.
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        new = set(sys.modules) - known
        own = {each for each in new if each.partition(".")[0] == package}
        for each in own | {each for each in new if _is_users(sys.modules[each])}:
            del sys.modules[each]
        sys.path[:], sys.dont_write_bytecode = path, bytecode


def _is_users(module: ModuleType) -> bool:
    """Libraries stay loaded: they are slow to import, and some cannot be imported twice."""
    spec = getattr(module, "__spec__", None)
    if spec is None or spec.name.partition(".")[0] == "weka_hnb":
        return False
    places = [spec.origin] if spec.has_location else list(spec.submodule_search_locations or ())
    return any(
        place.suffix not in (".so", ".pyd")
        and not {"site-packages", "dist-packages"} & set(place.parts)
        and not place.is_relative_to(sysconfig.get_path("stdlib"))
        for place in map(Path, places)
    )
