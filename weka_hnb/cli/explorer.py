"""``weka-hnb explorer``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command


@click.command("explorer", cls=Command)
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def command(file: Path | None) -> None:
    """Open Weka's Explorer with the learners ready.

    They are in the Classify tab, under bayes. FILE is data to open, in any format that Weka reads.
    Nothing is installed in Weka. The first run fetches Weka's NBTree, HNB and chi-squared
    evaluator, which the papers use; without a network it opens without them.
    """
    from weka_hnb.plugin.install import open_explorer

    open_explorer(file)
