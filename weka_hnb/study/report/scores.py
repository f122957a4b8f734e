"""A study's folds summed up under one metric. Only complete cells have a score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.evaluation.metrics import Metric
from weka_hnb.evaluation.significance import Finding, Lead, MeanRanks, WinTieLoss, friedman
from weka_hnb.papers.presets import PAPERS
from weka_hnb.study.result import StudyResult


@dataclass(frozen=True, eq=False)
class SharedScores:
    """The learners that have any score, on the data sets where all of them have one."""

    datasets: list[str]
    learners: list[str]
    gains: Floats  # (data sets, learners); a loss is negated

    @cached_property
    def ranking(self) -> MeanRanks:
        return friedman(self.gains)

    @cached_property
    def best_first(self) -> list[str]:
        """By mean rank, then by mean score."""
        order = np.lexsort((-self.gains.mean(axis=0), self.ranking.mean_ranks))
        return [self.learners[at] for at in order]

    def rank(self, learner: str) -> float:
        return float(self.ranking.mean_ranks[self.learners.index(learner)])

    def of(self, learner: str) -> Floats:
        return self.gains[:, self.learners.index(learner)]


class Scores:
    def __init__(
        self, result: StudyResult, learners: Sequence[str], metric: Metric, test: str
    ) -> None:
        self.metric, self.title = metric, metric.title
        self.pooled = result.paper is not None and metric.name in PAPERS[result.paper].pooled
        self.scale, self.decimals = (100, 2) if metric.percent else (1, 4)
        self.sign = -1 if metric.lower_is_better else 1
        self._result, self._learners, self._test = result, learners, test
        self._datasets = [dataset.name for dataset in result.datasets]
        self._resampled = {dataset.name for dataset in result.datasets if dataset.resampled}
        self._folds = {
            cell: np.nan_to_num(
                result.scores(*cell, metric.name), nan=np.nan, posinf=np.nan, neginf=np.nan
            )
            for cell, folds in result.cells.items()
            if result.is_complete(*cell) and all(metric.name in fold.metrics for fold in folds)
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
        if self.metric.percent:
            return f"{self.title} (%)"
        return f"{self.title} ({'lower' if self.metric.lower_is_better else 'higher'} is better)"

    def format(self, value: float) -> str:
        return f"{value * self.scale:z.{self.decimals}f}"

    def has(self, dataset: str, learner: str) -> bool:
        return (dataset, learner) in self._means

    def why_not(self, dataset: str, learner: str) -> str:
        """The reason that a cell has no score."""
        cell = (dataset, learner)
        if self._result.is_complete(*cell):
            return "undefined" if cell in self._folds else "not stored"
        if cell in self._result.skipped:
            return "not run"
        return "failed" if cell in self._result.failures else "incomplete"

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

    def shared_datasets(self, learners: Sequence[str]) -> list[str]:
        """The data sets on which each of these learners has a score."""
        return [
            dataset
            for dataset in self._datasets
            if learners and all(self.has(dataset, learner) for learner in learners)
        ]

    @cached_property
    def shared(self) -> SharedScores:
        scored = {learner for _, learner in self._means}
        learners = [learner for learner in self._learners if learner in scored]
        datasets = self.shared_datasets(learners)
        means = np.array([[self.mean(d, name) for name in learners] for d in datasets])
        return SharedScores(datasets, learners, self.sign * means)

    def is_testable(self, dataset: str) -> bool:
        """Whether a t-test over its folds is valid."""
        return dataset in self._resampled and self._result.folds_wanted(dataset) > 1

    def lead(self, dataset: str, learner: str, against: str, test: str = "") -> Lead | None:
        """How far ``learner`` is the better, or None where the folds allow no estimate."""
        has_both = self.has(dataset, learner) and self.has(dataset, against)
        if learner == against or not has_both or not self.is_testable(dataset):
            return None
        ratio = 0.0
        if (test or self._test) == "corrected":
            folds = self._result.folds(dataset, learner)
            ratio = sum(fold.n_test for fold in folds) / sum(fold.n_train for fold in folds)
        first, second = (self.sign * self._folds[dataset, name] for name in (learner, against))
        return Lead.of(first, second, ratio)

    def outcome(self, dataset: str, learner: str, against: str) -> Finding | None:
        """The t-test's finding for ``learner``, or None where there is nothing to test."""
        key = (dataset, learner, against)
        if key not in self._outcomes:
            lead = self.lead(*key)
            self._outcomes[key] = lead.t_test().outcome if lead else None
        return self._outcomes[key]

    def tally(
        self, learner: str, against: str, datasets: Sequence[str] | None = None
    ) -> WinTieLoss:
        chosen = self._datasets if datasets is None else datasets
        outcomes = (self.outcome(dataset, learner, against) for dataset in chosen)
        return WinTieLoss.of(outcome for outcome in outcomes if outcome)
