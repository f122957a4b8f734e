"""Array types, and the few operations that everything shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Codes = NDArray[np.int16]  # (rows, attributes); a value's position among its attribute's values

GAP = -1
MOST_VALUES = int(np.iinfo(np.int16).max)

# Log scores this close differ by rounding alone, so they count as tied.
TIE = 1e-10


def first_best(log_scores: Floats) -> Ints:
    """The best class of each row. A tie goes to the first."""
    return (log_scores >= _row_maxima(log_scores) - TIE).argmax(axis=1)


def probabilities(log_scores: Floats) -> Floats:
    scaled = np.exp(log_scores - _row_maxima(log_scores))
    return scaled / (sum(scaled.tolist()[0]) if scaled.shape == (1, 2) else scaled.sum(1)[:, None])


def evenly_drawn(sizes: Floats, draws: int) -> tuple[Ints, Ints]:
    """A systematic sample in proportion to ``sizes``: the places drawn, and how often each was."""
    ends = np.cumsum(sizes)
    marks = (np.arange(draws) + 0.5) * (ends[-1] / draws)
    return np.unique(ends.searchsorted(marks), return_counts=True)


def _row_maxima(log_scores: Floats) -> Floats | float:
    if len(log_scores) == 1:  # where numpy's reductions take longer than scoring a record does
        return max(log_scores.tolist()[0])
    return log_scores.max(axis=1, keepdims=True)
