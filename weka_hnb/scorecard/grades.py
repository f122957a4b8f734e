"""The order that labels show by their own text, as grades, stages and ranges do."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

_MOST_GRADES = 60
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
    if len(labels) > _MOST_GRADES:
        return None
    texts = [re.sub(r"^(grade|stage|class|level)[ _]", "", each.lower()) for each in labels]
    scales: list[Any] = [partial(_in_scale, each.split()) for each in _SCALES]
    for key in (*scales, _of_grade, _of_number):
        places = dict(zip(map(key, texts), labels, strict=True))
        if None not in places and len(places) == len(labels):
            return [places[each] for each in sorted(places)]
    return None


def _in_scale(scale: list[str], text: str) -> Any:
    word = text.replace(" ", "_")
    return scale.index(word) if word in scale else None


def _of_grade(text: str) -> Any:
    if not (found := _GRADE.fullmatch(text)):
        return None
    letter, repeats, digits, sign = found.groups()
    return letter, -len(repeats), int(digits or 0), ("+", "", "-").index(sign)


def _of_number(text: str) -> Any:
    number = _NUMBER.search(text.replace(",", ""))
    return number and (float(number[0]), not _BELOW.search(text), bool(_ABOVE.search(text)))
