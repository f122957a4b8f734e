"""A model as a workbook of whole points, which a person can add up by hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.analyst.export.formats import lookup_tables
from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, note
from weka_hnb.render.card import conditions, instructions
from weka_hnb.render.sheets import HEADING, Look, Sheet, new_workbook
from weka_hnb.scoring.bands import MISSING, Bands
from weka_hnb.scoring.card import Card
from weka_hnb.scoring.tables import Term, Terms, strongest_first

MOST_POINTS = 1_000_000  # cells in all the tables
_LARGEST_OPTION = 1e9
_POINTS: Look = {"num_format": "+0;-0;0", "bold": True}
_TITLE: Look = {"bold": True, "font_size": 14}
_RIGHT: Look = {"align": "right"}
_FIGURES = ("rows", "observed_rate", "weight_of_evidence")
_A4, _LINES_A_PAGE = 9, 64
_SCALE_STEPS = range(-8, 9)


@dataclass(frozen=True)
class _Rounding:
    """With two classes there is one total. With more, each class has its own."""

    terms: Terms
    positive: int
    base_score: int
    points_to_double: float

    @property
    def labels(self) -> Sequence[str]:
        return self.terms.model.schema.class_labels

    @property
    def totals(self) -> list[str]:
        return ["points"] if len(self.labels) == 2 else [f"points for {x}" for x in self.labels]

    def points(self, log_values: Floats) -> Ints:
        """The last axis has a place for each class, and gets one for each total."""
        if len(self.labels) == 2:
            log_values = log_values[..., [self.positive]] - log_values[..., [1 - self.positive]]
        else:
            log_values = log_values - log_values.mean(axis=-1, keepdims=True)
        return np.rint(log_values * self.points_to_double / math.log(2)).astype(np.int64)


def write(terms: Terms, positive: int, output: Path, **scale: Any) -> None:
    if not terms.is_card:
        _write_rounded(terms, positive, output, **scale)
        return
    if scale:
        raise InputError(
            f"a card's points are set at training; give {argument(min(scale))} to train"
        )
    with new_workbook(output, "Points") as book:
        _add_card(Sheet(book, "Points"), Card(terms, positive))


def _add_card(sheet: Sheet, card: Card) -> None:
    """On one sheet of A4."""
    schema = card.terms.model.schema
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
    cells = card.cells()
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
    sheet.add()
    wrapped = HEADING | {"text_wrap": True}
    aligned = [wrapped | (_RIGHT if "num_format" in look else {}) for look in looks]
    sheet.make_room(heading, widths)
    sheet.add_heading(heading, sheet.formats(*aligned))
    for cells_of_line in lines:
        sheet.make_room([text or "" for text in cells_of_line[:2]], widths)
        sheet.add(cells_of_line, ruled if cells_of_line[0] else plain)


def _write_rounded(
    terms: Terms, positive: int, output: Path, base_score: int = 600, points_to_double: float = 20
) -> None:
    if not (0 < points_to_double <= _LARGEST_OPTION and abs(base_score) <= _LARGEST_OPTION):
        raise InputError(
            f"{argument('points_to_double')} must be above 0, and it and {argument('base_score')} "
            f"at most {_LARGEST_OPTION:,.0f} in size"
        )
    card, tables = _Rounding(terms, positive, base_score, points_to_double), lookup_tables(terms)
    cells = sum(term.log_values[..., 0].size for term in tables) * len(card.totals)
    if cells > MOST_POINTS:
        raise InputError(
            f"the workbook would hold {cells:,} points, past the limit of {MOST_POINTS:,}; "
            "train with fewer pairs, parents or labels"
        )
    tables = [tables[at] for at in strongest_first([term.strength(positive) for term in tables])]
    grids = [term for term in tables if len(term.axes) > 1 and card.points(term.log_values).any()]
    # A pair's groups of labels are named beside the labels, so such a column is always listed.
    grouped = {b.column: b for term in grids for b in term.axes if _has_groups(b)}
    singles = [term for term in tables if len(term.axes) == 1]
    singles += [terms.columns[at] for at in grouped if terms.columns[at] not in singles]
    with new_workbook(output, "Points") as book:
        _add_points(Sheet(book, "Points"), card, singles, grouped, bool(grids))
        if grids:
            _add_grids(Sheet(book, "Combinations"), card, grids)
        _add_scale(Sheet(book, "Scale"), card, len(tables) + 1)
    if grids and terms.is_scorecard:
        shorter = argument("lines", 45)
        note(f"{len(grids)} pairs have points too; train with {shorter} for a shorter card")


def _has_groups(bands: Bands) -> bool:
    return not bands.is_scale and len(bands) <= bands.attribute.size


def _names(bands: Bands) -> list[str]:
    """They leave no doubt about a value on a cut, and fit any number of labels in a group."""
    names = list(bands.names)
    if bands.is_scale and not bands.is_whole:
        for band, first, last in bands.runs[1:-1]:
            names[band] = bands.range_name(first, last)
    if _has_groups(bands):
        for band in np.flatnonzero(np.bincount(bands.groups) > 1).tolist():
            names[band] = f"group {band + 1}"
    unseen = [] if bands.is_scale else [bands.apart("any other")]
    names[-1] = " or ".join(unseen + [bands.apart(MISSING)] * (not bands.attribute.gap_is_value))
    return names  # the last is empty where no value can take that place


def _add_points(
    sheet: Sheet,
    card: _Rounding,
    singles: Sequence[Term],
    grouped: dict[int, Bands],
    has_grids: bool,
) -> None:
    model, label = card.terms.model, card.labels[card.positive]
    heading = ["column", "band", *card.totals, "rows", f"share {label}"]
    if grouped:
        heading.append("in combinations")
    looks: list[Look] = [{}, {}, *[_POINTS] * len(card.totals)]
    looks += [{"num_format": "#,##0"}, {"num_format": "0.0%"}, {"indent": 1}]
    formats = sheet.formats(*looks)
    ruled = sheet.formats(
        *({**look, "top": 1, "top_color": "#aab2bb"} for look in [{"bold": True}, *looks[1:]])
    )
    blocks = [_lines(card, term, grouped.get(term.columns[0])) for term in singles]
    widths = [max(14, len(text)) for text in heading]
    for at in (0, 1):
        widths[at] = max([widths[at], *(len(line[at]) for lines in blocks for line in lines)])
    sheet.set_widths(widths)

    sheet.add([f"Points for {model.schema.class_name} = {label}"], sheet.formats(_TITLE))
    grids = ", and one from each table under Combinations" if has_grids else ""
    sheet.add_notes([f"Take the starting points. Add those of one band of each column{grids}."])
    whole = any(term.axes[0].is_whole for term in singles)
    fractions = "Between two bands of whole numbers, take the higher. " if whole else ""
    sheet.add_notes([f"{fractions}The sheet Scale says what a total means."])
    sheet.add()
    aligned = [HEADING | (_RIGHT if "num_format" in look else look) for look in looks]
    sheet.add_heading(heading, sheet.formats(*aligned))
    start = card.base_score + card.points(model.fitted.log_prior)
    rows = model.class_weights.sum()
    share = model.class_weights[card.positive] / rows
    sheet.add(["starting points", "every case", *start.tolist(), rows, share], ruled)
    for lines in blocks:
        for at, line in enumerate(lines):
            sheet.add(line, formats if at else ruled)


def _lines(card: _Rounding, term: Term, in_pairs: Bands | None) -> list[list[Any]]:
    """One for each band. Neighbouring bins with equal points share a line."""
    (bands,), points = term.axes, card.points(term.log_values)
    if bands.is_scale:
        bins = points[: len(bands.runs)]
        joins = [False, *(bins[1:] == bins[:-1]).all(axis=1).tolist()]
        term, points = term.merged(joins), np.delete(points, np.flatnonzero(joins), axis=0)
    rates, groups = term.rates(card.positive), _names(in_pairs) if in_pairs else []
    return [
        [
            term.name,
            name,
            *points[at].tolist(),
            None if term.rows is None else term.rows[at],
            None if np.isnan(rates[at]) else rates[at],
            *([groups[in_pairs.places[at]]] if in_pairs else []),
        ]
        for at, name in enumerate(_names(term.axes[0]))
        if name
    ]


def _add_grids(sheet: Sheet, card: _Rounding, grids: Sequence[Term]) -> None:
    """A table's last column runs across, and its others down."""
    names = {bands: _names(bands) for term in grids for bands in term.axes}
    down, across = max(len(term.axes) - 1 for term in grids), max(len(t.axes[-1]) for t in grids)
    leading = [b for term in grids for b in term.axes[:-1]]
    widest = max(len(text) for bands in leading for text in (*names[bands], bands.attribute.name))
    sheet.set_widths([widest] * down + [11] * across)
    sheet.page.fit_to_pages(1, 0)
    title, bold, side, top, points = sheet.formats(
        _TITLE | {"font_size": 12},
        {"bold": True},
        HEADING,
        HEADING | _RIGHT | {"bold": False, "text_wrap": True},
        _POINTS | {"bold": False},
    )
    for term in grids:
        *sides, last = term.axes
        shown = [at for at, name in enumerate(names[last]) if name]
        blank = [None] * (down - len(sides))
        tables = np.moveaxis(card.points(term.log_values), -1, 0)
        for total, table in zip(card.totals, tables, strict=True):
            sheet.add([f"{term.name}: {total}"], [title])
            above = [*[None] * down, last.attribute.name]
            sheet.add(above, [None] * down + [bold])
            heading = [*(b.attribute.name for b in sides), *blank, *(names[last][i] for i in shown)]
            sheet.add(heading, [side] * down + [top] * len(shown))
            for places in np.ndindex(table.shape[:-1]):
                line = [names[bands][at] for bands, at in zip(sides, places, strict=True)]
                if all(line):
                    cells = [*line, *blank, *table[places][shown].tolist()]
                    sheet.add(cells, [None] * down + [points] * len(shown))
            sheet.add()


