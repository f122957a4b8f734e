"""``weka-hnb plugin``."""

from pathlib import Path

import click

from weka_hnb.cli.base import Group


@click.group("plugin", cls=Group)
def command() -> None:
    """Add the learners to Weka, as classifiers under bayes.

    Weka keeps its packages in WEKA_HOME, which defaults to wekafiles in your home folder.
    """


@command.command("install")
def install_command() -> None:
    """Install or upgrade the Weka package, offline.

    The classifiers will train with the Python that runs this command.
    """
    from weka_hnb.plugin import install
    from weka_hnb.weka.libraries import weka_home

    home = weka_home()
    install.install(home)
    names = ", ".join(name.rpartition(".")[2] for name in install.classifiers())
    click.echo(f"Installed in {install.package_folder(home)}")
    click.echo(f"Restart Weka, and look under bayes for {names}.")


@command.command("uninstall")
def uninstall_command() -> None:
    """Remove what install wrote, and nothing else."""
    from weka_hnb.plugin import install
    from weka_hnb.weka.libraries import weka_home

    home = weka_home()
    click.echo(f"Removed from {home}" if install.uninstall(home) else f"Not installed in {home}")


@command.command("build")
@click.option(
    "--out",
    metavar="PATH",
    type=click.Path(path_type=Path),
    default=".",
    help="The zip to write, or a folder for it.  [default: this folder]",
)
def build_command(out: Path) -> None:
    """Write the zip for Weka's package manager."""
    from weka_hnb.plugin import install

    click.echo(f"Wrote {install.build(out)}")
