"""``weka-hnb rank``."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command
from weka_hnb.cli.reading import reading_options
from weka_hnb.core.threads import tune_for_command


@click.command("rank", cls=Command)
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--positive",
    metavar="LABEL",
    help="The class to rank by.  [default: the one given to train, or else the rarest]",
)
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Keep only the best N rows.")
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
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="OUT",
    help="The file to write: CSV, or a workbook if it ends in .xlsx.  [default: standard output]",
)
@reading_options
def command(model: Path, file: Path, output: Path | None, **options: Any) -> None:
    """Put new rows in order of their odds, with reasons.

    FILE is an ARFF, CSV, TSV, xlsx or Parquet file, or a folder of the parts of one table.
    """
    tune_for_command()
    from weka_hnb.analysis.rank import rank

    rank(model, file, output, **options)
