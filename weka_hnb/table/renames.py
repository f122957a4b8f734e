"""Which of a column's labels are gaps, and which are other spellings of one label."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import filterfalse

from weka_hnb.table.labels import Renames, label_rows
from weka_hnb.table.matching import fold_loosely, is_marker, truth, without_fraction
from weka_hnb.table.table import Column

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_MOST_STRAY_SHARE = 0.1
_LEAST_USUAL = 3  # rows of a spelling, beside which one row of another is a slip
_MOST_LABELS_TO_COMPARE = 10_000
_LONGEST_ABBREVIATION = 4


def code_renames(labels: Collection[str]) -> Renames:
    """Among labels that are numbers, NA is a gap and 1.0 is the same as 1."""
    codes = {label for label in labels if not is_marker(label)}
    if not codes or not all(map(_NUMBER.fullmatch, codes)):
        return {}
    renames = {label: without_fraction(label) if label in codes else None for label in labels}
    return {old: new for old, new in renames.items() if old != new and (not new or new in codes)}


def alike_labels(labels: Collection[str]) -> list[list[str]]:
    """Those that differ only as ``Yes`` and ``yes.`` do. Single letters differ by their case.

    So do the labels of a column that has no other difference, as with AA, Aa and aa.
    """
    groups = defaultdict(list)
    for label in filterfalse(is_marker, labels) if len(labels) <= _MOST_LABELS_TO_COMPARE else ():
        folded = fold_loosely(label)
        groups[folded if len(folded) > 1 or truth(label) is not None else label].append(label)
    alike = [group for group in groups.values() if len(group) > 1]
    return [group for group in alike if len(groups) > 1 or truth(group[0]) is not None]


def are_truths(labels: Collection[str]) -> bool:
    """Whether they are yes and no, in any of their spellings."""
    return set(map(truth, labels)) == {0, 1}


def spelling_renames(column: Column, words: Collection[str], is_class: bool) -> Renames:
    """The commonest spelling stands for the rest: in a predictor, only if they have few rows."""
    groups = alike_labels(words)
    if is_class and are_truths(words):
        groups = [[label for label in words if truth(label) == value] for value in (0, 1)]
    rows = Counter(label_rows(column) if groups else ())
    renames: dict[str, str] = {}
    for group in groups:
        usual = max(group, key=rows.__getitem__)
        others = [label for label in group if label != usual]
        most_strays = max(1, _MOST_STRAY_SHARE * rows[usual]) if rows[usual] >= _LEAST_USUAL else 0
        if is_class or sum(rows[label] for label in others) <= most_strays:
            renames |= dict.fromkeys(others, usual)
    return renames


def clear_gaps(column: Column, is_class: bool) -> list[str]:
    """The markers that the column's own labels show to be gaps."""
    markers = list(filter(is_marker, column.labels))
    words = [label for label in column.labels if label not in markers]
    if not markers or code_renames(column.labels) or (is_class and are_truths(words)):
        return markers
    # The class is often the only column with gaps, and R writes them so.
    is_from_r = is_class and len(words) > 1 and not (column.gaps.any() or has_abbreviation(words))
    return ["NA"] if is_from_r and "NA" in markers else []


def has_abbreviation(labels: Collection[str]) -> bool:
    """Beside EU or APAC, NA is a place."""
    return any(
        1 < len(label) <= _LONGEST_ABBREVIATION and label.isalpha() and label.isupper()
        for label in labels
    )
