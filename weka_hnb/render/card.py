"""A card as a person reads it and adds it up."""

import numpy as np

from weka_hnb.render.document import Entry, Grid, Heading, Section, plain_grid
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
    totals = [Heading(total.replace("points_", "points for ", 1)) for total in card.totals]
    figures = [*totals, Heading("rows"), Heading(f"share {label}"), Heading("WoE")]
    bands = [[Entry("start"), Entry("every case"), *_points(card.start.tolist(), "d")]]
    bands[0] += [Entry()] * 4
    for line in card.lines:
        if len(line.bands) == 1:
            is_first = line.cell == (0,)
            name = Entry(line.term.name if is_first else "")
            value = Entry(f"{card.information_value(line.term):.2f}" if is_first else "")
            bands.append([name, Entry(line.bands[0]), *_figures(card, line), value])
    headings = [Heading("column", "name"), Heading("band", "prose"), *figures, Heading("IV")]
    notes = ["WoE is a line's weight of evidence in training, and IV a column's information value."]
    if against := [line for line in card.lines if _goes_against_its_rows(card, line)]:
        named = "; ".join(" and ".join(conditions(line)) for line in against)
        notes.append(
            f"These lines' points go against their own rows' share of {label!r}, since other "
            f"lines already count for those rows. {named}."
        )
    tables = [Grid("", headings, bands, notes=notes, stays_whole=True)]
    if rules := [line for line in card.lines if len(line.bands) > 1]:
        rows = [[*map(Entry, conditions(line)), *_figures(card, line)] for line in rules]
        headings = [Heading("if", "prose"), Heading("and", "prose"), *figures]
        tables.append(Grid("Rules: add each one that holds", headings, rows, stays_whole=True))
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
    assert term.rows is not None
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


def _points(points: list[int], form: str) -> list[Entry]:
    return [Entry(format(each, form) if each else "0", style="best") for each in points]


def _figures(card: Card, line: Line) -> list[Entry]:
    term, cell = line.term, line.cell
    assert term.rows is not None
    points = _points(line.points.tolist(), "+d")
    if not term.rows[cell]:
        return [*points, Entry("0"), Entry(), Entry()]
    rate, evidence = term.rates(card.positive)[cell], card.weights_of_evidence(term)[cell]
    return [*points, *map(Entry, (f"{term.rows[cell]:,.0f}", f"{rate:.1%}", f"{evidence:+z.2f}"))]
