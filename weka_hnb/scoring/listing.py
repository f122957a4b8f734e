"""A model's tables as the columns of one data frame."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, product, repeat
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.scoring.card import Card, card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.terms import Term

_COLUMNS = (
    "column",
    "band",
    "column_2",
    "band_2",
    "effect",
    "rows",
    "observed_rate",
    "standard_error",
)


def listing(model: TrainedModel, positive: int) -> dict[str, list[Any]]:
    """A row for each line of a card, or else for each place in each column's and pair's table."""
    card = card_of(model, positive)
    lines = [(line.term, line.cell, line.bands) for line in card.lines] if card else _places(model)
    figures = cache(partial(_figures, positive=positive))
    rows = []
    for term, cell, bands in lines:
        names = [*chain(*zip((each.attribute.name for each in term.axes), bands, strict=True))]
        rows.append([*[*names, None, None][:4], *figures(term)[cell].tolist()])
    frame = {name: [row[at] for row in rows] for at, name in enumerate(_COLUMNS)}
    return frame | _points(card) if card else frame


def _places(model: TrainedModel) -> Iterator[tuple[Term, tuple[int, ...], tuple[str, ...]]]:
    for term in (*model.columns, *model.pairs):
        names = product(*(bands.names for bands in term.axes))
        yield from zip(repeat(term), np.ndindex(term.rows.shape), names)


def _figures(term: Term, positive: int) -> Floats:
    rows = term.rows if term.rows.any() else term.rows + np.nan
    figures = term.effects(positive), rows, term.rates(positive), term.standard_errors(positive)
    return np.stack(figures, axis=-1)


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
