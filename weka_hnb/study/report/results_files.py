"""Every fold's scores as files: CSV for anything, and ARFF for Weka's Experimenter."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

from weka_hnb._version import __version__
from weka_hnb.core.files import spreadsheet_text
from weka_hnb.evaluation.metrics import METRICS
from weka_hnb.study.result import FoldResult, StudyResult

# The columns of release 1.0 keep their places, and all others follow them.
FIRST_COLUMNS = (
    *("dataset", "learner", "run", "fold", "n_train", "n_test"),
    *("accuracy", "auc", "auc_paper", "log_loss", "brier", "fit_seconds", "predict_seconds"),
)


def _cells(result: StudyResult) -> list[tuple[str, str]]:
    return [(d.name, learner.name) for d in result.datasets for learner in result.learners]


def _blank_row(result: StudyResult) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys([*FIRST_COLUMNS, *METRICS, *result.own_metrics], math.nan)
    if any(learner.curve for learner in result.learners):
        row["train_size"] = 1.0
    if any("chosen" in fold.notes for folds in result.cells.values() for fold in folds):
        row["chosen"] = ""
    if result.on_failure:
        row["failed"] = ""
    return row


def _rows(result: StudyResult, text: Callable[[str], str]) -> Iterator[dict[str, Any]]:
    blank = _blank_row(result)
    curves = {learner.name: learner.curve for learner in result.learners}
    for dataset, learner in _cells(result):
        cell: dict[str, Any] = {**blank, "dataset": text(dataset), "learner": text(learner)}
        if curve := curves[learner]:
            cell["train_size"] = curve[1]
        for fold in result.folds(dataset, learner):
            row: dict[str, Any] = {
                **cell,
                **{name: value for name, value in fold.metrics.items() if name in blank},
                "run": fold.run,
                "fold": fold.fold,
                "n_train": fold.n_train,
                "n_test": fold.n_test,
                "fit_seconds": fold.fit_seconds,
                "predict_seconds": fold.predict_seconds,
            }
            if "chosen" in fold.notes:
                row["chosen"] = json.dumps(fold.notes["chosen"], ensure_ascii=False)
            if "failed" in fold.notes:
                row["failed"] = text(fold.notes["failed"])
            yield row


def result_rows(result: StudyResult) -> list[dict[str, Any]]:
    return list(_rows(result, str))


def results_csv(result: StudyResult) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, _blank_row(result)))
    # Only NaN differs from itself.
    writer.writerows(
        [value if value == value else "" for value in row.values()]
        for row in _rows(result, spreadsheet_text)
    )
    return text.getvalue()


def _arff_label(name: str) -> str:
    # liac-arff leaves braces and a lone "?" bare, which Weka misreads. A space has them quoted.
    misread = name == "?" or (("{" in name or "}" in name) and " " not in name)
    return f"{name} " if misread else name


def _metric(name: str) -> Callable[[FoldResult], float | None]:
    return lambda fold: x if math.isfinite(x := fold.metrics.get(name, math.nan)) else None


def results_arff(result: StudyResult) -> str:
    """Complete cells only, since the Experimenter would average the others as if they were."""
    import arff

    protocol = result.protocol
    # The Experimenter needs a value in every key, and liac-arff writes "" as missing.
    no_options = " "
    most_folds = max(dataset.folds or protocol.folds for dataset in result.datasets)
    keys = {
        "Key_Dataset": [_arff_label(dataset.name) for dataset in result.datasets],
        "Key_Run": [str(run + 1) for run in range(protocol.runs)],
        "Key_Fold": [str(fold + 1) for fold in range(most_folds)],
        "Key_Scheme": [_arff_label(learner.name) for learner in result.learners],
        "Key_Scheme_options": [no_options],
        "Key_Scheme_version_ID": [__version__],
    }
    metrics = {name: _metric(name) for name in (*METRICS, *result.own_metrics)}
    measures: dict[str, Callable[[FoldResult], float | None]] = {
        "Number_of_training_instances": attrgetter("n_train"),
        "Number_of_testing_instances": attrgetter("n_test"),
        "Percent_correct": lambda fold: 100 * fold.metrics["accuracy"],
        **{name: value for name, value in metrics.items() if name in FIRST_COLUMNS},
        "Elapsed_Time_training": attrgetter("fit_seconds"),
        "Elapsed_Time_testing": attrgetter("predict_seconds"),
        **metrics,
    }
    rows = [
        [_arff_label(dataset), fold.run, fold.fold, _arff_label(learner), no_options, __version__]
        + [measure(fold) for measure in measures.values()]
        for dataset, learner in _cells(result)
        if result.is_complete(dataset, learner)
        for fold in result.folds(dataset, learner)
    ]
    return arff.dumps(
        {
            "description": f"{protocol.describe_folds()}\nFilters: {protocol.describe_filters()}",
            "relation": "weka_hnb_results",
            "attributes": [*keys.items(), *((name, "NUMERIC") for name in measures)],
            **({"data": rows} if rows else {}),  # liac-arff fails on an empty list
        }
    )
