"""A card as a person reads it and adds it up."""

from dataclasses import replace
from typing import Any

import numpy as np

from weka_hnb.render.document import Entry, Grid, Heading, Section, formatted, plain_grid
from weka_hnb.scoring.card import Card, Line

CARD, CHANCES = "The card", "What a total means"
_LEAST_REVERSAL = 0.05  # in log-odds


def card_section(card: Card) -> Section:
    label = card.model.schema.class_labels[card.positive]
    if not card.lines:
        remark = (
            "The card is empty: the rows hold no evidence beyond chance for any line. "
            f"Every case gets {card.start[card.own_total]:,} points."
        )
        return Section(CARD, [], [remark])
    titles, rows = card_rows(card)
    forms = ["", "", *["+d"] * len(card.totals), ",.0f", ".1%", "+z.2f", ".2f"]
    entries = [list(map(_entry, row, forms)) for row in rows]
    entries[0] = [replace(each, text=each.text.lstrip("+")) for each in entries[0]]
    figures = list(map(Heading, titles[2:]))
    bands = len(rows) - len(card.model.pairs)
    notes = ["WoE is a line's weight of evidence in training, and IV a column's information value."]
    if against := [line for line in card.lines if _goes_against_its_rows(card, line)]:
        named = "; ".join(" and ".join(conditions(line)) for line in against)
        notes.append(
            f"These lines' points go against their own rows' share of {label!r}, since other "
            f"lines already count for those rows. {named}."
        )
    headings = [Heading("column", "name"), Heading("band", "prose"), *figures]
    tables = [Grid("", headings, entries[:bands], notes=notes, stays_whole=True)]
    if rules := [row[:-1] for row in entries[bands:]]:
        headings = [Heading("if", "prose"), Heading("and", "prose"), *figures[:-1]]
        tables.append(Grid("Rules: add each one that holds", headings, rules, stays_whole=True))
    return Section(CARD, tables, instructions(card), fills_a_sheet=True)


def chances_section(card: Card) -> Section:
    rows = [[f"{total:,}", percent(chance)] for total, chance in card.chances()]
    return Section(CHANCES, [plain_grid("", chances_heading(card), rows)])


def chances_heading(card: Card) -> list[str]:
    if len(card.totals) > 1:
        return ["lead in points", "the leader's chance, of the two"]
    return ["points", f"chance of {card.model.schema.class_labels[card.positive]}"]


def percent(share: float) -> str:
    """Never 0% or 100%, which no model of counts can mean."""
    if share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if share > 0.999 else f"{share:.1%}"


def _goes_against_its_rows(card: Card, line: Line) -> bool:
    """A column's points have a mean of 0, so its weights of evidence are centred too."""
    term, cell = line.term, line.cell
    evidence = card.weights_of_evidence(term)
    typical = np.average(evidence, weights=term.rows) if len(cell) == 1 else 0.0
    effect = term.effects(card.positive)[cell]
    against = -np.sign(effect) * np.array([evidence[cell], evidence[cell] - typical, -effect])
    return bool(term.rows[cell] and against.min() > _LEAST_REVERSAL)


def conditions(line: Line) -> list[str]:
    named = zip(line.term.axes, line.bands, strict=True)
    return [f"{bands.attribute.name}: {band}" for bands, band in named]


def instructions(card: Card) -> list[str]:
    schema, (base_score, odds, double, higher_is) = card.model.schema, card.scale
    label = f"{schema.class_name} = {schema.class_labels[card.positive]}"
    adding = "Add up the start and one band of each column."
    if card.model.pairs:
        adding = "Add up the start, one band of each column, and each rule that holds."
    if len(card.totals) > 1:
        verb = "halves" if higher_is == "safer" else "doubles"
        lead = f"A lead of {double:.4g} points {verb} the odds of one class against another."
        return [f"{adding} Each class has its own total.", lead]
    chance = f"{odds:.4g} to 1" if odds >= 1 else f"1 to {1 / odds:.4g}"
    return [
        adding,
        f"At {base_score:,} points the odds of {label} are {chance}, and each "
        f"{double:.4g} more {'halve' if higher_is == 'safer' else 'double'} them.",
    ]


def card_rows(card: Card) -> tuple[list[str], list[list[Any]]]:
    """The heading, and a row for the start, each band and each rule. None is an empty place."""
    totals = [total.replace("points_", "points for ", 1) for total in card.totals]
    label = card.model.schema.class_labels[card.positive]
    rows = [["start", "every case", *card.start.tolist(), None, None, None, None]]
    for line in card.lines:
        term, cell, is_first = line.term, line.cell, line.cell == (0,)
        words = conditions(line) if cell[1:] else [term.name if is_first else None, line.bands[0]]
        shares = [term.rates(card.positive)[cell], card.weights_of_evidence(term)[cell]]
        figures = [term.rows[cell], *(shares if term.rows[cell] else [None, None])]
        value = card.information_value(term) if is_first else None
        rows.append([*words, *line.points.tolist(), *figures, value])
    return ["column", "band", *totals, "rows", f"share {label}", "WoE", "IV"], rows


def _entry(value: Any, form: str) -> Entry:
    if form == "+d":  # points
        return Entry(f"{value:+d}" if value else "0", style="best")
    return Entry(formatted(value, form))
