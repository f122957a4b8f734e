"""What the folds tell besides a score: time, calibration, bias and variance."""

from typing import Any

import numpy as np
import polars as pl

from weka_hnb.core.arrays import Floats
from weka_hnb.evaluation.metrics import CALIBRATION_BINS
from weka_hnb.study.frame import TIMES
from weka_hnb.study.report.scores import Scores


def _by_learner(scores: Scores, figure: pl.Expr) -> dict[str, list[Any]]:
    """On each shared data set. Results from elsewhere have no such figures."""
    each = scores.each(figure)
    learners = scores.scored if scores.shared else []
    if scores.design.imported:
        return {}
    return {learner: [each[dataset, learner] for dataset in scores.shared] for learner in learners}


def _doubles(parts: list[bytes]) -> Floats:
    return np.frombuffer(b"".join(parts), "<f8")


def seconds(scores: Scores) -> dict[str, Floats]:
    """Each learner's total times to fit and to predict."""
    times = _by_learner(scores, pl.concat_list(TIMES))
    return {learner: np.concatenate(each).sum(axis=0) for learner, each in times.items()}


def calibration(scores: Scores) -> dict[str, Floats]:
    """Each learner's bins, of shape (data sets, 3, bins), as shares of a data set's test rows.

    Shares keep a large data set from outweighing the rest.
    """

    def shares(folds: list[bytes]) -> Floats:
        sums: Floats = _doubles(folds).reshape(-1, 3, CALIBRATION_BINS).sum(axis=0)
        return sums / float(sums[0].sum())

    bins = _by_learner(scores, pl.col("calibration_bins"))
    return {learner: np.array(list(map(shares, each))) for learner, each in bins.items()}


def bias_and_variance(scores: Scores) -> dict[str, Floats]:
    """Kohavi and Wolpert's parts of each learner's error, of shape (data sets, 2).

    The variance is half the chance that two runs disagree on a row, and the bias is the rest.
    """
    runs, tested = scores.design.protocol.runs, scores.each(pl.sum("n_test"))
    if runs < 2 or scores.folds["mistakes"].has_nulls():
        return {}

    def parts(dataset: str, learner: str, folds: list[bytes]) -> tuple[float, float]:
        mistakes = _doubles(folds)
        classes = len(scores.datasets[dataset].class_labels)
        _, alike = np.unique(mistakes, return_counts=True)
        _, wrong = np.unique(mistakes // classes, return_counts=True)
        disagreements = (runs**2 - (runs - wrong) ** 2).sum() - (alike**2).sum()
        variance = disagreements / (2 * (runs - 1) * tested[dataset, learner])
        return len(mistakes) / tested[dataset, learner] - variance, variance

    return {
        name: np.array([parts(d, name, f) for d, f in zip(scores.shared, each, strict=True)])
        for name, each in _by_learner(scores, pl.col("mistakes")).items()
    }
