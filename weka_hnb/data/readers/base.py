"""What the reader of a format provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.data.options import ReadOptions


@dataclass(frozen=True, eq=False)
class CellChunk:
    """Some rows of a file. A cell is text as typed, or a stored number; null or "" if empty."""

    cells: pl.DataFrame
    lines: NDArray[np.int64]  # where each row starts
    where: str  # what goes before such a number in a message, as in "loans.csv, line"

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.where} {self.lines[row]}"

    def without(self, rows: NDArray[np.bool_]) -> "CellChunk":
        if not rows.any():
            return self
        return CellChunk(self.cells.filter(pl.Series(~rows)), self.lines[~rows], self.where)


class CellFile(ABC):
    """Opening a file finds its column names. Its rows can then be read any number of times."""

    names: list[str]
    separator: str | None = None
    categorical: frozenset[str] = frozenset()  # columns that the file itself declares as labels

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.source = str(path)

    @abstractmethod
    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        """The rows of data. With ``notify``, log what is passed over."""
