"""What a model has learned, and why a row scored as it did."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.analyst.scored import ScoredRows, ScoringPass, Wording, contenders
from weka_hnb.analyst.summary import model_document
from weka_hnb.core.arrays import Ints, first_best, probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, gathered_warnings, note
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.render.card import percent
from weka_hnb.render.document import Breakdown, Document, Section, printable
from weka_hnb.render.result import Library, Result, frame_of
from weka_hnb.render.terminal import to_text
from weka_hnb.scoring.listing import listing
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import evidence, strongest_rivals
from weka_hnb.scoring.terms import strongest_first
from weka_hnb.table.matching import LOOKALIKES, PADDING, find_column, find_name

_DEFAULT_TOP = 100
_MOST_REASONS = 8

Where = Mapping[str, Any] | str | Iterable[str]


class _Row(NamedTuple):
    number: int
    odds: float
    effects: list[float]  # of the breakdown's steps, in log-odds
    breakdown: Breakdown


class Explanation(Result):
    """A model's tables in words and plots, or the steps that add up to each row's score."""

    def __init__(
        self,
        model: TrainedModel,
        positive: int,
        rows: Sequence[_Row] = (),
        source: str = "",
        warnings: Sequence[str] = (),
    ) -> None:
        self._model, self._positive, self._rows, self._source = model, positive, rows, source
        self.warnings = list(warnings)

    def to_frame(self, library: Library | None = None) -> Any:
        """The model's tables; or for rows, the columns ``row``, ``reason`` and ``effect``.

        A card's rows have ``points`` too.
        """
        if not self._rows:
            return frame_of(listing(self._model, self._positive), library)
        steps = [
            (row.number, reason, effect, amount)
            for row in self._rows
            for effect, (reason, amount) in zip(row.effects, row.breakdown.steps, strict=True)
        ]
        names = ["row", "reason", "effect", *(["points"] if self._model.fitted.card else [])]
        frame = {name: [step[at] for step in steps] for at, name in enumerate(names)}
        return frame_of(frame, library)

    def __str__(self) -> str:
        return (
            to_text(Document("", [], [], [self._section("")])) if self._rows else super().__str__()
        )

    def _section(self, title: str) -> Section:
        return Section(title, [], breakdowns=[row.breakdown for row in self._rows])

    def _document(self) -> Document:
        document = model_document(self._model, self._positive)
        if not self._rows:
            return document
        rows = self._section(printable(f"Rows of {PurePath(self._source).name}, best first"))
        return replace(document, sections=[rows, *document.sections])


def explain_rows(
    model: TrainedModel,
    source: Any,
    reading: ReadOptions,
    positive: int,
    top: int | None,
    numbers: Collection[int],
    where: Where,
) -> Explanation:
    most = top or len(numbers) or _DEFAULT_TOP
    with gathered_warnings() as warnings:
        scoring = ScoringPass(model, positive, source, reading)
        choice, source = _Choice(scoring.file, numbers, where), scoring.file.source
        batches = contenders(scoring.batches(choice), most)
        best = (each.take(np.argsort(-each.odds, stable=True)[:most]) for each in batches)
        explained = (row for each in best for row in _explained(scoring, each, choice.values))
        rows = heapq.nlargest(most, explained, key=lambda row: row.odds)  # ties keep their order
    if (last := max(numbers, default=0)) > scoring.rows:
        raise InputError(f"{argument('row', last)}: {source} has only {scoring.rows:,} rows")
    if not rows:
        wanted = [f"{n} = {' or '.join(map(repr, v))}" for n, v in choice.values.items()]
        raise InputError(
            f"{source}: no row has {' and '.join(wanted)}"
            + f" among those of {argument('row')}" * bool(numbers)
        )
    if len(rows) < choice.found and not top:
        note(f"these are the best {len(rows)} of {choice.found:,} rows; see {argument('top')}")
    if not model.fitted.is_additive:
        note(f"{model.learner.name} combines several models, so its scores have no reasons")
    return Explanation(model, positive, rows, source, warnings)


class _Choice:
    """The rows that the user asks for: by number, and with one of the values in each column."""

    def __init__(self, file: NewRows, numbers: Collection[int], where: Where) -> None:
        self.numbers, self.found = numbers, 0
        self.values: dict[str, list[str]] = {}
        for given, value in _conditions(where, file.names):
            name = find_column(file.source, "where", given, file.names)
            self.values.setdefault(name, []).append(value)

    def __call__(self, numbers: Ints, cells: pl.DataFrame) -> NDArray[np.bool_]:
        kept = np.isin(numbers, list(self.numbers)) if self.numbers else np.ones(len(numbers), bool)
        for name, values in self.values.items():
            wanted = _loosely(pl.Series(values)).to_list()
            kept &= _loosely(cells.get_column(name)).is_in(wanted).to_numpy()
        self.found += int(kept.sum())
        return kept


def _conditions(where: Where, names: Sequence[str]) -> Iterable[tuple[str, str]]:
    if isinstance(where, Mapping):
        for name, given in where.items():
            values = given if isinstance(given, list | tuple | set) else [given]
            yield from ((str(name), "" if value is None else str(value)) for value in values)
        return
    for condition in [where] if isinstance(where, str) else where:
        signs = [at for at, letter in enumerate(condition) if letter == "="]
        if not signs:
            raise InputError(f"{argument('where', condition)}: write it as COLUMN=VALUE")
        # A name may hold an equals sign too.
        after_a_name = (at for at in signs if find_name(condition[:at].strip(), names))
        sign = next(after_a_name, signs[0])
        yield condition[:sign].strip(), condition[sign + 1 :]


def _loosely(cells: pl.Series) -> pl.Series:
    """Alike for A17 and a17, and for 1001 and the 1001.0 that pandas writes beside gaps."""
    text = cells.cast(pl.String).fill_null("").str.replace_many(LOOKALIKES)
    text = text.str.strip_chars(PADDING).str.normalize("NFKC")
    return text.str.to_lowercase().str.replace(r"^([+-]?\d+)\.0+$", "${1}")


def _explained(scoring: ScoringPass, rows: ScoredRows, found_by: Collection[str]) -> Iterator[_Row]:
    """Of two classes the steps are for the positive one, and of more for the one predicted."""
    labels, positive, card = scoring.model.schema.class_labels, scoring.positive, scoring.card
    predicted, chances = first_best(rows.log_scores), probabilities(rows.log_scores)[:, positive]
    argued = predicted if len(labels) > 2 else np.full(len(rows), positive)
    rivals = strongest_rivals(rows.log_scores, argued)
    typed = rows.cells.cast(pl.String).fill_null("")
    for at, steps in enumerate(_steps(scoring, rows, argued, rivals)):
        known = ", ".join(f"{name} = {typed[at, name]}" for name in found_by)
        verdict = (
            f"Row {rows.numbers[at]}{known and f' ({printable(known)})'}: {labels[positive]!r} has "
            f"a probability of {percent(chances[at])} (score {rows.odds[at]:+.2f}); "
            f"predicted {labels[predicted[at]]!r}"
        )
        classes = f"of {labels[argued[at]]!r} against {labels[rivals[at]]!r}"
        breakdown = Breakdown(verdict, f"log-odds {classes}", steps)
        if card:  # a rule that does not hold is no step
            steps = [steps[0], *(step for step in steps[1:] if step[1])]
            points = [(text, round(effect / card.whole.point)) for text, effect in steps]
            if len(labels) == 2:
                points[0] = "start", int(card.start[0])
            breakdown = Breakdown(
                verdict, "points" if len(labels) == 2 else f"lead {classes}", points, in_points=True
            )
        yield _Row(int(rows.numbers[at]), rows.odds[at], [x for _, x in steps], breakdown)


def _steps(
    scoring: ScoringPass, rows: ScoredRows, argued: Ints, rivals: Ints
) -> Iterator[list[tuple[str, float]]]:
    """For each row: the prior, the weightiest reasons, and the rest together."""
    fitted = scoring.model.fitted
    if not fitted.is_additive:
        yield from ([] for _ in rivals)
        return
    amounts = evidence(fitted.addends(rows.codes), argued, rivals)
    order = strongest_first(np.abs(amounts))
    priors = fitted.log_prior[argued] - fitted.log_prior[rivals]
    # A rest of one would take as much room as naming it.
    most = order.shape[1] if order.shape[1] <= _MOST_REASONS + 1 else _MOST_REASONS
    words = Wording(scoring).of(rows, np.arange(len(rows)).repeat(most), order[:, :most].ravel())
    kinds = "columns and pairs" if fitted.pairs else "columns"
    for at, (named, rest) in enumerate(zip(order[:, :most], order[:, most:], strict=True)):
        steps = [("before any column is known", priors[at])]
        steps += zip(map(printable, words.slice(at * most, most)), amounts[at, named], strict=True)
        if len(rest):
            steps.append((f"the {len(rest):,} other {kinds}", amounts[at, rest].sum()))
        yield steps
