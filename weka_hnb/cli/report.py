"""``weka-hnb report``."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command, force_flag, together

report_flags = together(
    click.option(
        "--metric",
        metavar="NAME",
        help="What to show, and what a study tunes on: auc (the default), auc_paper, accuracy, "
        "log_loss, brier, rmse, kappa, mcc, f1, pr_auc or zero_one_loss.",
    ),
    click.option("--test", metavar="NAME", help="The t-test: corrected (the default) or plain."),
    click.option(
        "--baseline", metavar="LEARNER", help="Mark wins against it.  [default: the first]"
    ),
    click.option(
        "--focus",
        metavar="LEARNER",
        help="Read wins and losses from its side.  "
        "[default: your own, else the baseline if given, else the best]",
    ),
    click.option(
        "--rope",
        metavar="WIDTH",
        type=float,
        help="Differences up to this size count as none, in the Bayesian tests.  [default: 0.01]",
    ),
    click.option("--full", is_flag=True, help="Print every table, not just the summary."),
    force_flag,
)


@click.command("report", cls=Command)
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=Path)
@click.option("--out", metavar="DIR", type=Path, help="Write a new study folder.  [default: DIR]")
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
@report_flags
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
