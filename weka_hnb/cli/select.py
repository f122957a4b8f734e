"""``weka-hnb select``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command
from weka_hnb.cli.reading import training_options
from weka_hnb.io.formats import ReadOptions


@click.command("select", cls=Command)
@click.argument("file", type=click.Path(path_type=Path))
@training_options
def command(file: Path, reading: ReadOptions) -> None:
    """Rank the columns by six of Weka's evaluators, side by side.

    FILE is an ARFF, CSV, TSV or Parquet file, a workbook, or a folder of the parts of one table.
    """
    from weka_hnb.analysis.select import select

    click.echo(select(file, reading))
