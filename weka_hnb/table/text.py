"""Columns of text, parsed once: for the census of their type, and for their values.

Each call of polars has a fixed cost, so short columns are parsed many at a time, end to end.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.threads import spread
from weka_hnb.table import forms
from weka_hnb.table.forms import Parsed
from weka_hnb.table.labels import labelled, numbers_among
from weka_hnb.table.matching import BLANKS, clean, fold_label, is_marker, truth
from weka_hnb.table.parsing import MEASURE, parse_dates, parse_plain, parse_spelled, tidied
from weka_hnb.table.series import as_text
from weka_hnb.table.table import Column, Kind, Spelling
from weka_hnb.table.values import TWO_WAY_NUMBER, distinct

_BLOCK_CELLS = 30_000
_STEPS_A_CELL = 20
_GLANCE = 1000
_CELLS_THAT_SHOW_A_UNIT = 200
_LEAST_UNIT_SHARE = 0.9


class _Block:
    """The text of some columns, end to end."""

    def __init__(self, columns: Sequence[pl.Series], markers: Sequence[str]) -> None:
        self.text = pl.concat(map(as_text, columns), rechunk=len(columns) > 1).alias("")
        self.markers, self.width = markers, len(columns)
        self._distinct: tuple[NDArray[np.integer], pl.Series] | None = None

    def parse(self) -> None:
        if self.width == 1 and any(map(_is_word, self.text.head(3))):
            # The distinct texts are then needed anyway, and are far fewer.
            places, texts = self._distinct = _distinct(self.text)
            self.parsed = parse_spelled(texts, self.markers)[places.astype(np.intp)]
            return
        self.parsed = parsed = parse_plain(self.text)
        rows = np.flatnonzero(parsed.forms == forms.EMPTY)
        if len(rows) > self.text.null_count():
            places, texts = _distinct(self.text[rows])
            rest = parse_spelled(texts, self.markers)[places]
            parsed.values[rows], parsed.forms[rows] = rest.values, rest.forms
        if numbers := numbers_among(self.markers):
            parsed.erase(np.isin(parsed.values, numbers) & parsed.showing(forms.NUMBER))

    @cached_property
    def labels(self) -> tuple[NDArray[np.integer], list[str | None]]:
        """Each cell's place among the distinct texts, and those as labels or None."""
        places, texts = self._distinct or _distinct(self.text)
        labels = (clean(text or "") for text in texts.to_list())
        return places, [None if label in BLANKS else label for label in labels]

    @cached_property
    def with_points(self) -> Parsed:
        """Also with the forms of the points in plain numbers, which take long to find."""
        parsed = self.parsed
        pointed = self.text.str.contains(".", literal=True).fill_null(False).to_numpy()
        if not pointed.any():
            return parsed
        pointed = pointed & (parsed.forms == forms.NUMBER)
        two_way = self.text.str.contains(TWO_WAY_NUMBER).fill_null(False).to_numpy()
        points = np.where(two_way, np.uint32(forms.TWO_WAY_POINT), np.uint32(forms.POINT))
        return replace(parsed, forms=parsed.forms | points * pointed)


