"""The study folder's database: every finished fold, and a record of the latest study.

Each row ends in a checksum of the rest, and no row that fails it is ever used.
"""

import json
import logging
import math
import sqlite3
import struct
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, replace
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import replacing
from weka_hnb.core.notices import argument
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.result import DatasetSummary, FoldResult, LearnerSummary, StudyResult

_log = logging.getLogger(__name__)

VERSION = 2
DATABASE = "study.sqlite"
_APPLICATION_ID = b"wHNB"
_KEY = "PRIMARY KEY (cell, run, fold)"
_TABLES = {
    "study": "version, record, checksum",
    "folds": f"cell, run, fold, names, figures, calibration, notes, checksum, {_KEY}",
    "predictions": f"cell, run, fold, rows, probabilities, checksum, {_KEY}",
}
_SCHEMA = {f"CREATE TABLE {name} ({columns})" for name, columns in _TABLES.items()}
_FIGURES: dict[str, Any] = {
    **dict.fromkeys(("n_train", "n_test", "attributes_kept"), int),
    **dict.fromkeys(("fit_seconds", "predict_seconds"), float),
}
_figures_of = attrgetter(*_FIGURES)
_VERSION_1_METRICS = ("accuracy", "auc", "auc_paper", "log_loss", "brier")
# SQLite's failures that say nothing against the file's contents.
_NOT_DAMAGE = ("BUSY", "CANTOPEN", "FULL", "INTERRUPT", "IOERR", "LOCKED", "PERM", "READONLY")

# The hash of all that decides a cell's figures, by the names of its data set and learner.
CellKeys = dict[tuple[str, str], str]
_Values = tuple[Any, ...]  # a row without its checksum


class Store:
    """What was added lasts once it is committed, whatever happens next."""

    def __init__(self, connection: sqlite3.Connection, contents: "_Contents") -> None:
        self._db, self._contents = connection, contents

    def finished(self, cell: str, with_predictions: bool) -> set[tuple[int, int]]:
        """The folds that need no computing: those stored with the described study's metrics."""
        study, folds = self._contents.study, self._contents.folds[cell]
        needed = {study.get("metric", "auc"), *study.get("own_metrics", ())}
        done = {at for at, f in folds.items() if f.metrics.keys() >= needed and _counts(f, study)}
        if with_predictions:
            query = "SELECT run, fold FROM predictions WHERE cell = ?"
            done &= set(self._db.execute(query, (cell,)))
        return done

    def add_folds(self, cell: str, results: Iterable[FoldResult]) -> None:
        for result in results:
            _insert(self._db, "folds", _fold_values(cell, result))
            self._contents.folds[cell][result.run, result.fold] = result

    def add_predictions(
        self, cell: str, result: FoldResult, rows: Ints, probabilities: Floats
    ) -> None:
        values = (cell, result.run, result.fold, _bytes(rows), _bytes(probabilities))
        _insert(self._db, "predictions", values)

    def predictions(self, cell: str, runs: int) -> Iterator[tuple[int, int, Ints, Floats]]:
        """Each fold's run, number, test rows and probabilities."""
        query = "SELECT * FROM predictions WHERE cell = ? AND run <= ? ORDER BY run, fold"
        for _, run, fold, stored_rows, stored, _ in self._db.execute(query, (cell, runs)):
            rows = _floats(stored_rows).astype(np.int64)
            yield run, fold, rows, _floats(stored).reshape(len(rows), -1)

    def describe(self, study: StudyResult, keys: CellKeys) -> None:
        """Record the study that this folder now shows. Folds of earlier ones stay in store."""
        record = asdict(replace(study, cells={}, failures={}, versions=dict(study.versions)))
        record["cells"] = [[*names, key] for names, key in keys.items()]
        record["failures"] = [[*names, reason] for names, reason in study.failures.items()]
        text = json.dumps(record)
        self._db.execute("DELETE FROM study")
        _insert(self._db, "study", (VERSION, text))
        self.commit()
        self._contents.study = json.loads(text)

    def commit(self) -> None:
        self._db.commit()

    def described_keys(self) -> list[str]:
        return [key for _, _, key in self._contents.study.get("cells", ())]

    def outdated_by(self, keys: CellKeys, runs: int) -> set[str]:
        """The data sets on which the recorded study has figures that this one will not have."""
        if not (record := self._contents.study):
            return set()
        fewer_runs = runs < record["protocol"]["runs"]
        return {d for d, name, key in record["cells"] if fewer_runs or keys.get((d, name)) != key}

    def result(self) -> StudyResult | None:
        return self._contents.result()


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """For writing, which one process may do at a time. Without a folder it lives in memory."""
    if folder is None:
        with closing(sqlite3.connect(":memory:")) as connection:
            _create_tables(connection)
            yield Store(connection, _Contents())
        return
    database = folder / DATABASE
    with _locked(folder), _explained(database):
        contents = _Contents.of(database, list(_TABLES))
        if contents.damaged or contents.version != VERSION:
            contents = _rebuild(database, contents.damaged)
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            yield Store(connection, contents)


