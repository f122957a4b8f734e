"""From the full scorecard to the settings of a card: what a line may be, and on which rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

import numpy as np

from weka_hnb.core import threads
from weka_hnb.core.arrays import GAP, Floats, Ints, probabilities
from weka_hnb.learners.learner import Learned
from weka_hnb.scorecard.bins import are_common
from weka_hnb.scorecard.settings import Choices, Settings
from weka_hnb.scorecard.stepwise import Draft, Pieces, renumbered
from weka_hnb.scoring.card import Scale
from weka_hnb.scoring.fitted import Fitted
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Pairs
from weka_hnb.table.codes import Rows
from weka_hnb.table.schema import Attribute

_MOST_ROWS = 8000
_MOST_COLUMNS = 40
_MOST_PAIRS = 24
_COLUMNS_IN_ANY_PAIR = 7
_MOST_CUTS = 32
_MOST_LABELS, _MOST_LABELS_IN_A_RULE = 20, 4
_LEAST_LABEL_SHARE = 0.002
_ROUNDS = 2


class Search:
    """Settings for cards of any size that come near one full scorecard."""

    def __init__(
        self, full: Learned, observed: Floats, most_rules: int, fixed: Sequence[str], scale: Scale
    ) -> None:
        """``observed`` weighs the rows by their evidence. ``fixed`` columns have given cuts."""
        self._schema, self._scale, fitted = full.schema, scale, full.fitted
        rows, chances = _sample(replace(full.rows, weights=observed), fitted)
        terms = fitted.terms(rows.codes)
        sizes = rows.weights @ np.abs(terms - terms.mean(axis=2, keepdims=True)).sum(axis=2)
        # The full scorecard's order does not depend on that of the columns, and nor may this.
        names = self._schema.names
        strongest = sorted(range(len(names)), key=lambda i: (-np.float32(sizes[i]), names[i]))
        self._columns = strongest[:_MOST_COLUMNS]
        self._directions = fitted.structure["directions"].tolist()
        self._pieces, pieces = [], []
        for i in self._columns:
            attribute, codes = self._schema.attributes[i], rows.codes[:, i]
            shares = np.bincount(codes, rows.weights, attribute.size) / rows.weights.sum()
            own = _pieces(attribute, shares, attribute.name in fixed)
            self._pieces.append(own)
            pieces.append(_with_conditions(attribute, own, own[codes], terms[:, i]))
        self._draft = Draft(pieces, self._pairs(fitted, rows), most_rules, chances, rows.weights)
        self._has_grown = False

    def settings(self, lines: int) -> Settings:
        """The first call searches with care. Later ones start from its card, and are quick."""
        with threads.one_blas_thread():
            draft = self._draft.resized(lines, 0 if self._has_grown else _ROUNDS)
        if not self._has_grown:
            self._draft, self._has_grown = draft, True
        attributes = tuple(self._schema.attributes[i] for i in self._columns)
        bands = [own[pieces] for own, pieces in zip(draft.bands, self._pieces, strict=True)]
        rules = [
            ((i, first[self._pieces[i]]), (j, second[self._pieces[j]]))
            for (i, j), (first, second) in draft.rules
        ]
        fill = [
            _stands_for_others(attribute, pieces)
            for attribute, pieces in zip(attributes, self._pieces, strict=True)
        ]
        directions = [self._directions[i] for i in self._columns]
        schema = replace(self._schema, attributes=attributes)
        plain = Choices(schema, bands, rules, directions, self._scale, 1, fill).to_plain()
        plain["columns"] = plain["columns"] or {attributes[0].name: {}}  # no column varies
        return Settings(plain)

    def _pairs(self, fitted: Fitted, rows: Rows) -> list[tuple[int, int]]:
        """The full scorecard's strongest, and those of the strongest columns if it has any."""
        assert isinstance(fitted.form, Product)
        pairs = fitted.form.parts[1]
        assert isinstance(pairs, Pairs)
        sizes = np.abs(pairs.pair_terms(rows.codes)).sum(axis=2) @ rows.weights
        place = {i: at for at, i in enumerate(self._columns) if not self._directions[i]}
        found = [*pairs.members[np.argsort(-sizes, stable=True)[:_MOST_PAIRS]].tolist()]
        found += combinations(list(place)[:_COLUMNS_IN_ANY_PAIR], 2)
        both = ((place[i], place[j]) for i, j in found if i in place and j in place)
        varied = [pieces.any() for pieces in self._pieces]
        return list(dict.fromkeys((min(e), max(e)) for e in both if varied[e[0]] and varied[e[1]]))


