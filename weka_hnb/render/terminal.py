"""Plain text. A table too wide for the terminal is split by columns; no figure is ever cut."""

import shutil
import textwrap

from rich.cells import cell_len

from weka_hnb.render.document import Breakdown, Document, Entry, Grid, printable

_GAP = "  "
_WIDEST_PROSE = 100
_PIPED_SIZE = (160, 24)


def to_text(document: Document, characters: int | None = None) -> str:
    width = characters or shutil.get_terminal_size(_PIPED_SIZE).columns

    def wrapped(text: str, indent: str = "") -> str:
        return textwrap.fill(
            printable(text),
            min(width, _WIDEST_PROSE),
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )

    indent = max((len(name) for name, _ in document.facts), default=0) + 2
    facts = (
        wrapped(f"{name}:".ljust(indent) + fact, " " * indent) for name, fact in document.facts
    )
    opening = [document.title, *map(wrapped, document.summary)]
    if document.summary:
        opening.append("")
    blocks = ["\n".join([*opening, *facts]).rstrip()]
    blocks += map(wrapped, document.warnings)
    for section in document.sections:
        if section.title and (section.tables or section.remarks):
            blocks.append(f"{section.title}\n{'=' * len(section.title)}")
        if section.remarks:
            blocks.append(wrapped(" ".join(section.remarks)))
        if section.breakdowns:
            between = "\n\n" if section.breakdowns[0].steps else "\n"
            blocks.append(between.join(map(_breakdown, section.breakdowns)))
        for table in section.tables:
            blocks.append(wrapped(table.title))
            blocks += [_grid(part, width) for part in split_to_fit(table, width)]
            blocks.append(wrapped(" ".join(table.notes)))
    return "\n\n".join(filter(None, blocks))


def _breakdown(breakdown: Breakdown) -> str:
    steps = list(breakdown.steps)
    if steps:
        steps.append((f"in all, the {breakdown.total_name}", breakdown.total))
    lines = [
        f"{breakdown.verdict}.",
        *(f"{breakdown.spelled(amount):>9}  {text}" for text, amount in steps),
    ]
    return "\n".join(map(printable, lines))


def split_to_fit(table: Grid, characters: int) -> list[Grid]:
    """The table in parts of at most this width as text, which other formats use as a gauge.

    No group of columns is broken up, and prose takes no room, since it may wrap.
    """
    if table.stays_whole:
        return [table]
    widths = _widths(table, _column_texts(table))
    kinds = [each.kind for each in table.columns]
    names = [at for at, kind in enumerate(kinds) if kind == "name"]
    parts = [names]
    for _, span in table.spans()[len(names) :]:
        needed = _room_of([at for at in parts[-1] + span if kinds[at] != "prose"], widths)
        if needed > characters and parts[-1] != names and kinds[span[0]] != "prose":
            parts.append(names)
        parts[-1] = parts[-1] + span
    return list(map(table.with_columns, parts))


def _column_texts(table: Grid) -> list[list[str]]:
    """Each column's title and cells, padded so that means, spreads and marks line up."""
    columns = []
    for at, column in enumerate(table.columns):
        spread, marked = table.spread_width(at), table.has_marks(at)
        cells = [Entry(column.title), *table.cells(at)]
        columns.append([_cell_text(cell, spread, marked) for cell in cells])
    return columns


def _cell_text(cell: Entry, spread_width: int, marked: bool) -> str:
    text = printable(cell.text)
    if cell.spread is not None and spread_width:
        text += (" ± " if cell.spread else "   ") + cell.spread.rjust(spread_width)
    return f"{text} {cell.mark:1}" if marked else text


def _widths(table: Grid, columns: list[list[str]]) -> list[int]:
    widths = [max(map(cell_len, texts)) for texts in columns]
    for heading, span in table.spans():
        widths[span[0]] += max(0, cell_len(printable(heading)) - _room_of(span, widths))
    return widths


def _room_of(span: list[int], widths: list[int]) -> int:
    return sum(widths[at] + len(_GAP) for at in span) - len(_GAP)


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding


def _grid(table: Grid, room: int) -> str:
    columns = _column_texts(table)
    widths = _widths(table, columns)
    padded = [
        [_padded(text, width, column.kind == "figure") for text in texts]
        for column, texts, width in zip(table.columns, columns, widths, strict=True)
    ]
    header, *body = (_GAP.join(row) for row in zip(*padded, strict=True))
    # Prose may run past the edge of the terminal, but its rule should not.
    rule = _GAP.join("-" * width for width in widths)[:room]
    lines = [header, rule, *body[: len(table.rows)]]
    if table.footer:
        lines += [rule, *body[len(table.rows) :]]
    if any(column.group for column in table.columns):
        headings = (
            _padded(printable(heading), _room_of(span, widths), right=True)
            for heading, span in table.spans()
        )
        lines.insert(0, _GAP.join(headings))
    return "\n".join(line.rstrip() for line in lines)
