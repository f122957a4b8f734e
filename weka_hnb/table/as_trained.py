"""New cells, read with the types and spellings that a model's training table had."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from weka_hnb.core.errors import InputError
from weka_hnb.table import forms
from weka_hnb.table.cells import StoredCells, cells_of
from weka_hnb.table.census import Census
from weka_hnb.table.matching import tell_few
from weka_hnb.table.table import Column

if TYPE_CHECKING:
    from weka_hnb.table.schema import Attribute

_LARGEST_LIKELY_FRACTION = 3


class TrainedReader:
    """Reads chunks of rows. Their censuses serve only for its messages."""

    def __init__(
        self,
        source: str,
        attributes: Sequence["Attribute"],
        markers: Sequence[str],
        separator: str | None = None,
    ) -> None:
        self._source, self._markers, self._semicolons = source, markers, separator == ";"
        self._attributes = {each.name: each for each in attributes}
        self.censuses: dict[str, Census] = {}  # of the columns that came as text
        # Of the percentages that came as bare numbers, whether those had lost their signs.
        self._signs_lost: dict[str, bool] = {}

    def read(self, series: Sequence[Any]) -> list[Column]:
        """Of a series or a flat array for each attribute."""
        labels = {name for name, each in self._attributes.items() if each.kind == "nominal"}
        named = dict(zip(self._attributes, series, strict=True))
        return [
            cells.labels(name) if name in labels else self._measures(self._attributes[name], cells)
            for name, cells in cells_of(named, self._markers, labels).items()
        ]

    def doubts(self) -> Iterator[str]:
        """What to tell the user, once all the rows are read."""
        for name, census in self.censuses.items():
            for doubt in self._doubts(self._attributes[name], census):
                yield f"{self._source}: column {name!r} {doubt}"
        for name in (name for name, lost in self._signs_lost.items() if lost):
            yield (
                f"{self._source}: column {name!r} has lost the percent signs of training, and is "
                "read as if it had them"
            )

    def _measures(self, trained: "Attribute", cells: Any) -> Column:
        name, kind, spelling = trained.name, trained.kind, trained.spelling
        if isinstance(cells, StoredCells):
            if cells.kind == kind:
                column = cells.column(name, kind, spelling)
                if not spelling.percent:
                    return column
                self._check_signs(trained, column.values)
                return replace(column, values=spelling.with_signs_restored(column.values))
            cells = cells.as_text()
        if kind == "numeric":
            cells = cells.with_truths_as_numbers(all(-1e-9 <= cut <= 1 for cut in trained.cuts))
        self.censuses.setdefault(name, Census(spelling.unit)).add(cells)
        if spelling.percent:
            parsed = cells.parsed()
            self._check_signs(trained, parsed.values[~parsed.showing(forms.PERCENT | forms.DATE)])
        marks = spelling.fraction_marks(trained.cuts, self._semicolons)
        return cells.column(name, kind, spelling, marks)

    def _check_signs(self, trained: "Attribute", bare: Any) -> None:
        is_lost = trained.spelling.lacks_signs(bare)
        if (np.abs(bare) > 0).any() and self._signs_lost.setdefault(
            trained.name, is_lost
        ) != is_lost:
            raise InputError(
                f"{self._source}: column {trained.name!r} had percent signs in training, and now "
                "looks like fractions in some rows and like percentages in others; write the sign "
                "in every cell"
            )

    def _doubts(self, trained: "Attribute", census: Census) -> Iterator[str]:
        spelling = trained.spelling
        marks = spelling.fraction_marks(trained.cuts, self._semicolons)
        largest_cut = max(map(abs, trained.cuts), default=0)
        may_be_thousands = self._semicolons and largest_cut >= 1000 and not census.clear_mark
        if "." in marks and may_be_thousands and census.count[forms.TWO_WAY_POINT]:
            raise InputError(
                f"{self._source}: column {trained.name!r} has "
                f"{census.example(forms.TWO_WAY_POINT)}, where the dot may part thousands, but was "
                "a decimal point in training; save the file with commas between the cells, decimal "
                "points and no thousands separators"
            )
        is_on_record = bool(spelling.decimal_mark) or spelling.day_first is not None
        yield from census.doubts(trained.kind, spelling, marks, is_on_record, self._semicolons)
        were_larger = spelling.percent is None and largest_cut > _LARGEST_LIKELY_FRACTION
        if census.count[forms.PERCENT] and were_larger:
            yield (
                f"has percent signs, so {census.example(forms.PERCENT)} is read in hundredths, "
                "though the training values were larger; remove the signs if that is wrong"
            )


def columns_as_trained(
    attributes: Sequence["Attribute"], series: Sequence[Any]
) -> tuple[Column, ...]:
    """Of a whole frame's columns, with Python's warnings for any doubts."""
    reader = TrainedReader("X", attributes, attributes[0].missing if attributes else ())
    columns = reader.read(series)
    tell_few(warnings.warn, reader.doubts())
    return tuple(columns)
