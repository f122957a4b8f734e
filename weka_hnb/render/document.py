"""Tables as every format sees them. Figures are rounded before this point, so all agree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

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


@dataclass(frozen=True)
class Grid:
    title: str
    columns: Sequence[Heading]
    rows: Sequence[GridRow]
    footer: Sequence[GridRow] = ()
    notes: Sequence[str] = ()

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

    def split(self, widths: Sequence[int], room: int) -> Iterator["Grid"]:
        """The table in parts that fit ``room``, where they can without breaking up a group."""
        names = [at for at, column in enumerate(self.columns) if column.kind == "name"]
        part = names
        for _, span in self.spans()[len(names) :]:
            needed = sum(widths[at] for at in part + span if self.columns[at].kind != "prose")
            if needed > room and part != names and self.columns[span[0]].kind != "prose":
                yield self._with_columns(part)
                part = names
            part = part + span
        yield self._with_columns(part)

    def _with_columns(self, kept: Sequence[int]) -> "Grid":
        return replace(
            self,
            columns=[self.columns[at] for at in kept],
            rows=[[row[at] for at in kept] for row in self.rows],
            footer=[[row[at] for at in kept] for row in self.footer],
        )


@dataclass(frozen=True)
class Section:
    title: str
    tables: Sequence[Grid]
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Document:
    title: str
    facts: Sequence[tuple[str, str]]
    warnings: Sequence[str]
    sections: Sequence[Section]
    summary: Sequence[str] = ()  # paragraphs that come first
    protocol: str = ""  # goes with each LaTeX table, since those are copied out one at a time
