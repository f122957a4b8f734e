"""``weka-hnb inspect``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command, class_option, encoding_option


@click.command("inspect", cls=Command)
@click.argument("file", type=click.Path(path_type=Path))
@class_option
@encoding_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every label.")
def command(file: Path, class_name: str | None, encoding: str | None, as_json: bool) -> None:
    """Show how a table is read: its rows, class, types and gaps."""
    from weka_hnb.workflows.inspect import inspect

    click.echo(inspect(file, class_name, encoding, as_json))
