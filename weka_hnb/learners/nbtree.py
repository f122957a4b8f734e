"""NBTree (Kohavi, 1996): a decision tree with naive Bayes at its leaves.

The thresholds are the paper's. The folds within a node are dealt as Weka's NBTree deals them, from
Java's random numbers, since any other folds would grow another tree.
"""

from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.compiled import Kernel
from weka_hnb.core.errors import InputError
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import given_class, naive_product
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.scoring.fitted import Structure
from weka_hnb.scoring.shapes import Form, Tree
from weka_hnb.table.codes import Rows

_FOLDS = 5
_LEAST_WEIGHT_TO_SPLIT = 30
_LEAST_GAIN = 0.05  # as a share of the node's errors
_LEAF = -1
_MOST_ROWS, _MOST_COPIES = 100_000, 10  # once written out: in all, or else for each row on average


@dataclass(frozen=True, kw_only=True)
class NBTreeLearner(BayesLearner):
    name = "nbtree"

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        rows = _written_out(rows)
        layout, codes = counts.layout, np.ascontiguousarray(rows.codes)
        most_leaves = self.max_table_mb / max(self.table_mb(rows.sizes, rows.n_classes), 1e-9)
        splits: list[int] = []
        branches: list[int] = []
        leaves: list[Ints] = []
        # Each node to grow, with the place in ``branches`` that leads to it.
        waiting: list[tuple[Ints, int | None]] = [(np.flatnonzero(rows.weights), None)]
        while waiting:
            members, entry = waiting.pop()
            attribute = _best_split(
                members, codes, rows.classes, rows.weights, layout.offsets, rows.n_classes
            )
            if entry is not None:
                branches[entry] = ~len(leaves) if attribute == _LEAF else len(splits)
            if attribute == _LEAF:
                leaves.append(members)
                continue
            splits.append(attribute)
            values, first, size = codes[members, attribute], len(branches), rows.sizes[attribute]
            # A gap, or a value that no row here has, is scored by this node's own naive Bayes.
            branches += [~len(leaves)] * (size + 1)
            leaves.append(members)
            waiting += [
                (members[values == v], first + v) for v in np.unique(values[values >= 0]).tolist()
            ]
            if len(leaves) + len(waiting) > most_leaves:
                raise InputError(
                    f"nbtree would need more than {self.max_table_mb:g} MB for its leaves; "
                    "use fewer rows, or raise max_table_mb"
                )
        if not splits:
            return naive_product(counts), Structure()
        tables = _leaf_tables(rows, leaves)
        return Tree(
            rows.sizes, np.array(splits), np.array(branches), *tables, naive_product(counts)
        ), Structure()


def _written_out(rows: Rows) -> Rows:
    """A row of weight 2 as two rows, which the folds may part. Vast weights get fewer copies."""
    most = max(_MOST_ROWS, _MOST_COPIES * len(rows))
    copies = np.maximum(rows.weights / max(1, rows.weights.sum() / most), 1).astype(np.int64)
    return replace(rows, weights=rows.weights / copies).take(np.arange(len(rows)).repeat(copies))


def _leaf_tables(rows: Rows, leaves: list[Ints]) -> tuple[Floats, Floats]:
    """Laplace's log P(c) and log P(a_i | c) of each leaf, counted as classes of its own."""
    members, k = rows.take(np.concatenate(leaves)), rows.n_classes
    classes = members.classes + np.repeat(k * np.arange(len(leaves)), list(map(len, leaves)))
    counts = Counts.of(replace(members, classes=classes, n_classes=k * len(leaves)), pairs=False)
    priors = counts.classes.reshape(-1, k) + 1
    tables = given_class(counts).reshape(-1, len(leaves), k).swapaxes(0, 1)
    return np.log(priors / priors.sum(axis=1, keepdims=True)), np.log(tables, order="C")


