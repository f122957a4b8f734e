"""``python -m weka_hnb.experiment``, also ``weka-hnb experiment``."""

from pathlib import Path
from typing import Any

import click

from weka_hnb.cli.base import Command, training_flags
from weka_hnb.cli.report import report_flags
from weka_hnb.core.threads import tune_for_command

_FULL_PAPER = """
Next: `python -m weka_hnb.experiment --paper ranking --native` reproduces the HNB paper on its 36
data sets, which it downloads. It takes a few minutes."""
_GROUP_STARTING_AT = {
    "data_dir": "Data",
    "learners": "Learners",
    "runs": "Splits",
    "metric": "Report",
    "out": "Running",
}


class _InGroups(Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        lines: list[tuple[str, str]] = []
        for flag in self.get_params(ctx):
            if flag.name in _GROUP_STARTING_AT:
                lines = groups[_GROUP_STARTING_AT[flag.name]] = []
            if line := flag.get_help_record(ctx):
                lines.append(line)
        for title, lines in groups.items():
            with formatter.section(title):
                formatter.write_dl(lines)


@click.command("experiment", cls=_InGroups)
@click.argument("data", nargs=-1)
@click.option("--data-dir", metavar="DIR", help="Where catalogue sets are looked for first.")
@training_flags
@click.option(
    "--no-screen",
    "screen",
    flag_value=False,
    default=True,
    help="Keep row numbers, copies of the class and rare labels, and use Weka's plain folds.",
)
@click.option(
    "--filters",
    metavar="NAME",
    help="How Weka cuts numbers once it has filled the gaps: mdl (the default) on each training "
    "fold, equal-width, or none for raw columns.",
)
@click.option("--bins", type=int, help="Cut into so many bins of equal width instead.")
@click.option("--filter-in-fold", is_flag=True, help="Fit equal widths on each training fold too.")
@click.option(
    "-l",
    "--learner",
    "learners",
    metavar="LEARNER",
    multiple=True,
    help="One of ours, such as hnb, nb, tan, aode or scorecard; one of Weka's, such as weka-nb or "
    "a command line; or package.module.Class. Options follow as NAME:key=value; k=0..3 is a sweep, "
    "and k=0|1|2 or C=loguniform(1e-6,10) is tuned. Any learner takes as=NAME, filters=, select= "
    "and select_top=; scikit-learn's take input=. May be repeated.",
)
@click.option("--paper", metavar="NAME", help="Reproduce a paper: ranking or feature-selection.")
@click.option(
    "--native",
    is_flag=True,
    help="Put our quicker equals in the place of Weka's MDL filter, and of a paper's Weka "
    "learners and evaluators.",
)
@click.option(
    "--classpath",
    metavar="PATH",
    multiple=True,
    help="A jar or folder with more Weka classes. May be repeated.",
)
@click.option(
    "--trials",
    type=int,
    help="The settings that each tuned learner tries, drawn by the seed.  "
    "[default: every choice, or 20 of a range]",
)
@click.option("--runs", type=int, help="Repeats of the cross-validation.  [default: 10]")
@click.option("--folds", type=int, help="Folds in a run.  [default: 10]")
@click.option("--seed", type=int, help="The seed of the first run.  [default: 1]")
@click.option(
    "--split-by", metavar="COLUMN", help="A column that says train or test, or numbers the folds."
)
@click.option("--test-data", metavar="FILE", help="Train on DATA and test on this file.")
@click.option("--group", metavar="COLUMN", help="Keep rows with the same value in the same fold.")
@click.option("--time", metavar="COLUMN", help="Train on the past and test on what follows.")
@click.option(
    "--train-sizes",
    metavar="SHARES",
    help="Draw learning curves on these shares of the training rows, such as 0.1,0.3,1.",
)
@report_flags
@click.option("--no-report", is_flag=True, help="Print the tables and write the CSV files only.")
@click.option("--save-predictions", is_flag=True, help="Write each test row's probabilities.")
@click.option(
    "--out",
    metavar="DIR",
    type=Path,
    default="study-results",
    show_default=True,
    help="The study folder. The same command resumes there.",
)
@click.option("--jobs", type=int, help="Folds to run at once.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--time-limit", metavar="SECONDS", type=float, help="Fail a cell if a fold takes longer."
)
@click.option(
    "--on-failure",
    type=click.Choice(["prior"]),
    help="Score a fold on which a learner fails as the class prior would.  "
    "[default: leave its cell out]",
)
def command(
    data: tuple[str, ...],
    learners: tuple[str, ...],
    out: Path,
    no_report: bool,
    **options: Any,
) -> None:
    """Compare learners on identical folds that Weka filtered.

    DATA is a file (ARFF, CSV, TSV, xlsx, Parquet), a folder of them, a catalogue name such as
    vote, or an OpenML task or suite, as in openml:1882 or openml-suite:99. With no DATA and no
    paper, a small study runs on sets that need no download.

    The exit status is 1 if a learner failed on some data set, and 2 for bad input.
    """
    tune_for_command()
    from weka_hnb.study.compare import compare
    from weka_hnb.weka import jvm

    jvm.expect_brief_work()
    comparison = compare(data or None, learners or None, out=out, report=not no_report, **options)
    click.echo(comparison)
    click.echo(f"\nSaved in {out}: results.csv" + ("" if no_report else ", report.html and more"))
    if not data and not options["paper"]:
        click.echo(_FULL_PAPER)
    if comparison.failures:
        raise SystemExit(1)
