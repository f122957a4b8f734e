"""The worker's one job: from a request that holds rows to a reply that holds tables.

Rows come ``coded``, as Weka's filters left them, or ``raw``. For raw rows the learner chooses the
encoding, and the reply's ``columns`` tell Java how to apply it.
"""

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.options import split_options
from weka_hnb.learners.learner import BayesLearner, Learner
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.render.card import card_section
from weka_hnb.render.document import Document
from weka_hnb.render.terminal import to_text
from weka_hnb.scoring.adjusting import with_unknown_as_worst
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.packing import pack
from weka_hnb.scoring.shapes import Product
from weka_hnb.table.codes import Rows, layout_of
from weka_hnb.table.table import Column, Table

_WIDEST_CARD = 10_000  # Weka's window scrolls

Message = dict[str, Any]


def answer(request: Message) -> Message:
    """The reply, which is ``{"error": text}`` for a fault that the user can put right."""
    try:
        weights = request["weights"]
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("row weights must be finite and not negative")
        if "coded" in request:
            learner = parse_learner(request["learner"])
            return _reply(learner, _fit_coded(learner, request))
        named = request["options"].get("folder")
        folder = Path(named) if named else None
        with _fresh_imports(split_options(request["learner"])[0], folder):
            return _answer_raw(parse_learner(request["learner"], folder), request)
    except InputError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "Python ran out of memory; use fewer rows, attributes or bins"}


def _fit_coded(learner: Learner, request: Message) -> Fitted:
    assert isinstance(learner, BayesLearner)
    coded, classes = request["coded"], request["classes"]
    sizes, n_classes = coded["sizes"], len(request["class"]["labels"])
    # First, so that a refusal names the attributes, and every code is known to fit 16 bits.
    learner.check_size(sizes, n_classes, coded["names"])
    codes = np.array(coded["columns"], np.int16).reshape(len(sizes), len(classes)).T
    rows = Rows.of(codes, classes, sizes, n_classes, request["weights"])
    return learner.fit(rows, coded["fill"].astype(np.int16))


def _answer_raw(learner: Learner, request: Message) -> Message:
    target = _column({**request["class"], "kind": "nominal", "values": request["classes"]})
    weights = request["weights"].astype(np.float64)
    if not (request["raw"] and weights.any()):
        return _reply(learner, _prior_alone(target, weights)) | {"columns": []}
    columns = (*map(_column, request["raw"]), target)
    table = Table("the data", columns, weights=None if (weights == 1).all() else weights)
    model, positive = fit_model(table, learner), len(target.labels) - 1
    if request["options"].get("unknown") == "worst":
        model = with_unknown_as_worst(model, positive)
    sent = {each["name"]: each for each in request["raw"]}
    encodings = [_encoding(model, i, sent[name]) for i, name in enumerate(model.schema.names)]
    reply = _reply(learner, model.fitted) | {"columns": encodings}
    if card := card_of(model, positive):
        reply["card"] = to_text(Document("", [], [], [card_section(card)]), _WIDEST_CARD)
    return reply


def _column(sent: Message) -> Column:
    values = sent["values"].astype(np.int32 if sent["kind"] == "nominal" else np.float64)
    return Column(sent["name"], sent["kind"], values, sent.get("labels", ()))


def _prior_alone(target: Column, weights: Floats) -> Fitted:
    """Weka's meta-classifiers may hand on no rows, or no attributes."""
    counts = np.bincount(target.values, weights, len(target.labels)) + 1
    nothing = np.empty(0, np.int16)
    return Fitted(nothing.astype(np.int64), nothing, Product(np.log(counts / counts.sum()), ()))


def _encoding(model: TrainedModel, place: int, sent: Message) -> Message:
    """Java is told the codes that Python gives, so that it needs no rule for rare cases."""
    attribute = model.schema.attributes[place]

    def codes(values: Any) -> Any:
        return attribute.encode(_column({**sent, "values": np.array(values)}))

    encoding = {
        "name": sent["name"],
        "index": sent["index"],
        "labels": Bands.of(place, attribute).named(whole=False)[:-1],
    }
    if sent["kind"] == "nominal":
        encoding["label_codes"] = codes(range(len(sent["labels"])))
        encoding["special_codes"] = codes([-1])
    else:
        encoding["cuts"] = np.array(attribute.cuts, np.float64)
        encoding["special_codes"] = codes([np.nan, -np.inf, np.inf])
        encoding["exact_values"] = np.array(list(attribute.exact_codes), np.float64)
        encoding["exact_codes"] = np.array(list(attribute.exact_codes.values()), np.int64)
    if model.value_weights is not None:
        span = layout_of(model.schema.sizes).span(place)
        encoding["weights"] = model.value_weights[span].sum(axis=1, dtype=np.float64)
    for bands in (each for pair in model.fitted.pairs for each in pair.axes):
        if bands.column == place:
            encoding["groups"] = bands.named(whole=False)[:-1]
    return encoding


def _reply(learner: Learner, fitted: Fitted) -> Message:
    return {"learner": str(learner), "fitted": pack(fitted)}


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
