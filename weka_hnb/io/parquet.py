"""The cells of a Parquet file: numbers as they are, and everything else as text."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.rows import CellChunk, CellFile
from weka_hnb.table.limits import check_columns

log = logging.getLogger(__name__)

CHUNK_CELLS = 2_000_000
_PANDAS_NO_NAME = "__index_level_"
_MOST_DECIMAL_DIGITS = 38

# Otherwise polars refuses a whole file for one time zone such as +05:30. We need only the instants.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


class ParquetFile(CellFile):
    """A Parquet file, read a slice of rows at a time."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        with self._faults():
            self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
            types = dict(self._scan.collect_schema())
            index, categorical = _pandas_columns(path)
        check_columns(self.source, len(types))
        self._places = {name: place for place, name in enumerate(types)}
        self.categorical = frozenset(
            name
            for name in types
            if name in categorical or types[name] in (pl.Categorical, pl.Enum)
        )
        self.names = []
        # pandas stores its index last, where the class is looked for.
        for name in sorted(types, key=lambda name: name not in index):
            if lack := _unreadable(types[name]):
                log.warning("%s: column %r holds %s, and is skipped", path, name, lack)
            elif not name.startswith(_PANDAS_NO_NAME):
                self.names.append(name)

    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        step = max(1, CHUNK_CELLS // max(1, len(self.names)))
        with self._faults():
            rows = self._scan.select(pl.len()).collect().item()
            wanted = self._scan.select(pl.nth([self._places[name] for name in self.names]))
            for first in range(0, rows, step):
                stored = wanted.slice(first, step).collect()
                cells = pl.DataFrame({each.name: _cells(each.alias("")) for each in stored})
                yield CellChunk(cells, first + 1 + np.arange(len(cells)), f"{self.source}, row")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{self.source}: not a readable Parquet file ({cause}); write it again"
            ) from error


def _pandas_columns(path: Path) -> tuple[list[object], list[object]]:
    """The columns that were a frame's index, and those that were categorical."""
    try:
        noted = json.loads(pl.read_parquet_metadata(path.absolute())["pandas"])
        columns = [each for each in noted["columns"] if each["pandas_type"] == "categorical"]
        return list(noted["index_columns"]), [each["field_name"] for each in columns]
    except (KeyError, TypeError, ValueError):  # another program wrote the file
        return [], []


def _unreadable(dtype: pl.DataType) -> str | None:
    if isinstance(dtype, pl.Decimal) and (dtype.precision or 0) > _MOST_DECIMAL_DIGITS:
        return f"decimals of more than {_MOST_DECIMAL_DIGITS} digits (store them as floats)"
    plain = (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null)
    return None if dtype.is_numeric() or dtype.is_temporal() or dtype in plain else str(dtype)


def _cells(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if (
        dtype.is_integer()
        or dtype == pl.Float64
        or (isinstance(dtype, pl.Decimal) and not dtype.scale)
    ):
        return column
    if dtype.is_numeric():
        # By way of text, so that a 32-bit 0.1 falls in the same bin as a typed 0.1.
        return column.cast(pl.String).cast(pl.Float64)
    if dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        in_utc = column.to_physical().cast(pl.Datetime(dtype.time_unit))
        return in_utc.dt.to_string("%F %T%.f+00:00")
    return column.dt.to_string() if dtype.is_temporal() else column.cast(pl.String)
