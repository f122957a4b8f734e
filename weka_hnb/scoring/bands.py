"""The bands of a column: which of its values a table treats alike, and what they are called."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_hnb.core.arrays import Ints
from weka_hnb.table.schema import Attribute
from weka_hnb.table.values import label_text

MISSING, UNKNOWN = "missing", "unknown"
A_CODE = ", a code"  # follows a special value in a reason
_MOST_LABELS_NAMED = 3
_DECIMAL_COMMA = str.maketrans(".,", ",.")
_NAMES_A_YEAR = re.compile("year|yr|born|built|vintage", re.IGNORECASE)
_EXACT_DIGITS, _ROUNDED_DIGITS = 12, 6


@dataclass(frozen=True, eq=False)
class Bands:
    """One axis of a table. After the bands comes one more place, for what the model cannot code:
    an unseen label, or a gap that is no value of its own.
    """

    column: int
    attribute: Attribute
    groups: Ints  # the band of each code

    @classmethod
    def of(cls, column: int, attribute: Attribute) -> "Bands":
        """A band for each code."""
        return cls(column, attribute, np.arange(attribute.size))

    @property
    def is_scale(self) -> bool:
        return self.attribute.kind != "nominal"

    @cached_property
    def is_whole(self) -> bool:
        """Whether the bands are named as runs of whole numbers: 1 to 2, for above 0 and up to 2."""
        cuts = self.attribute.cuts
        is_count = self.attribute.whole and self.attribute.kind == "numeric"
        return is_count and all(cut % 1 == 0 and abs(cut) < 10**_EXACT_DIGITS for cut in cuts)

    @cached_property
    def places(self) -> Ints:
        """Index it with codes. GAP, being -1, selects the last place."""
        return np.append(self.groups, self.groups.max() + 1)

    def __len__(self) -> int:
        return int(self.places[-1]) + 1

    @property
    def gap(self) -> int:
        """The place of a missing value."""
        return int(self.places[self.attribute.gap_code])

    @cached_property
    def runs(self) -> list[tuple[int, int, int]]:
        """For a scale, each band with the first and the last of its neighbouring bins."""
        groups = self.groups[: self.attribute.bins]
        lasts = [*np.flatnonzero(np.diff(groups)).tolist(), len(groups) - 1]
        firsts = [0, *(last + 1 for last in lasts[:-1])]
        return [(int(groups[a]), a, b) for a, b in zip(firsts, lasts, strict=True)]

    @cached_property
    def names(self) -> list[str]:
        """One for each place."""
        return self.named(self.is_whole)

    def named(self, whole: bool) -> list[str]:
        """With ``whole``, the names need only be true of whole numbers."""
        attribute = self.attribute
        members: list[list[str]] = [[] for _ in range(len(self) - 1)]
        if self.is_scale:
            edges = cut_names(attribute)
            for band, first, last in self.runs:
                members[band].append(_range_name(attribute, edges, first, last, whole))
            for value, band in zip(attribute.special, self.groups[attribute.bins :], strict=False):
                members[band].append(special_name(value))
        else:
            for band, label in zip(self.groups.tolist(), attribute.labels, strict=False):
                members[band].append(label)
        if attribute.gap_is_value:
            members[self.gap].append(self.apart(MISSING))
        shortened = (
            [each[0], f"{len(each) - 1:,} others"] if len(each) > _MOST_LABELS_NAMED else each
            for each in members
        )
        return [*map(either, shortened), self.apart(UNKNOWN)]

    def tails(self, whole: bool) -> list[str]:
        """What follows a number in a reason, for each run. A band of one value needs nothing."""
        edges, tails = cut_names(self.attribute), []
        for _, first, last in self.runs:
            name = _range_name(self.attribute, edges, first, last, whole)
            name = re.sub("(.*) or more", r"at least \1", name)
            is_range = " " in name and len(self.runs) > 1
            tails.append((f", {name}" if name[0].isalpha() else f", in {name}") if is_range else "")
        return tails

    def range_name(self, first: int, last: int) -> str:
        """Of a run of bins. It leaves no doubt about a value on a cut."""
        attribute, edges = self.attribute, cut_names(self.attribute)
        if self.is_whole or first == 0 or last == len(edges):
            return _range_name(attribute, edges, first, last, self.is_whole)
        above = "after" if attribute.kind == "date" else "above"
        return f"{above} {edges[first - 1]}, up to {edges[last]}"

    def apart(self, word: str) -> str:
        """A word of ours, in brackets if the column has it as a label."""
        return f"({word})" if word in self.attribute.labels else word


def special_name(value: float) -> str:
    return f"code {label_text(value)}"


def either(names: list[str]) -> str:
    """As it is read aloud: a, b or c."""
    *firsts, last = names or ["no value"]
    return f"{', '.join(firsts)} or {last}" if firsts else last


def _range_name(attribute: Attribute, edges: list[str], first: int, last: int, whole: bool) -> str:
    """A bin holds its upper cut, and not its lower one."""
    cuts, is_date = attribute.cuts, attribute.kind == "date"
    low, high = first - 1, last
    if low < 0 and high == len(cuts):
        return "any value"
    if whole:
        least = None if low < 0 else _spelled(attribute, cuts[low] + 1, _EXACT_DIGITS)
        most = None if high == len(cuts) else edges[high]
        if least and most:
            return least if least == most else f"{least} to {most}"
        return f"{least} or more" if least else f"up to {most}"
    if high == len(cuts):
        return f"{'after' if is_date else 'above'} {edges[low]}"
    return f"up to {edges[high]}" if low < 0 else f"{edges[low]} to {edges[high]}"


def cut_names(attribute: Attribute) -> list[str]:
    """Exact where the cuts are short decimals, and else as short as keeps them apart."""
    cuts = attribute.cuts
    if attribute.kind == "date":
        moments = np.array(cuts).astype("datetime64[ms]")
        # A bare day would hide that a cut parts its morning from its evening.
        has_seconds = (moments != moments.astype("datetime64[m]")).any()
        for unit in ("D" if attribute.whole else "s" if has_seconds else "m", "ms"):
            names = [name.replace("T", " ") for name in np.datetime_as_string(moments, unit)]
            if len(set(names)) == len(set(cuts)):
                break
        return names
    short = all(f"{cut:.{_EXACT_DIGITS}g}" == f"{cut:.15g}" for cut in cuts)
    for digits in range(_EXACT_DIGITS if short else _ROUNDED_DIGITS, 18):
        names = [_spelled(attribute, cut, digits) for cut in cuts]
        if len(set(names)) == len(set(cuts)):
            break
    return names


def _holds_years(attribute: Attribute) -> bool:
    """A year has no thousands mark. An amount near 2,000 is known by its name and round cuts."""
    cuts = attribute.cuts
    if not (attribute.whole and cuts[0] >= 1800 and cuts[-1] <= 2100):
        return False
    return bool(_NAMES_A_YEAR.search(attribute.name)) or any(cut % 50 for cut in cuts)


def _spelled(attribute: Attribute, number: float, digits: int) -> str:
    """As the column's own cells were, since a reason sets the two side by side."""
    sign = "%" if attribute.spelling.percent else ""
    rounded = float(f"{number * (100 if sign else 1):.{digits}g}")
    text = (f"{rounded:z}" if _holds_years(attribute) else f"{rounded:z,}").removesuffix(
        ".0"
    ) + sign
    return text.translate(_DECIMAL_COMMA) if attribute.spelling.decimal_mark == "," else text