def read_result(folder: Path) -> StudyResult:
    """The study in a folder, as far as it has come. It may still be running."""
    with _explained(folder / DATABASE):
        contents = _Contents.of(folder / DATABASE, ["study", "folds"])
    if (result := contents.result()) is not None:
        return result
    if contents.damaged:
        raise InputError(f"{folder / DATABASE}: is damaged; restore it, or run the study again")
    raise InputError(f"{folder}: holds no study; give the folder that {argument('out')} named")


class _Contents:
    """All that is sound in a database of any version, but for its predictions."""

    def __init__(self) -> None:
        self.version: int | None = None
        self.damaged = False
        self.study: dict[str, Any] = {}
        self.folds: dict[str, dict[tuple[int, int], FoldResult]] = defaultdict(dict)

    @classmethod
    def of(
        cls, database: Path, tables: list[str], copy: sqlite3.Connection | None = None
    ) -> "_Contents":
        """Read and check ``tables``, and add their sound rows to ``copy``."""
        contents = cls()
        if not database.exists() or not database.stat().st_size:
            return contents
        with closing(sqlite3.connect(database, timeout=60)) as db:
            db.execute("BEGIN")  # one view of a study that is still running
            with contents._noting_damage():
                contents._check_file(db, database)
            for table in tables:
                with contents._noting_damage():
                    for values in contents._sound_rows(db, table):
                        contents._take(table, values)
                        if copy is not None:
                            _insert(copy, table, values)
        if contents.version == 1:  # it has no checksums, so its record may be anything
            record, contents.study = contents.study, {}
            with contents._noting_damage():
                if result := contents._result_of(record):
                    for dataset, _ in result.cells:
                        result.folds_wanted(dataset)
                contents.study = record
        if contents.version is None or contents.version > VERSION:
            contents._refuse_if_foreign(database)
        return contents

    def result(self) -> StudyResult | None:
        return self._result_of(self.study)

    def _result_of(self, record: dict[str, Any]) -> StudyResult | None:
        if not record:
            return None
        runs = record["protocol"]["runs"]
        built = {
            "protocol": Protocol(**_with_tuples(record["protocol"])),
            "datasets": tuple(DatasetSummary(**_with_tuples(d)) for d in record["datasets"]),
            "learners": tuple(LearnerSummary(**_with_tuples(item)) for item in record["learners"]),
            "cells": {
                (d, name): tuple(
                    f
                    for at, f in sorted(self.folds[key].items())
                    if at[0] <= runs and _counts(f, record)
                )
                for d, name, key in record["cells"]
            },
            "skipped": tuple(map(tuple, record["skipped"])),
            "failures": {(d, name): reason for d, name, reason in record["failures"]},
            "damaged": self.damaged,
        }
        return StudyResult(**{**record, **built})

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, struct.error, ValueError, TypeError, KeyError, MemoryError) as error:
            if (
                getattr(error, "sqlite_errorname", "")
                .removeprefix("SQLITE_")
                .startswith(_NOT_DAMAGE)
            ):
                raise
            self.damaged = True

    def _check_file(self, db: sqlite3.Connection, database: Path) -> None:
        schema = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")}
        (version,) = db.execute("PRAGMA user_version").fetchone()
        (application,) = db.execute("PRAGMA application_id").fetchone()
        is_ours = application == int.from_bytes(_APPLICATION_ID)
        if not is_ours and not schema & _SCHEMA:
            return
        self.version = version if is_ours else VERSION
        with database.open("rb") as file:
            writable = file.read(19)[18] <= 2  # SQLite's integrity check passes over this byte
        self.damaged = not (
            is_ours
            and writable
            and (version == 1 or (version == VERSION and schema >= _SCHEMA))
            and db.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
        )

    def _refuse_if_foreign(self, database: Path) -> None:
        if self.study:  # its checksum vouches for the version, whatever the header says
            return
        if self.version is not None:
            raise InputError(
                f"{database}: has format version {self.version}, newer than the {VERSION} that "
                "this weka_hnb reads; upgrade weka_hnb"
            )
        with database.open("rb") as file:
            if file.read(72)[68:] != _APPLICATION_ID:
                raise InputError(
                    f"{database}: is damaged, or no study of weka_hnb; "
                    "restore it, or name another folder"
                )

    def _sound_rows(self, db: sqlite3.Connection, table: str) -> Iterator[_Values]:
        if self.version == 1:
            yield from _rows_of_version_1(db, table)
            return
        # One text that is no longer UTF-8 must not end the scan.
        db.text_factory = lambda text: text.decode(errors="replace")
        for *values, checksum in db.execute(f"SELECT * FROM {table}"):
            if checksum != _checksum(values):
                self.damaged = True
            elif table != "study" or values[0] == VERSION:
                yield tuple(values)

    def _take(self, table: str, values: _Values) -> None:
        if table == "study":
            self.study = json.loads(values[1])
        elif table == "folds":
            self.folds[values[0]][values[1:3]] = _fold_of(*values[1:])


