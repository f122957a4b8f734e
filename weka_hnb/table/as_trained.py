"""New cells, read with the types and spellings that a model's training table had."""

import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from weka_hnb.core.errors import InputError
from weka_hnb.table import forms
from weka_hnb.table.cells import Cells, StoredCells, cells_of
from weka_hnb.table.census import Census
from weka_hnb.table.table import Column

if TYPE_CHECKING:
    from weka_hnb.table.schema import Attribute

_LARGEST_LIKELY_FRACTION = 3


class TrainedReader:
    """For one attribute. ``about`` starts its messages. The census serves only for those."""

    def __init__(self, attribute: "Attribute", about: str, separator: str | None = None) -> None:
        self._attribute, self._about, self._semicolons = attribute, about, separator == ";"
        self.census: Census | None = None  # of any text that it has met
        self._signs_lost: set[bool] = set()  # in each chunk of percentages that had bare numbers

    def read(self, cells: Cells) -> Column:
        trained = self._attribute
        name, kind, spelling = trained.name, trained.kind, trained.spelling
        if kind == "nominal":
            return cells.labels(name)
        if isinstance(cells, StoredCells):
            if cells.kind == kind:
                self._check_signs(cells.values)
                return cells.column(name, kind, spelling)
            cells = cells.as_text()
        if kind == "numeric":
            cells = cells.with_truths_as_numbers(all(-1e-9 <= cut <= 1 for cut in trained.cuts))
        self.census = self.census or Census(spelling.unit)
        self.census.add(cells)
        if spelling.percent:
            parsed = cells.parsed()
            self._check_signs(parsed.values[~parsed.showing(forms.PERCENT | forms.DATE)])
        return cells.column(name, kind, spelling, self._fraction_marks())

    def doubts(self) -> list[str]:
        """What to tell the user, once all the rows are read."""
        doubts = list(self._doubts(self.census)) if self.census else []
        if True in self._signs_lost:
            doubts.append("has lost the percent signs of training, and is read as if it had them")
        return [f"{self._about} {doubt}" for doubt in doubts]

    def _fraction_marks(self) -> str:
        return self._attribute.spelling.fraction_marks(self._attribute.cuts, self._semicolons)

    def _check_signs(self, bare: Any) -> None:
        spelling = self._attribute.spelling
        if spelling.percent and (np.abs(bare) > 0).any():
            self._signs_lost.add(spelling.lacks_signs(bare))
        if len(self._signs_lost) > 1:
            raise InputError(
                f"{self._about} had percent signs in training, and now looks like fractions in "
                "some rows and like percentages in others; write the sign in every cell"
            )

    def _doubts(self, census: Census) -> Iterator[str]:
        trained, count = self._attribute, census.count
        spelling, marks = trained.spelling, self._fraction_marks()
        yield from census.losses(trained.kind)
        if trained.kind == "date":
            contrary = forms.DAY_FIRST if spelling.day_first is False else forms.MONTH_FIRST
            if count[contrary] or (spelling.day_first is None and not count[forms.DAY_FIRST]):
                yield from census.two_way_dates(spelling)
            return
        largest_cut = max(map(abs, trained.cuts), default=0)
        may_be_thousands = self._semicolons and largest_cut >= 1000 and not census.clear_mark
        if "." in marks and may_be_thousands and count[forms.TWO_WAY_POINT]:
            raise InputError(
                f"{self._about} has {census.example(forms.TWO_WAY_POINT)}, where the dot may part "
                "thousands, but was a decimal point in training; save the file with commas "
                "between the cells, decimal points and no thousands separators"
            )
        for mark, other in (".,", ",."):
            # Reading 1.250 as thousands takes the decimal mark to be a comma, and so on.
            contrary = forms.CLEAR_MARK[other if mark in marks else mark]
            is_usual = mark == "." and mark in marks
            is_guess = not (spelling.decimal_mark or census.clear_mark or is_usual)
            if count[contrary] or is_guess:
                yield from census.two_way_numbers(mark, marks)
        were_larger = spelling.percent is None and largest_cut > _LARGEST_LIKELY_FRACTION
        if count[forms.PERCENT] and were_larger:
            yield (
                f"has percent signs, so {census.example(forms.PERCENT)} is read in hundredths, "
                "though the training values were larger; remove the signs if that is wrong"
            )


def columns_as_trained(
    attributes: Sequence["Attribute"], series: Sequence[Any]
) -> tuple[Column, ...]:
    """Of a series or a flat array for each attribute, with Python's warnings for any doubts."""
    named = {each.name: cells for each, cells in zip(attributes, series, strict=True)}
    labels = {each.name for each in attributes if each.kind == "nominal"}
    cells = cells_of(named, attributes[0].missing if attributes else (), labels)
    columns = []
    for attribute in attributes:
        reader = TrainedReader(attribute, f"column {attribute.name!r}")
        columns.append(reader.read(cells[attribute.name]))
        for doubt in reader.doubts():
            warnings.warn(doubt, stacklevel=2)
    return tuple(columns)
