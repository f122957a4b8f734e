"""The counts as a learner's author sees them: read-only, by attribute, and with no offsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.learners import estimates
from weka_hnb.learners.counts import Counts
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import Rows


class Frequencies:
    """The weighted counts of the training rows, and what is commonly estimated from them.

    Attributes, their values and the classes are numbered from 0. Numbers have been binned. The
    last axis of every table runs over the classes. With ``missing=skip``, a gap is left out of
    the counts that involve it. ``pseudo`` is what smoothing adds to each count; 1 is Laplace's.
    """

    def __init__(self, counts: Counts, rows: Rows | None = None) -> None:
        self._counts, self._rows = counts, rows

    @property
    def sizes(self) -> Ints:
        """The number of values of each attribute."""
        return read_only(self._counts.layout.sizes)

    @property
    def classes(self) -> Floats:
        """The weight of each class."""
        return read_only(self._counts.classes)

    def single(self, i: int) -> Floats:
        """The weight of each value of attribute i in each class: (values, classes)."""
        return read_only(self._counts.single(self._attribute(i)))

    def pair(self, i: int, j: int) -> Floats:
        """The same for two different attributes: (values of i, values of j, classes)."""
        if self._attribute(i) == self._attribute(j):
            raise ValueError(f"pair({i}, {j}) needs two different attributes")
        return read_only(self._with_pairs().pair(i, j))

    def class_information(self) -> Floats:
        """The mutual information I(A_i; C) of each attribute, in nats and unsmoothed."""
        return estimates.class_information(self._counts)

    def information(self, *, given_class: bool = True) -> Floats:
        """I(A_i; A_j | C), or else I(A_i; A_j), for all i and j. The diagonal is zero."""
        counts = self._with_pairs()
        return estimates.mutual_information(counts if given_class else counts.pooled())

    def prior(self, pseudo: float = 1.0) -> Floats:
        """P(c)."""
        return estimates.prior(self._counts, pseudo)

    def given_class(self, pseudo: ArrayLike = 1.0) -> Sequence[Floats]:
        """P(a_i | c) for each attribute: (values, classes).

        ``pseudo`` is one number, or one for each attribute.
        """
        table = estimates.given_class(self._counts, self._each(pseudo))
        return Conditionals(self._counts, Lookups.without_parents(self._counts.layout, table, 1.0))

    def given_parent(self, parents: ArrayLike, pseudo: Any = 1.0) -> Sequence[Floats]:
        """P(a_i | a_j, c) with j = ``parents[i]``: (values of j, values of i, classes).

        An attribute whose parent is -1 gets P(a_i | c). ``pseudo`` is one number, or for each
        attribute a number or an array with one for each value. Where a row has a gap in the
        parent, Laplace's P(a_i | c) scores it.
        """
        counts, layout = self._with_pairs(), self._counts.layout
        tree = checked_parents(np.reshape(parents, (-1, 1)), len(layout))
        added = np.empty(layout.values)
        if np.isscalar(pseudo):
            added.fill(pseudo)
        else:
            for span, one in zip(layout.spans, pseudo, strict=True):
                added[span] = one
        return Conditionals(counts, estimates.given_parent(counts, tree, added))

    def given_parents(self, parents: ArrayLike, pseudo: ArrayLike = 1.0) -> Sequence[Floats]:
        """P(a_i | its parents, c), with an axis for each parent first. Only ``FromRows`` has it.

        Row i of ``parents`` lists those of attribute i, and is filled up with -1. ``pseudo`` is one
        number, or one for each attribute. A gap in a parent selects the counts without that parent.
        """
        m = len(self.sizes)
        parents = checked_parents(parents, m)
        pseudo = np.full(m, pseudo, np.float64)
        lookups = estimates.given_parents(self._with_rows(), parents, pseudo)
        return Conditionals(self._counts, lookups)

    def distinct_rows(self) -> tuple[Codes, Ints, Floats]:
        """The codes, classes and weights with equal rows merged. Only ``FromRows`` has them.

        A search on these cannot depend on the rows' order, or on how a weight was written.
        """
        rows = self._with_rows().distinct()
        return rows.codes, rows.classes, rows.weights

    def given_hidden_parent(self, weights: ArrayLike, pseudo: ArrayLike = 1.0) -> "HiddenParents":
        """The sum over j of ``weights[i, j]`` P(a_i | a_j, c), to be passed to ``Tables`` as it is.

        The diagonal of ``weights`` is zero. A row sums to 1, or is all zero for an attribute that
        gets P(a_i | c). ``pseudo`` is one number, or one for each attribute.
        """
        weights = np.array(weights, np.float64, order="C")
        return HiddenParents(self._with_pairs(), weights, self._each(pseudo))

    def left_out(
        self, codes: Codes, classes: Ints, weights: Floats, i: int, pseudo: float = 1.0
    ) -> Floats:
        """Each row's P(a_i | a_j, c) for every j, had that row not been counted.

        The rows are among those that ``FromRows.tables`` gets. The shape is (attributes, rows,
        classes), with P(a_i | c) at j = i and 0 at a gap. A row gives up at most 1 of its weight.
        """
        counts, layout = self._counts, self._counts.layout
        own = np.zeros((len(codes), len(counts.classes)))
        own[np.arange(len(codes)), classes] = np.minimum(weights, 1)
        added = pseudo * layout.sizes[self._attribute(i)]
        found = np.empty((len(layout), *own.shape))
        for j in range(len(layout)):
            table = counts.single(i)[:, None] if j == i else self.pair(i, j)
            parents = np.zeros_like(classes) if j == i else codes[:, j]
            joint, total = table[codes[:, i], parents], table.sum(axis=0)[parents]
            found[j] = (np.maximum(joint - own, 0) + pseudo) / (np.maximum(total - own, 0) + added)
        found[(codes.T == GAP) | (codes[:, i] == GAP)] = 0
        return found

    def _each(self, pseudo: ArrayLike) -> float | Floats:
        if isinstance(pseudo, float):
            return pseudo
        return np.full(len(self._counts.layout), pseudo, np.float64)

    def _attribute(self, i: int) -> int:
        if not 0 <= i < len(self._counts.layout):
            raise IndexError(f"there is no attribute {i} among {len(self._counts.layout)}")
        return i

    def _with_rows(self) -> Rows:
        if self._rows is None:
            raise ValueError("the rows are not kept; derive the learner from FromRows")
        return self._rows

    def _with_pairs(self) -> Counts:
        if len(self._counts.pairs) != self._counts.layout.pair_cells:
            raise ValueError("no pairs were counted, since uses_pairs is False")
        return self._counts


@dataclass(frozen=True, eq=False)
class Conditionals(Sequence[Floats]):
    """One table for each attribute, held in one array so that no loop need visit them."""

    _counts: Counts
    _lookups: Lookups  # of probabilities, not yet of their logarithms

    def __len__(self) -> int:
        return len(self._lookups.sizes)

    def __getitem__(self, i: Any) -> Any:
        place = range(len(self))[i]
        if isinstance(place, range):
            return [self[each] for each in place]
        table = self._lookups.table(place)
        return table[(slice(-1),) * (table.ndim - 1)]


@dataclass(frozen=True, eq=False)
class HiddenParents:
    """Its tables are written over the counts of pairs, so they wait until the learner is done."""

    _counts: Counts
    _weights: Floats
    _pseudo: float | Floats


def checked_parents(parents: ArrayLike, m: int) -> Ints:
    """A row for each attribute, which kernels can trust."""
    parents = np.asarray(parents)
    if parents.ndim == 2 and len(parents) == m and (parents.dtype.kind == "i" or not parents.size):
        is_other = (parents >= -1) & (parents < m) & (parents != np.arange(m)[:, None])
        if is_other.all():
            return parents.astype(np.int64)
    raise ValueError("parents must hold, for each attribute, the numbers of others or -1")


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
