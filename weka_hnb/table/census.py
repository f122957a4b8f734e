"""What the cells of one column say about its type and spelling, counted a chunk at a time."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.table.cells import TextCells, Unplain, word_as_number
from weka_hnb.table.matching import BLANKS, is_marker
from weka_hnb.table.parsing import BOUND, CODE, COMMA, PERCENT, POINT, SHORT_CLOCK, TWO_WAY
from weka_hnb.table.table import Column, Kind, Spelling, Trained

Mark = Literal[".", ","]

_MOST_EXAMPLES = 3
_MOST_STRAY_SHARE = 0.1
_LEAST_CELLS_BESIDE_STRAYS = 4
# With fewer, the other cells are likely to be levels of the same scale, as in 0, 1, 2, 3+.
_LEAST_NUMBERS_BESIDE_STRAYS = 10
# After so many decimal points and no sign of a comma, plain numbers are not searched for marks.
_POINTS_THAT_SETTLE = 1000
_LAST_HOUR = 24
# Like gaps, these are no reason to doubt a column's type, but the user should hear of them.
_FAULT = re.compile(r"#[a-z/0]+[!?]|#+|[+-]?(inf|infinity|∞)|[-–—.]+", re.IGNORECASE)

_LARGEST_LIKELY_FRACTION = 3


class Census:
    """``count`` has the cells of each sort, and ``examples`` a few of their texts.

    With ``truths``, the column is known to hold numbers, among which yes and no may or may not be.
    """

    def __init__(self, truths: bool | None = None) -> None:
        self.count: Counter[str] = Counter()
        self.examples: dict[str, list[str]] = {}
        self.markers: set[str] = set()
        self._truths, self._is_training = truths, truths is None
        self._numbers: set[float] = set()  # a few of them
        self._largest_percent = self._largest_bare = 0.0

    def add(self, cells: TextCells) -> None:
        self.count["empty"] += cells.cells.null_count()
        if cells.plain_count:
            self._add_plain(cells)
        if rest := cells.unplain:
            self._add_words(rest.words, rest.counts[len(rest.figures) :].tolist())
            if len(rest.figures):
                self._add_figures(rest)

    @property
    def kind(self) -> Kind:
        """The type that the cells suggest."""
        if self._mostly("date"):
            return "date"
        if self.count["code"] or not self._mostly("numeric"):
            return "nominal"
        is_scale = len(self._numbers) < _LEAST_NUMBERS_BESIDE_STRAYS
        return (
            "nominal" if is_scale and self._strays("numeric") + self.count["bound"] else "numeric"
        )

    @property
    def clear_mark(self) -> Mark | None:
        """The decimal mark of most of the cells that can be read in one way only."""
        if not self.count["."] + self.count[","]:
            return None
        return "," if self.count[","] > self.count["."] else "."

    def spelling(
        self, kind: Kind, beside: Mark | None = None, separator: str | None = None
    ) -> Spelling:
        """``beside`` is the decimal mark on which the file's other columns agree, if they do."""
        count = self.count
        if kind == "date":
            shown = count["day first"] + count["month first"] + count["two-way date"]
            return Spelling(day_first=count["day first"] >= count["month first"] if shown else None)
        if kind != "numeric":
            return Spelling()
        return Spelling(
            decimal_mark=self.clear_mark or self._unclear_mark(beside, separator),
            percent=self._largest_percent if 2 * count["percent"] > count["numeric"] else None,
            minutes_first=count["long minutes"] > 0,
        )

    @property
    def mixes_percent(self) -> bool:
        """Whether some numbers have a percent sign, and others do not."""
        return self.count["percent"] > 0 and self._largest_bare > 0

    def doubts(
        self, kind: Kind, spelling: Spelling, beside: Mark | None, separator: str | None
    ) -> Iterator[str]:
        """What to tell the user about a training column that is read in this way."""
        count, first = self.count, self.example
        if kind == "nominal":
            varied = len(self._numbers) >= _LEAST_NUMBERS_BESIDE_STRAYS
            likely = (varied or self._mostly("numeric")) and count["numeric"] > count["not numeric"]
            if likely and count["not numeric"] and not count["code"]:
                yield (
                    f"is mostly numbers, but {self._unread('numeric')} not, so it is read as "
                    "labels; correct or empty those cells to have it read as numbers"
                )
            return
        yield from self.losses(kind, spelling)
        if kind == "date" and count["day first"] and count["month first"]:
            yield (
                f"has both {first('day first')} and {first('month first')}, so other dates may be "
                "misread; write them as YYYY-MM-DD"
            )
        elif kind == "date" and not count["day first"] + count["month first"]:
            yield from self._two_way_dates(spelling)
        elif kind == "numeric" and count["."] and count[","]:
            yield (
                f"has both {first('.')} and {first(',')}, each read by its own decimal mark; "
                "if that is wrong, write all with decimal points and no thousands separators"
            )
        elif kind == "numeric" and not (self.clear_mark or beside):
            marks = ",." if separator == ";" else ","
            yield from self._two_way_numbers(marks, spelling.fraction_marks())

    def doubts_as_trained(
        self,
        kind: Kind,
        spelling: Spelling,
        fraction_marks: str,
        are_fractions: bool,
        may_be_thousands: bool,
    ) -> Iterator[str]:
        """The same for new rows. ``are_fractions`` if the training values could be percentages."""
        yield from self.losses(kind, spelling)
        if kind == "date":
            assumed, other = ("day first", "month first")[
                :: -1 if spelling.day_first is False else 1
            ]
            if self.count[other] or (spelling.day_first is None and not self.count[assumed]):
                yield from self._two_way_dates(spelling)
            return
        for mark in ".,":
            # Reading 1.250 as thousands takes the decimal mark to be a comma, and so on.
            contrary = {".": ",", ",": "."}[mark] if mark in fraction_marks else mark
            is_usual = mark == "." and mark in fraction_marks
            is_guess = not (spelling.decimal_mark or self.clear_mark or is_usual)
            is_suspect = is_usual and may_be_thousands and not self.clear_mark
            if self.count[contrary] or is_guess or is_suspect:
                yield from self._two_way_numbers(mark, fraction_marks)
        if self.count["percent"] and spelling.percent is None and not are_fractions:
            yield (
                f"has percent signs, so {self.example('percent')} is read in hundredths, though "
                "the training values were larger; remove the signs if that is wrong"
            )

    def losses(self, kind: Kind, spelling: Spelling) -> Iterator[str]:
        """The cells of a column of numbers or dates that are not taken as they stand."""
        if self.count[f"not {kind}"]:
            things = "dates" if kind == "date" else "numbers"
            yield f"holds {things}, so {self._unread(kind)} taken as missing; correct or empty them"
        if kind == "numeric" and self.count["bound"]:
            yield f"has limits such as {self.example('bound')}, each read as the limit itself"
        if self._largest_bare > spelling.most_without_sign:
            yield spelling.lost_signs

    def example(self, sort: str) -> str:
        return repr(self.examples[sort][0])

    def _add_plain(self, cells: TextCells) -> None:
        """The common case, which needs no parsing."""
        text, values, count = cells.cells, cells.plain, self.count
        count["known"] += cells.plain_count
        self._add_values(values, bare=values)
        for sort in ("numeric", "not date"):
            self._note_rows(sort, text, cells.is_plain)
        if not cells.is_text:
            return
        if self._is_training and not count["code"]:
            zeros = (text >= "00") & (text < "0:")  # 0 and then a digit
            count["code"] += int(zeros.any() and cells.is_plain[zeros.arg_true().to_numpy()].any())
        if count["."] < _POINTS_THAT_SETTLE or count[","]:
            pointed = text.str.contains(".", literal=True).fill_null(False).to_numpy()
            if (pointed := pointed & cells.is_plain).any():
                self._note_rows("two-way .", text, cells.plain_two_way)
                self._note_rows(".", text, pointed & ~cells.plain_two_way)

    def _add_words(self, words: list[str], counts: list[int]) -> None:
        others, cells = [], 0
        for word, count in zip(words, counts, strict=True):
            if word in BLANKS:
                self.count["empty"] += count
            elif is_marker(word):
                self.markers.add(word)
            elif self._truths is None or np.isnan(word_as_number(word, self._truths)):
                others.append(word)
                cells += count
                self.count["fault"] += count if _FAULT.fullmatch(word) else 0
        self.count["known"] += cells
        for sort in ("not numeric", "not date"):
            self._note(sort, cells, others)

    def _add_figures(self, rest: Unplain) -> None:
        numbers, dates, counts = rest.numbers, rest.dates, rest.counts[: len(rest.figures)]
        is_number, any_mark = ~np.isnan(numbers.values), POINT | COMMA | TWO_WAY
        by_day, by_month = ~np.isnan(dates.day_first), ~np.isnan(dates.month_first)
        percent, bound = numbers.showing(PERCENT), numbers.showing(BOUND)
        past_a_day = np.abs(numbers.values) > _LAST_HOUR * 3600
        self.count["known"] += int(counts.sum())
        for sort, chosen in {
            "numeric": is_number,
            "not numeric": ~is_number,
            ".": numbers.showing(POINT, any_mark),
            ",": numbers.showing(COMMA, any_mark),
            "two-way .": numbers.showing(TWO_WAY | POINT),
            "two-way ,": numbers.showing(TWO_WAY | COMMA),
            "percent": percent,
            "bound": bound,
            "code": numbers.showing(CODE),
            "long minutes": numbers.showing(SHORT_CLOCK) & past_a_day,
            "date": by_day | by_month,
            "not date": ~(by_day | by_month),
            "day first": by_day & ~by_month,
            "month first": by_month & ~by_day,
            "two-way date": by_day & by_month & (dates.day_first != dates.month_first),
        }.items():
            self._note_rows(sort, rest.figures, chosen, counts)
        self._add_values(numbers.values[~bound], bare=numbers.values[~percent])
        self._largest_percent = max(self._largest_percent, _largest(numbers.values[percent]))

    def _add_values(self, values: NDArray[np.float64], bare: NDArray[np.float64]) -> None:
        self._largest_bare = max(self._largest_bare, _largest(bare))
        if len(self._numbers) < _LEAST_NUMBERS_BESIDE_STRAYS:
            distinct = np.unique(values[~np.isnan(values)])
            self._numbers.update(distinct[:_LEAST_NUMBERS_BESIDE_STRAYS].tolist())

    def _note_rows(
        self,
        sort: str,
        text: pl.Series,
        chosen: NDArray[np.bool_],
        counts: NDArray[np.intp] | None = None,
    ) -> None:
        if cells := int(np.count_nonzero(chosen) if counts is None else counts[chosen].sum()):
            full = len(self.examples.get(sort, ())) >= _MOST_EXAMPLES
            rows = [] if full else np.flatnonzero(chosen)[:_MOST_EXAMPLES].tolist()
            self._note(sort, cells, (str(text[row]) for row in rows))

    def _note(self, sort: str, cells: int, texts: Iterable[str]) -> None:
        self.count[sort] += cells
        examples = self.examples.setdefault(sort, [])
        for text in texts:
            if len(examples) == _MOST_EXAMPLES:
                break
            if text not in examples:
                examples.append(text)

    def _strays(self, kind: Kind) -> int:
        return self.count[f"not {kind}"] - self.count["fault"]

    def _mostly(self, kind: Kind) -> bool:
        read, strays = self.count[kind], self._strays(kind)
        if not strays:
            return read > 0
        most_strays = max(1, _MOST_STRAY_SHARE * self.count["known"])
        return read >= _LEAST_CELLS_BESIDE_STRAYS and strays <= most_strays

    def _unread(self, kind: Kind) -> str:
        cells = self.count[f"not {kind}"]
        shown = ", ".join(map(repr, sorted(self.examples[f"not {kind}"])))
        return f"1 cell ({shown}) is" if cells == 1 else f"{cells:,} cells (such as {shown}) are"

    def _unclear_mark(self, beside: Mark | None, separator: str | None) -> Mark | None:
        """For a column of whole numbers, or one whose every mark has three digits after it."""
        if self.count["two-way ."] and separator in (",", None):
            return "."
        if beside or not self.count["two-way ."] + self.count["two-way ,"]:
            return beside
        return "," if self.count["two-way ,"] and separator == ";" else "."

    def _two_way_numbers(self, marks: str, fraction_marks: str) -> Iterator[str]:
        for mark in marks:
            if self.count[f"two-way {mark}"]:
                meaning = "a decimal fraction" if mark in fraction_marks else "thousands"
                yield (
                    f"has numbers such as {self.example(f'two-way {mark}')}, which is read as "
                    f"{meaning}; if that is wrong, save the file with decimal points and no "
                    "thousands separators"
                )

    def _two_way_dates(self, spelling: Spelling) -> Iterator[str]:
        if self.count["two-way date"]:
            first, other = ("day", "month")[:: -1 if spelling.day_first is False else 1]
            yield (
                f"has dates such as {self.example('two-way date')}, which are read with the "
                f"{first} first; if the {other} is first, write them as YYYY-MM-DD"
            )


def agreed_mark(censuses: Iterable[Census]) -> Mark | None:
    """The decimal mark of a table's columns of numbers, if those that show one agree."""
    marks = {each.clear_mark for each in censuses if each.clear_mark and each.kind == "numeric"}
    return marks.pop() if len(marks) == 1 else None


def _largest(values: NDArray[np.float64]) -> float:
    return float(max(np.fmax.reduce(values, initial=0.0), -np.fmin.reduce(values, initial=0.0)))


class TrainedReader:
    """For one attribute of numbers or dates. A cell's value depends on that cell and the model.

    The census of the cells that it has read serves only for the warnings.
    """

    def __init__(self, attribute: Trained, semicolons: bool = False) -> None:
        self._attribute, self._semicolons, cuts = attribute, semicolons, attribute.cuts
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
        # Where semicolons part the cells, a dot often parts thousands.
        may_be_thousands = self._semicolons and any(abs(cut) >= 1000 for cut in trained.cuts)
        return self._census.doubts_as_trained(
            trained.kind, trained.spelling, self._marks, are_fractions, may_be_thousands
        )
