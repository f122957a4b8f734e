"""What a format's reader provides: the rows of data, without repeated headers, totals and notes."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import warn
from weka_hnb.io.header import Header, is_figure
from weka_hnb.table.matching import BLANKS, PADDING, is_marker
from weka_hnb.table.typer import Declared

_MOST_FOOTER_ROWS = 20
_LEAST_SUMMED_ROWS = 5
_MOST_NOTICES = 5
_MOST_CELLS_JOINED = 4_000_000  # every block of a very wide table is short
_COLUMNS_SEARCHED = 200  # for titles and sums
_TOTAL_WORD = (
    r"(?:(?:grand|sub)[ -]?)?(?:total(?:s|e|es)?|summe|gesamt|totaal|итого|合計|合计|小計|小计)"
)
_TOTAL = re.compile(rf"(?:{_TOTAL_WORD}|sum|average|mean)\b", re.IGNORECASE)
_SUBTOTAL = (
    rf"(?i)^\s*(?:(.+) (?:{_TOTAL_WORD}|sum|count|average|mean|max|min)"
    rf"|{_TOTAL_WORD}(?::? (?:for |of |- )?(.+))?|sum):?\s*$"
)
_SURELY_TOTAL = re.compile(r"(grand|sub)[ -]?totals?:?", re.IGNORECASE)
_NOTE = re.compile(r"[`#*(].*|\S+\s.*", re.DOTALL)


@dataclass(frozen=True, eq=False)
class CellChunk:
    """Some rows of a file. A cell is text as typed, or a stored value; null or "" if empty."""

    cells: pl.DataFrame
    lines: NDArray[np.int64]  # where each row starts
    where: str  # what goes before such a number in a message, as in "loans.csv, line"

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.where} {self.lines[row]}"

    def without(self, rows: NDArray[np.bool_]) -> "CellChunk":
        if not rows.any():
            return self
        return CellChunk(self.cells.filter(pl.Series(~rows)), self.lines[~rows], self.where)


class CellSource(ABC):
    """Opening a source finds its column names. Its rows can then be read any number of times."""

    source: str  # what stands for it in messages
    names: list[str]
    separator: str | None = None
    declared: Mapping[str, Declared] = {}  # the columns that the source itself holds as labels
    skipped_last: str | None = None  # the last column, if it cannot be read

    @abstractmethod
    def chunks(self, notify: bool) -> Iterator[CellChunk]:
        """The rows of data. With ``notify``, tell of what is passed over."""


def data_rows(
    source: str, header: Header, blocks: Iterable[CellChunk], notify: bool
) -> Iterator[CellChunk]:
    """Name the columns of ``blocks`` and keep their data. ``notify`` reports what is dropped."""
    sieve, held = _Sieve(header), None
    for block in blocks:
        rows = sieve.without_subtotals(sieve.without_repeated_headers(sieve.in_use(block)))
        if held is None:
            held = rows
        elif len(rows) <= _MOST_FOOTER_ROWS and len(held) * held.cells.width < _MOST_CELLS_JOINED:
            cells = pl.concat([held.cells, rows.cells], rechunk=True)
            held = CellChunk(cells, np.append(held.lines, rows.lines), rows.where)
        else:
            yield sieve.named(held)
            held = rows
    if held is not None:
        yield sieve.named(sieve.without_summaries(sieve.without_footer(sieve.without_notes(held))))
    for notice in list(sieve.notices.values())[:_MOST_NOTICES] if notify else ():
        warn(f"{source}: {notice}")


class _Sieve:
    """Each test looks at a column or two of a chunk, and at the rest only if it finds something."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._figures = [position in header.figure_columns for position in header.names]
        self._words = [position in header.word_columns for position in header.names]
        self._totals = 0
        self.notices: dict[object, str] = {}

    def named(self, rows: CellChunk) -> CellChunk:
        cells = rows.cells.clone()
        cells.columns = list(self._header.names.values())
        return replace(rows, cells=cells)

    def in_use(self, block: CellChunk) -> CellChunk:
        header = self._header
        for position, cells in enumerate(block.cells):
            if (first := header.twins.get(position)) is not None:
                differs = cells.fill_null("") != block.cells.to_series(first).fill_null("")
                if differs.any():
                    raise InputError(
                        f"{block.place(differs.arg_true()[0])}: two columns are named "
                        f"{header.names[first]!r}, and here they differ; rename one"
                    )
            elif position not in header.names and position != header.index_column:
                for row in np.flatnonzero(~_is_blank(cells))[:1].tolist():
                    notice = (
                        f"column {position + 1} has no name, so {cells[row]!r} in it is ignored"
                    )
                    self.notices.setdefault(position, notice)
        rows = replace(block, cells=block.cells[:, list(header.names)])
        return rows.without(_rows_of(rows, [""] * len(header.names)))

    def without_repeated_headers(self, rows: CellChunk) -> CellChunk:
        for heading in self._header.headings:
            repeats = _rows_of(rows, [heading.cell(position) for position in self._header.names])
            if repeats.any():
                notice = "the column names are repeated further down; those rows are skipped"
                self.notices["repeats"] = notice
            rows = rows.without(repeats)
        return rows

    def without_subtotals(self, rows: CellChunk) -> CellChunk:
        """Such a row has its title in the column that it groups by, and then sums or nothing."""
        totals, maybe = np.zeros(len(rows), np.bool_), np.arange(len(rows))
        words = np.flatnonzero(self._words).tolist()
        if len(words) > 1:
            columns = [rows.cells.to_series(at) for at in (words[0], words[-1])]
            ends = [_is_blank(each) | _equals(each, "-") for each in columns]
            maybe = maybe[ends[0] | ends[1]]
        for position in sorted({0, *words[:_COLUMNS_SEARCHED]}) if len(maybe) else ():
            cells = rows.cells.to_series(position).gather(maybe)
            if (titled := cells.str.contains(_SUBTOTAL).fill_null(False).to_numpy()).any():
                totals[self._subtotals(rows, position, maybe[titled])] = True
        if totals.any() and not totals.all():
            self._totals += int(totals.sum())
            first = int(totals.argmax())
            title = next(cell for cell in _row(rows, first) if re.match(_SUBTOTAL, cell))
            self.notices["totals"] = (
                f"the row {title!r} is a total, and is skipped"
                if self._totals == 1
                else f"{self._totals:,} rows such as {title!r} are totals, and are skipped"
            )
            return rows.without(totals)
        return rows

    def without_notes(self, rows: CellChunk) -> CellChunk:
        """Rows at the end that an empty row sets apart, none of which is like the data."""
        end = len(rows)
        for at in range(len(rows) - 1, max(len(rows) - 1 - _MOST_FOOTER_ROWS, 0), -1):
            lines_between = rows.lines[at] - rows.lines[at - 1] - 1
            if lines_between and lines_between > "".join(_row(rows, at - 1)).count("\n"):
                if any(self._is_like_data(rows, row, at) for row in range(at, end)):
                    break
                end = at
        if end < len(rows):
            first = next(cell for cell in _row(rows, end) if cell)
            self.notices["notes"] = f"the rows from {first!r} at the end are notes, and are skipped"
        return rows.without(np.arange(len(rows)) >= end)

    def without_footer(self, rows: CellChunk) -> CellChunk:
        for _ in range(min(_MOST_FOOTER_ROWS, len(rows) - 1)):
            cells = _row(rows, len(rows) - 1)
            position, first = next((at, cell) for at, cell in enumerate(cells) if cell)
            rest = [cell for cell in cells[position + 1 :] if cell]
            # A full row that merely starts with such a word, like "Mean Girls", is data.
            says_total = _TOTAL.fullmatch(first.rstrip(":")) if all(cells) else _TOTAL.match(first)
            is_total = says_total and all(map(_is_sum, rest))
            is_note = position == 0 and not rest and len(cells) > 1 and _NOTE.fullmatch(first)
            if (
                not (is_total or is_note)
                or _equals(rows.cells.to_series(position), first).sum() > 1
            ):
                break
            notice = f"the row {first!r} at the end is a total or a note, and is skipped"
            self.notices[first] = notice
            rows = rows.without(np.arange(len(rows)) == len(rows) - 1)
        return rows

    def without_summaries(self, rows: CellChunk) -> CellChunk:
        """Rows at the end with no title and no labels, and only sums, means or extremes."""
        end = len(rows)
        while end > max(len(rows) - _MOST_FOOTER_ROWS, _LEAST_SUMMED_ROWS) and self._is_bare(
            rows, end - 1
        ):
            end -= 1
        if end == len(rows):
            return rows
        above = rows.cells[:end, :_COLUMNS_SEARCHED].select(
            pl.all().str.strip_chars(PADDING).cast(pl.Float64, strict=False)
        )
        figures = pl.concat(
            [above.sum(), above.mean(), above.median(), above.min(), above.max(), above.std()]
        )
        is_summary = np.zeros(len(rows), np.bool_)
        for at in range(end, len(rows)):
            cells = {
                position: cell
                for position, cell in enumerate(_row(rows, at)[: above.width])
                if cell
            }
            is_summary[at] = bool(cells) and any(
                all(_rounds_to(kind[position], cell) for position, cell in cells.items())
                for kind in figures.iter_rows()
            )
        if is_summary.any():
            place = rows.place(int(is_summary.argmax())).rpartition(", ")[2]
            self.notices["summaries"] = f"from {place}, rows that summarise the others are skipped"
        return rows.without(is_summary)

    def _is_bare(self, rows: CellChunk, at: int) -> bool:
        """Whether it has several figures, and nothing where other rows have words."""
        cells = _row(rows, at)
        has_words = any(cell for cell, is_word in zip(cells, self._words, strict=True) if is_word)
        return any(self._words) and not has_words and sum(map(bool, cells)) > 1

    def _subtotals(self, rows: CellChunk, position: int, titled: NDArray[np.intp]) -> list[int]:
        """Those of the rows with such a title that are totals, and no data like "Total, 4, no"."""
        words = [at for at, has_words in enumerate(self._words) if has_words and at != position]
        later = [at for at in words if at > position]
        labels = Counter(rows.cells.to_series(position).str.strip_chars(PADDING).to_list())
        found: defaultdict[str, list[int]] = defaultdict(list)
        for row, stored in zip(titled.tolist(), rows.cells[titled].iter_rows(), strict=True):
            cells = [(cell or "").strip(PADDING) for cell in stored]
            title = cells[position]
            parts = re.match(_SUBTOTAL, title)
            group = parts and (parts[1] or parts[2])
            # Before a bare "Total" may stand the group that it is the total of.
            blank = later if later and not group else words
            sums = (cell for at, cell in enumerate(cells) if cell and at not in (position, *words))
            is_clear = _SURELY_TOTAL.fullmatch(title) or (group and group in labels)
            is_likely = len(blank) > 1 and "total" in title.lower() if group else bool(blank)
            no_words = not any(cells[at].strip("-") for at in blank)
            if (is_clear or is_likely) and no_words and all(map(_is_sum, sums)):
                found[title].append(row)
        return [row for title, some in found.items() if len(some) == labels[title] for row in some]

    def _is_like_data(self, rows: CellChunk, row: int, above: int) -> bool:
        """Whether its figures and labels are mostly where the rows above have them."""
        cells = _row(rows, row)
        if self._is_bare(rows, row) and 2 * sum(map(bool, cells)) <= len(cells):
            return False
        fit = 0
        for position, cell in enumerate(cells):
            column = rows.cells.to_series(position).head(above)
            if cell in BLANKS or is_marker(cell):
                continue
            if self._figures[position]:
                fit += 1 if is_figure(cell) else -1
            elif _equals(column, cell).any():
                fit += 1
            elif 2 * column.n_unique() < len(column):
                fit -= 1
        return fit >= 0


