"""HTML: a self-contained page, or a notebook's cell. Every value but a plot's SVG is escaped."""

import textwrap
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import jinja2

from weka_hnb._version import __version__
from weka_hnb.render.document import Document, Grid, Section
from weka_hnb.render.terminal import split_to_fit

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration

_PAGE_CHARACTERS = 145  # a window narrower than the page scrolls each table sideways
# A sheet of A4 at the size of print that page.html sets, in a wide font.
_SHEET_CHARACTERS, _SHEET_LINES = 112, 63
_ZOOMS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5)


def to_page(document: Document, illustrations: Sequence["Illustration"] = ()) -> str:
    plots = illustrations or document.illustrate()
    page = _templates().get_template("page.html")
    return page.render(document=document, illustrations=plots, is_page=True)


def to_notebook(document: Document) -> str:
    cell = _templates().get_template("notebook.html")
    return cell.render(document=document, illustrations=document.illustrate(), is_page=False)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("weka_hnb.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(
        version=__version__,
        split=partial(split_to_fit, characters=_PAGE_CHARACTERS),
        reach_of=_largest_step,
        zoom_of=_zoom_for_a_sheet,
    )
    return templates


def _zoom_for_a_sheet(section: Section) -> float:
    """The largest at which it prints on one sheet. One that is too long for any takes several."""
    for zoom in _ZOOMS:
        lines = sum(_printed_lines(table, _SHEET_CHARACTERS / zoom) for table in section.tables)
        if lines * zoom <= _SHEET_LINES:
            return zoom
    return _ZOOMS[2]


def _printed_lines(table: Grid, characters: float) -> float:
    prose = [at for at, column in enumerate(table.columns) if column.kind == "prose"]
    for at, column in enumerate(table.columns):
        texts = [*column.title.split(), *(cell.text for cell in table.cells(at))]
        characters -= 2 if at in prose else 2 + max(map(len, texts))
    width = max(1, int(characters / len(prose)))
    wrapped = (max(len(textwrap.wrap(row[at].text, width)) for at in prose) for row in table.rows)
    return sum(lines + 0.15 for lines in wrapped)  # with each row's padding


def _largest_step(section: Section) -> float:
    """The amount whose bar is longest. All of a section's bars are on one scale."""
    amounts = [
        abs(amount) for each in section.breakdowns for _, amount in each.steps[each.in_points :]
    ]
    return max(amounts, default=0) or 1
