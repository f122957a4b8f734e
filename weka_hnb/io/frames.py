"""Sources whose columns have types: frames, dicts, and Parquet files.

Their numbers stay numbers. Everything else becomes text, and is read as a text file's cells are.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.header import HEAD_ROWS, column_name
from weka_hnb.io.rows import CellChunk, CellSource
from weka_hnb.table.frames import cells_of, series_by_name
from weka_hnb.table.limits import check_columns
from weka_hnb.table.matching import clean
from weka_hnb.table.values import cell_text, coded, is_gap, label_text

CHUNK_CELLS = 2_000_000
_PANDAS_NO_NAME = "__index_level_"
_MOST_DECIMAL_DIGITS = 38

# Otherwise polars refuses a whole file for one time zone such as +05:30. We need only the instants.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


class Frame(CellSource):
    """A pandas or polars frame, a dict that is one row, or a list of such dicts."""

    def __init__(self, frame: Any, source: str) -> None:
        self.source = source
        given = series_by_name(frame, source)
        given = _named_index(frame, given) | given
        check_columns(source, len(given))
        columns: dict[str, pl.Series] = {}
        self.declared = {}
        for place, (heading, series) in enumerate(given.items()):
            values = _as_polars(heading, series)
            name = column_name(heading)
            if not name and _is_filler(values, is_first=place == 0):
                continue
            name = name or f"column {place + 1}"
            if name in columns:
                raise InputError(f"{source}: two columns are named {name!r}; rename one")
            if _is_readable(source, name, values.dtype):
                columns[name] = values
                if str(series.dtype).lower().startswith(("categor", "enum")):
                    self.declared[name] = _order_of(series)
        self._rows = pl.DataFrame(columns)
        self.names = list(columns)

    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        step = _rows_a_chunk(self.names)
        for first in range(0, len(self._rows), step):
            own = self._rows.slice(first, step)
            cells = pl.DataFrame({each.name: frame_cells(each) for each in own})
            yield CellChunk(cells, first + 1 + np.arange(len(own)), f"{self.source}, row", own)


def frame_cells(column: pl.Series) -> pl.Series:
    """Numbers or text, with truths and dates as Python's users write them."""
    cells = _cells(column.alias(""))
    if column.dtype == pl.Boolean:
        return cells.str.to_titlecase()
    if column.dtype == pl.Datetime:
        return cells.str.replace(r" 00:00:00\.0+$|\.0+$", "")
    return cells


def _named_index(frame: Any, columns: Mapping[str, Any]) -> dict[str, Any]:
    """The levels of a pandas index that have names of their own. They were a file's columns."""
    names = getattr(getattr(frame, "index", None), "names", ())
    return {
        str(name): frame.index.get_level_values(level).to_series()
        for level, name in enumerate(names)
        if name is not None and str(name) not in columns
    }


def _as_polars(name: str, series: Any) -> pl.Series:
    """With the same values. polars' own conversion would need pyarrow, and refuses mixed cells."""
    if isinstance(series, pl.Series) and series.dtype != pl.Object:
        return series
    cells = cells_of(series)
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind in "mM":
            return pl.Series(cells.astype(f"{cells.dtype.kind}8[us]"))
        if cells.dtype.kind in "biuf":
            return pl.Series(cells, nan_to_null=True)
        objects = cells
        try:
            cells = coded(name, objects)
        except InputError:  # lists and the like
            return pl.Series(list(objects), dtype=pl.Object)
    values = [None if is_gap(value) else _python_value(value) for value in cells.values]
    return _series_of([*values, None]).gather(cells.places.astype(np.int64) % (len(values) + 1))


def _python_value(value: Any) -> Any:
    if isinstance(value, np.floating):
        return float(str(value))  # so that a 32-bit 0.1 stays 0.1
    return value.item() if isinstance(value, np.integer | np.bool_) else value


def _series_of(values: list[Any]) -> pl.Series:
    types = {type(value) for value in values if value is not None}
    if types == {int, float}:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    if len(types) == 1 and types <= {bool, int, float, Decimal, datetime, date, time, timedelta}:
        with suppress(TypeError, OverflowError, RuntimeError, pl.exceptions.PolarsError):
            return pl.Series(values)
    texts = [None if value is None else cell_text(value) for value in values]
    return pl.Series(
        [text and text.encode(errors="replace").decode() for text in texts], dtype=pl.String
    )


def _is_filler(values: pl.Series, is_first: bool) -> bool:
    """Whether a column with no name is row numbers or mostly empty. A file's is skipped too."""
    head = values.head(HEAD_ROWS)
    is_numbered = is_first and head.cast(pl.Int64, strict=False).null_count() == 0
    return is_numbered or 2 * head.null_count() >= len(head)


def _order_of(series: Any) -> tuple[str, ...]:
    """The labels of an ordered pandas categorical, and none for any other."""
    if not getattr(series.dtype, "ordered", False):
        return ()
    return tuple(dict.fromkeys(clean(label_text(label)) for label in series.dtype.categories))


class ParquetFile(CellSource):
    """A Parquet file, read a slice of rows at a time."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.source = str(path)
        with self._faults():
            self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
            types = dict(self._scan.collect_schema())
            index, categorical = _pandas_columns(path)
        check_columns(self.source, len(types))
        self._places = {name: place for place, name in enumerate(types)}
        self.declared = {
            name: ()
            for name in types
            if name in categorical or types[name] in (pl.Categorical, pl.Enum)
        }
        # pandas stores its index last, where the class is looked for.
        self.names = [
            name
            for name in sorted(types, key=lambda name: name not in index)
            if _is_readable(self.source, name, types[name]) and not name.startswith(_PANDAS_NO_NAME)
        ]

    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        step = _rows_a_chunk(self.names)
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


def _rows_a_chunk(names: list[str]) -> int:
    return max(1, CHUNK_CELLS // max(1, len(names)))


def _is_readable(source: str, name: str, dtype: pl.DataType) -> bool:
    """If it is not, the user is told."""
    plain = (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null)
    if isinstance(dtype, pl.Decimal) and (dtype.precision or 0) > _MOST_DECIMAL_DIGITS:
        held = f"decimals of more than {_MOST_DECIMAL_DIGITS} digits (store them as floats)"
    elif dtype.is_numeric() or dtype.is_temporal() or dtype in plain:
        return True
    else:
        held = "values that are neither text nor numbers" if dtype == pl.Object else str(dtype)
    warn(f"{source}: column {name!r} holds {held}, and is skipped")
    return False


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
