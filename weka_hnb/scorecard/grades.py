"""The order that labels show by their own text, as grades, stages and ranges do."""

import re
from collections.abc import Sequence

_SCALES = (
    "i ii iii iv v vi vii viii ix x",
    "none very_low low medium moderate high very_high",
    "none mild moderate severe",
    "very_poor poor fair average good very_good excellent",
    "small medium large",
)
_GRADE = re.compile(r"([a-z])(\1*)(\d*)([+-]?)")  # B, B2, BB+
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?|\d+(?:\.\d+)?")
_BELOW = re.compile(r"<|under|less|below|up to")
_ABOVE = re.compile(r">|\+|over|more|above")


def in_order_of_grades(labels: Sequence[str]) -> list[str] | None:
    """None if the labels show no order."""
    texts = [re.sub(r"(?i)^(grade|stage|class|level)[ _]", "", each).lower() for each in labels]
    keys = _keys(texts)
    if keys is None or len(set(keys)) < len(labels):
        return None
    return [label for _, label in sorted(zip(keys, labels, strict=True))]


def _keys(texts: list[str]) -> list[tuple[float, ...]] | None:
    words = [text.replace(" ", "_") for text in texts]
    for scale in map(str.split, _SCALES):
        if set(words) <= set(scale):
            return [(scale.index(word),) for word in words]
    grades = [found.groups() for found in map(_GRADE.fullmatch, texts) if found]
    if len(grades) == len(texts):
        return [
            (ord(letter), -len(repeats), int(digits or 0), ("+", "", "-").index(sign))
            for letter, repeats, digits, sign in grades
        ]
    numbers = [_NUMBER.search(text.replace(",", "")) for text in texts]
    if all(numbers):
        return [
            (float(number[0]), not _BELOW.search(text), bool(_ABOVE.search(text)))
            for number, text in zip(numbers, texts, strict=True)
            if number
        ]
    return None