def _counts(fold: FoldResult, record: dict[str, Any]) -> bool:
    """A fold in which the class prior stood in is one only for a study that allows that."""
    return "failed" not in fold.notes or record.get("on_failure") == "prior"


def _rows_of_version_1(db: sqlite3.Connection, table: str) -> Iterator[_Values]:
    """In today's form. That version had no checksums, and a column for each metric."""
    cursor = db.execute(f"SELECT * FROM {table}")
    for row in cursor:
        if table != "folds":
            yield (VERSION, *row) if table == "study" else row
            continue
        named = {column[0]: value for column, value in zip(cursor.description, row, strict=True)}
        metrics = {name: named.pop(name) for name in _VERSION_1_METRICS}
        named["metrics"] = {name: math.nan if x is None else x for name, x in metrics.items()}
        named["calibration"] = _floats(named["calibration"])
        yield _fold_values(named.pop("cell"), FoldResult(**named))


def _rebuild(database: Path, damaged: bool) -> _Contents:
    """Put a database of today's version, with all that is sound, in the place of what is there."""
    with replacing(database) as scratch:
        with closing(sqlite3.connect(scratch)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            _create_tables(copy)
            contents = _Contents.of(database, list(_TABLES), copy)
            copy.commit()
        if damaged:
            _log.warning(
                "%s is damaged; the folds that it lost are computed again, and it is kept as %s",
                database,
                _set_aside(database).name,
            )
    contents.damaged = False
    return contents


def _set_aside(database: Path) -> Path:
    with tempfile.NamedTemporaryFile(
        dir=database.parent, prefix="damaged-", suffix=database.suffix, delete=False
    ) as unused:
        pass
    return database.replace(unused.name)


def _create_tables(db: sqlite3.Connection) -> None:
    for statement in sorted(_SCHEMA):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}")
    db.execute(f"PRAGMA user_version = {VERSION}")


def _insert(db: sqlite3.Connection, table: str, values: _Values) -> None:
    db.execute(
        f"REPLACE INTO {table} VALUES ({'?, ' * len(values)}?)", (*values, _checksum(values))
    )


def _checksum(values: Iterable[Any]) -> int:
    """CRC-32, which finds every run of up to 32 wrong bits."""
    checksum = 0
    for value in values:
        checksum = zlib.crc32(value if type(value) is bytes else ascii(value).encode(), checksum)
    return checksum


def _fold_values(cell: str, result: FoldResult) -> _Values:
    figures = (*_figures_of(result), *result.metrics.values())
    return (
        cell,
        result.run,
        result.fold,
        _names_text(*result.metrics),
        struct.pack(f"<{len(figures)}d", *figures),
        _bytes(result.calibration),
        json.dumps({**result.notes, "mistakes": result.mistakes}, separators=(",", ":")),
    )


@cache
def _names_text(*metrics: str) -> str:
    return json.dumps([list(_FIGURES), metrics])


def _fold_of(
    run: int, fold: int, names: str, figures: bytes, calibration: bytes, notes: str
) -> FoldResult:
    fields, metrics = json.loads(names)
    numbers = iter(_floats(figures).tolist())
    return FoldResult(
        run=run,
        fold=fold,
        **{field: _FIGURES[field](next(numbers)) for field in fields},
        metrics=dict(zip(metrics, numbers, strict=True)),
        calibration=_floats(calibration).reshape(3, -1),
        mistakes=(noted := json.loads(notes)).pop("mistakes", None),
        notes=noted,
    )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    import filelock

    lock = folder / ".lock"
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                if lock.lstat().st_size:  # ours is empty, and locking would empty this one
                    raise InputError(
                        f"{lock}: is no study's; name another folder with {argument('out')}"
                    )
            stack.enter_context(filelock.FileLock(lock, blocking=False))
        except filelock.Timeout:
            raise InputError(
                f"{folder}: another study is running here; wait, or change {argument('out')}"
            ) from None
        except OSError as error:
            raise InputError(
                f"{folder}: {error.strerror}; name another folder with {argument('out')}"
            ) from None
        yield


@contextmanager
def _explained(database: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(
            f"{database}: {error}; check the free space and permissions, "
            "and the same command will resume"
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{database}: is damaged ({error}); the same command mends it") from None


def _with_tuples(item: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in item.items()}


def _bytes(array: Floats | Ints) -> bytes:
    return np.asarray(array, "<f8").tobytes()


def _floats(content: bytes) -> Floats:
    return np.frombuffer(content, "<f8")
