"""Every learner's metrics, from its probabilities, by this one piece of code."""

import math
from typing import NamedTuple

import numpy as np

from weka_hnb.arrays import Floats, Ints
from weka_hnb.kernels.compiled import Kernel

CALIBRATION_BINS = 10
_LEAST_PROBABILITY = 1e-15


class Scores(NamedTuple):
    accuracy: float
    auc: float  # Hand and Till's M; NaN when the rows hold one class
    auc_paper: float
    log_loss: float
    brier: float
    calibration: Floats  # as in FoldResult


def score(probabilities: Floats, classes: Ints) -> Scores:
    """``probabilities`` has a column for each declared class, and ``classes`` is coded from 0."""
    by_class = np.ascontiguousarray(probabilities.T, np.float64)
    calibration = np.zeros((3, CALIBRATION_BINS))
    # A step here is a comparison or a sum, and each value meets about ten.
    measure = _measure.for_steps(10 * by_class.size)
    figures = measure(by_class, by_class.argsort(), np.asarray(classes, np.int64), calibration)
    accuracy, auc, auc_paper, log_loss, brier = map(float, figures)
    return Scores(accuracy, auc, auc_paper, log_loss, brier, calibration)


@Kernel
def _measure(
    by_class: Floats, order: Ints, classes: Ints, calibration: Floats
) -> tuple[float, float, float, float, float]:
    k, n = by_class.shape
    rows = np.zeros(k)
    right = log_loss = brier = 0.0
    for r in range(n):
        actual, best = classes[r], 0
        rows[actual] += 1
        for c in range(k):
            best = c if by_class[c, r] > by_class[best, r] else best
            miss = by_class[c, r] - (1.0 if c == actual else 0.0)
            brier += miss * miss
        log_loss -= math.log(max(by_class[actual, r], _LEAST_PROBABILITY))
        confidence = by_class[best, r]
        is_right = 1.0 if best == actual and confidence > 0 else 0.0
        right += is_right
        place = min(int(confidence * calibration.shape[1]), calibration.shape[1] - 1)
        calibration[0, place] += 1
        calibration[1, place] += confidence
        calibration[2, place] += is_right

    auc = auc_paper = present_pairs = 0.0
    for i in range(k):
        # Going down class i's probability, each row is beaten by the rows of i above it.
        beaten = np.zeros(k)
        above, end = 0.0, n
        while end > 0:
            first, tied = end, 0.0
            while first > 0 and by_class[i, order[i, first - 1]] == by_class[i, order[i, end - 1]]:
                first -= 1
                tied += 1.0 if classes[order[i, first]] == i else 0.0
            first = min(first, end - 1)  # NaN equals nothing, itself included
            for place in range(first, end):
                beaten[classes[order[i, place]]] += above + tied / 2
            above, end = above + tied, first
        for j in range(k):
            if j != i and rows[i] > 0 and rows[j] > 0:
                chance = beaten[j] / (rows[i] * rows[j])
                auc += chance
                present_pairs += 1
                auc_paper += chance if i < j else 0.0
            elif i < j:
                auc_paper += 0.5 if rows[i] + rows[j] < 2 else 1.0
    auc = auc / present_pairs if present_pairs else np.nan
    return right / n, auc, auc_paper / max(1, k * (k - 1) // 2), log_loss / n, brier / n
