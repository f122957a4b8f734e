"""Hidden naive Bayes (Zhang, Jiang and Su, 2005), with the paper's weights or with learned ones."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from weka_hnb.core import threads
from weka_hnb.core.arrays import Floats
from weka_hnb.extend import Frequencies, FromCounts, Tables, minimise
from weka_hnb.learners.estimates import weka_information
from weka_hnb.learners.tuned_views import Draw, draw_sample

_LEAST_INFORMATION = 1e-12
_MOST_TERMS = 1 << 25  # sampled rows x pairs of attributes x classes
_FEWEST_ROWS = 300
# Of a weight's logarithm about the paper's, beforehand: its own, and one for all of a parent's.
_DEVIATION, _PARENT_DEVIATION = 2.0, 0.7
_EVEN_SHARE = 0.2  # so that a parent which the paper gives nothing can still gain
_LEAST_MIXTURE = 1e-30


@dataclass(frozen=True, kw_only=True)
class HNBLearner(FromCounts):
    name = "hnb"

    smoothing: Literal["laplace", "weka"] = "laplace"
    weights: Literal["information", "learned"] = field(
        default="information", metadata={"added": True}
    )

    @property
    def needs_only_counts(self) -> bool:
        return self.weights == "information" and not self.selects

    def tables(self, counts: Frequencies) -> Tables:
        if self.smoothing == "laplace":
            weights = parent_weights(counts.information())
            prior = counts.prior()
            pseudo: float | Floats = 1.0
        else:
            # Weka's rounding of the information is no part of what other learners are offered.
            weights = parent_weights(weka_information(counts._counts), least=0.0)
            prior = counts.prior(1 / len(counts.classes))
            pseudo = 1 / counts.sizes
        if self.weights == "learned" and counts.classes.any() and len(weights) > 2:
            most = max(_FEWEST_ROWS, _MOST_TERMS // (weights.size * len(prior)))
            sample = draw_sample(counts._with_rows(), most)
            weights = learned_weights(weights, counts, prior, pseudo, sample)
        return Tables(prior, counts.given_hidden_parent(weights, pseudo))


def parent_weights(information: Floats, least: float = _LEAST_INFORMATION) -> Floats:
    """Each row scaled to sum to 1, or zero where the attribute depends on no other."""
    totals = information.sum(axis=1, keepdims=True)
    return information / np.where(totals > least, totals, np.inf)


def learned_weights(
    start: Floats, counts: Frequencies, prior: Floats, pseudo: float | Floats, sample: Draw
) -> Floats:
    """Those of the greatest conditional likelihood, with each row left out of its own counts.

    Each row of the weights is a softmax, whose logarithms have a Gaussian prior about ``start``.
    """
    rows, m = sample.rows, len(start)
    terms = np.empty((m, m, len(rows) * rows.n_classes), np.float32)
    for i, added in enumerate(np.broadcast_to(pseudo, m)):
        terms[i] = counts.left_out(rows.codes, rows.classes, sample.own, i, added).reshape(m, -1)
    centre = (start + _EVEN_SHARE / m) * (1 - np.eye(m))
    log_prior = np.log(prior * np.maximum(sample.rates, _LEAST_MIXTURE))  # within the sample
    actual = np.arange(len(rows)), rows.classes

    def weights_at(point: Floats) -> Floats:
        logs = _DEVIATION * point[m:].reshape(m, m) + _PARENT_DEVIATION * point[:m]
        np.fill_diagonal(logs, -np.inf)
        return parent_weights(centre * np.exp(logs - logs.max(axis=1, keepdims=True)), 0.0)

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = weights_at(point)
        # Where parents have gaps, the rest weigh less than 1, but alike for every class.
        mixed = np.maximum(weights.astype(np.float32)[:, None] @ terms, _LEAST_MIXTURE)[:, 0]
        scores = np.log(mixed).sum(axis=0, dtype=np.float64).reshape(len(rows), -1) + log_prior
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        errors = np.exp(scores)
        errors[actual] -= 1
        errors *= rows.weights[:, None]
        by_weight = (terms @ (errors.ravel().astype(np.float32) / mixed)[..., None])[..., 0]
        slopes = weights * (by_weight - (weights * by_weight).sum(axis=1, keepdims=True))
        value = point @ point / 2 - rows.weights @ scores[actual]
        by_parent = _PARENT_DEVIATION * slopes.sum(axis=0)
        return value, np.append(by_parent, _DEVIATION * slopes) + point

    with threads.one_blas_thread():
        return weights_at(minimise(loss, m + m * m, 1e-4))
