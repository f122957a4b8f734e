"""A column's cells before it has a type: stored numbers, dates or truths, or else text.

Stored numbers and a frame's labels need no polars, so that is loaded only for the rest.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from weka_hnb.table.frames import Factorized, unpacked
from weka_hnb.table.labels import without_markers
from weka_hnb.table.table import Column, Kind, Spelling
from weka_hnb.table.values import as_typed, distinct, has_long_numbers, is_gap

if TYPE_CHECKING:
    from weka_hnb.table.text import TextCells

Cells: TypeAlias = "StoredCells | Factorized | TextCells"

_KINDS: dict[str, Kind] = {"b": "nominal", "M": "date", **dict.fromkeys("iuf", "numeric")}


@dataclass(frozen=True, eq=False)
class StoredCells:
    values: NDArray[Any]
    markers: Sequence[str]

    @property
    def kind(self) -> Kind:
        return _KINDS[self.values.dtype.kind]

    def labels(self, name: str) -> Column:
        if self.kind == "date":
            return self.as_text().labels(name)
        return Factorized(*distinct(name, self.values)).labels(name)

    def column(self, name: str, kind: Kind, spelling: Spelling) -> Column:
        """Of numbers or of dates."""
        values = self.values
        if kind != self.kind:
            return self.as_text().column(name, kind, spelling)
        if kind == "date":
            values = (values - np.datetime64(0, "s")) / np.timedelta64(1, "ms")
        elif values.dtype.kind != "i" or values.itemsize > 2:  # as floats, 4 to 8 times the memory
            values = as_typed(values)
        return without_markers(Column(name, kind, values, spelling=spelling), self.markers)

    def as_text(self) -> "TextCells":
        from weka_hnb.table.series import as_polars
        from weka_hnb.table.text import text_cells

        return text_cells([as_polars("", self.values)], self.markers)[0]


def cells_of(
    columns: Mapping[str, Any], markers: Sequence[str] = (), labels: Collection[str] = ()
) -> dict[str, Cells]:
    """Of series or flat arrays of one length. Those named in ``labels`` can give only labels.

    ``markers`` are the table's own for a gap.
    """
    cells: dict[str, Cells] = {}
    texts: dict[bool, dict[str, Any]] = {}
    for name, column in columns.items():
        column = unpacked(name, column)
        if name in labels and is_text(column):
            cells[name] = column
            continue
        is_stored = isinstance(column, np.ndarray) and column.dtype.kind in _KINDS
        if not is_stored or (column.dtype.kind in "iu" and has_long_numbers(column)):
            from weka_hnb.table.series import as_polars, as_stored

            column = as_stored(as_polars(name, column))
        if isinstance(column, np.ndarray):
            cells[name] = StoredCells(column, markers)
        else:
            texts.setdefault(name not in labels, {})[name] = column
    for is_parsed, some in texts.items():
        from weka_hnb.table.text import text_cells

        cells.update(zip(some, text_cells(list(some.values()), markers, is_parsed), strict=True))
    return {name: cells[name] for name in columns}


def is_text(column: Any) -> bool:
    """Whether it is Factorized, and holds only text and gaps."""
    return isinstance(column, Factorized) and all(
        isinstance(each, str) or is_gap(each) for each in column.values
    )


def labels_of(name: str, column: Any) -> Column:
    """A series or a flat array as labels, whatever it holds."""
    return cells_of({name: column}, labels=[name])[name].labels(name)
