"""A card's choices, and the TOML text in which a person reads and edits them."""

import json
import math
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Ints
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.options import described, typed
from weka_hnb.scoring.bands import MISSING
from weka_hnb.scoring.card import ANY_OTHER, Card, Scale
from weka_hnb.table.schema import Attribute, Schema
from weka_hnb.table.values import label_text

FORMAT = 1
MOST_LINES = 300
_EPOCH = datetime(1970, 1, 1)
_MOST_BYTES = 1 << 20
_PREFACE = """\
# The choices behind a card. Edit them, and fit the points with: weka-hnb train FILE --settings THIS
#
# [scale]         higher_is: "riskier", or "safer" for points that fall as the risk rises.
# [columns.NAME]  cuts: a value on a cut is in the band below.
#                 groups: labels that share a band. Those not listed are "any other".
#                 special: numbers that are codes. Each has a band of its own, as gaps have.
#                 joins: a code, or missing, shares the band of this value instead.
#                 direction: "up" or "down", for the positive class.
# [[pairs]]       One line of the card, with a condition on each of two columns: up_to, above,
#                 among or not_among; and missing = true if a gap meets it too.
"""

Mask = NDArray[np.bool_]
Condition = tuple[int, Mask]  # a column, and which of its codes meet it


@dataclass(frozen=True, eq=False)
class Choices:
    """All of a card but its points. The odds are those of the class ``positive``."""

    schema: Schema
    bands: list[Ints]  # by column, the band of each code
    rules: list[tuple[Condition, Condition]]
    directions: list[int]  # those of the second class; the file has the positive one's
    scale: Scale
    positive: int
    fill: list[int]  # by column, the code that stands for what training never saw, or GAP if open

    @classmethod
    def of(cls, card: Card) -> "Choices":
        model = card.model
        rules = [
            ((first.column, first.groups == 1), (second.column, second.groups == 1))
            for first, second in (term.axes for term in model.pairs)
        ]
        bands = [each.groups for each in model.bands]
        assert model.fitted.scorecard
        directions = model.fitted.scorecard.directions.tolist()
        fill = model.fitted.fill.tolist()
        return cls(model.schema, bands, rules, directions, card.scale, card.positive, fill)

    def to_plain(self) -> dict[str, Any]:
        """What the TOML file holds."""
        schema = self.schema
        used = {column for rule in self.rules for column, _ in rule}
        used |= {column for column, bands in enumerate(self.bands) if bands.any()}
        return {
            "format": FORMAT,
            "positive": schema.class_labels[self.positive],
            "missing": list(schema.missing),
            "scale": self.scale._asdict(),
            # A model needs a column, so an empty card names one that has no bands.
            "columns": {schema.names[at]: self._column(at) for at in sorted(used or {0})},
            "pairs": [
                {schema.names[at]: self._condition(at, meets) for at, meets in rule}
                for rule in self.rules
            ],
        }

    def _column(self, at: int) -> dict[str, Any]:
        attribute, bands, fill = self.schema.attributes[at], self.bands[at], self.fill[at]
        names: list[Any]
        if attribute.kind == "nominal":
            names = list(attribute.labels)
            groups = [_chosen(names, bands == band) for band in range(bands.max() + 1)]
            if fill != GAP and fill < len(names):
                groups[bands[fill]] = []
                if ANY_OTHER not in names:
                    names[int(np.argmax(bands == bands[fill]))] = ANY_OTHER
            column: dict[str, Any] = {"groups": list(filter(None, groups))}
        else:
            edges = [_written(attribute, cut) for cut in attribute.cuts]
            names = [_written(attribute, x) for x in (*_in_each_bin(attribute), *attribute.special)]
            column = {"cuts": _chosen(edges, np.diff(bands[: attribute.bins]) != 0)}
            column["special"] = names[attribute.bins :]
        joins, first_apart = {}, len(names) - len(attribute.special)
        for code in range(first_apart, attribute.size):
            if (first := int(np.argmax(bands == bands[code]))) < code:
                joins[label_text(names[code]) if code < len(names) else MISSING] = names[first]
        if not attribute.gap_is_value and attribute.kind != "nominal" and fill != GAP:
            joins[MISSING] = names[fill]
        rises = (self.directions[at] > 0) == (self.positive == 1)
        column |= {"joins": joins, "direction": self.directions[at] and ("up" if rises else "down")}
        return {key: value for key, value in column.items() if value}

    def _condition(self, at: int, meets: Mask) -> dict[str, Any]:
        attribute, condition = self.schema.attributes[at], dict[str, Any]()
        if attribute.kind == "nominal":
            is_most = meets[: len(attribute.labels)].mean() > 0.5
            takes_others = is_most if self.fill[at] == GAP else meets[self.fill[at]]
            key, listed = ("not_among", ~meets) if takes_others else ("among", meets)
            condition[key] = _chosen(attribute.labels, listed)
        else:
            steps = np.diff(meets[: attribute.bins].astype(np.int8))
            for key, step in (("above", 1), ("up_to", -1)):
                for cut in _chosen(attribute.cuts, steps == step):
                    condition[key] = _written(attribute, cut)
            if codes := _chosen(attribute.special, meets[attribute.bins :]):
                condition["among"] = [_written(attribute, code) for code in codes]
        if attribute.gap_is_value:
            condition["missing"] = bool(meets[-1])
        return condition


def count_lines(bands: Sequence[Ints], rules: Sized) -> int:
    return len(rules) + sum(int(each.max()) + 1 for each in bands if each.any())


def _chosen(items: Sequence[Any], mask: Mask) -> list[Any]:
    return [item for item, is_chosen in zip(items, mask, strict=False) if is_chosen]


