"""HTML: a self-contained page with the figures, or the tables alone for a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from weka_hnb.render.document import Document, Grid
from weka_hnb.render.pages import render
from weka_hnb.render.terminal import split_to_fit

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration

_PAGE_CHARACTERS = 145  # a window narrower than the page scrolls each table sideways


def _split(table: Grid) -> list[Grid]:
    return split_to_fit(table, _PAGE_CHARACTERS)


def to_page(document: Document, illustrations: Sequence["Illustration"]) -> str:
    return render("study.html", document=document, split=_split, illustrations=illustrations)


def to_notebook(document: Document) -> str:
    return render("study-notebook.html", document=document, split=_split)
