"""A file, a frame or a folder of one table's parts, as chunks of cells with no types yet."""

import importlib
import reprlib
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import note
from weka_hnb.core.threads import one_ahead
from weka_hnb.io.formats import ReadOptions, format_of, parts_of, path_of
from weka_hnb.io.frames import Frame
from weka_hnb.io.rows import CellChunk, CellSource
from weka_hnb.table.frames import has_names, is_frame

SECONDS_BETWEEN_NOTICES = 5.0
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Progress:
    def __init__(self, activity: str, total: int | None) -> None:
        self.rows = 0
        self._activity = activity
        self._total = total
        self._last_notice = time.monotonic()

    def advance(self, rows: int) -> None:
        self.rows += rows
        if time.monotonic() - self._last_notice >= SECONDS_BETWEEN_NOTICES:
            self._last_notice = time.monotonic()
            of_total = f" of {self._total:,}" if self._total else ""
            note(f"{self._activity}, {self.rows:,}{of_total} rows")


class Parts:
    """Rows that can be read any number of times, holding a chunk or two in memory."""

    def __init__(self, source: Any, options: ReadOptions, name: str | None = None) -> None:
        """``name`` stands for a frame in messages."""
        path = path_of(source)
        files: list[CellSource]
        if path:
            self.source = str(path)
            files = [_open(each, options) for each in (parts_of(path) if path.is_dir() else [path])]
        elif has_names(source):
            self.source = name or ("the frame" if is_frame(source) else "the rows")
            files = [Frame(source, self.source)]
        else:
            raise InputError(
                "give a path, a pandas or polars DataFrame, a dict or a list of dicts, "
                f"not {reprlib.repr(source)}"
            )
        if not files:
            raise InputError(f"{path}: the folder holds no CSV, TSV, workbook or Parquet files")
        self._files = [(each, _in_folder_names(each.source, self.source)) for each in files]
        self.first, constants = self._files[0]  # its separator and types stand for all
        self.names = [name for name in constants if name not in self.first.names] + self.first.names
        self._rows: int | None = None
        for file, constants in self._files[1:]:
            if differing := {*constants, *file.names} ^ set(self.names):
                raise InputError(
                    f"{file.source} and {self.first.source} differ in the column "
                    f"{min(differing)!r}; the files of a folder need the same columns"
                )

    def chunks(self, activity: str) -> Iterator[CellChunk]:
        progress = Progress(f"{self.source}: {activity}", self._rows)
        for chunk in one_ahead(self._chunks(notify=self._rows is None)):
            yield chunk
            progress.advance(len(chunk))
        if not progress.rows:
            raise InputError(f"{self.source}: there are column names but no rows of data")
        self._rows = progress.rows

    def _chunks(self, notify: bool) -> Iterator[CellChunk]:
        for file, constants in self._files:
            for chunk in filter(len, file.chunks(notify)):
                if file.names != self.names:
                    columns = {
                        name: pl.repeat(cell, len(chunk), dtype=pl.String, eager=True)
                        for name, cell in constants.items()
                    } | chunk.cells.to_dict()
                    chunk = replace(chunk, cells=pl.DataFrame({n: columns[n] for n in self.names}))
                yield chunk


def _open(path: Path, options: ReadOptions) -> CellSource:
    module, _, reader = format_of(path).partition(".")
    return getattr(importlib.import_module(f"weka_hnb.io.{module}"), reader)(path, options)


def _in_folder_names(path: str, top: str) -> dict[str, str]:
    """The cells that folders named like region=east hold for all the rows inside."""
    pairs = (folder.split("=", 1) for folder in Path(path).relative_to(top).parts[:-1])
    return {unquote(name): "" if cell == _NO_PARTITION else unquote(cell) for name, cell in pairs}
