"""The settings that tuning tries: choices such as 2|10|50, and ranges such as uniform(0,1)."""

import math
import re
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.core.options import split_options

MOST_SETTINGS = 1000
RANGE = r"(loguniform|uniform|randint)\(([^()]*)\)"
_USUAL_TRIALS = 20


class Budget(NamedTuple):
    trials: int | None = None  # None tries every choice, or else the usual number of a range
    seed: int = 1


def values_in(text: str, about: str) -> Any:
    """A list of the choices or a distribution; or None if the text is neither."""
    if found := re.fullmatch(RANGE, text):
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


def settings_of(space: Mapping[str, Any], budget: Budget, about: str) -> list[dict[str, Any]]:
    """Every combination if the budget allows; or else so many drawn at random."""
    size = math.prod(len(each) if isinstance(each, list) else math.inf for each in space.values())
    if size <= (budget.trials or MOST_SETTINGS):
        return [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    if budget.trials is None and size < math.inf:
        raise InputError(
            f"{about}: tuning tries at most {MOST_SETTINGS} settings; give {argument('trials')}"
        )
    from sklearn.model_selection import ParameterSampler

    trials = budget.trials or _USUAL_TRIALS
    drawn = ParameterSampler(dict(space), trials, random_state=budget.seed % 2**32)
    settings = [{key: _plain(each[key], space[key]) for key in space} for each in drawn]
    return [each for at, each in enumerate(settings) if each not in settings[:at]]


def _plain(value: Any, among: Any) -> Any:
    """A drawn number is rounded, so that the report can show the very one that was used."""
    if isinstance(among, list):
        return value
    return float(f"{value:.6g}") if isinstance(value, float) else int(value)
