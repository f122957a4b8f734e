"""``predictions/<dataset>.csv``: every test row's probabilities."""

import csv
from pathlib import Path
from urllib.parse import quote

from weka_hnb.files import replacing, spreadsheet_text
from weka_hnb.study.execution.runner import Plan
from weka_hnb.study.store import Store

FOLDER = "predictions"


def write_predictions(folder: Path, plan: Plan, store: Store) -> None:
    (folder / FOLDER).mkdir(exist_ok=True)
    keys = plan.keys()
    for dataset in plan.datasets:
        name, labels = dataset.summary.name, dataset.summary.class_labels
        actual = [spreadsheet_text(label) for label in labels]
        with (
            replacing(prediction_file(folder, name)) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(
                ["learner", "run", "fold", "row", "actual", *(f"p_{x}" for x in labels)]
            )
            for contender in plan.contenders:
                learner = spreadsheet_text(contender.name)
                stored = store.predictions(keys[name, contender.name], plan.study.protocol.runs)
                for run, fold, rows, probabilities in stored:
                    numbers, classes = dataset.row_numbers[rows], dataset.matrix.classes[rows]
                    lines = zip(
                        numbers.tolist(), classes.tolist(), probabilities.tolist(), strict=True
                    )
                    writer.writerows([learner, run, fold, n, actual[c], *p] for n, c, p in lines)


def prediction_file(folder: Path, dataset: str) -> Path:
    # A frame's name may hold what no file name can.
    safe = "".join(quote(char, safe="") if char in "/\\\0" else char for char in dataset)
    return folder / FOLDER / f"{safe}.csv"
