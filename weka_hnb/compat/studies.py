"""Study folders of versions 1 and 2, turned into today's as they are opened."""

import hashlib
import json
import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.core.notices import note

_VERSION_1_FIGURES = (
    *("n_train", "n_test", "accuracy", "auc", "auc_paper", "log_loss", "brier"),
    *("fit_seconds", "predict_seconds", "attributes_kept"),
)
_CHOICES = ("metric", "test", "baseline", "focus", "rope", "full")


def upgraded(version: int | None, table: str, values: list[Any]) -> tuple[str, int, int, Any]:
    """An old row, less its checksum, as today's key, run, fold and content."""
    if table == "study":
        return "", 0, 0, _design(json.loads(values[-1]))
    key, run, fold, *rest = values
    if table == "predictions":
        row = dict(zip(("rows", "probabilities"), rest, strict=True))
    else:
        row = _fold_of_version_1(*rest) if version == 1 else _fold_of_version_2(*rest)
        row["zero_one_loss"] = 1 - row["accuracy"]
    return key, run, fold, row | {"run": run, "fold": fold}


def _fold_of_version_1(*values: Any) -> dict[str, Any]:
    figures = (math.nan if value is None else value for value in values[:-1])
    return dict(zip(_VERSION_1_FIGURES, figures, strict=True), calibration_bins=values[-1])


def _fold_of_version_2(names: str, figures: bytes, bins: bytes, notes: str) -> dict[str, Any]:
    fields, metrics = json.loads(names)
    row = dict(zip(fields + metrics, np.frombuffer(figures, "<f8").tolist(), strict=True))
    row |= {name: int(row[name]) for name in ("n_train", "n_test", "attributes_kept")}
    row |= json.loads(notes)
    if math.isnan(row["auc"]):  # a fold of one class, which had 0 or 1 for these
        row |= dict.fromkeys(row.keys() & {"kappa", "mcc", "f1"}, math.nan)
    if "chosen" in row:
        row["chosen"] = json.dumps(row["chosen"], ensure_ascii=False)
    if row.get("mistakes") is not None:
        row["mistakes"] = np.array(row["mistakes"], "<f8").tobytes()
    return row | {"calibration_bins": bins}


def _design(record: dict[str, Any]) -> dict[str, Any]:
    for learner in record["learners"]:
        learner["step"] = learner.get("sweep")
        if top := learner["select_top"]:
            learner["step"] = f"{learner['base']}, {learner['select']}", "select_top", top
        if (curve := learner.get("curve")) and (curve[1] < 1 or not learner["step"]):
            learner["step"] = curve[0], "train_size", curve[1]
    planned = (each for each in record["cells"] if each[:2] not in record["skipped"])
    return record | {
        "keys": {(dataset, learner): key for dataset, learner, key in planned},
        "failures": {(dataset, learner): why for dataset, learner, why in record["failures"]},
        "choices": {name: record[name] for name in _CHOICES if record.get(name) is not None},
    }


def set_old_report_aside(folder: Path, names: Iterable[str]) -> None:
    """Its files have no seal. Releases 1.1 and 1.2 listed their hashes, and 1.0 did not."""
    ledger, page, aside = folder / ".weka-hnb-files.json", folder / "report.html", "earlier-report"
    present = [name for name in names if (folder / name).is_file()]
    ours = []
    with suppress(OSError, ValueError):
        if b"<footer>Made by weka_hnb 1.0." in page.read_bytes():
            ours = present
    with suppress(OSError, ValueError):
        hashes = ledger.read_text(encoding="utf-8")
        ours = [
            n for n in present if hashlib.sha256((folder / n).read_bytes()).hexdigest() in hashes
        ]
    if ours and not (folder / aside).exists():
        for name in ours:
            os.renames(folder / name, folder / aside / name)
        note(f"the report of an earlier release is now in {folder / aside}")
