"""Why a row scored as it did: one class set against its strongest rival."""

import numpy as np

from weka_hnb.core.arrays import Codes, Floats, Ints, first_best, probabilities
from weka_hnb.scoring.bands import UNKNOWN
from weka_hnb.scoring.fitted import Fitted

_TERMS_AT_ONCE = 1 << 18  # as many as stay in the cache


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


def weightiest(
    fitted: Fitted, codes: Codes, positive: int, most: int, only_for: bool, threshold: float | None
) -> tuple[Floats, Ints, Floats]:
    """The log scores; and each row's ``most`` weightiest addends, with their evidence.

    Of two classes, that is for the positive one, and of more, for the one predicted.
    Where a row has too few that count, the evidence of the rest is 0.
    """
    prior = fitted.log_prior
    scores = np.empty((len(codes), len(prior)))
    chosen = np.empty((len(codes), most), np.int64)
    sizes = np.empty((len(codes), most))
    step = 1 + _TERMS_AT_ONCE // ((len(fitted.sizes) + len(fitted.pairs)) * len(prior))
    for block in (slice(first, first + step) for first in range(0, len(codes), step)):
        terms = fitted.addends(codes[block])
        scores[block] = prior + terms.sum(axis=1)
        if len(prior) == 2:
            weights = np.subtract(terms[..., positive], terms[..., 1 - positive])
        else:
            argued = predicted_classes(scores[block], positive, threshold)
            weights = evidence(terms, argued, strongest_rivals(scores[block], argued))
        strengths = np.ascontiguousarray(weights)
        strengths = np.maximum(strengths, 0) if only_for else np.abs(strengths)
        rows = np.arange(len(weights))
        for at in range(most):
            chosen[block, at] = best = strengths.argmax(axis=1)
            sizes[block, at] = np.copysign(strengths[rows, best], weights[rows, best])
            strengths[rows, best] = 0
    return scores, chosen, sizes


def unknown_name(fitted: Fitted) -> str:
    """What a reason calls a gap or a label that training never saw."""
    return UNKNOWN if fitted.worst_for is None else f"{UNKNOWN}, scored as its worst"


def predicted_classes(log_scores: Floats, positive: int, threshold: float | None) -> Ints:
    """The likeliest. With a ``threshold``, the positive class where its probability reaches it."""
    if threshold is None:
        return first_best(log_scores)
    is_reached = probabilities(log_scores)[:, positive] >= threshold
    return np.where(is_reached, positive, strongest_rivals(log_scores, positive))
