"""The flags of every command that reads a table. They reach the command as one ``reading``."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import click

from weka_hnb.io.formats import ReadOptions

_Command = Callable[..., Any]

_FOR_ANY_FILE = (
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
_FOR_TRAINING = (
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
)


def reading_options(command: _Command) -> _Command:
    """For a command that reads rows to score."""
    return _gathered(command, _FOR_ANY_FILE)


def training_options(command: _Command) -> _Command:
    """For a command that reads a table to learn from."""
    return _gathered(command, (*_FOR_TRAINING, *_FOR_ANY_FILE))


def _gathered(command: _Command, options: Sequence[Callable[[_Command], _Command]]) -> _Command:
    @functools.wraps(command)
    def with_reading(*args: Any, **flags: Any) -> Any:
        ours = {
            each.name: flags.pop(each.name) for each in fields(ReadOptions) if each.name in flags
        }
        return command(*args, reading=ReadOptions(**ours), **flags)

    decorated: _Command = with_reading
    for option in reversed(options):
        decorated = option(decorated)
    return decorated
