"""What the cells of one column say about its type, gathered a chunk at a time."""

from collections import Counter, defaultdict

import polars as pl

from weka_hnb.data.columns import (
    DATE_READINGS,
    GAP_MARKERS,
    NUMBER_READINGS,
    Reading,
    parse,
    trimmed,
)
from weka_hnb.data.dates import MAYBE_DATE
from weka_hnb.data.numbers import LEADING_ZERO, ONE_MARK_THREE_DIGITS, plain_numbers

_MOST_EXAMPLES = 3
_ROWS_TO_JUDGE_VARIETY = 1000
# Like gaps, these are no reason to doubt a column's type, but the user should hear of them.
_FAULT = r"^(#[a-z/0]+[!?]|#+|[+-]?(inf|infinity|∞)|[-–—.]+)$"


class Evidence:
    """Counts of cells, by whether each reading makes sense of them. Gaps are not counted."""

    def __init__(self) -> None:
        self.cells = 0
        self.faults = 0
        self.unread: Counter[Reading] = Counter()
        self.examples: defaultdict[Reading, list[str]] = defaultdict(list)  # of unread cells
        self.distinct_numbers = 0  # at least
        self.has_leading_zero = False
        self.two_way_number: str | None = None
        self.two_way_date: str | None = None

    def read(self, reading: Reading) -> int:
        return self.cells - self.unread[reading]

    def add(self, cells: pl.Series) -> None:
        values = plain_numbers(cells)
        is_plain = values.is_not_null()
        if is_plain.any():
            self._add_plain_numbers(cells.filter(is_plain))
            self._note_variety(values)
        if not is_plain.all():
            others = cells.filter(~is_plain).alias("text").value_counts()
            if others.height > 1 or others["text"][0] not in ("", None):
                self._add_spellings(trimmed(others["text"]), others["count"])

    def _add_plain_numbers(self, cells: pl.Series) -> None:
        """The common case, which needs no parsing by each reading."""
        self.cells += len(cells)
        for reading in DATE_READINGS:
            self._add_unread(reading, cells, len(cells))
        if cells.dtype == pl.String:
            self._note_spelling(cells)
            pointed = cells.filter(cells.str.contains(".", literal=True))
            fractions = pointed.filter(~pointed.str.contains(ONE_MARK_THREE_DIGITS))
            self._add_unread("decimal comma", fractions, len(fractions))

    def _add_spellings(self, text: pl.Series, counts: pl.Series) -> None:
        lower = text.str.to_lowercase()
        known = text.is_not_null() & ~lower.is_in(GAP_MARKERS)
        self.faults += int(counts.filter(known & lower.str.contains(_FAULT)).sum())
        text, counts = text.filter(known), counts.filter(known)
        self.cells += int(counts.sum())
        values: dict[Reading, pl.Series] = {}
        for readings, hint in ((NUMBER_READINGS, "[0-9０-９]"), (DATE_READINGS, MAYBE_DATE)):
            if text.str.contains(hint).any():
                values |= {reading: parse(text, reading) for reading in readings}
        for reading in (*NUMBER_READINGS, *DATE_READINGS):
            if reading in values:
                unread = values[reading].is_null()
                self._add_unread(reading, text.filter(unread), int(counts.filter(unread).sum()))
            else:
                self._add_unread(reading, text, int(counts.sum()))
        for reading in values.keys() & NUMBER_READINGS:
            self._note_spelling(text.filter(values[reading].is_not_null()))
            self._note_variety(values[reading])
        if "day first" in values and self.two_way_date is None:
            self.two_way_date = _least(text.filter(values["day first"] != values["month first"]))

    def _add_unread(self, reading: Reading, spellings: pl.Series, cells: int) -> None:
        self.unread[reading] += cells
        examples = self.examples[reading]
        if len(examples) < _MOST_EXAMPLES and cells:
            found = spellings.head(_ROWS_TO_JUDGE_VARIETY).cast(pl.String).to_list()
            examples[:] = sorted({*examples, *found})[:_MOST_EXAMPLES]

    def _note_spelling(self, numbers: pl.Series) -> None:
        self.has_leading_zero = self.has_leading_zero or numbers.str.contains(LEADING_ZERO).any()
        if self.two_way_number is None:
            self.two_way_number = _least(
                numbers.filter(numbers.str.contains(ONE_MARK_THREE_DIGITS))
            )

    def _note_variety(self, values: pl.Series) -> None:
        distinct = values.drop_nulls().head(_ROWS_TO_JUDGE_VARIETY).n_unique()
        self.distinct_numbers = max(self.distinct_numbers, distinct)


def _least(text: pl.Series) -> str | None:
    return str(text.min()) if len(text) else None
