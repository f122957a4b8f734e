"""The study folder's database: every finished fold, and the design of the latest study.

Each row ends in a checksum of the rest, and no row that fails it is ever used.
"""

import math
import sqlite3
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from weka_hnb.compat import studies as old
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import make_folder, replacing
from weka_hnb.core.notices import argument, warn
from weka_hnb.study.frame import frame_of
from weka_hnb.study.result import Design, FoldRow

VERSION = 3
DATABASE = "study.sqlite"
_LOCK = ".study.lock"
_APPLICATION_ID = b"wHNB"
_TABLES = ("study", "folds", "predictions")
_SCHEMA = {
    f"CREATE TABLE {table} (key, run, fold, content, checksum, PRIMARY KEY (key, run, fold))"
    for table in _TABLES
}
_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda scalar: scalar.item())  # of numpy
# SQLite's failures that say nothing against the file's contents.
_NOT_DAMAGE = ("BUSY", "CANTOPEN", "FULL", "INTERRUPT", "IOERR", "LOCKED", "PERM", "READONLY")


class Store:
    """What was added lasts once it is committed, whatever happens next."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def describe(self, design: Design) -> None:
        """Record the study that this folder now shows. Folds of earlier ones stay in store."""
        self.put("study", "", 0, 0, design)
        self.commit()

    def design(self) -> Design | None:
        records = self._get("study", "")
        return msgspec.convert(records[0], Design, strict=False) if records else None

    def finished(self, design: Design, key: str, with_predictions: bool) -> set[tuple[int, int]]:
        """The folds that need no computing: those stored with the study's metrics."""
        needed = {design.choices.metric, *design.own_metrics}
        rows = self._fold_rows(design, key)
        done = {(row["run"], row["fold"]) for row in rows if row.keys() >= needed}
        if with_predictions:
            done &= set(self._db.execute("SELECT run, fold FROM predictions WHERE key = ?", [key]))
        return done

    def holds(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM folds WHERE key = ?", [key]).fetchone() is not None

    def add(self, key: str, rows: Iterable[FoldRow]) -> None:
        for row in rows:
            if predictions := row.pop("predictions", None):
                self.put("predictions", key, row["run"], row["fold"], predictions)
            self.put("folds", key, row["run"], row["fold"], row)

    def put(self, table: str, key: str, run: int, fold: int, content: object) -> None:
        _insert(self._db, table, [key, run, fold, _ENCODER.encode(content)])

    def discard(self, prefix: str) -> None:
        self._db.execute("DELETE FROM folds WHERE key LIKE ?", [f"{prefix}%"])

    def commit(self) -> None:
        self._db.commit()

    def folds(self, design: Design) -> pl.DataFrame:
        rows = [
            row | {"dataset": dataset.name, "learner": learner.name}
            for dataset, learner in product(design.datasets, design.learners)
            for row in self._fold_rows(design, design.keys.get((dataset.name, learner.name), ""))
        ]
        return frame_of(design, rows)

    def predictions(self, key: str, runs: int) -> list[FoldRow]:
        """Each fold's ``rows`` and their ``probabilities``, as doubles."""
        return self._get("predictions", key, runs)

    def _fold_rows(self, design: Design, key: str) -> list[FoldRow]:
        """A fold in which the class prior stood in is one only for a study that allows that."""
        rows = self._get("folds", key, design.protocol.runs)
        return [row for row in rows if design.on_failure or not row.get("failed")]

    def _get(self, table: str, key: str, runs: float = math.inf) -> list[Any]:
        query = f"SELECT content FROM {table} WHERE key = ? AND run <= ? ORDER BY run, fold"
        found = self._db.execute(query, [key, runs])
        return [msgspec.msgpack.decode(content) for (content,) in found]


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """For writing, which one process may do at a time. Without a folder it lives in memory."""
    if folder is None:
        with _new_database(":memory:") as db:
            yield Store(db)
        return
    database = folder / DATABASE
    make_folder(folder)
    with _explained(database), _locked(folder):
        _make_current(database)
        with closing(sqlite3.connect(database, timeout=60)) as db:
            yield Store(db)


def read_study(folder: Path) -> tuple[Design, pl.DataFrame]:
    """The study in a folder, as far as it has come. It may still be running."""
    database = folder / DATABASE
    with _explained(database), _new_database(":memory:") as copy:
        damaged = _Scan(database, ["study", "folds"], copy).damaged
        if design := Store(copy).design():
            return replace(design, damaged=damaged), Store(copy).folds(design)
    if damaged:
        raise InputError(f"{database}: is damaged; restore it, or run the study again")
    raise InputError(f"{folder}: holds no study; give the folder that {argument('out')} named")


class _Scan:
    """Checks the tables of a database of any version, and adds their sound rows to ``copy``.

    Only SQLite may open the file meanwhile: closing it by other means would drop SQLite's lock.
    """

    def __init__(
        self, database: Path, tables: Iterable[str], copy: sqlite3.Connection | None = None
    ) -> None:
        self.version: int | None = None  # None for what is no study, or cannot be read
        self.damaged = False
        if not database.exists() or not database.stat().st_size:
            return
        with closing(sqlite3.connect(database, timeout=60)) as db:
            # One text that is no longer UTF-8 must not end the scan.
            db.text_factory = lambda text: text.decode(errors="replace")
            db.execute("BEGIN")  # one view of a study that is still running
            with self._noting_damage():
                self._identify(db)
            if (self.version or 0) > VERSION:
                raise InputError(
                    f"{database}: has format version {self.version}, newer than the {VERSION} "
                    "that this weka_hnb reads; upgrade weka_hnb"
                )
            for table in tables:
                with self._noting_damage():
                    self._copy_sound_rows(db, table, copy)

    def _identify(self, db: sqlite3.Connection) -> None:
        schema = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")}
        header = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        ours = int.from_bytes(_APPLICATION_ID)
        if schema & _SCHEMA:  # that tells the version, whatever a damaged header says
            self.version = VERSION
        elif header[0] == ours:
            self.version = header[1]
        is_whole = self.version != VERSION or schema >= _SCHEMA
        is_intact = db.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
        self.damaged = not (header == (ours, self.version) and is_whole and is_intact)

    def _copy_sound_rows(
        self, db: sqlite3.Connection, table: str, copy: sqlite3.Connection | None
    ) -> None:
        for values in map(list, db.execute(f"SELECT * FROM {table}")):
            # Version 1 had no checksums.
            if self.version != 1 and values.pop() != _checksum(values):
                self.damaged = True
            elif copy and self.version == VERSION:
                _insert(copy, table, values)
            elif copy:
                key, run, fold, content = old.upgraded(self.version, table, values)
                if table == "study":
                    content = msgspec.convert(content, Design)
                Store(copy).put(table, key, run, fold, content)

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, TypeError, KeyError, MemoryError) as error:
            if getattr(error, "sqlite_errorname", "")[len("SQLITE_") :].startswith(_NOT_DAMAGE):
                raise
            self.damaged = True


