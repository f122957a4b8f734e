"""From a file of past cases to a saved model, and an account of it."""

import logging
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from weka_hnb.data.names import find_name
from weka_hnb.data.sample import Sample, read_sample
from weka_hnb.errors import InputError, suggest
from weka_hnb.learners.learner import CountLearner, Learner
from weka_hnb.learners.registry import LEARNERS, make_learner, parse_learner
from weka_hnb.model.file import write_model
from weka_hnb.model.model import Model, fit_model
from weka_hnb.report.model.summary import class_shares
from weka_hnb.table.binning import Binning
from weka_hnb.table.predictors import left_out
from weka_hnb.table.table import Table
from weka_hnb.workflows.counting import fit_by_counting
from weka_hnb.workflows.cross_validate import FOLDS, cross_validate
from weka_hnb.workflows.outputs import check_output

log = logging.getLogger(__name__)

_COUNTERS = ", ".join(name for name, kind in LEARNERS.items() if issubclass(kind, CountLearner))


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """The flags of ``train``, by the same names."""

    learner: str
    class_name: str | None = None
    encoding: str | None = None
    drop: tuple[str, ...] = ()
    use_dates: bool = False
    binning: Binning = "equal-width"
    bins: int = 10
    max_table_mb: float | None = None
    sample_rows: int | None = None
    scheduler: str | None = None


def train(path: Path, output: Path, options: TrainOptions) -> str:
    check_output(output, path)
    learner = parse_learner(options.learner)
    if options.binning != "equal-width" or options.bins != 10:
        learner = make_learner(
            learner.name, {**asdict(learner), "binning": options.binning, "bins": options.bins}
        )
    if options.max_table_mb is not None:
        learner = replace(learner, max_table_mb=options.max_table_mb)
    with ExitStack() as stack:
        client = None
        if options.scheduler is not None:
            if not isinstance(learner, CountLearner):
                raise InputError(
                    f"{learner.name} needs the rows themselves, so it cannot use --scheduler; "
                    f"give -l one of {_COUNTERS}"
                )
            from weka_hnb.study.execution.cluster import connect

            client = stack.enter_context(connect(options.scheduler))
        sample = read_sample(path, options.class_name, options.encoding, options.sample_rows)
        if sample.unusable_rows:
            lack = "no class" if sample.table.weights is None else "no class or no weight"
            log.info("%s: rows with %s are left out: %s", path, lack, f"{sample.unusable_rows:,}")
        model = _fit(sample, learner, options, client)
    write_model(model, output)
    lines = [*_describe(model, sample), *_estimate(model, sample), f"Saved {output}."]
    return "\n".join(lines)


def _fit(sample: Sample, learner: Learner, options: TrainOptions, client: Any | None) -> Model:
    unused = _left_out(sample, options)
    if isinstance(learner, CountLearner) and (sample.remainder or client):
        if sample.remainder and options.binning != "equal-width":
            log.info("the bins come from a random sample of %s rows", f"{len(sample.table):,}")
        return fit_by_counting(sample, learner, unused, client)
    if sample.remainder:
        log.warning(
            "%s needs its rows in memory, so it is fitted on a random sample of %s of the %s; "
            "raise --sample-rows, or give -l one of %s, which count every row",
            learner.name,
            f"{len(sample.table):,}",
            f"{sample.rows:,}",
            _COUNTERS,
        )
    return fit_model(sample.table, learner, unused)


def _left_out(sample: Sample, options: TrainOptions) -> dict[str, str]:
    table = sample.table
    reasons = left_out(table, options.use_dates)
    for column in table.attributes:
        extent = sample.remainder and sample.remainder.extents[column.name]
        if column.gaps.all() and not (extent and extent.known):
            reasons[column.name] = "it has no values"
    names = [column.name for column in table.attributes]
    for given in options.drop:
        name = find_name(given, names)
        if name is None:
            raise InputError(f"--drop {given!r} names no predictor; {suggest(given, names)}")
        reasons[name] = "named by --drop"
    if len(reasons) == len(names):
        name, why = next(iter(reasons.items()))
        raise InputError(
            f"{table.source}: no column is left to predict from (as {name!r}: {why}); "
            "add columns of numbers or of labels that repeat"
        )
    return {name: reasons[name] for name in names if name in reasons}


def _describe(model: Model, sample: Sample) -> list[str]:
    schema, rows = model.schema, model.provenance["rows"]
    trained_on = f"{rows:,}" if rows == sample.rows else f"a sample of {rows:,} of {sample.rows:,}"
    lines = [
        f"Trained {model.learner} on {trained_on} rows; predictors: {len(schema.attributes):,}.",
        f"Class: {class_shares(model)}",
    ]
    if schema.left_out:
        lines += ["Left out:", *(f"  {name}: {why}" for name, why in schema.left_out.items())]
    return lines


def _estimate(model: Model, sample: Sample) -> list[str]:
    def fit(table: Table) -> Model:
        return fit_model(table, model.learner, model.schema.left_out)

    positive = model.schema.class_labels[model.rarest_class]
    estimate = cross_validate(sample.table, fit, positive)
    if estimate is None:
        return [f"No estimate of quality: too few rows are {positive!r} for {FOLDS} folds."]
    baseline = estimate.majority_share
    rows = "" if estimate.rows == sample.rows else f" on a sample of {estimate.rows:,} rows"
    return [
        f"Quality, by {FOLDS}-fold cross-validation{rows}:",
        f"  AUC {estimate.auc:.3f} for {positive!r} (0.5 by chance)",
        f"  accuracy {estimate.accuracy:.1%} ({baseline:.1%} by naming the commonest class)",
    ]
