"""What the text of one column says about its type and spelling, counted a chunk at a time."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from weka_hnb.table import forms
from weka_hnb.table.forms import DATE, KNOWN, NUMBER, TWO_WAY_MARK
from weka_hnb.table.matching import listed
from weka_hnb.table.table import Kind, Spelling

if TYPE_CHECKING:
    from weka_hnb.table.text import TextCells

Mark = Literal[".", ","]

# Where the day comes first, programs nearly always write the month with two digits.
_AMERICAN = re.compile("/[1-9]/")
_MOST_EXAMPLES = 3
_MOST_STRAY_SHARE = 0.1
_LEAST_CELLS_BESIDE_STRAYS = 4
# With fewer, the other cells are likely to be levels of the same scale, as in 0, 1, 2, 3+.
_LEAST_NUMBERS_BESIDE_STRAYS = 10
# After so many decimal points and no sign of a comma, plain numbers are not searched for marks.
_POINTS_THAT_SETTLE = 1000
# So many fractions that all have three digits, beside whole numbers, are no coincidence.
_LEAST_THOUSANDS = 30
_NUMBERS_GLANCED_AT = 2000


class Census:
    """``count`` has the cells of each form. The ``unit`` is found if it is not given."""

    def __init__(self, unit: str | None = None) -> None:
        self.count: Counter[int] = Counter()
        self._unit = unit
        self._first: dict[int, TextCells] = {}  # by form, the first cells that had it
        self._numbers: set[float] = set()  # a few of them
        self._largest_percent = 0.0

    def add(self, cells: "TextCells") -> None:
        if self._unit is None and cells.shown & KNOWN:
            self._unit = cells.unit()
        cells, count = cells.without_unit(self._unit or ""), self.count
        is_settled = count[forms.POINT] >= _POINTS_THAT_SETTLE and not count[forms.COMMA]
        parsed = cells.parsed(with_points=bool(cells.shown & NUMBER) and not is_settled)
        shown = int(np.bitwise_or.reduce(parsed.forms))
        for form in forms.FORMS:
            if shown & form:
                count[form] += int(np.count_nonzero(parsed.forms & form))
                self._first.setdefault(form, cells)
        if shown & NUMBER and len(self._numbers) < _LEAST_NUMBERS_BESIDE_STRAYS:
            exact = parsed.values[parsed.forms & (NUMBER | forms.BOUND) == NUMBER]
            glanced = np.unique(exact[:: 1 + len(exact) // _NUMBERS_GLANCED_AT])
            self._numbers.update(glanced[:_LEAST_NUMBERS_BESIDE_STRAYS])
        if shown & forms.PERCENT:
            percentages = parsed.values[parsed.showing(forms.PERCENT)]
            self._largest_percent = float(np.abs(percentages).max(initial=self._largest_percent))

    @property
    def known(self) -> int:
        return self.count[NUMBER] + self.count[DATE] + self.count[forms.WORD]

    @property
    def kind(self) -> Kind:
        """The type that the cells suggest."""
        if self._mostly(DATE):
            return "date"
        if self._has_codes or not self._mostly(NUMBER):
            return "nominal"
        is_scale = len(self._numbers) < _LEAST_NUMBERS_BESIDE_STRAYS
        is_worded = self._strays(NUMBER) or self.count[forms.BOUND] or self._unit
        return "nominal" if is_scale and is_worded else "numeric"

    @property
    def clear_mark(self) -> Mark | None:
        """The decimal mark of most of the cells that can be read in one way only."""
        points, commas = self.count[forms.POINT], self.count[forms.COMMA]
        if not points + commas:
            return None
        return "," if commas > points else "."

    def spelling(self, kind: Kind, beside: Mark | None, separator: str | None) -> Spelling:
        """``beside`` is the decimal mark on which the file's other columns agree, if they do."""
        count = self.count
        if kind == "date":
            days, months = count[forms.DAY_FIRST], count[forms.MONTH_FIRST]
            if days + months:
                return Spelling(day_first=days >= months)
            two_way = " ".join(self.examples(forms.TWO_WAY_DATE))
            return Spelling(day_first=not _AMERICAN.search(two_way) if two_way else None)
        if kind != "numeric":
            return Spelling()
        return Spelling(
            decimal_mark=self.clear_mark or self._unclear_mark(beside, separator),
            percent=self._largest_percent if 2 * count[forms.PERCENT] > count[NUMBER] else None,
            minutes_first=count[forms.LONG_MINUTES] > 0,
            unit=self._unit or "",
        )

    def doubts(
        self, kind: Kind, spelling: Spelling, marks: str, is_settled: bool, semicolons: bool
    ) -> Iterator[str]:
        """What to tell the user about a column that is read with these fraction ``marks``.

        ``is_settled`` if something besides its own cells showed its spelling.
        """
        count = self.count
        if kind == "nominal":
            is_varied = len(self._numbers) >= _LEAST_NUMBERS_BESIDE_STRAYS or self._mostly(NUMBER)
            if is_varied and count[NUMBER] < self.known < 2 * count[NUMBER] and not self._has_codes:
                yield (
                    f"is mostly numbers, but {self._unread(NUMBER)} not, so it is read as "
                    "labels; correct or empty those cells to have it read as numbers"
                )
            return
        form, things = (DATE, "dates") if kind == "date" else (NUMBER, "numbers")
        if count[form] < self.known:
            yield f"holds {things}, so {self._unread(form)} taken as missing; correct or empty them"
        if kind == "date":
            first = "month" if spelling.day_first is False else "day"
            contrary = count[forms.MONTH_FIRST if first == "day" else forms.DAY_FIRST]
            is_guess = not (is_settled or count[forms.DAY_FIRST] or count[forms.MONTH_FIRST])
            if count[forms.TWO_WAY_DATE] and (contrary or is_guess):
                yield (
                    f"has dates such as {self.example(forms.TWO_WAY_DATE)}, which are read with "
                    f"the {first} first; if that is wrong, write them as YYYY-MM-DD"
                )
            return
        if count[forms.BOUND]:
            yield f"has limits such as {self.example(forms.BOUND)}, each read as the limit itself"
        for mark, other in (".,", ",."):
            # Reading 1.250 as thousands takes the decimal mark to be a comma, and so on.
            contrary = forms.CLEAR_MARK[other if mark in marks else mark]
            is_usual = mark == "." and mark in marks and not semicolons
            is_guess = not (is_settled or self.clear_mark or is_usual)
            if count[TWO_WAY_MARK[mark]] and (count[contrary] or is_guess):
                meaning = "a decimal fraction" if mark in marks else "thousands"
                yield (
                    f"has numbers such as {self.example(TWO_WAY_MARK[mark])}, which is read as "
                    f"{meaning}; if that is wrong, save the file with decimal points and no "
                    "thousands separators"
                )

    def has_thousands_dots(self, separator: str | None) -> bool:
        """As 2.900 has beside 950: a program that wrote 950 for 950.000 would write 2.9."""
        dotted = self.count[forms.TWO_WAY_POINT]
        least = 1 if separator == ";" else _LEAST_THOUSANDS
        return separator not in (",", None) and least <= dotted < self.count[NUMBER]

    def examples(self, wanted: int) -> list[str]:
        """Some of the texts that have any of these forms."""
        return [
            text
            for form in self._first
            if form & wanted
            for text in self._first[form].examples(form)
        ]

    def example(self, form: int) -> str:
        return repr(self.examples(form)[0])

    @property
    def _has_codes(self) -> bool:
        return self.count[forms.CODE] > 0 or 2 * self.count[forms.LONG] > self.count[NUMBER]

    def _strays(self, form: int) -> int:
        return self.known - self.count[form] - self.count[forms.FAULT]

    def _mostly(self, form: int) -> bool:
        read = self.count[form]
        if not (strays := self._strays(form)):
            return read > 0
        return read >= _LEAST_CELLS_BESIDE_STRAYS and strays <= max(
            1, _MOST_STRAY_SHARE * self.known
        )

    def _unread(self, form: int) -> str:
        shown = listed(sorted(self.examples(KNOWN & ~form)[:_MOST_EXAMPLES]))
        return f"cells such as {shown} ({self.known - self.count[form]:,} in all) are"

    def _unclear_mark(self, beside: Mark | None, separator: str | None) -> Mark | None:
        """For a column of whole numbers, or one whose every mark has three digits after it."""
        points, commas = self.count[forms.TWO_WAY_POINT], self.count[forms.TWO_WAY_COMMA]
        if points and separator in (",", None):
            return "."
        if beside or not points + commas:
            return beside
        return "," if (commas and separator == ";") or self.has_thousands_dots(separator) else "."


def agreed_mark(censuses: Iterable[Census]) -> Mark | None:
    """The decimal mark of a table's columns of numbers, if those that show one agree."""
    marks = {each.clear_mark for each in censuses if each.clear_mark and each.kind == "numeric"}
    return marks.pop() if len(marks) == 1 else None
