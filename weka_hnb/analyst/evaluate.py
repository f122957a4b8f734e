"""From a model and rows that it has not seen to a verdict on the model."""

import json
import math
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from weka_hnb.analyst import assessment_text as words
from weka_hnb.analyst.assessment import (
    RATES,
    Assessment,
    Challenge,
    Outcomes,
    assess,
    challenge,
    disparities,
)
from weka_hnb.analyst.cutoffs import CutoffGoal, choose_threshold
from weka_hnb.analyst.scored import ScoringPass
from weka_hnb.core.arrays import GAP, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_text
from weka_hnb.core.notices import argument, gathered_warnings, note, warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.outputs import EVALUATION, check_output
from weka_hnb.render.document import Document, printable
from weka_hnb.render.result import Library, PathLike, Result, frame_of
from weka_hnb.scoring.card import Card
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.table.cells import labels_of
from weka_hnb.table.labels import natural_order
from weka_hnb.table.matching import find_column, find_name, match
from weka_hnb.table.typer import typed_columns

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration

MOST_SEGMENTS = 200
_SINGLE_FIGURES = [
    *("rows", "rows_with_class", "weight", "weight_with_class", "positives", "mean_probability"),
    *("auc", "ks", "log_loss", "brier", "accuracy", *RATES),
]


