"""Why a row scored as it did: one class set against its strongest rival."""

import numpy as np

from weka_hnb.arrays import Floats, Ints, first_best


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
