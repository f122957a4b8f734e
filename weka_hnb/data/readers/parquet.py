"""The cells of a Parquet file: numbers as they are, and everything else as text."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pyarrow
import pyarrow.parquet

from weka_hnb.data.cell_file import CellFile
from weka_hnb.errors import InputError

log = logging.getLogger(__name__)

CHUNK_CELLS = 2_000_000
_PANDAS_INDEX = "__index_level_"


class ParquetFile(CellFile):
    """A Parquet file, read a batch of rows at a time."""

    def __init__(self, path: Path) -> None:
        self.source = str(path)
        with self._open() as file:
            fields = [field for field in file.schema_arrow if _PANDAS_INDEX not in field.name]
        self.categorical = frozenset(f.name for f in fields if pyarrow.types.is_dictionary(f.type))
        self.names = []
        for field in fields:
            if field.name in self.names:
                raise InputError(f"{path}: two columns are named {field.name!r}; rename one")
            if _is_plain(field.type):
                self.names.append(field.name)
            else:
                log.warning("%s: column %r holds %s, and is skipped", path, field.name, field.type)

    def chunks(self, notify: bool) -> Iterator[pl.DataFrame]:
        with self._open() as file:
            rows = max(1, CHUNK_CELLS // max(1, len(self.names)))
            # A group at a time, or Arrow holds on to all that it has read.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(rows, [group], self.names):
                    yield pl.DataFrame(
                        {name: _cells(pl.Series(batch[name])) for name in self.names}
                    )

    @contextmanager
    def _open(self) -> Iterator[pyarrow.parquet.ParquetFile]:
        try:
            with pyarrow.parquet.ParquetFile(self.source, buffer_size=1 << 20) as file:
                yield file
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(
                f"{self.source}: not a readable Parquet file ({error}); write it again"
            ) from error


def _is_plain(kind: pyarrow.DataType) -> bool:
    return not (
        pyarrow.types.is_nested(kind)
        or isinstance(kind, pyarrow.BaseExtensionType)
        or "binary" in str(kind)
    )


def _cells(column: pl.Series) -> pl.Series:
    if column.dtype.is_integer() or column.dtype == pl.Float64:
        return column
    # By way of text, so that a 32-bit 0.1 falls in the same bin as a typed 0.1.
    text = column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)
    return text.fill_null("")