class Evaluation(Result):
    """A model's figures on new rows. Each key of ``to_dict()`` is an attribute too, as ``auc`` is.

    Attributes
    ----------
    warnings
        Of drift and of how the rows were read, as the command prints them.
    """

    def __init__(self, figures: dict[str, Any], document: Document, warnings: list[str]) -> None:
        self._json = json.dumps(figures, indent=1, allow_nan=False)
        self._shown, self.warnings = document, warnings

    @property
    def threshold(self) -> float | None:
        """The cut-off, to give to ``rank``."""
        return self.cutoff and self.cutoff["threshold"]

    def to_dict(self) -> dict[str, Any]:
        """What ``evaluate --json`` prints."""
        return json.loads(self._json)

    def to_frame(self, library: Library | None = None) -> Any:
        """The figures that are single numbers: a row for each segment, or else one for all rows."""
        rows = self.segments or [self.to_dict()]
        names = ["segment", *_SINGLE_FIGURES] if self.segments else _SINGLE_FIGURES
        return frame_of({name: [row[name] for row in rows] for name in names}, library)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a page with plots if the name ends in ``.html``, or the figures if in ``.json``."""
        if Path(path).suffix.lower() != ".json":
            super().save(path, force=force)
            return
        check_output(path, EVALUATION, self._inputs, force)
        write_text(Path(path), self._json + "\n")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in (figures := self.to_dict()):
            raise AttributeError(f"an Evaluation has no {name!r}")
        return figures[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.to_dict()]

    def _document(self) -> Document:
        return self._shown


def evaluate(
    model: TrainedModel,
    source: Any,
    reading: ReadOptions,
    *,
    positive: int,
    goal: CutoffGoal,
    by: str | None,
    weight: str | None,
    against: TrainedModel | None,
    against_column: str | None,
) -> Evaluation:
    with gathered_warnings() as warnings:
        scoring = ScoringPass(model, positive, source, reading)
        file, weight = scoring.file, weigh(scoring.file, model, weight)
        goal = goal.on(_card_of(scoring))
        by = by and find_column(file.source, "by", by, file.names)
        present = against_column and find_column(
            file.source, "against_column", against_column, file.names
        )
        rows, counted, cells = outcomes_of(scoring, *filter(None, (by, present)))
        own_warnings = scoring.watch.warnings()
        if _is_trained_on(model, file.source, rows):
            own_warnings.append(_flattered("the model"))
            warn(f"{file.source}: {own_warnings[-1]}")
        threshold = choose_threshold(goal, rows.chances, rows.hits, rows.weights)
        challenged, other_name = None, None
        if against is not None:
            other = _of_the_other(against, source, reading, rows, counted)
            challenged = challenge(rows, other, threshold, counted + 1)
            other_name = words.origin(against)
        elif present:
            challenged, other_name = _against_column(cells[present], rows, counted, threshold)
    members = _segments(cells[by]) if by else {}
    by_segment = {label: assess(rows.take(own), goal, threshold) for label, own in members.items()}
    overall, watch = assess(rows, goal, threshold), scoring.watch
    gaps, score = disparities(by_segment), watch.score()
    figures = {
        "class": model.schema.class_name,
        "positive": overall.positive,
        "weight_column": weight,
        **_plain_assessment(overall),
        "by": by,
        "segments": [
            {"segment": label, **_plain_assessment(each)} for label, each in by_segment.items()
        ],
        "disparities": {name: asdict(each) for name, each in gaps.items()},
        "against": challenged and asdict(challenged),
        "stability": {
            "score": score and {"psi": score.psi, "warning": score.warning},
            "columns": [column._asdict() for column in watch.columns()],
        },
        "warnings": own_warnings,
    }

    facts = [("Model", words.origin(model))]
    sections = [words.ranking(overall, model)]
    if overall.rows_with_class:
        sections.append(words.calibration(overall))
    if overall.confusion or overall.cutoff:
        sections.append(words.decisions(overall, goal))
    if challenged and other_name:
        facts.append(("Against", other_name))
        sections.append(words.against(overall, challenged))
    if by:
        sections.append(words.by_segment(overall, by, by_segment))
    if by and overall.cutoff:
        sections.append(words.fairness(overall.positive, by, by_segment, gaps))

    document = Document(
        printable(f"How well the model finds {model.schema.class_name} = {overall.positive!r}"),
        [*facts, *words.facts(overall, model, PurePath(file.source).name or file.source, weight)],
        [],
        [*sections, words.stability(watch, scoring.rows)],
        key_figures=list(words.key_figures(overall, model, watch)),
        illustrate=partial(_illustrations, overall, goal, by_segment),
        plots_first=True,
    )
    return Evaluation(figures, document, warnings)


def _illustrations(*subject: Any) -> list["Illustration"]:
    from weka_hnb.analyst.assessment_plots import illustrations  # brings in matplotlib

    return list(illustrations(*subject))


def weigh(file: NewRows, model: TrainedModel, given: str | None) -> str | None:
    """The column that weighs the rows: the one given, or else that of training."""
    if given is not None:
        return file.weigh_by(given)
    trained = model.provenance.get("weight_column")
    if trained and find_name(trained, file.names):
        note(f"the rows are weighed by {trained!r}, as in training")
        return file.weigh_by(trained)
    if trained:
        note(
            f"the model was trained with the weights in {trained!r}, which {file.source} lacks, "
            "so here each row counts once"
        )
    elif not math.isclose(model.class_weights.sum(), model.provenance["rows"], rel_tol=1e-5):
        note(
            "the model was trained on weighted rows, and does not record their column; name it "
            f"with {argument('weight')}, or each row counts once"
        )
    return None


def _card_of(scoring: ScoringPass) -> Card | None:
    """With more than two classes, no one total settles a probability."""
    return scoring.card if len(scoring.model.class_weights) == 2 else None


def outcomes_of(scoring: ScoringPass, *names: str) -> tuple[Outcomes, Ints, dict[str, pl.Series]]:
    """The rows that have a weight above 0, their places among all, and their cells in ``names``."""
    kept = (
        (b.log_scores, b.classes, b.weights, [b.cells[name].cast(pl.String) for name in names])
        for b in scoring.batches()
    )
    *arrays, cells = zip(*kept, strict=True)
    scores, classes, every = map(np.concatenate, arrays)
    if not every.any():
        raise InputError(f"{scoring.file.source}: there are no rows with a weight above 0")
    labels, weights = scoring.model.schema.class_labels, None if (every == 1).all() else every
    rows = Outcomes(scores, classes, labels, scoring.positive, weights, _card_of(scoring))
    counted = np.flatnonzero(every > 0)
    if len(counted) < len(every):
        note(f"rows with no weight are left out: {len(every) - len(counted):,}")
    named = {parts[0].name: pl.concat(parts).gather(counted) for parts in zip(*cells, strict=True)}
    return rows.take(counted), counted, named


def _of_the_other(
    other: TrainedModel, source: Any, reading: ReadOptions, ours: Outcomes, counted: Ints
) -> Outcomes:
    """The other model's scores, for the rows and the positive class of ``ours``."""
    label, labels = ours.labels[ours.positive], other.schema.class_labels
    (positive,) = match([label], labels)
    if positive == GAP:
        raise InputError(
            f"{argument('against')}: that model has no class {label!r}, so it cannot rank by it; "
            "give a model of the same class"
        )
    with gathered_warnings(quiet=True):  # most would repeat those of the first pass
        scoring = ScoringPass(other, positive, source, reading)
        scores = np.concatenate([batch.log_scores for batch in scoring.batches()])
    warnings = [f"for the other model, {warning}" for warning in scoring.watch.warnings()]
    if _is_trained_on(other, scoring.file.source, ours):
        warnings.append(_flattered("the other model"))
    for warning in warnings:
        warn(f"{scoring.file.source}: {warning}")
    classes = np.where(ours.is_positive, positive, GAP)  # only its scores are judged
    return Outcomes(scores[counted], classes, labels, positive, ours.weights)


