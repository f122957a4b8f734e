"""Lines of text in order of score, however many there are. SQLite does the sorting on disk."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from weka_hnb.errors import InputError

_CACHE_KIB = 48 * 1024


class SortedLines:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(
            f"""
            PRAGMA page_size = 65536;
            PRAGMA cache_size = -{_CACHE_KIB};
            PRAGMA journal_mode = OFF;
            CREATE TABLE lines (score REAL, line BLOB);
            """
        )

    def add(self, scores: Iterable[float], lines: Iterable[bytes]) -> None:
        self._database.executemany(
            "INSERT INTO lines VALUES (?, ?)", zip(scores, lines, strict=True)
        )

    def best_first(self) -> Iterator[bytes]:
        """Ties keep the order in which they were added."""
        rows = self._database.execute("SELECT line FROM lines ORDER BY score DESC, rowid")
        return (line for (line,) in rows)


@contextmanager
def sorted_lines() -> Iterator[SortedLines]:
    # With no name, the database stays in memory until it outgrows its cache, and leaves no file.
    try:
        with closing(sqlite3.connect("")) as database:
            yield SortedLines(database)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"the rows could not be sorted on disk ({error}); set TMPDIR to a folder with room "
            "for three times the file as CSV, or use --top"
        ) from error
