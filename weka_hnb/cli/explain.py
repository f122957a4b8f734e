"""``weka-hnb explain``."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command
from weka_hnb.cli.reading import reading_options


@click.command("explain", cls=Command)
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--positive", metavar="LABEL", help="The class to explain.  [default: as for rank]")
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="N",
    help="Explain the best N rows.  [default: 100]",
)
@click.option(
    "--row",
    "rows",
    type=click.IntRange(min=1),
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
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="PAGE.html",
    help="Also write a page with plots.",
)
@reading_options
def command(model: Path, file: Path | None, **options: Any) -> None:
    """Say what a model has learned, or why a row scored as it did.

    FILE holds the rows, in any format that rank reads.
    """
    from weka_hnb.analysis.explain import explain

    click.echo(explain(model, file, **options))
