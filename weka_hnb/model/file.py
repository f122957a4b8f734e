"""The model file: a zip of one JSON document and plain arrays, with no pickle."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.errors import InputError
from weka_hnb.files import replacing
from weka_hnb.forms.packing import pack, unpack
from weka_hnb.learners.learner import Learner
from weka_hnb.learners.registry import make_learner
from weka_hnb.model.model import Model
from weka_hnb.table.schema import Schema

FORMAT = "weka_hnb model"
VERSION = 1
_DOCUMENT = "model.json"
_REMEDY = "give a file that `train` or save_model wrote"
# What zipfile, json, numpy and our own checks raise for content that is not as it should be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def write_model(model: Model, path: Path) -> None:
    description, arrays = pack(model.fitted)
    if model.value_weights is not None:
        arrays.append(model.value_weights)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "learner": {"name": model.learner.name, "options": asdict(model.learner)},
        "schema": model.schema.to_plain(),
        "class_weights": model.class_weights.tolist(),
        "value_weights": None if model.value_weights is None else len(arrays) - 1,
        "provenance": model.provenance,
        "estimator": model.estimator,
        "fitted": description,
        "arrays": len(arrays),
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(_DOCUMENT, json.dumps(document, indent=1, default=np.generic.item))
        for place, array in enumerate(arrays):
            with archive.open(f"{place}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            document = json.loads(archive.read(_DOCUMENT))
            if document["format"] != FORMAT:
                raise ValueError("another format")
            if document["version"] > VERSION:
                raise InputError(
                    f"{path}: this model has format version {document['version']}, newer than "
                    f"the {VERSION} that this weka_hnb reads; upgrade weka_hnb"
                )
            learner = _learner(document, path)
            arrays = [_array(archive, place) for place in range(document["arrays"])]
        return _model(learner, document, arrays)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}; {_REMEDY}") from error
    except _DAMAGE as error:
        raise InputError(f"{path}: not a weka_hnb model, or a damaged one; {_REMEDY}") from error


def _learner(document: dict[str, Any], path: Path) -> Learner:
    stored, history = document["learner"], document["provenance"]
    binning = {key: history[key] for key in ("binning", "bins") if key in history}
    try:
        return make_learner(stored["name"], {**binning, **stored["options"]})
    except InputError as error:
        raise InputError(
            f"{path}: this weka_hnb does not know the learner {stored['name']!r}, or one of its "
            "options; upgrade weka_hnb"
        ) from error


def _array(archive: zipfile.ZipFile, place: int) -> NDArray[Any]:
    # Read whole, so that the checksum is verified before numpy trusts the header.
    content = io.BytesIO(archive.read(f"{place}.npy"))
    return np.lib.format.read_array(content, allow_pickle=False)


def _model(learner: Learner, document: dict[str, Any], arrays: list[NDArray[Any]]) -> Model:
    fitted, schema = unpack(document["fitted"], arrays), Schema.from_plain(document["schema"])
    class_weights, place = np.array(document["class_weights"], float), document["value_weights"]
    value_weights = None if place is None else arrays[place]
    k = fitted.form.n_classes
    if not (
        np.array_equal(schema.sizes, fitted.sizes)
        and class_weights.shape == (len(schema.class_labels),) == (k,)
        and (value_weights is None or value_weights.shape == (fitted.sizes.sum(), k))
    ):
        raise ValueError("the schema does not fit the tables")
    history, estimator = dict(document["provenance"]), dict(document["estimator"])
    return Model(learner, schema, fitted, class_weights, history, value_weights, estimator)
