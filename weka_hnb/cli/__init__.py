"""The ``weka-hnb`` command. Each module here parses the arguments of one subcommand."""

import importlib

import click

from weka_hnb._version import __version__
from weka_hnb.cli.base import Group

_SUBCOMMANDS = (
    "experiment",
    "report",
    "inspect",
    "train",
    "evaluate",
    "rank",
    "explain",
    "export",
    "select",
    "plugin",
    "explorer",
    "doctor",
)


class _Subcommands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command


@click.group(cls=_Subcommands)
@click.version_option(__version__, prog_name="weka_hnb")
def main() -> None:
    """Hidden naive Bayes: compare learners, rank your own table, or plug into Weka."""
