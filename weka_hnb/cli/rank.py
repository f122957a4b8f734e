"""``weka-hnb rank``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command, encoding_option


@click.command("rank", cls=Command)
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--positive", metavar="LABEL", help="The class to rank by.  [default: the rarest]")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Keep only the best N rows.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="OUT.csv",
    help="The file to write.  [default: standard output]",
)
@encoding_option
def command(
    model: Path,
    file: Path,
    positive: str | None,
    top: int | None,
    output: Path | None,
    encoding: str | None,
) -> None:
    """Put new rows in order of their odds, with reasons, as CSV.

    FILE is an ARFF, CSV, TSV, xlsx or Parquet file, or a folder of the parts of one table.
    """
    from weka_hnb.workflows.rank import rank

    rank(model, file, output, positive=positive, top=top, encoding=encoding)
