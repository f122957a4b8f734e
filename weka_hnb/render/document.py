"""A result as every format sees it. Numbers are rounded before this point, so all agree."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration

WIN_MARK, LOSS_MARK = "W", "L"
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """``text`` with control characters spelt out, since they break rows and drive terminals."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


@dataclass(frozen=True)
class Entry:
    text: str = ""
    spread: str | None = None  # follows a ±; empty keeps the room, so that means line up
    mark: str = ""
    style: Literal["plain", "best", "absent"] = "plain"


@dataclass(frozen=True)
class Heading:
    title: str
    # Names come first and are repeated when a table is split. Prose may wrap; figures never do.
    kind: Literal["name", "figure", "prose"] = "figure"
    group: str = ""  # a heading that neighbouring columns share


GridRow = Sequence[Entry]
Row = Iterable[Entry | str]


@dataclass(frozen=True)
class Grid:
    title: str
    columns: Sequence[Heading]
    rows: Sequence[GridRow]
    footer: Sequence[GridRow] = ()
    notes: Sequence[str] = ()
    stays_whole: bool = False  # however wide, since a row's figures mean nothing without its prose

    def __len__(self) -> int:
        """So a table with no rows is false."""
        return len(self.rows)

    def cells(self, column: int) -> list[Entry]:
        return [row[column] for row in (*self.rows, *self.footer)]

    def spread_width(self, column: int) -> int:
        return max((len(cell.spread or "") for cell in self.cells(column)), default=0)

    def has_marks(self, column: int) -> bool:
        return any(cell.mark for cell in self.cells(column))

    def spans(self) -> list[tuple[str, list[int]]]:
        """Each group's heading and columns. A column outside any group is a span of its own."""
        runs = groupby(range(len(self.columns)), lambda at: self.columns[at].group or at)
        return [(key if isinstance(key, str) else "", list(run)) for key, run in runs]

    def with_columns(self, kept: Sequence[int]) -> "Grid":
        return replace(
            self,
            columns=[self.columns[at] for at in kept],
            rows=[[row[at] for at in kept] for row in self.rows],
            footer=[[row[at] for at in kept] for row in self.footer],
        )


def grid(
    title: str,
    headings: Iterable[Heading | str],
    rows: Iterable[Row],
    *notes: object,
    footer: Iterable[Row] = (),
) -> Grid:
    """Text stands for a plain heading or entry. A note that is false is left out."""

    def entries(lines: Iterable[Row]) -> list[list[Entry]]:
        return [[Entry(each) if isinstance(each, str) else each for each in row] for row in lines]

    columns = [Heading(each) if isinstance(each, str) else each for each in headings]
    return Grid(title, columns, entries(rows), entries(footer), [str(n) for n in notes if n])


def plain_grid(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], note: str = ""
) -> Grid:
    """The first column names the rows. Any other that has no entries is left out."""
    table = grid(title, [Heading(headings[0], "name"), *headings[1:]], rows, note)
    filled = (at for at in range(1, len(headings)) if any(each.text for each in table.cells(at)))
    return table.with_columns([0, *filled])


def formatted(value: object, form: str) -> str:
    return "" if value is None else format(value, form)


@dataclass(frozen=True)
class Breakdown:
    """A verdict, and the amounts that add up to it, if it is a sum."""

    verdict: str
    total_name: str
    steps: Sequence[tuple[str, float]]
    in_points: bool = False  # whole numbers, of which the first is a card's start

    def spelled(self, amount: float) -> str:
        return f"{amount:+z.{0 if self.in_points else 2}f}"

    @property
    def total(self) -> float:
        return sum(amount for _, amount in self.steps)


@dataclass(frozen=True)
class Section:
    title: str
    tables: Sequence[Grid]
    remarks: Sequence[str] = ()
    breakdowns: Sequence[Breakdown] = ()
    fills_a_sheet: bool = False  # in print, it has a sheet of paper to itself


@dataclass(frozen=True)
class KeyFigure:
    """Stands in large type at the top of a page."""

    figure: str
    meaning: str
    is_bad: bool = False


@dataclass(frozen=True)
class Document:
    title: str
    facts: Sequence[tuple[str, str]]
    warnings: Sequence[str]
    sections: Sequence[Section]
    summary: Sequence[str] = ()  # paragraphs that come first
    protocol: str = ""  # goes with each LaTeX table, since those are copied out one at a time
    key_figures: Sequence[KeyFigure] = ()
    # Only a page calls it, so that text loads no matplotlib. Each plot names its section.
    illustrate: Callable[[], Sequence["Illustration"]] = tuple
    plots_first: bool = False  # within a section, before its tables
