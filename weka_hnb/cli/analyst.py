"""The analyst's commands. Each makes one call of the Python interface, and prints its result."""

import math
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import Field
from functools import partial
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin, get_type_hints

import click

from weka_hnb.cli.base import (
    FILE,
    OUTPUT,
    Command,
    force_flag,
    json_flag,
    print_result,
    reading_flags,
    together,
    training_flags,
)
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import note
from weka_hnb.io.formats import ReadOptions

if TYPE_CHECKING:
    from weka_hnb.analyst.model import Model


def _load(path: Path) -> "Model":
    from weka_hnb.analyst.model import Model  # not on import, so that --help is quick

    return Model.load(path)


_unknown_flag = click.option(
    "--unknown",
    type=click.Choice(["worst"]),
    help="Score a gap or label that training never saw as the column's value that is likeliest to "
    "be positive. A model remembers it from train.",
)


_on_a_model = together(
    click.argument("model", type=FILE),
    click.option(
        "--positive",
        metavar="LABEL",
        help="The class to score.  [default: the one given to train, or else the rarest]",
    ),
    force_flag,
)
_weight_flag = click.option(
    "--weight",
    metavar="COLUMN",
    help="A column of row weights.  [default: that of training, if the file has it]",
)
_page_flag = click.option(
    "-o", "--output", type=OUTPUT, metavar="PAGE.html", help="Also write a page with plots."
)
_model_flag = click.option(
    "-o", "--output", required=True, type=OUTPUT, metavar="MODEL", help="The model file to write."
)


