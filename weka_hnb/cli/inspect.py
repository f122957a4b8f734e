"""``weka-hnb inspect``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command
from weka_hnb.cli.reading import training_options
from weka_hnb.io.formats import ReadOptions


@click.command("inspect", cls=Command)
@click.argument("file", type=click.Path(path_type=Path))
@training_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every label.")
def command(file: Path, reading: ReadOptions, as_json: bool) -> None:
    """Show how a table is read: its rows, class, types and gaps."""
    from weka_hnb.analysis.inspect import inspect

    click.echo(inspect(file, reading, as_json))
