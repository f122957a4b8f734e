"""Methods that find a subset of their own size, by symmetrical uncertainty (SU)."""

from collections.abc import Callable
from functools import cache

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.selection.bins import coded
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.merits import Contingency
from weka_hnb.selection.ranking import Ranking, best_first

# As in Weka's BestFirst and CfsSubsetEval.
_PATIENCE, _LEAST_GAIN, _NO_CORRELATION = 5, 1e-5, 1e-6
_TIED = 1e-12


def _uncertainties(matrix: Matrix) -> tuple[Floats, Callable[[int], Floats]]:
    """Each column's SU with the class, and a function for its SU with one column."""
    columns = coded(matrix)

    def with_column(place: int) -> Floats:
        table = Contingency(columns, columns.codes[place], columns.has_gaps[place])
        return table.symmetrical_uncertainty()

    return Contingency(columns, matrix.classes).symmetrical_uncertainty(), with_column


def fcbf(matrix: Matrix) -> Ranking:
    """The fast correlation-based filter (Yu and Liu, 2003)."""
    relevance, with_column = _uncertainties(matrix)
    return Ranking.of_subset(relevance, _predominant([], relevance, with_column, -_TIED))


def _predominant(
    subset: list[int], relevance: Floats, with_column: Callable[[int], Floats], margin: float
) -> list[int]:
    """Add, best first, each column that is nearer to the class than to any column taken."""
    is_open, order = relevance > 0, best_first(relevance)
    subset, checked = list(subset), 0
    while True:
        for place in subset[checked:]:
            is_open &= with_column(place) <= relevance + margin
            is_open[place] = False
        if not is_open.any():
            return subset
        checked = len(subset)
        subset.append(int(order[is_open[order].argmax()]))


def cfs(matrix: Matrix) -> Ranking:
    """Correlation-based feature selection (Hall, 1999), by best-first search as in Weka.

    A subset's merit is the sum of SU(X, C) over the root of the sum of SU(X, Y), for X and Y in it.
    """
    relevance, with_column = _uncertainties(matrix)

    @cache
    def correlation(place: int) -> Floats:
        found = with_column(place)
        return np.where(found < _NO_CORRELATION, 1.0, found)

    best: list[int] = []
    most, stale = 0.0, 0
    queue = [(most, best)]
    while queue and stale < _PATIENCE:
        _, subset = queue.pop(0)
        redundancy = sum(map(correlation, subset), np.zeros(matrix.width))
        within = redundancy[subset].sum()
        merits = (relevance[subset].sum() + relevance) / np.sqrt(within + 2 * redundancy + 1)
        merits[subset] = -np.inf
        leading = best_first(merits)[: min(_PATIENCE, matrix.width - len(subset))].tolist()
        queue += [(merits[place], [*subset, place]) for place in leading]
        queue = sorted(queue, key=lambda entry: -round(entry[0], 12))[:_PATIENCE]
        stale += 1
        if merits.max() > most + _LEAST_GAIN:
            place = int(np.argmax(merits >= merits.max() - _LEAST_GAIN))
            best, most, stale = [*subset, place], merits[place], 0
    return Ranking.of_subset(relevance, _predominant(best, relevance, correlation, _TIED))
