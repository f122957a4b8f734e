"""What the reader of each format provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import polars as pl


class CellFile(ABC):
    source: str
    names: list[str]
    separator: str | None = None
    categorical: frozenset[str] = frozenset()  # columns that the file itself declares as labels

    @abstractmethod
    def chunks(self, notify: bool) -> Iterator[pl.DataFrame]:
        """The rows of data. With ``notify``, log what is passed over."""
