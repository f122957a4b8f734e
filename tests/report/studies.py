"""Made-up studies, so that reports can be tested without fitting anything.

They are written as study folders of format 2, which every release opens, and read by load_study.
"""

import json
import sqlite3
import tempfile
import zlib
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from weka_hnb import load_study

METRICS = "accuracy auc auc_paper log_loss brier rmse kappa mcc f1 pr_auc".split()  # noqa: SIM905
AWKWARD_NAMES = [
    "a_b & <c>",
    "50%",
    "=1+1",
    "a|b",
    "[red]",
    "$x$",
    "naïve 日本",
    r"{\it}~#^",
    "*a*--'b'",
]


@dataclass(frozen=True)
class MadeUp:
    protocol: dict
    datasets: list
    learners: list
    cells: dict  # the folds, by data set and learner
    failures: dict = field(default_factory=dict)
    more: dict = field(default_factory=dict)  # other fields of the stored record

    def scores(self, dataset, learner):
        return np.array([fold["auc"] for fold in self.cells[dataset, learner]])


def protocol(**fields):
    return {"runs": 2, "folds": 10, "seed": 1, "filters": "equal-width", "bins": 10, **fields}


def dataset(name, **fields):
    facts = {"rows": 105, "attributes": 8, "missing_share": 0.0, "majority_share": 0.6}
    classes = {"class_name": "class", "class_labels": ["no", "yes"]}
    return {"name": name, "sha256": "0" * 64, **classes, **facts, **fields}


def learner(name, **fields):
    return {"name": name, "base": name, "select": None, "select_top": None, **fields}


def folds(protocol, scores, **fields):
    """Folds with these scores under every metric. The first fold of each run is the largest."""
    made = []
    for at, score in enumerate(np.broadcast_to(scores, protocol["runs"] * protocol["folds"])):
        run, fold = divmod(at, protocol["folds"])
        n_test = 15 if fold == 0 else 10
        place = {"run": run + 1, "fold": fold + 1, "n_train": 105 - n_test, "n_test": n_test}
        rest = {"fit_seconds": 0.02, "predict_seconds": 0.001, "attributes_kept": 8, "notes": {}}
        made.append(place | dict.fromkeys(METRICS, float(score)) | rest | fields)
    return made


def study(datasets=("d1", "d2", "d3", "d4"), learners=("a", "b", "c"), split=None, **more):
    """Seeded scores that grow with a learner's place, by a step that differs between data sets."""
    split = split or protocol()
    datasets = [dataset(d) if isinstance(d, str) else d for d in datasets]
    learners = [learner(n) if isinstance(n, str) else n for n in learners]
    random, cells = np.random.default_rng(1), {}
    for summary in datasets:
        level, step = random.uniform(0.6, 0.75), random.normal(0.03, 0.03) / len(learners) * 3
        for place, each in enumerate(learners):
            scores = random.normal(level + place * step, 0.02, split["runs"] * split["folds"])
            cells[summary["name"], each["name"]] = folds(split, scores)
    return MadeUp(split, datasets, learners, cells, more=more)


def with_cells(result, cells, failures=None):
    return replace(result, cells={**result.cells, **cells}, failures=failures or {})


def stored(folder, result):
    record = {
        "protocol": result.protocol,
        "datasets": result.datasets,
        "learners": result.learners,
        "cells": [[*cell, ascii(cell)] for cell in result.cells],
        "failures": [[*cell, reason] for cell, reason in result.failures.items()],
        "skipped": [],
        "versions": {"weka_hnb": "1.2.0", "Weka": "3.9.7"},
        **result.more,
    }
    fields = ["n_train", "n_test", "attributes_kept", "fit_seconds", "predict_seconds"]
    calibration = np.zeros((3, 10), "<f8")
    calibration[:, 6], calibration[:, 9] = (4, 2.6, 2), (6, 5.7, 6)
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        db.executescript(
            f"""PRAGMA synchronous = OFF; PRAGMA user_version = 2;
            PRAGMA application_id = {int.from_bytes(b"wHNB")};
            CREATE TABLE study (version, record, checksum);
            CREATE TABLE folds (cell, run, fold, names, figures, calibration, notes, checksum);
            CREATE TABLE predictions (cell, run, fold, rows, probabilities, checksum);"""
        )

        def insert(table, *values):
            parts = (each if isinstance(each, bytes) else ascii(each).encode() for each in values)
            marks = "?, " * len(values)
            row = [*values, zlib.crc32(b"".join(parts))]
            db.execute(f"INSERT INTO {table} VALUES ({marks}?)", row)

        insert("study", 2, json.dumps(record))
        for cell, own in result.cells.items():
            for fold in own:
                figures = np.array([fold[name] for name in fields + METRICS], "<f8").tobytes()
                content = json.dumps([fields, METRICS]), figures, calibration.tobytes()
                place = ascii(cell), fold["run"], fold["fold"]
                insert("folds", *place, *content, json.dumps(fold["notes"]))
        db.commit()
    return folder


def opened(result, **choices):
    with tempfile.TemporaryDirectory() as folder:
        return load_study(stored(Path(folder), result)).using(**choices)


def printed(result, **choices):
    """All of the terminal's tables."""
    return str(opened(result, full=True, **choices))


def table_lines(text, title):
    """The lines of the first grid after ``title`` in the terminal text, split into words."""
    grid = text[text.index(title) :].split("\n\n")[1]
    return [line.split() for line in grid.splitlines() if not line.startswith("--")]


def plots(comparison):
    """Each figure by its name. Files hold no coordinates, so this looks behind the page."""
    return {plot.name: plot.figure for plot in comparison._document().illustrate()}


def beaten(comparison):
    """The rivals that the tests behind the headline find the best learner to be better than."""
    scores = comparison._scores
    best = next(iter(scores.ranks))
    verdicts = scores.verdicts(best) | scores.verdicts(scores.focus)
    wins = [pair for pair, verdict in verdicts.items() if verdict.outcome.value == "win"]
    return [name for name in scores.scored if (best, name) in wins]
