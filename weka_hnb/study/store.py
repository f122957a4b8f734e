"""The study folder's database: every finished fold, and a record of the latest study."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, fields, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.errors import InputError
from weka_hnb.study.protocol import Protocol
from weka_hnb.study.result import DatasetSummary, FoldResult, LearnerSummary, StudyResult

VERSION = 1
DATABASE = "study.sqlite"
_APPLICATION_ID = int.from_bytes(b"wHNB")
_FIGURES = [field.name for field in fields(FoldResult) if field.name != "calibration"]
_figures_of = attrgetter(*_FIGURES)
_TABLES = f"""
BEGIN;
CREATE TABLE study (record TEXT);
CREATE TABLE folds (cell, {", ".join(_FIGURES)}, calibration, PRIMARY KEY (cell, run, fold));
CREATE TABLE predictions (cell, run, fold, rows, probabilities, PRIMARY KEY (cell, run, fold));
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""

# The hash of all that decides a cell's figures, by the names of its data set and learner.
CellKeys = dict[tuple[str, str], str]


class Store:
    """What was added lasts once it is committed, whatever happens next."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def finished(self, cell: str, with_predictions: bool) -> set[tuple[int, int]]:
        table = "predictions" if with_predictions else "folds"
        return set(self._db.execute(f"SELECT run, fold FROM {table} WHERE cell = ?", (cell,)))

    def add_folds(self, cell: str, results: Iterable[FoldResult]) -> None:
        rows = [(cell, *_figures_of(result), _bytes(result.calibration)) for result in results]
        self._db.executemany(f"REPLACE INTO folds VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def add_predictions(
        self, cell: str, result: FoldResult, rows: Ints, probabilities: Floats
    ) -> None:
        row = (cell, result.run, result.fold, _bytes(rows), _bytes(probabilities))
        self._db.execute("REPLACE INTO predictions VALUES (?, ?, ?, ?, ?)", row)

    def predictions(self, cell: str, runs: int) -> Iterator[tuple[int, int, Ints, Floats]]:
        """Each fold's run, number, test rows and probabilities."""
        query = "SELECT * FROM predictions WHERE cell = ? AND run <= ? ORDER BY run, fold"
        for _, run, fold, stored_rows, stored in self._db.execute(query, (cell, runs)):
            rows = _floats(stored_rows).astype(np.int64)
            yield run, fold, rows, _floats(stored).reshape(len(rows), -1)

    def describe(self, study: StudyResult, keys: CellKeys) -> None:
        """Record the study that this folder now shows. Folds of earlier ones stay in store."""
        record = asdict(replace(study, cells={}, failures={}, versions=dict(study.versions)))
        record["cells"] = [[*names, key] for names, key in keys.items()]
        record["failures"] = [[*names, reason] for names, reason in study.failures.items()]
        self._db.execute("DELETE FROM study")
        self._db.execute("INSERT INTO study VALUES (?)", (json.dumps(record),))
        self.commit()

    def commit(self) -> None:
        self._db.commit()

    def outdated_by(self, keys: CellKeys, runs: int) -> set[str]:
        """The data sets on which the recorded study has figures that this one will not have."""
        if (record := self._record()) is None:
            return set()
        fewer_runs = runs < record["protocol"]["runs"]
        return {d for d, name, key in record["cells"] if fewer_runs or keys.get((d, name)) != key}

    def result(self) -> StudyResult | None:
        if (record := self._record()) is None:
            return None
        protocol = Protocol(**record["protocol"])
        record.update(
            protocol=protocol,
            datasets=tuple(DatasetSummary(**_with_tuples(item)) for item in record["datasets"]),
            learners=tuple(LearnerSummary(**item) for item in record["learners"]),
            cells={
                (d, name): tuple(self._folds(key, protocol.runs))
                for d, name, key in record["cells"]
            },
            skipped=tuple(map(tuple, record["skipped"])),
            failures={(d, name): reason for d, name, reason in record["failures"]},
        )
        return StudyResult(**record)

    def _record(self) -> dict[str, Any] | None:
        row = self._db.execute("SELECT record FROM study").fetchone()
        return None if row is None else json.loads(row[0])

    def _folds(self, cell: str, runs: int) -> Iterable[FoldResult]:
        query = "SELECT * FROM folds WHERE cell = ? AND run <= ? ORDER BY run, fold"
        for _, *stored, calibration in self._db.execute(query, (cell, runs)).fetchall():
            figures: list[Any] = [np.nan if figure is None else figure for figure in stored]
            yield FoldResult(*figures, calibration=_floats(calibration).reshape(3, -1))  # type: ignore[misc]


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """For writing, which one process may do at a time. Without a folder it lives in memory."""
    with ExitStack() as stack:
        if folder is not None:
            stack.enter_context(_claimed(folder))
        database = ":memory:" if folder is None else folder / DATABASE
        connection = stack.enter_context(_connected(database))
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            connection.executescript(_TABLES)
        _check_format(connection, database)
        yield Store(connection)


def read_result(folder: Path) -> StudyResult:
    """The study in a folder, as far as it has come. It may still be running."""
    result = None
    if (folder / DATABASE).is_file():
        with _connected(folder / DATABASE) as connection:
            _check_format(connection, folder / DATABASE)
            result = Store(connection).result()
    if result is None:
        raise InputError(f"{folder}: holds no study; give the folder that --out named")
    return result


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    import filelock

    if (folder / "results.csv").exists() and not (folder / DATABASE).exists():
        raise InputError(f"{folder}: its results.csv is no study's; name another folder with --out")
    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"{folder}: another study is running here; wait, or change --out"
        ) from None
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; name another folder with --out") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _connected(database: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            yield connection
    except sqlite3.OperationalError as error:
        raise InputError(
            f"{database}: {error}; check the free space and permissions, "
            "and the same command will resume"
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{database}: {error}; restore it, or name another folder") from None


def _check_format(connection: sqlite3.Connection, database: Path | str) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError(f"{database}: not a study of weka_hnb; name another folder")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise InputError(
            f"{database}: has format version {version}, newer than the {VERSION} that this "
            "weka_hnb reads; upgrade weka_hnb"
        )


def _with_tuples(item: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in item.items()}


def _bytes(array: Floats | Ints) -> bytes:
    return np.asarray(array, "<f8").tobytes()


def _floats(content: bytes) -> Floats:
    return np.frombuffer(content, "<f8")
