"""HTML: a self-contained page with the figures, or the tables alone for a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from weka_hnb.report.document import Document
from weka_hnb.report.pages import render

if TYPE_CHECKING:
    from weka_hnb.report.illustrations import Illustration


def to_page(document: Document, illustrations: Sequence["Illustration"]) -> str:
    return render("study.html", document=document, illustrations=illustrations)


def to_notebook(document: Document) -> str:
    return render("study-notebook.html", document=document)
