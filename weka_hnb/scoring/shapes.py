"""The shapes that combine tables. With them, a fitted learner is plain arrays: its form.

A ``Product`` adds a log prior to the terms of its parts. The other shapes combine many such
members. The model file stores these shapes and the Java classifiers score them, so a change here is
a new version of both formats. A shape's ``fits`` checks its own arrays when a file is read.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from weka_hnb.core import lanes
from weka_hnb.core.arrays import Codes, Floats, Ints, first_best
from weka_hnb.core.compiled import Kernel
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import layout_of

# A sum above this has lost nothing that matters to underflow.
_SAFE_SUM = 1e-280


@dataclass(frozen=True, eq=False)
class Product:
    """The log score is the log prior plus one term for each attribute: the sum over the parts."""

    log_prior: Floats
    parts: tuple[Lookups | Mixtures, ...]

    @property
    def naive(self) -> "Product":
        """Every shape has one: the product that speaks for a value when people read the model."""
        return self

    def terms(self, codes: Codes) -> Floats:
        """Shape (attributes, rows, classes)."""
        return reduce(np.add, (part.terms(codes) for part in self.parts))

    def log_scores(self, codes: Codes) -> Floats:
        return sum((part.total(codes) for part in self.parts), self.log_prior)

    def fits(self, n_classes: int) -> bool:
        return self.log_prior.shape == (n_classes,) and len(self.parts) > 0


@dataclass(frozen=True, eq=False)
class Vote:
    """A class's log score is the sum of the votes of the members that predict it."""

    members: tuple[Product, ...]
    votes: Floats

    @property
    def naive(self) -> Product:
        return self.members[0]

    def log_scores(self, codes: Codes) -> Floats:
        scores = np.zeros((len(codes), len(self.naive.log_prior)))
        rows = np.arange(len(codes))
        for member, vote in zip(self.members, self.votes, strict=True):
            scores[rows, first_best(member.log_scores(codes))] += vote
        return scores

    def fits(self, n_classes: int) -> bool:
        return self.votes.shape == (len(self.members),) and len(self.members) > 0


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
    def naive(self) -> Product:
        return self.fallback

    def log_scores(self, codes: Codes) -> Floats:
        # Multiplying costs one logarithm a row. Only rows near underflow need sums of logarithms.
        (sums,), members = self._members(codes, self.joint, self.conditional, in_logs=False)
        if sums.min(initial=1) >= _SAFE_SUM:
            return np.log(sums / members[:, None])
        # A row that no member takes has a sum of 0, and so comes this way too.
        tiny = sums.min(axis=1) < _SAFE_SUM
        scores = np.log(np.maximum(sums, _SAFE_SUM))
        logs, _ = self._members(codes[tiny], *self._log_tables, in_logs=True)
        scores[tiny] = np.logaddexp.reduce(logs, axis=0)
        scores -= np.log(np.maximum(members, 1))[:, None]
        return np.where(members[:, None] > 0, scores, self.fallback.log_scores(codes))

    @cached_property
    def _log_tables(self) -> tuple[Floats, Floats]:
        with np.errstate(divide="ignore"):
            return np.log(self.joint), np.log(self.conditional)

    def _members(
        self, codes: Codes, joint: Floats, conditional: Floats, in_logs: bool
    ) -> tuple[Floats, Ints]:
        """Each member's log scores, or else the sum of their scores; and how many took part."""
        layout, k = layout_of(self.sizes), self.joint.shape[1]
        shape = (len(layout) if in_logs else 1, len(codes), k)
        scores = np.full(shape, -np.inf if in_logs else 0.0)
        members = np.zeros(len(codes), np.int64)
        _score_members.for_steps(codes.size * len(layout) * -(-k // lanes.WIDTH))(
            scores.ravel(),
            members,
            np.ascontiguousarray(codes.T),
            joint.ravel(),
            conditional.ravel(),
            layout.offsets,
            layout.starts,
            k,
            in_logs,
        )
        return scores, members

    def fits(self, n_classes: int) -> bool:
        layout = layout_of(self.sizes)
        return (
            self.joint.shape == (layout.values, n_classes)
            and self.conditional.shape == (layout.pair_cells, n_classes)
            and min(self.joint.min(initial=0), self.conditional.min(initial=0)) >= 0
        )


@Kernel
def _score_members(
    scores: Floats,
    members: Ints,
    columns: Codes,
    joint: Floats,
    conditional: Floats,
    offsets: Ints,
    starts: Ints,
    k: int,
    in_logs: bool,
) -> None:
    m, n = columns.shape
    # Where each known child's row of the table begins, as seen from the parent at hand.
    children = np.empty(n * m, np.int64)
    known = np.zeros(n, np.int64)
    passed = np.zeros(n, np.int64)
    for i in range(m):
        width = offsets[-1] - (offsets[i + 1] - offsets[i])
        for r in range(n):
            if columns[i, r] >= 0:
                value = np.int64(columns[i, r])
                children[np.uint64(r * m + known[r])] = (starts[i] + value * width) * k
                known[r] += 1
    for j in range(m):
        for r in range(n):
            if columns[j, r] < 0:
                continue
            first, own, end = r * m, r * m + passed[r], r * m + known[r]
            passed[r] += 1
            # Later parents stand past this attribute's own values, which its block leaves out.
            children[np.uint64(own)] -= (offsets[j + 1] - offsets[j]) * k
            parent = (offsets[j] + columns[j, r]) * k
            if joint[np.uint64(parent)] == (-np.inf if in_logs else 0.0):
                continue
            members[r] += 1
            for c in range(0, k, lanes.WIDTH):
                earlier = lanes.load(joint, parent + c, k - c)
                if in_logs:
                    for q in range(first, end):
                        if q != own:
                            cell = children[np.uint64(q)] + parent + c
                            earlier = earlier + lanes.load(conditional, cell, k - c)
                    lanes.store(scores, (j * n + r) * k + c, k - c, earlier)
                    continue
                later = lanes.same(1.0)
                for q in range(first, own):
                    cell = children[np.uint64(q)] + parent + c
                    earlier = earlier * lanes.load(conditional, cell, k - c)
                for q in range(own + 1, end):
                    cell = children[np.uint64(q)] + parent + c
                    later = later * lanes.load(conditional, cell, k - c)
                total = lanes.load(scores, r * k + c, k - c) + earlier * later
                lanes.store(scores, r * k + c, k - c, total)


@dataclass(frozen=True, eq=False)
class Blend:
    """The score is the weighted sum of the members' scores. ``naive`` is for people to read."""

    members: tuple[Product, ...]
    weights: Floats
    naive: Product

    def log_scores(self, codes: Codes) -> Floats:
        scores = np.array([member.log_scores(codes) for member in self.members])
        best = scores.max(axis=0)
        return best + np.log((np.exp(scores - best) * self.weights[:, None, None]).sum(axis=0))

    def fits(self, n_classes: int) -> bool:
        return self.weights.shape == (len(self.members),) and bool(self.weights.min() > 0)


@dataclass(frozen=True, eq=False)
class Tree:
    """A row is scored by naive Bayes at its leaf. ``naive`` is only for people to read.

    Each inner node, from the root on, has a branch for each value of its attribute and then one
    for a gap. A branch holds the number of a later node, or ``~leaf``.
    """

    sizes: Ints
    splits: Ints  # the attribute of each inner node
    branches: Ints
    log_priors: Floats  # (leaves, classes)
    log_values: Floats  # for each leaf, a table of single values
    naive: Product

    @cached_property
    def ends(self) -> Ints:
        """Where each node's branches end."""
        return np.cumsum(self.sizes[self.splits] + 1)

    def leaves(self, codes: Codes) -> Ints:
        nodes = np.zeros(len(codes), np.int64)
        while len(rows := np.flatnonzero(nodes >= 0)):
            attributes = self.splits[nodes[rows]]
            widths = self.sizes[attributes] + 1
            places = codes[rows, attributes] % widths  # a gap takes the last
            nodes[rows] = self.branches[self.ends[nodes[rows]] - widths + places]
        return ~nodes

    def log_scores(self, codes: Codes) -> Floats:
        leaves = self.leaves(codes)
        terms = self.log_values[leaves, codes.T + layout_of(self.sizes).offsets[:-1, None]]
        terms[codes.T < 0] = 0
        return self.log_priors[leaves] + terms.sum(axis=0)

    def fits(self, n_classes: int) -> bool:
        leaves, nodes, branches = len(self.log_priors), len(self.splits), self.branches
        owners = np.repeat(np.arange(nodes), self.sizes[self.splits] + 1)
        return bool(
            self.splits.min() >= 0
            and branches.shape == owners.shape
            and ((branches > owners) | (branches < 0)).all()  # so that every row reaches a leaf
            and -leaves <= branches.min() <= branches.max() < nodes
            and self.log_priors.shape == (leaves, n_classes)
            and self.log_values.shape == (leaves, self.sizes.sum(), n_classes)
        )


Form = Product | Vote | Average | Blend | Tree
