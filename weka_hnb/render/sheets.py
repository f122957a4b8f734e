"""Writing workbooks in which text stays text."""

import math
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import replacing
from weka_hnb.core.notices import argument

MOST_SHEET_ROWS, MOST_SHEET_COLUMNS = 1_048_576, 16_384
_MOST_CHARACTERS = 32_767
_WIDEST, _ACROSS_A_PAGE = 60, 220  # characters
_LINE_HEIGHT, _TALLEST = 15, 409  # in points
HEADING = {"bold": True, "bg_color": "#dde2e7", "bottom": 1}

Look = dict[str, Any]  # the properties of an xlsxwriter format


@contextmanager
def new_workbook(path: Path, title: str) -> Iterator[Any]:
    with replacing(path) as scratch, tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(scratch, {"constant_memory": True, "tmpdir": folder})
        book.use_zip64()
        book.set_properties({"title": title, "author": "weka_hnb"})  # as io.outputs knows it
        try:
            yield book
        except BaseException:
            for sheet in book.worksheets():
                sheet._opt_close()  # or Windows could not remove the folder
            raise
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error


class _Exact(float):
    """xlsxwriter prints 16 digits of a number, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


class Sheet:
    """Filled a row at a time, from the top."""

    def __init__(self, book: Any, name: str) -> None:
        self._book, self.page = book, book.add_worksheet(name)
        self.rows = 0

    def formats(self, *looks: Look) -> list[Any]:
        return [self._book.add_format(look) for look in looks]

    def set_widths(self, characters: Sequence[float]) -> None:
        """They also settle how the sheet is printed."""
        widths = [min(_WIDEST, 1.1 * width + 2) for width in characters]
        for at, width in enumerate(widths):
            self.page.set_column(at, at, width)
        if sum(widths) > _ACROSS_A_PAGE / 1.5:
            self.page.set_landscape()
        self.page.fit_to_pages(math.ceil(sum(widths) / _ACROSS_A_PAGE), 0)

    def make_room(self, texts: Sequence[str], widths: Sequence[int]) -> None:
        """For the next row's wrapped text, since not every program grows a row by itself."""
        wrapped = (len(textwrap.wrap(*each)) for each in zip(texts, widths, strict=False))
        self.page.set_row(self.rows, min(_TALLEST, _LINE_HEIGHT * max([1, *wrapped])))

    def add_heading(self, cells: Sequence[str], formats: Sequence[Any]) -> None:
        """One that stays in view, and is printed on every page."""
        self.page.repeat_rows(self.rows)
        self.add(cells, formats)
        self.page.freeze_panes(self.rows, 0)

    def add(self, cells: Sequence[Any] = (), formats: Sequence[Any] = ()) -> None:
        """None leaves a cell empty."""
        page, row = self.page, self.rows
        for at, (cell, look) in enumerate(zip(cells, formats, strict=False)):
            if isinstance(cell, str):
                self._add_text(at, cell, look)
            elif cell is None:
                page.write_blank(row, at, None, look)
            else:
                page.write_number(row, at, _Exact(cell), look)
        self.rows += 1

    def _add_text(self, column: int, text: str, look: Any) -> None:
        if len(text) > _MOST_CHARACTERS:
            raise InputError(
                f"the text {text[:20]!r}... has {len(text):,} characters, and a workbook's cell "
                f"holds {_MOST_CHARACTERS:,}; shorten it"
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # older xlsxwriters take it for XML
            self.page.write_rich_string(self.rows, column, text[0], text[1], text[2:])
        else:
            self.page.write_string(self.rows, column, text, look)


def check_size(rows: int, columns: int) -> None:
    if rows >= MOST_SHEET_ROWS or columns > MOST_SHEET_COLUMNS:
        raise InputError(
            f"a sheet holds {MOST_SHEET_ROWS - 1:,} rows under its heading and "
            f"{MOST_SHEET_COLUMNS:,} columns, and this table has more; write it as CSV, or keep a "
            f"ranking's best rows with {argument('top')}"
        )
