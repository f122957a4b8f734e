"""The sum of members in each of which one attribute is the parent of all the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_hnb.learners.arrays import GAP, Codes, Floats, Ints
from weka_hnb.learners.compiled import Kernel
from weka_hnb.learners.form.product import Product
from weka_hnb.learners.layout import layout_of

# A sum above this has lost nothing that matters to underflow.
_SAFE_SUM = 1e-280


@dataclass(frozen=True, eq=False)
class Average:
    """The score is the mean, over the members j, of P(c, a_j) prod_i P(a_i | a_j, c).

    Gaps are left out of the product. Member j takes part if a_j is known and its row of ``joint``
    is not zero. A row that no member takes is scored by ``fallback``.
    """

    sizes: Ints
    joint: Floats  # P(c, a_j), a table of single values
    conditional: Floats  # P(a_i | a_j, c), a table of pairs as ``Layout`` places them
    fallback: Product

    @property
    def n_classes(self) -> int:
        return self.fallback.n_classes

    def log_scores(self, codes: Codes) -> Floats:
        values = codes.T + layout_of(self.sizes).offsets[:-1, None]
        takes_part = (codes.T != GAP) & (self.joint[:, 0] > 0)[values]
        members = takes_part.sum(axis=0)
        # Multiplying costs one logarithm a row. Only rows near underflow need sums of logarithms.
        sums = self._members(codes, self.joint, self.conditional, in_logs=False).sum(axis=0)
        scores = np.log(np.maximum(sums, _SAFE_SUM))
        if sums.min(initial=1) < _SAFE_SUM:
            tiny = (sums.min(axis=1) < _SAFE_SUM) & (members > 0)
            logs = self._members(codes[tiny], *self._log_tables, in_logs=True)
            scores[tiny] = np.logaddexp.reduce(logs, axis=0)
            scores[members == 0] = self.fallback.log_scores(codes[members == 0])
        return scores - np.log(np.maximum(members, 1))[:, None]

    @cached_property
    def _log_tables(self) -> tuple[Floats, Floats]:
        with np.errstate(divide="ignore"):
            return np.log(self.joint), np.log(self.conditional)

    def _members(self, codes: Codes, joint: Floats, conditional: Floats, in_logs: bool) -> Floats:
        layout = layout_of(self.sizes)
        scores = np.full((len(layout), len(codes), self.n_classes), -np.inf if in_logs else 0.0)
        _score_members.for_steps(codes.size * len(layout) * -(-self.n_classes // 4))(
            scores,
            np.ascontiguousarray(codes, np.int64),
            joint,
            conditional.ravel(),
            layout.offsets,
            layout.starts,
            in_logs,
        )
        return scores

    def fits(self, sizes: Ints, n_classes: int) -> bool:
        layout = layout_of(sizes)
        return (
            np.array_equal(self.sizes, sizes)
            and self.joint.shape == (layout.values, n_classes)
            and self.conditional.shape == (layout.pair_cells, n_classes)
            and self.fallback.fits(sizes, n_classes)
        )


@Kernel
def _score_members(
    scores: Floats,
    codes: Ints,
    joint: Floats,
    conditional: Floats,
    offsets: Ints,
    starts: Ints,
    in_logs: bool,
) -> None:
    (n, m), k = codes.shape, joint.shape[1]
    # Where each known child's row of the table begins, as seen from the parent at hand.
    children = np.empty((n, m), np.int64)
    known = np.zeros(n, np.int64)
    passed = np.zeros(n, np.int64)
    for r in range(n):
        for i in range(m):
            if codes[r, i] >= 0:
                width = offsets[-1] - (offsets[i + 1] - offsets[i])
                children[r, known[r]] = (starts[i] + codes[r, i] * width) * k
                known[r] += 1
    for j in range(m):
        for r in range(n):
            if codes[r, j] < 0:
                continue
            # The first place holds the parent's own row, so that the children follow in one run.
            own, value = passed[r], offsets[j] + codes[r, j]
            passed[r] += 1
            children[r, 0], children[r, own] = children[r, own], children[r, 0]
            for c0 in range(0, k, 4):
                c1, c2, c3 = min(c0 + 1, k - 1), min(c0 + 2, k - 1), min(c0 + 3, k - 1)
                s0, s1 = joint[value, np.uint64(c0)], joint[value, np.uint64(c1)]
                s2, s3 = joint[value, np.uint64(c2)], joint[value, np.uint64(c3)]
                for q in range(1, known[r]):
                    cell = children[r, np.uint64(q)] + value * k
                    p0, p1 = conditional[np.uint64(cell + c0)], conditional[np.uint64(cell + c1)]
                    p2, p3 = conditional[np.uint64(cell + c2)], conditional[np.uint64(cell + c3)]
                    if in_logs:
                        s0, s1, s2, s3 = s0 + p0, s1 + p1, s2 + p2, s3 + p3
                    else:
                        s0, s1, s2, s3 = s0 * p0, s1 * p1, s2 * p2, s3 * p3
                scores[j, r, np.uint64(c0)], scores[j, r, np.uint64(c1)] = s0, s1
                scores[j, r, np.uint64(c2)], scores[j, r, np.uint64(c3)] = s2, s3
            # Later parents stand past this attribute's own values, which its block leaves out.
            children[r, 0] -= (offsets[j + 1] - offsets[j]) * k
