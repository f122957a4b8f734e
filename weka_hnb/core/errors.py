"""The error that users can put right themselves."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from typing import Any


class InputError(ValueError):
    """A fault in a file, an option or the set-up. The message gives the place and the remedy."""


def suggest(given: str, known: Iterable[str], most: int = 20) -> str:
    """The end of a message about an unknown name: the nearest match, or else the choices."""
    names = list(known)
    by_folded = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(given.casefold(), by_folded, n=1, cutoff=0.75)
    if nearest:
        return f"did you mean {by_folded[nearest[0]]!r}?"
    return f"choose from {first_of(names, most)}"


def one_of(known: Collection[str], given: Any, what: str) -> str:
    if not isinstance(given, str) or given not in known:
        raise InputError(f"unknown {what} {given!r}; {suggest(str(given), known)}")
    return given


def first_of(texts: Sequence[str], most: int = 12) -> str:
    """As in: a, b and 3 more."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
