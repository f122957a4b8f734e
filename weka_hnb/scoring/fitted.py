"""A fitted learner: its scoring form, its rule for gaps, and what else it found."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from weka_hnb.core import threads
from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.scoring.shapes import Form, Product
from weka_hnb.scoring.terms import Term
from weka_hnb.table.codes import Rows, checked_codes, fill_gaps

# Enough rows to repay the loading of each table into the cache, and no more terms than fit there.
_BLOCK_ROWS = 1024
_BLOCK_TERMS = 1 << 20
_BLOCK_ROWS_WITH_PAIRS = 8192  # each pair costs a few calls a block


@dataclass(frozen=True, eq=False)
class Structure:
    """What a relative of naive Bayes found, for people to read. Scoring never uses it."""

    parent_weights: Floats | None = None  # row i holds the weights of i's hidden parents
    parents: Ints | None = None  # (attributes, most parents), padded with -1
    subset: Ints | None = None  # the attributes chosen, in the order of choice
    exponents: Floats | None = None  # (attributes, 2): of the naive and the hidden-parent terms
    ordered: Ints | None = None  # the attributes whose neighbouring values share evidence
    round_errors: Floats | None = None  # one for each boosting round kept
    round_votes: Floats | None = None


@dataclass(frozen=True, eq=False)
class JointFit:
    """A scorecard's terms were fitted together, and centred on the training rows."""

    directions: Ints  # by attribute: 1 if the second class's odds only rise with it, -1 if fall
    errors: Floats | None  # the standard errors of the columns' terms, as a table of single values


@dataclass(frozen=True, eq=False)
class WholePoints:
    """A card's terms are whole numbers of points, and equal within a band."""

    bands: Ints  # the band of each value, as ``Layout`` places values
    base_score: int
    point: float  # the log-odds of one point; negative if higher is safer
    origin: Floats  # the log scores of a row that has the base score in every total


@dataclass(frozen=True, eq=False)
class Fitted:
    sizes: Ints
    fill: Codes  # the value that stands in for each attribute's gaps; GAP leaves them open
    form: Form
    structure: Structure = Structure()
    pairs: tuple[Term, ...] = ()  # a scorecard's, or a card's rules, which add to the form's scores
    scorecard: JointFit | None = None
    card: WholePoints | None = None
    worst_for: int | None = None  # the class that gaps and unseen labels are made to speak for

    @property
    def is_additive(self) -> bool:
        return isinstance(self.form, Product)

    @property
    def log_prior(self) -> Floats:
        return self.form.naive.log_prior

    def log_scores(self, codes: ArrayLike) -> Floats:
        """Shape (rows, classes). A row's probabilities are the softmax of its scores."""
        return self._by_blocks(codes, self._log_scores, ())

    def log_scores_of(self, rows: Rows) -> Floats:
        """The same for rows of this model's attributes, whose codes need no second check."""
        if rows.has_gaps or len(rows) > self._block_rows():
            return self.log_scores(rows.codes)
        return self._log_scores(rows.codes)

    def log_scores_of_row(self, codes: list[int]) -> Floats:
        """The same for one row, whose codes come from the schema."""
        filled = fill_gaps(np.array([codes], np.int16), self.fill)
        row = filled[0].tolist()
        return sum((pair.at_row(row) for pair in self.pairs), self.form.log_scores(filled)[0])[None]

    def addends(self, codes: Codes) -> Floats:
        """What an additive model adds to ``log_prior``: for each attribute, then for each pair.

        Shape (rows, addends, classes). An attribute's includes whatever it owes to its parents.
        """
        if not isinstance(self.form, Product):
            raise TypeError("this model combines members, so its score is no sum of terms")
        codes = self._filled(codes)
        pairs = (pair.at(codes)[None] for pair in self.pairs)
        return np.concatenate([self.form.terms(codes), *pairs]).swapaxes(0, 1)

    def terms(self, codes: ArrayLike) -> Floats:
        """Shape (rows, attributes, classes). Each pair is shared equally by its two attributes."""
        return self._by_blocks(codes, self._terms, self.sizes.shape)

    def _log_scores(self, codes: Codes) -> Floats:
        return sum((pair.at(codes) for pair in self.pairs), self.form.log_scores(codes))

    def _terms(self, codes: Codes) -> Floats:
        addends = self.addends(codes)
        for at, pair in enumerate(self.pairs, len(self.sizes)):
            addends[:, pair.columns] += addends[:, [at]] / 2
        return addends[:, : len(self.sizes)]

    def _filled(self, codes: Codes) -> Codes:
        return fill_gaps(codes, self.fill) if codes.min(initial=0) == GAP else codes

    def _block_rows(self) -> int:
        terms_a_row = max(1, len(self.sizes)) * len(self.log_prior)
        most = _BLOCK_ROWS_WITH_PAIRS if self.pairs else _BLOCK_ROWS
        return max(1, min(most, _BLOCK_TERMS // terms_a_row))

    def _by_blocks(
        self, raw_codes: ArrayLike, score: Callable[[Codes], Floats], shape: tuple[int, ...]
    ) -> Floats:
        codes = self._filled(checked_codes(raw_codes, self.sizes))
        scores = np.empty((len(codes), *shape, len(self.log_prior)))
        step = self._block_rows()

        def score_block(first: int) -> None:
            scores[first : first + step] = score(codes[first : first + step])

        threads.spread(score_block, range(0, len(codes), step), codes.size * len(self.sizes))
        return scores
