"""The commands that set Weka up."""

from pathlib import Path

import click

from weka_hnb.cli.base import Command, Group, force_flag


@click.group(cls=Group)
def plugin() -> None:
    """Add the learners to Weka, as classifiers under bayes.

    Weka keeps its packages in WEKA_HOME, which defaults to wekafiles in your home folder.
    """


@plugin.command("install")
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


@plugin.command("uninstall")
def uninstall_command() -> None:
    """Remove what install wrote, and nothing else."""
    from weka_hnb.plugin import install
    from weka_hnb.weka.libraries import weka_home

    home = weka_home()
    click.echo(f"Removed from {home}" if install.uninstall(home) else f"Not installed in {home}")


@plugin.command("build")
@click.option(
    "--out",
    metavar="PATH",
    type=click.Path(path_type=Path),
    default=".",
    help="The zip to write, or a folder for it.  [default: this folder]",
)
@force_flag
def build_command(out: Path, force: bool) -> None:
    """Write the zip for Weka's package manager."""
    from weka_hnb.plugin import install

    click.echo(f"Wrote {install.build(out, force)}")


@click.command(cls=Command)
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def explorer(file: Path | None) -> None:
    """Open Weka's Explorer with the learners ready.

    They are in the Classify tab, under bayes. FILE is data to open, in any format that Weka reads.
    Nothing is installed in Weka. The first run fetches Weka's NBTree, HNB and chi-squared
    evaluator, which the papers use; without a network it opens without them.
    """
    from weka_hnb.plugin.install import open_explorer

    open_explorer(file)


@click.command(cls=Command)
def doctor() -> None:
    """Show the Java, Weka and jars in use, and what is missing.

    The exit status is 1 if Java or Weka cannot run.
    """
    from weka_hnb.weka.doctor import examine

    findings, can_run = examine()
    for subject, finding in findings.items():
        click.echo(f"{subject:<14}{finding}")
    raise SystemExit(0 if can_run else 1)
