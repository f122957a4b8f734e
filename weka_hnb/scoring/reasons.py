"""Why a row scored as it did: one class set against its strongest rival."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints, first_best
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.tables import Term, Terms
from weka_hnb.table.codes import fill_gaps

_TERMS_AT_ONCE = 1 << 17  # as many as stay in the cache


def _without(log_scores: Floats, classes: Ints | int) -> Floats:
    others = log_scores.copy()
    others[np.arange(len(others)), classes] = -np.inf
    return others


def log_odds(log_scores: Floats, positive: int) -> Floats:
    """ln(p / (1 - p)) for one class, still exact where p rounds to 1."""
    return log_scores[:, positive] - np.logaddexp.reduce(_without(log_scores, positive), axis=1)


def strongest_rivals(log_scores: Floats, classes: Ints | int) -> Ints:
    """For each row, the best class other than the one given."""
    return first_best(_without(log_scores, classes))


def evidence(terms: Floats, classes: Ints | int, rivals: Ints) -> Floats:
    """What each attribute adds to the log-odds of a class against its rival: (rows, attributes)."""
    rows = np.arange(len(terms))
    return terms[rows, :, classes] - terms[rows, :, rivals]


class Addends:
    """What the log scores of an additive model are the sum of, besides the prior.

    In a scorecard these are its tables, of columns and of pairs. In any other model they are its
    columns, each with whatever it owes to its parents.
    """

    def __init__(self, terms: Terms) -> None:
        self._fitted = terms.model.fitted
        self.tables = terms.scoring if terms.is_scorecard else None
        alone = [[column] for column in range(len(self._fitted.sizes))]
        self.columns = [table.columns for table in self.tables] if self.tables else alone
        self._flat = _FlatTables(self.tables) if self.tables else None

    def terms(self, codes: Codes) -> Floats:
        """Shape (rows, addends, classes)."""
        if self._flat:
            return self._flat.terms(codes).swapaxes(0, 1)
        assert isinstance(self._fitted.form, Product)
        if codes.min(initial=0) == GAP:
            codes = fill_gaps(codes, self._fitted.fill)
        return self._fitted.form.terms(codes).swapaxes(0, 1)

    def weigh(
        self, codes: Codes, positive: int, most: int, only_for: bool = False
    ) -> tuple[Floats, Ints, Floats]:
        """The log scores; and each row's ``most`` weightiest addends, with their evidence.

        Where a row has too few that count, the evidence of the rest is 0.
        """
        prior = self._fitted.log_prior
        scores = np.empty((len(codes), len(prior)))
        chosen, sizes = np.empty((len(codes), most), np.int64), np.empty((len(codes), most))
        step = 1 + _TERMS_AT_ONCE // (len(self.columns) * len(prior))
        for block in (slice(first, first + step) for first in range(0, len(codes), step)):
            terms = self.terms(codes[block])
            scores[block] = prior + terms.sum(axis=1)
            if len(prior) == 2:
                weights = np.subtract(terms[..., positive], terms[..., 1 - positive])
            else:
                weights = evidence(terms, positive, strongest_rivals(scores[block], positive))
            strengths = np.ascontiguousarray(weights)
            strengths = np.maximum(strengths, 0) if only_for else np.abs(strengths)
            rows = np.arange(len(weights))
            for at in range(most):
                chosen[block, at] = best = strengths.argmax(axis=1)
                sizes[block, at] = np.copysign(strengths[rows, best], weights[rows, best])
                strengths[rows, best] = 0
        return scores, chosen, sizes


class _FlatTables:
    """A scorecard's tables in one array, so that a block of rows takes a few calls in all."""

    def __init__(self, tables: Sequence[Term]) -> None:
        cells = [table.log_values.reshape(-1, len(table.log_prior)) for table in tables]
        axes = list(dict.fromkeys(bands for table in tables for bands in table.axes))
        number = {bands: at for at, bands in enumerate(axes)}
        self._values = np.concatenate(cells)
        self._first_cells = _upright(np.cumsum([0, *map(len, cells[:-1])]))
        self._columns = np.array([bands.column for bands in axes])
        # Each axis begins with the place of GAP, just before that of the code 0.
        self._places = np.concatenate([np.roll(b.places, 1) for b in axes], dtype=np.int32)
        self._zeros = _upright(np.cumsum([1, *(len(bands.places) for bands in axes[:-1])]))
        # A column's own table is taken as a pair whose first axis has no width.
        self._first, self._second = ([number[t.axes[side]] for t in tables] for side in (0, -1))
        self._widths = _upright([len(t.axes[-1]) * (len(t.axes) - 1) for t in tables])

    def terms(self, codes: Codes) -> Floats:
        """Shape (tables, rows, classes)."""
        places = self._places.take(codes.T[self._columns] + self._zeros)
        cells = places[self._first] * self._widths + places[self._second] + self._first_cells
        return self._values.take(cells, axis=0)


def _upright(numbers: ArrayLike) -> NDArray[np.int32]:
    return np.array(numbers, np.int32)[:, None]
