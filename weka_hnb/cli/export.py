"""``weka-hnb export``."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command


@click.command("export", cls=Command)
@click.argument("model", type=click.Path(path_type=Path))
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
    "--positive", metavar="LABEL", help="The class that the score is for.  [default: as for rank]"
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="OUT",
    help="A workbook of points if it ends in .xlsx, or else a file for the query.",
)
@click.option(
    "--base-score", type=int, metavar="N", help="The points of an even chance.  [default: 600]"
)
@click.option(
    "--points-to-double",
    type=float,
    metavar="N",
    help="The points that double the odds.  [default: 20]",
)
def command(model: Path, **options: Any) -> None:
    """Turn a model into a SQL query, or a workbook of points.

    MODEL must be made of lookup tables, as those of scorecard, nb, sbc, tan and kdb are.
    """
    from weka_hnb.analysis.export import export

    export(model, **options)
