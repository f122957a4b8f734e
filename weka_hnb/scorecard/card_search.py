"""From the full scorecard to the settings of a card: what a line may be, and on which rows."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from weka_hnb.core import threads
from weka_hnb.core.arrays import GAP, Floats, Ints, evenly_drawn, probabilities
from weka_hnb.learners.learner import NOT_SELECTED, Learned
from weka_hnb.scorecard.bins import has_order, regular_values, round_cuts
from weka_hnb.scorecard.fitting import closest_trend
from weka_hnb.scorecard.grades import in_order_of_grades
from weka_hnb.scorecard.settings import Choices, Mask, Settings
from weka_hnb.scorecard.stepwise import (
    HANDFUL,
    Draft,
    Entry,
    Pieces,
    Sample,
    renumbered,
    support_of,
)
from weka_hnb.scoring.card import Scale
from weka_hnb.table.codes import Rows
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Table

_MOST_ROWS = 8000
_MOST_COLUMNS = 40
_MOST_PAIRS = 24
_MOST_LABELS, _MOST_LABELS_IN_A_RULE = 20, 4
_ROUNDS = 2
_MOST_BREACH = 4.0  # in chi-squared: an effect that turns back by more has no one direction


class Search:
    """Settings for cards of any size that come near one full scorecard."""

    @threads.one_blas_thread()
    def __init__(
        self,
        full: Learned,
        table: Table,
        observed: Floats,
        most_rules: int,
        fixed: Collection[str],
        scale: Scale,
        positive: int,
    ) -> None:
        """``observed`` weighs the rows by their evidence. ``fixed`` columns have given cuts."""
        fitted, codes, names = full.fitted, full.rows.codes, full.schema.names
        sizes = observed @ np.abs(fitted.terms(codes)).sum(axis=2)
        # The full scorecard's order does not depend on that of the columns, and nor may this.
        strongest = sorted(range(len(names)), key=lambda i: (-np.float32(sizes[i]), names[i]))
        columns = strongest[:_MOST_COLUMNS]
        attributes = [full.schema.attributes[i] for i in columns]
        for at, attribute in enumerate(attributes):
            if attribute.cuts and attribute.name not in fixed:
                cuts = round_cuts(attribute, table.column(attribute.name).values)
                attributes[at] = replace(attribute, cuts=tuple(cuts))
        self._schema = replace(full.schema, attributes=tuple(attributes))
        self._scale, self._positive = scale, positive
        assert fitted.scorecard
        self._directions = fitted.scorecard.directions[columns].tolist()

        rows = replace(self._schema.rows_of(table), weights=observed)
        chances = probabilities(fitted.log_scores(codes))
        support = support_of(observed)
        drawn, sample = _sample(rows, chances, support)
        information = _information(chances, observed)
        effects = fitted.form.naive.terms(codes)
        self._pieces, pieces = [], []
        for at, i in enumerate(columns):
            by_code = _ByCode(attributes[at], rows.codes[:, at], support, information, effects[i])
            own, piece_of_code = by_code.pieces(drawn, self._directions[at])
            self._pieces.append(piece_of_code)
            pieces.append(own)
        self.trends = {a.name: own.trend for a, own in zip(attributes, pieces, strict=True)}

        # Rules come only from the pairs for which the full scorecard found evidence.
        place = {i: at for at, i in enumerate(columns) if pieces[at].count > 1}
        by_size = sorted(
            fitted.pairs, key=lambda pair: -np.abs(pair.at(codes)).sum(axis=1) @ observed
        )
        members = [pair.columns for pair in by_size[:_MOST_PAIRS]]
        offered = [(place[i], place[j]) for i, j in members if i in place and j in place]
        unselected = list(full.schema.left_out.values()).count(NOT_SELECTED)
        entry = Entry(len(names) + unselected, was_screened=unselected > 0)
        self._draft = Draft(pieces, offered, most_rules, sample, entry)
        self._has_grown = False

    @threads.one_blas_thread()
    def settings(self, lines: int) -> Settings:
        """The first call searches with care. Later ones start from its card, and are quick."""
        draft = self._draft.resized(lines, 0 if self._has_grown else _ROUNDS)
        if not self._has_grown:
            self._draft, self._has_grown = draft, True
        bands = [own[pieces] for own, pieces in zip(draft.bands, self._pieces, strict=True)]
        rules = [
            ((i, first[self._pieces[i]]), (j, second[self._pieces[j]]))
            for (i, j), (first, second) in draft.rules
        ]
        fill = list(map(_stands_for_others, self._schema.attributes, self._pieces))
        directions = [each if self._positive else -each for each in self._directions]
        choices = Choices(self._schema, bands, rules, directions, self._scale, self._positive, fill)
        return Settings(choices.to_plain())


def _information(chances: Floats, weights: Floats) -> Floats:
    """Each row's Fisher information about its log-odds."""
    return weights * (chances * (1 - chances)).sum(axis=1) / 2 + 1e-12


