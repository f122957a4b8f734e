"""The ``select`` command."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import (
    FILE,
    OUTPUT,
    Command,
    force_flag,
    json_flag,
    print_result,
    training_flags,
)


@click.command("select", cls=Command)
@click.argument("file", type=FILE)
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="Such as ig, rf, jmi, cfs, weka-ig, a command line of Weka's, or module.function. "
    "Several, repeated or as ig,rf, give their ranks side by side.  [default: cmim-pairs]",
)
@click.option(
    "--top", type=int, metavar="N", help="Keep this many columns.  [default: by cross-validation]"
)
@click.option("--threshold", type=float, metavar="X", help="Keep those whose merit is above this.")
@click.option(
    "-l",
    "--learner",
    default="hnb",
    show_default=True,
    metavar="NAME",
    help="The learner that judges the columns.",
)
@click.option(
    "--group", metavar="NAME", help="Rows with one value of this column stay in one fold."
)
@click.option(
    "-o", "--output", type=OUTPUT, help="Save every column's rank as .csv, or a page as .html."
)
@force_flag
@json_flag
@training_flags
def command(file: Path, methods: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the columns that a table needs, and estimate how well they do.

    FILE is an ARFF, CSV, TSV or Parquet file, a workbook, or a folder of the parts of one table.
    """
    from weka_hnb.selection.select import select

    # A command line of Weka's has spaces, and may hold commas of its own.
    named = [name for each in methods for name in ([each] if " -" in each else each.split(","))]
    found = select(file, method=[name.strip() for name in named] or None, **options)
    print_result(found, options["output"], as_json)
