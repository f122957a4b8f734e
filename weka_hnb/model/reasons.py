"""Why a row scored as it did: one class set against its strongest rival."""

from functools import cached_property

import numpy as np

from weka_hnb.arrays import GAP, TIE, Codes, Floats, Ints, first_best
from weka_hnb.counts.rows import fill_gaps
from weka_hnb.forms import Product
from weka_hnb.kernels.compiled import Kernel
from weka_hnb.model.terms import Terms

# Enough rows to repay a call, and no more terms than stay in the cache.
_BLOCK_ROWS = 2048
_BLOCK_TERMS = 1 << 18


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

    def terms(self, codes: Codes) -> Floats:
        """Shape (rows, addends, classes)."""
        values, cells = self._looked_up(codes)
        return values[cells.T]

    def weigh(
        self, codes: Codes, positive: int, most: int, only_for: bool = False
    ) -> tuple[Floats, Ints, Floats]:
        """The log scores; and each row's ``most`` weightiest addends, with their evidence.

        Where a row has too few that count, the evidence of the rest is 0.
        """
        prior = self._fitted.log_prior
        scores = np.zeros((len(codes), len(prior)))
        chosen, sizes = np.zeros((len(codes), most), np.int64), np.zeros((len(codes), most))
        steps_a_row = len(self.columns) * len(prior)
        step = _BLOCK_ROWS if self.tables else min(_BLOCK_ROWS, 1 + _BLOCK_TERMS // steps_a_row)
        weigh = _weigh.for_steps(len(codes) * steps_a_row)
        for block in (slice(first, first + step) for first in range(0, len(codes), step)):
            values, cells = self._looked_up(codes[block])
            out = scores[block], chosen[block], sizes[block]
            weigh(*out, values, cells, prior, positive, only_for)
        return scores, chosen, sizes

    def _looked_up(self, codes: Codes) -> tuple[Floats, Ints]:
        """Log values, and the row of them that each addend takes: shape (addends, rows)."""
        if self.tables:
            values, members, starts, offsets = self._flat
            cells = np.empty((len(members), len(codes)), np.int64)
            _find_cells.for_steps(cells.size)(cells, codes.T.copy(), members, starts, offsets)
            return values, cells
        assert isinstance(self._fitted.form, Product)
        if codes.min(initial=0) == GAP:
            codes = fill_gaps(codes, self._fitted.fill)
        terms = self._fitted.form.terms(codes)
        cells = np.arange(codes.size).reshape(codes.T.shape)
        return np.ascontiguousarray(terms).reshape(-1, terms.shape[2]), cells

    @cached_property
    def _flat(self) -> tuple[Floats, Ints, Ints, Ints]:
        """All the tables in one, each as a pair whose two codes select offsets that add up."""
        assert self.tables
        values = [table.log_values.reshape(-1, len(table.log_prior)) for table in self.tables]
        offsets, first_cell = [], 0
        for table, cells in zip(self.tables, values, strict=True):
            first, last = (np.roll(table.axes[axis].places, 1) for axis in (0, -1))  # GAP first
            width = len(table.axes[-1]) if len(table.axes) == 2 else 0
            offsets += [first_cell + first * width, last]
            first_cell += len(cells)
        starts = np.cumsum([1, *map(len, offsets[:-1])]).reshape(-1, 2)
        members = np.array([(columns[0], columns[-1]) for columns in self.columns])
        return np.concatenate(values), members, starts, np.concatenate(offsets)


@Kernel
def _find_cells(cells: Ints, columns: Codes, members: Ints, starts: Ints, offsets: Ints) -> None:
    for t in range(len(members)):
        first, second = columns[members[t, 0]], columns[members[t, 1]]
        a, b = starts[t, 0], starts[t, 1]
        for r in range(len(first)):
            cells[t, r] = offsets[np.uint64(a + first[r])] + offsets[np.uint64(b + second[r])]


@Kernel
def _weigh(
    scores: Floats,
    chosen: Ints,
    sizes: Floats,
    values: Floats,
    cells: Ints,
    prior: Floats,
    positive: int,
    only_for: bool,
) -> None:
    (n, k), most = scores.shape, chosen.shape[1]
    for t in range(len(cells)):
        for r in range(n):
            cell = np.uint64(cells[t, r])
            for c in range(k):
                scores[r, c] += values[cell, c]
    rivals = np.zeros(n, np.uint64)
    for r in range(n):
        best = -np.inf
        for c in range(k):
            scores[r, c] += prior[c]
            if c != positive:
                best = max(best, scores[r, c])
        for c in range(k - 1, -1, -1):
            if c != positive and scores[r, c] >= best - TIE:
                rivals[r] = c
    least = np.zeros(n)
    for t in range(len(cells) if most else 0):
        for r in range(n):
            cell = np.uint64(cells[t, r])
            size = values[cell, np.uint64(positive)] - values[cell, rivals[r]]
            if (size if only_for else abs(size)) > least[r]:
                at = most - 1
                while at > 0 and abs(size) > abs(sizes[r, at - 1]):
                    chosen[r, at], sizes[r, at] = chosen[r, at - 1], sizes[r, at - 1]
                    at -= 1
                chosen[r, at], sizes[r, at] = t, size
                least[r] = abs(sizes[r, most - 1])
