"""HTML: a self-contained page, or a notebook's cell. Every value but a plot's SVG is escaped."""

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
_FIGURES_CHARACTERS = 55  # what a card's figures take of a line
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
    """Roughly: prose wraps in the room that the other columns leave, and each row has padding."""
    lengths = (sum(len(cell.text) for cell in row[:2]) for row in table.rows)
    return sum(1.15 + length // (characters - _FIGURES_CHARACTERS) for length in lengths)


def _largest_step(section: Section) -> float:
    """The amount whose bar is longest. All of a section's bars are on one scale."""
    amounts = [
        abs(amount) for each in section.breakdowns for _, amount in each.steps[each.in_points :]
    ]
    return max(amounts, default=0) or 1
