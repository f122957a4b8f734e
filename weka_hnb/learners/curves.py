"""A learner's log scores on the first 1, 2, 3... columns, by which selection finds their number."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from weka_hnb.core.arrays import Codes, Floats
from weka_hnb.learners import estimates
from weka_hnb.learners.counts import Counts
from weka_hnb.table.codes import fill_gaps
from weka_hnb.table.table import Table

if TYPE_CHECKING:
    from weka_hnb.learners.learner import Learner

# The options with which naive Bayes and HNB are the formulas below.
_PLAIN = {"missing": "impute", "smoothing": "laplace", "weights": "information"}
_LEAST_INFORMATION = 1e-12


def curve(learner: "Learner", train: Table, test: Table, sizes: Sequence[int]) -> Floats:
    """Shape (sizes, test rows, classes). A size that is too large scores as the last that fits."""
    schema, k = learner.schema(train), len(train.target.labels)
    values, options = schema.sizes, learner.options()
    room = bisect_right(sizes, learner.max_table_mb, key=lambda n: learner.table_mb(values[:n], k))
    fitting = np.minimum(sizes, sizes[max(0, room - 1)])
    schema = replace(schema, attributes=schema.attributes[: fitting[-1]])
    learner.check_size(schema.sizes, k, schema.names)
    is_plain = all(options.get(name, usual) == usual for name, usual in _PLAIN.items())
    if learner.name in ("nb", "hnb") and is_plain:
        counts = Counts.of(schema.rows_of(train).filled(schema.fill), learner.uses_pairs)
        codes = fill_gaps(schema.encode(test), schema.fill)
        likelihoods = (_hidden if learner.uses_pairs else _naive)(counts, codes)
        return estimates.log_prior(counts) + likelihoods[fitting - 1]

    def refitted(size: int) -> Floats:
        first = replace(schema, attributes=schema.attributes[:size])
        return learner.fit_encoded(first.rows_of(train), first).log_scores(first.encode(test))

    return np.array([refitted(size) for size in fitting])


def _naive(counts: Counts, codes: Codes) -> Floats:
    """The running sum of log P(a_i | c)."""
    return np.log(estimates.given_class(counts))[(counts.layout.offsets[:-1] + codes).T].cumsum(0)


def _hidden(counts: Counts, codes: Codes) -> Floats:
    """Among n attributes, i's term is sum I_ij P(a_i | a_j, c) / sum I_ij, over j up to n.

    Both are running sums, so one count serves every n.
    """
    layout, cells = counts.layout, (counts.layout.offsets[:-1] + codes).T
    if len(layout) == 1:
        return _naive(counts, codes)
    alone = estimates.given_class(counts)
    information = estimates.mutual_information(counts)
    weighted = estimates.overwrite_with_conditionals(counts, information)
    likelihoods = np.zeros((*cells.shape, len(counts.classes)))
    for i, size in enumerate(layout.sizes):
        parents = np.vstack((cells[:i], np.zeros_like(cells[i]), cells[i + 1 :] - size))
        terms = layout.block(weighted, i)[codes[:, i], parents]
        terms[i] = 0
        totals = information[i].cumsum()[i:, None, None]
        mixed = terms.cumsum(axis=0)[i:] / np.maximum(totals, _LEAST_INFORMATION)
        likelihoods[i:] += np.log(np.where(totals > _LEAST_INFORMATION, mixed, alone[cells[i]]))
    return likelihoods
