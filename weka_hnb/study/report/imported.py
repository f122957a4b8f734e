"""Results that were made elsewhere, as a study: a row for each cell, or for each fold of one."""

from collections import defaultdict
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import note, warn
from weka_hnb.evaluation.metrics import METRICS
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.parts import Parts
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.result import DatasetSummary, FoldResult, LearnerSummary, StudyResult
from weka_hnb.table.cells import cells_of, labels_of
from weka_hnb.table.matching import is_marker, match_names
from weka_hnb.table.table import Spelling

_COUNTS = ("run", "fold", "n_train", "n_test")
_TIMES = ("fit_seconds", "predict_seconds")
_SUMMARIES = ("mean", "average")


class _Results:
    """The columns that we know, by our names."""

    def __init__(self, source: Any) -> None:
        file = Parts(source, ReadOptions())
        self.source = file.source
        self.names = match_names(["dataset", "learner", *_COUNTS, *_TIMES, *METRICS], file.names)
        if not {"dataset", "learner"} <= self.names.keys() or not self.names.keys() & METRICS:
            raise InputError(
                f"{self.source}: results need the columns dataset and learner, and one of "
                f"{', '.join(METRICS)}; rename or add them"
            )
        chunks = list(file.chunks("reading"))
        self._cells = pl.concat([chunk.cells for chunk in chunks], how="vertical_relaxed")
        self.places = [chunk.place(row) for chunk in chunks for row in range(len(chunk))]

    def texts(self, name: str) -> list[str]:
        column = labels_of(name, self._cells[self.names[name]])
        if column.gaps.any():
            raise InputError(f"{self.places[column.gaps.argmax()]}: no {name} is named; add it")
        return [column.labels[code] for code in column.values]

    def numbers(self, name: str) -> Floats:
        """NaN at a gap, and throughout for a column that is not there."""
        if name not in self.names:
            return np.full(len(self.places), np.nan)
        cells = cells_of({name: self._cells[self.names[name]]})[name]
        typed = cells.labels(name)
        # 1,250 is a count of over a thousand, but a score or a time of just over one.
        has_commas = name not in _COUNTS and any("," in label for label in typed.labels)
        values = cells.column(name, "numeric", Spelling("," if has_commas else ".")).values
        for row in np.flatnonzero(np.isnan(values) & ~typed.gaps):
            if not is_marker(text := typed.labels[typed.values[row]]):
                raise InputError(
                    f"{self.places[row]}: {name} is {text!r}; give a number or nothing"
                )
        if name in METRICS and METRICS[name].percent and (values > 1).any():
            note(f"{self.source}: {name} is read as percentages")
            return values / 100
        return values


def imported(source: Any) -> StudyResult:
    results = _Results(source)
    metrics = {name: results.numbers(name).tolist() for name in METRICS if name in results.names}
    counts = (
        np.nan_to_num([results.numbers(name) for name in _COUNTS], nan=0).astype(int).T.tolist()
    )
    times = np.transpose([results.numbers(name) for name in _TIMES]).tolist()
    by_cell: dict[tuple[str, str], dict[tuple[int, int], FoldResult]] = defaultdict(dict)
    for row, cell in enumerate(
        zip(results.texts("dataset"), results.texts("learner"), strict=True)
    ):
        run, fold, n_train, n_test = counts[row]
        if (run, fold) in by_cell[cell]:
            raise InputError(
                f"{results.places[row]}: {cell[1]} is on {cell[0]} a second time; keep one row, or "
                "number the rows in the columns run and fold"
            )
        figures = {name: values[row] for name, values in metrics.items()}
        fit, predict = times[row]
        by_cell[cell][run, fold] = FoldResult(
            run, fold, n_train, n_test, figures, fit, predict, 0, np.zeros((3, 0))
        )
    folds: dict[str, dict[tuple[int, int], FoldResult]] = defaultdict(dict)
    for (dataset, _), own in by_cell.items():
        folds[dataset] |= own
    for name in [name for name in folds if name.lower() in _SUMMARIES and len(folds) > 1]:
        warn(f"{results.source}: the rows of {name!r} are taken for a summary, and left out")
        del folds[name]
    learners = dict.fromkeys(learner for _, learner in by_cell)
    return StudyResult(
        Protocol(runs=1),
        tuple(_summary(name, list(own.values())) for name, own in folds.items()),
        tuple(LearnerSummary(name, name) for name in learners),
        {
            cell: tuple(own[at] for at in sorted(own))
            for cell, own in by_cell.items()
            if cell[0] in folds
        },
        skipped=tuple((d, name) for d in folds for name in learners if (d, name) not in by_cell),
        metric="auc" if "auc" in metrics else next(iter(metrics)),
        imported=PurePath(results.source).name,
    )


def _summary(name: str, folds: list[FoldResult]) -> DatasetSummary:
    """The corrected t-test needs the sizes of the folds."""
    has_sizes = all(fold.n_train > 0 and fold.n_test > 0 for fold in folds)
    return DatasetSummary(name, "", "", (), 0, 0, 0.0, 0.0, folds=len(folds), resampled=has_sizes)
