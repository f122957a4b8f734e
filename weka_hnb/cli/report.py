"""``weka-hnb report``."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command


@click.command("report", cls=Command)
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=Path)
@click.option("--out", metavar="DIR", type=Path, help="Write a new study folder.  [default: DIR]")
@click.option("--metric", metavar="NAME", help="Any of the metrics in results.csv.")
@click.option("--test", metavar="NAME", help="The t-test: corrected or plain.")
@click.option("--baseline", metavar="LEARNER", help="The learner to mark wins and losses against.")
@click.option("--focus", metavar="LEARNER", help="The learner to set against all the rest.")
@click.option(
    "--rope",
    metavar="WIDTH",
    type=float,
    help="In the Bayesian tests, differences up to this size count as none; "
    "0.01 is one point of AUC.",
)
@click.option(
    "-l",
    "--learner",
    "learners",
    metavar="LEARNER",
    multiple=True,
    help="Show only the learners so named, in this order.",
)
@click.option(
    "--rename",
    metavar="LEARNER NAME",
    nargs=2,
    multiple=True,
    help="Give a learner another name in tables and plots.",
)
@click.option("--full", is_flag=True, help="Print every table.")
def command(
    folders: tuple[Path, ...], out: Path | None, rename: tuple[tuple[str, str], ...], **choices: Any
) -> None:
    """Draw a study's tables and plots again, or merge studies.

    DIR is a study's folder. Several that have the same data and folds are merged into --out.
    It may also be a CSV file of results from elsewhere, with dataset, learner and a metric.
    Nothing is fitted, and the data files are not needed. The metric, test, baseline, focus and
    rope default to what the first study was run with.
    """
    from weka_hnb.study.report.stored import report

    click.echo(report(folders, out, rename=dict(rename), **choices))
