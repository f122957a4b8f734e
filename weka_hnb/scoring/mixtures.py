"""For each attribute, a weighted mixture of its tables with one parent."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.core import lanes
from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import layout_of

_LEAST_MIXTURE = 1e-300
FACTORS_A_LOGARITHM = 16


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
        mixed = np.maximum(self._products(codes, 1), _LEAST_MIXTURE)
        return np.log(mixed, out=mixed) * self.exponents[:, None, None]

    def total(self, codes: Codes) -> Floats:
        """The sum of the terms, with one logarithm for many factors where that is safe."""
        if (self.exponents == 1).all():
            products = self._products(codes, FACTORS_A_LOGARITHM)
            if products.min(initial=1) > _LEAST_MIXTURE:
                return np.log(products, out=products).sum(axis=0)
        return self.terms(codes).sum(axis=0)

    def alone_terms(self) -> Floats:
        """Each attribute's table where no other is known, as ``Lookups`` lays them out."""
        layout = layout_of(self.sizes)
        logs = np.log(np.maximum(self.alone, _LEAST_MIXTURE)) * self.exponents[layout.owners, None]
        return Lookups.without_parents(layout, logs).log_values

    def _products(self, codes: Codes, factors: int) -> Floats:
        """The mixtures, multiplied together in groups of this many attributes."""
        layout, k = layout_of(self.sizes), self.alone.shape[1]
        products = np.ones((-(-len(layout) // factors), len(codes), k))
        _mix.for_steps(codes.size * len(layout) * -(-k // lanes.WIDTH))(
            products.ravel(),
            factors,
            np.ascontiguousarray(codes.T),
            self.weights,
            self.weighted.ravel(),
            self.alone.ravel(),
            layout.offsets,
            layout.starts,
            k,
        )
        return products

    def fits(self, n_classes: int) -> bool:
        layout = layout_of(self.sizes)
        return (
            self.weights.shape == (len(layout), len(layout))
            and self.weighted.shape == (layout.pair_cells, n_classes)
            and self.alone.shape == (layout.values, n_classes)
            and self.exponents.shape == self.sizes.shape
        )


@Kernel
def _mix(
    products: Floats,
    factors: int,
    columns: Codes,
    weights: Floats,
    weighted: Floats,
    alone: Floats,
    offsets: Ints,
    starts: Ints,
    k: int,
) -> None:
    m, n = columns.shape
    # Listing each row's known values keeps the test for gaps out of the inner loop.
    places = np.empty(n * m, np.int32)
    known = np.zeros(n, np.int64)
    passed = np.zeros(n, np.int64)
    for j in range(m):
        for r in range(n):
            if columns[j, r] >= 0:
                places[np.uint64(r * m + known[r])] = (offsets[j] + columns[j, r]) * k
                known[r] += 1
    for i in range(m):
        size = offsets[i + 1] - offsets[i]
        has_parents = False
        for j in range(m):
            has_parents = has_parents or weights[i, j] > 0
        for r in range(n):
            value = np.int64(columns[i, r])
            if value < 0:
                continue
            first, own, end = r * m, r * m + passed[r], r * m + known[r]
            passed[r] += 1
            scale = 1.0 if has_parents else 0.0
            if known[r] < m:
                share = 0.0
                for j in range(m):
                    share += weights[i, j] if columns[j, r] >= 0 else 0.0
                scale = 1.0 / share if share > 0 else 0.0
            row = (starts[i] + value * (offsets[-1] - size)) * k
            product = (i // factors * n + r) * k
            for c in range(0, k, lanes.WIDTH):
                if scale > 0:
                    earlier = later = lanes.same(0.0)
                    for q in range(first, own):
                        cell = row + c + places[np.uint64(q)]
                        earlier = earlier + lanes.load(weighted, cell, k - c)
                    for q in range(own + 1, end):
                        cell = row + c - size * k + places[np.uint64(q)]
                        later = later + lanes.load(weighted, cell, k - c)
                    mixture = (earlier + later) * lanes.same(scale)
                else:
                    mixture = lanes.load(alone, (offsets[i] + value) * k + c, k - c)
                mixture = mixture * lanes.load(products, product + c, k - c)
                lanes.store(products, product + c, k - c, mixture)