def _is_trained_on(model: TrainedModel, source: str, rows: Outcomes) -> bool:
    """By name, and by the weight of each class, since all frames have the same name."""
    history, trained = model.provenance, model.class_weights
    if (PurePath(source).name, rows.is_known.sum()) != (history["source"], history["rows"]):
        return False
    return np.allclose([rows.total(rows.classes == at) for at in range(len(trained))], trained)


def _flattered(which: str) -> str:
    return (
        f"{which} seems to have been trained on these very rows, so the figures flatter it; "
        "evaluate it on others"
    )


def _segments(cells: pl.Series) -> dict[str | None, Ints]:
    """The rows of each value: numbers in their order, then text, then None for the gaps."""
    column = labels_of(cells.name, cells)
    if len(column.labels) > MOST_SEGMENTS:
        raise InputError(
            f"{argument('by', column.name)} has more than {MOST_SEGMENTS} values; name a column "
            "of segments, such as a region, a month or a band of this one"
        )
    members: dict[str | None, Ints] = {
        label: np.flatnonzero(column.values == column.labels.index(label))
        for label in sorted(column.labels, key=natural_order)
    }
    return members | ({None: np.flatnonzero(column.gaps)} if column.gaps.any() else {})


def _against_column(
    cells: pl.Series, ours: Outcomes, counted: Ints, threshold: float | None
) -> tuple[Challenge, str]:
    """The comparison, and what it is with. The score runs in the direction that suits it."""
    flag = argument("against_column", cells.name)
    (column,) = typed_columns(flag, {cells.name: cells}, ())
    if column.has_labels or column.gaps.all():
        raise InputError(f"{flag} holds no numbers; name a column of scores")
    if column.gaps.any():
        note(f"rows with no {cells.name!r} are left out of its comparison: {column.gaps.sum():,}")
    scored = np.flatnonzero(~column.gaps)
    ours, scores = ours.take(scored), column.values[scored]
    values, ranks = np.unique(scores, return_inverse=True)
    # Where no class is known yet, the model's own probabilities tell the direction.
    hits = np.where(ours.is_known, ours.is_positive, ours.chances)
    rises = np.cov(ranks, hits, aweights=ours.weights, ddof=0)[0, 1] >= 0
    chances = ((ranks if rises else ranks.max() - ranks) + 1) / (len(values) + 1)
    log_scores = np.log(np.column_stack([1 - chances, chances]))
    other = Outcomes(log_scores, ours.is_positive.astype(int), ("", ""), 1, ours.weights)
    found = challenge(ours, other, threshold, counted[scored] + 1)
    if found.threshold is not None:
        flagged = scores[chances >= found.threshold].tolist()
        found = replace(found, threshold=(min if rises else max)(flagged, default=None))
    direction, label = "higher" if rises else "lower", ours.labels[ours.positive]
    return found, f"the column {cells.name!r}, where {direction} is likelier {label!r}"


def _plain_assessment(assessment: Assessment) -> dict[str, Any]:
    figures = asdict(assessment)
    del figures["rates"], figures["positive"]
    for name in RATES:
        rate = assessment.rates.get(name)
        figures[name] = rate and rate.value
        figures[f"{name}_interval"] = rate and rate.interval
    return figures
