"""The learner: which terms it offers, and how their exponents become a model."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.learners.arrays import Floats
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import given_class, log_prior
from weka_hnb.learners.fitted import Structure
from weka_hnb.learners.form import Form, Lookups, Mixtures, Product
from weka_hnb.learners.hnb import parent_weights
from weka_hnb.learners.information import mutual_information
from weka_hnb.learners.learner import Learner
from weka_hnb.learners.rows import Rows
from weka_hnb.learners.tuned.sample import tuning_rows

_STRENGTHS = (1.0, 10.0)
_MOST_TERMS = 1 << 22


@dataclass(frozen=True, kw_only=True)
class TunedHNB(Learner):
    name = "tuned-hnb"
    uses_pairs = True

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        layout, k = counts.layout, rows.n_classes
        m, prior, alone = len(layout), log_prior(counts), given_class(counts)
        weights = parent_weights(mutual_information(counts))
        rows = tuning_rows(rows, max(500, _MOST_TERMS // max(1, 3 * m * k)))
        own = np.eye(k)[rows.classes] * np.minimum(rows.weights, 1)[:, None]
        known, values = rows.codes >= 0, np.maximum(rows.codes, 0) + layout.offsets[:-1]
        terms = np.zeros((3, m, len(rows), k))
        tables = [np.empty_like(counts.pairs) for _ in _STRENGTHS]
        for i in range(m):
            others, span, seen = np.arange(m) != i, layout.span(i), known[:, i]
            block, elsewhere = layout.block(counts.pairs, i), layout.owners != i
            margin, mine = block.sum(axis=0), own[seen]
            naive = counts.singles[values[seen, i]] - mine + 1
            naive /= counts.singles[span].sum(axis=0) - mine + layout.sizes[i]
            terms[0, i, seen] = np.log(naive)
            places = (values[seen] - (np.arange(m) > i) * layout.sizes[i])[:, others]
            shares = (weights[i] * known[seen])[:, others, None]
            joint = np.maximum(block[rows.codes[seen, i, None], places] - mine[:, None], 0)
            total = np.maximum(margin[places] - mine[:, None], 0)
            for part, strength in enumerate(_STRENGTHS):
                given = (joint + strength * naive[:, None]) / (total + strength)
                mixed = (shares * given).sum(axis=1) + 1e-200 * naive
                terms[part + 1, i, seen] = np.log(mixed / (shares.sum(axis=1) + 1e-200))
                table = (block + strength * alone[span, None]) / (margin + strength)
                layout.block(tables[part], i)[:] = (
                    table * weights[i, layout.owners[elsewhere], None]
                )
        exponents = _fit(terms.reshape(3 * m, len(rows), k), prior, rows).reshape(3, m)
        lookups = Lookups.without_parents(layout, np.log(alone) * exponents[0, layout.owners, None])
        mixtures = (
            Mixtures(layout.sizes, weights, table, alone, powers)
            for table, powers in zip(tables, exponents[1:], strict=True)
        )
        return Product(prior, (lookups, *mixtures)), {"parent_weights": weights}


def _fit(terms: Floats, prior: Floats, rows: Rows) -> Floats:
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    start, actual = np.full(len(terms), 0.2), np.eye(rows.n_classes)[rows.classes]

    def loss(exponents: Floats) -> tuple[float, Floats]:
        logs = log_softmax(prior + np.einsum("p,prc->rc", exponents, terms), axis=1)
        errors, away = (np.exp(logs) - actual) * rows.weights[:, None], exponents - start
        value = 3 * (away**2).sum() - (logs * actual * rows.weights[:, None]).sum()
        return value, np.einsum("rc,prc->p", errors, terms) + 6 * away

    if not terms.size:
        return start
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
