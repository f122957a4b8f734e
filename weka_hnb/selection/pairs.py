"""The default method: CMIM, in which two columns that tell more together stand as one.

CMIM passes over near-copies, but never starts on a pair whose halves tell nothing alone. So each
column is first joined to its best partner, if their interaction is beyond chance.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from weka_hnb.core.arrays import Ints
from weka_hnb.selection.coding import Coded
from weka_hnb.selection.greedy import Information, evenly_coded, held_out_cmim, search
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking, best_first

_MOST_CANDIDATES = 2_000
_LEVEL = 0.05  # the chance of any false pair, among all that could be formed


def cmim_with_pairs(matrix: Matrix) -> Ranking:
    if (matrix.weights % 1).any():  # no counts, so each row is one case
        matrix = replace(matrix, weights=matrix.weights / matrix.weights.mean())
    every, classes = evenly_coded(matrix), matrix.classes
    merits = Information(every, classes).held_out()
    candidates, rest = np.split(best_first(merits), [_MOST_CANDIDATES])
    columns = Coded(every.codes[candidates], every.weights)
    partners = _partners(columns, classes)
    joined = _joined(columns, partners)

    def order() -> Iterator[int]:
        scores = Information(joined, classes).held_out()
        is_open = np.ones(len(candidates), np.bool_)
        for best in search(held_out_cmim, joined, classes, scores):
            merits[candidates[is_open]] = scores[is_open]
            for member in (best, partners[best]):
                if is_open[member]:
                    is_open[member], merits[candidates[member]] = False, scores[best]
                    yield int(candidates[member])
        yield from rest.tolist()

    return Ranking(merits, order())


def _partners(columns: Coded, classes: Ints) -> Ints:
    """For each column its likeliest partner if a G-test confirms it, and else itself."""
    partners = _likeliest_partners(columns, classes)
    width = len(columns.sizes)
    alone = Information(columns, classes).joint()
    interaction = Information(_joined(columns, partners), classes).joint() - alone - alone[partners]
    freedom = (columns.sizes - 1) * (columns.sizes[partners] - 1) * (len(np.unique(classes)) - 1)
    critical = chdtri(np.maximum(freedom, 1), _LEVEL / max(1, math.comb(width, 2)))
    g = 2 * columns.total * math.log(2) * interaction
    return np.where(g > critical, partners, np.arange(width))


def _likeliest_partners(columns: Coded, classes: Ints) -> Ints:
    """The one with which a column's covariance varies most between classes.

    That takes one product of matrices, where counting every pair would take a hundred times longer.
    """
    width = len(columns.sizes)
    total, squares = np.zeros((2, width, width), np.float32)
    for own in np.unique(classes)[:, None] == classes:
        weights = columns.weights[own] / columns.total
        levels = columns.codes[:, own] / np.maximum(columns.sizes - 1, 1)[:, None]
        centred = levels - np.average(levels, axis=1, weights=weights, keepdims=True)
        scaled = (centred * np.sqrt(weights)).astype(np.float32)
        products = scaled @ scaled.T
        total += products
        products *= products
        squares += np.divide(products, np.float32(weights.sum()), out=products)
    squares -= np.square(total, out=total)
    np.fill_diagonal(squares, -1)
    return squares.argmax(axis=1)


def _joined(columns: Coded, partners: Ints) -> Coded:
    """Each column with a code for every combination of its values and its partner's."""
    codes = columns.codes.copy()
    paired = partners != np.arange(len(partners))
    codes[paired] *= columns.sizes[partners[paired], None].astype(np.int32)
    codes[paired] += columns.codes[partners[paired]]
    return Coded(codes, columns.weights)
