"""Reading new cells as their column was read in training."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from weka_hnb.table.table import Column
from weka_hnb.table.text.cells import TextCells
from weka_hnb.table.text.census import Census

if TYPE_CHECKING:
    from weka_hnb.table.schema import Attribute

_LARGEST_LIKELY_FRACTION = 3


class TrainedReader:
    """For one attribute of numbers or dates. A cell's value depends on that cell and the model.

    The census of the cells that it has read serves only for the warnings.
    """

    def __init__(self, attribute: "Attribute", semicolons: bool = False) -> None:
        self._attribute, cuts = attribute, attribute.cuts
        self._marks = attribute.spelling.fraction_marks(cuts, semicolons)
        self._truths = all(-1e-9 <= cut <= 1 for cut in cuts)
        self._census = Census(self._truths if attribute.kind == "numeric" else None)

    def read(self, cells: pl.Series) -> Column:
        text, trained = TextCells(cells), self._attribute
        self._census.add(text)
        return text.column(trained.name, trained.kind, trained.spelling, self._marks, self._truths)

    def doubts(self) -> Iterator[str]:
        trained = self._attribute
        are_fractions = all(abs(cut) <= _LARGEST_LIKELY_FRACTION for cut in trained.cuts)
        return self._census.doubts_as_trained(
            trained.kind, trained.spelling, self._marks, are_fractions
        )
