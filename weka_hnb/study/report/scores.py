"""A study's folds under the reader's choices: who is compared, on which metric, by which test."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError, one_of
from weka_hnb.core.notices import argument
from weka_hnb.evaluation import significance
from weka_hnb.evaluation.metrics import METRICS, Metric
from weka_hnb.evaluation.significance import LEVEL, Finding, PairedDifference, Verdict, WinTieLoss
from weka_hnb.papers.presets import PAPERS
from weka_hnb.render.document import printable
from weka_hnb.study.frame import PAIRING
from weka_hnb.study.result import TRAIN_SIZE, Design, Pairing

_LONGEST_LABEL = 32
_KEPT_END = 13
_PACKAGE = re.compile(r"^(\w+\.)+(?=[A-Z])")
_TEST_TITLES = {"corrected": "corrected resampled t-test", "plain": "plain paired t-test"}


def _short_labels(names: Collection[str]) -> dict[str, str]:
    """A heading for each learner: its name, shortened where it is as long as a command line."""
    labels = {name: printable(name) for name in names}
    for number, name in enumerate(names, 1):
        if len(name) > _LONGEST_LABEL:
            bare = _PACKAGE.sub("", labels[name])
            usable = len(bare) <= _LONGEST_LABEL and bare not in labels.values()
            # Both ends stay, since the learners of a sweep differ only in their last option.
            cut = f"{bare[:_KEPT_END]}...{bare[-_KEPT_END:]} ({number})"
            labels[name] = bare if usable else cut
    return labels


class Scores:
    """A learner has a score on a data set only if it finished every fold there."""

    def __init__(self, design: Design, folds: pl.DataFrame) -> None:
        self.design, self.folds, self.choices = design, folds, design.choices
        self.datasets = {dataset.name: dataset for dataset in design.datasets}
        self.summaries = {learner.name: learner for learner in design.learners}
        self.metrics = METRICS | {
            name: Metric(name, name, lambda _: math.nan, lower_is_better)
            for name, lower_is_better in design.own_metrics.items()
        }
        self.metric = self.metrics[one_of(self.metrics, self.choices.metric, "metric")]
        self.scale, self.decimals = (100, 2) if self.metric.percent else (1, 4)
        self.sign = -1 if self.metric.lower_is_better else 1
        self.pooled = design.paper is not None and self.metric.name in PAPERS[design.paper].pooled
        test = _TEST_TITLES[one_of(_TEST_TITLES, self.choices.test, "test")]
        self.test_title = f"{test}, two-tailed, at {1 - LEVEL:.0%}"
        if not 0 <= self.choices.rope < math.inf:
            raise InputError(
                f"{argument('rope')} must be a number from 0 up, such as 0.01 for one point of AUC"
            )
        self._name_learners()

    def on(self, metric: str) -> "Scores":
        return Scores(replace(self.design, choices=self.choices.but(metric=metric)), self.folds)

    # Who is compared

    def _name_learners(self) -> None:
        choices = self.choices
        self.labels = _short_labels(self.summaries)
        for name, label in choices.rename.items():
            self.labels[one_of(self.summaries, name, "learner")] = printable(str(label))
        baseline = self.named(choices.baseline, "baseline")
        focus = self.named(choices.focus, "focus")
        # A family counts once, by its last step, since the test folds must not choose a step.
        earlier = {name for steps in self.families.values() for name in [*steps.values()][:-1]}
        usual = [name for name in self.summaries if name not in earlier - {baseline, focus}]
        picked = [self.named(name, "learner") for name in choices.learners]
        self.learners: list[str] = list(dict.fromkeys(picked or usual))
        labels = [self.labels[name] for name in self.learners]
        if twice := [label for label in labels if labels.count(label) > 1 or not label.strip()]:
            raise InputError(
                f"{argument('rename')}: {twice[0]!r} tells no learner apart; choose another name"
            )
        self.baseline: str = baseline if baseline in self.learners else self.learners[0]
        own = [name for name in self.learners if self.summaries[name].own]
        self.named_focus = next((n for n in (focus, *own, baseline) if n in self.learners), None)

    def named(self, given: str | None, what: str) -> Any:
        """The learner that a name, a label or a family's name stands for."""
        known = {family: steps[max(steps)] for (family, _), steps in self.families.items()}
        known |= {label: name for name, label in self.labels.items()}
        known |= {name: name for name in self.summaries}
        return None if given is None else known[one_of(known, given, what)]

    @cached_property
    def families(self) -> dict[tuple[str, str], dict[float, str]]:
        """The learner at each step of each sweep and learning curve, by its name and option."""
        steps: dict[tuple[str, str], dict[float, str]] = defaultdict(dict)
        for name, learner in self.summaries.items():
            if step := learner.step:
                steps[step.family, step.option][step.value] = name
                if step.option == TRAIN_SIZE and step.family in self.summaries:
                    steps[step.family, step.option][1.0] = step.family  # it may be in a sweep too
        return {family: dict(sorted(names.items())) for family, names in steps.items()}

    def curves(self, option: str) -> dict[str, dict[float, str]]:
        """The families of several steps in that option that are in the report, by label."""
        return {
            self.labels.get(family, family): steps
            for (family, varied), steps in self.families.items()
            if varied == option and len(steps) > 1 and set(steps.values()) & set(self.learners)
        }

    @cached_property
    def options(self) -> list[str]:
        """Those that the families vary."""
        return list(dict.fromkeys(option for _, option in self.families))

    @cached_property
    def shown(self) -> list[str]:
        """The learners that are compared, and the other steps of their families."""
        families = (f for option in self.options for f in self.curves(option).values())
        return list(dict.fromkeys([*self.learners, *(n for f in families for n in f.values())]))

    # Each learner on each data set

    def each(self, figure: pl.Expr) -> dict[Pairing, Any]:
        """``figure`` over the folds of each learner on each data set, where it has any."""
        groups = self.folds.group_by(PAIRING, maintain_order=True).agg(figure=figure)
        return {(dataset, learner): value for dataset, learner, value in groups.iter_rows()}

    def wanted(self, dataset: str) -> int:
        protocol = self.design.protocol
        return protocol.runs * (self.datasets[dataset].folds or protocol.folds)

    @cached_property
    def complete(self) -> set[Pairing]:
        return {at for at, count in self.each(pl.len()).items() if count == self.wanted(at[0])}

    @cached_property
    def values(self) -> dict[Pairing, Floats]:
        """The metric on each fold, where all have it stored."""
        return {
            at: np.where(np.isfinite(values), values, np.nan)
            for at, values in self.each(pl.col(self.metric.name)).items()
            if at in self.complete and None not in values
        }

    @cached_property
    def means(self) -> dict[Pairing, float]:
        weights = self.each(pl.col("n_test")) if self.pooled else {}
        return {
            at: float(np.average(values[~np.isnan(values)], weights=weights.get(at)))
            for at, values in self.values.items()
            if not np.isnan(values).all()
        }

    def why_not(self, *at: str) -> str:
        """The reason that a learner has no score on a data set."""
        if at in self.complete:
            return "undefined" if at in self.values else "not stored"
        if at not in self.design.keys:
            return "not run"
        return "failed" if at in self.design.failures else "incomplete"

    def mean_over(self, datasets: Iterable[str], learner: str) -> float:
        return float(np.mean([self.means[dataset, learner] for dataset in datasets]))

    def deviation(self, dataset: str, learner: str) -> float | None:
        values = self.values[dataset, learner]
        return float(np.nanstd(values, ddof=1)) if (~np.isnan(values)).sum() > 1 else None

    def format(self, value: float) -> str:
        return f"{value * self.scale:z.{self.decimals}f}"

    @cached_property
    def lacking(self) -> list[str]:
        """The metrics that some folds were stored without."""
        return [name for name in self.metrics if self.folds[name].has_nulls()]

    # Two learners on one data set

    @cached_property
    def testable(self) -> list[str]:
        """The data sets whose split allows a t-test over its folds."""
        return [name for name, d in self.datasets.items() if d.resampled and self.wanted(name) > 1]

    @cached_property
    def overlap(self) -> dict[Pairing, float]:
        """Nadeau and Bengio's ratio of test rows to training rows."""
        return self.each(pl.sum("n_test") / pl.sum("n_train"))

    def difference(
        self, dataset: str, learner: str, against: str, test: str = ""
    ) -> PairedDifference | None:
        """How far ``learner`` is the better, or None where the folds allow no estimate."""
        ours, theirs = (dataset, learner), (dataset, against)
        has_both = ours in self.means and theirs in self.means
        if learner == against or not has_both or dataset not in self.testable:
            return None
        ratio = self.overlap[ours] if (test or self.choices.test) == "corrected" else 0.0
        gains = self.sign * self.values[ours], self.sign * self.values[theirs]
        return PairedDifference.of(*gains, ratio)

    def interval(self, dataset: str, learner: str) -> Floats:
        """The corrected 95% interval of a mean, as tables show it; NaN where there is none."""
        values, estimate = self.scale * self.values[dataset, learner], None
        if dataset in self.testable:
            estimate = PairedDifference.of(values, 0 * values, self.overlap[dataset, learner])
        return np.array(estimate.interval() if estimate else [np.nan, np.nan])

    def outcome(self, dataset: str, learner: str, against: str) -> Finding | None:
        """The t-test's finding for ``learner``, or None where there is nothing to test."""
        difference = self.difference(dataset, learner, against)
        return difference.t_test().outcome if difference else None

    def tally(self, learner: str, against: str, datasets: Iterable[str] = ()) -> WinTieLoss:
        return WinTieLoss.of(self.outcome(d, learner, against) for d in datasets or self.datasets)

    # Across data sets

    def shared_by(self, learners: Collection[str]) -> list[str]:
        """The data sets on which each of these learners has a score."""
        return [
            d for d in self.datasets if learners and all((d, n) in self.means for n in learners)
        ]

    @cached_property
    def scored(self) -> list[str]:
        """The learners that have any score."""
        return [n for n in self.learners if any((d, n) in self.means for d in self.datasets)]

    @cached_property
    def shared(self) -> list[str]:
        return self.shared_by(self.scored)

    @cached_property
    def gains(self) -> dict[str, Floats]:
        """Each scored learner's means on the shared data sets. A loss is negated."""
        return {
            n: self.sign * np.array([self.means[d, n] for d in self.shared]) for n in self.scored
        }

    @cached_property
    def friedman(self) -> significance.MeanRanks:
        return significance.friedman(np.column_stack(list(self.gains.values())))

    @cached_property
    def ranks(self) -> dict[str, float]:
        """The mean ranks, best first. The mean score decides between equal ones."""
        ranks = zip(self.scored, self.friedman.mean_ranks, strict=True)
        return dict(sorted(ranks, key=lambda each: (each[1], -self.gains[each[0]].mean())))

    @cached_property
    def focus(self) -> str | None:
        """The learner that is set against all the rest, if any two can be compared."""
        if len(self.scored) < 2 or not self.shared:
            return None
        return self.named_focus if self.named_focus in self.scored else next(iter(self.ranks))

    def pairs(self, learner: str | None = None) -> list[tuple[str, str]]:
        """Its own, if it was named beforehand. One that was picked could have been any learner."""
        every = list(combinations(self.scored, 2))
        own = [pair for pair in every if learner in pair]
        return own if learner and learner == self.named_focus else every

    def verdicts(self, learner: str | None = None) -> dict[tuple[str, str], Verdict]:
        """Tests of ``pairs``, both ways round and with Holm's correction, where any could tell.

        They are t-tests if the learners share one data set, and otherwise Wilcoxon's.
        """
        pairs = self.pairs(learner)
        if len(self.shared) == 1:
            differences = {pair: self.difference(self.shared[0], *pair) for pair in pairs}
            return significance.holm({pair: d.t_test() for pair, d in differences.items() if d})
        if len(self.shared) < significance.datasets_needed(len(pairs)):
            return {}
        gains = self.gains
        return significance.holm(
            {(a, b): significance.signed_rank_test(gains[a] - gains[b]) for a, b in pairs}
        )
