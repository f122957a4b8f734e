"""A running study and its folder: the checks before the work, and the files after it."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from urllib.parse import quote

import numpy as np
import polars as pl

from weka_hnb.compat.study_keys import former_key
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.execution.pool import Pool
from weka_hnb.study.execution.runner import Plan, Runner
from weka_hnb.study.report.comparison import Comparison
from weka_hnb.study.report.folder import PREDICTIONS, REPORT, RESULTS, SELECTED, StudyFolder
from weka_hnb.study.report.results_files import csv_text
from weka_hnb.study.result import Design
from weka_hnb.study.store import Store, open_store

_NOT_IN_FILE_NAMES = r'[/\\\0<>:"|?*]' if sys.platform == "win32" else r"[/\\\0]"


def record_study(folder: StudyFolder | None, plan: Plan, pool: Pool, report: bool) -> Comparison:
    """Fill the folder's store, then write its files. Without a folder, write nothing.

    It refuses first if it would replace an input, or any file that no study made.
    """
    predicted = {
        _prediction_file(d.summary.name): d for d in plan.datasets if plan.keep_predictions
    }
    if folder:
        selected = [SELECTED] if any(learner.select for learner in plan.design.learners) else []
        folder.check([RESULTS, *selected, *(REPORT if report else ()), *predicted])
    with open_store(folder.path if folder else None) as store:
        if folder and (earlier := store.design()):
            plan = _with_former_keys(plan, store)
            is_shorter = plan.design.protocol.runs < earlier.protocol.runs
            if is_shorter or earlier.keys.items() - plan.design.keys.items():
                folder.remove(_prediction_file(dataset.name) for dataset in earlier.datasets)
        design = Runner(plan, store, pool).run()
        comparison = Comparison(design, store.folds(design))
        if folder:
            comparison._write(folder, report)
            for name, dataset in predicted.items():
                with folder.writing(name) as scratch, scratch.open("wb") as file:
                    for table in _predictions(dataset, design, store):
                        file.write(csv_text(table, with_header=not file.tell()).encode())
    return comparison


def _with_former_keys(plan: Plan, store: Store) -> Plan:
    """For the folds that an earlier release stored in this folder."""
    design, keys = plan.design, dict(plan.design.keys)
    for dataset, entrant in product(plan.datasets, plan.entrants):
        key = former_key(dataset, entrant, design.versions["Weka"])
        at = dataset.summary.name, entrant.label
        if key and at in keys and store.holds(key) and not design.own_metrics:
            keys[at] = key
    return replace(plan, design=replace(design, keys=keys))


def _prediction_file(dataset: str) -> str:
    # A frame's name may hold what no file name can.
    safe = re.sub(_NOT_IN_FILE_NAMES, lambda found: quote(found[0], safe=""), dataset)
    return f"{PREDICTIONS}/{safe}.csv"


def _predictions(dataset: Dataset, design: Design, store: Store) -> Iterator[pl.DataFrame]:
    """A table for each fold, since all of them may not fit in memory."""
    labels = dataset.summary.class_labels
    for (name, learner), key in design.keys.items():
        if name != dataset.summary.name:
            continue
        for fold in store.predictions(key, design.protocol.runs):
            rows = np.frombuffer(fold["rows"], "<f8").astype(int)
            probabilities = np.frombuffer(fold["probabilities"], "<f8").reshape(len(rows), -1)
            yield pl.DataFrame(
                {
                    "learner": learner,
                    "run": fold["run"],
                    "fold": fold["fold"],
                    "row": dataset.row_numbers[rows],
                    "actual": pl.Series(labels).gather(dataset.classes[rows]),
                    **{f"p_{label}": probabilities[:, at] for at, label in enumerate(labels)},
                }
            )
