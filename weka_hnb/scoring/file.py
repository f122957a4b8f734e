"""The model file: a zip of one JSON document and plain arrays, with no pickle."""

import io
import json
import tokenize
import zipfile
import zlib
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from weka_hnb.compat.model_files import up_to_date
from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import replacing, unpacking
from weka_hnb.core.options import LearnerSpec
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.packing import Unpacker, pack
from weka_hnb.scoring.soundness import check_soundness
from weka_hnb.table.schema import Schema

FORMAT = "weka_hnb model"
VERSION = 4
_DOCUMENT = "model.json"
_AS_THEY_ARE = ("provenance", "estimator", "training_profile", "estimate", "positive")
_MOST_EXPANSION = 16 << 20
_REMEDY = "give a file that `train` or save_model wrote"
# What zipfile, json, numpy and our own checks raise for content that is not as it should be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,  # numpy asks for whatever an array's header claims
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)

Arrays = list[NDArray[Any]]


def write_model(model: TrainedModel, path: Path) -> None:
    document, arrays = to_plain(model)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(_DOCUMENT, json.dumps(document, indent=1, default=np.generic.item))
        for place, array in enumerate(arrays):
            with archive.open(f"{place}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_model(path: Path) -> TrainedModel:
    if path.is_fifo() or path.is_char_device():  # a zip is read from its end
        raise InputError(f"{path}: a model cannot be read from a pipe or device; {_REMEDY}")
    try:
        with zipfile.ZipFile(path) as archive:
            # Ours are not compressed, but one that was zipped again by hand may be.
            expanded = sum(member.file_size for member in archive.infolist())
            if expanded > path.stat().st_size + _MOST_EXPANSION:
                raise InputError(
                    f"{path}: not a weka_hnb model, or one compressed by more than "
                    f"{_MOST_EXPANSION >> 20} MB; {_REMEDY}"
                )
            document = json.loads(_member(archive, _DOCUMENT))
            check_version(document, str(path))
            arrays = [
                np.lib.format.read_array(
                    io.BytesIO(_member(archive, f"{place}.npy")), allow_pickle=False
                )
                for place in range(document["arrays"])
            ]
        return from_plain(document, arrays)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}; {_REMEDY}") from error
    except _DAMAGE as error:
        if _is_wekas(path):
            raise InputError(
                f"{path}: this is a Weka model, which only Weka reads; score with java weka.Run "
                f"CLASSIFIER -l {path.name} -T new.arff -p 0, or make a model with weka-hnb train"
            ) from error
        raise InputError(f"{path}: not a weka_hnb model, or a damaged one; {_REMEDY}") from error


def _is_wekas(path: Path) -> bool:
    """Java's serialization, which Weka compresses under a name that ends in .gz."""
    with suppress(*_DAMAGE), unpacking(path, "rb") as file:
        return bool(file.read(4) == b"\xac\xed\x00\x05")
    return False


def check_version(document: dict[str, Any], source: str) -> None:
    if document["format"] != FORMAT or msgspec.convert(document["version"], int) < 1:
        raise ValueError("another format")
    if document["version"] > VERSION:
        raise InputError(
            f"{source}: this model has format version {document['version']}, newer than "
            f"the {VERSION} that this weka_hnb reads; upgrade weka_hnb"
        )


def to_plain(model: TrainedModel) -> tuple[dict[str, Any], Arrays]:
    """JSON values, and the arrays that they refer to by number. Pickles hold the same."""
    arrays: Arrays = []
    keep = partial(kept_in, arrays)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "learner": asdict(model.learner),
        "schema": model.schema.to_plain(),
        "class_weights": model.class_weights.tolist(),
        "value_weights": None if model.value_weights is None else keep(model.value_weights),
        **{key: getattr(model, key) for key in _AS_THEY_ARE},
        "fitted": pack(model.fitted, keep),
        "arrays": len(arrays),
    }
    return document, arrays


def kept_in(arrays: Arrays, array: NDArray[Any]) -> int:
    arrays.append(array)
    return len(arrays) - 1


def from_plain(document: dict[str, Any], arrays: Arrays) -> TrainedModel:
    document = up_to_date(document)
    schema, place = Schema.from_plain(document["schema"]), document["value_weights"]
    unpacker, by_value = Unpacker(arrays, schema), (schema.sizes.sum(), len(schema.class_labels))
    model = TrainedModel(
        msgspec.convert(document["learner"], LearnerSpec),
        schema,
        unpacker.fitted(document["fitted"]),
        np.array(document["class_weights"], float),
        value_weights=None if place is None else unpacker.array(place, Floats, by_value),
        **{key: document[key] for key in _AS_THEY_ARE},
    )
    check_soundness(model)
    return model


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read whole, so that the checksum is verified, and no further than its stated size."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("a compression whose output zipfile cannot bound")
    with archive.open(member) as content:
        return content.read(member.file_size)
