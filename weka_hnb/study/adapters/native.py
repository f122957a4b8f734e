"""Learners that make tables, ours and the user's own, in a study."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.learners.folds import FoldFitter, NarrowFolds, fold_fitter
from weka_hnb.learners.learner import SELECTION, BayesLearner, Learner
from weka_hnb.learners.tan import TANLearner
from weka_hnb.learners.training import fit_model
from weka_hnb.papers.catalogue import BUILTIN
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.study.adapters.method import (
    Fold,
    Method,
    SharedTrials,
    Trial,
    numbered,
    sizes,
)
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.table.binning import USUAL_BINS, binning_rule
from weka_hnb.table.codes import Rows
from weka_hnb.table.labels import is_ticked_or_blank
from weka_hnb.table.table import Column, Table


@dataclass(frozen=True, eq=False)
class Native(Method):
    """A learner written on ``weka_hnb.extend`` is opened only in the process that runs it."""

    options: dict[str, Any] = field(default_factory=dict)  # by which its stored folds are found

    @classmethod
    def of(cls, learner: Learner, bins: int | None) -> "Native":
        """``bins`` is the study's number, for a learner that was given none."""
        options = learner.identifying_options()
        if isinstance(learner, BayesLearner):
            own_bins = learner.bins
            rule, bins = binning_rule(learner.binning, own_bins or bins)
            options |= {"binning": rule, "bins": own_bins or USUAL_BINS}  # the key has the study's
            if rule in ("equal-width", "quantile"):
                learner = replace(learner, binning=rule, bins=bins)
        learner = replace(learner)
        for name in SELECTION:  # the study selects, and a user's learner is known by its pickle
            del vars(learner)[name]
        shipped = Shipped.of(learner, f"learner {learner.name!r}")
        fingerprint = repr((learner.name, sorted(options.items())))
        return cls(
            shipped,
            fingerprint if learner.is_built_in else shipped.fingerprint,
            is_foreign=not learner.is_built_in,
            # Only through rounding, but the Weka plugin is to give the very same figures.
            depends_on_order=not learner.needs_only_counts,
            options=options,
        )

    @property
    def learner(self) -> Any:
        return self.code.open()

    def warm_up(self, for_plain_folds: bool = False) -> None:
        _load_kernels(self.learner, for_plain_folds)

    def trial(self, train: Table, test: Table, seed: int) -> Trial:
        learner = self.learner
        if isinstance(learner, BayesLearner):
            train, test = numbered(train), numbered(test)
        elif _has_directions(learner):  # as in the estimator, whatever order the file declares
            learner = replace(learner, positive=max(train.target.labels))
        return _OwnEncoding(learner, train, test)

    def sharing_work(self, table: Table, folds: Sequence[Fold]) -> SharedTrials | None:
        if not (sizes(table).all() and isinstance(self.learner, BayesLearner)):
            return None
        has_gaps = any(column.values.min() == GAP for column in table.attributes)
        if has_gaps and any(map(is_ticked_or_blank, table.attributes)):
            return None  # its own schema makes a value of the blank
        self.warm_up(for_plain_folds=table.weights is None and not has_gaps)
        return _shared_trials(self.learner, table, folds)


def _has_directions(learner: Learner) -> bool:
    """Whether it has ``monotone`` columns, and was not told which class they speak of."""
    options = learner.options()
    return isinstance(options.get("monotone"), Mapping) and options.get("positive", "") is None


def _notes(fitted: Fitted | None, table: Table) -> dict[str, Any]:
    subset = fitted.structure.subset if fitted else None
    return {} if subset is None else {"selected": [table.columns[at].name for at in subset]}


def _shared_trials(learner: BayesLearner, table: Table, folds: Sequence[Fold]) -> SharedTrials:
    labels, target = sizes(table), table.target
    learner.check_size(labels, len(target.labels), [column.name for column in table.attributes])
    codes = np.array([column.values for column in table.attributes], np.int16).T
    rows = Rows.of(codes, target.values, labels, len(target.labels), table.weights)
    fitter = fold_fitter(learner, rows)
    for first in range(0, len(folds), fitter.batch):
        batch = folds[first : first + fitter.batch]
        yield batch, _SharedCounts(fitter, batch, table)


@dataclass
class _SharedCounts:
    fitter: FoldFitter | NarrowFolds
    folds: Sequence[Fold]
    table: Table

    def fit(self) -> None:
        self.fitter.fit([fold.test for fold in self.folds], [fold.train for fold in self.folds])

    def predict(self) -> Floats:
        return self.fitter.predict()

    @property
    def notes(self) -> dict[str, Any]:
        return _notes(getattr(self.fitter, "fitted", None), self.table)


@dataclass
class _OwnEncoding:
    """Fits as ``train`` does, so that numbers are binned on the training rows."""

    learner: Learner
    train: Table
    test: Table

    def fit(self) -> None:
        self._model = fit_model(self.train, self.learner)

    def predict(self) -> Floats:
        return probabilities(self._model.log_scores(self.test))

    @property
    def notes(self) -> dict[str, Any]:
        return _notes(self._model.fitted, self.train)


@cache
def _load_kernels(learner: Learner, for_plain_folds: bool) -> None:
    """By a fit on a few rows. Folds with no gaps or weights may have kernels of their own."""
    import numba  # noqa: F401  Once it is loaded, small jobs are compiled too, not interpreted.

    if not learner.is_built_in:
        learner = TANLearner()  # the user's code runs only under the time limit
    table = BUILTIN["monks-1"]()
    with suppress(InputError):  # such as a max_table_mb that not even this sample fits in
        trials: list[Trial] = []
        if isinstance(learner, BayesLearner):
            table = table if for_plain_folds else replace(table, weights=np.full(len(table), 2.0))
            folds = [Fold(1, 1, 1, np.arange(3), None)]
            trials += [trial for _, trial in _shared_trials(learner, table, folds)]
        else:
            learner = type(learner)()  # its options may name columns
        if not for_plain_folds:
            measure = Column("x", "numeric", np.arange(len(table)) / 7)
            table = replace(table, columns=(measure, *table.columns))
            trials.append(_OwnEncoding(learner, table, table))
        for trial in trials:
            trial.fit()
            trial.predict()
