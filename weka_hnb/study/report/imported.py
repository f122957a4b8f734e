"""Results that were made elsewhere, as a study: a row for each score, or for each fold."""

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
from weka_hnb.study.frame import COUNTS, PAIRING, PLACE, TIMES, frame_of
from weka_hnb.study.result import Choices, DatasetSummary, Design, LearnerSummary
from weka_hnb.table.cells import cells_of, labels_of
from weka_hnb.table.matching import is_marker, match_names
from weka_hnb.table.table import Spelling

_SUMMARIES = ("mean", "average")


class _Results:
    """The columns that we know, by our names."""

    def __init__(self, source: Any) -> None:
        file = Parts(source, ReadOptions())
        self.source = file.source
        self.names = match_names(["dataset", "learner", *COUNTS, *TIMES, *METRICS], file.names)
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
        cells: Any = cells_of({name: self._cells[self.names[name]]})[name]
        typed = cells.labels(name)
        # 1,250 is a count of over a thousand, but a score or a time of just over one.
        has_commas = name not in COUNTS and any("," in label for label in typed.labels)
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


def imported(source: Any) -> tuple[Design, pl.DataFrame]:
    results = _Results(source)
    folds = pl.DataFrame(
        {name: results.texts(name) for name in PAIRING}
        | {name: np.nan_to_num(results.numbers(name)).astype(int) for name in COUNTS}
        | {name: results.numbers(name) for name in [*METRICS, *TIMES] if name in results.names}
    )
    for row in folds.select(pl.struct(PLACE).is_first_distinct().not_()).to_series().arg_true():
        raise InputError(
            f"{results.places[row]}: {folds[row, 'learner']} is on {folds[row, 'dataset']} a "
            "second time; keep one row, or number the rows in the columns run and fold"
        )
    is_summary = folds["dataset"].str.to_lowercase().is_in(_SUMMARIES)
    if is_summary.any() and not is_summary.all():
        name = folds["dataset"].filter(is_summary)[0]
        warn(f"{results.source}: the rows of {name!r} are taken for a summary, and left out")
        folds = folds.filter(~is_summary)
    datasets = folds.group_by("dataset", maintain_order=True).agg(
        count=pl.struct("run", "fold").n_unique(),
        has_sizes=pl.min_horizontal("n_train", "n_test").min() > 0,  # for the corrected t-test
    )
    design = Design(
        Protocol(runs=1),
        tuple(
            DatasetSummary(name, "", "", (), 0, 0, 0.0, 0.0, folds=count, resampled=has_sizes)
            for name, count, has_sizes in datasets.iter_rows()
        ),
        tuple(LearnerSummary(name, name) for name in dict.fromkeys(folds["learner"])),
        keys=dict.fromkeys(folds.select(PAIRING).iter_rows(), ""),
        choices=Choices(next(name for name in ["auc", *METRICS] if name in results.names)),
        imported=PurePath(results.source).name,
    )
    return design, pl.concat([frame_of(design, []), folds], how="diagonal")
