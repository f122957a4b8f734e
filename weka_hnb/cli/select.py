"""``weka-hnb select``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command, class_option, dates_option, encoding_option


@click.command("select", cls=Command)
@click.argument("file", type=click.Path(path_type=Path))
@class_option
@encoding_option
@dates_option
def command(file: Path, class_name: str | None, encoding: str | None, use_dates: bool) -> None:
    """Rank the columns by six of Weka's evaluators, side by side.

    FILE is an ARFF, CSV, TSV, xlsx or Parquet file, or a folder of the parts of one table.
    """
    from weka_hnb.workflows.select import select

    click.echo(select(file, class_name, encoding, use_dates))