@Kernel
def _best_split(
    members: Ints, codes: Codes, classes: Ints, weights: Floats, offsets: Ints, k: int
) -> int:
    """The attribute whose children have the fewest errors in cross-validation, or ``_LEAF``."""
    m = codes.shape[1]
    # Laplace's counts of a node's rows. They are taken out again after each use.
    counts, totals, by_class = np.ones((offsets[-1], k)), np.empty((m, k)), np.ones(k)
    for i in range(m):
        totals[i] = offsets[i + 1] - offsets[i]
    scores, state = np.empty(k), np.empty(1, np.int64)

    def count(rows: Ints, sign: float) -> None:
        for r in rows:
            c, weight = np.uint64(classes[r]), sign * weights[r]
            by_class[c] += weight
            for i in range(m):
                if codes[r, i] >= 0:
                    counts[np.uint64(offsets[i] + codes[r, i]), c] += weight
                    totals[i, c] += weight

    def is_wrong(r: int) -> bool:
        everyone = by_class.sum()
        for c in range(k):
            scores[c] = by_class[c] / everyone
        for i in range(m):
            if codes[r, i] >= 0:
                value = np.uint64(offsets[i] + codes[r, i])
                for c in range(k):
                    scores[c] *= counts[value, c] / totals[i, c]
            if i % 16 == 15 and scores.max() < 1e-75:
                for c in range(k):
                    scores[c] *= 1e75
        best = scores.argmax()
        total = scores.sum()
        for c in range(best):  # scores that differ in the last bit may be equal probabilities
            if scores[c] > 0.999 * scores[best] and scores[c] / total == scores[best] / total:
                return c != classes[r]
        return best != classes[r]

    def errors_in(rows: Ints, enough: float) -> float:
        """The folds are runs of the rows. Counting stops once there are ``enough`` errors."""
        count(rows, 1.0)
        errors, first = 0.0, 0
        for fold in range(_FOLDS):
            tested = rows[first : first + len(rows) // _FOLDS + (fold < len(rows) % _FOLDS)]
            first += len(tested)
            if errors < enough:
                count(tested, -1.0)
                for r in tested:
                    errors += weights[r] * is_wrong(r)
                count(tested, 1.0)
        count(rows, -1.0)
        return errors

    def random_below(bound: int) -> int:
        """java.util.Random's nextInt. Halves of 24 bits keep the products within 63."""
        while True:
            low, high = state[0] & 0xFFFFFF, state[0] >> 24
            carried = (high * 0xECE66D + low * 0x5DE) & 0xFFFFFF
            state[0] = ((carried << 24) + low * 0xECE66D + 11) & 0xFFFFFFFFFFFF
            bits = state[0] >> 17
            if bound & (bound - 1) == 0:
                return (bound * bits) >> 31
            if bits - bits % bound + bound - 1 < 1 << 31:
                return bits % bound

    def dealt(rows: Ints) -> Ints:
        """Shuffled, gathered by class, and then every fifth row after another."""
        for last in range(len(rows) - 1, 0, -1):
            other = random_below(last + 1)
            rows[last], rows[other] = rows[other], rows[last]
        end = 1
        while end < len(rows):
            gathered = classes[rows[end - 1]]
            for at in range(end, len(rows)):
                if classes[rows[at]] == gathered:
                    rows[end], rows[at] = rows[at], rows[end]
                    end += 1
            end += 1
        folds, at = np.empty_like(rows), 0
        for fold in range(_FOLDS):
            for r in rows[fold::_FOLDS]:
                folds[at] = r
                at += 1
        return folds

    if len(members) < _FOLDS or weights[members].sum() < _LEAST_WEIGHT_TO_SPLIT - 1e-6:
        return _LEAF
    unsplit = errors_in(members, np.inf)
    if unsplit == 0 or (classes[members] == classes[members[0]]).all():
        return _LEAF
    chosen, fewest = _LEAF, min(unsplit, unsplit * (1 - _LEAST_GAIN + 1e-9))
    child = np.empty_like(members)
    for attribute in range(m):
        sizes = np.zeros(offsets[attribute + 1] - offsets[attribute] + 1, np.int64)
        for r in members:
            sizes[codes[r, attribute] + 1] += 1  # gaps first
        if (sizes[1:] >= _FOLDS).sum() < 2:
            continue
        ends = np.cumsum(sizes) - sizes
        for r in members:
            child[ends[codes[r, attribute] + 1]] = r
            ends[codes[r, attribute] + 1] += 1
        errors, state[0] = 0.0, 1 ^ 0x5DEECE66D
        for value in range(len(sizes)):
            rows = child[ends[value] - sizes[value] : ends[value]]
            if len(rows) < _FOLDS:
                errors += weights[rows].sum()
            elif errors < fewest:
                errors += errors_in(dealt(rows), fewest - errors)
        if errors < fewest:
            chosen, fewest = attribute, errors
    return chosen if (unsplit - fewest) / unsplit >= _LEAST_GAIN else _LEAF
