"""What a format's reader provides: the rows of data, without repeated headers, totals and notes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.header import Header, is_figure, is_value
from weka_hnb.table.matching import PADDING, tell_few
from weka_hnb.table.typer import Declared

_MOST_FOOTER_ROWS = 20
_LEAST_SUMMED_ROWS = 5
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
# The titles that mark a total, in a row that lacks no other label, one, or several.
_SURE_TITLES = (
    r"(?i)^(grand|sub)[ -]?totals?:?$",
    rf"(?i)^({_TOTAL_WORD}|sum):?$",
    rf"(?i){_TOTAL_WORD}|^sum:?$",
)
_SUM = re.compile(r"\d|^\W+$")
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
        return CellChunk(self.cells.filter(~rows), self.lines[~rows], self.where)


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


def text_types(width: int) -> dict[str, type[pl.String]]:
    """Columns go by their positions at first, since polars takes a name such as * for a pattern."""
    return dict.fromkeys(map(str, range(width)), pl.String)


def data_rows(
    source: str, header: Header, blocks: Iterable[CellChunk], notify: bool
) -> Iterator[CellChunk]:
    """Name the columns of ``blocks`` and keep their data. ``notify`` reports what is dropped."""
    sieve, held = _Sieve(header), None
    for block in blocks:
        rows = sieve.without_totals(sieve.in_use(block))
        if held is None:
            held = rows
        elif len(rows) <= _MOST_FOOTER_ROWS and len(held) * held.cells.width < _MOST_CELLS_JOINED:
            cells = pl.concat([held.cells, rows.cells], rechunk=True)
            held = CellChunk(cells, np.append(held.lines, rows.lines), rows.where)
        else:
            yield sieve.named(held)
            held = rows
    if held:
        yield sieve.named(sieve.without_footer(held))
    if notify:
        tell_few(warn, (f"{source}: {notice}" for notice in sieve.notices.values()))


class _Sieve:
    """Each test looks at a column or two of a chunk, and at the rest only if it finds something."""

    def __init__(self, header: Header) -> None:
        self._header, self._words = header, header.word_columns
        self._positions = [positions[0] for positions in header.columns.values()]
        self.notices: dict[object, str] = {}

    def named(self, rows: CellChunk) -> CellChunk:
        rows.cells.columns = list(self._header.columns)
        return rows

    def in_use(self, block: CellChunk) -> CellChunk:
        """Each named column once, without empty rows and repeated headings."""
        header, others = self._header, dict(enumerate(block.cells))
        for name, (first, *twins) in header.columns.items():
            cells = others.pop(first)
            for twin in twins:
                if (differs := _texts(cells) != _texts(others.pop(twin))).any():
                    raise InputError(
                        f"{block.place(differs.arg_true()[0])}: two columns are named {name!r} on "
                        f"{header.row.place}, and here they differ; rename one, or give "
                        f"{argument('no_header', True)} if those are no names"
                    )
        for position, cells in others.items():
            if position != header.index_column and (cell := _texts(cells).max()):
                notice = f"column {position + 1} has no name, so {cell!r} in it is ignored"
                self.notices.setdefault(position, notice)
        rows = CellChunk(block.cells[:, self._positions], block.lines, block.where)
        for heading in header.headings:
            if (repeats := _rows_of(rows, map(heading.cell, self._positions))).any():
                notice = "the column names are repeated further down; those rows are skipped"
                self.notices["repeats"] = notice
                rows = rows.without(repeats)
        return rows.without(_rows_of(rows, [""] * rows.cells.width))

    def without_totals(self, rows: CellChunk) -> CellChunk:
        """Such a row has its title in the column that it groups by, and no labels after that."""
        words, totals = self._words, np.zeros(len(rows), np.bool_)
        maybe = rows.cells
        if len(words) > 1:
            maybe = maybe.filter(_lacks_label(rows, words[0]) | _lacks_label(rows, words[-1]))
        for position in {0, *words[:_COLUMNS_SEARCHED]} if len(maybe) else ():
            if not maybe.to_series(position).str.contains(_SUBTOTAL).any():
                continue
            blank = [at for at in words if at > position] or [at for at in words if at < position]
            titles = _texts(rows.cells.to_series(position))
            groups = titles.str.replace(_SUBTOTAL, "${1}${2}")
            is_sure = titles.str.contains(_SURE_TITLES[min(len(blank), 2)])
            found = (groups != titles) & (is_sure | (groups != "") & groups.is_in(titles.implode()))
            for at in blank:
                found &= _lacks_label(rows, at)
            # A title that a row of data has too is a label, as of the oil company Total.
            found &= ~titles.is_in(titles.filter(~found).implode())
            if found.any() and not found.all():
                totals |= found.to_numpy()
                notice = f"rows such as {titles.filter(found)[0]!r} are totals, and are skipped"
                self.notices.setdefault("totals", notice)
        return rows.without(totals)

    def without_footer(self, rows: CellChunk) -> CellChunk:
        """Titled rows at the end, and those unlike the data from an empty row or from sums on."""
        end = len(rows)
        for at in range(end - 1, 0, -1)[:_MOST_FOOTER_ROWS]:
            lines_above = 1 + "".join(_row(rows, at - 1)).count("\n")
            if at == end - 1 and _is_titled(rows, at):
                end = at
            elif rows.lines[at] - rows.lines[at - 1] > lines_above or self._summarises(rows, at):
                if any(self._is_like_data(rows, row, at) for row in range(at, end)):
                    break
                end = at
        if end < len(rows):
            self.notices["footer"] = (
                f"the rows from {next(filter(None, _row(rows, end)))!r} at the end are totals or "
                "notes, and are skipped"
            )
        return rows.without(np.arange(len(rows)) >= end)

    def _summarises(self, rows: CellChunk, at: int) -> bool:
        """Whether the row has no title, and only the sums or the means of those above."""
        cells = _row(rows, at)
        if at < _LEAST_SUMMED_ROWS or not self._is_bare(cells):
            return False
        above = rows.cells[:at, :_COLUMNS_SEARCHED].cast(pl.Float64, strict=False)
        return any(
            all(map(_rounds_to, figures.row(0), cells)) for figures in (above.sum(), above.mean())
        )

    def _is_bare(self, cells: Sequence[str]) -> bool:
        """Whether a row has several figures, and nothing where other rows have words."""
        return {cells[at] for at in self._words} == {""} and sum(map(bool, cells)) > 1

    def _is_like_data(self, rows: CellChunk, row: int, above: int) -> bool:
        """Whether its figures and labels are mostly where the rows above have them."""
        cells, fit = _row(rows, row), 0
        for position, cell in enumerate(cells[:_COLUMNS_SEARCHED]):
            column = _texts(rows.cells.to_series(position).head(above))
            if not is_value(cell):
                continue
            if position not in self._words:
                fit += 1 if is_figure(cell) else -1
            elif cell in column:
                fit += 1
            elif 2 * column.n_unique() < above:
                fit -= 1
        return fit >= 0 and not self._is_bare(cells)


def _is_titled(rows: CellChunk, at: int) -> bool:
    """Whether a row is a note by itself, or a title such as "Mean" and then figures."""
    cells = _row(rows, at)
    first, *rest = filter(None, cells)
    # A full row that merely starts with such a word, like "Mean Girls", is data.
    says_total = _TOTAL.fullmatch(first.rstrip(":")) if all(cells) else _TOTAL.match(first)
    is_total = says_total and all(map(_SUM.search, rest))
    is_note = not rest and len(cells) > 1 and _NOTE.fullmatch(cells[0])
    column = rows.cells.to_series(cells.index(first))
    return bool(is_total or is_note) and (_texts(column) == first).sum() == 1


def _row(rows: CellChunk, at: int) -> list[str]:
    return [(cell or "").strip(PADDING) for cell in rows.cells.row(at)]


def _rounds_to(figure: float | None, cell: str) -> bool:
    """An empty cell contradicts no figure."""
    try:
        return not cell or abs((figure or 0) - float(cell)) <= 0.5001 / 10 ** len(
            cell.partition(".")[2]
        )
    except (ValueError, OverflowError):
        return False


def _lacks_label(rows: CellChunk, position: int) -> pl.Series:
    return _texts(rows.cells.to_series(position)).is_in(["", "-"])


def _texts(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars(PADDING).fill_null("")


def _rows_of(rows: CellChunk, texts: Iterable[str]) -> NDArray[np.bool_]:
    """Which rows consist of just these cells."""
    found = np.arange(len(rows))
    for cells, text in zip(rows.cells, texts, strict=True):
        some = cells if len(found) == len(rows) else cells.gather(found)
        # Stripping every cell would take far longer. No padding lies between ! and ~.
        may_be = some.str.contains(text, literal=True) if text else (some < "!") | (some > "~")
        may_be = may_be.fill_null(not text)
        found = found[may_be.to_numpy()][(_texts(some.filter(may_be)) == text).to_numpy()]
        if not len(found):
            break
    return np.bincount(found, minlength=len(rows)) > 0