class _WithLearnersFlags(Command):
    """The learners' fields declare more flags. They are looked up only if this command is run."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        from weka_hnb.analyst.train import learner_options

        declared = {flag.name for flag in self.params}
        for name, (kind, option) in learner_options().items():
            if name not in declared:
                self.params.append(_flag(option, get_type_hints(kind)[name]))
        return super().get_params(ctx)


def _flag(option: Field[Any], declared: Any) -> click.Option:
    kinds = get_args(declared) if get_origin(declared) in (UnionType, Union) else [declared]
    text = option.metadata["help"]
    if option.default is not None:
        text += f"  [default: {option.default}]".replace(".0]", "]")
    flag = partial(click.Option, ["--" + option.name.replace("_", "-")], help=text)
    metavar = option.metadata.get("metavar")
    for kind in kinds:
        if get_origin(kind) in (dict, Mapping):
            has_lists = get_origin(get_args(kind)[1]) in (tuple, Sequence)
            gather = partial(_by_column, has_lists=has_lists)
            return flag(multiple=True, metavar=metavar or "NAME=VALUE", callback=gather)
    if get_origin(kinds[0]) is Literal:
        return flag(type=click.Choice(get_args(kinds[0])), metavar=metavar)
    if kinds[0] in (int, float):
        return flag(type=kinds[0], metavar=metavar or "N")
    return flag(metavar=metavar)


def _by_column(
    _: click.Context, flag: click.Parameter, texts: Sequence[str], has_lists: bool
) -> Any:
    """The values of a repeated NAME=VALUE flag, or ``auto`` for them all."""
    if tuple(texts) == ("auto",):
        return "auto"
    values = {}
    for text in texts:
        name, _equals, value = (part.strip() for part in text.rpartition("="))
        if not name:
            raise click.BadParameter(f"write {text!r} like {flag.metavar}")
        if name in values:
            raise click.BadParameter(f"{name!r} is given twice; keep one")
        values[name] = _numbers(value, must_rise=flag.name == "cuts") if has_lists else value
    return values or None


def _numbers(text: str, must_rise: bool) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = [math.nan]
    # Either is most likely one number with its thousands set apart, such as 25,000 or 125,100.
    is_doubtful = re.search(r",0\d", text) or (must_rise and numbers != sorted(set(numbers)))
    if is_doubtful or not all(map(math.isfinite, numbers)):
        order = "rising and " if must_rise else ""
        raise click.BadParameter(f"write {text!r} like 25,65, {order}with no thousands separators")
    return numbers


@click.command(cls=_WithLearnersFlags)
@click.argument("file", type=FILE)
@_model_flag
@click.option(
    "-l",
    "--learner",
    metavar="NAME[:KEY=VALUE,...]",
    help="The learner, such as hnb, tan:missing=skip or your own module.Class.  "
    "[default: scorecard]",
)
@training_flags
@_unknown_flag
@click.option(
    "--positive",
    metavar="LABEL",
    help="The class to rank by, which the model remembers.  [default: the rarest]",
)
@click.option(
    "--time",
    metavar="COLUMN",
    help="Estimate quality on later rows, by this date or number. It is then no predictor.",
)
@click.option(
    "--group",
    metavar="COLUMN",
    help="Estimate quality on unseen groups, such as customers. It is then no predictor.",
)
@click.option(
    "--sample-rows",
    type=int,
    metavar="N",
    help="The most rows to hold in memory.  [default: those of 33 million cells]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Count on the workers of a Dask cluster.")
@force_flag
def train(file: Path, output: Path, **options: Any) -> None:
    """Fit a model to a table of past cases, estimate its quality, and save it.

    FILE is an ARFF, CSV, TSV, workbook or Parquet file, or a folder of the parts of one table.
    """
    from weka_hnb.analyst.train import train

    print_result(train(file, output=output, **options), output)


@click.command(cls=Command)
@_on_a_model
@click.argument("file", type=FILE)
@click.option("--by", metavar="COLUMN", help="Also give the figures for each value of a column.")
@_weight_flag
@click.option(
    "--against", type=FILE, metavar="OTHER", help="Compare with another model, on the same rows."
)
@click.option(
    "--against-column",
    metavar="NAME",
    help="Compare with the score in this column, whichever way it runs.",
)
@click.option(
    "--cost-false-alarm",
    type=float,
    metavar="COST",
    help="What it costs to flag a row that is not positive. With --cost-miss, the cheapest "
    "cut-off is named.",
)
@click.option(
    "--cost-miss",
    type=float,
    metavar="COST",
    help="What it costs to let a positive row pass.",
)
@click.option(
    "--capacity",
    metavar="N|N%",
    help="Name a cut-off that flags at most so many of the file's rows.",
)
@click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Show what a cut-off that you already have yields.",
)
@click.option(
    "--points",
    type=int,
    metavar="N",
    help="The same for a card: flag the rows with N points, and those on the risky side of N.",
)
@_page_flag
@json_flag
@_unknown_flag
@reading_flags
def evaluate(model: Path, file: Path, output: Path | None, as_json: bool, **options: Any) -> None:
    """Judge a model on rows that it has not seen, choose a cut-off, and check for drift.

    FILE needs the model's columns. Without the class, it is only compared with the training rows.
    """
    print_result(_load(model).evaluate(file, output=output, **options), output, as_json)


@click.command(cls=Command)
@_on_a_model
@click.argument("file", type=FILE)
@click.option("--top", type=int, metavar="N", help="Keep only the best N rows.")
@click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Predict the positive class where its probability is at least P, such as the cut-off "
    "that evaluate names.  [default: predict the likeliest class]",
)
@click.option(
    "--reasons",
    type=click.Choice(["both", "for"]),
    default="both",
    show_default=True,
    help="List what speaks for the positive class and against it, or only what speaks for it.",
)
@click.option(
    "-o",
    "--output",
    type=OUTPUT,
    metavar="OUT",
    help="The file to write: CSV, or a workbook if it ends in .xlsx.  [default: standard output]",
)
@_unknown_flag
@reading_flags
def rank(model: Path, file: Path, output: Path | None, **options: Any) -> None:
    """Put new rows in order of their odds, with reasons.

    FILE is an ARFF, CSV, TSV, xlsx or Parquet file, or a folder of the parts of one table.
    """
    ranking = _load(model).rank(file, output=output, **options)
    if output is None:
        ranking.save(sys.stdout.buffer)
        for line in ranking._quality:  # standard output is taken, and must stay plain CSV
            note(line)
        return
    kept = f"Saved {output}, with {len(ranking):,} of {ranking._rows_read:,} rows."
    click.echo("\n".join([*ranking._quality, kept]))


@click.command(cls=Command)
@_on_a_model
@click.argument("file", required=False, type=FILE)
@click.option(
    "--top",
    type=int,
    metavar="N",
    help="Explain the best N rows.  [default: 100]",
)
@click.option(
    "--row",
    type=int,
    multiple=True,
    metavar="N",
    help="Explain this row, counted from 1 as by rank. May be repeated.",
)
@click.option(
    "--where",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Explain the rows with this value, such as customer=1042. Repeat it for more values of "
    "one column, or to narrow the choice by another.",
)
@_page_flag
@_unknown_flag
@reading_flags
def explain(model: Path, file: Path | None, output: Path | None, **options: Any) -> None:
    """Say what a model has learned, or why a row scored as it did.

    FILE holds the rows, in any format that rank reads.
    """
    print_result(_load(model).explain(file, output=output, **options), output)


@click.command(cls=Command)
@_on_a_model
@click.option(
    "--sql",
    type=click.Choice(["sqlite", "duckdb", "postgresql"], case_sensitive=False),
    help="Print one SELECT for this database. It gives the table's own columns, score and "
    "p_<label>.",
)
@click.option(
    "--table", metavar="NAME", help="The table or view to score, such as loans or risk.loans."
)
@click.option(
    "-o",
    "--output",
    type=OUTPUT,
    metavar="OUT",
    help="The file to write. Its name ends in .xlsx for a workbook of points, .toml for a card's "
    "settings, .onnx or .pmml; any other is for the query.",
)
@click.option(
    "--reasons",
    type=click.Choice(["both", "for"]),
    is_flag=False,
    flag_value="both",
    help="Add reason_1 to reason_3 to a query, as rank gives them.",
)
@_unknown_flag
def export(model: Path, output: Path | None, force: bool, **options: Any) -> None:
    """Turn a model into SQL, ONNX, PMML, a workbook of points, or a card's settings.

    ONNX takes any model. The others need lookup tables, as scorecard, nb, sbc, tan and kdb have.
    """
    if output is not None:
        _load(model).export(output, force=force, **options)
        click.echo(f"Saved {output}.")
    elif options["sql"] is None and options["table"] is None:
        raise InputError("give --sql and --table to print a query, or -o with a file to write")
    else:  # as bytes, or Windows would change a line break in a name
        click.echo(_load(model).to_sql(**options).encode(), nl=False)


@click.command(cls=Command)
@_on_a_model
@click.argument("file", type=FILE)
@_model_flag
@_weight_flag
@reading_flags
def recalibrate(model: Path, file: Path, output: Path, **options: Any) -> None:
    """Fit a model's probabilities to a new period or base rate. Order and points stay.

    FILE needs the model's columns and the class.
    """
    print_result(_load(model).recalibrate(file, output=output, **options), output)


@click.command(cls=Command)
@click.argument("file", type=FILE)
@training_flags
@json_flag
def inspect(file: Path, as_json: bool, **reading: Any) -> None:
    """Show how a table is read: its rows, class, types and gaps."""
    from weka_hnb.analyst.inspect import Inspection

    print_result(Inspection(file, ReadOptions(**reading)), as_json=as_json)