def _sample(rows: Rows, fitted: Fitted) -> tuple[Rows, Floats]:
    """Distinct rows with their probabilities. Of many, those in doubt are the likelier to stay."""
    rows = rows.distinct()
    chances = probabilities(fitted.log_scores(rows.codes))
    # Rarer classes weigh more, or all the lines would go to the few rows where they are likely, and
    # leave the rest of the rows tied.
    chances *= np.bincount(rows.classes, minlength=rows.n_classes) > 0
    chances /= np.maximum(
        rows.weights @ chances, np.bincount(rows.classes, rows.weights).max() * 1e-9
    )
    totals = chances.sum(axis=1)
    chances /= totals[:, None]
    rows = replace(rows, weights=rows.weights * totals / np.average(totals, weights=rows.weights))
    if len(rows) <= _MOST_ROWS:
        return rows, chances
    doubt = np.sqrt(1 - chances.max(axis=1)) + 0.01
    ends = np.cumsum(rows.weights * doubt)
    step = ends[-1] / _MOST_ROWS
    drawn, times = np.unique(
        ends.searchsorted((np.arange(_MOST_ROWS) + 0.5) * step), return_counts=True
    )
    return replace(rows.take(drawn), weights=times * step / doubt[drawn]), chances[drawn]


def _pieces(attribute: Attribute, shares: Floats, keeps_cuts: bool) -> Ints:
    """Each code's piece: runs of bins between round cuts, or common labels and one for the rest."""
    begins = np.ones(attribute.size, np.bool_)
    if attribute.kind == "nominal":
        labels = len(attribute.labels)
        commonest = np.argsort(-shares[:labels], stable=True)[:_MOST_LABELS]
        named = commonest[shares[commonest] >= _LEAST_LABEL_SHARE]
        pieces = np.arange(attribute.size)
        if not attribute.ordered:
            pieces[np.setdiff1d(np.arange(labels), named)] = GAP
        return renumbered(pieces)
    if not keeps_cuts and attribute.cuts:
        common = are_common(shares[: attribute.bins])
        kept = common[:-1] | common[1:]
        roundness = np.array(list(map(_roundness, attribute.cuts)))
        width = math.ceil(len(roundness) / _MOST_CUTS)
        for first in range(0, len(roundness), width):
            kept[first + roundness[first : first + width].argmax()] = True
        begins[1 : attribute.bins] = kept
    return begins.cumsum() - 1


def _roundness(cut: float) -> float:
    """The place of its last digit, and a little more if that is a 5."""
    _, digits, exponent = Decimal(repr(cut)).normalize().as_tuple()
    return int(exponent) + 0.5 * (digits[-1] == 5) if cut else math.inf


def _stands_for_others(attribute: Attribute, pieces: Ints) -> int:
    """A label among the rare ones, which share a piece; or GAP if every label has its own."""
    labels = pieces[: len(attribute.labels)]
    shared = np.flatnonzero(np.bincount(labels)[labels] > 1)
    return int(shared[0]) if len(shared) else GAP


def _with_conditions(attribute: Attribute, pieces: Ints, of_row: Ints, terms: Floats) -> Pieces:
    """A rule may ask for one side of a cut, a few labels of like effect, or all but those."""
    count, apart = int(pieces.max()) + 1, len(attribute.special) + attribute.gap_is_value
    places, has_order = np.arange(count), attribute.kind != "nominal" or attribute.ordered
    if has_order:
        below = places <= places[: count - apart - 1, None]
        alone = places == places[count - apart :, None]
        above = ~below & (places < count - apart)
        sides = [below, above, alone, *([~below, ~above] if apart else [])]
        return Pieces(of_row, count, count - apart, np.vstack(sides))
    effects = np.bincount(of_row, terms[:, -1], count) / np.maximum(
        np.bincount(of_row, None, count), 1
    )
    ranks, few = effects.argsort().argsort(), np.arange(2, _MOST_LABELS_IN_A_RULE + 1)[:, None]
    sets = np.vstack((places == places[:, None], ranks < few, ranks >= count - few))
    others = _stands_for_others(attribute, pieces)
    sets = sets[~sets.all(axis=1) & (others == GAP or ~sets[:, pieces[others]])]
    return Pieces(of_row, count, 0, np.vstack((sets, ~sets)))
