"""The ``weka-hnb`` command. Its modules load no more than click until a subcommand runs."""

import click

from weka_hnb._version import __version__
from weka_hnb.cli import analyst, experiment, report, select, weka
from weka_hnb.cli.base import Group
from weka_hnb.core.threads import tune_for_command

_SUBCOMMANDS = (
    *(experiment.command, report.command, select.command),
    *(analyst.inspect, analyst.train, analyst.evaluate, analyst.rank, analyst.explain),
    *(analyst.recalibrate, analyst.export),
    *(weka.plugin, weka.explorer, weka.doctor),
)


class _InOrder(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, commands=_SUBCOMMANDS)
@click.version_option(__version__, prog_name="weka_hnb")
@click.pass_context
def main(context: click.Context) -> None:
    """Hidden naive Bayes: compare learners, rank your own table, or plug into Weka."""
    if context.invoked_subcommand in ("train", "evaluate", "rank"):
        tune_for_command()
