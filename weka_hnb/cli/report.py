"""``weka-hnb report``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command


@click.command("report", cls=Command)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--metric", metavar="NAME", help="accuracy, auc, auc_paper, log_loss or brier.")
@click.option("--test", metavar="NAME", help="The t-test: corrected or plain.")
@click.option("--baseline", metavar="LEARNER", help="The learner to mark wins and losses against.")
def command(folder: Path, metric: str | None, test: str | None, baseline: str | None) -> None:
    """Draw a study's tables and plots again.

    DIR is the study's folder. Nothing is fitted, and the data files are not needed. Each option
    defaults to what the study was run with.
    """
    from weka_hnb.workflows.report import report

    click.echo(report(folder, metric=metric, test=test, baseline=baseline))
