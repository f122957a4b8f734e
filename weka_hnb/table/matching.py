"""Matching names and labels that were typed a little differently."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from weka_hnb.core.arrays import GAP
from weka_hnb.core.errors import InputError, first_of, suggest
from weka_hnb.core.notices import argument

# Spaces of every width, and the invisible marks that exports and copying leave behind.
PADDING = " \t\r\n\0\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
BLANKS = frozenset({"", "?"})
# How programs write a gap, in lower case. Among words, any of them may be a label instead.
GAP_MARKERS = frozenset({"na", "n/a", "#n/a", "<na>", "n.a.", "nan", "nat", "null", r"\n"})

# Characters that show as a plain space, a plain hyphen or nothing. Every parser and matcher takes
# them as that.
LOOKALIKES = {
    **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("\u00ad\u200b\u2060", ""),
}

_AS_PLAIN = str.maketrans(LOOKALIKES)
# What autocorrection makes of quotes and dashes.
_TYPOGRAPHIC = str.maketrans("‘’“”–—", "''\"\"--")
_BOOLEANS = {"true": "1", "false": "0"}
_TRUTHS = {**dict.fromkeys(["1", "yes", "y", "t"], 1), **dict.fromkeys(["0", "no", "n", "f"], 0)}
_NO_FRACTION = re.compile(r"^([+-]?\d+)[.,]0+$")
_PADDED_NUMBER = re.compile(r"(-?)\+?0{0,40}(\d{1,40}?)(?:(\.\d{0,40}[1-9])0*)?")
_MOST_NAMED = 8
_MOST_MESSAGES = 20


def clean(text: str) -> str:
    """A cell with no padding, and one spelling of each accent, space and hyphen."""
    text = text.strip(PADDING)
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_AS_PLAIN)


def without_fraction(label: str) -> str:
    """1 for the 1.0 that pandas writes in a column of whole numbers with gaps."""
    return _NO_FRACTION.sub(r"\1", label)


def fold_label(label: str) -> str:
    """Alike for Yes and yes, and for the equal values 1, 1.0 and True."""
    folded = _fold_case(label).translate(_TYPOGRAPHIC)
    return _BOOLEANS.get(folded) or without_fraction(folded)


def fold_loosely(label: str) -> str:
    """Alike, besides, whatever the spacing, and with or without a full stop or quotes."""
    return fold_label(" ".join(_unquoted(label).split()).rstrip(".") or label)


def truth(label: str) -> int | None:
    """1 or 0 for the many ways to say yes and no."""
    return _TRUTHS.get(fold_loosely(label))


def is_marker(label: str) -> bool:
    return label.lower() in GAP_MARKERS


class LabelMatcher:
    """Finds a label among those of training: as it is, or else the only one that comes near."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels
        self._exact = {label: place for place, label in enumerate(labels)}

    def place(self, label: str) -> int:
        """Its position, or GAP."""
        if label in self._exact:
            return self._exact[label]
        for fold, places in self._near:
            if (folded := fold(label)) in places:
                return places[folded]
        return GAP

    @cached_property
    def _near(self) -> list[tuple[Callable[[str], object], dict[object, int]]]:
        """From the nearest likeness to the furthest: how to fold a label, and where to look."""
        labels = self.labels
        near: list[tuple[Callable[[str], object], dict[object, int]]] = [
            (fold_label, _only_places(map(fold_label, labels))),
            (fold_loosely, _only_places(map(fold_loosely, labels))),
            (fold_label, _only_places(map(_without_zeros, labels))),
        ]
        if all(truth(label) is not None or is_marker(label) for label in labels):
            places = _only_places(map(truth, labels))
            near.append((truth, places | {None: GAP}))
        return near


def match(wanted: Iterable[str], offered: Sequence[str]) -> list[int]:
    """The place of each wanted label among those offered, or GAP."""
    return list(map(LabelMatcher(offered).place, wanted))


def match_names(trained: Sequence[str], offered: Sequence[str]) -> dict[str, str]:
    """The offered name for each trained one that has any. No column answers to two names."""
    present = set(offered)
    matched = {name: name for name in trained if name in present}
    if len(matched) == len(trained):
        return matched
    for fold in (_fold_case, _fold_words):
        spare = list(present.difference(matched.values()))
        among_spare = _only_places(map(fold, spare))
        among_trained = _only_places(map(fold, trained))
        for name in trained:
            place = among_spare.get(fold(name), GAP)
            if name not in matched and GAP not in (place, among_trained[fold(name)]):
                matched[name] = spare[place]
    return matched


def find_name(given: str, names: Sequence[str]) -> str | None:
    """The name itself, or the only one that differs in letter case or in how words are joined."""
    return match_names([given], names).get(given)


def find_column(source: str, parameter: str, given: str, names: Sequence[str]) -> str:
    """The column that an argument, such as ``weight``, names."""
    found = find_name(str(given), names)
    if found is None:
        asked = argument(parameter, given)
        raise InputError(f"{source}: {asked} is no column; {suggest(str(given), names)}")
    return found


def listed(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return first_of(list(map(repr, names)), most)


def tell_few(tell: Callable[[str], object], messages: Iterable[str]) -> None:
    """A wide table could have a message for every column."""
    for count, message in enumerate(messages, 1):
        if count > _MOST_MESSAGES:
            tell(f"{message}; nothing is said of any more like it")
            return
        tell(message)


def _only_places(keys: Iterable[object]) -> dict[object, int]:
    """Each key's position, or GAP for one that is there twice."""
    places: dict[object, int] = {}
    for place, key in enumerate(keys):
        places[key] = GAP if key in places else place
    return places


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_AS_PLAIN)).strip(PADDING).casefold()


def _fold_words(name: str) -> str:
    """Spaces, underscores and R's dots alike."""
    return re.sub(r"[\s_.]+", " ", _fold_case(_unquoted(name)).translate(_TYPOGRAPHIC))


def _unquoted(text: str) -> str:
    """Without Weka's single quotes, or the ="007" and '007 that keep a code as text in Excel."""
    if text.startswith('="'):
        return text[2:].removesuffix('"')
    return text[1:].removesuffix("'") if text.startswith("'") else text


def _without_zeros(label: str) -> str:
    """What a spreadsheet leaves of a code such as 02139 or 1.50."""
    found = _PADDED_NUMBER.fullmatch(label)
    return "".join(found.groups("")) if found else label
