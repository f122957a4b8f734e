"""What all commands share: one-line errors, notices on standard error, a clean end."""

import io
import logging
import os
import sys
from typing import Any, NoReturn

import click

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import remove_unfinished, unwinding_on_signals
from weka_hnb.core.notices import in_command


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning" if record.levelno >= logging.WARNING else "note"
        print(f"{prefix}: {record.getMessage()}", file=sys.stderr, flush=True)


def _refuse(message: str) -> NoReturn:
    click.echo("error: " + " ".join(message.splitlines()), err=True)
    sys.exit(2)


def _print_any_text() -> None:
    """Windows gives a pipe a code page that lacks most letters, so pipes and files get UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_settled = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_settled else "utf-8", errors="backslashreplace")


class Command(click.Command):
    """A command that reports bad input in one line, with exit status 2."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        kwargs.setdefault("help_option_names", ["-h", "--help"])
        _print_any_text()
        try:
            with unwinding_on_signals(), in_command(_Notices()):
                sys.exit(super().main(*args, **{**kwargs, "standalone_mode": False}))
        except click.exceptions.NoArgsIsHelpError as error:
            click.echo(error.format_message())
            sys.exit(2)
        except click.ClickException as error:
            _refuse(error.format_message())
        except InputError as error:
            _refuse(str(error))
        except OSError as error:
            _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except MemoryError as error:
            _refuse(f"out of memory; {str(error) or 'use fewer rows, columns or bins'}")
        except click.Abort:
            click.echo("Interrupted.", err=True)
            sys.stdout.flush()
            remove_unfinished()
            # A normal exit would wait for threads that are deep in a kernel or in Java.
            os._exit(130)


class Group(Command, click.Group):
    """A command with subcommands."""
