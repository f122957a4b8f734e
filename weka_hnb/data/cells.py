"""A file, or a folder of files, as chunks of cells that have no types yet."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from weka_hnb.data.cell_file import CellFile
from weka_hnb.data.formats import format_of, tables_in
from weka_hnb.data.progress import Progress
from weka_hnb.errors import InputError
from weka_hnb.kernels.threads import one_ahead


class Cells:
    """Rows that can be read any number of times, holding one chunk in memory."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.source = str(path)
        paths = tables_in(path) if path.is_dir() else [path]
        self._files = [_open(each, encoding) for each in paths]
        first = self._files[0]
        self.names, self.separator = first.names, first.separator
        self.categorical = first.categorical
        self._rows: int | None = None
        for file in self._files[1:]:
            if differing := set(file.names) ^ set(first.names):
                raise InputError(
                    f"{file.source} and {first.source} differ in the column {min(differing)!r}; "
                    "the files of a folder need the same columns"
                )

    def chunks(self, activity: str) -> Iterator[pl.DataFrame]:
        progress = Progress(f"{self.source}: {activity}", self._rows)
        for file in self._files:
            for chunk in one_ahead(file.chunks(notify=self._rows is None)):
                if chunk.height:
                    yield pl.DataFrame([chunk.get_column(name) for name in self.names])
                    progress.advance(chunk.height)
        if not progress.rows:
            raise InputError(f"{self.source}: there are column names but no rows of data")
        self._rows = progress.rows


def _open(path: Path, encoding: str | None) -> CellFile:
    # Each format imports its own library, and only when it is met.
    match format_of(path):
        case "workbook":
            from weka_hnb.data.readers.workbook import Workbook

            return Workbook(path)
        case "parquet":
            from weka_hnb.data.readers.parquet import ParquetFile

            return ParquetFile(path)
        case _:
            from weka_hnb.data.readers.delimited import DelimitedFile

            return DelimitedFile(path, encoding)
