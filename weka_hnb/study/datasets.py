"""From what the user named to data sets that are checked and ready to split."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.core.arrays import GAP, Ints
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.notices import argument, note, warn
from weka_hnb.evaluation.splitters import (
    ByGroup,
    FixedSplits,
    Split,
    Splitter,
    WekaFolds,
    are_resampled,
    chosen_splitter,
)
from weka_hnb.io.formats import ReadOptions, is_arff
from weka_hnb.io.read import SUFFIXES, read_table
from weka_hnb.io.screen import Screened, screen
from weka_hnb.papers import catalogue
from weka_hnb.papers.catalogue import BUILTIN
from weka_hnb.papers.protocol import Protocol
from weka_hnb.render.result import files_among
from weka_hnb.study.adapters.method import numbers, sizes
from weka_hnb.study.openml_tasks import OpenMLTask
from weka_hnb.study.result import DatasetSummary
from weka_hnb.table.frames import is_frame
from weka_hnb.table.matching import listed, match
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Column, Table
from weka_hnb.weka import filters


@dataclass(frozen=True, eq=False)
class Dataset:
    summary: DatasetSummary
    table: Table  # the predictors, not yet filled or binned, and the class, which has no gaps
    splitter: Splitter
    row_numbers: Ints  # each row's place in its file, from 1
    files: tuple[Path, ...]  # those that were read
    content_hash: str  # of the values
    header_hash: str  # of the names, types and labels

    @property
    def classes(self) -> Ints:
        return self.table.target.values


def load_datasets(
    named: Iterable[tuple[str | None, Any]],
    reading: ReadOptions,
    protocol: Protocol,
    data_dir: Path | None = None,
    given: Any = None,
) -> list[Dataset]:
    """Each entry is a path, a catalogue name or a frame, with the name to show if one was given.

    ``given`` is the user's own folds or test data, where the protocol's split needs them.
    """
    if data_dir is not None and not data_dir.is_dir():
        raise InputError(f"{data_dir}: no such folder; check {argument('data_dir')}")
    found: dict[str, tuple[str, Any]] = {}
    for given_name, entry in named:
        for stem, source in _sources(entry, data_dir, f"frame-{len(found) + 1}"):
            name = given_name or stem
            # Folded, because the names become file names.
            earlier = found.setdefault(name.casefold(), (name, source))[1]
            if earlier is not source and not (isinstance(source, Path) and source == earlier):
                raise InputError(f"two data sets would both be called {name!r}; rename one")
    if protocol.split == "held-out" and len(found) > 1:
        raise InputError(
            f"{argument('test_data')} goes with one data set, not {len(found)}; name only one"
        )
    return [_dataset(name, source, reading, protocol, given) for name, source in found.values()]


def _sources(entry: Any, data_dir: Path | None, frame_name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(entry, OpenMLTask):
        yield entry.name, entry
    elif isinstance(entry, Table):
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
        yield str(entry), catalogue.sources()[str(entry)].locate(data_dir)
    elif Path(entry).is_dir():
        yield from ((_stem(path), path) for path in _files_in(Path(entry)))
    elif Path(entry).stem != entry:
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
    if len(chosen) < len(files):
        note(f"{folder}: reading its ARFF files only")
    return chosen


def _stem(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def _dataset(
    name: str, source: Any, reading: ReadOptions, protocol: Protocol, given: Any
) -> Dataset:
    is_builtin = callable(source)
    is_held_out = protocol.split == "held-out"
    if isinstance(source, OpenMLTask):
        given, reading = source.runs, replace(reading, class_name=source.class_name)
        source = source.frame
    whole = read_table(source() if is_builtin else source, reading, name)
    rows = _with_class(whole, name)
    splitter = _splitter(whole, rows, reading, protocol, given)
    if len(rows) < len(whole):
        whole = whole.take(rows)
    screened = screen(whole, reading, declared=is_arff(source))
    table = replace(screened, left_out={}).predictors()
    if removed := [each.name for each in table.attributes if each.name in screened.left_out]:
        table = filters.remove(table, set(removed))
    if screened.copies is not None and protocol.split == "weka":
        copies = Column("copies", "numeric", screened.copies.astype(np.float64))
        table = replace(table, aside={ByGroup.role: copies})
        splitter = ByGroup(protocol.folds, copies.name)
    if is_held_out:
        test = screened.predictors(_test_table(given, screened, reading))
        test_rows = _with_class(test, test.source)
        sides = np.split(np.arange(len(rows) + len(test_rows)), [len(rows)])
        splitter = FixedSplits(runs=((Split(*sides),),))
        table, rows = _joined(table, test.take(test_rows)), np.r_[rows, test_rows]

    sha256 = catalogue.file_hash(source) if isinstance(source, Path) else _content_hash(whole)
    changes = (reading.aside, reading.nominal, reading.weight, reading.missing, reading.drop)
    is_as_published = whole.target is whole.columns[-1] and not (any(changes) or is_held_out)
    known_as = name if is_builtin else catalogue.name_by_hash(sha256)
    header = [(c.name, c.kind, tuple(c.labels), c.ordered) for c in table.columns]
    hashes = _content_hash(table), hashlib.sha256(repr(header).encode()).hexdigest()
    summary = DatasetSummary(
        name=name,
        sha256=sha256,
        class_name=table.target.name,
        class_labels=tuple(table.target.labels),
        rows=len(table),
        attributes=len(whole.attributes),
        missing_share=float(np.mean([column.gaps for column in whole.attributes])),
        majority_share=float(np.bincount(table.target.values).max() / len(table)),
        removed=tuple(removed),
        catalogue_name=known_as if is_as_published else None,
        content_hash=hashlib.sha256(repr(hashes).encode()).hexdigest(),
    )
    summary = _with_folds(summary, table, splitter, protocol)
    return Dataset(summary, table, splitter, rows + 1, files_among(source, given), *hashes)


def _splitter(
    table: Table, rows: Ints, reading: ReadOptions, protocol: Protocol, given: Any
) -> Splitter:
    """For these rows of the table."""
    group = reading.aside.get("group")
    time = reading.aside.get("time")
    if protocol.split == "given":
        return FixedSplits.in_column(table.take(rows).aside["split_by"], table.source)
    if protocol.split == "listed":
        return FixedSplits.of(given, table, protocol.seed, group).among(rows)
    if protocol.split == "task":
        return FixedSplits(runs=given, first_seed=protocol.seed).among(rows)
    return chosen_splitter(WekaFolds, protocol.folds, group, time)


def _with_class(table: Table, name: str) -> Ints:
    rows = np.flatnonzero(~table.target.gaps)
    if classless := len(table) - len(rows):
        note(f"{name}: left out the rows that have no class ({classless})")
    return rows


def _with_folds(
    summary: DatasetSummary, table: Table, splitter: Splitter, protocol: Protocol
) -> DatasetSummary:
    if isinstance(splitter, WekaFolds):  # the protocol says all there is to say
        splitter.require_rows(table)
        return summary
    splits = splitter.splits(table, protocol.seed)
    digest = hashlib.sha256()
    for side in (side for split in splits for side in split):
        digest.update(np.r_[len(side), side].astype("<i8").tobytes())
    if protocol.split == "held-out":  # the summary's own hash is of the training file
        digest.update(_content_hash(table).encode())
    if protocol.split == "time" and (untimed := table.aside["time"].gaps.sum()):
        warn(f"{summary.name}: left out the rows with no {splitter.column!r} ({untimed})")
    return replace(
        summary, folds=len(splits), folds_hash=digest.hexdigest(), resampled=are_resampled(splits)
    )


def _test_table(source: Any, train: Screened, reading: ReadOptions) -> Table:
    """The columns of ``train`` in a test file or frame, read as they were there."""
    schema = Schema.fit(train.table, train.left_out)
    from weka_hnb.io.new_rows import NewRows

    test = NewRows(source, schema, reading).table()
    if test.class_name is None:
        raise InputError(f"{test.source}: lacks the class, {schema.class_name!r}; a test needs it")
    return test


def _joined(train: Table, test: Table) -> Table:
    """One table, in which labels that only the test rows have come last."""

    def joined(first: Column) -> Column:
        second = test.column(first.name)
        if not first.has_labels:
            return replace(first, values=np.r_[first.values, second.values])
        places = np.array([*match(second.labels, first.labels), GAP], np.int32)
        new = np.intersect1d(np.flatnonzero(places[:-1] == GAP), second.values)
        places[new] = len(first.labels) + np.arange(len(new))
        labels = (*first.labels, *(second.labels[place] for place in new))
        if new_labels := labels[len(first.labels) :]:
            warn(f"{test.source}: {first.name!r} has new labels: {listed(new_labels)}")
        return replace(first, values=np.r_[first.values, places[second.values]], labels=labels)

    weights = None if train.weights is None else np.r_[train.weights, np.ones(len(test))]
    return replace(train, columns=tuple(map(joined, train.columns)), weights=weights)


def _content_hash(table: Table) -> str:
    values = numbers(table)
    classes = table.target.values.astype(np.int64)
    weights = table.row_weights
    digest = hashlib.sha256(repr((values.shape, len(table.target.labels))).encode())
    for array in (values, sizes(table), classes, weights):
        digest.update(array.tobytes())
    return digest.hexdigest()
