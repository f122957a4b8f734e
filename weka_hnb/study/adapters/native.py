"""Learners that make tables, ours and the user's own, in a study."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.learners.augmented import TANLearner
from weka_hnb.learners.folds import FoldFitter, NarrowFolds, fold_fitter
from weka_hnb.learners.learner import BayesLearner, Learner
from weka_hnb.learners.training import fit_model
from weka_hnb.study.adapters.method import (
    Fold,
    Method,
    Setting,
    SharedTrials,
    Trial,
    numbered,
    sizes,
)
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.table.binning import USUAL_BINS, binning_rule
from weka_hnb.table.codes import Rows
from weka_hnb.table.table import Column, Table


def native_method(learner: Learner) -> Method:
    if learner.is_built_in:
        return Native(learner)
    ours = Native(learner)
    shipped = Shipped.of(learner, f"learner {learner.name!r}")
    return UsersNative(shipped, ours.depends_on_order, ours.sets_binning)


@dataclass(frozen=True)
class Native(Method):
    is_foreign = False

    learner: Learner

    @property
    def fingerprint(self) -> str:
        options = self.learner.identifying_options()
        if isinstance(self.learner, BayesLearner):
            bins = self.learner.bins or USUAL_BINS
            options["binning"], options["bins"] = binning_rule(self.learner.binning, bins)
        return repr((self.learner.name, sorted(options.items())))

    @property
    def depends_on_order(self) -> bool:
        # Only through rounding, but the Weka plugin is to give the very same figures.
        return not self.learner.needs_only_counts

    @property
    def sets_binning(self) -> bool:
        return isinstance(self.learner, BayesLearner) and self.learner.sets_binning

    def guess_seconds(self, cells: int) -> float:
        if not isinstance(self.learner, BayesLearner):
            return 2e-2 + cells * 1e-5
        return 2e-4 + cells * (2e-7 if self.depends_on_order else 1e-8)

    def warm_up(self) -> None:
        _load_kernels(self.learner, for_plain_folds=False)

    def warm_up_to_share(self) -> None:
        _load_kernels(self.learner, for_plain_folds=True)

    def trial(self, train: Table, test: Table, setting: Setting) -> Trial:
        learner = self.learner
        if isinstance(learner, BayesLearner):
            train, test = numbered(train), numbered(test)
            if not learner.sets_binning:
                learner = replace(learner, bins=setting.bins)
        return _OwnEncoding(learner, train, test)

    def sharing_work(self, table: Table, folds: Sequence[Fold]) -> SharedTrials | None:
        if not (sizes(table).all() and isinstance(self.learner, BayesLearner)):
            return None
        if table.weights is not None or any(column.gaps.any() for column in table.attributes):
            self.warm_up()
        return _shared_trials(self.learner, table, folds)


@dataclass(frozen=True)
class UsersNative(Method):
    """A learner written on ``weka_hnb.extend``. It is opened only in the process that runs it."""

    shipped: Shipped
    reads_rows: bool
    has_binning: bool

    @property
    def fingerprint(self) -> str:
        return self.shipped.fingerprint

    @property
    def depends_on_order(self) -> bool:
        return self.reads_rows

    @property
    def sets_binning(self) -> bool:
        return self.has_binning

    @property
    def origin(self) -> str | None:
        return self.shipped.origin

    @property
    def is_users(self) -> bool:
        return self.shipped.is_users

    def portable(self) -> Method:
        return replace(self, shipped=self.shipped.portable())

    def guess_seconds(self, cells: int) -> float:
        return 2e-3 + cells * 2e-7

    def warm_up(self) -> None:
        Native(self.shipped.open()).warm_up()

    def trial(self, train: Table, test: Table, setting: Setting) -> Trial:
        return Native(self.shipped.open()).trial(train, test, setting)

    def sharing_work(self, table: Table, folds: Sequence[Fold]) -> SharedTrials | None:
        return Native(self.shipped.open()).sharing_work(table, folds)


def _shared_trials(learner: BayesLearner, table: Table, folds: Sequence[Fold]) -> SharedTrials:
    labels, target = sizes(table), table.target
    learner.check_size(labels, len(target.labels), [column.name for column in table.attributes])
    codes = np.array([column.values for column in table.attributes], np.int16).T
    rows = Rows.of(codes, target.values, labels, len(target.labels), table.weights)
    fitter = fold_fitter(learner, rows)
    for first in range(0, len(folds), fitter.batch):
        batch = folds[first : first + fitter.batch]
        yield batch, _SharedCounts(fitter, batch)


@dataclass
class _SharedCounts:
    fitter: FoldFitter | NarrowFolds
    folds: Sequence[Fold]

    def fit(self) -> None:
        self.fitter.fit([fold.test for fold in self.folds], [fold.train for fold in self.folds])

    def predict(self) -> Floats:
        return self.fitter.predict()


@dataclass
class _OwnEncoding:
    """Fits as ``train`` does, so that numbers are binned on the training rows."""

    learner: Learner
    train: Table
    test: Table

    def fit(self) -> None:
        self._model = fit_model(self.train, self.learner)

    def predict(self) -> Floats:
        codes = self._model.schema.encode(self.test)
        return probabilities(self._model.fitted.log_scores(codes))


@cache
def _load_kernels(learner: Learner, for_plain_folds: bool) -> None:
    """By a fit on a few rows. Folds with no gaps or weights may have kernels of their own."""
    import numba  # noqa: F401  Once it is loaded, small jobs are compiled too, not interpreted.

    if not learner.is_built_in:
        learner = TANLearner()  # the user's code runs only under the time limit
    rows = np.arange(240, dtype=np.int32)
    a, b, c = rows % 2, rows % 3, rows // 120
    cells = {"a": a, "b": b, "c": c, "class": (a + c + (rows % 7 == 0)) % 2}
    columns = (Column(name, "nominal", v, tuple("xyz")[: v.max() + 1]) for name, v in cells.items())
    table, trials = Table("a sample", tuple(columns)), []
    with suppress(InputError):  # such as a max_table_mb that not even this sample fits in
        if isinstance(learner, BayesLearner):
            table = table if for_plain_folds else replace(table, weights=np.full(len(rows), 2.0))
            folds = [Fold(1, 1, 1, np.arange(3), None)]
            trials += [trial for _, trial in _shared_trials(learner, table, folds)]
        else:
            learner = type(learner)()  # its options may name columns
        if not for_plain_folds:
            table = replace(table, columns=(Column("x", "numeric", rows / 7), *table.columns))
            trials.append(_OwnEncoding(learner, table, table))
        for trial in trials:
            trial.fit()
            trial.predict()
