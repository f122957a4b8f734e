"""A model as a workbook: a card's points to add up by hand, or any other's tables."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from weka_hnb.analyst.summary import facts, quality
from weka_hnb.render.card import CHANCES, card_rows, chances_heading, instructions
from weka_hnb.render.sheets import HEADING, Look, Sheet, check_size, new_workbook
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.listing import listing
from weka_hnb.scoring.model import TrainedModel

_POINTS, _SIGNED, _PERCENT = "+0;-0;0", "+0.00;-0.00;0.00", "0.0%"
_WIDEST_TEXT = 40
_A4, _LINES_A_PAGE = 9, 64


def write(model: TrainedModel, positive: int, output: Path) -> None:
    card, schema = card_of(model, positive), model.schema
    with new_workbook(output, "Points") as book:
        if card is None:
            columns = listing(model, positive)
            cells = ([None if x != x else x for x in each] for each in columns.values())  # no NaN
            forms = ["", "", "", "", _SIGNED, "#,##0", _PERCENT, "0.00"]
            _fill(Sheet(book, "Tables"), [], list(columns), forms, list(zip(*cells, strict=True)))
            return

        shown = ("Trained", "Recalibrated")
        origin = [f"{name} {fact}." for name, fact in facts(model) if name in shown]
        title = f"Points for {schema.class_name} = {schema.class_labels[positive]}"
        heading, rows = card_rows(card)
        for rule in rows[len(rows) - len(model.pairs) :]:
            rule[:2] = f"if {rule[0]}", f"and {rule[1]}"
        forms = ["", "", *[_POINTS] * len(card.totals), "#,##0", _PERCENT, _SIGNED, "0.00"]
        sheet = Sheet(book, "Points")
        _fill(sheet, [title, *instructions(card), origin[0]], heading, forms, rows)
        sheet.page.set_paper(_A4)
        sheet.page.set_portrait()
        sheet.page.fit_to_pages(1, math.ceil(len(rows) / _LINES_A_PAGE))

        notes = [CHANCES, *instructions(card)[1:], *origin, *quality(model), ""]
        _fill(Sheet(book, "Chances"), notes, chances_heading(card), ["0", _PERCENT], card.chances())


def _fill(
    sheet: Sheet,
    notes: list[str],
    heading: list[str],
    forms: list[str],
    rows: Sequence[Sequence[Any]],
) -> None:
    """A table under a title and its notes, if any. Its texts come first, and have no number form.

    A line is ruled off from the last, unless its first place is empty.
    """
    check_size(len(rows), len(heading))
    texts = forms.count("")
    widths = [
        min(_WIDEST_TEXT, max(len(row[at] or "") for row in (heading, *rows)))
        for at in range(texts)
    ]
    widths += [max(8, *map(len, title.split())) for title in heading[texts:]]
    sheet.set_widths(widths)
    if notes:
        sheet.add(notes[:1], sheet.formats({"bold": True, "font_size": 14}))
        for line in notes[1:]:
            sheet.add([line], [None])
    looks: list[Look] = [
        {
            "num_format": form,
            "align": "right" if form else "left",
            "valign": "top",
            "text_wrap": True,
        }
        for form in forms
    ]
    sheet.make_room(heading, widths)
    sheet.add_heading(heading, sheet.formats(*(look | HEADING for look in looks)))
    looks = [look | {"bold": look["num_format"] == _POINTS} for look in looks]
    plain = sheet.formats(*looks)
    ruled = sheet.formats(*(look | {"top": 1, "top_color": "#aab2bb"} for look in looks))
    for row in rows:
        sheet.make_room([text or "" for text in row[:texts]], widths)
        sheet.add(row, ruled if row[0] else plain)
