"""Matching names and labels that were typed a little differently."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from weka_hnb.errors import InputError, suggest
from weka_hnb.table.schema import match as match

PADDING = " \t\r\n\0\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"

# What autocorrection makes of quotes and dashes.
_TYPOGRAPHIC = str.maketrans("‘’“”–—", "''\"\"--")


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def fold_label(label: str) -> str:
    """Alike for Yes and yes, and for 1 and the 1.0 that pandas writes in a column with gaps."""
    return re.sub(r"(?<=\d)\.0+$", "", _fold_case(label).translate(_TYPOGRAPHIC))


def _fold_words(name: str) -> str:
    return re.sub(r"[\s_]+", " ", _fold_case(name))


def _only_match(given: str, known: Iterable[str], fold: Callable[[str], str]) -> str | None:
    wanted = fold(given)
    matches = [name for name in known if fold(name) == wanted]
    return matches[0] if len(matches) == 1 else None


def find_name(given: str, names: Sequence[str]) -> str | None:
    """The name itself, or the only one that differs in letter case or in spaces for underscores."""
    if given in names:
        return given
    return _only_match(given, names, _fold_case) or _only_match(given, names, _fold_words)


def find_column(source: str, flag: str, given: str, names: Sequence[str]) -> str:
    found = find_name(given, names)
    if found is None:
        raise InputError(f"{source}: {flag} {given!r} is no column; {suggest(given, names)}")
    return found


def find_class(source: str, class_name: str | None, names: Sequence[str]) -> str:
    if len(names) < 2:
        raise InputError(
            f"{source}: there is only one column; a table needs a class and at least one more, "
            "separated by commas, semicolons or tabs"
        )
    if class_name is None:
        return names[-1]
    found = find_name(class_name, names)
    if found is None:
        raise InputError(
            f"{source}: --class {class_name!r} is no column; {suggest(class_name, names)}"
        )
    return found
