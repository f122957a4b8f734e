"""A study's results: one frame with a row for each fold, as in the store and ``results.csv``.

A metric is NaN where the fold does not define it, and null where it was not stored.
"""

from collections.abc import Sequence
from typing import Any

import polars as pl

from weka_hnb.evaluation.metrics import METRICS
from weka_hnb.study.result import Design, FoldRow

PAIRING = ["dataset", "learner"]
PLACE = [*PAIRING, "run", "fold"]
COUNTS = ["run", "fold", "n_train", "n_test"]
TIMES = ["fit_seconds", "predict_seconds"]
_DETAILS: dict[str, Any] = {
    "chosen": pl.String,  # the options that tuning chose, as JSON
    "failed": pl.String,  # why the class prior stood in
    "attributes_kept": pl.Int64,
    "selected": pl.List(pl.String),  # the columns that a selection kept, best first
    "absent_classes": pl.List(pl.String),  # those that the learner met in no training row
    "calibration_bins": pl.Binary,  # Predicted.calibration, as doubles
    "mistakes": pl.Binary,  # row * classes + predicted for each wrong prediction, as doubles
}


def frame_of(design: Design, rows: Sequence[FoldRow]) -> pl.DataFrame:
    schema = {
        **dict.fromkeys(PAIRING, pl.String),
        **dict.fromkeys(COUNTS, pl.Int64),
        **dict.fromkeys([*METRICS, *design.own_metrics, *TIMES], pl.Float64),
        **_DETAILS,
    }
    return pl.DataFrame(rows, schema)


def in_order(design: Design, folds: pl.DataFrame) -> pl.DataFrame:
    """By data set and learner as the study lists them, then by run and fold."""
    datasets = pl.Enum([dataset.name for dataset in design.datasets])
    learners = pl.Enum([learner.name for learner in design.learners])
    return folds.sort(pl.col("dataset").cast(datasets), pl.col("learner").cast(learners), *COUNTS)
