"""From what the user named to data sets that are checked and ready to split."""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.arrays import Ints
from weka_hnb.bridge import filters
from weka_hnb.bridge.matrix import Matrix
from weka_hnb.data import catalogue
from weka_hnb.data.builtin import BUILTIN
from weka_hnb.data.doubts import check_class
from weka_hnb.data.names import find_class
from weka_hnb.data.read import SUFFIXES, read_table
from weka_hnb.errors import InputError, suggest
from weka_hnb.study.result import DatasetSummary
from weka_hnb.table.frames import is_frame, table_of_frame
from weka_hnb.table.predictors import left_out
from weka_hnb.table.table import Table

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """How to find and read the data."""

    data_dir: Path | None = None
    class_name: str | None = None
    encoding: str | None = None
    use_dates: bool = False


@dataclass(frozen=True, eq=False)
class Dataset:
    summary: DatasetSummary
    names: tuple[str, ...]  # of the predictors
    matrix: Matrix  # the predictors, not yet filled or binned
    row_numbers: Ints  # each row's place in the file, from 1

    @property
    def classes(self) -> Ints:
        return self.matrix.classes

    @cached_property
    def fingerprint(self) -> str:
        return _content_hash(self.matrix)


def load_datasets(
    named: Iterable[tuple[str | None, Any]], reading: Reading, folds: int
) -> list[Dataset]:
    """Each entry is a path, a catalogue name or a frame, with the name to show if one was given."""
    if reading.data_dir is not None and not reading.data_dir.is_dir():
        raise InputError(f"{reading.data_dir}: no such folder; check --data-dir")
    found: dict[str, tuple[str, Any]] = {}
    for given_name, entry in named:
        for stem, source in _sources(entry, reading, f"frame-{len(found) + 1}"):
            name = given_name or stem
            # Folded, because the names become file names.
            earlier = found.setdefault(name.casefold(), (name, source))[1]
            same_file = isinstance(source, Path) and isinstance(earlier, Path)
            if earlier is not source and not (same_file and source.samefile(earlier)):
                both = f"{earlier} and {source}" if same_file else "two data sets"
                raise InputError(f"{both} would both be called {name!r}; rename one")
    return [_dataset(name, source, reading, folds) for name, source in found.values()]


def _sources(entry: Any, reading: Reading, frame_name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(entry, Table):
        yield entry.source, entry
    elif is_frame(entry):
        yield frame_name, entry
    elif not isinstance(entry, str | os.PathLike):
        raise InputError(f"data must be paths, names or data frames, not {type(entry).__name__}")
    elif Path(entry).is_file():
        yield _stem(Path(entry)), Path(entry)
    elif entry in BUILTIN:
        yield str(entry), BUILTIN[str(entry)]
    elif entry in catalogue.sources():
        yield str(entry), catalogue.sources()[str(entry)].locate(reading.data_dir)
    elif Path(entry).is_dir():
        yield from ((_stem(path), path) for path in _files_in(Path(entry)))
    elif Path(entry).suffix or len(Path(entry).parts) > 1:
        raise InputError(f"{entry}: no such file or folder; check its name")
    else:
        hint = suggest(str(entry), [*catalogue.sources(), *BUILTIN], most=50)
        raise InputError(f"{entry}: neither a file nor a catalogue name; {hint}")


def _files_in(folder: Path) -> list[Path]:
    """A folder's ARFF files or, if it has none, its other tables."""
    files = [
        path
        for path in sorted(folder.iterdir())
        if path.name.lower().endswith(SUFFIXES) and not path.name.startswith((".", "~"))
    ]
    if not files:
        raise InputError(f"{folder}: holds no data; give files that end in {', '.join(SUFFIXES)}")
    chosen = [path for path in files if ".arff" in path.name.lower()] or files
    if passed_over := [path.name for path in files if path not in chosen]:
        _log.info("%s: reading the ARFF files only, not %s", folder, ", ".join(passed_over))
    return chosen


def _stem(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def _dataset(name: str, source: Any, reading: Reading, folds: int) -> Dataset:
    sha256 = catalogue_name = None
    if isinstance(source, Path):
        table = read_table(source, reading.class_name, reading.encoding)
        sha256 = catalogue.file_hash(source)
        catalogue_name = catalogue.name_by_hash(sha256)
    else:
        if is_frame(source):
            table = table_of_frame(source, name, reading.class_name)
        else:
            table, catalogue_name = (
                (source, None) if isinstance(source, Table) else (source(), name)
            )
            table = replace(table, class_name=find_class(name, reading.class_name, table.names))
        check_class(table)

    with_class = np.flatnonzero(~table.target.gaps)
    if classless := len(table) - len(with_class):
        _log.info("%s: left out the rows that have no class (%d)", name, classless)
        table = table.take(with_class)
    if len(table) < folds:
        raise InputError(
            f"{table.source}: {len(table)} rows are too few for {folds} folds; lower --folds"
        )
    removed = left_out(table, reading.use_dates)
    if len(removed) == len(table.attributes):
        raise InputError(f"{table.source}: no column besides the class can be a predictor; add one")
    for column, reason in removed.items():
        _log.info("%s: removed %r: %s", name, column, reason)

    whole, names = Matrix.of(table), [column.name for column in table.attributes]
    summary = DatasetSummary(
        name=name,
        sha256=sha256 or _content_hash(whole),
        class_name=table.target.name,
        class_labels=tuple(table.target.labels),
        rows=len(table),
        attributes=len(names),
        missing_share=float(np.isnan(whole.values).mean()),
        majority_share=float(np.bincount(whole.classes).max() / len(table)),
        removed=tuple(removed),
        catalogue_name=catalogue_name if table.target is table.columns[-1] else None,
    )
    matrix = (
        filters.remove(whole, [names.index(column) for column in removed]) if removed else whole
    )
    return Dataset(summary, tuple(n for n in names if n not in removed), matrix, with_class + 1)


def _content_hash(matrix: Matrix) -> str:
    digest = hashlib.sha256(repr((matrix.values.shape, matrix.n_classes)).encode())
    for array in (matrix.values, matrix.sizes, matrix.classes, matrix.weights):
        digest.update(array.tobytes())
    return digest.hexdigest()
