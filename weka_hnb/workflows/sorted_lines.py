"""Lines of text in order of score, however many there are. SQLite does the sorting on disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain

from weka_hnb.errors import InputError

_CACHE_KIB = 48 * 1024
# Many rows a statement is several times quicker. Older SQLite takes at most 999 parameters.
_ROWS_A_STATEMENT = 490
_ROWS_A_BATCH = 10_000


class SortedLines:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.text_factory = bytes
        database.executescript(
            f"""
            PRAGMA page_size = 65536;
            PRAGMA cache_size = -{_CACHE_KIB};
            PRAGMA journal_mode = OFF;
            CREATE TABLE lines (score REAL, line TEXT);
            """
        )

    def add(self, scores: Sequence[float], lines: Sequence[str]) -> None:
        values = list(chain.from_iterable(zip(scores, lines, strict=True)))
        for first in range(0, len(values), 2 * _ROWS_A_STATEMENT):
            some = values[first : first + 2 * _ROWS_A_STATEMENT]
            rows = ",".join(["(?,?)"] * (len(some) // 2))
            self._database.execute(f"INSERT INTO lines VALUES {rows}", some)

    def best_first(self, most: int) -> Iterator[list[tuple[bytes]]]:
        """Batches of lines, as UTF-8. Ties keep the order in which they were added."""
        # With a LIMIT, SQLite would keep a tree in order, which is far slower than one sort.
        rows = self._database.execute("SELECT line FROM lines ORDER BY score DESC, rowid")
        for first in range(0, most, _ROWS_A_BATCH):
            yield rows.fetchmany(min(_ROWS_A_BATCH, most - first))


@contextmanager
def sorted_lines() -> Iterator[SortedLines]:
    # With no name, the database stays in memory until it outgrows its cache, and leaves no file.
    try:
        with closing(sqlite3.connect("")) as database:
            yield SortedLines(database)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"the rows could not be sorted on disk ({error}); set TMPDIR to a folder with room "
            "for twice the ranking, or use --top"
        ) from error