def _add_scale(sheet: Sheet, card: _Rounding, addends: int) -> None:
    model, label = card.terms.model, card.labels[card.positive]
    base, double, history = card.base_score, card.points_to_double, model.provenance
    if len(card.labels) == 2:
        meaning = [
            f"A total of {base:,} is an even chance of {label}, and each {double:g} points more "
            "double the odds.",
            f"The score in a ranking is (total - {base}) × ln 2 / {double:g}.",
        ]
        heading = ["total", f"odds of {label}", "probability"]
    else:
        meaning = [
            "Each class has its own total, and the highest is the likeliest.",
            f"Each {double:g} points of lead double the odds of one class against another.",
        ]
        base, heading = 0, ["lead", "odds", "probability, of the two"]
    sheet.set_widths([max(14, len(text)) for text in heading])
    sheet.add(["What a total means"], sheet.formats(_TITLE))
    sheet.add_notes(
        [
            *meaning,
            f"Points are rounded, so a total can be off by up to {addends / 2:g}, though seldom "
            f"by more than {math.ceil(math.sqrt(addends / 3))}.",
            f"The model is {model.learner}, trained on {history['rows']:,} rows of "
            f"{history['source']}, {history['trained'][:10]}.",
            "Rows and shares are those of training."
            if model.value_weights is not None
            else "It does not record the rows of each band; train it again to see them.",
        ]
    )
    sheet.add()
    sheet.add(heading, sheet.formats(HEADING | _RIGHT) * len(heading))
    formats = sheet.formats({}, _RIGHT, {"num_format": "0.0%"})
    for step in _SCALE_STEPS:
        odds = f"{2**step} to 1" if step >= 0 else f"1 to {2**-step}"
        sheet.add([base + step * double, odds, 1 / (1 + 2.0**-step)], formats)
