"""A model's tables as the columns of one data frame."""

from typing import Any

import numpy as np

from weka_hnb.scoring.card import Card, card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.terms import Term

_NAMES = ("column", "band", "column_2", "band_2")
_FIGURES = ("effect", "rows", "observed_rate", "standard_error")


def listing(model: TrainedModel, positive: int) -> dict[str, list[Any]]:
    """A row for each line of a card, or else for each place in each column's and pair's table."""
    card = card_of(model, positive)
    rows = []
    for term in () if card else (*model.columns, *model.pairs):
        figures = _figures(term, positive)
        for cell in np.ndindex(figures.shape[:-1]):
            names = [bands.names[at] for bands, at in zip(term.axes, cell, strict=True)]
            rows.append([*_names(term, names), *figures[cell].tolist()])
    for line in card.lines if card else ():
        rows.append([*_names(line.term, line.bands), *_figures(line.term, positive)[line.cell]])
    frame = {key: [row[at] for row in rows] for at, key in enumerate((*_NAMES, *_FIGURES))}
    return frame | _points(card) if card else frame


def _names(term: Term, bands: Any) -> list[str | None]:
    columns = [each.attribute.name for each in term.axes]
    return [columns[0], bands[0], *((columns[1], bands[1]) if columns[1:] else (None, None))]


def _figures(term: Term, positive: int) -> Any:
    effects = term.effects(positive)
    rows = np.full(effects.shape, np.nan) if term.rows is None else term.rows
    return np.stack([effects, rows, term.rates(positive), term.standard_errors(positive)], axis=-1)


def _points(card: Card) -> dict[str, list[Any]]:
    lines = card.lines
    return {
        **{
            name: [int(line.points[at]) for line in lines] for name, at in card.named_totals.items()
        },
        "weight_of_evidence": [card.weights_of_evidence(line.term)[line.cell] for line in lines],
        "information_value": [
            None if line.cell[1:] else card.information_value(line.term) for line in lines
        ],
    }