def _in_each_bin(attribute: Attribute) -> list[float]:
    """A plain value for each: its upper cut, or just below if that is a code."""
    step = 864e5 if attribute.kind == "date" else 1.0
    last = max(attribute.cuts, default=0.0)
    tops = *attribute.cuts, (last // step + 1 + abs(last) // 1e15) * step
    return [math.nextafter(x, -math.inf) if x in attribute.exact_codes else x for x in tops]


def _written(attribute: Attribute, number: float) -> Any:
    if attribute.kind == "date":
        moment = _EPOCH + timedelta(milliseconds=number)
        return moment.date() if number % 864e5 == 0 else moment
    return int(number) if number % 1 == 0 and abs(number) < 2**53 else number


def to_toml(plain: Mapping[str, Any]) -> str:
    def entries(table: Mapping[str, Any]) -> Iterator[str]:
        return (f"{_key(key)} = {_value(value)}" for key, value in table.items())

    tables = [("", {key: plain[key] for key in ("format", "positive", "missing")})]
    tables.append(("[scale]", plain["scale"]))
    tables += [(f"[columns.{_key(name)}]", each) for name, each in plain["columns"].items()]
    tables += [("[[pairs]]", rule) for rule in plain["pairs"]]
    return (
        _PREFACE
        + "\n\n".join("\n".join([title, *entries(table)]) for title, table in tables)
        + "\n"
    )


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(k)} = {_value(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")  # as TOML has them


@dataclass(frozen=True)
class Settings:
    """A part of a settings file, which knows its place there so that a fault can name it."""

    value: Any
    source: str = "the settings"
    text: str = field(default="", repr=False)
    path: tuple[str | int, ...] = ()

    @classmethod
    def read(cls, file: Path) -> "Settings":
        try:
            if not file.is_file() or file.stat().st_size > _MOST_BYTES:
                raise InputError(f"{file}: no file of settings; give one that export wrote")
            text = file.read_text("utf-8-sig")
            settings = cls(tomllib.loads(text), str(file), text)
        except UnicodeDecodeError:
            raise InputError(f"{file}: the text is not UTF-8; save it as that") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{file}: {error}; correct it, as TOML has it") from None
        settings.keys(("format", "positive", "missing", "scale", "columns", "pairs"))
        if settings["format"].of(int, FORMAT) > FORMAT:
            raise settings["format"].fault("is newer than this weka_hnb reads; upgrade weka_hnb")
        return settings

    def __getitem__(self, key: str | int) -> "Settings":
        value = self.value[key] if isinstance(key, int) else self._table().get(key)
        return replace(self, value=value, path=(*self.path, key))

    def keys(self, known: Collection[str], what: str = "key here") -> list[str]:
        for key in self._table():
            if key not in known:
                raise self[key].fault(f"is no {what}; {suggest(key, known)}")
        return list(self._table())

    def items(self) -> list["Settings"]:
        if not isinstance(self.value, list | None):
            raise self.fault("must be a list, in square brackets")
        return [self[at] for at in range(len(self.value or ()))]

    def of(self, declared: Any, default: Any = None) -> Any:
        try:
            return default if self.value is None else typed(self.value, declared)
        except ValueError:
            raise self.fault(f"must be {described(declared)}, not {self.value!r}") from None

    def number(self, kind: str) -> float:
        if kind != "date":
            if not np.isfinite(number := self.of(float)):
                raise self.fault("must be a finite number")
            return number
        if not isinstance(self.value, date):
            raise self.fault("must be a date, such as 2024-12-31 with no quotes")
        moment = datetime.fromisoformat(self.value.isoformat())
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000, 3)

    def fault(self, text: str) -> InputError:
        place = "".join(f"[{k + 1}]" if isinstance(k, int) else f".{_key(k)}" for k in self.path)
        return InputError(f"{self.source}{self._line()}: {place[1:]} {text}")

    def _table(self) -> dict[str, Any]:
        if not isinstance(self.value, dict | None):
            raise self.fault("must be a table of keys and values")
        return self.value or {}

    def _line(self) -> str:
        """tomllib keeps no lines, so the keys of the path are looked for in turn."""
        text, at = re.sub(r"(?m)^\s*?#.*$", "", self.text), 0
        keys = [key for key in self.path if isinstance(key, str)]
        if self.path[:1] == ("pairs",) and len(self.path) > 1:
            keys = ["pairs"] * int(self.path[1]) + keys
        for key in keys:
            if not (found := re.compile(rf"(?<!\w){re.escape(key)}(?!\w)").search(text, at)):
                return ""
            at = found.end()
        return f", line {text.count(chr(10), 0, at) + 1}"

    def scale(self) -> Scale:
        given, usual = self["scale"], Scale()
        given.keys(Scale._fields)
        types = Scale.__annotations__
        scale = Scale(*(given[k].of(types[k], value) for k, value in usual._asdict().items()))
        if (name := unfit(scale)) is not None:
            raise given[name].fault(RANGES[name][2])
        return scale

    def direction(self) -> int:
        return {"up": 1, "down": -1}.get(self["direction"].of(Literal["up", "down"]), 0)


RANGES = {
    "base_score": (-1e6, 1e6, "must lie between -1,000,000 and 1,000,000"),
    "base_odds": (1e-9, 1e9, "must be above 0, and within a factor of a billion of 1"),
    "points_to_double": (0.1, 10_000, "must lie between 0.1 and 10,000"),
}


def unfit(scale: Scale) -> str | None:
    """The first of its fields that is out of range."""
    ranges = RANGES.items()
    return next((n for n, (low, high, _) in ranges if not low <= getattr(scale, n) <= high), None)
