"""A running study and its folder: the checks before the work, and the files after it."""

import csv
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import quote

from weka_hnb.core.files import spreadsheet_text
from weka_hnb.study.execution.runner import Plan
from weka_hnb.study.report.comparison import Comparison
from weka_hnb.study.report.folder import PREDICTIONS, REPORT, RESULTS, StudyFolder
from weka_hnb.study.store import DATABASE, Store, open_store

_NOT_IN_FILE_NAMES = "/\\\0" + ('<>:"|?*' if sys.platform == "win32" else "")


def record_study(
    folder: Path | None,
    plan: Plan,
    run: Callable[[Store], None],
    inputs: Iterable[Path] = (),
    report: bool = True,
) -> Comparison:
    """Have ``run`` fill the folder's store, then write its files. Without a folder, write nothing.

    It refuses first if it would replace one of the ``inputs``, or any file that no study made.
    """
    if folder is None:
        with open_store(None) as store:
            run(store)
            return Comparison(store.result() or plan.study)
    files = StudyFolder(folder, without_record=(folder / DATABASE).exists())
    predicted = [dataset.name for dataset in plan.study.datasets if plan.keep_predictions]
    files.check([RESULTS, *(REPORT if report else ()), *map(_prediction_file, predicted)], inputs)
    with open_store(folder) as store:
        files.write({})  # from now on the folder has a record
        outdated = store.outdated_by(plan.keys(), plan.study.protocol.runs)
        files.remove(map(_prediction_file, outdated))
        run(store)
        comparison = Comparison(store.result() or plan.study)
        comparison.save(folder, report)
        if plan.keep_predictions:
            _write_predictions(StudyFolder(folder), plan, store)
    return comparison


def _prediction_file(dataset: str) -> str:
    # A frame's name may hold what no file name can.
    safe = "".join(quote(char, safe="") if char in _NOT_IN_FILE_NAMES else char for char in dataset)
    return f"{PREDICTIONS}/{safe}.csv"


def _write_predictions(files: StudyFolder, plan: Plan, store: Store) -> None:
    keys = plan.keys()
    for dataset in plan.datasets:
        name, labels = dataset.summary.name, dataset.summary.class_labels
        actual = [spreadsheet_text(label) for label in labels]
        with (
            files.writing(_prediction_file(name)) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(
                ["learner", "run", "fold", "row", "actual", *(f"p_{x}" for x in labels)]
            )
            for contender in plan.study.learners:
                learner = spreadsheet_text(contender.name)
                stored = store.predictions(keys[name, contender.name], plan.study.protocol.runs)
                for run, fold, rows, probabilities in stored:
                    numbers, classes = dataset.row_numbers[rows], dataset.classes[rows]
                    lines = zip(
                        numbers.tolist(), classes.tolist(), probabilities.tolist(), strict=True
                    )
                    writer.writerows([learner, run, fold, n, actual[c], *p] for n, c, p in lines)
