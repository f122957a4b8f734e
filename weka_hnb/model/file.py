"""The model file: a zip of one JSON document and plain arrays, with no pickle."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.errors import InputError
from weka_hnb.files import replacing
from weka_hnb.learners.packing import pack, unpack
from weka_hnb.learners.registry import make_learner
from weka_hnb.model.model import Model
from weka_hnb.table.schema import Attribute, Schema

FORMAT = "weka_hnb model"
VERSION = 1
_DOCUMENT = "model.json"


def write_model(model: Model, path: Path) -> None:
    description, arrays = pack(model.fitted)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "learner": {"name": model.learner.name, "options": asdict(model.learner)},
        "schema": asdict(model.schema),
        "class_weights": model.class_weights.tolist(),
        "provenance": model.provenance,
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
            return _model(document, archive)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}; give a file that `train` wrote") from error
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, TypeError, ValueError):
        raise InputError(
            f"{path}: not a weka_hnb model, or a damaged one; give a file that `train` wrote"
        ) from None


def _model(document: dict[str, Any], archive: zipfile.ZipFile) -> Model:
    arrays = []
    for place in range(document["arrays"]):
        with archive.open(f"{place}.npy") as member:
            arrays.append(np.lib.format.read_array(member, allow_pickle=False))
    fitted, stored = unpack(document["fitted"], arrays), document["schema"]
    attributes = tuple(
        Attribute(**{**attribute, **{key: tuple(attribute[key]) for key in ("labels", "cuts")}})
        for attribute in stored["attributes"]
    )
    labels = tuple(stored["class_labels"])
    schema = Schema(attributes, stored["class_name"], labels, stored["left_out"])
    if not np.array_equal(schema.sizes, fitted.sizes) or len(labels) != fitted.form.n_classes:
        raise ValueError("the schema does not fit the tables")
    learner = make_learner(document["learner"]["name"], document["learner"]["options"])
    class_weights = np.array(document["class_weights"], np.float64)
    return Model(learner, schema, fitted, class_weights, document["provenance"])
