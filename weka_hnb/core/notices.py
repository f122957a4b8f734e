"""What the user is told along the way, and how each face of the package spells an argument.

Notes and warnings go to the log, which a command prints. A result also carries its warnings.
"""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from weka_hnb.core.errors import InputError

_log = logging.getLogger("weka_hnb")
_gatherers: ContextVar[tuple[list[str], ...]] = ContextVar("gatherers", default=())
_is_quiet = ContextVar("is_quiet", default=False)
_in_command = False  # for the whole process, since any thread may raise an error
_FLAGS = {"class_name": "--class", "learner": "-l", "output": "-o"}


def note(message: str) -> None:
    _log.info("%s", message)


def warn(message: str) -> None:
    for warnings in _gatherers.get():
        warnings.append(message)
    if not _is_quiet.get():
        _log.warning("%s", message)


@contextmanager
def gathered_warnings(quiet: bool = False) -> Iterator[list[str]]:
    """A list that fills with the block's warnings. ``quiet`` keeps them out of the log."""
    warnings: list[str] = []
    gatherers = _gatherers.set((*_gatherers.get(), warnings))
    quietness = _is_quiet.set(quiet or _is_quiet.get())
    try:
        yield warnings
    finally:
        _is_quiet.reset(quietness)
        _gatherers.reset(gatherers)


def argument(name: str, value: Any = None) -> str:
    """As the user would write it: ``--drop id`` in a command, and ``drop='id'`` in Python.

    Call it when the message is made, never on import. ``True`` stands for a flag with no value.
    """
    if not _in_command:
        return f"{name}=" if value is None else f"{name}={value!r}"
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return flag
    is_one_word = all(letter.isalnum() or letter in "_-.,%=:/" for letter in str(value))
    return f"{flag} {value}" if is_one_word else f'{flag} "{value}"'


def checked(
    name: str,
    value: Any,
    declared: Any,
    least: float = -math.inf,
    most: float = math.inf,
    is_flag: bool = True,
) -> Any:
    """An argument's value as plain Python, if it has the ``declared`` type and is in range."""
    from weka_hnb.core.options import described, typed  # brings in numpy

    with suppress(ValueError):
        plain = typed(value, declared, least)
        if not isinstance(plain, int | float) or plain <= most:
            return plain
    wanted = described(declared, least).removesuffix(" or None")
    if most < math.inf:
        wanted += f" and at most {most:g}"
    raise InputError(f"{argument(name) if is_flag else name} must be {wanted}, not {value!r}")


@contextmanager
def in_command(handler: logging.Handler) -> Iterator[None]:
    """Arguments are spelled as flags, and ``handler`` alone shows the notices."""
    global _in_command
    before = _in_command, _log.handlers, _log.propagate, _log.level
    _in_command, _log.handlers, _log.propagate = True, [handler], False
    _log.setLevel(logging.INFO)
    try:
        yield
    finally:
        _in_command, _log.handlers, _log.propagate, level = before
        _log.setLevel(level)


def not_none(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given."""
    return {name: value for name, value in arguments.items() if value is not None}
