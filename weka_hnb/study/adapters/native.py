"""Our own learners in a study."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from weka_hnb.arrays import GAP, Floats, probabilities
from weka_hnb.bridge.matrix import Matrix
from weka_hnb.counts.rows import Rows
from weka_hnb.learners.cross_validation import FoldFitter
from weka_hnb.learners.learner import BayesLearner, CountLearner, Learner
from weka_hnb.model.model import fit_model
from weka_hnb.study.adapters.method import Fold, Method, Setting, Trial
from weka_hnb.table.table import Column, Table


@dataclass(frozen=True)
class Native(Method):
    is_foreign = False

    learner: Learner

    @property
    def depends_on_order(self) -> bool:
        # Only through rounding, but the Weka plugin is to give the very same figures.
        return not isinstance(self.learner, CountLearner)

    @property
    def fingerprint(self) -> str:
        return repr(self.learner)

    def guess_seconds(self, matrix: Matrix) -> float:
        return 2e-4 + matrix.values.size * (2e-7 if self.depends_on_order else 1e-8)

    def warm_up(self) -> None:
        _load_kernels(type(self.learner))

    def trial(self, train: Matrix, test: Matrix, setting: Setting) -> Trial:
        return _OwnBins(self.learner, train, test, setting)

    def sharing_work(
        self, matrix: Matrix, names: tuple[str, ...]
    ) -> Callable[[Fold], Trial] | None:
        if not (matrix.sizes.all() and isinstance(self.learner, BayesLearner)):
            return None
        self.learner.check_size(matrix.sizes, matrix.n_classes, names)
        codes = np.fmax(matrix.values, GAP).astype(np.int16, order="F")  # fmax passes over NaN
        rows = Rows.of(codes, matrix.classes, matrix.sizes, matrix.n_classes, matrix.weights)
        fitter = FoldFitter(self.learner, rows)
        return lambda fold: _SharedCounts(fitter, rows, fold)


@dataclass
class _SharedCounts:
    fitter: FoldFitter
    rows: Rows
    fold: Fold

    def fit(self) -> None:
        self._fitted = self.fitter.fit_without(self.fold.test, self.fold.train)

    def predict(self) -> Floats:
        return probabilities(self._fitted.log_scores_of(self.rows.take(self.fold.test)))


@dataclass
class _OwnBins:
    """Fits as ``train`` does, so that numbers are binned on the training rows."""

    learner: Learner
    train: Matrix
    test: Matrix
    setting: Setting

    def fit(self) -> None:
        learner = self.learner
        if isinstance(learner, BayesLearner) and learner.bins == BayesLearner.bins:
            learner = replace(learner, bins=self.setting.bins)
        self._model = fit_model(self._table(self.train), learner)

    def predict(self) -> Floats:
        codes = self._model.schema.encode(self._table(self.test))
        return probabilities(self._model.fitted.log_scores(codes))

    def _table(self, matrix: Matrix) -> Table:
        def nominal(name: str, values: np.ndarray, size: int) -> Column:
            labels = tuple(f"{code:06}" for code in range(size))  # text order is declared order
            return Column(name, "nominal", np.fmax(values, GAP).astype(np.int32), labels)

        columns = (
            nominal(name, values, size) if size else Column(name, "numeric", values)
            for name, values, size in zip(
                self.setting.names, matrix.values.T, matrix.sizes, strict=True
            )
        )
        target = nominal("\0class", matrix.classes, matrix.n_classes)
        return Table("the training fold", (*columns, target), weights=matrix.weights)


@cache
def _load_kernels(kind: type[Learner]) -> None:
    import numba  # noqa: F401  Once it is loaded, small jobs are compiled too, not interpreted.

    if not issubclass(kind, BayesLearner):
        return
    numbers = np.arange(24)
    codes = np.column_stack((numbers % 2, numbers % 3, numbers // 12))
    rows = Rows.of(codes, (numbers % 2 + (numbers > 19)) % 2, [2, 3, 2], 2)
    FoldFitter(kind(), rows).fit_without(numbers[:3]).log_scores(codes)
