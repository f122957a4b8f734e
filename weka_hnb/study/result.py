"""What is stored of a study: its design, and a row for each fold. Neither can fit anything.

The store keeps these by the names of their fields, so a new field needs only a default.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from weka_hnb.core.notices import not_none
from weka_hnb.papers.protocol import Protocol

Pairing = tuple[str, str]  # the names of a data set and a learner
FoldRow = dict[str, Any]  # one learner on one test fold, with the columns in study/frame.py
TRAIN_SIZE = "train_size"  # the option of a learning curve's steps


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


class Step(NamedTuple):
    """A learner's place in a sweep or on a learning curve."""

    family: str
    option: str
    value: float


@dataclass(frozen=True)
class LearnerSummary:
    """A learner as typed, and what that came to mean."""

    name: str
    base: str  # the name without its options for attribute selection
    select: str | None = None
    step: Step | None = None
    typed: str | None = None  # where the name is one that the user gave it
    filters: str | None = None  # where they are not the study's
    origin: str | None = None  # where its class came from
    own: bool = False  # whether the user wrote it


@dataclass(frozen=True)
class Choices:
    """How to look at the figures. A study records its command's, and a report may change them."""

    metric: str = "auc"
    test: str = "corrected"
    baseline: str | None = None  # None means the first learner
    focus: str | None = None
    rope: float = 0.01
    full: bool = False
    learners: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)

    def but(self, **given: Any) -> "Choices":
        """None leaves a choice as it is."""
        return replace(self, **not_none(given))


@dataclass(frozen=True)
class Design:
    """What a study set out to do, and what of that failed."""

    protocol: Protocol
    datasets: tuple[DatasetSummary, ...]
    learners: tuple[LearnerSummary, ...]
    keys: Mapping[Pairing, str]  # for each that is to be run, where the store keeps its folds
    choices: Choices
    failures: Mapping[Pairing, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    paper: str | None = None
    own_metrics: Mapping[str, bool] = field(default_factory=dict)  # whether lower is better
    on_failure: str | None = None  # "prior" if a failed fold is scored as the class prior would
    imported: str | None = None  # the file or frame, for results that were made elsewhere
    damaged: bool = False  # whether folds may be lacking because the store lost them
