"""Options as users write them, ``NAME:key=value,key=value``, and their declared types."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import msgspec
import numpy as np

from weka_hnb.core.errors import InputError

_WORDS = {"True": True, "False": False, "None": None}
_SPELLINGS = {"true": True, "false": False, "none": None, "inf": math.inf, "-inf": -math.inf}
_ITEM = re.compile(r",(?![^(),=]*\))")  # but for the comma in uniform(0,1)
_INTEGER = re.compile(r"[+-]?[0-9]{1,400}")
_DECIMAL = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_PLAIN_TEXT = re.compile(r"[^\s,\"\[{]([^,]*[^\s,])?")
_DEEPEST = 20  # lists within lists
_SCALARS = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    NoneType: "None",
}


@dataclass(frozen=True)
class LearnerSpec:
    """A learner as data, which needs none of its code."""

    name: str
    options: dict[str, Any]  # all of them, as JSON values
    text: str  # the name with the options that differ from their defaults

    def __str__(self) -> str:
        return self.text


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """The name and its options. Values are numbers, True, False, None, JSON or text, never code."""
    name, _, rest = text.partition(":")
    options: dict[str, Any] = {}
    more = bool(rest.strip())
    while more:
        item = _ITEM.split(rest, maxsplit=1)[0]
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (equals and key.isidentifier() and value):
            raise InputError(f"learner {text!r}: write {item.strip()!r} as key=value")
        if key in options:
            raise InputError(f"learner {text!r}: {key} is given twice; keep one")
        if found := _leading_json(rest.partition("=")[2].lstrip()):
            options[key], rest = found
        elif value.startswith("{"):
            raise InputError(f'learner {text!r}: write {key} as JSON, such as {{"age": 1}}')
        else:
            options[key], rest = _value(value), rest[len(item) :]
        more, rest = bool(rest), rest[1:]
    return name.strip(), options


def join_options(name: str, options: Mapping[str, Any]) -> str:
    written = ",".join(f"{key}={_written(value)}" for key, value in options.items())
    return f"{name}:{written}" if written else name


def _leading_json(text: str) -> tuple[Any, str] | None:
    """A mapping, list or quoted text that fills an option's place, and what follows it."""
    if not text.startswith(("{", "[", '"')):
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return None
    rest = text[end:].lstrip()
    return (value, rest) if rest[:1] in ("", ",") else None


def _value(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else _WORDS.get(text, text)


def _written(value: Any) -> str:
    needs_quotes = isinstance(value, str) and not (
        _PLAIN_TEXT.fullmatch(value) and _value(value) == value
    )
    if needs_quotes or isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return str(value)


class _FixedMapping(dict[str, Any]):
    """A learner is hashable, so its options are too."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def typed(value: Any, declared: Any, least: float = -math.inf) -> Any:
    """``value`` as plain, hashable Python of the ``declared`` type. Raises ValueError if unfit."""
    plain = _plain(value)
    spelled = _SPELLINGS.get(plain.lower(), plain) if isinstance(plain, str) else plain
    members = get_args(declared) if get_origin(declared) in (UnionType, Union) else [declared]
    for member, each in product(members, (plain, spelled)):
        if _is_of(each, member) and (member not in (int, float) or each >= least):
            return each
    raise ValueError(value)


def _is_of(value: Any, declared: Any) -> bool:
    if get_origin(declared) is Literal:  # msgspec takes no fractions among its choices
        return any(value == each and type(value) is type(each) for each in get_args(declared))
    try:
        msgspec.convert(value, declared)  # not kept, since it would make 1.0 of the user's 1
    except msgspec.ValidationError:
        return False
    return True


def _plain(value: Any, depth: int = 0) -> Any:
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    is_unfit = (
        abs(value) >= 2**63
        if isinstance(value, int)
        else isinstance(value, float) and math.isnan(value)
    )
    if depth > _DEEPEST or is_unfit:
        raise ValueError(value)
    if isinstance(value, Mapping):
        return _FixedMapping({key: _plain(value[key], depth + 1) for key in sorted(value, key=str)})
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return tuple(_plain(each, depth + 1) for each in value)
    return value


def described(declared: Any, least: float = -math.inf) -> str:
    """A type in words. Raises TypeError for one that text and model files cannot hold."""
    origin, members = get_origin(declared), get_args(declared)
    if origin in (UnionType, Union):
        return " or ".join(described(member, least) for member in members)
    if origin is Literal and all(type(choice) in _SCALARS for choice in members):
        return " or ".join(map(str, members))
    if origin in (dict, Mapping) and members[:1] == (str,):
        return f"a mapping from names, each to {described(members[1])}"
    if origin in (tuple, list, Sequence) and members and members[1:] in ((), (...,)):
        return f"a list, each entry {described(members[0])}"
    if declared not in _SCALARS:
        raise TypeError(f"an option cannot have the type {getattr(declared, '__name__', declared)}")
    is_bounded = declared in (int, float) and least > -math.inf
    return _SCALARS[declared] + (f", at least {least:g}" if is_bounded else "")
