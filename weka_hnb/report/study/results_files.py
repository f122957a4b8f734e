"""Every fold's scores as files: CSV for anything, and ARFF for Weka's Experimenter."""

import csv
import io
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from weka_hnb._version import __version__
from weka_hnb.files import spreadsheet_text
from weka_hnb.study.result import METRICS, FoldResult, StudyResult

_FOLD_COLUMNS = ("run", "fold", "n_train", "n_test", *METRICS, "fit_seconds", "predict_seconds")
_COLUMNS = ("dataset", "learner", *_FOLD_COLUMNS)
_fold_values = attrgetter(*_FOLD_COLUMNS)


def _cells(result: StudyResult) -> list[tuple[str, str]]:
    return [(d.name, learner.name) for d in result.datasets for learner in result.learners]


def result_rows(result: StudyResult) -> list[dict[str, Any]]:
    return [
        dict(zip(_COLUMNS, (*cell, *_fold_values(fold)), strict=True))
        for cell in _cells(result)
        for fold in result.folds(*cell)
    ]


def results_csv(result: StudyResult) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for cell in _cells(result):
        names = [spreadsheet_text(name) for name in cell]
        # Only NaN differs from itself.
        writer.writerows(
            names + [value if value == value else "" for value in _fold_values(fold)]
            for fold in result.folds(*cell)
        )
    return text.getvalue()


def _arff_label(name: str) -> str:
    # liac-arff leaves braces and a lone "?" bare, which Weka misreads. A space has them quoted.
    misread = name == "?" or (("{" in name or "}" in name) and " " not in name)
    return f"{name} " if misread else name


def results_arff(result: StudyResult) -> str:
    """Complete cells only, since the Experimenter would average the others as if they were."""
    import arff

    protocol = result.protocol
    # The Experimenter needs a value in every key, and liac-arff writes "" as missing.
    no_options = " "
    keys = {
        "Key_Dataset": [_arff_label(dataset.name) for dataset in result.datasets],
        "Key_Run": [str(run + 1) for run in range(protocol.runs)],
        "Key_Fold": [str(fold + 1) for fold in range(protocol.folds)],
        "Key_Scheme": [_arff_label(learner.name) for learner in result.learners],
        "Key_Scheme_options": [no_options],
        "Key_Scheme_version_ID": [__version__],
    }
    measures: dict[str, Callable[[FoldResult], float]] = {
        "Number_of_training_instances": attrgetter("n_train"),
        "Number_of_testing_instances": attrgetter("n_test"),
        "Percent_correct": lambda fold: 100 * fold.accuracy,
        **{metric: attrgetter(metric) for metric in METRICS},
        "Elapsed_Time_training": attrgetter("fit_seconds"),
        "Elapsed_Time_testing": attrgetter("predict_seconds"),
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
