"""For each attribute, a weighted mixture of its tables with one parent."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.learners.arrays import Codes, Floats, Ints
from weka_hnb.learners.compiled import Kernel
from weka_hnb.learners.layout import layout_of

_LEAST_MIXTURE = 1e-300


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Attribute i's log term is ``exponents[i]`` ln(sum_j W_ij P(a_i | a_j, c) / sum_j W_ij).

    Both sums run over the known attributes other than i. Where those have no weight, P(a_i | c)
    takes the place of the mixture. A gap in i itself gives the term 0.
    """

    sizes: Ints
    weights: Floats  # W, shape (attributes, attributes); a row sums to 1 or is all zero
    weighted: Floats  # W_ij P(a_i | a_j, c), a table of pairs as ``Layout`` places them
    alone: Floats  # P(a_i | c), a table of single values
    exponents: Floats

    def terms(self, codes: Codes) -> Floats:
        """Shape (attributes, rows, classes)."""
        layout = layout_of(self.sizes)
        mixed = np.ones((len(layout), len(codes), self.alone.shape[1]))
        _mix.for_steps(codes.size * len(layout) * -(-self.alone.shape[1] // 4))(
            mixed,
            np.ascontiguousarray(codes, np.int64),
            self.weights,
            self.weighted.ravel(),
            self.alone,
            layout.offsets,
            layout.starts,
        )
        terms = np.log(mixed, out=mixed)
        if (self.exponents != 1).any():
            terms *= self.exponents[:, None, None]
        return terms

    def fits(self, sizes: Ints, n_classes: int) -> bool:
        layout = layout_of(sizes)
        return (
            np.array_equal(self.sizes, sizes)
            and self.weights.shape == (len(sizes), len(sizes))
            and self.weighted.shape == (layout.pair_cells, n_classes)
            and self.alone.shape == (layout.values, n_classes)
            and self.exponents.shape == sizes.shape
        )


@Kernel
def _mix(
    mixed: Floats,
    codes: Ints,
    weights: Floats,
    weighted: Floats,
    alone: Floats,
    offsets: Ints,
    starts: Ints,
) -> None:
    (n, m), k = codes.shape, alone.shape[1]
    # Listing each row's known values keeps the test for gaps out of the inner loop.
    places = np.empty((n, m), np.uint32)
    known = np.zeros(n, np.int64)
    passed = np.zeros(n, np.int64)
    for r in range(n):
        for j in range(m):
            if codes[r, j] >= 0:
                places[r, known[r]] = (offsets[j] + codes[r, j]) * k
                known[r] += 1
    for i in range(m):
        size = offsets[i + 1] - offsets[i]
        has_parents = False
        for j in range(m):
            has_parents = has_parents or weights[i, j] > 0
        for r in range(n):
            if codes[r, i] < 0:
                continue
            own = passed[r]
            passed[r] += 1
            share = 1.0 if has_parents else 0.0
            if known[r] < m:
                share = 0.0
                for j in range(m):
                    share += weights[i, j] if codes[r, j] >= 0 else 0.0
            if share <= 0:
                for c in range(k):
                    mixed[i, r, c] = alone[offsets[i] + codes[r, i], c]
                continue
            row = (starts[i] + codes[r, i] * (offsets[-1] - size)) * k
            scale = 1.0 / share
            # Four classes at a time stay in registers. Past the last class, lanes repeat it.
            for c0 in range(0, k, 4):
                c1, c2, c3 = min(c0 + 1, k - 1), min(c0 + 2, k - 1), min(c0 + 3, k - 1)
                s0 = s1 = s2 = s3 = 0.0
                for q in range(known[r] - 1):
                    later = q >= own
                    cell = row + places[r, np.uint64(q + later)] - later * size * k
                    s0 += weighted[np.uint64(cell + c0)]
                    s1 += weighted[np.uint64(cell + c1)]
                    s2 += weighted[np.uint64(cell + c2)]
                    s3 += weighted[np.uint64(cell + c3)]
                mixed[i, r, np.uint64(c0)] = max(s0 * scale, _LEAST_MIXTURE)
                mixed[i, r, np.uint64(c1)] = max(s1 * scale, _LEAST_MIXTURE)
                mixed[i, r, np.uint64(c2)] = max(s2 * scale, _LEAST_MIXTURE)
                mixed[i, r, np.uint64(c3)] = max(s3 * scale, _LEAST_MIXTURE)
