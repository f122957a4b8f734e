"""A model as a workbook: a card's points to add up by hand, or any other's tables."""

import math
from pathlib import Path
from typing import Any

from weka_hnb.analyst.summary import facts, quality
from weka_hnb.render.card import CHANCES, chances_heading, conditions, instructions
from weka_hnb.render.sheets import HEADING, Look, Sheet, new_workbook
from weka_hnb.scoring.card import Card, card_of
from weka_hnb.scoring.listing import listing
from weka_hnb.scoring.model import TrainedModel

_POINTS: Look = {"num_format": "+0;-0;0", "bold": True}
_TITLE: Look = {"bold": True, "font_size": 14}
_RIGHT: Look = {"align": "right"}
_FIGURES = ("rows", "observed_rate", "weight_of_evidence")
_A4, _LINES_A_PAGE = 9, 64
_FORMATS = {
    "effect": "+0.00;-0.00;0.00",
    "rows": "#,##0",
    "observed_rate": "0.0%",
    "standard_error": "0.00",
}


def write(model: TrainedModel, positive: int, output: Path) -> None:
    with new_workbook(output, "Points") as book:
        if card := card_of(model, positive):
            _add_card(Sheet(book, "Points"), card)
            _add_chances(Sheet(book, "Chances"), card)
        else:
            _add_tables(Sheet(book, "Tables"), listing(model, positive))


def _add_tables(sheet: Sheet, columns: dict[str, list[Any]]) -> None:
    """What ``Model.tables`` gives, cell for cell."""
    texts = ([name, *map(str, filter(None, cells))] for name, cells in columns.items())
    sheet.set_widths([len(x[0]) if x[0] in _FORMATS else max(map(len, x)) for x in texts])
    formats = sheet.formats(*({"num_format": _FORMATS.get(name, "General")} for name in columns))
    headings = sheet.formats(*(HEADING | (_RIGHT if name in _FORMATS else {}) for name in columns))
    sheet.add_heading(list(columns), headings)
    for row in zip(*columns.values(), strict=True):
        sheet.add([None if isinstance(x, float) and math.isnan(x) else x for x in row], formats)


def _origin(model: TrainedModel) -> list[str]:
    """The data, the date and the quality, in the words of the model's page."""
    shown = ("Trained", "Recalibrated")
    return [*(f"{name} {fact}." for name, fact in facts(model) if name in shown), *quality(model)]


def _add_chances(sheet: Sheet, card: Card) -> None:
    heading = chances_heading(card)
    sheet.set_widths(list(map(len, heading)))
    sheet.add([CHANCES], sheet.formats(_TITLE))
    sheet.add_notes([*instructions(card)[1:], *_origin(card.model), ""])
    sheet.add(heading, sheet.formats(HEADING | _RIGHT) * 2)
    formats = sheet.formats({}, {"num_format": "0.0%"})
    for row in card.chances():
        sheet.add(row, formats)


def _add_card(sheet: Sheet, card: Card) -> None:
    """On one sheet of A4."""
    schema = card.model.schema
    label = schema.class_labels[card.positive]
    totals = [total.replace("points_", "points for ", 1) for total in card.totals]
    heading = ["column", "band", *totals, "rows", f"share {label}", "WoE", "IV"]
    looks: list[Look] = [{"bold": True, "text_wrap": True}, {"text_wrap": True}]
    looks += [_POINTS] * len(totals)
    looks += [{"num_format": form} for form in ("#,##0", "0.0%", "+0.00;-0.00;0.00", "0.00")]
    looks = [look | {"valign": "top"} for look in looks]
    plain = sheet.formats(*looks)
    ruled = sheet.formats(*(look | {"top": 1, "top_color": "#aab2bb"} for look in looks))
    lines: list[list[Any]] = [["start", "every case", *card.start.tolist(), None, None, None, None]]
    cells = listing(card.model, card.positive)
    for at, line in enumerate(card.lines):
        is_rule, is_first = len(line.cell) > 1, line.cell == (0,)
        words = [line.term.name if is_first else None, line.bands[0]]
        if is_rule:
            words = [
                f"{word} {each}" for word, each in zip(("if", "and"), conditions(line), strict=True)
            ]
        figures = [cells[key][at] if cells["rows"][at] else None for key in _FIGURES]
        lines.append(
            [
                *words,
                *line.points.tolist(),
                *figures,
                cells["information_value"][at] if is_first else None,
            ]
        )
    widths = [min(40, max(len(line[at] or "") for line in [heading, *lines])) for at in (0, 1)]
    widths += [max(6, *map(len, text.split())) for text in heading[2:]]
    sheet.set_widths(widths)
    sheet.page.set_paper(_A4)
    sheet.page.set_portrait()
    sheet.page.fit_to_pages(1, math.ceil(len(lines) / _LINES_A_PAGE))
    sheet.add([f"Points for {schema.class_name} = {label}"], sheet.formats(_TITLE))
    sheet.add_notes(instructions(card))
    sheet.add_notes(_origin(card.model)[:1])
    wrapped = HEADING | {"text_wrap": True}
    aligned = [wrapped | (_RIGHT if "num_format" in look else {}) for look in looks]
    sheet.make_room(heading, widths)
    sheet.add_heading(heading, sheet.formats(*aligned))
    for cells_of_line in lines:
        sheet.make_room([text or "" for text in cells_of_line[:2]], widths)
        sheet.add(cells_of_line, ruled if cells_of_line[0] else plain)