@dataclass(frozen=True, eq=False)
class TextCells:
    """One column of a block."""

    block: _Block
    span: slice

    @property
    def text(self) -> pl.Series:
        return self.block.text[self.span]

    def parsed(self, with_points: bool = False) -> Parsed:
        return (self.block.with_points if with_points else self.block.parsed)[self.span]

    @cached_property
    def shown(self) -> int:
        """The forms that any cell has."""
        return int(np.bitwise_or.reduce(self.block.parsed.forms[self.span]))

    def examples(self, form: int) -> list[str]:
        """The distinct texts of this form."""
        rows = np.flatnonzero(self.parsed(with_points=True).showing(form))
        return list(map(clean, self.text[rows].unique(maintain_order=True).head(_GLANCE)))

    def labels(self, name: str) -> Column:
        places, labels = self.block.labels
        if self.block.width > 1:
            places, used = distinct(name, places[self.span])
            labels = [labels[place] for place in used]
        return labelled(name, places, labels)

    def column(self, name: str, kind: Kind, spelling: Spelling, marks: str | None = None) -> Column:
        """Of numbers or of dates. ``marks`` are the fraction marks, if not the spelling's own."""
        if kind == "date":
            values = self._dates(spelling)
        else:
            marks = spelling.fraction_marks() if marks is None else marks
            values = self.without_unit(spelling.unit)._numbers(spelling, marks)
        return Column(name, kind, values, spelling=spelling)

    def unit(self) -> str:
        """The one that follows nearly every number of the first rows, or else none."""
        if not self.shown & forms.MEASURE:
            return ""
        parsed = self.parsed()
        rows = np.flatnonzero(parsed.showing(forms.KNOWN) & (parsed.values != 0))
        texts = tidied(self.text[rows[:_CELLS_THAT_SHOW_A_UNIT]])
        # "1 year" and "2 years" have one unit, and "ms" is no plural.
        units = texts.str.extract(MEASURE).str.replace(r"(\w{2})s$", "${1}")
        unit, cells = Counter(units).most_common(1)[0]
        return unit if unit and cells >= _LEAST_UNIT_SHARE * len(units) else ""

    def without_unit(self, unit: str) -> "TextCells":
        if not (unit and self.shown & forms.MEASURE):
            return self
        return self._with(tidied(self.text).str.replace(f" ?{pl.escape_regex(unit)}s?$", ""))

    def with_truths_as_numbers(self, yes_and_no: bool) -> "TextCells":
        """With 1 and 0 for true and false, and perhaps for yes and no."""
        if not self.shown & forms.WORD:
            return self
        words = self.examples(forms.WORD)
        truths = {word: truth(word) for word in words if yes_and_no or fold_label(word).isdigit()}
        digits = {word: str(value) for word, value in truths.items() if value is not None}
        return self._with(tidied(self.text).replace(digits))

    def _with(self, text: pl.Series) -> "TextCells":
        return text_cells([text], self.block.markers)[0]

    def _numbers(self, spelling: Spelling, marks: str) -> Floats:
        parsed = self.parsed(with_points="." not in marks)
        values = parsed.values
        if "." not in marks or self.shown & (forms.TWO_WAY_COMMA | forms.SHORT_CLOCK | forms.DATE):
            values = parsed.as_spelled(marks, spelling.minutes_first)
        if spelling.percent:
            signed = parsed.showing(forms.PERCENT)
            bare = spelling.with_signs_restored(np.where(signed, np.nan, values))
            values = np.where(signed, values, bare)
        return values

    def _dates(self, spelling: Spelling) -> Floats:
        parsed = self.parsed()
        values = np.where(parsed.showing(forms.DATE), parsed.values, np.nan)
        if spelling.day_first is False and self.shown & forms.TWO_WAY_DATE:
            rows = np.flatnonzero(parsed.showing(forms.TWO_WAY_DATE))
            places, texts = _distinct(self.text[rows])
            values[rows] = parse_dates(tidied(texts)).month_first[places]
        return values


def text_cells(
    columns: Sequence[pl.Series], markers: Sequence[str] = (), is_parsed: bool = True
) -> list[TextCells]:
    """Of columns of one length. Unless they are parsed, they can give only labels."""
    rows = len(columns[0])
    width = 1 + _BLOCK_CELLS // (1 + rows)
    blocks = [_Block(columns[at : at + width], markers) for at in range(0, len(columns), width)]
    if is_parsed:
        spread(_Block.parse, blocks, _STEPS_A_CELL * rows * len(columns))
    return [
        TextCells(block, slice(at * rows, (at + 1) * rows))
        for block in blocks
        for at in range(block.width)
    ]


def _is_word(cell: str | None) -> bool:
    return cell is not None and cell[:1].isalpha() and not is_marker(cell)


def _distinct(text: pl.Series) -> tuple[NDArray[np.integer], pl.Series]:
    """Each cell's place among the distinct texts, and those texts. A null is the last of them."""
    # The first cells mostly show every text, and looking up is far quicker than finding uniques.
    texts = pl.Series(sorted(set(text.head(_GLANCE).to_list()) - {None}), dtype=pl.String)
    places = text.cast(pl.Enum(texts), strict=False)
    if places.null_count() > text.null_count():
        texts = text.unique(maintain_order=True).drop_nulls()
        places = text.cast(pl.Enum(texts))
    codes = places.to_physical().cast(pl.Int8 if len(texts) < 2**7 - 1 else pl.Int32)
    return codes.fill_null(GAP).to_numpy(), texts.extend_constant(None, int(codes.has_nulls()))
