"""A ranking as a workbook that is ready to hand on."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from weka_hnb.io.parts import Progress
from weka_hnb.render.sheets import (
    HEADING,
    Look,
    Sheet,
    new_workbook,
)

_NUMBER: Look = {"align": "right"}
_TEXT: Look = {"align": "left", "indent": 1, "num_format": "@"}  # text even when it is edited


def write_workbook(
    path: Path, rows: pl.DataFrame, numbers: Mapping[str, pl.Series], positive: str
) -> None:
    """``numbers`` has each of the user's columns, with null where a cell is to stay as typed."""
    ours = [name for name in rows.columns if name not in numbers]
    front = [name for name in ("rank", "points", "score", f"p_{positive}") if name in ours]
    reasons = [name for name in ours if name.startswith("reason_")]
    rest = [name for name in ours if name != "row"]
    order = list(dict.fromkeys([*front, "predicted", *numbers, *reasons, *rest, "row"]))

    columns, looks, widths = [], [], []
    for cells in map(rows.get_column, order):
        values, look = cells.to_list(), _TEXT
        width = cells.cast(pl.String).str.len_chars().fill_null(0).to_numpy().max(initial=0)
        if cells.name in numbers and numbers[cells.name].count():
            pairs = zip(numbers[cells.name], values, strict=True)
            values, look = [text if number is None else number for number, text in pairs], _NUMBER
        elif cells.dtype.is_integer():
            look = _NUMBER
        elif cells.dtype.is_float():
            look, width = _NUMBER | {"num_format": "0.0%" if cells.name != "score" else "0.00"}, 7
        columns.append(values)
        looks.append(look)
        widths.append(max(len(cells.name), width) + 2)  # a filter's button takes room

    with new_workbook(path, "Ranking") as book:
        sheet = Sheet(book, "Ranking")
        sheet.set_widths(widths)
        headings = (HEADING | {"indent": 2, "align": look["align"]} for look in looks)
        sheet.add_heading(order, sheet.formats(*headings))
        formats = sheet.formats(*looks)
        progress = Progress("filling the sheet", rows.height)
        for row in zip(*columns, strict=True):
            sheet.add(row, formats)
            progress.advance(1)
        sheet.page.autofilter(0, 0, rows.height, len(order) - 1)
        # Or Excel would mark each code such as 007, and offer to make it a number.
        sheet.page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
