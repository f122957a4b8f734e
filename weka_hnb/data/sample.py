"""The rows of a training file that have a class: all in memory, or else a sample of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import MOST_VALUES
from weka_hnb.data.doubts import check_class, warn_of_doubts
from weka_hnb.data.extents import Extent
from weka_hnb.data.formats import is_arff
from weka_hnb.data.labels import without_unused_labels
from weka_hnb.data.read import read_table
from weka_hnb.data.training import TrainingFile
from weka_hnb.model.model import usable_rows
from weka_hnb.table.table import Column, Table

CELLS_IN_MEMORY = 15_000_000
_SEED = 1


@dataclass(frozen=True)
class Remainder:
    """The way to all the rows, when only a sample is in memory."""

    extents: Mapping[str, Extent]
    chunks: Callable[[str], Iterator[Table]]


@dataclass(frozen=True)
class Sample:
    table: Table
    rows: int  # in the file, with a class and a weight
    unusable_rows: int
    remainder: Remainder | None = None


def read_sample(
    path: Path, class_name: str | None, encoding: str | None, most_rows: int | None = None
) -> Sample:
    """Hold at most ``most_rows``, drawn at random. An ARFF file is always held whole."""
    if is_arff(path):
        whole = read_table(path, class_name, encoding)
        table = usable_rows(whole)
        check_class(table)
        warn_of_doubts(table)
        return Sample(table, len(table), len(whole) - len(table))
    file = TrainingFile(path, class_name, encoding)
    most_rows = most_rows or max(1, CELLS_IN_MEMORY // len(file.names))
    if file.rows > most_rows:
        return _draw(file, most_rows)
    table = file.gather(map(_classified, file.chunks("reading")))
    return Sample(table, len(table), file.rows - len(table))


def _draw(file: TrainingFile, rows: int) -> Sample:
    drawn = np.sort(np.random.default_rng(_SEED).choice(file.rows, rows, replace=False))
    extents = {name: Extent() for name in file.names}
    classes = extents[file.class_name]
    picked, start = [], 0
    for chunk in file.chunks("sampling"):
        first, end = np.searchsorted(drawn, [start, start + len(chunk)])
        keep = _with_new_classes(drawn[first:end] - start, chunk.target, classes)
        picked.append(_classified(_take(chunk, keep)))
        for column in _classified(chunk).columns:
            extents[column.name].add(column)
        start += len(chunk)
    remainder = Remainder(extents, lambda activity: map(_classified, file.chunks(activity)))
    return Sample(file.gather(picked), classes.known, file.rows - classes.known, remainder)


def _with_new_classes(rows: NDArray[np.intp], target: Column, seen: Extent) -> NDArray[np.intp]:
    """``rows``, and a row of each class that the sample would otherwise lack."""
    if len(seen.labels) >= MOST_VALUES:
        return rows
    new = [code for code, label in enumerate(target.labels) if label not in seen.labels]
    codes, firsts = np.unique(target.values, return_index=True)
    return np.union1d(rows, firsts[np.isin(codes, new) & ~np.isin(codes, target.values[rows])])


def _classified(chunk: Table) -> Table:
    gaps = chunk.target.gaps
    return _take(chunk, np.flatnonzero(~gaps)) if gaps.any() else chunk


def _take(chunk: Table, rows: NDArray[np.intp]) -> Table:
    return replace(chunk, columns=tuple(map(without_unused_labels, chunk.take(rows).columns)))
