"""Feature selection before any learner, as a study ships it and stores its folds."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from weka_hnb.core.arrays import Ints
from weka_hnb.learners.curves import curve
from weka_hnb.learners.hnb import HNBLearner
from weka_hnb.learners.naive_bayes import NaiveBayesLearner
from weka_hnb.papers.presets import RANKERS, THRESHOLD
from weka_hnb.papers.protocol import Protocol
from weka_hnb.selection.matrix import Matrix
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.weka.libraries import Classes
from weka_hnb.weka.schemes import Scheme


@dataclass(frozen=True)
class Selection:
    """Its repr is part of the key of stored folds."""

    ranker: str  # all that decides the ranking of given rows
    threshold: float | None
    top: int | None
    method: Shipped = field(repr=False)
    schemes: tuple[Scheme, ...] = field(repr=False)
    is_foreign: bool = field(repr=False)
    follows_filters: bool = field(repr=False)
    for_naive_bayes: bool = field(repr=False)  # which then judges the number of columns, not HNB

    @classmethod
    def of(
        cls,
        method: Any,
        top: Any,
        threshold: Any,
        protocol: Protocol,
        is_paper: bool,
        for_naive_bayes: bool,
        classpath: Classes,
    ) -> "Selection":
        """A paper's preset selects as the paper did: after its filters, by Weka, above 0.1."""
        from weka_hnb.selection.choice import Choice  # brings in scipy
        from weka_hnb.selection.methods import OURS

        if is_paper and method in RANKERS:
            method = method if protocol.native else f"weka-{method}"
            threshold = THRESHOLD if top is None and threshold is None else threshold
        choice = Choice.of(method, top, threshold, classpath, "select_")
        name, schemes = choice.method.name, choice.method.schemes
        shipped = Shipped.of(choice.method, f"select={name}")
        is_ours = name in OURS and isinstance(choice.method.source, str)
        if schemes:
            ranker = name.removeprefix("weka-")
        else:
            ranker = f"our {name}" if is_ours else shipped.fingerprint
        if protocol.filters != "none" and not is_paper:
            ranker += " on raw columns"
        threshold = None if threshold is None else float(threshold)
        return cls(ranker, threshold, top, shipped, schemes, not is_ours, is_paper, for_naive_bayes)

    @property
    def fingerprint(self) -> str:
        return repr((self, self.schemes[0].added_code if self.schemes else ()))

    def kept(self, matrix: Matrix, method: Any) -> Ints:
        """``method`` is an opened copy of its own, by which the matrix remembers the ranking."""
        from weka_hnb.selection.choice import Choice

        judge = NaiveBayesLearner() if self.for_naive_bayes else HNBLearner()
        return Choice(method, self.top, self.threshold).kept(matrix, partial(curve, judge))

    def portable(self) -> "Selection":
        return replace(self, method=self.method.portable())
