"""A study's folds summed up under one metric. Only complete cells have a score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_hnb.evaluation import significance
from weka_hnb.evaluation.metrics import METRICS
from weka_hnb.evaluation.significance import Finding, Floats, MeanRanks, Verdict, WinTieLoss
from weka_hnb.study.papers import FEATURE_SELECTION
from weka_hnb.study.result import StudyResult


@dataclass(frozen=True, eq=False)
class AcrossDatasets:
    """Tests on the data sets that every learner taking part has a score for."""

    datasets: list[str]
    learners: list[str]
    ranking: MeanRanks
    pairs: dict[tuple[int, int], Verdict]


class Scores:
    def __init__(self, result: StudyResult, metric: str, test: str) -> None:
        self.metric = metric
        self.title = METRICS[metric].title
        self.lower_is_better = METRICS[metric].lower_is_better
        self.pooled = metric == "accuracy" and result.paper == FEATURE_SELECTION.name
        self.scale, self.decimals = (1, 4) if self.lower_is_better else (100, 2)
        self.sign = -1 if self.lower_is_better else 1
        self._result = result
        self._test = test
        self._datasets = [dataset.name for dataset in result.datasets]
        self._folds = {
            cell: result.scores(*cell, metric) for cell in result.cells if result.is_complete(*cell)
        }
        self._means = {
            cell: self._average(cell, folds)
            for cell, folds in self._folds.items()
            if not np.isnan(folds).all()
        }
        self._outcomes: dict[tuple[str, str, str], Finding | None] = {}

    def _average(self, cell: tuple[str, str], folds: Floats) -> float:
        if self.pooled:
            return float(np.average(folds, weights=self._result.values(*cell, "n_test")))
        return float(folds[~np.isnan(folds)].mean())

    @property
    def heading(self) -> str:
        """The metric with its unit or direction, for a title or an axis."""
        return f"{self.title} (lower is better)" if self.lower_is_better else f"{self.title} (%)"

    def format(self, value: float) -> str:
        return f"{value * self.scale:.{self.decimals}f}"

    def has(self, dataset: str, learner: str) -> bool:
        return (dataset, learner) in self._means

    def mean(self, dataset: str, learner: str) -> float:
        return self._means[dataset, learner]

    def mean_over(self, datasets: Iterable[str], learner: str) -> float:
        return float(np.mean([self.mean(dataset, learner) for dataset in datasets]))

    def deviation(self, dataset: str, learner: str) -> float | None:
        folds = self._folds[dataset, learner]
        defined = folds[~np.isnan(folds)]
        return float(defined.std(ddof=1)) if len(defined) > 1 else None

    def undefined_folds(self) -> dict[str, int]:
        """For each data set that has any, how many folds the metric has no value on."""
        counts = {cell[0]: int(np.isnan(folds).sum()) for cell, folds in self._folds.items()}
        return {dataset: counts[dataset] for dataset in self._datasets if counts.get(dataset)}

    def scored_learners(self) -> list[str]:
        scored = {learner for _, learner in self._means}
        return [learner.name for learner in self._result.learners if learner.name in scored]

    def shared_datasets(self, learners: Sequence[str]) -> list[str]:
        """The data sets on which each of these learners has a score."""
        return [
            dataset
            for dataset in self._datasets
            if learners and all(self.has(dataset, learner) for learner in learners)
        ]

    def outcome(self, dataset: str, learner: str, against: str) -> Finding | None:
        """The t-test's finding for ``learner``, or None where there is nothing to test."""
        key = (dataset, learner, against)
        if key not in self._outcomes:
            self._outcomes[key] = self._tested(*key)
        return self._outcomes[key]

    def _tested(self, dataset: str, learner: str, against: str) -> Finding | None:
        if learner == against or not (self.has(dataset, learner) and self.has(dataset, against)):
            return None
        ratio = 0.0
        if self._test == "corrected":
            folds = self._result.folds(dataset, learner)
            ratio = sum(fold.n_test for fold in folds) / sum(fold.n_train for fold in folds)
        first, second = (self.sign * self._folds[dataset, name] for name in (learner, against))
        verdict = significance.paired_t_test(first, second, ratio)
        return verdict.outcome if verdict else None

    def tally(
        self, learner: str, against: str, datasets: Sequence[str] | None = None
    ) -> WinTieLoss:
        chosen = self._datasets if datasets is None else datasets
        outcomes = (self.outcome(dataset, learner, against) for dataset in chosen)
        return WinTieLoss.of(outcome for outcome in outcomes if outcome)

    @cached_property
    def across_datasets(self) -> AcrossDatasets | None:
        learners = self.scored_learners()
        datasets = self.shared_datasets(learners)
        if len(learners) < 2 or len(datasets) < significance.FEWEST_DATASETS:
            return None
        means = self.sign * np.array([[self.mean(d, name) for name in learners] for d in datasets])
        return AcrossDatasets(
            datasets, learners, significance.friedman(means), significance.wilcoxon_holm(means)
        )
