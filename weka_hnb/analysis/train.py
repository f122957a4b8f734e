"""From a file of past cases to a saved model, and an account of it."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.analysis.counting import fit_by_counting
from weka_hnb.analysis.estimate import FOLDS, estimate_quality
from weka_hnb.analysis.leaks import leak_warnings
from weka_hnb.analysis.outputs import check_output
from weka_hnb.analysis.splitters import chosen_splitter
from weka_hnb.analysis.summary import class_shares, estimate_lines
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import TrainingRows, read_training
from weka_hnb.learners.learner import CountLearner, Learner
from weka_hnb.learners.registry import LEARNERS, parse_learner
from weka_hnb.learners.training import crowded_bins, fit_model
from weka_hnb.render.document import printable
from weka_hnb.scoring.file import write_model
from weka_hnb.scoring.model import TrainedModel, named_class, rarest_class
from weka_hnb.scoring.profile import profile_of
from weka_hnb.scoring.tables import Terms
from weka_hnb.table.binning import Binning
from weka_hnb.table.matching import find_name
from weka_hnb.table.table import Table

log = logging.getLogger(__name__)

_COUNTERS = ", ".join(name for name, kind in LEARNERS.items() if issubclass(kind, CountLearner))
_LEARNER_FLAGS = ("binning", "bins", "pairs", "monotone", "cuts", "max_table_mb")
_STRONGEST_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """The flags of ``train``, by the same names."""

    learner: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    drop: tuple[str, ...] = ()
    positive: str | None = None
    time: str | None = None
    group: str | None = None
    pairs: int | None = None
    monotone: Mapping[str, int] | None = None  # 1 where the positive class gets likelier
    cuts: Mapping[str, tuple[float, ...]] | None = None
    binning: Binning | None = None
    bins: int | None = None
    max_table_mb: float | None = None
    sample_rows: int | None = None
    scheduler: str | None = None


def train(path: Path, output: Path, options: TrainOptions) -> str:
    check_output(output, path)
    learner = _learner(options)
    splitter = chosen_splitter("stratified", FOLDS, time=options.time, group=options.group)
    reading = replace(options.reading, aside=splitter.aside)
    with ExitStack() as stack:
        client = options.scheduler and stack.enter_context(_cluster(options.scheduler, learner))
        rows = read_training(path, reading, options.sample_rows)
        table, left_out = rows.table, _left_out(rows, options.drop)
        positive = _positive(table, options.positive)
        learner = _constrained(learner, options, table, left_out, positive)
        for column in table.aside.values():
            splitter = replace(splitter, column=column.name)
            if options.time and (untimed := np.count_nonzero(column.gaps)):
                log.info("rows with no %r are left out of the estimate: %s", column.name, untimed)
        for warning in leak_warnings(table, left_out, positive):
            log.warning("%s: %s", table.source, warning)
        # First, since a column that cannot split the rows should be refused before the long fit.
        estimate = estimate_quality(
            table, rows.rows, splitter, lambda part: fit_model(part, learner, left_out), positive
        )
        model = _fit(rows, learner, left_out, client or None)
    if crowded := crowded_bins(model, table):
        log.warning("%s: %s; give -l scorecard, or --binning quantile", table.source, crowded)
    label = table.target.labels[positive]
    model = replace(model, positive=options.positive and label)
    profile = profile_of(replace(model, positive=label), table, estimate.held_out)
    model = replace(model, training_profile=profile, estimate=estimate.figures)
    lines = [*_account(model, rows.rows, label, estimate.lack), f"Saved {output}."]
    write_model(model, output)
    return "\n".join(map(printable, lines))


def _learner(options: TrainOptions) -> Learner:
    is_binned = options.binning is not None or options.bins is not None
    learner = parse_learner(options.learner or ("tuned-hnb" if is_binned else "scorecard"))
    given = {key: value for key in _LEARNER_FLAGS if (value := getattr(options, key)) is not None}
    for key in given:
        if key not in learner.options():
            others = [name for name, kind in LEARNERS.items() if key in kind().options()]
            remedy = f"give -l {' or '.join(others[:2])}"
            if options.learner is None:
                remedy = "leave out --binning and --bins, which choose that learner"
            raise InputError(f"--{key} does not apply to {learner.name}; drop it, or {remedy}")
    return replace(learner, **given)


def _cluster(address: str, learner: Learner) -> Any:
    if not isinstance(learner, CountLearner):
        raise InputError(
            f"{learner.name} needs the rows themselves, so it cannot use --scheduler; "
            f"give -l one of {_COUNTERS}"
        )
    from weka_hnb.core.cluster import connect

    return connect(address)


def _predictor(flag: str, given: str, names: list[str]) -> str:
    name = find_name(given, names)
    if name is None:
        raise InputError(f"{flag} {given!r} names no predictor; {suggest(given, names)}")
    return name


def _left_out(rows: TrainingRows, dropped: tuple[str, ...]) -> dict[str, str]:
    table = rows.table
    names = [column.name for column in (*table.attributes, *table.aside.values())]
    reasons = rows.left_out | {
        _predictor("--drop", given, names): "named by --drop" for given in dropped
    }
    if all(name in reasons for name in names):
        name, why = next(iter(reasons.items()))
        raise InputError(
            f"{table.source}: no column is left to predict from (as {name!r}: {why}); "
            "add columns of numbers or of labels that repeat"
        )
    return {name: reasons[name] for name in names if name in reasons} | reasons


def _positive(table: Table, given: str | None) -> int:
    target = table.target
    weights = None if table.weights is None else table.weights / table.weights.max()
    totals = np.bincount(target.values, weights, len(target.labels))
    if given is None:
        return rarest_class(np.round(totals / totals.sum() * len(table), 6), target.labels)
    positive = named_class(given, target.name, target.labels)
    if not totals[positive]:
        raise InputError(f"{table.source}: no row has the class {given!r}; name another --positive")
    return positive


def _constrained(
    learner: Learner, options: TrainOptions, table: Table, left_out: dict[str, str], positive: int
) -> Learner:
    """With the columns of ``--monotone`` and ``--cuts`` named as the table names them."""
    names = [column.name for column in table.attributes if column.name not in left_out]
    changes: dict[str, Any] = {}
    if options.cuts:
        changes["cuts"] = {_predictor("--cuts", k, names): v for k, v in options.cuts.items()}
    if options.monotone:
        sign = 1 if positive == 1 else -1  # the learner's directions are the second class's
        changes["monotone"] = {
            _predictor("--monotone", k, names): sign * v for k, v in options.monotone.items()
        }
    return replace(learner, **changes)


def _fit(
    rows: TrainingRows, learner: Learner, left_out: dict[str, str], client: Any
) -> TrainedModel:
    held = f"{len(rows.table):,}"
    if isinstance(learner, CountLearner) and (rows.remainder or client):
        if rows.remainder and learner.binning != "equal-width":
            log.info("the bins come from a random sample of %s rows", held)
        return fit_by_counting(rows, learner, left_out, client)
    if rows.remainder:
        log.warning(
            "%s needs its rows in memory, so it is fitted on a random sample of %s of the %s; "
            "raise --sample-rows, or give -l one of %s, which count every row",
            learner.name,
            held,
            f"{rows.rows:,}",
            _COUNTERS,
        )
    return fit_model(rows.table, learner, left_out)


def _account(model: TrainedModel, all_rows: int, label: str, lack: str) -> Iterator[str]:
    schema, rows = model.schema, model.provenance["rows"]
    trained_on = f"{rows:,}" if rows == all_rows else f"a sample of {rows:,} of {all_rows:,}"
    predictors = f"{len(schema.attributes):,}"
    yield f"Trained {model.learner.name} on {trained_on} rows; predictors: {predictors}."
    yield f"Class: {class_shares(model)}"
    if schema.left_out:
        yield "Left out:"
        yield from (f"  {name}: {why}" for name, why in schema.left_out.items())
    if model.estimate is None:
        yield f"No estimate of quality: {lack}."
    else:
        yield from estimate_lines(model.estimate)
    strongest = Terms(model).strongest_columns(schema.class_labels.index(label))[:_STRONGEST_SHOWN]
    yield f"Strongest columns, by their mean effect on the log-odds of {label!r}:"
    yield from (f"  {strength:.2f}  {name}" for name, strength in strongest)
