"""From a table of past cases to a model, with an estimate of its quality."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import Field, fields, replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from weka_hnb.analyst.estimate import FOLDS, Estimate, estimate_quality
from weka_hnb.analyst.leaks import leak_warnings
from weka_hnb.analyst.model import Model, Unknown
from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.notices import argument, checked, gathered_warnings, not_none, note, warn
from weka_hnb.evaluation.splitters import ByTime, Splitter, Stratified, chosen_splitter
from weka_hnb.io.formats import Names, ReadOptions, several
from weka_hnb.io.outputs import MODEL, check_output
from weka_hnb.io.read import read_training
from weka_hnb.io.screen import Screened
from weka_hnb.learners.counting import fit_by_counting
from weka_hnb.learners.learner import NOT_SELECTED, SELECTION, CountLearner, Learner
from weka_hnb.learners.training import fit_model, fit_models
from weka_hnb.registry import LEARNERS, learner_of
from weka_hnb.render.result import PathLike, files_among
from weka_hnb.scorecard.scorecard import ScorecardLearner, evidence_in_table
from weka_hnb.scorecard.settings import Settings
from weka_hnb.scoring.model import TrainedModel, named_class, rarest_class
from weka_hnb.scoring.profile import profile_of
from weka_hnb.scoring.worst import check_bad_outcome, with_unknown_as_worst
from weka_hnb.table.labels import POOLED
from weka_hnb.table.matching import find_name
from weka_hnb.table.table import Table

_DIRECTIONS = {"up": 1, "1": 1, "+1": 1, "down": -1, "-1": -1, "0": 0}
_CHOSEN_BEFORE = (
    "the settings may have been chosen on these rows, which would flatter it; evaluate the card "
    "on new rows"
)


def train(
    data: Any,
    *,
    learner: str | Learner | None = None,
    class_name: str | None = None,
    positive: Any = None,
    drop: Names = (),
    keep: Names = (),
    nominal: Names = (),
    weight: str | None = None,
    use_dates: bool = False,
    missing: Names = (),
    unknown: Unknown = None,
    time: str | None = None,
    group: str | None = None,
    output: PathLike | None = None,
    force: bool = False,
    encoding: str | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    sample_rows: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Model:
    """Fit a model to a table of past cases, and estimate its quality.

    Parameters
    ----------
    data
        A file, a folder of the parts of one table, or a pandas or polars frame.
    learner
        A name such as ``"hnb"`` or ``"tan:missing=skip"``, or a learner written on
        ``weka_hnb.extend``. By default the scorecard.
    options
        The learner's own, such as ``lines=20``, ``pairs=0``, ``monotone={"age": "down"}`` or
        ``cuts={"age": [25, 65]}``.

    Every argument is the flag of the same name in ``weka-hnb train``; ``class_name`` is
    ``--class``.

    Examples
    --------
    >>> model = weka_hnb.train("past.csv", positive="bad", drop=["id"])  # doctest: +SKIP
    >>> model.rank("new.csv").to_frame()  # doctest: +SKIP
    """
    check_output(output, MODEL, files_among(data, options.get("settings")), force)
    options = not_none(options)
    markers = several(missing)
    if "settings" in options:
        options["settings"] = str(options["settings"])
        settings = Settings.read(Path(options["settings"]))
        markers += tuple(each.of(str) for each in settings["missing"].items())
        positive = settings["positive"].value if positive is None else positive
    is_stated = "higher_is" in options  # the user has said which way the risk runs
    if options.get("higher_is") == "riskier" and "settings" not in options:
        del options["higher_is"]  # it is so for every learner
    chosen = _learner(learner, options)
    checked("unknown", unknown, Unknown)
    splitter = chosen_splitter(Stratified, FOLDS, time=time, group=group)
    reading = ReadOptions(
        encoding=encoding,
        no_header=no_header,
        sheet=sheet,
        class_name=class_name,
        nominal=nominal,
        drop=drop,
        keep=keep,
        weight=weight,
        use_dates=use_dates,
        missing=markers,
        aside=splitter.aside,
    )
    with gathered_warnings() as warnings, _cluster(scheduler, chosen) as client:
        rows = read_training(data, reading, checked("sample_rows", sample_rows, int | None, 100))
        label = None if positive is None else str(positive)
        place = _positive(rows.table, label)
        chosen = _with_columns(chosen, options, rows, place)
        if chosen.options().get("higher_is") == "safer":
            check_bad_outcome(rows.table.target.labels[place], 0.0, is_stated)
        finish: Callable[[TrainedModel], TrainedModel] = _with_unseen_pooled
        if unknown:
            finish = partial(with_unknown_as_worst, positive=place, is_stated=is_stated)
        trained = _trained(rows, chosen, splitter, place, client, finish)
    trained = replace(
        trained,
        schema=trained.schema.with_missing(markers),
        provenance=trained.provenance | not_none({"weight_column": weight}),
        positive=label and trained.positive,
    )
    return Model(trained, warnings)._delivered(files_among(data), output, force)


def learner_options() -> dict[str, tuple[type[Learner], Field[Any]]]:
    """The fields that have a ``help``, which are flags of ``train``, each with a learner of it."""
    return {
        option.name: (kind, option)
        for kind in LEARNERS.values()
        for option in fields(kind)
        if "help" in option.metadata
    }


def _learner(given: str | Learner | None, options: Mapping[str, Any]) -> Learner:
    """With the options that name no column. The rest must wait for the table."""
    learner = learner_of("scorecard" if given is None else given)
    for name in options:
        if name in learner.options() or name in SELECTION:
            continue
        others = [other for other, kind in LEARNERS.items() if name in kind.defaults()]
        if not others:
            known = [*signature(train).parameters, *learner.options()]
            raise InputError(f"train has no argument {name!r}; {suggest(name, known)}")
        remedy = "give " + " or ".join(argument("learner", other) for other in others[:2])
        raise InputError(f"{argument(name)} does not apply to {learner.name}; drop it, or {remedy}")
    return replace(learner, **{k: v for k, v in options.items() if not isinstance(v, Mapping)})


def _with_columns(
    learner: Learner, options: Mapping[str, Any], rows: Screened, positive: int
) -> Learner:
    """With the options that go by column, under the names that the table has."""
    names = [column.name for column in rows.table.predictors(rows.left_out)]
    changes: dict[str, Any] = {
        option: {find_name(str(name), names) or name: each for name, each in value.items()}
        for option, value in options.items()
        if isinstance(value, Mapping)
    }
    for name, each in changes.get("monotone", {}).items():
        changes["monotone"][name] = _direction(name, each)
    if options.keys() & {"monotone", "base_odds", "settings"}:
        changes["positive"] = rows.table.target.labels[positive]
    return replace(learner, **changes)


def _direction(column: str, given: Any) -> int:
    if (direction := _DIRECTIONS.get(str(given).lower())) is None:
        raise InputError(f"{argument('monotone')}: {column!r} may go up or down, not {given!r}")
    return direction


def _cluster(address: str | None, learner: Learner) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    if not learner.needs_only_counts:
        raise InputError(
            f"{learner.name} needs the rows themselves, so it cannot use {argument('scheduler')}; "
            f"give {argument('learner')} one of {_counting_learners()}"
        )
    from weka_hnb.core.cluster import connect

    return connect(address)


def _counting_learners() -> str:
    return ", ".join(name for name, kind in LEARNERS.items() if kind().needs_only_counts)


def _positive(table: Table, given: str | None) -> int:
    target, totals = table.target, table.class_weights
    if given is None:
        return rarest_class(np.round(totals / totals.sum() * len(table), 6), target.labels)
    positive = named_class(given, target.name, target.labels)
    if not totals[positive]:
        raise InputError(
            f"{table.source}: no row has the class {given!r}; change {argument('positive')}"
        )
    return positive


def _trained(
    rows: Screened,
    learner: Learner,
    splitter: Splitter,
    positive: int,
    client: Any,
    finish: Callable[[TrainedModel], TrainedModel],
) -> TrainedModel:
    table, left_out = rows.table, rows.left_out
    if column := table.aside.get(splitter.role):
        splitter = replace(splitter, column=column.name)
        if isinstance(splitter, ByTime) and (untimed := np.count_nonzero(column.gaps)):
            note(f"rows with no {column.name!r} are left out of the estimate: {untimed}")
    for warning in leak_warnings(table, left_out, positive, learner.options().get("special") or {}):
        warn(f"{table.source}: {warning}")

    counts = _counted_cases(rows, learner)

    def fit(part: Table) -> Iterator[TrainedModel]:
        return map(finish, fit_models(part, learner, left_out))

    if learner.options().get("settings"):
        estimate = Estimate(lack=_CHOSEN_BEFORE)
    else:  # first, since a column that cannot split the rows should be refused before the long fit
        estimate = estimate_quality(rows, counts, splitter, fit, positive)
    model = finish(_fitted(rows, learner, client))
    model = replace(model, positive=table.target.labels[positive])
    history = dict(model.provenance)
    if history["rows"] < rows.rows:
        history["sampled_from"] = rows.rows
    if estimate.lack:
        history["why_no_estimate"] = estimate.lack
    profile = profile_of(model, table, estimate.held_out)
    return replace(model, provenance=history, training_profile=profile, estimate=estimate.figures)


def _with_unseen_pooled(model: TrainedModel) -> TrainedModel:
    """A label that the model does not name scores as the rare ones did in training."""
    fill = model.fitted.fill.copy()
    for at, attribute in enumerate(model.schema.attributes):
        if POOLED in attribute.labels and not model.learner.options.get("settings"):
            fill[at] = attribute.labels.index(POOLED)
    return replace(model, fitted=replace(model.fitted, fill=fill))


def _counted_cases(rows: Screened, learner: Learner) -> Floats | None:
    """How many cases each row stands for, if the table is a tally. Says what was assumed."""
    weights_are = learner.options().get("weights_are")
    tally, assumed, other = None, "", "counts"
    if (rows.table.row_weights != 1).any():
        evidence, encoded = evidence_in_table(rows.table, rows.left_out, weights_are)
        tally = evidence.observed(encoded) if evidence.common.all() else None
        assumed = "the weights are taken to come from sampling, so they add no evidence"
        if evidence.are_counts:
            assumed, other = "the weights are taken as counts of cases", "sampling"
    elif rows.copies is not None:
        assumed = "the copies add no evidence"
    if assumed and isinstance(learner, ScorecardLearner) and weights_are is None:
        note(f"{assumed}; if that is wrong, give {argument('weights_are', other)}")
    return tally


def _fitted(rows: Screened, learner: Learner, client: Any) -> TrainedModel:
    held = f"{len(rows.table):,}"
    if isinstance(learner, CountLearner) and learner.needs_only_counts:
        if rows.remainder and learner.binning_rule != "equal-width":
            note(f"the bins come from a random sample of {held} rows")
        return fit_by_counting(rows.table, learner, rows.left_out, rows.remainder, client)
    if rows.remainder:
        warn(
            f"{learner.name} needs its rows in memory, so it is fitted on a random sample of "
            f"{held} of the {rows.rows:,}; raise {argument('sample_rows')}, or give "
            f"{argument('learner')} one of {_counting_learners()}, which count every row"
        )
    model = fit_model(rows.table, learner, rows.left_out)
    if (subset := model.fitted.structure.subset) is None:
        return model
    # Offered only those, it chooses the same again, and new rows need no other column.
    unused = np.delete(model.schema.names, subset if len(subset) else 0).tolist()
    left_out = model.schema.left_out | dict.fromkeys(unused, NOT_SELECTED)
    return fit_model(rows.table, learner, left_out)
