"""Sources whose columns have types of their own: frames, dicts, and Parquet files."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.header import column_name
from weka_hnb.io.rows import CellChunk, CellSource
from weka_hnb.table.frames import series_by_name, unpacked
from weka_hnb.table.series import as_polars
from weka_hnb.table.typer import Declared, declared_by

CHUNK_CELLS = 2_000_000
_LEAST_CHUNK_ROWS = 500  # since each column of a chunk has a fixed cost
_PANDAS_NO_NAME = "__index_level_"
_MOST_DECIMAL_DIGITS = 38

# Otherwise polars refuses a whole file for one time zone such as +05:30. We need only the instants.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


class _TypedSource(CellSource):
    """Read a slice of rows at a time."""

    _height: int
    _slice: Callable[[int, int], pl.DataFrame]  # from a first row, that many

    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        step = max(_LEAST_CHUNK_ROWS, CHUNK_CELLS // max(1, len(self.names)))
        for first in range(0, self._height, step):
            cells = self._slice(first, step)
            yield CellChunk(cells, first + 1 + np.arange(len(cells)), f"{self.source}, row")

    def _skip(self, name: str, held: str, is_last: bool) -> None:
        warn(f"{self.source}: column {name!r} holds {held}, and is skipped")
        if is_last:
            self.skipped_last = name


class Frame(_TypedSource):
    """A pandas or polars frame, a dict that is one row, or a list of such dicts."""

    def __init__(self, frame: Any, source: str) -> None:
        self.source = source
        given = series_by_name(frame, source)
        given = _named_index(frame, given) | given
        columns, self.declared = {}, {}
        for place, (heading, series) in enumerate(given.items(), 1):
            name = column_name(heading)
            try:
                cells = unpacked(heading, series)
                values = as_polars(heading, cells)
            except InputError:
                self._skip(name, "values that are neither text nor numbers", place == len(given))
                continue
            if not name and _is_filler(values, is_first=place == 1):
                continue
            name = name or f"column {place}"
            if name in columns:
                raise InputError(f"{source}: two columns are named {name!r}; rename one")
            columns[name] = values.alias(name)
            if declared := declared_by(series.dtype, cells):
                self.declared[name] = declared
        rows = pl.DataFrame(list(columns.values()))
        self.names, self._height, self._slice = list(columns), len(rows), rows.slice


def _named_index(frame: Any, columns: Mapping[str, Any]) -> dict[str, Any]:
    """The levels of a pandas index that have names of their own. They were a file's columns."""
    names = getattr(getattr(frame, "index", None), "names", ())
    return {
        str(name): frame.index.get_level_values(level).to_series()
        for level, name in enumerate(names)
        if name is not None and str(name) not in columns
    }


def _is_filler(values: pl.Series, is_first: bool) -> bool:
    """Whether a column with no name is row numbers or mostly empty. A file's is skipped too."""
    is_numbered = is_first and not values.cast(pl.Int64, strict=False).has_nulls()
    return is_numbered or 2 * values.null_count() >= len(values)


class ParquetFile(_TypedSource):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.source = str(path)
        with self._faults():
            self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
            types = dict(self._scan.collect_schema())
            index, categorical = _pandas_columns(path)
            self._height = self._scan.select(pl.len()).collect().item()
        # pandas stores its index last, where the class is looked for.
        names = sorted(types, key=lambda name: name not in index)
        self.names, self.declared = [], {}
        for name in names:
            dtype = types[name]
            if dtype.is_nested() or (getattr(dtype, "precision", 0) or 0) > _MOST_DECIMAL_DIGITS:
                self._skip(name, str(dtype), name == names[-1])
            elif not name.startswith(_PANDAS_NO_NAME):
                self.names.append(name)
                if name in categorical or isinstance(dtype, pl.Categorical | pl.Enum):
                    self.declared[name] = Declared()
        places = {name: place for place, name in enumerate(types)}
        self._scan = self._scan.select(pl.nth([places[name] for name in self.names]))

    def _slice(self, first: int, rows: int) -> pl.DataFrame:
        with self._faults():
            stored = self._scan.slice(first, rows).collect()
        # Truths are spelled as a text file of the same table has them.
        columns = (each.cast(pl.String) if each.dtype == pl.Boolean else each for each in stored)
        return pl.DataFrame([as_polars(each.name, each).alias(each.name) for each in columns])

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{self.source}: not a readable Parquet file ({cause}); write it again"
            ) from error


def _pandas_columns(path: Path) -> tuple[list[object], set[object]]:
    """The columns that were a frame's index, and those that were categorical."""
    try:
        noted = json.loads(pl.read_parquet_metadata(path.absolute())["pandas"])
        columns = [each for each in noted["columns"] if each["pandas_type"] == "categorical"]
        return list(noted["index_columns"]), {each["field_name"] for each in columns}
    except (KeyError, TypeError, ValueError):  # another program wrote the file
        return [], set()
