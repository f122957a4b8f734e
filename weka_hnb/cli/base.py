"""What all commands share: one-line errors, notices on standard error, the flags for reading."""

import errno
import io
import json
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import remove_unfinished, unwinding_on_signals
from weka_hnb.core.notices import in_command

_Function = Callable[..., Any]
_Decorator = Callable[[_Function], _Function]
FILE = click.Path(path_type=Path)
OUTPUT = click.Path(path_type=Path, dir_okay=False)
force_flag = click.option(
    "--force",
    is_flag=True,
    help="Replace a file even if it is edited, or is no earlier output of the same kind.",
)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning" if record.levelno >= logging.WARNING else "note"
        print(f"{prefix}: {record.getMessage()}", file=sys.stderr, flush=True)


def _refuse(message: str) -> NoReturn:
    click.echo("error: " + " ".join(message.splitlines()), err=True)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it ends, and complain in a second line
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(2)


def _print_all_or_fail() -> None:
    """Under ``python -u`` a write may be cut short with no error, which a buffer prevents."""
    stream = sys.stdout
    if isinstance(getattr(stream, "buffer", None), io.RawIOBase):
        sys.stdout = open(  # noqa: SIM115
            stream.fileno(), "w", buffering=1, encoding=stream.encoding, closefd=False
        )


def _print_any_text() -> None:
    """Windows gives a pipe a code page that lacks most letters, so pipes and files get UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_settled = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_settled else "utf-8", errors="backslashreplace")


def _in_words(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    if error.errno in (errno.ENOSPC, errno.EFBIG):
        return f"the output is incomplete ({error.strerror}); make room, or write it elsewhere"
    return str(error)


class Command(click.Command):
    """A command that reports bad input in one line, with exit status 2."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        kwargs.setdefault("help_option_names", ["-h", "--help"])
        _print_all_or_fail()
        _print_any_text()
        try:
            with unwinding_on_signals(), in_command(_Notices()):
                status = super().main(*args, **{**kwargs, "standalone_mode": False})
                sys.stdout.flush()
                sys.exit(status)
        except click.exceptions.NoArgsIsHelpError as error:
            click.echo(error.format_message())
            sys.exit(2)
        except click.ClickException as error:
            _refuse(error.format_message())
        except InputError as error:
            _refuse(str(error))
        except OSError as error:
            _refuse(_in_words(error))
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


def together(*flags: _Decorator) -> _Decorator:
    """Flags that several commands share, as one decorator."""

    def decorate(command: _Function) -> _Function:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def print_result(result: Any, output: Path | None = None, as_json: bool = False) -> None:
    if as_json:
        click.echo(json.dumps(result.to_dict(), indent=2, ensure_ascii=False))
    else:
        click.echo(result if output is None else f"{result}\n\nSaved {output}.")


json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
# For a command that reads rows to score.
reading_flags = together(
    click.option(
        "--encoding", metavar="NAME", help="The text encoding, such as cp1252.  [default: UTF-8]"
    ),
    click.option(
        "--no-header",
        is_flag=True,
        help="The file has no row of names. Its columns are 'column 1', 'column 2' and so on.",
    ),
    click.option(
        "--sheet",
        metavar="NAME",
        help="The sheet of a workbook.  [default: the first that holds a table]",
    ),
)
# For a command that reads a table to learn from.
training_flags = together(
    click.option(
        "--class", "class_name", metavar="NAME", help="The column to predict.  [default: the last]"
    ),
    click.option(
        "--nominal",
        multiple=True,
        metavar="NAME",
        help="Read a column as labels, such as numbers that are codes. May be repeated.",
    ),
    click.option(
        "--weight", metavar="NAME", help="A column of row weights; 2 counts as two such rows."
    ),
    click.option("--use-dates", is_flag=True, help="Use date columns as predictors."),
    click.option(
        "--drop", multiple=True, metavar="NAME", help="Leave a column out. May be repeated."
    ),
    click.option(
        "--keep",
        multiple=True,
        metavar="NAME",
        help="Use a column as it is, though it looks like an identifier or a copy of the class, "
        "or has rare labels. May be repeated.",
    ),
    click.option(
        "--missing",
        multiple=True,
        metavar="TEXT",
        help="The table's own marker for a gap, such as -999. May be repeated.",
    ),
    reading_flags,
)
