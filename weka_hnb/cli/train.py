"""``weka-hnb train``."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command, class_option, dates_option, encoding_option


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
    default="tuned-hnb",
    show_default=True,
    metavar="NAME[:KEY=VALUE,...]",
    help="The learner, such as hnb, nb or tan:missing=skip.",
)
@class_option
@encoding_option
@click.option("--drop", multiple=True, metavar="NAME", help="Leave a column out. May be repeated.")
@dates_option
@click.option(
    "--binning",
    type=click.Choice(["equal-width", "mdl", "quantile"]),
    default="equal-width",
    show_default=True,
    help="How numbers are cut into bins.",
)
@click.option(
    "--bins",
    type=click.IntRange(2, 1000),
    default=10,
    show_default=True,
    metavar="N",
    help="The number of bins; mdl finds its own.",
)
@click.option(
    "--max-table-mb",
    type=click.FloatRange(min=0, min_open=True),
    metavar="MB",
    help="Refuse to count if the tables would be larger.  [default: 1024]",
)
@click.option(
    "--sample-rows",
    type=click.IntRange(min=100),
    metavar="N",
    help="The most rows to hold in memory.  [default: those of 15 million cells]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Count on the workers of a Dask cluster.")
def command(file: Path, output: Path, **options: Any) -> None:
    """Fit a model to a table of past cases, and save it.

    FILE is an ARFF, CSV, TSV, xlsx or Parquet file, or a folder of the parts of one table.
    """
    from weka_hnb.workflows.train import TrainOptions, train

    click.echo(train(file, output, TrainOptions(**options)))
