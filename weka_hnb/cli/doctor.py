"""``weka-hnb doctor``."""

import click

from weka_hnb.cli.base import Command


@click.command("doctor", cls=Command)
def command() -> None:
    """Show the Java, Weka and jars in use, and what is missing.

    The exit status is 1 if Java or Weka cannot run.
    """
    from weka_hnb.weka.doctor import examine

    findings, can_run = examine()
    for subject, finding in findings.items():
        click.echo(f"{subject:<14}{finding}")
    raise SystemExit(0 if can_run else 1)
