"""What a model has learned, and why a row scored as it did."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.analyst.scored import ScoredRows, ScoringPass, Wording, best_rows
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
from weka_hnb.scoring.card import Card, card_of
from weka_hnb.scoring.listing import listing
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import evidence, strongest_rivals
from weka_hnb.scoring.terms import strongest_first
from weka_hnb.table.matching import LOOKALIKES, PADDING, find_column, find_name

_DEFAULT_TOP = 100
_MOST_REASONS = 8

Where = Mapping[str, Any] | str | Iterable[str]


class Explanation(Result):
    """A model's tables in words and plots, or the steps that add up to each row's score."""

    def __init__(
        self,
        model: TrainedModel,
        positive: int,
        rows: Mapping[int, Breakdown] | None = None,
        source: str = "",
        warnings: Sequence[str] = (),
    ) -> None:
        self._model, self._positive, self._rows, self._source = model, positive, rows, source
        self.warnings = list(warnings)

    def to_frame(self, library: Library | None = None) -> Any:
        """The model's cells; or for rows, the columns ``row``, ``reason`` and ``effect``.

        A card's rows have ``points`` too.
        """
        if self._rows is None:
            return frame_of(listing(self._model, self._positive), library)
        steps = [(number, *step) for number, row in self._rows.items() for step in row.steps]
        names = ("row", "reason", "effect")
        frame = {name: [step[at] for step in steps] for at, name in enumerate(names)}
        if self._model.fitted.card:
            frame["points"] = [points for row in self._shown() for _, points in row.steps]
        return frame_of(frame, library)

    def __str__(self) -> str:
        if self._rows is None:
            return super().__str__()
        return to_text(Document("", [], [], [Section("", [], breakdowns=self._shown())]))

    def _shown(self) -> list[Breakdown]:
        """A card's steps are shown in points."""
        rows, card = list((self._rows or {}).values()), card_of(self._model, self._positive)
        return [_in_points(card, row) for row in rows] if card else rows

    def _document(self) -> Document:
        document = model_document(self._model, self._positive)
        if self._rows is None:
            return document
        title = printable(f"Rows of {PurePath(self._source).name}, best first")
        rows = Section(title, [], breakdowns=self._shown())
        return replace(document, sections=[rows, *document.sections])


def _in_points(card: Card, row: Breakdown) -> Breakdown:
    steps = [(text, round(amount / card.whole.point)) for text, amount in row.steps]
    name = row.total_name.replace("log-odds", "lead in points", 1)
    if len(card.totals) == 1:
        name, steps[0] = "points", ("start", int(card.start[0]))
    return Breakdown(row.verdict, name, steps, in_points=True)


def explain_rows(
    model: TrainedModel,
    source: Any,
    reading: ReadOptions,
    positive: int,
    top: int | None,
    numbers: Collection[int],
    where: Where,
) -> Explanation:
    with gathered_warnings() as warnings:
        scoring = ScoringPass(model, positive, NewRows(source, model.schema, reading))
        choice = _Choice(scoring.file, numbers, where)
        best = _chosen_rows(scoring, choice, top)
    verdicts = _verdicts(model, positive, best, choice.values)
    labels = model.schema.class_labels
    argued = first_best(best.log_scores) if len(labels) > 2 else np.full(len(best), positive)
    rivals = strongest_rivals(best.log_scores, argued)
    totals = [
        f"log-odds of {labels[own]!r} against {labels[rival]!r}"
        for own, rival in zip(argued, rivals, strict=True)
    ]
    breakdowns = map(Breakdown, verdicts, totals, _steps(scoring, best, argued, rivals))
    rows = dict(zip(best.numbers.tolist(), breakdowns, strict=True))
    return Explanation(model, positive, rows, scoring.file.source, warnings)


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


def _chosen_rows(scoring: ScoringPass, choice: _Choice, top: int | None) -> ScoredRows:
    source = scoring.file.source
    best = best_rows(scoring.batches(choice), top or len(choice.numbers) or _DEFAULT_TOP)
    if (last := max(choice.numbers, default=0)) > scoring.rows:
        raise InputError(f"{argument('row', last)}: {source} has only {scoring.rows:,} rows")
    if not scoring.rows:
        raise InputError(f"{source}: there are no rows to explain")
    if best is None:
        wanted = (f"{n} = {' or '.join(map(repr, v))}" for n, v in choice.values.items())
        among = f" that {argument('row')} names" if choice.numbers else ""
        raise InputError(
            f"{source}: no row{among} has {' and '.join(wanted)}; check {argument('where')}"
        )
    if len(best) < choice.found and not top:
        choices = f"{argument('top')}, {argument('row')} and {argument('where')}"
        note(f"these are the best {len(best)} of {choice.found:,} rows; see {choices}")
    return best


def _verdicts(
    model: TrainedModel, positive: int, rows: ScoredRows, found_by: Collection[str]
) -> Iterable[str]:
    labels, chances = model.schema.class_labels, probabilities(rows.log_scores)[:, positive]
    cells = {name: rows.cells.get_column(name).cast(pl.String).fill_null("") for name in found_by}
    for at, predicted in enumerate(first_best(rows.log_scores)):
        title = f"Row {rows.numbers[at]}"
        if cells:
            title += f" ({', '.join(f'{name} = {column[at]}' for name, column in cells.items())})"
        yield (
            f"{printable(title)}: {labels[positive]!r} has a probability of "
            f"{percent(chances[at])} (score {rows.odds[at]:+.2f}); "
            f"predicted {labels[predicted]!r}"
        )


def _steps(
    scoring: ScoringPass, rows: ScoredRows, argued: Ints, rivals: Ints
) -> list[list[tuple[str, float]]]:
    """For each row: the prior, the weightiest reasons, and the rest together."""
    model = scoring.model
    if not model.fitted.is_additive:
        note(f"{model.learner.name} combines several models, so its scores have no reasons")
        return [[] for _ in rivals]
    amounts = evidence(model.fitted.addends(rows.codes), argued, rivals)
    order, prior = strongest_first(np.abs(amounts)), model.fitted.log_prior
    # A rest of one would take as much room as naming it.
    most = order.shape[1] if order.shape[1] <= _MOST_REASONS + 1 else _MOST_REASONS
    words = Wording(scoring).of(rows, np.arange(len(rows)).repeat(most), order[:, :most].ravel())
    all_steps = []
    for at, (named, rest) in enumerate(zip(order[:, :most], order[:, most:], strict=True)):
        steps = [("before any column is known", prior[argued[at]] - prior[rivals[at]])]
        steps += zip(map(printable, words.slice(at * most, most)), amounts[at, named], strict=True)
        if len(rest):
            has_pairs = rest.max() >= len(model.bands)
            kinds = "columns and pairs" if has_pairs else "columns"
            steps.append((f"the {len(rest):,} other {kinds}", amounts[at, rest].sum()))
        if scoring.card:  # a rule that does not hold is no step
            steps[1:] = [step for step in steps[1:] if step[1]]
        all_steps.append(steps)
    return all_steps
