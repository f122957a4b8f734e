"""Some cells of one column, parsed once: for the census of their type, and for their values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.table.labels import labelled
from weka_hnb.table.matching import BLANKS, LOOKALIKES, PADDING, clean, fold_label, truth
from weka_hnb.table.parsing import (
    PERCENT,
    PLAIN_TWO_WAY,
    Dates,
    Numbers,
    parse_dates,
    parse_numbers,
    plain_numbers,
)
from weka_hnb.table.table import Column, Kind, Spelling

_HAS_DIGIT = "^[^#]*[0-9０-９]"  # but for a spreadsheet's #DIV/0!
_GLANCE = 1000


@dataclass(frozen=True, eq=False)
class Unplain:
    """The cells that are neither empty nor plain numbers, as their distinct texts."""

    rows: NDArray[np.intp] | slice
    places: NDArray[np.integer]  # of those rows: among ``figures`` and then ``words``, or GAP
    figures: pl.Series  # the texts with a digit
    words: list[str]

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.places + 1, minlength=len(self.figures) + len(self.words) + 1)[1:]

    @cached_property
    def numbers(self) -> Numbers:
        return parse_numbers(self.figures)

    @cached_property
    def dates(self) -> Dates:
        return parse_dates(self.figures)


class TextCells:
    """``cells`` is text, or numbers that a file stored as numbers. Null or "" is an empty cell."""

    def __init__(self, cells: pl.Series) -> None:
        self.cells = cells.alias("")  # polars would take a name such as * for a pattern
        self.is_text = cells.dtype == pl.String

    @cached_property
    def plain(self) -> Floats:
        if self._starts_with_words:
            places, texts = self._distinct
            return np.append(plain_numbers(texts), np.nan).take(places)
        return plain_numbers(self.cells)

    @cached_property
    def is_plain(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.plain)

    @cached_property
    def plain_count(self) -> int:
        if self._starts_with_words and np.isnan(plain_numbers(self._distinct[1])).all():
            return 0
        return int(np.count_nonzero(self.is_plain))

    @cached_property
    def plain_two_way(self) -> NDArray[np.bool_]:
        if not self.is_text:
            return np.zeros(len(self.cells), np.bool_)
        return self.cells.str.contains(PLAIN_TWO_WAY).fill_null(False).to_numpy()

    @cached_property
    def unplain(self) -> Unplain | None:
        if self.plain_count + self.cells.null_count() == len(self.cells):
            return None
        rows = np.flatnonzero(~self.is_plain) if self.plain_count else slice(None)
        places, texts = _distinct(self.cells[rows]) if self.plain_count else self._distinct
        has_digit = texts.str.contains(_HAS_DIGIT).to_numpy()
        if not has_digit.any():
            return Unplain(rows, places, texts.clear(), list(map(clean, texts.to_list())))
        order = np.argsort(~has_digit, kind="stable")
        figures, words = texts[order[: has_digit.sum()]], texts[order[has_digit.sum() :]]
        return Unplain(
            rows,
            np.append(np.argsort(order), GAP).take(places),
            figures.str.replace_many(LOOKALIKES).str.strip_chars(PADDING),
            list(map(clean, words.to_list())),
        )

    def column(
        self,
        name: str,
        kind: Kind,
        spelling: Spelling,
        fraction_marks: str | None = None,
        truths: bool = False,
    ) -> Column:
        """With ``truths``, yes and no are the numbers 1 and 0, as true and false always are."""
        if kind == "date":
            values = self._dates(spelling)
        elif kind == "numeric":
            marks = spelling.fraction_marks() if fraction_marks is None else fraction_marks
            values = self._numbers(spelling, marks, truths)
        else:
            return self.labels(name)
        return Column(name, kind, values, spelling=spelling)

    def labels(self, name: str) -> Column:
        places, distinct = self._distinct
        texts = [None if text in BLANKS else text for text in map(clean, distinct.to_list())]
        labels = tuple(dict.fromkeys(text for text in texts if text is not None))
        column = labelled(name, places, texts, labels)
        narrow = column.values.astype(np.min_scalar_type(GAP - len(labels)), copy=False)
        return Column(name, "nominal", narrow, labels)

    @cached_property
    def _starts_with_words(self) -> bool:
        """Then the distinct texts are needed anyway, and each is parsed only once."""
        return self.is_text and any((cell or "")[:1].isalpha() for cell in self.cells.head(3))

    @cached_property
    def _distinct(self) -> tuple[NDArray[np.integer], pl.Series]:
        return _distinct(self.cells)

    def _numbers(self, spelling: Spelling, fraction_marks: str, truths: bool) -> Floats:
        values = self.plain
        if "." not in fraction_marks and self.plain_count:
            values = values.copy()
            values[self.plain_two_way] = np.rint(values[self.plain_two_way] * 1000)
        values = spelling.with_signs_restored(values)
        if (rest := self.unplain) is None:
            return values
        figures = rest.numbers.as_spelled(fraction_marks, spelling.minutes_first)
        figures = np.where(
            rest.numbers.showing(PERCENT), figures, spelling.with_signs_restored(figures)
        )
        words = [word_as_number(word, truths) for word in rest.words]
        values = values.copy()
        values[rest.rows] = np.concatenate([figures, words, [np.nan]]).take(rest.places)
        return values

    def _dates(self, spelling: Spelling) -> Floats:
        values = np.full(len(self.cells), np.nan)
        if rest := self.unplain:
            figures = rest.dates.as_spelled(day_first=spelling.day_first is not False)
            others = np.full(len(rest.words) + 1, np.nan)
            values[rest.rows] = np.concatenate([figures, others]).take(rest.places)
        return values


def word_as_number(word: str, truths: bool) -> float:
    value = truth(word) if truths or fold_label(word) in ("0", "1") else None
    return np.nan if value is None else value


def _distinct(cells: pl.Series) -> tuple[NDArray[np.integer], pl.Series]:
    """Each cell's place among the distinct texts, or GAP for null; and those texts."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    cells = cells.cast(pl.String)
    # The first cells mostly show every text, and looking up is far quicker than finding uniques.
    texts = cells.head(_GLANCE).unique().drop_nulls().sort()  # as chunks will be joined
    if 2 * len(texts) < _GLANCE:
        places = cells.cast(pl.Enum(texts), strict=False)
    if 2 * len(texts) >= _GLANCE or places.null_count() > cells.null_count():
        texts = cells.unique(maintain_order=True).drop_nulls()
        places = cells.cast(pl.Enum(texts))
    codes = places.to_physical().cast(pl.Int8 if len(texts) < 2**7 - 1 else pl.Int32)
    return (codes.fill_null(GAP) if codes.has_nulls() else codes).to_numpy(), texts