def _row(rows: CellChunk, at: int) -> list[str]:
    return [(cell or "").strip(PADDING) for cell in rows.cells.row(at)]


def _rounds_to(figure: float | None, cell: str) -> bool:
    decimals = len(cell.partition(".")[2])
    try:
        return figure is not None and abs(figure - float(cell)) <= 0.5001 * 10.0**-decimals
    except (ValueError, OverflowError):
        return False


def _is_sum(cell: str) -> bool:
    return bool(re.search(r"\d|^\W+$", cell))


def _is_blank(cells: pl.Series) -> NDArray[np.bool_]:
    return _equals(cells, "")


def _equals(cells: pl.Series, text: str) -> NDArray[np.bool_]:
    """But for padding, which is stripped only from the few cells that pass a quicker test."""
    found = np.zeros(len(cells), np.bool_)
    if text:
        maybe = cells.str.contains(text, literal=True).fill_null(False)
    else:  # padding starts with a space, a control character or no ASCII at all
        maybe = ((cells < "!") | (cells > "\x7f")).fill_null(True)
    if maybe.any():
        stripped = cells.filter(maybe).str.strip_chars(PADDING)
        found[maybe.to_numpy()] = (stripped == text).fill_null(True).to_numpy()
    return found


def _rows_of(rows: CellChunk, texts: Sequence[str]) -> NDArray[np.bool_]:
    """Which rows consist of just these cells."""
    found = np.arange(len(rows))
    fullest_first = sorted(zip(rows.cells, texts, strict=True), key=lambda x: x[0].null_count())
    for cells, text in fullest_first:
        found = found[_equals(cells if len(found) == len(rows) else cells.gather(found), text)]
        if not len(found):
            break
    return np.bincount(found, minlength=len(rows)) > 0
