"""A fitted learner: its scoring form, its rule for gaps, and the structure that it found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_hnb.core import threads
from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.scoring.shapes import Form, Product
from weka_hnb.scoring.terms import Lookups, Pairs
from weka_hnb.table.codes import Rows, checked_codes, fill_gaps

# What a learner found, for people to read. Scoring never uses it. The keys in use:
#   parent_weights  (attributes, attributes): row i holds the weights of i's hidden parents
#   parents         (attributes, most parents): each attribute's parents, padded with -1
#   subset          the attributes chosen, in the order of choice
#   exponents       (attributes, 2): those of the naive and of the hidden-parent terms
#   ordered         the attributes whose neighbouring values share evidence
#   pair_weights    the training weight in the cells of the ``Pairs`` parts, as they lie
#   errors, pair_errors   standard errors, as a table of single values and as ``pair_weights``
#   directions      by attribute: 1 if the second class's odds only rise with it, -1 if only fall
#   bands           a card's band of each value
#   scale, origin   a card's base score and the log-odds of a point; the log scores at that base
#   worst_for       the class for which unknown values get their column's highest odds
#   round_errors, round_votes   one entry for each boosting round kept
Structure = Mapping[str, NDArray[Any]]

# Enough rows to repay the loading of each table into the cache, and no more terms than fit there.
_BLOCK_ROWS = 1024
_BLOCK_TERMS = 1 << 20


@dataclass(frozen=True, eq=False)
class OneRow:
    """Plain tables as one. It adds in the order of ``Product``, and so gives the same bits.

    A term's row of ``log_values`` is the sum of two steps, each chosen by one attribute's code.
    """

    attributes: Ints  # (2, terms)
    offsets: Ints  # (2, terms): where in ``steps`` the code 0 stands; a gap stands before it
    steps: Ints
    log_values: Floats  # ends in a row of zeros, to which any row past the end is clipped

    @classmethod
    def of(cls, form: Form, fill: Codes) -> "OneRow | None":
        """None unless the form is a table for each attribute, and perhaps some for pairs."""
        match form:
            case Product(prior, (Lookups() as own,) | (Lookups() as own, Pairs()) as parts):
                if own.parents.size or not len(fill):
                    return None
            case _:
                return None
        terms: list[tuple[int, Ints, int, Ints]] = []
        starts = np.append(0, own.extents.cumsum())
        for i, size in enumerate(own.sizes):
            terms.append((i, starts[i] + np.r_[size, :size], i, np.zeros(size + 1, np.int64)))
        terms.append((0, np.full_like(terms[0][1], starts[-1]), 0, terms[0][3]))
        tables, start = [own.log_values, prior[None]], starts[-1] + 1
        if isinstance(pairs := parts[-1], Pairs):
            tables.append(pairs.log_values)
            past = start + len(pairs.log_values)
            for i, j in pairs.members.tolist():
                rows = start + pairs.groups_of(i) * pairs.group_counts[j]
                terms.append((i, np.r_[past, rows], j, np.r_[past, pairs.groups_of(j)]))
                start += pairs.group_counts[i] * pairs.group_counts[j]
        sides = [term[:2] for term in terms] + [term[2:] for term in terms]
        steps = [np.r_[by_code[fill[i] - GAP], by_code[1:]] for i, by_code in sides]
        lengths = np.array([len(each) for each in steps])
        return cls(
            np.array([i for i, _ in sides]).reshape(2, -1),
            (lengths.cumsum() - lengths - GAP).reshape(2, -1),
            np.concatenate(steps),
            np.vstack((*tables, np.zeros_like(prior))),
        )

    def log_scores(self, codes: list[int]) -> Floats:
        """Shape (1, classes)."""
        steps = self.steps[np.fromiter(codes, np.intp, len(codes))[self.attributes] + self.offsets]
        return np.add.accumulate(self.log_values.take(steps[0] + steps[1], 0, None, "clip"))[-1:]


@dataclass(frozen=True, eq=False)
class Fitted:
    sizes: Ints
    fill: Codes  # the value that stands in for each attribute's gaps; GAP leaves them open
    form: Form
    structure: Structure

    @property
    def is_additive(self) -> bool:
        return isinstance(self.form, Product)

    @property
    def log_prior(self) -> Floats:
        return self._product().log_prior

    def log_scores(self, codes: ArrayLike) -> Floats:
        """Shape (rows, classes). A row's probabilities are the softmax of its scores."""
        return self._by_blocks(codes, self.form.log_scores, (self.form.n_classes,))

    def log_scores_of(self, rows: Rows) -> Floats:
        """The same for rows of this model's attributes, whose codes need no second check."""
        if rows.has_gaps or len(rows) > self._block_rows():
            return self.log_scores(rows.codes)
        return self.form.log_scores(rows.codes)

    def log_scores_of_row(self, codes: list[int]) -> Floats:
        """The same for one row, whose codes come from the schema."""
        return self._one_row.log_scores(codes) if self._one_row else self.log_scores([codes])

    def terms(self, codes: ArrayLike) -> Floats:
        """Shape (rows, attributes, classes). With ``log_prior`` they add up to the log scores."""
        product = self._product()
        shape = (len(self.sizes), product.n_classes)
        return self._by_blocks(codes, lambda block: product.terms(block).swapaxes(0, 1), shape)

    @cached_property
    def _one_row(self) -> OneRow | None:
        return OneRow.of(self.form, self.fill)

    def _product(self) -> Product:
        if not isinstance(self.form, Product):
            raise TypeError("this model combines members, so its score is no sum of terms")
        return self.form

    def _block_rows(self) -> int:
        terms_a_row = max(1, len(self.sizes)) * self.form.n_classes
        return max(1, min(_BLOCK_ROWS, _BLOCK_TERMS // terms_a_row))

    def _by_blocks(
        self, raw_codes: ArrayLike, score: Callable[[Codes], Floats], shape: tuple[int, ...]
    ) -> Floats:
        codes = checked_codes(raw_codes, self.sizes)
        if codes.min(initial=0) == GAP:
            codes = fill_gaps(codes, self.fill)
        scores = np.empty((len(codes), *shape))
        step = self._block_rows()

        def score_block(first: int) -> None:
            scores[first : first + step] = score(codes[first : first + step])

        threads.spread(score_block, range(0, len(codes), step), codes.size * len(self.sizes))
        return scores


def structure_fits(structure: Structure, m: int) -> bool:
    """Whether those who read a stored structure can trust it, for ``m`` attributes."""

    def are_attributes(places: NDArray[Any], dimensions: int, least: int = 0) -> bool:
        in_range = bool(((places >= least) & (places < m)).all())
        return places.dtype.kind == "i" and places.ndim == dimensions and in_range

    rounds = structure.get("round_errors", np.empty(0)).shape[:1]
    shapes = {"parent_weights": (m, m), "exponents": (m, 2), "round_errors": rounds}
    parents = structure.get("parents", np.empty((m, 0), np.int64))
    return (
        all(structure[key].shape == shape for key, shape in shapes.items() if key in structure)
        and structure.get("round_votes", np.empty(0)).shape == rounds
        and all(are_attributes(structure[k], 1) for k in ("subset", "ordered") if k in structure)
        and structure.get("pair_weights", parents).ndim == 2
        and are_attributes(parents, 2, least=-1)
        and len(parents) == m
    )
