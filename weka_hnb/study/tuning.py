"""Options with many values: sweeps such as 0..3, and what tuning tries, such as 2|10|50."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.core.options import split_options

MOST_SETTINGS = 1000
_RANGE = r"(loguniform|uniform|randint)\(([^()]*)\)"
_FLAG_AND_VALUE = re.compile(rf'(?P<flag>-[\w-]+)\s+(?P<value>{_RANGE}|[^\s"\\]+\|[^\s"\\]+)')
_SWEEP = re.compile(r"(\d{1,18})\.\.(\d{1,18})")
_USUAL_TRIALS = 20


def steps_in(options: Mapping[str, Any], about: str) -> tuple[str, Sequence[int]]:
    """The option that is swept, and its values. Without a sweep there are none."""
    sweeps: dict[str, Sequence[int]] = {}
    for key, value in options.items():
        if isinstance(value, str) and (ends := _SWEEP.fullmatch(value)):
            sweeps[key] = range(int(ends[1]), int(ends[2]) + 1)
        elif key == "select_top" and isinstance(value, list):
            sweeps[key] = value
    if len(sweeps) > 1:
        raise InputError(f"{about}: sweep one option at a time")
    if any(not 0 < len(steps) <= MOST_SETTINGS for steps in sweeps.values()):
        raise InputError(f"{about}: a sweep rises by 1 to {MOST_SETTINGS} steps")
    return sweeps.popitem() if sweeps else ("", ())


def spaces_in(
    options: Mapping[str, Any], flags: str, text: str
) -> tuple[dict[str, Any], Callable[[Mapping[str, Any]], str]]:
    """What each option and each of Weka's flags is tuned over, and the flags for a setting."""
    about, space = f"learner {text!r}", {}
    places: dict[str, Any] = {}
    for key, value in options.items():
        is_quoted = re.search(rf'\b{key}\s*=\s*"', text)  # and so meant as it is
        if isinstance(value, str) and not is_quoted and (values := _values_in(value, about)):
            space[key] = values
    for found in _FLAG_AND_VALUE.finditer(flags):
        values, flag = _values_in(found["value"], about), found["flag"]
        # Among another scheme's options, words with bars are more likely a regular expression.
        is_nested = flags.count('"', 0, found.start()) % 2
        has_words = isinstance(values, list) and any(isinstance(each, str) for each in values)
        if values and not (is_nested and has_words):
            key = f"{flag} ({len(places) + 1})" if flag in space else flag
            space[key], places[key] = values, found.span("value")

    def flags_for(chosen: Mapping[str, Any]) -> str:
        settled = flags
        for key, (first, end) in reversed(places.items()):
            settled = f"{settled[:first]}{chosen[key]}{settled[end:]}"
        return settled

    return space, flags_for


def _values_in(text: str, about: str) -> Any:
    """A list of the choices or a distribution; or None if the text is neither."""
    if found := re.fullmatch(_RANGE, text):
        return _distribution(found[1], found[2], f"{about}: {text}")
    parts = [part.strip() for part in text.split("|")]
    if len(parts) < 2 or not all(part and "," not in part for part in parts):
        return None
    values = [split_options(f":value={part}")[1]["value"] for part in parts]
    return [value for at, value in enumerate(values) if value not in values[:at]]


def _distribution(kind: str, ends: str, about: str) -> Any:
    from scipy import stats

    try:
        low, high = map(int if kind == "randint" else float, ends.split(","))
    except ValueError:
        low = high = math.nan
    if not (0 if kind == "loguniform" else -1e18) < low < high < 1e18:
        numbers = {"randint": "whole numbers", "loguniform": "numbers above 0"}.get(kind, "numbers")
        raise InputError(f"{about} needs two {numbers}, the lower first")
    if kind == "randint":
        return stats.randint(low, high + 1)
    return stats.uniform(low, high - low) if kind == "uniform" else stats.loguniform(low, high)


def settings_of(
    space: Mapping[str, Any], trials: int | None, seed: int, about: str
) -> list[dict[str, Any]]:
    """Every combination if ``trials`` allows; or else so many drawn at random."""
    size = math.prod(len(each) if isinstance(each, list) else math.inf for each in space.values())
    if size <= (trials or MOST_SETTINGS):
        return [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    if trials is None and size < math.inf:
        raise InputError(
            f"{about}: tuning tries at most {MOST_SETTINGS} settings; give {argument('trials')}"
        )
    from sklearn.model_selection import ParameterSampler

    drawn = ParameterSampler(dict(space), trials or _USUAL_TRIALS, random_state=seed % 2**32)
    settings = [{key: _plain(each[key], space[key]) for key in space} for each in drawn]
    return [each for at, each in enumerate(settings) if each not in settings[:at]]


def _plain(value: Any, among: Any) -> Any:
    """A drawn number is rounded, so that the report can show the very one that was used."""
    if isinstance(among, list):
        return value
    return float(f"{value:.6g}") if isinstance(value, float) else int(value)
