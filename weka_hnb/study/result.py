"""What a study found: everything that a report needs, and no way to fit anything.

The store keeps these records by the names of their fields, so a new field needs only a default.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.papers.protocol import Protocol


@dataclass(frozen=True)
class DatasetSummary:
    """A data set as it was read, before any filter, and how it was split."""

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
    content_hash: str | None = None  # of what learners get, so it tells how the file was read
    folds: int | None = None  # in each run; None means the protocol's number
    folds_hash: str | None = None  # of the rows of each fold, where the protocol does not fix them
    resampled: bool = True  # whether the folds are like draws, as a t-test over them assumes


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One learner's figures on one test fold."""

    run: int
    fold: int
    n_train: int
    n_test: int
    metrics: Mapping[str, float]  # NaN where the fold does not define one
    fit_seconds: float
    predict_seconds: float
    attributes_kept: int
    calibration: Floats  # as in metrics.Predicted
    # Plain JSON. The report shows "chosen", the options that tuning chose, by name;
    # "absent_classes", the labels that the learner was not told of for want of a training row;
    # and "failed", why the class prior stood in.
    notes: Mapping[str, Any] = field(default_factory=dict)
    mistakes: Sequence[int] | None = None  # row * classes + predicted, for each wrong prediction
    selected: Sequence[str] | None = None  # the columns that a selection kept, best first


class Step(NamedTuple):
    """A learner's place in a sweep or, where the option is "train_size", on a learning curve."""

    family: str
    option: str
    value: float


@dataclass(frozen=True)
class LearnerSummary:
    """A learner as typed, and what that came to mean."""

    name: str
    base: str  # the name without its options for attribute selection
    select: str | None = None
    select_top: int | None = None
    select_threshold: float | None = None
    sweep: tuple[str, str, int] | None = None  # its name as typed, the option, and this step
    # On a learning curve: the learner's own name, and the share of each training fold it was given.
    curve: tuple[str, float] | None = None
    typed: str | None = None  # where the name is one that the user gave it
    filters: str | None = None  # where they are not the study's
    origin: str | None = None  # where its class came from
    own: bool = False  # whether the user wrote it
    step: Step | None = None

    def __post_init__(self) -> None:
        if self.step and self.step[1] == "train_size":
            object.__setattr__(self, "curve", (self.step[0], self.step[2]))
        elif self.step and self.step[1] != "select_top":
            object.__setattr__(self, "sweep", tuple(self.step))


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
    focus: str | None = None
    rope: float | None = None
    full: bool = False
    own_metrics: Mapping[str, bool] = field(default_factory=dict)  # whether lower is better
    on_failure: str | None = None  # "prior" if a failed fold is scored as the class prior would
    imported: str | None = None  # the file or frame, for results that were made elsewhere
    damaged: bool = False  # whether folds may be lacking because the store lost them

    def folds(self, dataset: str, learner: str) -> tuple[FoldResult, ...]:
        return self.cells.get((dataset, learner), ())

    def folds_wanted(self, dataset: str) -> int:
        return self._folds_wanted[dataset]

    @cached_property
    def _folds_wanted(self) -> dict[str, int]:
        return {
            d.name: self.protocol.runs * (d.folds or self.protocol.folds) for d in self.datasets
        }

    def is_complete(self, dataset: str, learner: str) -> bool:
        return len(self.folds(dataset, learner)) == self.folds_wanted(dataset)

    def scores(self, dataset: str, learner: str, metric: str) -> Floats:
        """A metric on each finished fold of a cell; NaN where the fold has none."""
        return np.array([f.metrics.get(metric, math.nan) for f in self.folds(dataset, learner)])

    def values(self, dataset: str, learner: str, column: str) -> Floats:
        """One field of ``FoldResult``, for each finished fold of a cell."""
        return np.array([getattr(fold, column) for fold in self.folds(dataset, learner)], float)
