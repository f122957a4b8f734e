"""How a study prepares and splits its data."""

from dataclasses import dataclass
from typing import Literal

from weka_hnb.core.notices import checked

Filters = Literal["equal-width", "mdl", "none"]
_MOST_BINS = 1000
_SPLITS = {
    "weka": "{folds}-fold stratified cross-validation, Weka's folds",
    "group": "cross-validation in up to {folds} folds of whole groups of {column!r}",
    "time": "up to {folds} periods in order of {column!r}, each tested after all before it",
    "given": "the split given in {column!r}",
    "listed": "the folds that were passed in",
    "held-out": "a separate test set, {column!r}",
    "task": "the folds of each OpenML task",
}


@dataclass(frozen=True)
class Protocol:
    runs: int = 10
    folds: int = 10
    seed: int = 1
    filters: Filters = "mdl"
    bins: int = 10
    filter_in_fold: bool = False
    split: str = "weka"  # a key of _SPLITS
    split_column: str | None = None  # or the name of the test file
    native: bool = False  # whether our equals stand in for Weka's MDL filter and evaluators

    def __post_init__(self) -> None:
        checked("runs", self.runs, int, least=1)
        checked("folds", self.folds, int, least=2)
        checked("bins", self.bins, int, least=2, most=_MOST_BINS)
        checked("filters", self.filters, Filters)
        checked("seed", self.seed, int, least=-1e18, most=1e18)
        # Only the papers' protocol may show test rows to a filter, and never to MDL, which reads
        # the class.
        if self.filters != "equal-width" or self.split != "weka":
            object.__setattr__(self, "filter_in_fold", self.filters != "none")

    @property
    def cuts_natively(self) -> bool:
        return self.native and self.filters == "mdl"

    def seed_of(self, run: int) -> int:
        return self.seed + run - 1

    def describe_filters(self) -> str:
        if self.filters == "none":
            return "none (native learners bin numbers on each training fold)"
        bins = "supervised, MDL" if self.filters == "mdl" else f"{self.bins} equal-width bins"
        fitted_on = "each training fold" if self.filter_in_fold else "each whole data set"
        whose = "our equal of Weka's" if self.cuts_natively else "Weka's"
        return f"{whose} ReplaceMissingValues and Discretize ({bins}), fitted on {fitted_on}"

    def describe_folds(self) -> str:
        last = self.seed_of(self.runs)
        seeds = f"seed {self.seed}" if self.runs == 1 else f"seeds {self.seed} to {last}"
        split = _SPLITS[self.split].format(folds=self.folds, column=self.split_column)
        if self.split == "task":
            return f"{self.runs} x {split}"
        is_repeated = self.runs > 1 or self.split == "weka"
        return f"{self.runs} x {split}, {seeds}" if is_repeated else f"{split}, {seeds}"
