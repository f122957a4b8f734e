"""GitHub-flavoured Markdown."""

import html
import re

from weka_hnb.render.document import Document, Entry, Grid, printable

# An underscore inside a word starts no emphasis, and is easier to read as it is.
_MARKUP = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")


def escaped(text: str) -> str:
    return html.escape(_MARKUP.sub(r"\\\g<0>", printable(text)), quote=False)


def to_markdown(document: Document) -> str:
    blocks = [
        f"# {document.title}",
        *map(escaped, document.summary),
        "\n".join(f"- **{name}:** {escaped(fact)}" for name, fact in document.facts),
        *(f"> {escaped(warning)}" for warning in document.warnings),
    ]
    for section in document.sections:
        blocks += [f"## {section.title}", *map(escaped, section.remarks)]
        for table in section.tables:
            notes = " ".join(table.notes)
            blocks += [f"### {escaped(table.title)}", _grid(table), escaped(notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _grid(table: Grid) -> str:
    titles = [column.title for column in table.columns]
    for heading, span in table.spans():
        if heading:
            titles[span[0]] = f"{heading}: {titles[span[0]]}"
    lines = [
        [escaped(title) for title in titles],
        ["---:" if column.kind == "figure" else ":---" for column in table.columns],
        *(map(_cell, row) for row in (*table.rows, *table.footer)),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(cell: Entry) -> str:
    emphasis = {"plain": "", "best": "**", "absent": "*"}[cell.style]
    parts = [
        emphasis + escaped(cell.text) + emphasis,
        cell.spread and f"± {cell.spread}",
        cell.mark,
    ]
    return " ".join(part for part in parts if part)
