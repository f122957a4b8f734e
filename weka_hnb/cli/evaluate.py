"""``weka-hnb evaluate``."""

import math
from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command
from weka_hnb.cli.reading import reading_options
from weka_hnb.core.threads import tune_for_command

_COST = click.FloatRange(min=0, max=1e15, min_open=True)
_PERCENT = click.FloatRange(min=0, max=100, min_open=True)


def _a_number(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # which passes every range
        raise click.BadParameter("give a number")
    return value


def _capacity(context: click.Context, flag: click.Parameter, text: str | None) -> dict[str, Any]:
    if text is None:
        return {}
    if text.endswith("%"):
        percent = _PERCENT(text[:-1], flag, context)
        return {"capacity_percent": _a_number(context, flag, percent)}
    if not text.isdecimal() or not int(text):
        raise click.BadParameter(f"write {text!r} as rows or as a percentage, like 2000 or 5%")
    return {"capacity": int(text)}


@click.command("evaluate", cls=Command)
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--positive",
    metavar="LABEL",
    help="The class to find.  [default: the one given to train, or else the rarest]",
)
@click.option("--by", metavar="COLUMN", help="Also give the figures for each value of a column.")
@click.option(
    "--cost-false-alarm",
    type=_COST,
    callback=_a_number,
    metavar="COST",
    help="What it costs to flag a row that is not positive. With --cost-miss, the cheapest "
    "cut-off is named.",
)
@click.option(
    "--cost-miss",
    type=_COST,
    callback=_a_number,
    metavar="COST",
    help="What it costs to let a positive row pass.",
)
@click.option(
    "--capacity",
    callback=_capacity,
    metavar="N|N%",
    help="Name a cut-off that flags at most so many of the file's rows.",
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    callback=_a_number,
    metavar="P",
    help="Show what a cut-off that you already have yields.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="PAGE.html",
    help="Also write a self-contained page with plots.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@reading_options
def command(model: Path, file: Path, capacity: dict[str, Any], **options: Any) -> None:
    """Judge a model on rows that it has not seen, choose a cut-off, and check for drift.

    FILE needs the model's columns. Without the class, it is only compared with the training rows.
    """
    tune_for_command()
    from weka_hnb.analysis.cutoffs import CutoffGoal
    from weka_hnb.analysis.evaluate import evaluate

    flags = {key: options.pop(key) for key in ("cost_false_alarm", "cost_miss", "threshold")}
    click.echo(evaluate(model, file, goal=CutoffGoal(**flags, **capacity), **options))