def _sample(rows: Rows, chances: Floats, support: Floats) -> tuple[Ints, Sample]:
    """Distinct rows, and where they stand. Of many, those in doubt are the likelier to stay."""
    # Rarer classes weigh more, or all the lines would go to the few rows where they are likely, and
    # leave the rest of the rows tied. That adds no information, so the weights are scaled back.
    by_class = np.bincount(rows.classes, rows.weights, rows.n_classes)
    balanced = chances / np.where(by_class, by_class, np.inf)
    totals = balanced.sum(axis=1)
    balanced, weights = balanced / totals[:, None], rows.weights * totals
    weights *= _information(chances, rows.weights).sum() / _information(balanced, weights).sum()

    _, drawn, patterns = np.unique(rows.patterns(), return_index=True, return_inverse=True)
    merged = np.array([np.bincount(patterns, weights * each) for each in balanced.T])
    weights, support = merged.sum(axis=0), np.bincount(patterns, support)
    merged /= weights
    if len(drawn) <= _MOST_ROWS:
        return drawn, Sample(merged, weights, support)
    sizes = weights * (np.sqrt(np.maximum(1 - merged.max(axis=0), 0)) + 0.01)
    kept, times = evenly_drawn(sizes, _MOST_ROWS)
    stands_for = times * sizes.sum() / _MOST_ROWS / sizes[kept]
    return drawn[kept], Sample(
        merged[:, kept], weights[kept] * stands_for, support[kept] * stands_for
    )


class _ByCode:
    """What the rows and the full scorecard say of each value of one column."""

    def __init__(
        self, attribute: Attribute, codes: Ints, support: Floats, information: Floats, terms: Floats
    ) -> None:
        self._attribute, self._codes = attribute, codes
        self._support = np.bincount(codes, support, attribute.size)
        self._information = np.bincount(codes, information, attribute.size) + 1e-12
        self._has_two_classes = terms.shape[1] == 2
        effects = information * (terms[:, -1] - terms[:, 0])
        self._effects = np.bincount(codes, effects, attribute.size) / self._information

    def pieces(self, drawn: Ints, direction: int) -> tuple[Pieces, Ints]:
        """For the rows that were ``drawn``; and the piece of each code."""
        ordered, trend = self._order()
        is_alone = self._support >= HANDFUL
        if ordered:  # a handful goes with the middle value
            middle = np.searchsorted(self._support.cumsum(), self._support[:ordered].sum() / 2)
            is_alone[:ordered] = True
            pieces = renumbered(np.where(is_alone, np.arange(len(is_alone)), middle))
        else:
            pieces = self._common_labels(is_alone)
        support = np.bincount(pieces, self._support)
        conditions = _sides(len(support), ordered) if ordered else self._sets(pieces)
        of_row = pieces[self._codes[drawn]]
        return Pieces(of_row, support, ordered, direction or trend, conditions), pieces

    def _order(self) -> tuple[int, int]:
        """How many codes have an order, and the way that the effect runs if it runs one way."""
        attribute = self._attribute
        ordered, is_scale = regular_values(attribute), has_order(attribute)
        if self._has_two_classes and (is_scale or in_order_of_grades(attribute.labels)):
            trend, explained, left = closest_trend(
                self._effects[:ordered], self._information[:ordered]
            )
            # The effects of labels were not smoothed along their order, so they hold more noise.
            if left < _MOST_BREACH or (not is_scale and left < min(ordered, explained / 5)):
                return ordered, trend
        return ordered * is_scale, 0

    def _common_labels(self, is_alone: Mask) -> Ints:
        """A piece for each, and one for the rest. A mere handful goes with the commonest."""
        labels = len(self._attribute.labels)
        by_support = np.argsort(-self._support[: max(1, labels)], stable=True)
        is_alone[by_support[_MOST_LABELS:]] = False
        pieces = np.where(is_alone, np.arange(len(is_alone)), GAP)
        if self._support[~is_alone].sum() < HANDFUL:
            pieces[~is_alone] = by_support[0]
        return renumbered(pieces)

    def _sets(self, pieces: Ints) -> Mask:
        """A rule may ask for a few labels of like effect, or for all but those."""
        effects = np.bincount(pieces, self._effects * self._information)
        ranks = (effects / np.bincount(pieces, self._information)).argsort().argsort()
        few = np.arange(2, _MOST_LABELS_IN_A_RULE + 1)[:, None]
        sets = np.vstack((np.eye(len(ranks), dtype=bool), ranks < few, ranks >= len(ranks) - few))
        sets = sets[~sets.all(axis=1)]
        if (others := _stands_for_others(self._attribute, pieces)) != GAP:
            sets = sets[~sets[:, pieces[others]]]
        return np.vstack((sets, ~sets))


def _sides(count: int, ordered: int) -> Mask:
    """A rule may ask for one side of a cut, with or without the gaps and codes; or one of those."""
    places = np.arange(count)
    below = places <= places[: ordered - 1, None]
    above = ~below & (places < ordered)
    apart = places == places[ordered:, None]
    return np.vstack([below, above, *([apart, ~below, ~above] if len(apart) else [])])


def _stands_for_others(attribute: Attribute, pieces: Ints) -> int:
    """A label among the rare ones, which share a piece; or GAP if every label has its own."""
    labels = pieces[: len(attribute.labels)]
    shared = np.flatnonzero(np.bincount(labels)[labels] > 1)
    return int(shared[0]) if len(shared) else GAP
