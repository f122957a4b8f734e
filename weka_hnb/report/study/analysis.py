"""A study together with the reader's choice of metric, test and baseline."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from weka_hnb.errors import InputError, suggest
from weka_hnb.evaluation.metrics import METRICS
from weka_hnb.evaluation.significance import LEVEL, Floats
from weka_hnb.report.study.scores import Scores
from weka_hnb.study.result import StudyResult

_LONGEST_LABEL = 32
_KEPT_END = 13
_PACKAGE = re.compile(r"^(\w+\.)+(?=[A-Z])")
_TEST_TITLES = {"corrected": "corrected resampled t-test", "plain": "plain paired t-test"}


def _one_of(known: Sequence[str], given: str, what: str) -> str:
    if given not in known:
        raise InputError(f"unknown {what} {given!r}; {suggest(str(given), known)}")
    return given


def short_labels(names: Sequence[str]) -> dict[str, str]:
    """A heading for each learner: its name, shortened where it is as long as a command line."""
    labels = {name: name for name in names}
    for number, name in enumerate(names, 1):
        if len(name) > _LONGEST_LABEL:
            bare = _PACKAGE.sub("", name)
            usable = len(bare) <= _LONGEST_LABEL and bare not in labels.values()
            # Both ends stay, since the learners of a sweep differ only in their last option.
            cut = f"{bare[:_KEPT_END]}...{bare[-_KEPT_END:]} ({number})"
            labels[name] = bare if usable else cut
    return labels


class Analysis:
    def __init__(
        self, result: StudyResult, metric: str | None, test: str | None, baseline: str | None
    ) -> None:
        self.result = result
        self.datasets = [dataset.name for dataset in result.datasets]
        self.learners = [learner.name for learner in result.learners]
        self.labels = short_labels(self.learners)
        self.metric = _one_of(list(METRICS), result.metric if metric is None else metric, "metric")
        self.test = _one_of(list(_TEST_TITLES), result.test if test is None else test, "test")
        if baseline is None:
            baseline = result.baseline or self.learners[0]
        self.baseline = _one_of(self.learners, baseline, "baseline")
        self.test_title = f"{_TEST_TITLES[self.test]}, two-tailed, at {1 - LEVEL:.0%}"
        self._scores: dict[str, Scores] = {}

    def scores(self, metric: str | None = None) -> Scores:
        metric = metric or self.metric
        if metric not in self._scores:
            self._scores[metric] = Scores(self.result, metric, self.test)
        return self._scores[metric]

    @cached_property
    def incomplete(self) -> list[tuple[str, str]]:
        cells = ((dataset, learner) for dataset in self.datasets for learner in self.learners)
        wanted = (cell for cell in cells if cell not in self.result.skipped)
        return [cell for cell in wanted if not self.result.is_complete(*cell)]

    @cached_property
    def finished(self) -> tuple[list[str], list[str]]:
        """The learners that have a complete cell, and the data sets that all of them finished."""
        accuracy = self.scores("accuracy")  # defined on every fold
        learners = accuracy.scored_learners()
        return learners, accuracy.shared_datasets(learners)

    def seconds(self, learner: str, column: str) -> float:
        """A learner's total time on the data sets that all finished."""
        return sum(float(self.result.values(d, learner, column).sum()) for d in self.finished[1])

    def attributes_kept(self, dataset: str, learner: str) -> float:
        return float(self.result.values(dataset, learner, "attributes_kept").mean())

    def calibration(self, learner: str) -> Floats:
        """Calibration bins on each data set that all finished, as shares of its test rows.

        The shape is (data sets, 3, bins). Shares keep a large data set from outweighing the rest.
        """
        sums = np.array(
            [
                np.sum([fold.calibration for fold in self.result.folds(dataset, learner)], axis=0)
                for dataset in self.finished[1]
            ]
        )
        return sums / sums[:, 0].sum(axis=1)[:, None, None]

    def calibration_error(self, learner: str) -> float:
        """The expected calibration error, averaged over the data sets that all finished."""
        bins = self.calibration(learner)
        return float(np.abs(bins[:, 1] - bins[:, 2]).sum(axis=1).mean())
