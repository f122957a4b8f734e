"""A study together with the reader's choices: metric, tests, learners and their names."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.notices import argument
from weka_hnb.evaluation import significance
from weka_hnb.evaluation.metrics import METRICS, Metric
from weka_hnb.evaluation.significance import LEVEL, Verdict
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.result import StudyResult

_LONGEST_LABEL = 32
_KEPT_END = 13
_PACKAGE = re.compile(r"^(\w+\.)+(?=[A-Z])")
_TEST_TITLES = {"corrected": "corrected resampled t-test", "plain": "plain paired t-test"}
_ROPE = 0.01


@dataclass(frozen=True)
class ReportChoices:
    """None leaves a choice to the study."""

    metric: str | None = None
    test: str | None = None
    baseline: str | None = None
    focus: str | None = None
    rope: float | None = None
    learners: Sequence[str] | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    full: bool | None = None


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
    def __init__(self, result: StudyResult, choices: ReportChoices) -> None:
        self.result = result
        self.datasets = [dataset.name for dataset in result.datasets]
        self.summaries = {learner.name: learner for learner in result.learners}
        own = {
            name: Metric(name, name, lambda _: math.nan, lower_is_better)
            for name, lower_is_better in result.own_metrics.items()
        }
        self.metrics = {**METRICS, **own}
        if result.imported:
            given = next(fold.metrics for folds in result.cells.values() for fold in folds)
            self.metrics = {name: self.metrics[name] for name in given}
        self.metric = _one_of(list(self.metrics), choices.metric or result.metric, "metric")
        self.test = _one_of(list(_TEST_TITLES), choices.test or result.test, "test")
        self.test_title = f"{_TEST_TITLES[self.test]}, two-tailed, at {1 - LEVEL:.0%}"
        self.rope = next(rope for rope in (choices.rope, result.rope, _ROPE) if rope is not None)
        if not 0 <= self.rope < math.inf:
            raise InputError(
                f"{argument('rope')} must be a number from 0 up, such as 0.01 for one point of AUC"
            )
        self.full = result.full if choices.full is None else choices.full
        self._name_learners(choices)
        self._scores: dict[str, Scores] = {}
        if self.lacking.get(self.metric) == len(self._cells_with_folds) > 0:
            raise InputError(f"{self.describe_lacking()} Or choose another metric.")

    def _name_learners(self, choices: ReportChoices) -> None:
        # A learning curve appears in the tables by its largest size.
        largest = {
            summary.curve[0] if summary.curve else name: name
            for name, summary in sorted(self.summaries.items(), key=lambda s: s[1].curve or ("", 1))
        }
        shown = [name for name in self.summaries if name in largest.values()]
        self.labels = short_labels(list(self.summaries))
        for name, label in choices.rename.items():
            self.labels[_one_of(shown, name, "learner")] = str(label)
        by_label = {label: name for name, label in self.labels.items()}

        def named(given: str, known: Sequence[str], what: str) -> str:
            return _one_of(known, given if given in known else by_label.get(given, given), what)

        picked = [named(name, shown, "learner") for name in choices.learners or shown]
        self.learners = list(dict.fromkeys(picked))
        labels = [self.labels[name] for name in self.learners]
        if twice := [label for label in labels if labels.count(label) > 1 or not label.strip()]:
            raise InputError(
                f"{argument('rename')}: {twice[0]!r} tells no learner apart; choose another name"
            )

        def chosen(now: str | None, by_the_study: str | None, what: str) -> str | None:
            if now is None and by_the_study is not None:
                name = named(largest.get(by_the_study, by_the_study), shown, what)
                return name if name in self.learners else None
            return None if now is None else named(now, self.learners, what)

        baseline = chosen(choices.baseline, self.result.baseline, "baseline")
        self.baseline = baseline or self.learners[0]
        own = next((name for name in self.learners if self.summaries[name].own), None)
        self.named_focus = chosen(choices.focus, self.result.focus, "focus") or own or baseline

    def scores(self, metric: str | None = None) -> Scores:
        metric = metric or self.metric
        if metric not in self._scores:
            self._scores[metric] = Scores(
                self.result, self.learners, self.metrics[metric], self.test
            )
        return self._scores[metric]

    @cached_property
    def focus(self) -> str | None:
        """The learner that is set against all the rest, if any two can be compared."""
        shared = self.scores().shared
        if len(shared.learners) < 2 or not shared.datasets:
            return None
        return self.named_focus if self.named_focus in shared.learners else shared.best_first[0]

    def pairs_tested(self, learner: str) -> list[tuple[str, str]]:
        """Its own, if it was named beforehand. One that was picked could have been any learner."""
        every = combinations(self.scores().shared.learners, 2)
        return [pair for pair in every if learner in pair or learner != self.named_focus]

    def against_the_rest(self, learner: str) -> dict[str, Verdict]:
        """Tests with Holm's correction over ``pairs_tested``; none where none could tell anything.

        They are t-tests if the learners share one data set, and otherwise Wilcoxon's.
        """
        scores, shared, pairs = self.scores(), self.scores().shared, self.pairs_tested(learner)
        if len(shared.datasets) == 1:
            facing = ((b, a) if b == learner else (a, b) for a, b in pairs)
            leads = {each: x for each in facing if (x := scores.lead(shared.datasets[0], *each))}
            tested = zip(leads, significance.t_tests_holm(list(leads.values())), strict=True)
            return {rival: verdict for (first, rival), verdict in tested if first == learner}
        if len(shared.datasets) < significance.datasets_needed(len(pairs)):
            return {}
        at = shared.learners.index(learner)
        verdicts = significance.wilcoxon_holm(
            shared.gains, at if learner == self.named_focus else None
        )
        return {name: verdicts[at, i] for i, name in enumerate(shared.learners) if i != at}

    @cached_property
    def curves(self) -> dict[str, dict[float, str]]:
        """For each learner on a learning curve, its names by rising size."""
        steps = sorted((s.curve, name) for name, s in self.summaries.items() if s.curve)
        return {
            learner: {size: name for (family, size), name in steps if family == curve[0]}
            for learner in self.learners
            if (curve := self.summaries[learner].curve)
        }

    @cached_property
    def cells(self) -> list[tuple[str, str]]:
        """Those that were to be run, of the learners in the report."""
        steps = (name for curve in self.curves.values() for name in curve.values())
        names = dict.fromkeys([*self.learners, *steps])
        cells = ((dataset, learner) for dataset in self.datasets for learner in names)
        return [cell for cell in cells if cell not in self.result.skipped]

    @cached_property
    def incomplete(self) -> list[tuple[str, str]]:
        return [cell for cell in self.cells if not self.result.is_complete(*cell)]

    @cached_property
    def failed_folds(self) -> dict[tuple[str, str], list[str]]:
        """By cell, the reason for each fold in which the class prior stands in."""
        notes = {cell: [fold.notes for fold in self.result.folds(*cell)] for cell in self.cells}
        reasons = {c: [x["failed"] for x in each if "failed" in x] for c, each in notes.items()}
        return {cell: each for cell, each in reasons.items() if each}

    @cached_property
    def _cells_with_folds(self) -> list[tuple[str, str]]:
        return [cell for cell in self.cells if self.result.folds(*cell)]

    @cached_property
    def lacking(self) -> dict[str, int]:
        """The metrics that some cells were stored without, and the number of those cells."""
        stored = [
            set(self.metrics).intersection(*{tuple(f.metrics) for f in self.result.folds(*cell)})
            for cell in self._cells_with_folds
        ]
        counts = {name: sum(name not in has for has in stored) for name in self.metrics}
        return {name: count for name, count in counts.items() if count}

    def describe_lacking(self) -> str:
        return (
            f"Folds stored by an earlier release or study lack {', '.join(self.lacking)}. Run the "
            "study again with one of those as its --metric to have them computed."
        )

    @cached_property
    def finished(self) -> tuple[list[str], list[str]]:
        """The learners that have a complete cell, and the data sets that all of them finished."""
        if self.result.imported:  # such results have no times and no calibration
            return [], []
        shared = self.scores("accuracy").shared  # defined on every fold
        return shared.learners, shared.datasets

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

    def bias_and_variance(self, dataset: str, learner: str) -> tuple[float, float] | None:
        """Kohavi and Wolpert's parts of the error, if each row was predicted in several runs.

        The variance is half the chance that two runs disagree on a row, and the bias is the rest.
        """
        folds, runs = self.result.folds(dataset, learner), self.result.protocol.runs
        is_known = all(fold.mistakes is not None for fold in folds)
        if runs < 2 or not (is_known and self.result.is_complete(dataset, learner)):
            return None
        mistakes = np.array([x for fold in folds for x in fold.mistakes or ()], np.int64)
        classes = len(self.result.datasets[self.datasets.index(dataset)].class_labels)
        alike, wrong = (
            np.unique(x, return_counts=True)[1] for x in (mistakes, mistakes // classes)
        )
        tested = sum(fold.n_test for fold in folds)
        disagreements = (runs**2 - (runs - wrong) ** 2).sum() - (alike**2).sum()
        variance = float(disagreements / (2 * (runs - 1) * tested))
        return len(mistakes) / tested - variance, variance

    @cached_property
    def error_parts(self) -> tuple[list[str], dict[str, Floats]]:
        """The data sets on which all learners have them, and each learner's by data set."""
        learners, datasets = self.finished
        parts = {d: [self.bias_and_variance(d, name) for name in learners] for d in datasets}
        known = {dataset: each for dataset, each in parts.items() if None not in each}
        table = np.array(list(known.values()), np.float64)
        return list(known), {name: table[:, at] for at, name in enumerate(learners) if known}
