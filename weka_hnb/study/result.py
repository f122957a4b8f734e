"""What a study found: everything that a report needs, and no way to fit anything."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from weka_hnb.study.protocol import Protocol

METRICS = ("accuracy", "auc", "auc_paper", "log_loss", "brier")
LOWER_IS_BETTER = frozenset({"log_loss", "brier"})
TESTS = ("corrected", "plain")


@dataclass(frozen=True)
class DatasetSummary:
    """A data set as it was read, before any filter."""

    name: str
    sha256: str
    class_name: str
    class_labels: tuple[str, ...]
    rows: int
    attributes: int  # without the class, with those removed
    missing_share: float  # of the attributes' cells
    majority_share: float
    removed: tuple[str, ...] = ()
    catalogue_name: str | None = None  # set when the data are that benchmark set, unchanged


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One learner's scores on one test fold. ``auc`` is NaN where the fold holds one class."""

    run: int
    fold: int
    n_train: int
    n_test: int
    accuracy: float
    auc: float
    auc_paper: float
    log_loss: float
    brier: float
    fit_seconds: float
    predict_seconds: float
    attributes_kept: int
    # Test rows binned by the probability of their predicted class, shape (3, CALIBRATION_BINS):
    # the number of rows, the sum of those probabilities, and the number predicted rightly.
    calibration: NDArray[np.float64]


@dataclass(frozen=True)
class LearnerSummary:
    """A learner as typed, and what that came to mean."""

    name: str
    base: str  # the name without its options for attribute selection
    select: str | None = None
    select_top: int | None = None
    select_threshold: float | None = None


@dataclass(frozen=True, eq=False)
class StudyResult:
    """``cells`` and ``failures`` are keyed by the names of a data set and a learner."""

    protocol: Protocol
    datasets: tuple[DatasetSummary, ...]
    learners: tuple[LearnerSummary, ...]
    cells: Mapping[tuple[str, str], tuple[FoldResult, ...]]  # in order of run, then fold
    failures: Mapping[tuple[str, str], str] = field(default_factory=dict)
    skipped: tuple[tuple[str, str], ...] = ()  # cells that the paper's preset does not run
    versions: Mapping[str, str] = field(default_factory=dict)
    paper: str | None = None
    # How the command asked to see the figures; a later report may choose otherwise.
    metric: str = "auc"
    test: str = "corrected"
    baseline: str | None = None  # None means the first learner

    def folds(self, dataset: str, learner: str) -> tuple[FoldResult, ...]:
        return self.cells.get((dataset, learner), ())

    def is_complete(self, dataset: str, learner: str) -> bool:
        return len(self.folds(dataset, learner)) == self.protocol.runs * self.protocol.folds

    def values(self, dataset: str, learner: str, column: str) -> NDArray[np.float64]:
        """One field of ``FoldResult``, for each finished fold of a cell."""
        return np.array([getattr(fold, column) for fold in self.folds(dataset, learner)], float)
