"""Options as users write them: ``NAME:key=value,key=value``."""

import re
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from weka_hnb.errors import InputError

_WORDS = {"True": True, "False": False, "None": None}
_INTEGER = re.compile(r"[+-]?\d+")
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """The name and its options. Values are numbers, True, False, None or text, never code."""
    name, _, written = text.partition(":")
    options: dict[str, Any] = {}
    for item in written.split(",") if written.strip() else ():
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (equals and key.isidentifier() and value):
            raise InputError(f"learner {text!r}: write {item.strip()!r} as key=value")
        if key in options:
            raise InputError(f"learner {text!r}: {key} is given twice; keep one")
        options[key] = _value(value)
    return name.strip(), options


def join_options(name: str, options: dict[str, Any]) -> str:
    written = ",".join(f"{key}={value}" for key, value in options.items())
    return f"{name}:{written}" if written else name


def _value(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else _WORDS.get(text, text)


def unmet(value: Any, declared: Any, least: float = 0) -> str | None:
    """What an option of the ``declared`` type should be, if ``value`` is not that."""
    if get_origin(declared) is Literal:
        return None if value in get_args(declared) else " or ".join(get_args(declared))
    number, wanted = (Integral, "a whole number") if declared is int else (Real, "a number")
    is_number = isinstance(value, number) and not isinstance(value, bool)
    if is_number and value >= least:
        return None
    return f"{wanted}, at least {least:g}"
