"""``weka-hnb train``."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command
from weka_hnb.cli.reading import training_options
from weka_hnb.core.threads import tune_for_command

_DIRECTIONS = {"up": 1, "1": 1, "+1": 1, "down": -1, "-1": -1}


def _cut_points(text: str) -> tuple[float, ...]:
    cuts = [float(part) for part in text.split(",")]
    # Anything else is most likely a number with its thousands set apart, such as 25,000.
    if re.search(r",0\d", text) or cuts != sorted(set(cuts)) or not all(map(math.isfinite, cuts)):
        raise ValueError(text)
    return tuple(cuts)


def _by_column(parse: Callable[[str], Any], example: str) -> Callable[..., dict[str, Any] | None]:
    """Gathers the values of a repeated NAME=VALUE flag."""

    def gather(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> Any:
        values = {}
        for text in texts:
            name, _equals, value = (part.strip() for part in text.rpartition("="))
            if name in values:
                raise click.BadParameter(f"{name!r} is given twice; keep one")
            try:
                values[name] = parse(value if name else "")
            except (KeyError, ValueError):
                raise click.BadParameter(f"write {text!r} like {example}") from None
        return values or None

    return gather


@click.command("train", cls=Command)
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="MODEL",
    help="The model file to write.",
)
@click.option(
    "-l",
    "--learner",
    metavar="NAME[:KEY=VALUE,...]",
    help="The learner, such as hnb, tan:missing=skip or your own module.Class.  "
    "[default: scorecard; with --binning or --bins, tuned-hnb]",
)
@training_options
@click.option("--drop", multiple=True, metavar="NAME", help="Leave a column out. May be repeated.")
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
    "--pairs",
    type=click.IntRange(min=0),
    metavar="N",
    help="The most tables for pairs of columns; 0 gives a classic scorecard.",
)
@click.option(
    "--monotone",
    multiple=True,
    callback=_by_column(lambda text: _DIRECTIONS[text.lower()], "age=up or age=down"),
    metavar="NAME=up|down",
    help="As this column rises, the positive class may only get likelier (up), or only less "
    "likely (down). May be repeated.",
)
@click.option(
    "--cuts",
    multiple=True,
    callback=_by_column(_cut_points, "age=25,65, rising and with no thousands separators"),
    metavar="NAME=X,Y,...",
    help="Fix a number's bands in a scorecard. A cut belongs to the band below. May be repeated.",
)
@click.option(
    "--binning",
    type=click.Choice(["equal-width", "mdl", "quantile"]),
    help="How the other learners cut numbers into bins.  [default: equal-width]",
)
@click.option(
    "--bins",
    type=click.IntRange(2, 1000),
    metavar="N",
    help="Their number of bins; mdl finds its own.  [default: 10]",
)
@click.option(
    "--max-table-mb",
    type=click.FloatRange(min=0, min_open=True),
    metavar="MB",
    help="Refuse to fit if the tables would be larger.  [default: 1024]",
)
@click.option(
    "--sample-rows",
    type=click.IntRange(min=100),
    metavar="N",
    help="The most rows to hold in memory.  [default: those of 33 million cells]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Count on the workers of a Dask cluster.")
def command(file: Path, output: Path, **options: Any) -> None:
    """Fit a model to a table of past cases, estimate its quality, and save it.

    FILE is an ARFF, CSV, TSV, workbook or Parquet file, or a folder of the parts of one table.
    """
    tune_for_command()
    from weka_hnb.analysis.train import TrainOptions, train

    click.echo(train(file, output, TrainOptions(**options)))