def _make_current(database: Path) -> None:
    """Unless it is sound and of today's version, put one that is in its place."""
    header = b""
    if database.exists():
        with database.open("rb") as file:
            header = file.read(100)
    scan = _Scan(database, _TABLES)
    if header and scan.version is None and _APPLICATION_ID not in header:
        raise InputError(
            f"{database}: is damaged, or no study of weka_hnb; restore it, or name another folder"
        )
    is_read_only = header[18:19] > b"\2"  # SQLite's integrity check passes over this byte
    if scan.version == VERSION and not (scan.damaged or is_read_only):
        return
    with replacing(database) as scratch:
        with _new_database(scratch) as copy:
            damaged = _Scan(database, _TABLES, copy).damaged
            copy.commit()
        if damaged or is_read_only:
            aside = database.replace(database.with_stem(f"damaged-{uuid.uuid4().hex[:8]}"))
            warn(
                f"{database} is damaged; the folds that it lost are computed again, and it is "
                f"kept as {aside.name}"
            )


@contextmanager
def _new_database(path: Path | str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)};"
            f"PRAGMA user_version = {VERSION}; {';'.join(sorted(_SCHEMA))}"
        )
        yield db


def _insert(db: sqlite3.Connection, table: str, values: list[Any]) -> None:
    db.execute(f"REPLACE INTO {table} VALUES (?, ?, ?, ?, ?)", [*values, _checksum(values)])


def _checksum(values: Iterable[Any]) -> int:
    """CRC-32, which finds every run of up to 32 wrong bits."""
    checksum = 0
    for value in values:
        checksum = zlib.crc32(value if type(value) is bytes else ascii(value).encode(), checksum)
    return checksum


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """By SQLite's own lock, which works wherever the store does, and ends with its process."""
    with closing(sqlite3.connect(folder / _LOCK, timeout=0)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise InputError(
                f"{folder}: another study is running here; wait, or change {argument('out')}"
            ) from None
        yield


@contextmanager
def _explained(database: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{database}: {error}; check the free space and permissions, "
            "and the same command will resume"
        ) from None
