"""From the full scorecard to the settings of a card: what a line may be, and on which rows."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from weka_hnb.core import threads
from weka_hnb.core.arrays import GAP, Floats, Ints, evenly_drawn, probabilities
from weka_hnb.learners.learner import NOT_SELECTED, Learned
from weka_hnb.scorecard.bins import has_order, round_cuts
from weka_hnb.scorecard.fitting import closest_trend
from weka_hnb.scorecard.grades import in_order_of_grades
from weka_hnb.scorecard.settings import Choices, Settings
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
_MOST_LABELS = 20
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
        schema = replace(full.schema, attributes=tuple(attributes))
        assert fitted.scorecard
        directions = fitted.scorecard.directions[columns].tolist()

        rows = replace(schema.rows_of(table), weights=observed)
        chances = probabilities(fitted.log_scores(codes))
        support = support_of(observed)
        drawn, sample = _sample(rows, chances, support)
        information = _information(chances, observed)
        terms = fitted.form.naive.terms(codes)
        self._pieces, pieces = [], []
        for at, attribute in enumerate(attributes):
            own = rows.codes[:, at]
            by_row = information, support, *information * terms[columns[at]].T
            by_code: list[Any] = [np.bincount(own, each, attribute.size) + 1e-12 for each in by_row]
            known, held, *sums = by_code
            ordered, trend = _order(attribute, np.transpose(sums / known), known)
            of_code = _pieces(attribute, ordered, held)
            self._pieces.append(of_code)
            trend = directions[at] or trend
            by_piece: Any = np.bincount(of_code, held)
            pieces.append(Pieces(of_code[own[drawn]], by_piece, ordered, trend))
        fill = list(map(_stands_for_others, attributes, self._pieces))
        self._empty_card = Choices(schema, [], [], directions, scale, positive, fill)
        self.trends = {a.name: own.trend for a, own in zip(attributes, pieces, strict=True)}

        # Rules come only from the pairs for which the full scorecard found evidence.
        place = {i: at for at, i in enumerate(columns) if pieces[at].count > 1}
        members = (pair.columns for pair in fitted.pairs)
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
        return Settings(replace(self._empty_card, bands=bands, rules=rules).to_plain())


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
    balanced = balanced / totals[:, None]
    weights = rows.weights * totals
    weights *= _information(chances, rows.weights).sum() / _information(balanced, weights).sum()

    _, drawn, patterns = np.unique(rows.patterns(), return_index=True, return_inverse=True)
    by_row = support, *balanced.T * weights
    sums: Floats = np.array([np.bincount(patterns, each) for each in by_row], np.float64)
    support, merged, weights = sums[0], sums[1:], sums[1:].sum(axis=0)
    merged /= weights
    if len(drawn) <= _MOST_ROWS:
        return drawn, Sample(merged, weights, support)
    sizes = weights * (np.sqrt(np.maximum(1 - merged.max(axis=0), 0)) + 0.01)
    kept, times = evenly_drawn(sizes, _MOST_ROWS)
    stands_for = times * sizes.sum() / _MOST_ROWS / sizes[kept]
    return drawn[kept], Sample(
        merged[:, kept], weights[kept] * stands_for, support[kept] * stands_for
    )


def _order(attribute: Attribute, effects: Floats, information: Floats) -> tuple[int, int]:
    """How many codes have an order, and the way that the effect runs if it runs one way."""
    ordered, is_scale = attribute.regular_values, has_order(attribute)
    if effects.shape[1] == 2 and (is_scale or in_order_of_grades(attribute.labels)):
        log_odds = effects[:ordered, 1] - effects[:ordered, 0]
        trend, explained, left = closest_trend(log_odds, information[:ordered])
        # The effects of labels were not smoothed along their order, so they hold more noise.
        if left < _MOST_BREACH or (not is_scale and left < min(ordered, explained / 5)):
            return ordered, trend
    return ordered * is_scale, 0


def _pieces(attribute: Attribute, ordered: int, support: Floats) -> Ints:
    """The piece of each code. A mere handful of rows goes with the middle or commonest value."""
    places, is_alone = np.arange(len(support)), support >= HANDFUL
    if ordered:
        middle = np.searchsorted(support.cumsum(), support[:ordered].sum() / 2)
        return renumbered(np.where(is_alone | (places < ordered), places, middle))
    commonest = np.argsort(-support[: attribute.regular_values], stable=True)
    is_alone[commonest[_MOST_LABELS:]] = False
    rest = commonest[0] if support[~is_alone].sum() < HANDFUL else GAP
    return renumbered(np.where(is_alone, places, rest))


def _stands_for_others(attribute: Attribute, pieces: Ints) -> int:
    """A label among the rare ones, which share a piece; or GAP if every label has its own."""
    labels = pieces[: len(attribute.labels)]
    shared = np.flatnonzero(np.bincount(labels)[labels] > 1)
    return int(shared[0]) if len(shared) else GAP
